"""Showing the few rules that bear on a prompt or a tool call."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from recall_core.events import BeforeTool, Prompt, Reply, SessionStart
from recall_core.hookspecs import hookimpl
from recall_core.relevance.repeats import Repeats

if TYPE_CHECKING:
    from recall_core.app import Recall
    from recall_core.contexts import HookContext
    from recall_core.jobs import Job
    from recall_core.memory import Change
    from recall_core.store.writer import Transaction
    from recall_core.worker_contexts import JobContext


@hookimpl
def on_session_start(event: SessionStart, context: HookContext) -> None:
    repeats = Repeats(event, context)
    if event.reason != "resume":
        repeats.start_afresh()


@hookimpl(trylast=True)
def on_prompt(event: Prompt, context: HookContext) -> Reply | None:
    from recall_core.relevance.showing import with_prompt

    return with_prompt(event, context, Repeats(event, context))


@hookimpl(trylast=True)
def before_tool(event: BeforeTool, context: HookContext) -> Reply | None:
    if not context.runtime.capabilities.advises_tool_calls:
        return None
    from recall_core.relevance.showing import with_call

    return with_call(context, Repeats(event, context))


@hookimpl
def on_memory_changed(changes: Sequence[Change], transaction: Transaction) -> None:
    from recall_core.derivation import MAX_TRIGGERED_AT_ONCE
    from recall_core.relevance.triggers import TriggerDerivation

    latest = list(dict.fromkeys(change.memory_id for change in reversed(changes)))
    TriggerDerivation().refresh(transaction, latest[:MAX_TRIGGERED_AT_ONCE])


@hookimpl
def on_job(job: Job, context: JobContext) -> None:
    from recall_core.jobs import DERIVE
    from recall_core.relevance.triggers import TriggerDerivation

    if job.task == DERIVE:
        TriggerDerivation().improve(context)


@hookimpl
def on_upkeep(recall: Recall) -> None:
    from recall_core.relevance.triggers import TriggerDerivation

    TriggerDerivation().catch_up(recall)
