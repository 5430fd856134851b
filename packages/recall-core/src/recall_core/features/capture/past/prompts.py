"""Streaming transcripts for the prompts that may hold rules."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import BinaryIO

from recall_core import journal
from recall_core.app import Recall
from recall_core.base import clock
from recall_core.base.events import Message
from recall_core.base.memory import Rule
from recall_core.base.runtime import Runtime
from recall_core.base.text import checksum
from recall_core.contexts.worker import ClassifyContext
from recall_core.features.capture import transcript_sweep
from recall_core.features.capture.classifier import find_retractions
from recall_core.features.capture.first_pass import classified, passes_gate
from recall_core.features.capture.past.bookmarks import Bookmark, Bookmarks, opening_of
from recall_core.features.capture.past.transcripts import PastSession
from recall_core.hosts.transcript_file import TranscriptFile
from recall_core.hosts.transcripts import MAX_ROW_BYTES, messages_in, parsed
from recall_core.journal import decisions
from recall_core.memories import frame
from recall_core.store.reader import Store

REPORT_EVERY_BYTES = 4 << 20


@dataclass(slots=True)
class Said:
    """One prompt, however many transcripts have a copy of it."""

    session: PastSession
    #: If its row has no date, when its transcript was last written.
    at: str
    is_typed: bool
    mark: str
    #: A hook, a sweep or an earlier run has dealt with it.
    was_heard: bool
    rules: Sequence[Rule]
    retractions: Sequence[Rule]
    #: Kept only if a model is to be asked about it.
    text: str = ""
    was_asked: bool = False
    rows: list[tuple[Bookmark, int]] = field(default_factory=list)


class Reader:
    def __init__(
        self, recall: Recall, store: Store, bookmarks: Bookmarks, skipped: Counter[str], *, for_model: bool
    ) -> None:
        self.bytes_read = self.prompts = 0
        self._recall, self._store, self._bookmarks = recall, store, bookmarks
        self._skipped, self._for_model = skipped, for_model
        self._said: dict[tuple[str, str], Said | None] = {}

    @property
    def found(self) -> list[Said]:
        """The prompts that may hold rules, oldest first."""
        return sorted(filter(None, self._said.values()), key=lambda said: said.at)

    def read(self, session: PastSession, on_position: Callable[[int], None]) -> None:
        try:
            with closing(TranscriptFile(session.runtime, session.path)) as file:
                bookmark = self._bookmarks.of(session.path, file)
                written_at = clock.from_epoch(file.status.seconds)
                for start, line in self._lines(file.lines, bookmark, session.runtime, on_position):
                    self._take_row(session, line, written_at, bookmark, start)
                bookmark.opening = opening_of(file, bookmark.position)
        except OSError:
            self._skipped["unreadable"] += 1
        self._bookmarks.save_if_due()

    def _lines(
        self, file: BinaryIO, bookmark: Bookmark, runtime: Runtime, on_position: Callable[[int], None]
    ) -> Iterator[tuple[int, bytes]]:
        """Yield the lines that an earlier run left undone, then the new ones, advancing the bookmark."""
        for start in sorted(bookmark.waiting | bookmark.unasked if self._for_model else bookmark.waiting):
            yield file.seek(start), file.readline(MAX_ROW_BYTES)
        reported = file.seek(bookmark.position)
        while line := file.readline(MAX_ROW_BYTES):
            if not line.endswith(b"\n") and len(line) < MAX_ROW_BYTES and parsed(line) is None:
                return  # the host may be in the middle of it
            if runtime.may_be_typed(line):
                yield bookmark.position, line
            bookmark.position += len(line)
            self.bytes_read += len(line)
            if bookmark.position - reported >= REPORT_EVERY_BYTES:
                on_position(reported := bookmark.position)
                self._bookmarks.save_if_due()

    def _take_row(
        self, session: PastSession, line: bytes, written_at: str, bookmark: Bookmark, start: int
    ) -> None:
        messages: list[Message] = []
        if row := parsed(line):
            with self._recall.plugins.isolated(session.runtime.name, "read_transcript"):
                messages = list(messages_in(session.runtime, session.path, [row]))
        is_open = False
        for message in (each for each in messages if each.author in ("person", "unverified")):
            resumed_at = session.place.resumed_at
            if resumed_at and (message.at or "") <= resumed_at:
                self._skipped["before_a_pause"] += 1  # only a pause's end is on record
                continue
            # A resumed or forked session's copy has the same words and time, or else is the very same row.
            key = (
                session.place.identity,
                checksum(message.at + message.text if message.at else repr(row) + message.text),
            )
            if key not in self._said:
                self.prompts += 1
                self._said[key] = self._examined(message, session, written_at)
            if said := self._said[key]:
                said.rows.append((bookmark, start))
                bookmark.waiting.add(start)
            is_open = is_open or not self._for_model or bool(said and said.text)
        if is_open:
            bookmark.unasked.add(start)
        else:
            bookmark.unasked.discard(start)

    def _examined(self, message: Message, session: PastSession, written_at: str) -> Said | None:
        settings, project = self._recall.settings, session.place.project
        text = journal.redact_and_clip(frame.without_notes(message.text))
        if decisions.read(text):
            return None
        context = ClassifyContext(project=project, settings=settings)
        rules, retractions = classified(text, self._recall.plugins, context) or (), find_retractions(text)
        mark = transcript_sweep.mark_of(text, project)
        was_heard = transcript_sweep.was_heard(self._store, mark, message.at)
        is_for_model = self._for_model and not was_heard and bool(rules or passes_gate(text, settings))
        if not (rules or retractions or is_for_model):
            return None
        return Said(
            session=session,
            at=message.at or written_at,
            is_typed=message.author == "person" or settings.capture_headless,
            mark=mark,
            was_heard=was_heard,
            rules=rules,
            retractions=retractions,
            text=text if is_for_model else "",
        )
