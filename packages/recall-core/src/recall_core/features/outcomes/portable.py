"""Lessons in an export. Without them a candidate would be lost, and no error would lead to its fix."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from pydantic import BaseModel, PositiveInt, ValidationError

from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.memories import trust
from recall_core.memories.screen import screened_text
from recall_core.store.reader import Store
from recall_core.store.writer import Transaction

_WORDS = ("change", "failed", "error", "cause", "fix")


class _Lesson(BaseModel):
    signature: str
    change: str
    at: datetime
    failed: str
    error: str
    cause: str
    fix: str
    sessions: PositiveInt
    last_session: str
    memory_id: str | None = None


def exported(store: Store, project_id: str) -> list[dict[str, Any]]:
    """Return a project's lessons, the oldest first."""
    columns = ", ".join(_Lesson.model_fields)
    return store.query(f"SELECT {columns} FROM lessons WHERE project_id = ? ORDER BY at", [project_id])


def add(transaction: Transaction, project_id: str, rows: Sequence[Mapping[str, Any]]) -> int:
    """Store the lessons that are new here, and return how many. Raises `RecallError` for a malformed one."""
    added = 0
    for number, given in enumerate(rows, 1):
        row = _screened(given, number) | {"project_id": project_id}
        if row["memory_id"]:
            is_usable = any(
                each.project_id == project_id for each in transaction.with_ids([row["memory_id"]])
            )
        else:
            is_usable = not trust.looks_planted(
                " ".join(row[name] for name in ("failed", "cause", "fix", "change"))
            )
        if is_usable:
            sql = f"INSERT OR IGNORE INTO lessons ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
            added += transaction.db.execute(sql, list(row.values())).rowcount
    return added


def _screened(given: Mapping[str, Any], number: int) -> dict[str, Any]:
    try:
        lesson = _Lesson.model_validate(given)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        raise RecallError(f"lesson #{number}, {first['loc'][0]}: {first['msg']}") from None
    row = lesson.model_dump() | {"at": clock.timestamp(lesson.at)}
    return row | {name: screened_text(row[name], name) for name in _WORDS}
