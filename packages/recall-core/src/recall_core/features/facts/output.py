"""A fact as the commands print it."""

from typing import Any

from recall_core.base.memory import Memory
from recall_core.base.text import one_line

_FIELDS = (
    "id", "subject", "predicate", "object", "text", "state", "origin", "source", "source_hash", "multivalued",
    "valid_from", "valid_until", "superseded_by",
)  # fmt: skip


def confidence_of(memory: Memory) -> float | None:
    """Return the confidence in the metadata if it is a number. A plugin may have put anything there."""
    given = (memory.metadata or {}).get("confidence")
    return given if isinstance(given, int | float) and not isinstance(given, bool) else None


def row_for(memory: Memory) -> dict[str, Any]:
    return {name: getattr(memory, name) for name in _FIELDS} | {"confidence": confidence_of(memory)}


def to_the_second(when: str) -> str:
    return when[:19] + "Z"


def line_for(fact: Memory) -> str:
    since = to_the_second(fact.valid_from)
    notes = [
        f"{since} to {to_the_second(fact.valid_until)}" if fact.valid_until else f"since {since}",
        fact.state != "active" and fact.state,
        fact.source and f"from {fact.source}",
        fact.state == "active" and not fact.trusted and "not confirmed by the user",
    ]
    return one_line(f"{fact.short_id} {fact.triple} ({'; '.join(each for each in notes if each)})")
