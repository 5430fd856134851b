"""Work that needs a model or the network. It waits for a job runner that has its session's environment.

That environment holds the user's logins, so it is never written down. A job is a file and not a row, so that
no prompt lingers in the store's free pages or its backups.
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
#: The same for the few `data["memories"]` that have just changed. It goes before any `DERIVE`.
DERIVE_CHANGED = "derive-changed"


class Job(Record):
    """Work that a plugin has put off, so that the store does not wait for a model or the network."""

    #: What is to be done. Start it with the plugin's name, since every plugin sees every job.
    task: str
    #: Plain JSON. It is not redacted, so take it only from the event and the store, which are.
    data: Mapping[str, Any] = {}
    #: If false, it goes to `on_background_job` in place of `on_job`, even when `llm` is off.
    needs_model: bool = True


def post(home: Home, cause: journal.Entry, job: Job) -> None:
    """Leave a job for the runner of the session that `cause` came from."""
    name = journal.new_name(_suffix(session_key(cause.runtime, cause.event.session)))
    write_atomically(home.jobs / name, journal.serialise(cause, job=job))


def pending(home: Home, session: str) -> list[Path]:
    """Return the jobs of the session with this key, oldest first."""
    return files_in(home.jobs, _suffix(session))


def take(path: Path) -> tuple[journal.Entry, Job]:
    """Read a job and delete its file. A crash may then lose the job, but cannot spend a model call twice."""
    try:
        return journal.read(path), Job.from_dict(json.loads(path.read_bytes())["job"])
    finally:
        path.unlink(missing_ok=True)


def drop_stale(home: Home) -> None:
    """Delete old jobs, which are left when a runner dies and its session starts no other."""
    for path in files_in(home.jobs, ".json"):
        if abs(time.time() - journal.written_at(path)) > STALE_AFTER_SECONDS:
            path.unlink(missing_ok=True)


def remove_mentioning(home: Home, mention: str) -> None:
    """Delete the waiting jobs that contain this text."""
    remove_files_mentioning(files_in(home.jobs, ".json"), mention)


def _suffix(session: str) -> str:
    return f"-{session}.v{journal.VERSION}.json"
