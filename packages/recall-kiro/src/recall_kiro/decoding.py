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
from recall_kiro import authorship, gaps, results, tools, transcripts


def decode(call: HookCall) -> list[Event]:
    payload = call.payload
    event_name = _event_name(payload)
    if not event_name:
        raise RecallError("Skipped a payload that has no hook_event_name.")
    if event_name not in _DECODERS:
        return []
    cwd, session = payload.text("cwd") or os.getcwd(), session_of(call)
    # Looking for the file is not worth it twice for each tool call.
    transcript = None if event_name.endswith("ToolUse") else transcripts.path_of(session, call.environ)
    common = {"session": session, "cwd": cwd, "transcript": transcript}
    event = _DECODERS[event_name](call, common)
    return [event] if event else []


def session_of(call: HookCall) -> str:
    """Classic sends no session id, so its conversations in one folder count as one that starts again."""
    session = call.payload.text("session_id") or call.environ.get("KIRO_SESSION_ID")
    return session or f"classic:{call.payload.text('cwd') or os.getcwd()}"


def is_v3_stop(payload: Payload) -> bool:
    """True at the end of a turn on V3."""
    return _is_v3(payload) and _event_name(payload) == "Stop"


def _is_v3(payload: Payload) -> bool:
    """The IDE has that engine too. A hook in an agent's file may keep the event's older spelling."""
    return payload.text("hook_event_name")[:1].isupper() or payload.text("session_id").startswith("sess_")


def _event_name(payload: Payload) -> str:
    """As V3 spells it. The older engines use camelCase, and `agentSpawn` for the start."""
    name = payload.text("hook_event_name")
    return "SessionStart" if name in ("agentSpawn", "AgentSpawn") else name[:1].upper() + name[1:]


def _session_start(call: HookCall, common: Mapping[str, Any]) -> Event:
    authorship.note_opening_prompt(call, common["session"])
    return SessionStart(**common)


def _prompt(call: HookCall, common: Mapping[str, Any]) -> Event:
    gaps.forget_calls(call.session_state(common["session"]))  # an interrupted turn has no Stop
    if not (text := gaps.prompt_of(call)):
        gaps.note_gap(call, "prompts")
    is_typed = authorship.is_typed(call, common["session"], common["cwd"])
    return Prompt(**common, text=text, author="person" if is_typed else "unverified")


def _before_tool(call: HookCall, common: Mapping[str, Any]) -> Event | None:
    session = common["session"]
    if tools.delegates(call.payload):
        authorship.begin_delegation(call, session, common["cwd"])
    tool_call = tools.tool_call(call.payload)
    if gaps.is_unreadable(call, session):
        gaps.note_unreadable(call, session)
        # A guard on an MCP tool could only guess at its arguments, or ask for a check that it cannot see.
        if not tools.lacks_arguments(call.payload):
            return None
    elif _is_v3(call.payload):
        gaps.expect_result(call.session_state(session), tool_call)
    return BeforeTool(**common, call=tool_call)


def _outcome(call: HookCall, common: Mapping[str, Any]) -> Event | None:
    payload, state = call.payload, call.session_state(common["session"])
    if gaps.is_unreadable(call, common["session"]):
        if not (taken := gaps.take_call(state, payload.text("tool_name"))):
            return None
        tool_call, is_sure = taken
        result = results.result(payload, tool_call) if is_sure else {"status": "unknown"}
        return Outcome(**common, call=tool_call, **result)
    tool_call = results.finished_call(payload)
    if _is_v3(payload) and tool_call.kind != "other":
        gaps.note_whole_result(state)
    return Outcome(**common, call=tool_call, **results.result(payload, tool_call))


def _turn_end(call: HookCall, common: Mapping[str, Any]) -> Event:
    authorship.end_delegation(call, common["session"], common["cwd"])
    gaps.forget_calls(call.session_state(common["session"]))
    answer = call.payload.text("assistant_response") or transcripts.final_reply(common["transcript"])
    return SessionEnd(**common, reason="turn", last_message=answer)


_DECODERS: Mapping[str, Callable[[HookCall, Mapping[str, Any]], Event | None]] = {
    "SessionStart": _session_start,
    "PostCompact": lambda _, common: SessionStart(**common, reason="compact"),
    "UserPromptSubmit": _prompt,
    "PreToolUse": _before_tool,
    "PostToolUse": _outcome,
    "Stop": _turn_end,
    "PreCompact": lambda _, common: SessionEnd(**common, reason="compact"),
    "SessionEnd": lambda _, common: SessionEnd(**common, reason="exit"),
}
