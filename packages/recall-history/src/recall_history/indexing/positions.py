"""How far each transcript has been read, and whose session it is."""

import hashlib
import json
import os
import sqlite3
from dataclasses import astuple, dataclass, field

from recall_core import Project, TranscriptFile, checksum


@dataclass
class Position:
    """How far a transcript has been read. It is stored as a JSON array, so a new field goes last."""

    #: The byte at which the next reading starts.
    offset: int = 0
    #: `TranscriptFile.sample` at that offset, which tells whether the file was rewritten.
    sample: int = 0
    inode: int = 0
    #: The file's size and time, in nanoseconds, when it was last read to its end.
    size: int = -1
    modified: int = 0
    #: The time of the last row that had one, in seconds. Rows without a time take it.
    last_time: float | None = None
    #: By its id, the offset and the time of each call whose result has not come.
    waiting: dict[str, tuple[int, float]] = field(default_factory=dict)

    def is_at_end_of(self, status: tuple[int, int, int]) -> bool:
        return (self.size, self.modified, self.inode) == status

    def holds_in(self, file: TranscriptFile) -> bool:
        """True if the transcript seems only to have grown since it was read."""
        if not self.offset:
            return True
        size, _, inode = file.status
        has_grown = size >= self.offset and size > self.size and inode == self.inode
        return (has_grown or file.is_supplied) and self.sample == file.sample(self.offset)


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
