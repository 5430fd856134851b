"""Recall's own format, as an import file must have it."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import Field

from recall_core.base.memory import GuardMode, MemoryType, Origin, State
from recall_core.features.transfer.exporter import VERSION
from recall_core.features.transfer.fields import Loosely, Part, Time

Id = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]


class Step(Part):
    at: Time
    action: Annotated[str, Field(pattern=r"^[a-z ]{1,40}$")]
    actor: Origin
    before: dict[str, Any] = Field(default_factory=dict)


class Row(Part):
    text: str
    id: str | None = None
    type: Annotated[MemoryType, Loosely] = "preference"
    state: Annotated[State, Loosely] = "active"
    origin: Annotated[Origin, Loosely] = "user"
    project: str | None = None
    project_id: str | None = None
    fix: str | None = None
    key: str | None = None
    override: bool = False
    runtime: str | None = None
    session: str | None = None
    quote: str | None = None
    source: str | None = None
    source_hash: str | None = None
    subject: str | None = None
    predicate: str | None = None
    object: str | None = None
    multivalued: bool = False
    metadata: dict[str, Any] | None = None
    doubt: str | None = None
    times_taught: Annotated[int, Field(ge=1, le=1 << 31)] = 1
    vague: bool = False
    folder: str | None = None
    branch: str | None = None
    until: str | None = None
    guard_mode: Annotated[GuardMode, Loosely] = "ask"
    guards: list[dict[str, Any]] | None = None
    overrides: Annotated[int, Field(ge=0, le=1 << 31)] = 0
    held_guards: list[dict[str, Any]] | None = None
    #: Listings have these two, which are worked out again.
    enforced: bool = False
    enforcement: dict[str, Any] | None = None
    superseded_by: Id | None = None
    conflicts_with: Id | None = None
    created_at: Time | None = None
    updated_at: Time | None = None
    valid_from: Time | None = None
    valid_until: Time | None = None
    approved_at: Time | None = None
    deletion_requested_at: Time | None = None
    history: list[Step] = Field(default_factory=list)


class SavedWork(Part):
    worktree: str
    completed: str = ""
    remaining: str = ""
    blockers: str = ""
    notes: str = ""
    updated_at: Time
    automatic: bool = False
    session: Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")] = ""
    confirmed: bool = True
    may_be_running: bool = False


class ProjectEntry(Part):
    id: str
    root: str
    aliases: list[str] = Field(default_factory=list)
    paused_at: Time | None = None
    resumed_at: Time | None = None
    checkpoints: list[SavedWork] = Field(default_factory=list)
    #: What plugins have exported, under their own names.
    rows: dict[str, list[dict[str, Any]]] = Field(default_factory=dict)


class Document(Part):
    format: Annotated[Literal["recall"], Loosely] = "recall"
    version: Annotated[int, Field(ge=1)] = VERSION
    projects: list[ProjectEntry] = Field(default_factory=list)
    memories: list[Row]
