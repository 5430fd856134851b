"""How far each transcript has been read. Only positions are kept, so a purge has no text to erase here."""

from __future__ import annotations

import io
import json
import time
from dataclasses import dataclass, field
from pathlib import Path

from recall_core.base.home import write_atomically
from recall_core.base.text import checksum
from recall_core.hosts.transcript_file import TranscriptFile

OPENING_BYTES = 1024
SAVE_EVERY_SECONDS = 1


@dataclass
class Bookmark:
    #: A checksum of the transcript's start, which tells when it has been replaced or rewritten.
    opening: str
    position: int = 0
    #: Where the rows start whose rules have been found, but not yet proposed.
    waiting: set[int] = field(default_factory=set)
    #: Where the prompts start that a model could still be asked about.
    unasked: set[int] = field(default_factory=set)


def opening_of(file: TranscriptFile, position: int) -> str:
    """Return a checksum of a file's first line, or of all supplied rows before `position`."""
    if file.is_supplied:
        return str(file.sample(position))
    file.lines.seek(0)
    return checksum(file.lines.readline(OPENING_BYTES).hex())


class Bookmarks:
    def __init__(self, file: Path, *, read_only: bool) -> None:
        self._file, self._read_only, self._saved_at = file, read_only, time.monotonic()
        try:
            self._all = {
                key: Bookmark(opening, max(0, int(position)), set(map(int, waiting)), set(map(int, unasked)))
                for key, (opening, position, waiting, unasked) in json.loads(file.read_bytes()).items()
            }
        except (FileNotFoundError, ValueError, TypeError, AttributeError):
            self._all = {}  # reading everything again proposes nothing twice

    def of(self, path: str, file: TranscriptFile) -> Bookmark:
        """Return the transcript's bookmark, which is a new one unless the transcript has only grown."""
        known, size = self._all.get(key := checksum(path)), file.lines.seek(0, io.SEEK_END)
        if not (known and known.position <= size and known.opening == opening_of(file, known.position)):
            self._all[key] = Bookmark(opening_of(file, 0))
        return self._all[key]

    def save_if_due(self) -> None:
        if time.monotonic() - self._saved_at >= SAVE_EVERY_SECONDS:
            self.save()

    def save(self) -> None:
        if self._all and not self._read_only:
            rows = {
                key: [each.opening, each.position, sorted(each.waiting), sorted(each.unasked)]
                for key, each in self._all.items()
            }
            write_atomically(self._file, json.dumps(rows, separators=(",", ":")).encode())
        self._saved_at = time.monotonic()
