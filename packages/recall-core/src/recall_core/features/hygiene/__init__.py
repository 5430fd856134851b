"""Keeping the store tidy and Recall's home from growing. Nothing here deletes a memory."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from recall_core.features.hygiene.settings import SETTINGS
from recall_core.hookspecs import hookimpl

if TYPE_CHECKING:
    from typer import Typer

    from recall_core.app import Recall
    from recall_core.base.checks import Check
    from recall_core.base.events import SessionEnd
    from recall_core.base.settings import Setting
    from recall_core.contexts.worker import JobContext, WorkerContext
    from recall_core.journal.jobs import Job

# Every command imports this module, so each hook imports what it needs.


@hookimpl
def on_session_end(event: SessionEnd, context: WorkerContext) -> None:
    """Do the upkeep that needs a project and its settings, which `on_upkeep` does not have."""
    from recall_core.features.hygiene import citations, compaction, disuse, health, janitor

    compaction.trim_if_crowded(context.recall.home, context.transaction)
    if event.reason == "turn":  # an exit may repeat the last turn's message
        citations.count(event.last_message, context)
        disuse.demote_if_due(context)
        health.warn_once_if_crowded(context)
        janitor.defer_if_due(event, context)


@hookimpl
def on_job(job: Job, context: JobContext) -> None:
    from recall_core.features.hygiene import janitor

    if job.task == janitor.TASK:
        janitor.run_if_due(context)


@hookimpl
def on_upkeep(recall: Recall) -> None:
    from recall_core.features.hygiene.compaction import daily_upkeep

    daily_upkeep(recall)


@hookimpl
def register_settings() -> Sequence[Setting]:

    return SETTINGS


@hookimpl
def register_commands() -> Typer:
    from recall_core.features.hygiene.commands import commands

    return commands


@hookimpl
def doctor_checks(recall: Recall) -> Sequence[Check]:
    from recall_core.features.hygiene.health import checks

    return list(checks(recall))
