"""The files in Recall's home that have outlived their use. Logs, backups and snapshots bound themselves."""

from __future__ import annotations

import contextlib
import shutil
import time
from collections.abc import Iterable
from pathlib import Path

from recall_core import activity
from recall_core.home import Home

DAY = 24 * 3600
MARKS_KEPT_SECONDS = 365 * DAY


def expired(home: Home) -> dict[str, list[Path]]:
    """By what a report calls them."""
    marks = (path for name in ("host-*", "janitor-*", "demoted-*") for path in home.state.glob(name))
    # Left by a process that was killed in the middle of a write.
    drafts = [*home.path.glob("*/*.tmp"), *home.backups.glob("config/*/*.tmp")]
    return {
        "session records": _older_than(activity.KEPT_SECONDS, home.sessions.glob("*")),
        "notices": _older_than(activity.KEPT_SECONDS, home.notices.glob("*")),
        "marks of idle projects": _older_than(MARKS_KEPT_SECONDS, marks),
        "unfinished files": _older_than(DAY, drafts),
    }


def remove(paths: Iterable[Path]) -> None:
    for path in paths:
        with contextlib.suppress(FileNotFoundError):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()


def _older_than(seconds: float, paths: Iterable[Path]) -> list[Path]:
    found = []
    for path in paths:
        with contextlib.suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime >= seconds:
                found.append(path)
    return found
