"""The values that describe a memory, from a draft to a stored one with its history."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, get_args

from recall_core.base import clock
from recall_core.base.public import public
from recall_core.base.records import Record

MemoryType = Literal["correction", "solution", "preference", "devops", "project-knowledge", "failure"]
State = Literal["active", "proposed", "rejected", "superseded", "demoted", "deleted"]
Origin = Literal["user", "observed", "agent", "repo"]
GuardMode = Literal["ask", "always", "off"]

#: In order of priority.
TYPES: tuple[MemoryType, ...] = get_args(MemoryType)
STATES: tuple[State, ...] = get_args(State)

MAX_TEXT_LENGTH = 4000
SHORT_ID_LENGTH = 8
OVERRIDES_BEFORE_REVIEW = 3
#: A proposal that nobody has answered or repeated for this long stops asking for attention.
QUIET_AFTER_SECONDS = 7 * 24 * 3600
SCOPE_FIELDS = ("folder", "branch", "until")


class Rule(Record):
    """A durable rule that a classifier found in a person's words."""

    text: str
    type: MemoryType = "preference"
    #: The words it came from, when they differ from `text`.
    quote: str | None = None
    #: A doubtful rule waits in review.
    doubtful: bool = False
    #: The person said that it holds in all their projects.
    universal: bool = False
    #: It is meant to last, but does not say enough to act on.
    vague: bool = False
    # Its scope, as in a `Draft`. A model's is kept only as far as the person's words bear it out.
    folder: str | None = None
    branch: str | None = None
    until: str | None = None


@public("is_fact", "scope")
class Note(Record):
    """What a memory says and where it came from: the fields that a `Draft` and a `Memory` share."""

    text: str
    origin: Origin
    type: MemoryType = "preference"
    #: For a failure: what to do instead.
    fix: str | None = None
    #: What it decides, such as `package-manager`. A later memory with the same key can replace it.
    key: str | None = None
    runtime: str | None = None
    session: str | None = None
    quote: str | None = None
    source: str | None = None
    source_hash: str | None = None
    subject: str | None = None
    predicate: str | None = None
    object: str | None = None
    #: For a fact: several values can hold at once, so this one does not end another.
    multivalued: bool = False
    metadata: Mapping[str, Any] | None = None
    #: It does not say enough to act on.
    vague: bool = False
    # Its scope. In a `Draft`, None is whatever the words say, and "" is no limit whatever they say.
    #: It holds only in this folder, at any depth unless it starts with `./`. `|` separates alternatives.
    folder: str | None = None
    #: It holds only on this branch. `*` is any text, and `|` separates alternatives.
    branch: str | None = None
    #: The last day on which it holds, as YYYY-MM-DD in the local zone.
    until: str | None = None

    @property
    def scope(self) -> str:
        """Its limits in words, as in "in apps/web, on main, until 2026-12-20". Empty if it has none."""
        limits = (("in", self.folder), ("on", self.branch), ("until", self.until))
        said = ", ".join(f"{link} {value.replace('|', ' or ')}" for link, value in limits if value)
        return f"{said}, expired" if self.has_expired else said

    @property
    def has_expired(self) -> bool:
        return bool(self.until and self.until < clock.today().isoformat())

    @property
    def limits(self) -> tuple[frozenset[str], frozenset[str], str | None]:
        """Its scope, in a form that is equal for two ways of writing the same one."""
        folders = {each.removeprefix("./") for each in (self.folder or "").split("|")}
        return frozenset(folders), frozenset((self.branch or "").split("|")), self.until or None

    @property
    def is_fact(self) -> bool:
        """True if it has a subject, a predicate and an object."""
        return bool(self.subject and self.predicate and self.object)

    @property
    def triple(self) -> str | None:
        """The fact as `subject -[predicate]-> object`, or None if it is not a fact."""
        return f"{self.subject} -[{self.predicate}]-> {self.object}" if self.is_fact else None


class Draft(Note):
    """A memory that is not stored yet, to give to `remember()`."""

    universal: bool = False
    #: Supersede the active memories that have the same `key`.
    override: bool = False
    #: Why it should wait in review, if it should.
    doubt: str | None = None
    #: When it was said, if not just now. It cannot undo anything that was decided after that.
    said_at: str | None = None
    #: For a fact: since when it has held, in ISO 8601, if that is before now.
    valid_from: str | None = None


@public("belongs_to_checkout", "is_adopted", "is_team_rule", "short_id", "trusted")
class Memory(Note):
    """A stored memory. Times are ISO 8601 in UTC."""

    id: str
    state: State
    #: None for a universal memory.
    project_id: str | None
    created_at: str
    #: When it was last taught, reworded or made active.
    updated_at: str
    valid_from: str
    valid_until: str | None = None
    superseded_by: str | None = None
    #: An older memory that it may contradict. While both are active, the pair waits in review.
    conflicts_with: str | None = None
    approved_at: str | None = None
    times_taught: int = 1
    #: Why it waits in review.
    doubt: str | None = None
    #: Once approved, it supersedes the active memories that have the same `key`.
    override: bool = False
    deletion_requested_at: str | None = None
    #: Whether the user can override its guards (`ask`), or cannot (`always`).
    guard_mode: GuardMode = "ask"
    #: Guards that the user wrote, in place of those that are derived from its text.
    guards: Sequence[Mapping[str, Any]] | None = None
    #: How often the user has overridden its guards since last reviewing them.
    overrides: int = 0
    #: Its guards that would have stopped ordinary work, and what the user decided. See `memories/holds.py`.
    held_guards: Sequence[Mapping[str, Any]] | None = None

    @property
    def short_id(self) -> str:
        """The start of the id, which is what users see and type."""
        return self.id[:SHORT_ID_LENGTH]

    @property
    def trusted(self) -> bool:
        """True if a person typed or approved it."""
        return self.origin == "user" or self.approved_at is not None

    @property
    def is_adopted(self) -> bool:
        """True if it stands for a line of a rule file, which alone can change it."""
        return self.origin == "repo" and (self.metadata or {}).get("adopted") is True

    @property
    def is_team_rule(self) -> bool:
        """True if it stands for an entry of a `TeamFile`, and holds only where that file lists it."""
        return self.origin == "repo" and "team_rule" in (self.metadata or ())

    @property
    def rule_file(self) -> str | None:
        """The file, such as AGENTS.md, that has its words and that a host may load by itself."""
        if self.is_team_rule:
            return (self.metadata or {}).get("rule_file")
        return self.source if self.is_adopted else None

    @property
    def follows_file(self) -> bool:
        """True for an adopted rule or a team's. Only its file changes it, so it is never reconciled."""
        return self.is_adopted or self.is_team_rule

    @property
    def belongs_to_checkout(self) -> bool:
        """True if Recall keeps it in step with a checkout's file, so that it means nothing elsewhere."""
        return self.follows_file or (self.origin == "repo" and self.is_fact)

    def has_scope_of(self, other: Memory) -> bool:
        """True if both hold in the same projects, folders and branches, and until the same day."""
        return self.project_id == other.project_id and self.limits == other.limits

    @property
    def is_often_overridden(self) -> bool:
        """True if the user has overridden its guards so often that it should be reviewed."""
        return self.state == "active" and self.overrides >= OVERRIDES_BEFORE_REVIEW

    @property
    def waiting_guards(self) -> list[Mapping[str, Any]]:
        """Those of its `held_guards` that only warn, until the user decides."""
        is_guarding = self.state == "active" and self.guard_mode != "off"
        return [each for each in self.held_guards or () if is_guarding and each["state"] == "waiting"]


class Change(Record):
    """One step in a memory's history."""

    memory_id: str
    at: str
    action: str
    actor: Origin
    #: The earlier values of the fields that changed, which is enough to undo the step.
    before: Mapping[str, Any]


class Remembered(Record):
    """What `remember()` did."""

    action: Literal["created", "reinforced", "superseded", "proposed", "refused"]
    #: None only when refused.
    memory: Memory | None = None
    #: Why it was refused or proposed.
    reason: str | None = None
    superseded: tuple[Memory, ...] = ()
    redacted: bool = False


class Checkpoint(Record):
    """Unfinished work in one worktree."""

    completed: str
    remaining: str
    blockers: str = ""
    notes: str = ""
    updated_at: str
    #: The key of the session that an automatic one is kept for. Empty for a manual one.
    session: str = ""
    #: False until its session is left or compacted.
    confirmed: bool = True
    #: No end of its session has been seen, which is also how a crash looks.
    may_be_running: bool = False
    #: Whether a briefing may quote what remains.
    quotable: bool = True

    @property
    def automatic(self) -> bool:
        """True if Recall saved it without being asked."""
        return bool(self.session)

    @property
    def parts(self) -> dict[str, str]:
        """Its four texts, by name."""
        return {name: getattr(self, name) for name in ("completed", "remaining", "blockers", "notes")}


def takes_scope_from_words(fields: Mapping[str, Any]) -> bool:
    """True for a rule. In a fact or the record of a failure, a folder or a date is part of what is told."""
    is_record = fields["type"] in ("failure", "solution") or fields["origin"] == "observed"
    return not (is_record or fields["fix"] or fields["subject"])


def new_id() -> str:
    """Make an id for a new memory."""
    return os.urandom(16).hex()
