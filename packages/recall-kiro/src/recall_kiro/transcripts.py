"""Kiro's session files, of V2 and V3. Classic keeps its own beside the login, so they are never opened."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from recall_core import Message, Payload, read_tail
from recall_kiro.tools import tool_call

_TAIL_BYTES = 256 << 10


def path_of(session: str, environ: Mapping[str, str]) -> str | None:
    """The payload does not say."""
    if not session.replace("-", "").replace("_", "").isalnum():
        return None
    sessions = _sessions(environ)
    try:
        places = [sessions / workspace / session / "messages.jsonl" for workspace in os.listdir(sessions)]
    except OSError:
        return None
    return next(filter(os.path.isfile, map(str, [*places, sessions / "cli" / f"{session}.jsonl"])), None)


def final_reply(path: str | None) -> str:
    """Return the agent's answer if it is the transcript's last message. V3's Stop does not carry it."""
    for row in map(Payload.parse, reversed(read_tail(path, _TAIL_BYTES).splitlines())):
        kind = row.table("payload").text("type") or row.text("kind")
        if kind in ("assistant", "AssistantMessage"):
            return "".join(message.text for message in messages_in([row]))
        if kind in ("user", "tool_call", "tool_result", "Prompt", "ToolResults"):
            break  # The answer has not been written yet, and an earlier one must not pass for it.
    return ""


def held(environ: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    sessions = _sessions(environ)
    for path in sessions.glob("cli/*.jsonl"):
        yield str(path), _folder_in(path.with_suffix(".json"))
    for path in sessions.glob("*/*/messages.jsonl"):
        yield str(path), _folder_in(path.with_name("session.json"))


def _sessions(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("KIRO_HOME") or Path(environ.get("HOME") or Path.home(), ".kiro"), "sessions")


def _folder_in(description: Path) -> str:
    """No row names the folder, but a file beside the transcript does."""
    try:
        session = Payload.parse(description.read_bytes() if description.is_file() else b"")
    except OSError:
        return ""
    workspaces = session.get("workspacePaths")
    return session.text("cwd") or (str(workspaces[0]) if isinstance(workspaces, list) and workspaces else "")


def messages_in(rows: Iterable[Payload]) -> Iterator[Message]:
    for row in rows:
        yield from _of_v3(row) if "payload" in row else _of_v2(row)


def _of_v3(row: Payload) -> Iterator[Message]:
    payload, at = row.table("payload"), row.text("timestamp") or None
    if payload.text("type") == "user" and not payload.prose("content").startswith("[notification/"):
        # What is typed while the agent works has a source, and so has a workflow's report.
        is_typed = not payload.text("source")
        yield Message(text=payload.prose("content"), author="person" if is_typed else "unverified", at=at)
    elif payload.text("type") == "assistant":
        yield Message(text=payload.prose("content"), author="agent", at=at)
    elif payload.text("type") == "tool_call":
        call = tool_call(Payload(tool_name=payload.text("toolName"), tool_input=payload.table("args")))
        detail = call.command or " ".join(file.path for file in call.files)
        yield Message(text=f"[{call.name}] {detail}", author="agent", at=at)


def _of_v2(row: Payload) -> Iterator[Message]:
    data = row.table("data")
    text = data.text("content") or "\n".join(
        block.text("data") for block in data.tables("content") if block.text("kind") == "text"
    )
    if row.text("kind") == "Prompt":  # a sub-agent's task looks the same
        yield Message(text=text, author="unverified")
    elif row.text("kind") == "AssistantMessage":
        yield Message(text=text, author="agent")
