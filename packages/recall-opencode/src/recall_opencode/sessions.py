"""Past sessions, from OpenCode's database. A session's path is the database's, followed by its id."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from recall_core import Message, Payload, ToolRecord, read_database
from recall_opencode import locations, tool_calls
from recall_opencode.prompts import words_of

# The database also holds the user's logins. No other table can be read.
_TABLES = ("session", "message", "part")
_PARTS = """
    SELECT part.time_created AS time, part.data AS part, message.data AS message
    FROM message JOIN part ON part.message_id = message.id
    WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id
"""
_VERSION = """
    SELECT time_updated AS time, (SELECT count(*) FROM part WHERE session_id = session.id) AS parts
    FROM session WHERE id = ?
"""


def held(environ: Mapping[str, str], *, with_headless: bool) -> Iterator[tuple[str, str]]:
    database = locations.database(environ)
    with contextlib.suppress(FileNotFoundError):
        for row in read_database(database, _TABLES, "SELECT * FROM session WHERE parent_id IS NULL"):
            # `opencode run` forbids questions in the sessions that it starts.
            if with_headless or '"question"' not in row.text("permission"):
                yield os.path.join(database, row.text("id")), row.text("directory")


def children_of(path: str) -> list[str]:
    rows = _query(path, "SELECT id FROM session WHERE parent_id = ?")
    return [os.path.join(os.path.dirname(path), row.text("id")) for row in rows]


def version_of(path: str) -> tuple[float, int]:
    for row in _query(path, _VERSION):
        return row["time"] / 1000, row["parts"]
    raise FileNotFoundError(f"OpenCode no longer has the session {path}")


def rows_of(path: str) -> Iterator[dict[str, Any]]:
    """Yield each finished text and each tool call, with what must be known of its message."""
    for row in _query(path, _PARTS):
        part, message = Payload.parse(row.text("part")), Payload.parse(row.text("message"))
        is_streaming = "time" in part and "end" not in part.table("time")
        is_summary = message.get("summary") is True
        if part.text("type") in ("text", "tool") and not (is_streaming or is_summary):
            # A fork writes its copies anew, and keeps only the time inside them.
            at = _time(message.table("time").get("created", row["time"]))
            yield {
                "role": message.text("role"),
                "cwd": message.table("path").text("cwd"),
                "at": at,
                "part": part,
            }


def parts_of(row: Payload) -> Iterator[Message | ToolRecord]:
    part, at = row.table("part"), row.text("at") or None
    state = part.table("state")
    if row.text("role") == "user":
        text, author = words_of([part])
        yield Message(text=text, author=author, at=at)
    elif part.text("type") == "text":
        yield Message(text=part.text("text"), author="agent", at=at)
    elif state.text("status") not in ("", "pending"):  # a pending call has no arguments yet
        call = tool_calls.tool_call(part.text("tool"), state.table("input"), row.text("cwd"))
        result = {} if state.text("status") == "running" else tool_calls.result(call, state)
        yield ToolRecord(id=part.text("callID"), at=at, call=call, **result)


def _query(path: str, sql: str) -> list[Payload]:
    database, session = os.path.split(path)
    return read_database(database, _TABLES, sql, [session])


def _time(milliseconds: Any) -> str:
    try:
        return datetime.fromtimestamp(milliseconds / 1000, UTC).isoformat()
    except (TypeError, ValueError, OverflowError, OSError):
        return ""
