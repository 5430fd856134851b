"""Learning from what happens: an action's outcome, its episode, a candidate lesson, and then a memory."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from recall_core.base.events import Event, Outcome, Prompt, Reply, SessionEnd
from recall_core.base.settings import Setting
from recall_core.features.outcomes.session_keys import PENDING_ERROR_KEY
from recall_core.hookspecs import hookimpl

if TYPE_CHECKING:
    from sqlite_utils import Migrations
    from typer import Typer

    from recall_core.app import Recall
    from recall_core.base.memory import Memory
    from recall_core.base.project import Project
    from recall_core.contexts.hook import HookContext
    from recall_core.contexts.worker import JobContext, WorkerContext
    from recall_core.journal.jobs import Job
    from recall_core.language.traces import Traces
    from recall_core.store.reader import Store
    from recall_core.store.writer import Transaction

DEBOUNCE_MS = Setting(
    name="stop_debounce_ms",
    default=300_000,
    help="The least time between two summings-up of a session at the end of a turn; 0 is none.",
    minimum=0,
    legacy=True,
)


@hookimpl
def on_outcome(event: Outcome, context: HookContext) -> Reply | None:
    if event.call.kind != "shell":
        return None
    from recall_core.features.outcomes.hook import watch

    return watch(event, context)


@hookimpl
def on_prompt(context: HookContext) -> Reply | None:
    if context.runtime.capabilities.advises_tool_calls or not (
        signature := context.session.get(PENDING_ERROR_KEY)
    ):
        return None
    from recall_core.features.outcomes.offers import offer

    context.after_delivery(lambda: context.session.forget(PENDING_ERROR_KEY))
    return offer(signature, context)


@hookimpl
def on_recorded(event: Event, context: WorkerContext) -> None:
    from recall_core.features.outcomes import recorder

    if isinstance(event, Outcome):
        recorder.record_outcome(event, context)
    elif isinstance(event, Prompt) and event.author == "person":
        recorder.record_re_ask(event, context)


@hookimpl
def on_session_end(event: SessionEnd, context: WorkerContext) -> None:
    from recall_core.features.outcomes.episodes import sum_up

    sum_up(event, context, context.settings.value_of(DEBOUNCE_MS) / 1000)


@hookimpl
def on_job(job: Job, event: Event, context: JobContext) -> None:
    from recall_core.features.outcomes import episodes, lessons, reflection

    if job.task == lessons.GENERALISE:
        reflection.generalise(job.data, context)
    elif job.task == episodes.REFLECT:
        reflection.propose_lessons(event.session, job.data["after"], context)


@hookimpl
def on_upkeep(recall: Recall) -> None:
    from recall_core.features.outcomes.tables import prune_candidates

    with recall.write() as transaction:
        prune_candidates(transaction)


@hookimpl
def on_erase(memories: Sequence[Memory], transaction: Transaction, is_purge: bool, traces: Traces) -> None:
    from recall_core.features.outcomes import tables

    tables.erase_runs(transaction, memories)
    if is_purge:
        tables.erase_traces(transaction, traces)


@hookimpl
def on_forget(project: Project | None, transaction: Transaction) -> None:
    from recall_core.features.outcomes.tables import forget

    forget(transaction, project)


@hookimpl
def on_prune(transaction: Transaction) -> Mapping[str, int]:
    from recall_core.features.outcomes.tables import prune_events

    return prune_events(transaction)


@hookimpl
def export_rows(project_id: str, store: Store) -> Mapping[str, Sequence[Mapping[str, Any]]]:
    from recall_core.features.outcomes import portable

    return {"lessons": portable.exported(store, project_id)}


@hookimpl
def import_rows(
    rows: Mapping[str, Sequence[Mapping[str, Any]]], project_id: str, transaction: Transaction
) -> Mapping[str, int]:
    from recall_core.features.outcomes import portable

    return {"lessons": portable.add(transaction, project_id, rows.get("lessons", ()))}


@hookimpl
def register_migrations() -> Migrations:
    from recall_core.features.outcomes.tables import migrations

    return migrations


@hookimpl
def register_settings() -> Sequence[Setting]:
    return [DEBOUNCE_MS]


@hookimpl
def register_commands() -> Typer:
    from recall_core.features.outcomes.commands import commands

    return commands
