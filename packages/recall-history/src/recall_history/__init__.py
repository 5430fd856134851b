"""An index of past sessions, for the user and the agent to search."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from recall_core import hookimpl
from recall_history import switch

if TYPE_CHECKING:
    from pathlib import Path

    from typer import Typer

    from recall_core import (
        Check,
        Event,
        Job,
        Project,
        Recall,
        SessionEnd,
        Setting,
        Tool,
        Traces,
        Transaction,
        WorkerContext,
    )


@hookimpl
def register_commands() -> Typer:
    from recall_history.commands import commands

    return commands


@hookimpl
def register_tools() -> Sequence[Tool]:
    from recall_history.asking.tools import TOOLS

    return TOOLS


@hookimpl
def register_skill_section() -> str:
    from importlib import resources

    return resources.files("recall_history.asking").joinpath("skill.md").read_text(encoding="utf-8")


@hookimpl
def find_sessions(
    query: str, filters: Mapping[str, str], project: Project | None, limit: int, recall: Recall
) -> dict[str, Any]:
    from recall_history.asking import front_ends

    return front_ends.find_sessions(query, filters, project, limit, recall)


@hookimpl
def show_session(session: str, around: int | None, recall: Recall) -> dict[str, Any] | None:
    from recall_history.asking import front_ends

    return front_ends.show_session(session, around, recall)


@hookimpl
def register_user_commands() -> Sequence[str]:
    return ["history index|off|forget"]


@hookimpl
def register_settings() -> Sequence[Setting]:
    return [switch.DAYS, switch.SHARED]


@hookimpl
def offer_in_setup(recall: Recall) -> Mapping[str, str] | None:
    question = (
        "Make past and future sessions searchable? That keeps a redacted copy of what you and your agents "
        "say, in every project, on this machine."
    )
    return None if switch.exists(recall.home.path) else {"history index": question}


@hookimpl
def on_session_end(event: SessionEnd, context: WorkerContext) -> None:
    if not event.subagent and switch.is_on(context.recall.home.path):
        from recall_core import Job

        data = {"runtime": context.runtime_name, "project": context.project.as_dict()}
        context.defer(
            Job(task=switch.FOLLOW_TASK, data=data, needs_model=False), event.replace(last_message="")
        )


@hookimpl
def on_background_job(job: Job, event: Event, recall: Recall) -> None:
    if job.task == switch.FOLLOW_TASK and switch.is_on(recall.home.path):
        from recall_history.indexing.runs import follow

        follow(recall, event, job.data)


@hookimpl
def on_upkeep(recall: Recall) -> None:
    # While it is on, sessions expire as it is filled.
    home = recall.home.path
    if recall.settings.value_of(switch.DAYS) and switch.exists(home) and not switch.is_on(home):
        from recall_history.indexing import forgetting

        with forgetting.changing(home) as db:
            forgetting.expire(recall, db)


@hookimpl
def on_erase(transaction: Transaction, traces: Traces) -> None:
    # There are seals if the user has named a text, which may be a password.
    if traces.seals and (home := transaction.home_path):
        warning = (
            f"{home / switch.PURGED_NAME} keeps a hash of the text, so that the history does not bring it "
            "back from a transcript. A short text can be guessed from that. You may delete the file."
        )
        if warning not in transaction.warnings:
            transaction.warnings.append(warning)


@hookimpl
def on_purge(traces: Traces, home_path: Path) -> None:
    from recall_core import PurgedTexts

    # First, so that an indexer either reads this or commits before the masking begins.
    PurgedTexts(home_path / switch.PURGED_NAME).add(traces)
    if switch.exists(home_path):
        from recall_history.indexing import forgetting

        with forgetting.changing(home_path) as db:
            forgetting.purge(db, traces)


@hookimpl
def on_forget(project: Project | None, transaction: Transaction, with_memories: bool) -> None:
    if with_memories and (home := transaction.home_path) and switch.exists(home):
        from recall_history.indexing import projects

        projects.clear(home, project, transaction)


@hookimpl
def on_project_merged(old_id: str, new_id: str, transaction: Transaction) -> None:
    if (home := transaction.home_path) and switch.exists(home):
        from recall_history.indexing import projects

        projects.merge(home, old_id, new_id)


@hookimpl
def on_project_moved(project_id: str, old_root: str, new_root: str, transaction: Transaction) -> None:
    if (home := transaction.home_path) and switch.exists(home):
        from recall_history.indexing import projects

        projects.move(home, project_id, old_root, new_root)


@hookimpl
def doctor_checks(recall: Recall) -> Sequence[Check]:
    from recall_history.indexing.health import check

    return [check(recall)]
