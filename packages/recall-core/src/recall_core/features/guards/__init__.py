"""Stopping a tool call, or the end of a turn, that goes against a rule of the user's.

A guard is data that describes calls (`base.guard`), and a breach is a call that fits it.

Making guards, outside the hook:
    deriving      works out a rule's guards whenever it changes
    plain         reads them from the rule's words, with no model
    compiling     has a model write them
    proving       plays examples against each, and discards one that fails
    backtesting   tries them on the project's past; one that stops ordinary work is "held" and only warns
    adopting      makes rules of the lines in AGENTS.md and the like
    narrowing     changes a guard so that a stopped call gets through

Applying them, in the hook:
    lookup        finds the guards that a call breaks, with a matcher from `kinds` and within `scopes`
    enforcement   stops the call, asks or warns; `consent` reads the user's yes
    turn_end      does the same for the end of a turn, from the history that `checkout` keeps
    slips         checks a call afterwards if the hook had no time before it
    followed      finds adopted rules in their files as those are now

`checking` applies guards to a git diff, and `reporting` has the commands.
"""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from recall_core.base.errors import StoreError
from recall_core.base.events import (
    BeforeTool,
    Event,
    Outcome,
    Prompt,
    Reply,
    SessionEnd,
    SessionStart,
    ToolCall,
)
from recall_core.features.guards import consent, slips
from recall_core.hookspecs import hookimpl

if TYPE_CHECKING:
    from sqlite_utils import Migrations
    from typer import Typer

    from recall_core.app import Recall
    from recall_core.base.checks import Check
    from recall_core.base.explanation import Explanation, GuardSummary
    from recall_core.base.memory import Change, Memory
    from recall_core.base.project import Project
    from recall_core.contexts.hook import HookContext
    from recall_core.contexts.worker import JobContext, WorkerContext
    from recall_core.features.guards.adopting.records import Rows
    from recall_core.journal.jobs import Job
    from recall_core.language.traces import Traces
    from recall_core.store.reader import Store
    from recall_core.store.writer import Transaction


@hookimpl
def on_session_start(event: SessionStart, context: HookContext) -> Reply | None:
    from recall_core.features.guards.followed import noticing

    return noticing.at_session_start(event, context)


@hookimpl
def on_prompt(event: Prompt, context: HookContext) -> Reply | None:
    if event.author == "person":
        consent.note_prompt(context.session, event.text)
    return slips.untold(context)


@hookimpl(tryfirst=True)
def before_tool(event: BeforeTool, context: HookContext) -> Reply | None:
    if context.settings.guards == "off":
        return None
    from recall_core.features.guards import enforcement
    from recall_core.features.guards.checkout import watching

    reply = enforcement.enforce(context)
    slips.note_checked(event.call, reply, context)
    if not (reply and reply.stop):
        with contextlib.suppress(StoreError):  # dispatch reports it
            watching.before_call(context)
    return reply


@hookimpl(tryfirst=True)  # so that it is not interrupted, on the busy machine that let the call slip
def on_outcome(event: Outcome, context: HookContext) -> Reply | None:
    if context.settings.guards == "off" or event.call.kind == "subagent":
        return None
    from recall_core.features.guards import lookup

    with contextlib.suppress(StoreError):
        if lookup.any_is_watching(context.store, context.project):
            from recall_core.features.guards.checkout import watching

            watching.after_call(event, context)
        if "git" in event.call.command or "gh " in event.call.command:
            from recall_core.features.guards.followed import noticing

            noticing.after_command(event, context)
    return slips.check_afterwards(event, context)


@hookimpl
def before_turn_end(event: SessionEnd, context: HookContext) -> Reply | None:
    if context.settings.guards == "off":
        return None
    from recall_core.features.guards import lookup

    consent.note_reply(context.session, event.last_message)
    with contextlib.suppress(StoreError):
        if lookup.keys_in_use(context.store, context.project, [lookup.AT_TURN_END]):
            from recall_core.features.guards.checkout.recorded_history import RecordedHistory
            from recall_core.shell.action import Action

            action = Action(ToolCall(kind="other", name=""), event.cwd, context.project, context.environ)
            history = RecordedHistory(context, action)
            with history.asking_git_ahead():
                from recall_core.features.guards.turn_end import review

                return review(event, action, history, context)
    return None


@hookimpl
def on_memory_changed(changes: Sequence[Change], transaction: Transaction) -> None:
    from recall_core.features.guards.deriving.derivation import GuardDerivation

    GuardDerivation().rewrite(transaction, [change.memory_id for change in changes])


@hookimpl
def describe_guards(memories: Sequence[Memory], store: Store) -> Mapping[str, Sequence[str]]:
    from recall_core.features.guards.deriving.summaries import lines_of

    return lines_of(store, memories)


@hookimpl
def summarize_guards(memories: Sequence[Memory], store: Store) -> Mapping[str, GuardSummary]:
    from recall_core.features.guards.deriving.summaries import summaries_of

    return summaries_of(store, memories)


@hookimpl
def explain_trial(
    event: BeforeTool | Prompt, reply: Reply, recall: Recall, context: HookContext
) -> Explanation | None:
    from recall_core.features.guards.reporting.trials import explain

    return explain(recall, event, reply, context) if isinstance(event, BeforeTool) else None


@hookimpl
def reserve_model_calls() -> str:
    return "guards"


@hookimpl(tryfirst=True)  # a guard matters more than a trigger
def on_job(job: Job, context: JobContext) -> None:
    from recall_core.features.guards.compiling import background
    from recall_core.journal.jobs import DERIVE, DERIVE_CHANGED

    if job.task == DERIVE_CHANGED:
        background.compile_changed(context, job.data["memories"])
    elif job.task == DERIVE:
        background.compile_backlog(context)


@hookimpl
def list_backlogs(project: Project, recall: Recall) -> Sequence[Mapping[str, Any]]:
    from recall_core.features.guards.compiling.backlog import backlogs

    try:
        return backlogs(recall, project)
    except StoreError:  # core reports it
        return []


@hookimpl
def on_purge(home_path: Path) -> None:
    from recall_core.features.guards.compiling import attempts

    attempts.forget_all(home_path)


@hookimpl
def on_upkeep(recall: Recall) -> None:
    from recall_core.features.guards.backtesting.upgrades import try_reshaped_guards
    from recall_core.features.guards.deriving.derivation import GuardDerivation

    try_reshaped_guards(recall)
    GuardDerivation().catch_up(recall)


@hookimpl
def on_recorded(event: Event, context: WorkerContext) -> None:
    from recall_core.features.guards import lookup, stops
    from recall_core.features.guards.followed import noticing

    stops.record(event, context.details.get(lookup.KIND, ()), context)
    if noticing.is_time_to_look(event) and noticing.has_adopted(context.transaction, context.project):
        from recall_core.features.guards.adopting.following import keep_up

        context.afterwards("guards", lambda: keep_up(event, context))


@hookimpl
def has_adopted_files(project: Project, store: Store) -> bool:
    from recall_core.features.guards.followed import tables

    return bool(tables.files(store, store.project_id(project)))


@hookimpl
def list_stops(
    memory: Memory | None, project: Project | None, limit: int, store: Store
) -> Sequence[Mapping[str, Any]]:
    from recall_core.features.guards import stops

    return stops.latest(store, project, memory.id if memory else None, limit)


@hookimpl
def register_migrations() -> Migrations:
    from recall_core.features.guards import stops

    return stops.migrations


@hookimpl
def on_erase(memories: Sequence[Memory], transaction: Transaction, is_purge: bool, traces: Traces) -> None:
    from recall_core.features.guards import stops
    from recall_core.features.guards.adopting import records

    records.erase(transaction, memories, traces if is_purge else None)
    if is_purge:
        stops.erase_traces(transaction, traces)


@hookimpl
def on_forget(project: Project | None, transaction: Transaction, with_memories: bool) -> None:
    from recall_core.features.guards import stops
    from recall_core.features.guards.adopting import records

    stops.forget(transaction, project)
    if with_memories:
        records.forget(transaction, project)


@hookimpl
def on_project_moved(project_id: str, old_root: str, new_root: str, transaction: Transaction) -> None:
    from recall_core.features.guards import stops
    from recall_core.features.guards.adopting import records

    stops.move(transaction, project_id, old_root, new_root)
    records.move(transaction, project_id, old_root, new_root)


@hookimpl
def export_rows(project_id: str, store: Store) -> Rows:
    from recall_core.features.guards.adopting import records

    return records.exported(store, project_id)


@hookimpl
def import_rows(rows: Rows, project_id: str, transaction: Transaction) -> Mapping[str, int]:
    from recall_core.features.guards.adopting import records

    return records.add_imported(transaction, project_id, rows)


@hookimpl
def on_prune(transaction: Transaction) -> Mapping[str, int]:
    from recall_core.features.guards import stops

    return stops.prune(transaction)


@hookimpl
def doctor_checks(recall: Recall) -> Sequence[Check]:
    from recall_core.features.guards.reporting.checkup import checks

    try:
        return list(checks(recall))
    except StoreError:  # core's own check reports it
        return []


@hookimpl
def register_commands() -> Typer:
    from recall_core.features.guards.reporting.commands import commands

    return commands
