"""Reading rows straight from the pages of a file that SQLite refuses: sqlite.org/fileformat2.html.

SQLite stops at the first damaged page, and its own recovery extension is not in Python's build.
"""

from __future__ import annotations

import contextlib
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

Value = int | float | str | bytes | None

_USUAL_PAGE_SIZE = 4096
_FILE_HEADER, _LOG_HEADER, _FRAME_HEADER = 100, 32, 24
_INDEX_BRANCH, _TABLE_BRANCH, _INDEX_LEAF, _TABLE_LEAF = 2, 5, 10, 13
_IS_BRANCH = {_INDEX_BRANCH: True, _TABLE_BRANCH: True, _INDEX_LEAF: False, _TABLE_LEAF: False}
_NUMBER_SIZES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8, 7: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}
_UNREADABLE = (ValueError, LookupError, struct.error)


class Row(NamedTuple):
    #: None in a table without row ids.
    rowid: int | None
    values: list[Value]


class Pages:
    """A database file with its write-ahead log laid over it."""

    def __init__(self, database: Path, log: Path) -> None:
        data = memoryview(database.read_bytes())
        stated = int.from_bytes(data[16:18])
        is_header = bytes(data[:16]) == b"SQLite format 3\0" and stated >= 512 and stated.bit_count() == 1
        self._size = size = stated if is_header else _USUAL_PAGE_SIZE
        self._pages = {n: data[at : at + size] for n, at in enumerate(range(0, len(data), size), 1)}
        self._walked: set[int] = set()
        #: If so, a page may be an older version of itself, and no table is known to be whole.
        self.is_log_damaged = False
        if log.exists():
            self._apply_log(memoryview(log.read_bytes()))

    def tree(self, root: int) -> tuple[list[Row], bool]:
        """Return a table's readable rows, and whether they are all of them."""
        rows: list[Row] = []
        waiting, is_whole = [root], not self.is_log_damaged
        while waiting:
            number = waiting.pop()
            found, children, is_sound = ([], [], False) if number in self._walked else self._read(number)
            self._walked.add(number)
            rows += found
            waiting += reversed(children)
            is_whole &= is_sound
        return rows, is_whole

    def strays(self) -> Iterator[Row]:
        """Yield the rows on pages that no tree has led to so far, as when the page above them is damaged."""
        for number in sorted(self._pages.keys() - self._walked - self._free()):
            if self._pages[number][0] == _TABLE_LEAF:
                yield from self._read(number)[0]

    def _apply_log(self, log: memoryview) -> None:
        """Apply the log's committed frames. Unlike SQLite, go on past a damaged one."""
        step = _FRAME_HEADER + self._size
        frames = [log[at : at + step] for at in range(_LOG_HEADER, len(log) - step + 1, step)]
        if not frames:
            return
        # The log is reused from its start, and only the salt tells this round's frames from older ones.
        salts, before = (log[16:24], frames[0][8:16]), log[24:32]
        uncommitted: dict[int, memoryview] = {}
        has_gap = _checksum(bytes(8), log[:24]) != before
        for frame in frames:
            content = frame[_FRAME_HEADER:]
            if frame[8:16] in salts and _checksum(before, bytes(frame[:8]) + content) == frame[16:24]:
                uncommitted[int.from_bytes(frame[:4])] = content
                if int.from_bytes(frame[4:8]):
                    self._pages |= uncommitted
                    uncommitted.clear()
                    self.is_log_damaged |= has_gap
            else:
                has_gap = True
            before = frame[16:24]

    def _free(self) -> set[int]:
        """Return the numbers of the free pages, which may still hold rows that were removed."""
        free: set[int] = set()
        with contextlib.suppress(*_UNREADABLE):
            trunk = int.from_bytes(self._pages[1][32:36])
            while trunk and trunk not in free:
                following, count = struct.unpack_from(">II", self._pages[trunk])
                free |= {trunk, *struct.unpack_from(f">{count}I", self._pages[trunk], 8)}
                trunk = following
        return free

    def _read(self, number: int) -> tuple[list[Row], list[int], bool]:
        """Return a page's rows, the pages below it, and whether all of it could be read."""
        try:
            page, start = self._pages[number], _FILE_HEADER if number == 1 else 0
            kind, _, count = struct.unpack_from(">BHH", page, start)
            is_branch = _IS_BRANCH[kind]
            cells = struct.unpack_from(f">{count}H", page, start + (12 if is_branch else 8))
        except _UNREADABLE:
            return [], [], False
        rows, children, is_sound = [], [], True
        for at in cells:
            if is_branch:
                children.append(int.from_bytes(page[at : at + 4]))
            try:
                if kind != _TABLE_BRANCH:
                    rows.append(self._row(page, at + 4 if is_branch else at, has_rowid=kind == _TABLE_LEAF))
            except _UNREADABLE:
                is_sound = False
        if is_branch:  # the rightmost child is named in the page's header
            children.append(int.from_bytes(page[start + 8 : start + 12]))
        return rows, children, is_sound

    def _row(self, page: memoryview, at: int, *, has_rowid: bool) -> Row:
        length, at = _varint(page, at)
        rowid, at = _varint(page, at) if has_rowid else (None, at)
        if not 0 < length <= self._size * len(self._pages):
            raise ValueError("no row is that long")
        most = self._size - 35 if has_rowid else (self._size - 12) * 64 // 255 - 23
        least = (self._size - 12) * 32 // 255 - 23
        spill = least + (length - least) % (self._size - 4)
        here = spill if spill <= most else least  # how much of the row is on this page
        if length <= most:
            here = length
        record, link, seen = bytearray(page[at : at + here]), page[at + here : at + here + 4], set()
        while len(record) < length:
            if (following := int.from_bytes(link)) in seen:
                raise ValueError("the overflow pages form a loop")
            seen.add(following)
            link = self._pages[following][:4]
            record += self._pages[following][4:]
        return Row(rowid, _values(bytes(record[:length])))


def _values(record: bytes) -> list[Value]:
    header_end, at = _varint(record, 0)
    values: list[Value] = []
    start = header_end
    while at < header_end:
        kind, at = _varint(record, at)
        size = (kind - 12) // 2 if kind >= 12 else _NUMBER_SIZES.get(kind, 0)
        raw, start = record[start : start + size], start + size
        if kind >= 12:
            values.append(raw.decode() if kind % 2 else raw)
        elif kind == 7:
            values.append(struct.unpack(">d", raw)[0])
        else:
            values.append(int.from_bytes(raw, signed=True) if size else _CONSTANTS[kind])
    if start != len(record) or not values:
        raise ValueError("the values do not fill the row")
    return values


def _varint(data: bytes | memoryview, at: int) -> tuple[int, int]:
    """Read a variable-length integer, and return it with the position after it."""
    number = 0
    for end in range(at, at + 8):
        number = number << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return number, end + 1
    return int.from_bytes((number << 8 | data[at + 8]).to_bytes(8), signed=True), at + 9


def _checksum(before: bytes | memoryview, data: bytes | memoryview) -> bytes:
    """Compute a log frame's checksum, in this machine's byte order, going on from the one before."""
    first, second = struct.unpack(">II", before)
    for one, other in struct.iter_unpack("=II", data):
        first = (first + one + second) & 0xFFFFFFFF
        second = (second + other + first) & 0xFFFFFFFF
    return struct.pack(">II", first, second)
