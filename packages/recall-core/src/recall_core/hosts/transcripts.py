"""Reading a host's JSON Lines transcript, which may be missing, huge, cut short or still growing."""

from __future__ import annotations

import io
import json
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import UTC, datetime

from recall_core.base import clock, turns
from recall_core.base.events import Message, ToolRecord
from recall_core.base.payload import Payload
from recall_core.base.runtime import Runtime
from recall_core.base.text import decode_text
from recall_core.hosts.transcript_file import TranscriptFile
from recall_core.journal import redact_and_clip
from recall_core.journal.abridge import message_text
from recall_core.memories.frame import without_notes

MAX_ROW_BYTES = 16 << 20
_OFFSETS = 1 << 32


class Transcript:
    """A transcript that is read in stages. `position` says where the next reading starts."""

    def __init__(self, runtime: Runtime, path: str, position: int = 0) -> None:
        self._runtime, self._path, self.position = runtime, path, position

    def messages(self, at_most_bytes: int) -> Iterator[Message]:
        """Yield the messages after `position`, with times in Recall's format.

        If more than `at_most_bytes` are unread, the earlier ones are skipped.
        """
        return messages_in(self._runtime, self._path, self._rows(at_most_bytes))

    def _rows(self, at_most_bytes: int) -> Iterator[Payload]:
        try:
            file = TranscriptFile(self._runtime, self._path)
        except OSError:
            return
        with closing(file):
            lines, offset = file.lines, _offset_of(self.position, file)
            size = lines.seek(0, io.SEEK_END)
            offset = lines.seek(max(0 if offset > size else offset, size - at_most_bytes))
            while line := lines.readline(MAX_ROW_BYTES):
                row = parsed(line)
                if row is not None or line.endswith(b"\n"):  # otherwise the host may still be writing it
                    offset = lines.tell()
                if row:
                    yield row
            self.position = _position_of(offset, file)


def _position_of(offset: int, file: TranscriptFile) -> int:
    """Supplied rows can change in place, so their position also has a checksum of those before it."""
    return (file.sample(offset) >> 1) * _OFFSETS + offset if file.is_supplied else offset


def _offset_of(position: int, file: TranscriptFile) -> int:
    """Return the byte that a position stands for, or 0 if supplied rows before it have changed."""
    offset = position % _OFFSETS if file.is_supplied else position
    return offset if _position_of(offset, file) == position else 0


def messages_in(runtime: Runtime, path: str, rows: Iterable[Payload]) -> Iterator[Message]:
    for message in runtime.read_transcript(path, rows):
        if message.text.strip():
            author = "machine" if _is_machines(message) else message.author
            yield message.replace(at=_time(message.at), author=author)


def read_session_row(runtime: Runtime, path: str, line: bytes) -> Iterator[Message | ToolRecord]:
    """Yield what one line of a transcript says and does. Times are in UTC, and None if they are unreadable.

    A message is redacted, and has nothing that a machine or Recall put in it. A `ToolRecord` is as the host
    wrote it, so pass it through `summarize_call` before keeping it.
    """
    if not (row := parsed(line)):
        return
    parts = runtime.read_session(path, row)
    if parts is None:
        parts = (each.replace(text=message_text(each)) for each in runtime.read_transcript(path, [row]))
    for part in parts:
        if isinstance(part, ToolRecord):
            yield part.replace(at=_time(part.at))
        elif not _is_machines(part) and (text := without_notes(part.text).strip()):
            yield part.replace(text=redact_and_clip(text), at=_time(part.at))


def _is_machines(message: Message) -> bool:
    return message.author == "machine" or (
        message.author != "agent" and turns.is_send_back(message.text, message.author)
    )


def parsed(line: bytes) -> Payload | None:
    try:
        row = json.loads(decode_text(line, errors="replace"))
    except (ValueError, RecursionError):
        return None
    return Payload(row) if isinstance(row, dict) else None


def _time(written: str | None) -> str | None:
    try:
        moment = datetime.fromisoformat(written or "")
        return clock.timestamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    except (ValueError, OverflowError):
        return None
