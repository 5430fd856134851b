"""The two ways in which the history is filled: from every transcript, and from a session's own."""

import sqlite3
import time
from collections.abc import Mapping
from typing import Any

from recall_core import Event, Project, Recall, past_project, progress_bar
from recall_history import database, switch
from recall_history.indexing import forgetting, projects, sources
from recall_history.indexing.indexer import Indexer
from recall_history.indexing.sources import Source

#: A host may report a turn's end before it has written the turn's last rows. So a transcript is read again
#: if it changes within this long of its last change, up to a few times.
QUIET_SECONDS = 0.5
MAX_READINGS = 4


def index_all(recall: Recall, db: sqlite3.Connection) -> tuple[Indexer, int]:
    """Read what is new in every host's transcripts. Also returns how many sessions then expired."""
    indexer = Indexer(recall, db)
    found = sources.every(recall, indexer.skipped)
    with progress_bar("Indexing", sum(source.size for source in found)) as bar:
        indexer.read(found, bar.advance)
    with database.transaction(db), recall.read() as store:
        projects.settle(db, store)
        _note_scan(db)
        return indexer, forgetting.expire(recall, db)


def follow(recall: Recall, event: Event, data: Mapping[str, Any]) -> None:
    """Read a session's new rows. Once a day, also read those that no hook has told of."""
    with database.opened(recall.home.path / switch.FILE_NAME, write=True) as db:
        with database.transaction(db), recall.read() as store:
            projects.settle(db, store)
            is_due = abs(time.time() - _last_scan(db)) > forgetting.DAY_SECONDS
            if is_due:  # so that another session does not begin the same work
                _note_scan(db)
        folder, runtime = event.launch_folder or event.cwd, recall.runtimes.get(data["runtime"])
        if runtime and event.transcript and past_project(recall, folder):
            names = {name: tuple(data["project"][name]) for name in ("aliases", "hints")}
            # Use the hook's project, which a variable may have pinned.
            project = Project.from_dict(data["project"] | names)
            source = Source(runtime, event.transcript, folder, project, event.session)
            _read_session(Indexer(recall, db), source)
        if is_due:
            index_all(recall, db)


def _read_session(indexer: Indexer, source: Source) -> None:
    for _ in range(MAX_READINGS):
        before = source.status()
        indexer.read(sources.with_subagents(source))
        if not before:
            return
        _, modified, _ = before
        time.sleep(min(QUIET_SECONDS, max(0, QUIET_SECONDS - (time.time() - modified / 1e9))))
        if source.status() == before:
            return


def _note_scan(db: sqlite3.Connection) -> None:
    db.execute("INSERT OR REPLACE INTO times VALUES ('look', ?)", [time.time()])


def _last_scan(db: sqlite3.Connection) -> float:
    """Return when every host's transcripts were last looked for, or 0."""
    [[at]] = db.execute("SELECT max(at) FROM times WHERE name = 'look'")
    return float(at or 0)
