"""Daily upkeep: a backup, and keeping Recall's home from growing. Memories are never touched."""

from __future__ import annotations

import contextlib
import shutil
import time
from collections.abc import Iterable
from pathlib import Path

from recall_core import activity
from recall_core.app import Recall
from recall_core.hookspecs import hookimpl
from recall_core.models import ledger
from recall_core.store import backups
from recall_core.store.reader import Selection

DAY = 24 * 3600


@hookimpl
def on_upkeep(recall: Recall) -> None:
    home = recall.home
    _remove_older_than(30 * DAY, [*home.sessions.glob("*"), *home.notices.glob("*")])
    # Left by a process that was killed in the middle of a write.
    _remove_older_than(DAY, home.path.glob("*/*.tmp"))
    with recall.write() as transaction:
        ledger.prune(transaction)
        activity.prune(transaction)
        if transaction.count(Selection(state=None)):  # a lost store must not push out its own backups
            backups.daily(home)


def _remove_older_than(seconds: float, paths: Iterable[Path]) -> None:
    for path in paths:
        with contextlib.suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime < seconds:
                continue
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
