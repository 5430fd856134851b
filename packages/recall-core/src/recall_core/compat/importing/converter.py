"""Converting one of claude-recall's rows to a memory or a checkpoint."""

import contextlib
import hashlib
from typing import Any

from pydantic import TypeAdapter, ValidationError

from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.memory import MAX_TEXT_LENGTH, TYPES, Checkpoint, Memory, MemoryType, State
from recall_core.base.text import storable
from recall_core.compat.importing.authorship import doubt_about, origin_of
from recall_core.compat.importing.source import Row
from recall_core.compat.importing.values import BEFORE_COMPACTION, Value
from recall_core.features.transfer.fields import Time
from recall_core.memories.screen import screened_checkpoint, screened_data
from recall_core.redaction import redact, redact_data

_TYPES: dict[str, MemoryType] = {
    **{name: name for name in TYPES},
    "correction-pattern": "correction",
    "explicit-memory": "preference",
}
KNOWN_TYPES = {*_TYPES, "tool-use", "imported", "task-checkpoint"}
_RETIRED: dict[str, State] = {
    "": "demoted",
    "auto-demote": "demoted",
    "auto-dedup": "demoted",
    "janitor": "demoted",
    "user-rejected": "rejected",
}
# None of these means what a counter of Recall's does: `load_count` rose at every tool call, for example.
_KEPT_AS_METADATA = (
    "access_count", "last_accessed", "load_count", "cite_count", "relevance_score", "file_path", "stats",
    "confirmed_at", "superseded_by", "source_transcript", "source_entry", "id",
)  # fmt: skip
_TIME: TypeAdapter[Any] = TypeAdapter(Time)


def mark_of(*parts: str) -> str:
    """Hash the parts of a row. All three formats give the same hash, which also becomes the memory's id."""
    return hashlib.sha256(storable("\n".join(("claude-recall", *parts))).encode()).hexdigest()[:32]


def as_memory(row: Row, value: Value, *, has_review: bool) -> Memory:
    """Convert a row, with no id or project yet, and as if it were still in force: see `retired_state`."""
    columns = row.as_dict()
    created_at = _time(value.fields.get("timestamp")) or columns["timestamp"] or clock.now()
    quote = row.source_excerpt or value.error
    session = row.source_session or value.fields.get("session_id")
    doubt = doubt_about(row, value, has_review=has_review)
    return Memory(
        id="",
        project_id=None,
        text=value.text.removeprefix(BEFORE_COMPACTION),
        fix=value.fix,
        type=_TYPES.get(row.type, "project-knowledge"),
        state="proposed" if doubt else "active",
        doubt=doubt,
        origin=origin_of(row),
        # Not `confirmed_at`, which its janitor, a model, can set.
        approved_at=columns["approved_at"],
        key=row.preference_key,
        vague=value.fields.get("needs_precision") is True,
        quote=quote and _redacted_start(quote),
        session=redact_data(session) if isinstance(session, str) else None,
        source=f"claude-recall {row.key}",
        metadata=_metadata(row, value, columns),
        created_at=created_at,
        valid_from=created_at,
        updated_at=max(created_at, columns["timestamp"] or created_at),
    )


def retired_state(row: Row, value: Value) -> State | None:
    """Return the state of a row that is no longer in force, or None if it still is."""
    if row.is_active:
        return "demoted" if value.is_log else None
    return _RETIRED.get((row.superseded_by or "").strip().lower(), "superseded")


def as_checkpoint(row: Row, value: Value) -> Checkpoint:
    parts = {
        name: _redacted_start(str(value.fields.get(name) or ""))
        for name in ("completed", "remaining", "blockers", "notes")
    }
    if not any(parts.values()):
        raise RecallError("The checkpoint is empty.")
    updated_at = _time(value.fields.get("updated_at")) or row.as_dict()["timestamp"] or clock.now()
    return screened_checkpoint(Checkpoint.from_dict(parts | {"updated_at": updated_at}))


def _metadata(row: Row, value: Value, columns: dict[str, Any]) -> dict[str, Any]:
    kept = {name: columns[name] for name in _KEPT_AS_METADATA if columns[name]}
    if row.type not in TYPES:
        kept["type"] = row.type
    # Nest it under one name, since Recall's features give meaning to some top-level names.
    for fields in (value.rest | kept, kept):
        with contextlib.suppress(RecallError):  # if it is too large, keep less of it
            return dict(screened_data({"claude-recall": fields}, "metadata"))
    return {}


def _redacted_start(text: str) -> str:
    """Redact the text and then cut it, since half a credential would not be recognised."""
    return redact(storable(text))[:MAX_TEXT_LENGTH]


def _time(value: Any) -> str | None:
    try:
        return clock.timestamp(_TIME.validate_python(value)) if value else None
    except ValidationError:
        return None  # an agent's own metadata may have the same name
