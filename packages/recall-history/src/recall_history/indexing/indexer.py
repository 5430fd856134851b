"""Writing what transcripts say into the history, unless it is there already or must not be kept."""

import math
import os
import sqlite3
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from pathlib import PurePath

from recall_core import Project, PurgedTexts, Recall, Store, checksum
from recall_history import database, switch
from recall_history.indexing import forgetting, positions
from recall_history.indexing.positions import Position, Transcript, known_as
from recall_history.indexing.readers import Readers
from recall_history.indexing.reading import Batch, Step
from recall_history.indexing.sources import Source
from recall_history.records import Entry, Session

#: How many batches are read while the first of them waits to be written.
READ_AHEAD = 12
#: A shorter id may be only a file's name, which another project's session can have too.
SHORTEST_UNIQUE_ID = 20


class Indexer:
    """Reads transcripts into an open history. Several may run at once, since each entry has a mark."""

    def __init__(self, recall: Recall, db: sqlite3.Connection) -> None:
        self._recall, self._db = recall, db
        db.execute("PRAGMA synchronous = NORMAL")  # What a power cut loses is read again.
        self.sessions: set[tuple[str, str]] = set()
        self.entries = 0
        #: How many transcripts were passed over, in whole or in part, by the reason.
        self.skipped: Counter[str] = Counter()
        self._with_bad_rows: set[str] = set()
        self._registered: set[Project] = set()
        # By a project's aliases, since opening the store costs as much as reading a short transcript.
        # Each write asks it again, so these may be out of date.
        self._is_paused: dict[tuple[str, ...], bool] = {}
        self._project_ids: dict[tuple[str, ...], str] = {}

    def read(self, sources: Iterable[Source], advance: Callable[[int], None] = lambda size: None) -> None:
        """Index what is new in transcripts. `advance` hears of their bytes, whether they are read or not.

        Batches are written in the order in which they were asked for, so a fork stays behind its original.
        """
        unread = self._unread(sources, advance)
        waiting: deque[tuple[Source, Transcript, Future[Batch | None]]] = deque()
        with closing(Readers()) as readers:
            while True:
                waiting += (
                    (*each, readers.submit(*each)) for each in islice(unread, READ_AHEAD - len(waiting))
                )
                if not waiting:
                    return
                source, transcript, future = waiting.popleft()
                if not (batch := future.result()):
                    self.skipped["could not be read"] += 1
                    continue
                done = source.size if batch.is_last else batch.position.offset
                advance(done - min(transcript.position.offset, source.size))
                transcript.position = batch.position
                self._write(source, transcript, batch.steps)
                if batch.has_bad_row and source.path not in self._with_bad_rows:
                    self._with_bad_rows.add(source.path)
                    self.skipped[f"had rows on which {source.runtime.name} failed"] += 1
                if not batch.is_last:
                    waiting.append((source, transcript, readers.submit(source, transcript)))

    def _unread(
        self, sources: Iterable[Source], advance: Callable[[int], None]
    ) -> Iterator[tuple[Source, Transcript]]:
        for source in sources:
            if not (status := source.status()):
                continue
            transcript = self._transcript_of(source)
            size, modified, _ = status
            if transcript.position.is_at_end_of(status) or not self._is_wanted(transcript, modified / 1e9):
                advance(size)
                continue
            advance(min(transcript.position.offset, source.size))
            if transcript.position == Position():  # The transcripts that are read beside it must know of it.
                with database.transaction(self._db):
                    positions.save(self._db, transcript)
            yield source, transcript

    def _transcript_of(self, source: Source) -> Transcript:
        db, host = self._db, source.runtime.name
        key, checkout = positions.key_of(host, source.path), positions.checkout_of(source.project)
        if known := positions.find(db, key=key):
            return known
        if source.parent:
            return replace(self._transcript_of(source.parent), key=key, position=Position())
        session = (source.session or source.runtime.session_id(source.path)).encode(errors="replace").decode()
        if same := positions.find(db, host=host, session=session):
            if same.checkout == checkout or len(session) >= SHORTEST_UNIQUE_ID:  # The file has been moved.
                return replace(same, key=key, position=Position())
            session += f"-{checksum(checkout + session)[:8]}"
        # After a move, only the history may still know whose the old folder was.
        neighbour = None if os.path.isdir(source.folder) else positions.find(db, checkout=checkout)
        return Transcript(
            key, host, session, checkout, neighbour.aliases if neighbour else self._aliases(source)
        )

    def _aliases(self, source: Source) -> tuple[str, ...]:
        """Return names by which the store finds the source's project, which is added if it is new."""
        if source.project not in self._registered:
            with self._recall.read() as store:
                is_known = store.project_id(source.project) is not None
            if not is_known:
                with self._recall.write() as transaction:
                    transaction.register_project(source.project)
            self._registered.add(source.project)
        return (*source.project.aliases, *source.project.hints)

    def _is_wanted(self, transcript: Transcript, modified: float) -> bool:
        if forgetting.has_forgotten(self._db, transcript.host, transcript.session):
            return False
        if modified < forgetting.oldest_kept(self._recall):
            self.skipped[f"were older than {switch.DAYS.name}"] += 1
            return False
        if transcript.aliases not in self._is_paused:
            with self._recall.read() as store:
                self._is_paused[transcript.aliases] = store.is_paused(known_as(transcript.aliases))
        if self._is_paused[transcript.aliases]:
            self.skipped["were of a paused project"] += 1
            return False
        return True

    def _write(self, source: Source, transcript: Transcript, steps: Sequence[Step]) -> None:
        db, aliases = self._db, transcript.aliases
        if aliases not in self._project_ids:
            self._project_ids[aliases] = self._project_id(source, transcript)
        new, ended = list[Entry](), list[Entry]()
        with database.transaction(db), self._recall.read() as store:
            project_id = store.project_id(known_as(aliases)) or self._project_ids[aliases]
            session = Session(host=transcript.host, id=transcript.session, project=project_id)
            positions.save(db, transcript)
            if not steps or forgetting.has_forgotten(db, session.host, session.id):
                return
            sql = "SELECT folder, root FROM sessions WHERE host = ? AND id = ?"
            stored = db.execute(sql, [session.host, session.id]).fetchone()
            folder, root = stored or (source.folder, source.root)
            session = replace(session, folder=folder, root=root)
            pauses = _pauses(store, transcript)
            purged = PurgedTexts(self._recall.home.path / switch.PURGED_NAME)
            forgotten_until = forgetting.forgotten_until(db, session.project)
            for step in steps:
                entry, at = step.entry, step.entry.at.timestamp()
                is_new = db.execute("INSERT OR IGNORE INTO marks VALUES (?)", [step.mark]).rowcount
                if at <= forgotten_until or any(
                    since <= at and step.earliest <= until for since, until in pauses
                ):
                    continue
                is_failed_edit = entry.kind == "change" and entry.outcome
                if is_new and not is_failed_edit:
                    new.append(_as_stored(step, session, purged))
                elif not is_new and entry.outcome:
                    ended.append(_as_stored(step, session, purged))
            database.add(db, session, new)
            database.amend(db, session, ended)
        self.entries += len(new)
        self.sessions |= {(session.host, session.id)} if new else set()

    def _project_id(self, source: Source, transcript: Transcript) -> str:
        with self._recall.read() as store:
            if found := store.project_id(known_as(transcript.aliases)):
                return found
        with self._recall.write() as transaction:  # It has lost those names, or the store is a new one.
            return transaction.register_project(source.project)


def _pauses(store: Store, transcript: Transcript) -> list[tuple[float, float]]:
    return [
        (_seconds(since) if since else -math.inf, _seconds(until) if until else math.inf)
        for since, until in store.pauses(known_as(transcript.aliases))
    ]


def _as_stored(step: Step, session: Session, purged: PurgedTexts) -> Entry:
    entry, said_at = step.entry, datetime.fromtimestamp(step.earliest, UTC)
    text = _from_root(session, entry.text) if entry.kind == "change" else entry.text
    return replace(entry, text=purged.masked(text, said_at), error=purged.masked(entry.error, said_at))


def _from_root(session: Session, path: str) -> str:
    """Return a path that the session named as it is from the session's root, if it is inside."""
    whole = PurePath(os.path.normpath(os.path.join(session.folder, path)))
    return whole.relative_to(session.root).as_posix() if whole.is_relative_to(session.root) else str(whole)


def _seconds(written: str) -> float:
    return datetime.fromisoformat(written).timestamp()
