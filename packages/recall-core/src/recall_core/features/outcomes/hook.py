"""In the hook: offering the fix for a failure, and waking the worker for what may be a new one."""

from __future__ import annotations

from recall_core.base.events import Outcome, Reply
from recall_core.base.text import checksum
from recall_core.contexts.hook import HookContext
from recall_core.features.outcomes.session_keys import PENDING_ERROR_KEY
from recall_core.journal.abridge import failure_output, recorded_command, shell_line

_FAILING_KEY = "failing goals"
MAX_FAILING = 5


def watch(outcome: Outcome, context: HookContext) -> Reply | None:
    output, session = failure_output(outcome), context.session
    #: For each command that has failed and has not been followed by a success, the marks of its goal.
    failing: dict[str, list[str]] = session.get(_FAILING_KEY, {})
    if not (output or failing or outcome.status == "failed"):
        return None
    from recall_core.features.outcomes.analysis.verdicts import goal_words, judge

    # The worker sees only this, and a checksum of a password could be reversed by guessing.
    command = recorded_command(shell_line(outcome))
    run = judge(command, output, outcome.status, outcome.exit_code)
    goal = {checksum(word) for word in goal_words(command)}
    if run.verdict == "ok" and (reached := {mark for mark in failing if goal.intersection(failing[mark])}):
        session.set(_FAILING_KEY, {mark: failing[mark] for mark in failing.keys() - reached})
        session.forget(PENDING_ERROR_KEY)
        if reached != {checksum(command)}:  # an unchanged retry teaches nothing
            context.wake_worker()
    if run.verdict != "failed":
        return None
    session.set(_FAILING_KEY, dict([*failing.items(), (checksum(command), list(goal))][-MAX_FAILING:]))
    if not context.runtime.capabilities.advises_tool_calls:
        session.set(PENDING_ERROR_KEY, run.signature)
        return None
    from recall_core.features.outcomes.offers import offer

    return offer(run.signature, context, command)
