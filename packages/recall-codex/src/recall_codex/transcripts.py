"""What only Codex's transcript holds. It may be missing or huge, so a hook reads only its ends."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Literal

from recall_core import Message, Payload, read_tail

# A command's row holds all its output.
WINDOW_BYTES = 2 << 20
_INTERACTIVE = (None, "cli", "vscode")

# How a call's result names a process that outlives it, when called directly and from a script.
_LEFT_RUNNING = (
    rb"seconds\\nProcess running with session ID (\d+)",
    rb'\\"wall_time_seconds\\":[\d.e-]+,\\"session_id\\":(\d+)',
)


def header_of(transcript: str | None) -> Payload:
    return Payload.first_row(transcript).table("payload")


def is_interactive(transcript: str | None) -> bool:
    """Its source is "exec" for a headless session, and an object for a sub-agent."""
    return header_of(transcript).get("source") in _INTERACTIVE


def is_attended(payload: Payload) -> bool:
    """False under `codex exec`, which only the transcript tells. An ephemeral session has none."""
    is_ephemeral = payload.get("transcript_path", "") is None
    return not is_ephemeral and is_interactive(payload.text("transcript_path"))


def held(environ: Mapping[str, str], *, with_headless: bool = False) -> Iterator[tuple[str, str]]:
    from recall_codex.locations import codex_home  # hooks import this module

    for name in ("sessions", "archived_sessions"):
        for path in map(str, (codex_home(environ) / name).rglob("*.jsonl")):
            header = header_of(path)
            if header.get("source") in _INTERACTIVE or (with_headless and header.text("source")):
                yield path, header.text("cwd")


def messages_in(path: str, rows: Iterable[Payload]) -> Iterator[Message]:
    """Only completed items: the rows that repeat the model's input have machine-made user messages too."""
    user: Literal["person", "unverified"] = "person" if is_interactive(path) else "unverified"
    for row in rows:
        payload, at = row.table("payload"), row.text("timestamp") or None
        item = payload.table("item") if payload.text("type") == "item_completed" else Payload()
        if item.text("type") == "UserMessage":
            yield Message(text=item.prose("content"), author=user, at=started_at(payload) or at)
        elif item.text("type") == "AgentMessage":
            yield Message(text=item.prose("content"), author="agent", at=at)
        elif (
            item.text("type") == "CommandExecution" and isinstance(argv := item.get("command"), list) and argv
        ):
            yield Message(text=f"[Bash] {argv[-1]}", author="agent", at=at)


def exit_code_of(transcript: str | None, call_id: str | None) -> int | None:
    if not call_id:
        return None
    wanted = call_id.encode(errors="replace")
    for line in reversed(read_tail(transcript, WINDOW_BYTES).split(b"\n")):
        item = Payload.parse(line).table("payload").table("item") if wanted in line else Payload()
        if item.get("id") == call_id and isinstance(exit_code := item.get("exit_code"), int):
            return exit_code
    return None


def has_running_command(transcript: str | None, turn_id: str) -> bool:
    """True if a command that this turn started has outlived its call, and has no row for its end yet."""
    if not turn_id:
        return False
    turn = read_tail(transcript, WINDOW_BYTES).partition(turn_id.encode(errors="replace"))[2]
    if b"session ID" not in turn and b'session_id\\"' not in turn:  # spares compiling the patterns
        return False
    started = {process for pattern in _LEFT_RUNNING for process in re.findall(pattern, turn)}
    return any(b'"process_id":"%s"' % process not in turn for process in started)


def started_at(payload: Payload) -> str | None:
    """A row's own time is when it was written, which for a fork's copy need not be when it was said."""
    try:
        return datetime.fromtimestamp(payload["started_at_ms"] / 1000, UTC).isoformat()
    except (KeyError, TypeError, ValueError, OverflowError, OSError):
        return None
