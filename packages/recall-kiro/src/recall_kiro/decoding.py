"""The hook payloads of Kiro's three engines (Classic, V2 and V3) as Recall's events."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import Any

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
from recall_kiro import authorship, tool_calls, transcripts

Common = dict[str, Any]


def decode(call: HookCall) -> list[Event]:
    payload = call.payload
    event_name = _event_name(payload)
    if not event_name:
        raise RecallError("Skipped a payload that has no hook_event_name.")
    if event_name not in _DECODERS:
        return []
    cwd = payload.text("cwd") or os.getcwd()
    # Classic sends no session id, so its conversations in one folder count as one that starts again.
    session = payload.text("session_id") or call.environ.get("KIRO_SESSION_ID") or f"classic:{cwd}"
    # Looking for the file is not worth it twice for each tool call.
    transcript = None if event_name.endswith("ToolUse") else transcripts.path_of(session, call.environ)
    common = {"session": session, "cwd": cwd, "transcript": transcript}
    if folder := tool_calls.working_folder(payload):
        common |= {"cwd": folder, "launch_folder": cwd}
    return [_DECODERS[event_name](call, common)]


def is_v3_stop(payload: Payload) -> bool:
    """True at the end of a turn on V3. A hook in an agent's file may keep the event's older spelling."""
    is_v3 = payload.text("hook_event_name") == "Stop" or payload.text("session_id").startswith("sess_")
    return is_v3 and _event_name(payload) == "Stop"


def _event_name(payload: Payload) -> str:
    """As V3 spells it. The older engines use camelCase, and `agentSpawn` for the start."""
    name = payload.text("hook_event_name")
    return "SessionStart" if name in ("agentSpawn", "AgentSpawn") else name[:1].upper() + name[1:]


def _session_start(call: HookCall, common: Common) -> Event:
    authorship.note_opening_prompt(call, common["session"])
    return SessionStart(**common)


def _prompt(call: HookCall, common: Common) -> Event:
    is_typed = authorship.is_typed(call, common["session"], common["cwd"])
    return Prompt(**common, text=call.payload.text("prompt"), author="person" if is_typed else "unverified")


def _before_tool(call: HookCall, common: Common) -> Event:
    if tool_calls.delegates(call.payload):
        authorship.begin_delegation(call, common["session"], common["cwd"])
    return BeforeTool(**common, call=tool_calls.tool_call(call.payload))


def _outcome(call: HookCall, common: Common) -> Event:
    return Outcome(**common, call=tool_calls.finished_call(call.payload), **tool_calls.result(call.payload))


def _turn_end(call: HookCall, common: Common) -> Event:
    authorship.end_delegation(call, common["session"], common["cwd"])
    answer = call.payload.text("assistant_response") or transcripts.final_reply(common["transcript"])
    return SessionEnd(**common, reason="turn", last_message=answer)


_DECODERS: Mapping[str, Callable[[HookCall, Common], Event]] = {
    "SessionStart": _session_start,
    "PostCompact": lambda _, common: SessionStart(**common, reason="compact"),
    "UserPromptSubmit": _prompt,
    "PreToolUse": _before_tool,
    "PostToolUse": _outcome,
    "Stop": _turn_end,
    "PreCompact": lambda _, common: SessionEnd(**common, reason="compact"),
    "SessionEnd": lambda _, common: SessionEnd(**common, reason="exit"),
}
