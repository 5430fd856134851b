"""What comes before and after every import: its project and transaction, the follow-up work, the report."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from recall_core.app import Recall
from recall_core.base.memory import Memory
from recall_core.base.project import Project, pin_alias
from recall_core.base.text import counted, shorten
from recall_core.contexts import console
from recall_core.contexts.background import bring_upkeep_forward, defer_from_command
from recall_core.features.transfer import backlog
from recall_core.features.transfer.intake import Intake
from recall_core.features.transfer.report import Report
from recall_core.journal.jobs import DERIVE, Job
from recall_core.memories.derivation import BATCH
from recall_core.store import projects
from recall_core.store.writer import Transaction

MAX_PREVIEWED = 200
#: The worker reconciles the rules that there is no time for.
RECONCILE_SECONDS = 3


@contextlib.contextmanager
def importing(
    recall: Recall, project_name: str | None, *, all_here: bool, review: bool, copy: Transaction | None = None
) -> Iterator[Intake]:
    """Open the transaction of one import, reconcile what it brings, and leave the rest to the worker.

    A dry run passes a `copy` of the store, which several files can share.
    """
    target = _target(recall, project_name)
    with _all_or_nothing(copy) if copy else recall.write() as transaction:
        intake = Intake(transaction, recall.settings, target, all_here or bool(project_name), review)
        revision = transaction.revision()
        yield intake
        written = len(transaction.changes)
        intake.reconcile(revision)
        has_backlog = backlog.work(transaction, RECONCILE_SECONDS, has_guards=False)
        intake.count(transaction, transaction.changes[written:])
    if copy:
        return
    is_large = len(intake.memories) + intake.report.updated > BATCH
    if has_backlog and not is_large:
        with recall.write() as transaction:  # the rules have their guards now
            transaction.just_added_ids = {memory.id for memory in intake.memories}
            has_backlog = backlog.work(transaction, RECONCILE_SECONDS)
            intake.count(transaction, transaction.changes)
    if has_backlog or is_large:
        bring_upkeep_forward(recall, recall.project())
    if intake.report.by_state["active"]:
        defer_from_command(recall, recall.project(), Job(task=DERIVE))


def show(intake: Intake, *, dry_run: bool, as_json: bool) -> None:
    _warn_of(intake.report)
    if as_json:
        console.print_json(intake.report.as_json())
    else:
        _say(intake.report, intake.memories, dry_run=dry_run)


def show_several(
    done: Sequence[tuple[Path, Intake]], failed: Sequence[tuple[Path, str]], *, dry_run: bool, as_json: bool
) -> None:
    """Show one report for all the files, with each file's share of it."""
    total = Report()
    for path, intake in done:
        total.add(intake.report, str(path))
    memories = [memory for _, intake in done for memory in intake.memories]
    _warn_of(total)
    if as_json:
        files = [{"file": str(path)} | intake.report.as_json() for path, intake in done]
        errors = [{"file": str(path), "error": error} for path, error in failed]
        console.print_json(total.as_json() | {"files": files, "failed": errors})
        return
    for path, intake in done:
        console.say(f"{path}: {counted(intake.report.imported, 'memory', 'memories')}")
    _say(total, memories, dry_run=dry_run)


def _warn_of(report: Report) -> None:
    for warning in report.warnings:
        console.warn(warning)
    if report.redacted:
        console.warn(f"Credentials were left out of {counted(report.redacted, 'memory', 'memories')}.")


def _say(report: Report, memories: Sequence[Memory], *, dry_run: bool) -> None:
    if dry_run and memories:
        rows = [(each.state, each.origin, _preview(each)) for each in memories[:MAX_PREVIEWED]]
        console.table(("State", "Origin", "Text"), rows)
        if len(memories) > len(rows):
            console.say(f"… and {len(memories) - len(rows):,} more.")
    for line in report.lines(dry_run=dry_run):
        console.say(line)


@contextlib.contextmanager
def _all_or_nothing(copy: Transaction) -> Iterator[Transaction]:
    with copy.db.atomic():
        yield copy


def _preview(memory: Memory) -> str:
    text = shorten(memory.text, 200)
    return f"{text} ({memory.doubt})" if memory.doubt else text


def _target(recall: Recall, name: str | None) -> Project:
    """Return the project to import into. An unknown name waits for a repository with that folder name."""
    project = console.chosen_project(recall, name, may_be_new=True)
    if not name or project.aliases != (pin_alias(name),) or project == recall.project():
        return project
    with recall.read() as store:
        stored = projects.find(store, project)
        return project if stored and not projects.is_waiting(store, stored) else projects.waiting(name)
