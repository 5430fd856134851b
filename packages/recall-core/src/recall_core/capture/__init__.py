"""Learning rules from what the user types: at once by their form, and then with the session's model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from recall_core.events import Event, Outcome, Prompt, SessionEnd
from recall_core.hookspecs import hookimpl

if TYPE_CHECKING:
    from typer import Typer

    from recall_core.app import Recall
    from recall_core.jobs import Job
    from recall_core.memory import Rule
    from recall_core.worker_contexts import ClassifyContext, JobContext, WorkerContext

# Every command imports this module, so each hook imports what it needs.


@hookimpl
def on_recorded(event: Event, context: WorkerContext) -> None:
    from recall_core.capture import sweeping

    if isinstance(event, Prompt) and sweeping.note_hooked(event, context):
        from recall_core.capture.learning import learn

        learn(event, context)
    elif isinstance(event, Outcome) and event.status == "interrupted":
        sweeping.wait_until_written(event, context.at)
        sweeping.sweep(event, context)  # the user may have said why, where only the transcript shows it


@hookimpl
def on_session_end(event: SessionEnd, context: WorkerContext) -> None:
    from recall_core.capture.sweeping import sweep

    sweep(event, context)


@hookimpl(trylast=True)
def classify(text: str, context: ClassifyContext) -> Sequence[Rule] | None:
    from recall_core.capture.classifier import find_rules
    from recall_core.models.own_backends import ApiBackend, CommandBackend

    if context.model is None:
        return find_rules(text)
    return context.ask_model(text, CommandBackend.name, ApiBackend.name)


@hookimpl
def on_job(job: Job, event: Event, context: JobContext) -> None:
    from recall_core.capture import comparing, learning, refining
    from recall_core.jobs import COMPARE

    if job.task == learning.REFINE and isinstance(event, Prompt):
        for memory in refining.refine(event, job.data, context):
            comparing.compare_with_neighbours(memory.id, context)
    elif job.task == COMPARE:
        comparing.compare_with_neighbours(job.data["memory"], context)


@hookimpl
def on_upkeep(recall: Recall) -> None:
    from recall_core.capture.sweeping import prune

    with recall.write() as transaction:
        prune(transaction)


@hookimpl
def register_commands() -> Typer:
    from recall_core.capture.commands import commands

    return commands
