"""Carrying unfinished work to the next session in the same worktree."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from recall_core.base import clock
from recall_core.base.errors import StoreError
from recall_core.base.events import Event, Outcome, Prompt, SessionEnd, SessionStart
from recall_core.base.sessions import session_key
from recall_core.base.settings import Setting
from recall_core.features.checkpoints import rows
from recall_core.features.checkpoints.session_keys import TOLD
from recall_core.hookspecs import hookimpl
from recall_core.memories.briefing import MAX_CHECKPOINTS

if TYPE_CHECKING:
    from sqlite_utils import Migrations
    from typer import Typer

    from recall_core.app import Recall
    from recall_core.base.memory import Checkpoint
    from recall_core.base.project import Project
    from recall_core.base.tool import Tool
    from recall_core.contexts.hook import HookContext
    from recall_core.contexts.worker import JobContext, WorkerContext
    from recall_core.journal.jobs import Job
    from recall_core.language.traces import Traces
    from recall_core.store.reader import Store
    from recall_core.store.writer import Transaction

# Hooks import this module, so it imports only what they have loaded already.

AUTO_CHECKPOINT = Setting(
    name="auto_checkpoint",
    default=True,
    help="Save unfinished work for the next session without being asked.",
)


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
    """Have a change to the to-do list saved at once, since the host may die before the turn ends."""
    if (event.call.tasks or event.call.lists_all_tasks) and context.settings.value_of(AUTO_CHECKPOINT):
        context.wake_worker()


@hookimpl
def on_recorded(event: Event, context: WorkerContext) -> None:
    if isinstance(event, Outcome | Prompt) or (isinstance(event, SessionEnd) and event.is_sent_back):
        _follow(event, context)


@hookimpl
def on_session_end(event: SessionEnd, context: WorkerContext) -> None:
    if not event.subagent:
        _follow(event, context)


@hookimpl
def on_job(job: Job, event: Event, context: JobContext) -> None:
    from recall_core.features.checkpoints.automatic import SUMMARISE

    if job.task == SUMMARISE:
        from recall_core.features.checkpoints.summary import summarise

        summarise(event, context)


@hookimpl
def on_upkeep(recall: Recall) -> None:
    with recall.write() as transaction:
        rows.prune(transaction)


@hookimpl
def load_checkpoints(project_id: str, store: Store) -> Mapping[str, Sequence[Checkpoint]]:
    return rows.load(store, project_id)


@hookimpl
def save_checkpoint(
    checkpoint: Checkpoint, project: Project, replaces: bool, transaction: Transaction
) -> bool:
    if replaces and not any(checkpoint.parts.values()):
        rows.remove(transaction, project, checkpoint.session)
        return False
    return rows.put(transaction, project, checkpoint, replaces=replaces)


@hookimpl
def on_erase(transaction: Transaction, is_purge: bool, traces: Traces) -> None:
    if is_purge:
        from recall_core.features.checkpoints.tables import mask

        mask(transaction, traces)


@hookimpl
def on_project_moved(project_id: str, old_root: str, new_root: str, transaction: Transaction) -> None:
    rows.move(transaction, project_id, old_root, new_root)


@hookimpl
def register_migrations() -> Migrations:
    from recall_core.features.checkpoints.tables import migrations

    return migrations


@hookimpl
def register_settings() -> Sequence[Setting]:
    return [AUTO_CHECKPOINT]


@hookimpl
def register_commands() -> Typer:
    from recall_core.features.checkpoints.commands import commands

    return commands


@hookimpl
def register_tools() -> Sequence[Tool]:
    from recall_core.features.checkpoints.tools import TOOLS

    return TOOLS


def _follow(event: Event, context: WorkerContext) -> None:
    if context.settings.value_of(AUTO_CHECKPOINT):
        from recall_core.features.checkpoints.automatic import follow

        follow(event, context)
