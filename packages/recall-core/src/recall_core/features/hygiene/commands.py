"""`recall janitor`, `recall rules` and `recall compact`."""

from collections.abc import Sequence
from typing import Annotated

import typer

from recall_core.app import Recall
from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.text import counted, shorten
from recall_core.contexts import console
from recall_core.contexts.console import MEMORY_PANEL, SETUP_PANEL, DryRunFlag, opened
from recall_core.features.hygiene import duplicates, retirement, settings
from recall_core.features.hygiene.changes import Action, taken_back_if
from recall_core.memories import curation

commands = typer.Typer()
rules = typer.Typer(no_args_is_help=True, help="Set unused and duplicate rules aside, or bring them back.")
commands.add_typer(rules, name="rules", rich_help_panel=MEMORY_PANEL)


@commands.command("janitor", rich_help_panel=MEMORY_PANEL)
def run_janitor(
    ctx: typer.Context,
    dry_run: DryRunFlag = False,
    status: Annotated[bool, typer.Option("--status", help="Show the last run, and how to undo it.")] = False,
    undo: Annotated[
        str | None, typer.Option(metavar="ID", help="Give a sharpened note its old wording back.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="BACKEND", help="The backend to ask, such as claude-code.")
    ] = None,
) -> None:
    """Have a model demote noise, merge duplicates and sharpen vague rules."""
    recall = opened(ctx)
    if sum((dry_run, status, undo is not None)) > 1:
        raise RecallError("Give only one of --dry-run, --status and --undo.")
    if status:
        _show_status(recall)
    elif undo is not None:
        _undo_sharpening(recall, undo)
    else:
        _run_janitor(recall, model, dry_run)


@rules.command()
def demote(
    ctx: typer.Context,
    dry_run: DryRunFlag = False,
    min_loads: Annotated[int | None, typer.Option(min=0, help="In place of demote_min_loads.")] = None,
    min_age_days: Annotated[int | None, typer.Option(min=0, help="In place of demote_min_age_days.")] = None,
) -> None:
    """Demote rules that are often briefed, but were never relevant, enforced or cited."""
    from recall_core.apply import apply_waiting_events
    from recall_core.features.hygiene import disuse, retirement

    recall = opened(ctx)
    if not dry_run:
        recall.require_user("demote rules")
    if min_loads is None:
        min_loads = recall.settings.value_of(settings.DEMOTE_MIN_LOADS)
    if min_age_days is None:
        min_age_days = recall.settings.value_of(settings.DEMOTE_MIN_AGE_DAYS)
    apply_waiting_events(recall)  # a rule's first use may be among them
    with recall.write() as transaction, taken_back_if(dry_run, transaction):
        found = disuse.unused(transaction, recall.project(), min_loads, min_age_days)
        actions = [retirement.demote(transaction, memory, "user") for memory in found]
        done = [(action, action.described(transaction)) for action in actions]
    _report(done, dry_run, "No rule is unused.")


@rules.command()
def promote(ctx: typer.Context, id: str) -> None:
    """Bring back a demoted or merged rule, for good."""

    recall = opened(ctx)
    recall.require_user("promote rules")
    with recall.write() as transaction:
        memory = retirement.promote(transaction, retirement.named(transaction, id))
    console.say(f"{memory.short_id} is {memory.state} again: {shorten(memory.text, 100)}")
    if memory.conflicts_with:
        console.say("It may conflict with another rule: see `recall review`.")


@rules.command()
def dedup(
    ctx: typer.Context,
    dry_run: DryRunFlag = False,
    threshold: Annotated[float, typer.Option(help="The share of words in common, from 0 to 1.")] = 0.65,
) -> None:
    """Merge rules that say the same."""

    recall = opened(ctx)
    if not dry_run:
        recall.require_user("merge rules")
    if not 0 <= threshold <= 1:
        raise RecallError(f"The threshold cannot be {threshold:g}. Give a share from 0 to 1, such as 0.65.")
    with recall.read() as store:  # the search is the slow part, and must not hold the write lock
        pairs = duplicates.duplicates(store, recall.project(), threshold)
    with recall.write() as transaction, taken_back_if(dry_run, transaction):
        actions = [
            retirement.merge(transaction, duplicate, kept, "user")
            for duplicate, kept in pairs
            if transaction.with_ids([duplicate.id, kept.id]) == [duplicate, kept]
            and retirement.may_merge(transaction, duplicate, kept)
        ]
        done = [(action, action.described(transaction)) for action in actions]
    _report(done, dry_run, "No two rules say the same.")


@commands.command(rich_help_panel=SETUP_PANEL)
def compact(ctx: typer.Context, dry_run: DryRunFlag = False) -> None:
    """Drop events and session records after 30 days, and shrink the store. No memory is dropped."""
    from recall_core.features.hygiene import compaction

    recall = opened(ctx)
    if not dry_run:
        recall.require_user("compact the store")
    threshold = settings.threshold_bytes(recall.settings)
    report = compaction.compact(recall, is_dry_run=dry_run)
    if removed := [(name, f"{count:,}") for name, count in report.removed.items() if count]:
        console.table(("Would remove" if dry_run else "Removed", ""), removed)
    else:
        console.say("Nothing is old enough to remove.")
    before, after = _size(report.bytes_before), _size(report.bytes_after)
    change = f"would go from {before} to about {after}" if dry_run else f"went from {before} to {after}"
    console.say(f"The store {change}. Past {_size(threshold)} it is compacted automatically.")


def _run_janitor(recall: Recall, backend: str | None, is_dry_run: bool) -> None:
    from recall_core.features.hygiene import janitor

    recall.require_user("run the janitor")  # a dry run spends a model call too
    result = janitor.run(janitor.job_for_command(recall, backend), is_dry_run=is_dry_run)
    if result.failure:
        raise RecallError(f"The model gave no usable answer ({result.failure}), so nothing was changed.")
    if not result.shown:
        hours = recall.settings.value_of(settings.JANITOR_GRACE_HOURS)
        console.say(f"Nothing to review: each memory has been reviewed, or is under {hours:g} hours old.")
        return
    console.say(f"Reviewed {counted(result.shown, 'memory', 'memories')}.")
    _report(result.done, is_dry_run, "Nothing to change.")


def _show_status(recall: Recall) -> None:
    from recall_core.features.hygiene import janitor, logbook

    project, chosen = recall.project(), recall.settings
    with recall.read() as store:
        book = logbook.read(recall.home, store.project_id(project))
        waiting = janitor.waiting(store, project, chosen, book)
        done = [(action, action.described(store)) for action in book.actions]
    schedule = f"on, at most every {chosen.value_of(settings.JANITOR_INTERVAL_HOURS):g} hours"
    if not chosen.value_of(settings.JANITOR):
        schedule = "off"
    elif chosen.llm.lower() == "off":
        schedule = "idle, since llm is off"
    last_run = ", ".join(filter(None, (book.asked_at and clock.age(book.asked_at), book.backend)))
    console.details(
        [
            ("Janitor", schedule),
            ("Last run", last_run or "never"),
            ("No answer", book.failure),
            ("To review", counted(len(waiting), "memory", "memories")),
        ]
    )
    if book.asked_at:
        _report(done, False, "It changed nothing.")


def _undo_sharpening(recall: Recall, memory_id: str) -> None:
    recall.require_user("undo the janitor's changes")
    with recall.write() as transaction:
        memory = curation.undo_sharpening(transaction, transaction.get(memory_id))
    console.say(f"{memory.short_id} reads as before: {shorten(memory.text, 100)}")


def _report(done: Sequence[tuple[Action, str]], is_dry_run: bool, otherwise: str) -> None:
    for action, words in done:
        line = f"{words[0].upper()}{words[1:]} (undo: {action.undo})"
        console.say(f"Would have {words}" if is_dry_run else line)
    if not done:
        console.say(otherwise)


def _size(count: int) -> str:
    return f"{count / (1 << 20):,.1f} MB" if count >= 1 << 20 else f"{count / (1 << 10):,.0f} KB"
