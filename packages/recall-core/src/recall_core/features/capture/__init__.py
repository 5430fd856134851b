"""Learning rules from what the user types: at once by their form, and then with the session's model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from recall_core.base.events import Event, Outcome, Prompt, SessionEnd
from recall_core.base.explanation import Explanation
from recall_core.features.capture.as_written import warnings_about
from recall_core.hookspecs import hookimpl
from recall_core.journal.jobs import COMPARE, Job
from recall_core.llm.own_backends import ApiBackend, CommandBackend

if TYPE_CHECKING:
    from sqlite_utils import Migrations
    from typer import Typer

    from recall_core.app import Recall
    from recall_core.base.memory import Change, Rule
    from recall_core.contexts.worker import ClassifyContext, JobContext, WorkerContext
    from recall_core.store.writer import Transaction

# Every command imports this module, so each hook imports what it needs.


@hookimpl
def on_recorded(event: Event, context: WorkerContext) -> None:
    from recall_core.features.capture import transcript_sweep

    if isinstance(event, Prompt) and transcript_sweep.note_hooked(event, context):
        from recall_core.features.capture.first_pass import learn

        learn(event, context)
    elif isinstance(event, Outcome) and event.status == "interrupted":
        # The user may have said why, where only the transcript shows it.
        transcript_sweep.sweep(event, context)


@hookimpl
def on_session_end(event: SessionEnd, context: WorkerContext) -> None:
    from recall_core.features.capture.transcript_sweep import sweep

    sweep(event, context)


@hookimpl(trylast=True)
def classify(text: str, context: ClassifyContext) -> Sequence[Rule] | None:
    from recall_core.features.capture.classifier import find_rules

    if context.model is None:
        return find_rules(text)
    return context.ask_model(text, CommandBackend.name, ApiBackend.name)


@hookimpl
def explain_trial(event: Event, recall: Recall) -> Explanation | None:
    from recall_core.features.capture.preview import preview

    return Explanation(learning=preview(recall, event.text, None)) if isinstance(event, Prompt) else None


@hookimpl
def reserve_model_calls() -> str:
    return "capture"


@hookimpl
def on_job(job: Job, event: Event, context: JobContext) -> None:
    from recall_core.features.capture import first_pass, model_comparison, second_pass

    if job.task == first_pass.REFINE and isinstance(event, Prompt):
        for memory in second_pass.refine(event, job.data, context):
            model_comparison.compare_with_neighbours(memory.id, context)
    elif job.task == COMPARE:
        model_comparison.compare_with_neighbours(job.data["memory"], context)


@hookimpl
def on_memory_changed(changes: Sequence[Change], transaction: Transaction) -> None:
    transaction.warnings += warnings_about(transaction, changes)


@hookimpl
def on_upkeep(recall: Recall) -> None:
    from recall_core.features.capture.transcript_sweep import prune

    with recall.write() as transaction:
        prune(transaction)


@hookimpl
def register_migrations() -> Migrations:
    from recall_core.features.capture.tables import migrations

    return migrations


@hookimpl
def register_commands() -> Typer:
    from recall_core.features.capture.commands import commands

    return commands
