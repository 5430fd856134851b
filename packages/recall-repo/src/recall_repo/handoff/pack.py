"""What a handoff holds, and its fingerprint."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from typing import Any

FORMAT = "recall-handoff"
VERSION = 1
# As in a briefing.
BYTES_PER_TOKEN = 4


@dataclass(frozen=True)
class Note:
    """A rule or a fact, as it was sent."""

    id: str
    type: str
    text: str
    origin: str
    #: A person typed or approved it.
    confirmed: bool
    universal: bool


@dataclass(frozen=True)
class ChangedFile:
    path: str
    #: added, modified, deleted, or missing for a path that neither git nor the worktree has.
    status: str
    in_graph: bool
    #: Why it is not a required read.
    skipped: str | None


@dataclass(frozen=True)
class Read:
    path: str
    sha256: str
    bytes: int


@dataclass
class Pack:
    """It has no time and no absolute path in it, so the same state gives the same fingerprint."""

    objective: str
    step: str
    sender: str | None = None
    target: str | None = None
    branch: str | None = None
    commit: str | None = None
    checkpoint: dict[str, str] = field(default_factory=dict)
    rules: list[Note] = field(default_factory=list)
    facts: list[Note] = field(default_factory=list)
    changed_files: list[ChangedFile] = field(default_factory=list)
    changed_symbols: list[str] = field(default_factory=list)
    affected_symbols: list[str] = field(default_factory=list)
    affected_files: list[str] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)
    required_reads: list[Read] = field(default_factory=list)
    #: How many entries of each list there was no room for.
    left_out: dict[str, int] = field(default_factory=dict)
    #: What else the receiver is not getting, and why.
    caveats: list[str] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        content = asdict(self)
        return {"format": FORMAT, "version": VERSION, "fingerprint": fingerprint_of(content), **content}

    @property
    def fingerprint(self) -> str:
        return fingerprint_of(asdict(self))


def fingerprint_of(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def json_text(value: object) -> str:
    """As commands and tools print it."""
    return json.dumps(value, indent=2, ensure_ascii=False)


def tokens_in(byte_count: int) -> int:
    return -(-byte_count // BYTES_PER_TOKEN)
