"""What comes before and after every import: its project and transaction, the follow-up work, the report."""

import contextlib
from collections.abc import Iterator

from recall_core.app import Recall
from recall_core.base.memory import Memory
from recall_core.base.project import Project, pin_alias
from recall_core.base.text import counted, shorten
from recall_core.contexts import console
from recall_core.contexts.background import bring_upkeep_forward, defer_from_command
from recall_core.features.transfer import backlog
from recall_core.features.transfer.intake import Intake
from recall_core.journal.jobs import DERIVE, Job
from recall_core.memories.derivation import BATCH
from recall_core.store import projects
from recall_core.store.database import transaction_on_copy

MAX_PREVIEWED = 200
#: The worker reconciles the rules that there is no time for.
RECONCILE_SECONDS = 3


@contextlib.contextmanager
def importing(
    recall: Recall, project_name: str | None, *, all_here: bool, review: bool, dry_run: bool
) -> Iterator[Intake]:
    """Open the transaction of one import, reconcile what it brings, and leave the rest to the worker."""
    target = _target(recall, project_name)
    opened = transaction_on_copy(recall.home, recall.plugins) if dry_run else recall.write()
    with opened as transaction:
        intake = Intake(transaction, recall.settings, target, all_here or bool(project_name), review)
        revision = transaction.revision()
        yield intake
        written = len(transaction.changes)
        intake.reconcile(revision)
        has_backlog = backlog.work(transaction, RECONCILE_SECONDS, has_guards=False)
        intake.count(transaction, transaction.changes[written:])
    if dry_run:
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
    report = intake.report
    for warning in report.warnings:
        console.warn(warning)
    if report.redacted:
        console.warn(f"Credentials were left out of {counted(report.redacted, 'memory', 'memories')}.")
    if as_json:
        console.print_json(report.as_json())
        return
    if dry_run and intake.memories:
        rows = [(each.state, each.origin, _preview(each)) for each in intake.memories[:MAX_PREVIEWED]]
        console.table(("State", "Origin", "Text"), rows)
        if len(intake.memories) > len(rows):
            console.say(f"… and {len(intake.memories) - len(rows):,} more.")
    for line in report.lines(dry_run=dry_run):
        console.say(line)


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
