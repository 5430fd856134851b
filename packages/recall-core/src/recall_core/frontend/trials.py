"""Putting an event to the plugins as a hook would, in a session that leaves no trace."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from typing import Any, Literal

from recall_core.app import Recall
from recall_core.base.errors import RecallError, StoreError, TakeBackError
from recall_core.base.events import BeforeTool, Event, Prompt, Reply, ToolCall
from recall_core.base.explanation import Explanation
from recall_core.base.memory import Memory
from recall_core.base.records import Record
from recall_core.base.runtime import Capabilities, HookCall, Response, Runtime
from recall_core.base.sessions import SessionState
from recall_core.base.text import storable
from recall_core.contexts.hook import HookContext
from recall_core.hook.dispatch import HOOKS
from recall_core.journal import decisions
from recall_core.memories import deciding
from recall_core.memories.briefing import BYTES_PER_TOKEN, brief

Verdict = Literal["stop", "ask", "advise", "silent"]

_SESSION = "trial"


class Cause(Record):
    """A memory that an answer rests on."""

    memory: Memory
    why: str


class Trial(Record):
    verdict: Verdict
    reason: str
    #: By the name of each plugin that had something to say.
    replies: Mapping[str, Reply]
    causes: Sequence[Cause]
    #: For a prompt, unless capture is disabled: what `recall classify --json` prints.
    learning: Mapping[str, Any] | None = None
    #: Of the plugins that lost their answer.
    failures: Sequence[str] = ()
    #: For `recall keep` or `recall drop` as a prompt: what the user would be answered.
    decision: str = ""


_PAUSED = Trial(
    verdict="silent",
    reason="Recall is paused in this project. `recall resume` turns it on.",
    replies={},
    causes=(),
)


class _AnyHost(Runtime):
    name, title = _SESSION, "A trial"
    capabilities = Capabilities(advises_tool_calls=True, stops_tool_calls=True)

    def decode(self, call: HookCall) -> Sequence[Event]:
        return ()

    def encode(self, call: HookCall, reply: Reply) -> Response:
        return Response()


class _UnkeptSession(SessionState):
    """A session that is under way: it has nothing to catch up on, and nothing is written for it."""

    def set(self, key: str, value: Any) -> None:
        pass

    def append(self, key: str, lines: Iterable[str]) -> None:
        pass

    def increment(self, key: str) -> int:
        return 1

    def claim(self, key: str) -> bool:
        return False


def of_command(recall: Recall, command: str) -> Trial:
    if not command.strip():
        raise RecallError("The command is empty. Give one as your agent would run it.")
    folder = recall.project().worktree
    call = ToolCall(kind="shell", name="shell", command=storable(command))
    return _try(recall, BeforeTool(session=_SESSION, cwd=folder, launch_folder=folder, call=call))


def of_prompt(recall: Recall, text: str) -> Trial:
    if not text.strip():
        raise RecallError("The text is empty. Give a prompt as you would type it to your agent.")
    folder = recall.project().worktree
    if decision := decisions.read(storable(text)):
        return _of_decision(recall, decision)
    return _try(recall, Prompt(session=_SESSION, cwd=folder, launch_folder=folder, text=storable(text)))


def _of_decision(recall: Recall, decision: decisions.Decision) -> Trial:
    """Carry out a typed `recall keep` or `recall drop` in a transaction that is rolled back."""
    project = recall.project()
    answer = f"It would {decision.verb} what Recall had just announced in the session. Try it with an id."
    with suppress(TakeBackError), recall.write() as transaction:
        try:
            if transaction.is_paused(project):
                answer = "Recall changed nothing: it is paused here."
            elif chosen := [transaction.get(each, project) for each in decision.ids]:
                answer = " ".join(deciding.carry_out(transaction, decision.verb, chosen))
        except StoreError:
            raise
        except RecallError as error:
            answer = f"Recall changed nothing. {error}"
        raise TakeBackError
    reason = "It is a command to Recall, which counts only in an agent that proves that a person typed it."
    return Trial(verdict="advise", reason=reason, replies={}, causes=(), decision=answer)


def _try(recall: Recall, event: BeforeTool | Prompt) -> Trial:
    """Ask the plugins for their replies and their reasons. No `after_delivery` action is run."""
    plugins, hook = recall.plugins, HOOKS[type(event)]
    with closing(HookContext(recall, _AnyHost(), event, can_ask=True)) as context:
        context.session = _UnkeptSession(recall.home, _AnyHost.name, event.session)
        if context.store.is_paused(context.project):
            return _PAUSED
        answers = plugins.ask(hook, Reply, event=event, context=context)
        replies = {plugin: reply for plugin, reply in answers if reply != Reply()}
        explanations = _explanations(recall, event, context, replies)
        causes = _causes(event, context, explanations)
    verdict, reason = _verdict(replies, explanations)
    return Trial(
        verdict=verdict,
        reason=" ".join([*(f"The {name} plugin is disabled." for name in _disabled(recall, hook)), reason]),
        replies=replies,
        causes=causes,
        learning=next((each.learning for each in explanations.values() if each.learning), None),
        failures=[str(failure) for failure in plugins.failures],
    )


def _explanations(
    recall: Recall, event: Event, context: HookContext, replies: Mapping[str, Reply]
) -> dict[str, Explanation]:
    found: dict[str, Explanation] = {}
    arguments = {"event": event, "context": context, "recall": recall}
    for name in (plugin.name for plugin in recall.plugins.installed):
        reply = replies.get(name, Reply())
        found.update(recall.plugins.ask("explain_trial", Explanation, name, reply=reply, **arguments))
    return found


def _causes(event: Event, context: HookContext, explanations: Mapping[str, Explanation]) -> list[Cause]:
    whys = {memory_id: "A plugin chose it." for memory_id, _ in context.deliveries}
    for explanation in reversed(list(explanations.values())):  # so that the first plugin's words stand
        whys.update(explanation.causes)
    if whys and isinstance(event, Prompt):
        budget = context.settings.load_budget_tokens * BYTES_PER_TOKEN
        for memory in brief(context.store, context.project, context.plugins, budget).shown:
            if memory.id in whys:
                whys[memory.id] += " It is also in the briefing, and a session is sent it only once."
    return [Cause(memory=each, why=whys[each.id]) for each in context.store.with_ids(list(whys))]


def _verdict(replies: Mapping[str, Reply], explanations: Mapping[str, Explanation]) -> tuple[Verdict, str]:
    """Return the verdict, with the reason of the plugin that decided it. If none did, all are heard."""
    reasons = {plugin: each.reason for plugin, each in explanations.items() if each.reason}
    for plugin, reply in replies.items():
        if reply.stop:
            return "stop", reasons.get(plugin, f"The plugin {plugin} stops it.")
    for plugin, reply in replies.items():
        if reply.ask:
            return "ask", reasons.get(plugin, f"The plugin {plugin} wants you asked first.")
    if replies:
        return "advise", " ".join([*reasons.values(), "There are notes that bear on it."])
    return "silent", " ".join([*reasons.values(), "No memory bears on it."])


def _disabled(recall: Recall, hook: str) -> list[str]:
    """Name Recall's own features that would have had a say, were they not disabled."""
    if not (disabled := recall.settings.disabled_plugins):
        return []
    loaded = recall.plugins.with_own_enabled().load_all()
    return [plugin.name for plugin in loaded if plugin.name in disabled and hook in (plugin.hooks or ())]
