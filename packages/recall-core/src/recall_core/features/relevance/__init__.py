"""Showing the few rules that are relevant to a prompt or a tool call."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from recall_core.base.events import BeforeTool, Prompt, Reply, SessionStart
from recall_core.features.relevance.repeats import Repeats
from recall_core.hookspecs import hookimpl

if TYPE_CHECKING:
    from recall_core.app import Recall
    from recall_core.base.explanation import Explanation
    from recall_core.base.memory import Change
    from recall_core.contexts.hook import HookContext
    from recall_core.contexts.worker import JobContext
    from recall_core.journal.jobs import Job
    from recall_core.store.writer import Transaction


@hookimpl
def on_session_start(event: SessionStart, context: HookContext) -> None:
    repeats = Repeats(event, context)
    if event.reason != "resume":
        repeats.start_afresh()


@hookimpl(trylast=True)
def on_prompt(event: Prompt, context: HookContext) -> Reply | None:
    from recall_core.features.relevance.selection import with_prompt

    return with_prompt(event, context, Repeats(event, context))


@hookimpl(trylast=True)
def before_tool(event: BeforeTool, context: HookContext) -> Reply | None:
    if not context.runtime.capabilities.advises_tool_calls:
        return None
    from recall_core.features.relevance.selection import with_call

    return with_call(context, Repeats(event, context))


@hookimpl
def on_memory_changed(changes: Sequence[Change], transaction: Transaction) -> None:
    from recall_core.features.relevance.triggers import TriggerDerivation
    from recall_core.memories.derivation import BATCH

    # The rest are left to the upkeep: they would be half of a large import's time.
    latest = list(dict.fromkeys(change.memory_id for change in reversed(changes)))
    TriggerDerivation().refresh(transaction, latest[:BATCH])


@hookimpl
def explain_trial(event: BeforeTool | Prompt, context: HookContext) -> Explanation | None:
    from recall_core.features.relevance.explanation import explain

    return explain(event, context)


@hookimpl
def on_job(job: Job, context: JobContext) -> None:
    from recall_core.features.relevance.triggers import TriggerDerivation
    from recall_core.journal.jobs import DERIVE

    if job.task == DERIVE:
        TriggerDerivation().improve(context)


@hookimpl
def on_upkeep(recall: Recall) -> None:
    from recall_core.features.relevance.triggers import TriggerDerivation

    TriggerDerivation().catch_up(recall)
