"""The hook's side of a typed `recall keep` or `recall drop`: what the user and the agent are told."""

from __future__ import annotations

import contextlib
import time

from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.events import Prompt, Reply
from recall_core.contexts.hook import HookContext
from recall_core.journal import decisions, notices
from recall_core.journal.decisions import Decision
from recall_core.memories.frame import as_text, framed

#: For this long after a decision, a tool call waits a moment for the worker to have carried it out.
AWAITED_SECONDS = 10

_FOR_AGENT = (
    "The user's message, `{}`, is a command to Recall, not a task for you. Do not run it, and call no tool "
    "for it. {} Recall's answer:"
)


def note_journalled(prompt: Prompt, context: HookContext) -> None:
    """If the prompt is the user's decision, have the session's next calls heed it before the worker has."""
    if not (decisions.is_users(prompt) and (decision := decisions.read(prompt.text))):
        return
    earlier = context.session.get(notices.DECISION_KEY)
    dropped = set(earlier["dropped"] if earlier and _is_waiting(context) else ())
    named = _ids_in_store(decision, context)
    dropped = dropped | named if decision.verb == "drop" else dropped - named
    context.session.set(notices.DECISION_KEY, {"at": time.time(), "dropped": sorted(dropped)})


def is_awaited(context: HookContext) -> bool:
    """True if the session has just made a decision, which the worker has yet to carry out."""
    if _is_waiting(context):
        return bool(
            time.time() - context.session.get(notices.DECISION_KEY, {}).get("at", 0) < AWAITED_SECONDS
        )
    context.session.forget(notices.DECISION_KEY)
    return False


def reply_to(prompt: Prompt, context: HookContext, *, is_paused: bool, is_journalled: bool) -> Reply:
    """Answer a prompt that is a decision, with its result or the reason why nothing was changed."""
    if prompt.author == "machine" or prompt.subagent or not (decision := decisions.read(prompt.text)):
        return Reply()
    if obstacle := _obstacle(prompt, context, is_paused=is_paused, is_journalled=is_journalled):
        command = decision if decision.ids else f"{decision} {' '.join(_announced(context)) or 'ID'}"
        answer = f"Recall changed nothing: {obstacle}. Run `{command}` in a terminal of your own."
    elif _is_waiting(context):
        answer = f"Recall has queued `{decision}`. The result follows at the agent's next step."
    else:
        answer = notices.take_answers(context.home, context.session.key) or f"Recall has taken `{decision}`."
    task = (
        "Acknowledge it in a few words."
        if context.shows_notice
        else "The user cannot see this, so tell them."
    )
    told = f"{_FOR_AGENT.format(decision, task)}\n{framed(as_text(answer))}"
    return Reply(context=told, notice=answer if context.shows_notice else "")


def _obstacle(prompt: Prompt, context: HookContext, *, is_paused: bool, is_journalled: bool) -> str:
    """Return why the decision cannot be carried out, or "" if it can."""
    if prompt.author != "person":
        return f"{context.runtime.title} cannot prove that a person typed this prompt"
    if prompt.is_partial:
        return "the prompt held more than that command"
    if is_paused:
        return "it is paused here"
    return "" if is_journalled else "it cannot write to its journal"


def _is_waiting(context: HookContext) -> bool:
    made = context.session.get(notices.DECISION_KEY)
    return bool(made) and decisions.is_waiting(context.home, made["at"])


def _announced(context: HookContext) -> list[str]:
    return decisions.just_announced(context.session, clock.now())


def _ids_in_store(decision: Decision, context: HookContext) -> set[str]:
    """Return the whole ids that the decision names, or none if the worker will refuse it."""
    with contextlib.suppress(RecallError):
        return {context.store.get(each, context.project).id for each in decision.ids or _announced(context)}
    return set()
