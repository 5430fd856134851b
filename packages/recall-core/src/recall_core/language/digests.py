"""Finding a purged string again without keeping it, by a short hash of its letters and digits."""

from __future__ import annotations

import hashlib
import re
import struct
import unicodedata
import zlib
from bisect import bisect_left
from collections.abc import Iterable
from datetime import datetime
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from recall_core.base import clock
from recall_core.base.home import write_atomically
from recall_core.base.public import public
from recall_core.language.traces import ESCAPE, Trace, Traces, mask_spans

#: A string is looked for only at the words whose first characters, this many, have its `opening`.
OPENING_LENGTH = 2

# A capital starts a piece, as in "blueHarbor". Outside ASCII each letter is one, since not every script
# has spaces.
_PIECE = re.compile(rf"(?i:{ESCAPE})|([A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\W_])")
# A purge's time, and a `Digest`. Written in digits, one could be taken for a PIN that a purge has left.
_RECORD = struct.Struct("<diBI")


@public("__init__", "add", "masked")
class PurgedTexts:
    """A file of the strings that purges have erased, known only by short hashes.

    A hash can confirm a guess, so keep one only if you read old sources again. Core keeps none.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        data = path.read_bytes() if path.exists() else b""
        self._hold(data[: len(data) - len(data) % _RECORD.size])

    def add(self, traces: Traces) -> None:
        """Note the strings as purged now. Call it in `on_purge`, of which only one runs at a time."""
        now = datetime.fromisoformat(clock.now()).timestamp()
        if digests := sorted(set(filter(None, map(digest_of, traces.each)))):
            self._hold(self._data + b"".join(_RECORD.pack(now, *digest) for digest in digests))
            write_atomically(self._path, self._data, durable=True)

    def masked(self, text: str, said_at: datetime) -> str:
        """Return the text with `[erased]` in place of each string that was purged after it was said."""
        first = bisect_left(self._times, said_at.timestamp())
        return self._since(self._times[first]).masked(text) if text and first < len(self._times) else text

    def _hold(self, data: bytes) -> None:
        records = [(at, Digest(*fields)) for at, *fields in _RECORD.iter_unpack(data)]
        self._data, self._times = data, sorted({at for at, _ in records})
        self._since = cache(lambda time: Digests(digest for at, digest in records if at >= time))


class Digest(NamedTuple):
    """What is kept of a purged string. Its 40 bits can confirm a guess, but not give away a long string."""

    #: The number of its letters and digits. It is negative if they must end where a word does.
    length: int
    #: One byte of a hash of its first characters, which rules out most places cheaply.
    opening: int
    hash: int


def digest_of(trace: Trace) -> Digest | None:
    """Return the digest of a string, or None if it has too few letters and digits to be told by them."""
    letters = "".join(_PIECE.findall(unicodedata.normalize("NFC", trace.text))).casefold()
    if len(letters) < OPENING_LENGTH:
        return None
    length = len(letters) if trace.is_unmistakable else -len(letters)
    return Digest(length, _opening(letters[:OPENING_LENGTH]), _hash(letters))


class Digests:
    """Masks strings that start where a word does, in any case and with any marks between their words."""

    def __init__(self, digests: Iterable[Digest]) -> None:
        self._hashes: dict[int, dict[int, set[int]]] = {}
        for each in digests:
            self._hashes.setdefault(each.opening, {}).setdefault(each.length, set()).add(each.hash)

    def masked(self, text: str) -> str:
        composed = unicodedata.normalize("NFC", text)
        pieces = [each.casefold() for each in _PIECE.findall(composed)]  # an escape is an empty one
        letters, starts = "".join(pieces), list(accumulate(map(len, pieces), initial=0))
        found: list[tuple[int, int]] = []
        for first, start in enumerate(starts[:-1]):
            by_length = self._hashes.get(_opening(letters[start : start + OPENING_LENGTH]))
            if not (by_length and pieces[first]):
                continue
            for length, hashes in by_length.items():
                end = start + abs(length)
                if end <= len(letters) and _hash(letters[start:end]) in hashes:
                    after = bisect_left(starts, end)
                    if length > 0 or starts[after] == end:
                        found.append((first, after - 1))
        if not found:
            return text
        matches = list(_PIECE.finditer(composed))
        return mask_spans(composed, [(matches[first].start(), matches[last].end()) for first, last in found])


def _opening(letters: str) -> int:
    return zlib.crc32(letters.encode()) & 0xFF


def _hash(letters: str) -> int:
    return int.from_bytes(hashlib.blake2b(letters.encode(), digest_size=4).digest())
