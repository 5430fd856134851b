"""Copilot's past sessions: where they are, and what their rows say and do."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from recall_copilot import files, tool_calls, turns
from recall_core import Message, Payload, ToolRecord


def held(environ: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for path in map(str, Path(files.home(environ), "session-state").glob("*/events.jsonl")):
        yield path, _folder_of(path)


def parts_of(path: str, row: Payload) -> Iterator[Message | ToolRecord]:
    kind, data, at = row.text("type"), row.table("data"), row.text("timestamp") or None
    if kind == "tool.execution_start":
        call = tool_calls.tool_call(data.text("toolName"), data.get("arguments"), _folder_of(path))
        yield ToolRecord(id=data.text("toolCallId"), at=at, call=call)
    elif kind == "tool.execution_complete":
        yield _with_result(ToolRecord(id=data.text("toolCallId"), at=at), data)
    elif row.get("agentId"):
        return
    elif kind == "assistant.message":
        yield Message(text=data.text("content"), author="agent", at=at)
    elif kind == "user.message" and not turns.is_automatic(data):
        is_typed = _was_interactive(path, at or "")
        yield Message(text=data.text("content"), author="person" if is_typed else "unverified", at=at)
    elif kind == "permission.completed" and data.text("decisionSource") == "human_response":
        yield Message(text=data.table("result").text("feedback"), author="person", at=at)


def _with_result(record: ToolRecord, data: Payload) -> ToolRecord:
    text, error = data.table("result").text("content"), data.table("error")
    if not data.get("success"):
        was_refused = error.text("code") in ("denied", "rejected")
        return record.replace(status="interrupted" if was_refused else "failed", output=error.text("message"))
    if isinstance(code := data.table("shellExecution").get("exitCode"), int):
        output = tool_calls.shell_result(text)["output"]
        return record.replace(status="failed" if code else "ok", output=output, exit_code=code)
    return record.replace(status="unknown" if "shellId: " in text.rpartition("\n")[2] else "ok", output=text)


@lru_cache(maxsize=1)
def _folder_of(path: str) -> str:
    return Payload.first_row(path).table("data").table("context").text("cwd")


def _was_interactive(path: str, at: str) -> bool:
    """True if the session was open in a terminal at that time. A script may have resumed it since."""
    try:
        earlier = [
            is_terminal for since, is_terminal in _openings(path, os.stat(path).st_size) if since <= at
        ]
    except OSError:
        return False
    return bool(earlier) and earlier[-1]


@lru_cache(maxsize=1)  # The size is only part of the key.
def _openings(path: str, _size: int) -> list[tuple[str, bool]]:
    """Return each time that the session was opened, and whether that was in a terminal.

    The terminal's interface alone records the model at startup, and nothing else marks its sessions.
    """
    if not os.path.isfile(path):  # Opening a pipe would hang.
        return []
    with open(path, "rb") as file:
        rows = [Payload.parse(line) for line in file if b'"session.' in line[:20]]
    return [
        (row.text("timestamp"), row.text("type") == "session.model_change")
        for row in rows
        if row.text("type") == "session.resume" or row.table("data").text("source") == "startup"
    ]
