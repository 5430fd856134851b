"""How far each transcript has been read, and whose session it is."""

import hashlib
import json
import os
import sqlite3
import zlib
from dataclasses import astuple, dataclass, field
from typing import BinaryIO

from recall_core import Project, checksum

#: This much at each end of what has been read is compared, to notice that a transcript was rewritten.
SAMPLE_BYTES = 64 << 10


@dataclass
class Position:
    """It is stored as a JSON array, so a new field goes last."""

    #: The byte at which the next reading starts.
    offset: int = 0
    sample: int = 0
    inode: int = 0
    #: The file's size and time, in nanoseconds, when it was last read to its end.
    size: int = -1
    modified: int = 0
    #: The time of the last row that had one, in seconds. Rows without a time take it.
    last_time: float | None = None
    #: By its id, the offset and the time of each call whose result has not come.
    waiting: dict[str, tuple[int, float]] = field(default_factory=dict)

    def is_at_end_of(self, status: os.stat_result) -> bool:
        return (self.size, self.modified, self.inode) == (status.st_size, status.st_mtime_ns, status.st_ino)

    def holds_in(self, file: BinaryIO, status: os.stat_result) -> bool:
        """True if the file seems only to have grown since it was read."""
        if not self.offset:
            return True
        has_grown = status.st_size >= self.offset and status.st_size > self.size
        return has_grown and self.inode == status.st_ino and self.sample == sample_of(file, self.offset)


@dataclass
class Transcript:
    """What is known of one file. All but `position` is settled when it is first seen."""

    key: int
    host: str
    session: str
    #: A checksum of its worktree's path. Sessions that share one may have copies of each other's rows.
    checkout: str
    #: What its project is known by. Unlike the project's id, these still hold after a merge or a split.
    aliases: tuple[str, ...]
    position: Position = field(default_factory=Position)


def sample_of(file: BinaryIO, offset: int) -> int:
    """Return a checksum of the two ends of the bytes before `offset`."""
    total = 0
    for start in sorted({0, max(0, offset - SAMPLE_BYTES)}):
        file.seek(start)
        total = zlib.crc32(file.read(min(offset, SAMPLE_BYTES)), total)
    return total


def hash_of(*parts: object) -> int:
    """Return a hash that fits SQLite's integers."""
    data = "\0".join(map(str, parts)).encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), signed=True)


def key_of(host: str, path: str) -> int:
    return hash_of(host, os.path.realpath(path))


def checkout_of(project: Project) -> str:
    return checksum(project.worktree)


def known_as(aliases: tuple[str, ...]) -> Project:
    """Return a project by which the store can be asked about the one that has these aliases."""
    return Project(root="", worktree="", aliases=aliases)


def find(db: sqlite3.Connection, **columns: object) -> Transcript | None:
    """Return a transcript that has these values."""
    condition = " AND ".join(f"{name} = :{name}" for name in columns)
    sql = f"SELECT key, host, session, checkout, aliases, position FROM positions WHERE {condition} LIMIT 1"
    for key, host, session, checkout, aliases, position in db.execute(sql, columns).fetchall():
        return Transcript(
            key, host, session, checkout, tuple(json.loads(aliases)), Position(*json.loads(position))
        )
    return None


def save(db: sqlite3.Connection, transcript: Transcript) -> None:
    *names, aliases, position = astuple(transcript)
    row = [*names, json.dumps(aliases), json.dumps(position)]
    db.execute("INSERT OR REPLACE INTO positions VALUES (?, ?, ?, ?, ?, ?)", row)
