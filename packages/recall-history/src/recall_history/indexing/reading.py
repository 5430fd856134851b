"""Turning a transcript's new rows into entries, a batch at a time."""

import zlib
from collections.abc import Iterator
from contextlib import closing
from copy import deepcopy
from dataclasses import dataclass
from datetime import UTC, datetime

from recall_core import Message, ToolRecord, TranscriptFile, read_session_row, summarize_call
from recall_history.indexing.positions import Position, Transcript, hash_of
from recall_history.indexing.sources import Source
from recall_history.records import Entry

#: A batch is one transaction, and what a kill can cost.
BATCH_BYTES = 4 << 20
#: A longer row is passed over.
MAX_ROW_BYTES = 16 << 20
MAX_WAITING = 50
#: In seconds. A later time is a mistake, and not every system can show it.
LATEST = 2**32


@dataclass
class Step:
    """An entry that has been read, and redacted."""

    entry: Entry
    #: The same for every copy of it, in a fork or in a rewritten transcript.
    mark: int
    #: In seconds. It is before the entry's time only if the transcript has no times.
    earliest: float


@dataclass
class _Read:
    """A message or a call, with where and when its row was."""

    part: Message | ToolRecord
    offset: int
    at: float
    #: What tells it from others with the same words.
    identity: str


@dataclass
class Batch:
    steps: list[Step]
    #: Just after the rows that were read.
    position: Position
    is_last: bool
    #: The adapter raised on one of the rows.
    has_bad_row: bool


def read_batch(source: Source, transcript: Transcript) -> Batch | None:
    """Read on from a transcript's position. Returns None if the file cannot be read."""
    try:
        with closing(TranscriptFile(source.runtime, source.path)) as file:
            return _Reader(source, transcript, file).batch()
    except OSError:
        return None


class _Reader:
    def __init__(self, source: Source, transcript: Transcript, file: TranscriptFile) -> None:
        self._source, self._transcript, self._file = source, transcript, file
        self._lines = file.lines
        self._status, earlier = file.status, transcript.position
        is_grown = earlier.holds_in(file)
        self._position = deepcopy(earlier) if is_grown else Position(modified=earlier.modified)
        self._read_so_far: list[_Read] = []
        #: The calls among those whose results have not come, by id.
        self._open: dict[str, _Read] = {}
        self._has_bad_row = False

    def batch(self) -> Batch:
        position, is_last = self._position, self._read_rows()
        steps = [step for read in self._read_so_far for step in self._steps_of(read)]
        waiting = position.waiting | {call_id: (read.offset, read.at) for call_id, read in self._open.items()}
        position.waiting = dict(list(waiting.items())[-MAX_WAITING:])
        position.sample, position.inode = self._file.sample(position.offset), self._status.inode
        position.size = self._status.size if is_last else -1
        if is_last:
            position.modified = self._status.modified
        return Batch(steps, position, is_last, self._has_bad_row)

    def _read_rows(self) -> bool:
        """Return True if they reach the end of the file."""
        position = self._position
        start = self._lines.seek(position.offset)
        while line := self._lines.readline(MAX_ROW_BYTES):
            self._take(line, position.offset)
            if not line.endswith(b"\n") and len(line) < MAX_ROW_BYTES:
                break  # It is read again, since the host may be in the middle of it.
            position.offset += len(line)
            # A batch goes on a little for the results of its calls, which are costly to add later.
            is_full = position.offset - start >= BATCH_BYTES * (2 if self._open else 1)
            if is_full and not self._file.is_supplied:  # Each batch would have all rows supplied again.
                return False
        return True

    def _take(self, line: bytes, offset: int) -> None:
        for part in self._parts_of(line):
            if part.at:
                self._position.last_time = min(max(0, datetime.fromisoformat(part.at).timestamp()), LATEST)
            at = self._status.seconds if self._position.last_time is None else self._position.last_time
            if isinstance(part, Message):
                if not self._source.parent:  # A sub-agent's words are a tool's input and output.
                    self._read_so_far.append(self._read(part, line, offset, at))
            elif part.call:
                self._take_call(self._read(part, line, offset, at), part)
            elif asked := self._open.pop(part.id, None) or self._call_from_before(part.id):
                asked.part = asked.part.replace(
                    status=part.status, output=part.output, exit_code=part.exit_code
                )

    def _take_call(self, read: _Read, record: ToolRecord) -> None:
        if record.id and (earlier := self._open.pop(record.id, None)):  # Its row was written again.
            earlier.part, read = record, earlier
        elif record.call and record.call.kind in ("shell", "write", "edit"):
            self._read_so_far.append(read)
        else:
            self._open.pop(record.id, None)
            return
        if not record.status:
            self._open[record.id] = read

    def _call_from_before(self, call_id: str) -> _Read | None:
        """Read an earlier batch's call again, and add it to this one. No raw command is ever stored."""
        if call_id not in self._position.waiting:
            return None
        (offset, at), here = self._position.waiting.pop(call_id), self._lines.tell()
        self._lines.seek(offset)
        line = self._lines.readline(MAX_ROW_BYTES)
        self._lines.seek(here)
        for part in self._parts_of(line):
            if isinstance(part, ToolRecord) and part.call and part.id == call_id:
                self._read_so_far.append(self._read(part, line, offset, at))
                return self._read_so_far[-1]
        return None

    def _parts_of(self, line: bytes) -> list[Message | ToolRecord]:
        try:
            return list(read_session_row(self._source.runtime, self._source.path, line))
        except Exception:  # noqa: BLE001 - one row must not cost the rest
            self._has_bad_row = True
            return []

    def _read(self, part: Message | ToolRecord, line: bytes, offset: int, at: float) -> _Read:
        identity = part.at or f"{self._transcript.session} {zlib.crc32(line.strip())}"
        return _Read(part, offset, at, identity)

    def _steps_of(self, read: _Read) -> Iterator[Step]:
        transcript, call_id = self._transcript, read.part.id if isinstance(read.part, ToolRecord) else ""
        # An undated row is from some time after the transcript was last read to its end.
        is_undated = read.at == self._status.seconds
        earliest = min(transcript.position.modified / 1e9, read.at) if is_undated else read.at
        for entry in _entries_of(read.part, datetime.fromtimestamp(read.at, UTC)):
            mark = hash_of(
                transcript.host, transcript.checkout, read.identity, call_id, entry.kind, entry.text
            )
            yield Step(entry, mark, earliest)


def _entries_of(part: Message | ToolRecord, at: datetime) -> Iterator[Entry]:
    if isinstance(part, Message):
        yield Entry(kind="agent" if part.author == "agent" else "user", text=part.text, at=at)
    elif call := (record := summarize_call(part)).call:
        outcome = "" if record.status in (None, "unknown") else str(record.status)
        if call.command:
            ending = f"exit {record.exit_code}" if outcome == "failed" and record.exit_code else outcome
            yield Entry(kind="command", text=call.command, at=at, outcome=ending, error=record.output)
        for path in dict.fromkeys(file.path for file in call.files):
            yield Entry(kind="change", text=path, at=at, outcome="" if outcome == "ok" else outcome)
