"""Erasing memories or a text for good, for `recall delete --purge` and for front ends.

`plan` decides what goes, `store.erasure` and `files` erase it, and `survey` then looks for what is left.
"""

from __future__ import annotations

import contextlib
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from filelock import Timeout

from recall_core import apply
from recall_core.app import Recall
from recall_core.base.errors import RecallError, StoreError
from recall_core.base.memory import Memory
from recall_core.base.records import Record
from recall_core.base.text import counted
from recall_core.journal import wake
from recall_core.memories import curation
from recall_core.purge import files, survey
from recall_core.purge.plan import Plan, plan_for
from recall_core.store import backups, erasure, sightings
from recall_core.store.reader import Store
from recall_core.store.writer import Transaction

_OF_MEMORIES = ("memories", "memory_terms", "history", "derived", "lookup")


class Purged(Record):
    """What a purge erased, or would erase."""

    #: Those that were named, and then those that went with them.
    memories: Sequence[Memory]
    #: A sentence for each place that still holds some of the text. The purge is complete only without any.
    remains: Sequence[str] = ()
    #: Sentences about the copies that went, and the words that were left or could not be looked for.
    notes: Sequence[str] = ()


def preview(recall: Recall, memory_ids: Sequence[str], texts: Sequence[str] = ()) -> Plan:
    """Return what a purge would erase."""
    apply.flush(recall)
    with recall.read() as store:
        return plan_for(recall.home, store, memory_ids, texts)


def purge(
    recall: Recall,
    memory_ids: Sequence[str],
    texts: Sequence[str] = (),
    *,
    check: Callable[[Store, Plan], None] | None = None,
    waits_for_jobs: bool = True,
) -> Purged:
    """Erase memories with their lineage, and texts, from the whole home. It goes on past what fails.

    `check` is called before anything is erased, and may raise if the plan is not what the user was shown.
    """
    apply.flush(recall, waits_for_jobs=waits_for_jobs)  # or a prompt in the journal would teach it again
    home, plugins = recall.home, recall.plugins.with_own_enabled()
    earlier_failures, earlier_warnings = len(plugins.failures), len(recall.warnings)
    # The store commits last, so that an interrupted purge leaves the memory there to be purged again.
    with _without_a_worker(recall), recall.write() as transaction:
        plan = plan_for(home, transaction, memory_ids, texts)
        if check:
            check(transaction, plan)
        copies = _copies_in_words(home.database, plan)
        erasure.remove_drafts(home)
        _erase_from_store(transaction, plan)
        unreadable = [path for path in backups.every(home) if not _erase_from_backup(recall, path, plan)]
        plugins.tell("on_purge", traces=plan.traces, home_path=home.path)
        files.erase(home, plan.memories, plan.traces)
    recall.warnings[earlier_warnings:] = map(plan.traces.masked, recall.warnings[earlier_warnings:])
    remains = list(plan.remains)
    try:
        erasure.rewrite_store(home)
    except StoreError as error:
        remains.append(f"{error} Then run `recall compact`.")
    failures = (
        each for each in plugins.failures[earlier_failures:] if each.stage in ("on_erase", "on_purge")
    )
    remains += dict.fromkeys(plan.traces.masked(f"{failure}.") for failure in failures)
    remains += _described(survey.of_home(home, plan), unreadable, home.backups, is_text=bool(texts))
    return Purged(memories=plan.memories, remains=remains, notes=[*copies, *plan.notes])


def _copies_in_words(database: Path, plan: Plan) -> list[str]:
    """Return a sentence about the copies, since a word may also go from where it was harmless."""
    try:
        rows_by_table = sightings.rows_with(database, plan.traces)
    except StoreError:  # the check afterwards names what cannot be read
        return []
    copies = [f"{table} ({rows:,})" for table, rows in rows_by_table.items() if table not in _OF_MEMORIES]
    return [f"Its words also went from these records, of any project: {', '.join(copies)}."] if copies else []


@contextlib.contextmanager
def _without_a_worker(recall: Recall) -> Iterator[None]:
    """Keep the worker from applying an entry that it read before the purge."""
    try:
        with apply.lock(wake.worker_lock(recall.home), apply.FLUSH_WAIT_SECONDS):
            yield
    except Timeout:
        raise RecallError("The worker is still busy, so nothing was erased. See `recall log`.") from None


def _erase_from_store(transaction: Transaction, plan: Plan) -> None:
    curation.purge(transaction, plan.memories)
    _erase_copies(transaction, plan)
    curation.derive_again(transaction, [each for each, _ in sightings.derived_with(transaction, plan.texts)])


def _erase_from_backup(recall: Recall, path: Path, plan: Plan) -> bool:
    """Return False if the backup cannot be rewritten."""
    try:
        with erasure.rewriting_backup(path, recall.plugins) as backup:
            _erase_copies(backup, plan)
            erasure.erase_from_backup(backup, plan.memories, plan.traces)
    except FileNotFoundError:  # the user has just deleted it
        return True
    except (StoreError, sqlite3.Error, OSError, ValueError):
        return False
    return True


def _erase_copies(transaction: Transaction, plan: Plan) -> None:
    erasure.erase_copies(transaction, plan.memories, plan.traces)
    if plan.texts.each:  # only for a text that the user has named, since core does not know those tables
        erasure.mask_outside_tables(transaction, plan.texts)


def _described(
    found: Sequence[survey.Sighting], unreadable: Sequence[Path], backup_folder: Path, *, is_text: bool
) -> list[str]:
    """Return a sentence for each place that holds a trace, with what the user can do about it."""
    in_tables = [each for each in found if each.table and each.path not in unreadable]
    in_files = dict.fromkeys([*unreadable, *(each.path for each in found if not each.table)])
    # What was set aside may be the only copy of something else, so deleting it is the user's choice.
    spare = [path for path in in_files if path.is_relative_to(backup_folder)]
    lines = [
        f"The table {each.table} in {each.path} still holds the text, in {counted(each.rows, 'row')}."
        for each in in_tables
    ]
    if in_tables and not is_text:
        lines.append("`recall delete --purge --text WORDS` reaches any plugin's table.")
    lines += [f"{path} still holds the text." for path in in_files if path not in spare]
    return [*lines, f"Delete {', '.join(map(str, spare))}."] if spare else lines
