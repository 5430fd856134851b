"""Memories' rows from a store of version 1, which has no columns for a scope."""

from __future__ import annotations

from typing import Any

from recall_core.base import clock
from recall_core.base.memory import SCOPE_FIELDS, takes_scope_from_words


def upgraded(row: dict[str, Any]) -> dict[str, Any]:
    """Return the row with a scope, read from its words as of when they were last said if it has none."""
    if "until" in row:
        return row
    from recall_core.language.scope import read_scope  # a hook needs it only until the store is migrated

    scope = dict.fromkeys(SCOPE_FIELDS)
    try:
        if takes_scope_from_words(row):
            reading = read_scope(row["text"], clock.day_of(row["updated_at"]))
            scope = {name: getattr(reading, name) for name in SCOPE_FIELDS}
    except (ValueError, TypeError, AttributeError, OverflowError):  # a garbled row must not stop a migration
        pass
    return row | scope
