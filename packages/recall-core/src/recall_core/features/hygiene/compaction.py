"""Dropping old events and giving their space back. Memories, their history and checkpoints all stay."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import chain

from recall_core.app import Recall
from recall_core.base.home import Home
from recall_core.base.records import Record
from recall_core.features.hygiene import changes, scratch
from recall_core.features.hygiene.settings import threshold_bytes
from recall_core.llm import ledger
from recall_core.store import activity, backups, daily, files
from recall_core.store.reader import Selection
from recall_core.store.writer import Transaction

#: With less of the file free, new events soon fill the gaps, and rewriting it would be for nothing.
MIN_SHARE_FREE = 0.2


class Report(Record):
    #: How many of each kind.
    removed: Mapping[str, int]
    bytes_before: int
    #: An estimate in a dry run.
    bytes_after: int


def daily_upkeep(recall: Recall) -> None:
    home = recall.home
    scratch.remove(chain(*scratch.expired(home).values()))
    daily.import_tool_output(recall)
    with recall.write() as transaction:
        _prune(transaction)
        if transaction.count(Selection(state=None)):  # a lost store must not push out its own backups
            backups.daily(home)
        size, free = files.size_and_free(transaction)
    if size > threshold_bytes(recall.settings) and free >= MIN_SHARE_FREE * size:
        recall.log.info(
            "upkeep", f"Compacted the store from {size:,} to {files.vacuum(home.database):,} bytes."
        )


def trim_if_crowded(home: Home, transaction: Transaction) -> None:
    """Prune now if session records pile up, as a script can make them do between two daily upkeeps."""
    if scratch.is_crowded(home):
        scratch.remove(chain(*scratch.expired(home).values()))
        _prune(transaction)


def compact(recall: Recall, *, is_dry_run: bool) -> Report:
    home = recall.home
    expired = scratch.expired(home)
    removed = {name: len(paths) for name, paths in expired.items()}
    if not is_dry_run:  # before the store is opened, since it may be unusable
        scratch.remove(chain(*expired.values()))
    if not home.database.exists():
        return Report(removed=removed, bytes_before=0, bytes_after=0)
    with recall.write() as transaction, changes.taken_back_if(is_dry_run, transaction):
        removed = _prune(transaction) | removed
        size, free = files.size_and_free(transaction)
    after = size - free if is_dry_run else files.vacuum(home.database)
    return Report(removed=removed, bytes_before=size, bytes_after=after)


def _prune(transaction: Transaction) -> dict[str, int]:
    return activity.prune(transaction) | {"model calls": ledger.prune(transaction)}
