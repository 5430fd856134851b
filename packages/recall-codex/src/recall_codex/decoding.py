"""Codex's hook payloads as Recall's events."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import Any, Literal

from recall_codex import tool_calls, transcripts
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
    ToolCall,
)

Common = dict[str, Any]

_START_REASONS: Mapping[str, Literal["resume", "compact"]] = {"resume": "resume", "compact": "compact"}


def decode(call: HookCall) -> list[Event]:
    payload = call.payload
    event_name = payload.text("hook_event_name")
    if not event_name:
        raise RecallError("Skipped a payload that has no hook_event_name.")
    if event_name not in _DECODERS:
        return []
    common = {
        "session": payload.text("session_id"),
        "cwd": payload.text("cwd") or os.getcwd(),
        "subagent": payload.text("agent_id") or None,
        "transcript": payload.text("transcript_path") or None,
        "model": payload.text("model") or None,
    }
    return [_DECODERS[event_name](payload, common)]


def _session_start(payload: Payload, common: Common) -> Event:
    return SessionStart(**common, reason=_START_REASONS.get(payload.text("source"), "start"))


def _prompt(payload: Payload, common: Common) -> Event:
    is_typed = not common["subagent"] and transcripts.is_attended(payload)
    return Prompt(
        **common,
        text=payload.text("prompt"),
        author="person" if is_typed else "unverified",
        turn_id=payload.text("turn_id") or None,
    )


def _outcome(payload: Payload, common: Common) -> Event:
    call = tool_calls.finished_call(payload)
    return Outcome(**common, call=call, **tool_calls.result(payload, call))


def _subagent_stop(payload: Payload, common: Common) -> Event:
    run = ToolCall(kind="subagent", name=payload.text("agent_type"), id=common["subagent"])
    return Outcome(**common, call=run, status="unknown", output=payload.text("last_assistant_message"))


def _turn_end(payload: Payload, common: Common) -> Event:
    answer = payload.text("last_assistant_message")
    is_busy = transcripts.has_running_command(common["transcript"], payload.text("turn_id"))
    return SessionEnd(**common, reason="turn", last_message=answer, has_background_work=is_busy)


_DECODERS: Mapping[str, Callable[[Payload, Common], Event]] = {
    "SessionStart": _session_start,
    "SubagentStart": lambda _, common: SessionStart(**common, reason="subagent"),
    "UserPromptSubmit": _prompt,
    "PreToolUse": lambda payload, common: BeforeTool(**common, call=tool_calls.tool_call(payload)),
    "PostToolUse": _outcome,
    "SubagentStop": _subagent_stop,
    "Stop": _turn_end,
    "Interrupt": lambda _, common: SessionEnd(**common, reason="turn", is_cut_short=True),
    "PreCompact": lambda _, common: SessionEnd(**common, reason="compact"),
    # Its reason is always "other", whoever ended it.
    "SessionEnd": lambda _, common: SessionEnd(**common, reason="exit"),
}
