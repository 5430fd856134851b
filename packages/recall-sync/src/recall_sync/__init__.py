"""One person's memories on all their machines, through a git remote."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from recall_core import hookimpl

if TYPE_CHECKING:
    from pathlib import Path

    from sqlite_utils import Migrations
    from typer import Typer

    from recall_core import (
        Check,
        Event,
        HookContext,
        Job,
        Memory,
        Recall,
        SessionStart,
        Store,
        Traces,
        Transaction,
        WorkerContext,
    )

#: In a home. It stands here so that a hook can look for it without another import.
SETTINGS_FILE = "sync/settings.json"
TASK = "sync"


@hookimpl
def on_session_start(event: SessionStart, context: HookContext) -> None:
    if event.reason in ("start", "resume") and (context.home.path / SETTINGS_FILE).exists():
        context.wake_worker()


@hookimpl
def on_recorded(event: Event, context: WorkerContext) -> None:
    if (context.recall.home.path / SETTINGS_FILE).exists():
        from recall_sync import background

        background.defer_if_due(event, context)


@hookimpl
def on_background_job(job: Job, event: Event, recall: Recall) -> list[str] | None:
    if job.task != TASK:
        return None
    from recall_sync import background

    return background.run(event, recall)


@hookimpl
def on_purge(home_path: Path) -> None:
    from recall_sync import background

    background.after_purge(home_path)


@hookimpl
def doctor_checks(recall: Recall) -> list[Check]:
    from recall_sync import health

    return health.checks(recall)


@hookimpl
def register_commands() -> Typer:
    from recall_sync.commands import commands

    return commands


@hookimpl
def register_user_commands() -> list[str]:
    return ["sync setup|off|leave-out|include"]


@hookimpl
def register_migrations() -> Migrations:
    """The tables in which sync notes erasures, and what it has merged."""
    from recall_sync.tables import migrations

    return migrations


@hookimpl
def describe_memory(memory: Memory, recall: Recall) -> str | None:
    if not (recall.home.path / SETTINGS_FILE).exists():
        return None
    from recall_sync import leaving_out

    return leaving_out.standing_of(recall, memory)


@hookimpl
def warn_of_clear(memories: Sequence[Memory], store: Store) -> list[str]:
    from recall_sync import erasures

    return erasures.warnings_about(memories, store)


@hookimpl
def on_erase(memories: Sequence[Memory], transaction: Transaction, is_purge: bool, traces: Traces) -> None:
    """Note an erasure, so that it reaches the other machines."""
    from recall_sync import erasures

    erasures.record(memories, transaction, traces, is_purge=is_purge)
