"""The files in Recall's home that have outlived their use. Logs, backups and snapshots bound themselves."""

from __future__ import annotations

import contextlib
import math
import shutil
from collections.abc import Iterable
from pathlib import Path

from recall_core.base.home import Home, files_in, seconds_since_written
from recall_core.store import activity

DAY = 24 * 3600
MARKS_KEPT_SECONDS = 365 * DAY
KEPT_SESSIONS = 200
KEPT_NOTICES = 200
KEPT_MARKS = 2000

# Left by a process that was killed in the middle of a write.
_DRAFTS = (
    "*.tmp", "*.tmp-*", "*/*.tmp", "backups/*.tmp-*", "backups/**/.*.tmp", "sessions/*/.*.tmp",
    "state/servers/.*.tmp", "state/hooks/.*", "stores/**/*.tmp",
)  # fmt: skip


def expired(home: Home) -> dict[str, list[Path]]:
    """Return the files to remove, under the name that a report gives each kind."""
    marks = (path for name in ("host-*", "janitor-*", "demoted-*") for path in home.state.glob(name))
    drafts = {path for pattern in _DRAFTS for path in home.path.glob(pattern)}
    locks = (path for path in home.state.glob("servers/*.lock") if not path.with_suffix(".json").exists())
    return {
        "session records": _older_than(activity.KEPT_SECONDS, home.sessions.glob("*"), KEPT_SESSIONS),
        "notices": _older_than(activity.KEPT_SECONDS, home.notices.glob("*"), KEPT_NOTICES),
        "marks of idle projects": _older_than(MARKS_KEPT_SECONDS, marks, KEPT_MARKS),
        "unfinished files": _older_than(DAY, [*drafts, *locks]),
    }


def is_crowded(home: Home) -> bool:
    """True if there are well over the number of session records that are kept.

    The slack saves going through the files after every session.
    """
    return len(files_in(home.sessions, "")) > KEPT_SESSIONS * 1.25


def remove(paths: Iterable[Path]) -> None:
    for path in paths:
        with contextlib.suppress(OSError):  # a hook may be writing there
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()


def _older_than(seconds: float, paths: Iterable[Path], kept: int | None = None) -> list[Path]:
    """Return the paths older than `seconds`, and any beyond the `kept` newest.

    One that is dated far ahead counts as old, or it would stay for ever.
    """
    ages = sorted((seconds_since_written(path), path) for path in paths)
    return [
        path
        for rank, (age, path) in enumerate(ages)
        if age != math.inf and (age >= seconds or (kept is not None and rank >= kept))
    ]
