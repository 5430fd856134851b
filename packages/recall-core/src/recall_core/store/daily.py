"""Totals for each day, in UTC. They hold no text, and outlive the records that they were counted from."""

from __future__ import annotations

import contextlib
import json
import os
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.home import Home, open_private
from recall_core.base.project import Project
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.app import Recall
    from recall_core.store.writer import Transaction

Total = Literal["stopped", "overridden", "hook bytes", "tool bytes", "model calls"]

#: In place of a project's id, for what all projects share.
SHARED = ""

_DAY_LENGTH = len("2000-01-01")
_SUFFIX = ".sent"


def day_of(time: str) -> str:
    return time[:_DAY_LENGTH]


def add(transaction: Transaction, at: str, project_id: str, name: Total, count: int = 1) -> None:
    transaction.db.execute(
        "INSERT INTO daily_totals VALUES (?1, ?2, ?3, ?4) "
        "ON CONFLICT (day, project_id, name) DO UPDATE SET count = count + ?4",
        [day_of(at), project_id, name, count],
    )


def note_tool_output(recall: Recall, text: str) -> None:
    """Count the bytes that a tool sent. Never raises.

    They go in a file for the day, so that a tool neither writes the store nor waits for it.
    """
    with contextlib.suppress(OSError, RecallError):
        project = recall.project()
        with recall.read() as store:
            line = json.dumps([store.project_id(project) or project.root, len(text.encode(errors="replace"))])
        path = recall.home.logs / (day_of(clock.now()) + _SUFFIX)
        with open(open_private(path, os.O_APPEND), "ab", buffering=0) as file:
            file.write(f"{line}\n".encode())


def import_tool_output(recall: Recall) -> None:
    """Move finished days from their files to the store. Doing so twice, after a crash, changes nothing."""
    finished = [path for path in _files(recall.home) if path.stem < day_of(clock.ago(3600))]
    if not finished:
        return
    with recall.write() as transaction:
        transaction.db.conn.executemany(
            "INSERT OR REPLACE INTO daily_totals VALUES (?, ?, 'tool bytes', ?)",
            [(path.stem, *total) for path in finished for total in _sizes(path).items()],
        )
    for path in finished:
        path.unlink(missing_ok=True)


def since(home: Home, store: Store, first_day: str, project: Project | None) -> Counter[tuple[str, str]]:
    """Return the totals from `first_day` on, by day and name, for one project or for all."""
    sql = "SELECT day, project_id, name, count FROM daily_totals WHERE day >= ?"
    rows = {
        (row["day"], row["project_id"], row["name"]): row["count"] for row in store.query(sql, [first_day])
    }
    for path in (path for path in _files(home) if path.stem >= first_day):
        rows |= {(path.stem, owner, "tool bytes"): size for owner, size in _sizes(path).items()}
    owners = project and (SHARED, store.project_id(project), project.root)
    totals: Counter[tuple[str, str]] = Counter()
    for (day, owner, name), count in rows.items():
        if not owners or owner in owners:
            totals[day, name] += count
    return totals


def _files(home: Home) -> list[Path]:
    return list(home.logs.glob(f"*{_SUFFIX}"))


def _sizes(path: Path) -> Counter[str]:
    """Sum a day's file by project id, or by folder for a project that the store did not have."""
    sizes: Counter[str] = Counter()
    with contextlib.suppress(OSError):
        for line in path.read_bytes().splitlines():
            with contextlib.suppress(ValueError, TypeError):  # a full disk can tear a line
                owner, size = json.loads(line)
                sizes[owner] += size
    return sizes
