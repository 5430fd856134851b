"""The files on the remote. Each is JSON Lines in a stable order, so the same content gives the same bytes."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, Generic, Protocol, TypeVar

from recall_core import RecallError
from recall_sync.remote import Snapshot

VERSION = 1
FORMAT = "format.json"
PURGES = "purges.jsonl"
CHECKPOINTS = "checkpoints.jsonl"
#: Memories are spread over these by the start of their ids, so that one change rewrites one small file.
SHARDS = tuple(f"memories/{number:02x}.jsonl" for number in range(256))

FORMAT_CONTENT = json.dumps({"format": "recall-sync", "version": VERSION}).encode() + b"\n"
#: What reading a value of the wrong shape can raise.
DAMAGE = (ValueError, KeyError, TypeError, AttributeError, RecursionError)


class Line(Protocol):
    """What a line of a file holds."""

    @property
    def id(self) -> str:
        """No other line of the file has it."""

    def as_json(self) -> Mapping[str, Any]:
        """Return it as it is written."""


AnyLine = TypeVar("AnyLine", bound=Line)


class File(Generic[AnyLine]):
    """One file's lines by id. Those that cannot be read are kept as they are."""

    def __init__(self, path: str, data: bytes, read: Callable[[Any], AnyLine]) -> None:
        self.path = path
        self.lines: dict[str, AnyLine] = {}
        #: By line number.
        self.damaged: dict[int, bytes] = {}
        for number, text in enumerate(data.splitlines(), 1):
            try:
                line = read(json.loads(text))
                if self.lines.setdefault(line.id, line) is not line:
                    raise ValueError("its id is taken")
            except DAMAGE:
                if text.strip():
                    self.damaged[number] = text
        self._as_read = dict(self.lines), dict(self.damaged)

    @property
    def has_changed(self) -> bool:
        """True if it should be published."""
        return (self.lines, self.damaged) != self._as_read

    def complaints(self) -> list[str]:
        """Return a sentence for each damaged line."""
        return [f"Line {number} of {self.path} is damaged, and was passed over." for number in self.damaged]

    def content(self) -> bytes | None:
        """Return its bytes, or None if it is empty."""
        sound = (as_text(self.lines[name].as_json()).encode() for name in sorted(self.lines))
        return b"".join(line + b"\n" for line in (*sound, *self.damaged.values())) or None


def changes_of(files: Iterable[File[Any]]) -> dict[str, bytes | None]:
    """Return the content of each file that has changed, by its path."""
    return {file.path: file.content() for file in files if file.has_changed}


def as_text(data: Any) -> str:
    """Return JSON data in the one form that is written."""
    return json.dumps(data, sort_keys=True, separators=(",", ":"))


def shard_of(memory_id: str) -> str:
    """Return the path of the file that holds a memory."""
    return f"memories/{memory_id[:2]}.jsonl"


def require(condition: object) -> None:
    """Raise one of `DAMAGE` unless the condition holds."""
    if not condition:
        raise ValueError("it is not as Recall writes it")


def check_format(data: bytes) -> None:
    """Raise `RecallError` unless this Recall can read a remote that has this format file, or none."""
    try:
        given = json.loads(data or FORMAT_CONTENT)
        require(given["format"] == "recall-sync" and given["version"] >= 1)
    except DAMAGE:
        raise RecallError(
            f"The remote's {FORMAT} is not Recall's, so nothing was synced. Restore that file."
        ) from None
    if given["version"] > VERSION:
        raise RecallError(
            f"The remote has format {given['version']}, from a newer Recall, so nothing was synced. "
            "Upgrade Recall on this machine."
        )


class Contents:
    """The content of a snapshot's files, each read once. One that it does not have is empty."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._read: dict[str, bytes] = {}

    def of(self, paths: Collection[str]) -> dict[str, bytes]:
        """Return the content of these files, by path."""
        self._read |= self._snapshot.read((self._snapshot.blobs.keys() & paths) - self._read.keys())
        return {path: self._read.get(path, b"") for path in paths}
