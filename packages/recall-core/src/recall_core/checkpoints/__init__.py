"""Carrying unfinished work to the next session in the same worktree."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from recall_core import clock
from recall_core.briefing import MAX_CHECKPOINTS
from recall_core.errors import StoreError
from recall_core.events import Event, Outcome, Prompt, SessionEnd, SessionStart
from recall_core.hookspecs import hookimpl
from recall_core.sessions import session_key
from recall_core.settings import Setting

if TYPE_CHECKING:
    from typer import Typer

    from recall_core.app import Recall
    from recall_core.contexts import HookContext
    from recall_core.jobs import Job
    from recall_core.tools import Tool
    from recall_core.worker_contexts import JobContext, WorkerContext

# Hooks import this module, so it imports only what they have loaded already.

AUTO_CHECKPOINT = Setting(
    name="auto_checkpoint",
    default=True,
    help="Save unfinished work for the next session without being asked.",
)
SUMMARISE = "checkpoints.summarise"
#: In a session's scratch record: whose checkpoints its opening briefing named, and when.
TOLD = "told of checkpoints"


@hookimpl
def on_session_start(event: SessionStart, context: HookContext) -> None:
    # The briefing goes first, so bytes that are used are its. After compaction it may name parallel work.
    if event.reason not in ("start", "resume") or not context.bytes_used:
        return
    try:
        named = context.store.checkpoints(context.project)[:MAX_CHECKPOINTS]
    except StoreError:  # dispatch has reported it
        return
    own = session_key(context.runtime.name, event.session)
    if sessions := [each.session for each in named if each.automatic and each.session != own]:
        told = {"at": clock.now(), "sessions": sessions}
        context.after_delivery(lambda: context.session.set(TOLD, told))


@hookimpl
def on_outcome(event: Outcome, context: HookContext) -> None:
    """The host may die before the turn ends."""
    if (event.call.tasks or event.call.lists_all_tasks) and context.settings.value_of(AUTO_CHECKPOINT):
        context.wake_worker()


@hookimpl
def on_recorded(event: Event, context: WorkerContext) -> None:
    if isinstance(event, Outcome | Prompt):
        _follow(event, context)


@hookimpl
def on_session_end(event: SessionEnd, context: WorkerContext) -> None:
    if not event.subagent:
        _follow(event, context)


@hookimpl
def on_job(job: Job, event: Event, context: JobContext) -> None:
    if job.task == SUMMARISE:
        from recall_core.checkpoints.summarising import summarise

        summarise(event, context)


@hookimpl
def on_upkeep(recall: Recall) -> None:
    from recall_core.checkpoints.automatic import prune

    with recall.write() as transaction:
        prune(transaction)


@hookimpl
def register_settings() -> Sequence[Setting]:
    return [AUTO_CHECKPOINT]


@hookimpl
def register_commands() -> Typer:
    from recall_core.checkpoints.commands import commands

    return commands


@hookimpl
def register_tools() -> Sequence[Tool]:
    from recall_core.checkpoints.tools import TOOLS

    return TOOLS


def _follow(event: Event, context: WorkerContext) -> None:
    if context.settings.value_of(AUTO_CHECKPOINT):
        from recall_core.checkpoints.automatic import follow

        follow(event, context)
