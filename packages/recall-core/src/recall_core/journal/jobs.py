"""Work that needs a model, waiting for a process that has the environment of the session that caused it.

That environment holds the host's login, so it is never written down. A job is a file and not a row,
so that no prompt lingers in the store's free pages or its backups.
"""

from __future__ import annotations

import json
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from recall_core import journal
from recall_core.base.home import Home, files_in, remove_files_mentioning, write_atomically
from recall_core.base.records import Record
from recall_core.base.sessions import session_key

STALE_AFTER_SECONDS = 3600

#: The task of comparing the memory `data["memory"]` with its neighbours.
COMPARE = "compare"
#: The task of improving on what was derived from memories without a model.
DERIVE = "derive"


class Job(Record):
    """What a plugin put off until a model can be asked."""

    #: Start it with the plugin's name, since every plugin sees every job.
    task: str
    #: Plain JSON, which is not redacted: take it only from the event, which is, and from the store.
    data: Mapping[str, Any] = {}


def post(home: Home, cause: journal.Entry, job: Job) -> None:
    name = journal.new_name(_suffix(session_key(cause.runtime, cause.event.session)))
    write_atomically(home.jobs / name, journal.serialise(cause, job=job))


def pending(home: Home, lane: str) -> list[Path]:
    """One session's, oldest first."""
    return files_in(home.jobs, _suffix(lane))


def take(path: Path) -> tuple[journal.Entry, Job]:
    """The file goes first: a crash may lose a refinement, but cannot spend a model call twice."""
    try:
        return journal.read(path), Job.from_dict(json.loads(path.read_bytes())["job"])
    finally:
        path.unlink(missing_ok=True)


def drop_stale(home: Home) -> None:
    """Those of a session whose lane died and that has not spoken since."""
    for path in files_in(home.jobs, ".json"):
        if abs(time.time() - journal.written_at(path)) > STALE_AFTER_SECONDS:
            path.unlink(missing_ok=True)


def remove_mentioning(home: Home, mention: str) -> None:
    remove_files_mentioning(files_in(home.jobs, ".json"), mention)


def _suffix(lane: str) -> str:
    return f"-{lane}.v{journal.VERSION}.json"
