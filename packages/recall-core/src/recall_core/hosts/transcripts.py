"""Reading a host's JSON Lines transcript, which may be missing, huge, cut short or still growing."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from recall_core.base import clock, turns
from recall_core.base.events import Message
from recall_core.base.payload import Payload
from recall_core.base.runtime import Runtime
from recall_core.base.text import decode

MAX_ROW_BYTES = 16 << 20


class Transcript:
    """A transcript that is read in stages. `position` is the byte at which the next reading starts."""

    def __init__(self, runtime: Runtime, path: str, position: int = 0) -> None:
        self._runtime, self._path, self.position = runtime, path, position

    def messages(self, at_most_bytes: int) -> Iterator[Message]:
        """Yield the messages after `position`, with times in Recall's format.

        If more than `at_most_bytes` are unread, the earlier ones are skipped.
        """
        return messages_in(self._runtime, self._path, self._rows(at_most_bytes))

    def _rows(self, at_most_bytes: int) -> Iterator[Payload]:
        if not (os.path.isfile(self._path) and os.access(self._path, os.R_OK)):  # opening a pipe would hang
            return
        with open(self._path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            was_rewritten = self.position > size
            self.position = file.seek(max(0 if was_rewritten else self.position, size - at_most_bytes))
            while line := file.readline(MAX_ROW_BYTES):
                row = parsed(line)
                if row is not None or line.endswith(b"\n"):  # otherwise the host may still be writing it
                    self.position = file.tell()
                if row:
                    yield row


def messages_in(runtime: Runtime, path: str, rows: Iterable[Payload]) -> Iterator[Message]:
    for message in runtime.read_transcript(path, rows):
        if message.text.strip():
            is_ours = message.author != "agent" and turns.is_send_back(message.text)
            yield message.replace(at=_time(message.at), author="machine" if is_ours else message.author)


def parsed(line: bytes) -> Payload | None:
    try:
        row = json.loads(decode(line, errors="replace"))
    except (ValueError, RecursionError):
        return None
    return Payload(row) if isinstance(row, dict) else None


def _time(written: str | None) -> str | None:
    try:
        moment = datetime.fromisoformat(written or "")
        return clock.timestamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    except (ValueError, OverflowError):
        return None
