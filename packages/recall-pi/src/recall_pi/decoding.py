"""Pi's events as Recall's. The extension adds `sessionId`, `cwd`, `hasUI`, `sessionFile` and `model`."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import Any, Literal

from recall_core import (
    BeforeTool,
    Event,
    HookCall,
    Outcome,
    Payload,
    Prompt,
    RecallError,
    SessionEnd,
    SessionStart,
)
from recall_pi import tool_calls

MESSAGE_TYPE = "recall"


def decode(call: HookCall) -> list[Event]:
    payload = call.payload
    event_name = payload.text("type")
    if not event_name:
        raise RecallError("Skipped a payload that has no type.")
    if event_name not in _DECODERS or payload.text("toolName") in tool_calls.OWN_LOOKUPS:
        return []
    common = {
        "session": payload.text("sessionId"),
        "cwd": payload.text("cwd") or os.getcwd(),
        "transcript": payload.text("sessionFile") or None,
        "model": payload.text("model") or None,
    }
    return _DECODERS[event_name](payload, common)


def _session_start(payload: Payload, common: Mapping[str, Any]) -> list[Event]:
    """A resumed session replays our earlier message, and its reason may still be "startup"."""
    entries = payload.tables("entries")
    marks = [entry.text("customType", "type") for entry in entries]
    if next((mark for mark in reversed(marks) if mark in (MESSAGE_TYPE, "compaction")), None) == MESSAGE_TYPE:
        return []
    return [SessionStart(**common, reason="resume" if "message" in marks else "start")]


def _prompt(payload: Payload, common: Mapping[str, Any]) -> list[Event]:
    text, source = payload.text("text"), payload.text("source")
    author: Literal["person", "unverified", "machine"] = "unverified"
    if source == "extension" or text.startswith("/"):
        author = "machine"
    elif source == "interactive" and payload.get("hasUI", True):  # `pi -p` calls itself interactive too
        author = "person"
    return [Prompt(**common, text=text, author=author, turn_id=payload.text("turnId") or None)]


def _turn_end(payload: Payload, common: Mapping[str, Any]) -> list[Event]:
    replies = [message for message in payload.tables("messages") if message.get("role") == "assistant"]
    last = replies[-1] if replies else Payload()
    is_cut_short = not replies or last.text("stopReason") in ("aborted", "error")
    return [
        SessionEnd(**common, reason="turn", last_message=last.prose("content"), is_cut_short=is_cut_short)
    ]


def _shutdown(payload: Payload, common: Mapping[str, Any]) -> list[Event]:
    return [SessionEnd(**common, reason="system" if payload.text("reason") == "reload" else "exit")]


_DECODERS: Mapping[str, Callable[[Payload, Mapping[str, Any]], list[Event]]] = {
    "session_start": _session_start,
    "session_tree": _session_start,  # the user has moved to a branch that may not hold our message
    "session_compact": lambda _, common: [SessionStart(**common, reason="compact")],
    "input": _prompt,
    "tool_call": lambda payload, common: [BeforeTool(**common, call=tool_calls.tool_call(payload))],
    "tool_result": lambda payload, common: [
        Outcome(**common, call=tool_calls.tool_call(payload), **tool_calls.result(payload))
    ],
    "agent_end": _turn_end,
    "session_before_compact": lambda _, common: [SessionEnd(**common, reason="compact")],
    "session_shutdown": _shutdown,
}
