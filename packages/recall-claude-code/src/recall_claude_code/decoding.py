"""Claude Code's hook payloads as Recall's events."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import Any, Literal

from recall_claude_code import authorship, tool_calls
from recall_core import (
    BeforeTool,
    Event,
    HookCall,
    Outcome,
    Prompt,
    RecallError,
    SessionEnd,
    SessionStart,
    ToolCall,
)

Common = dict[str, Any]

_START_REASONS: Mapping[str, Literal["resume", "compact"]] = {
    "resume": "resume",
    "fork": "resume",
    "compact": "compact",
}
_ENDED_BY_USER = ("prompt_input_exit", "clear", "logout")
_FINISHED = ("completed", "failed", "killed", "stopped")


def decode(call: HookCall) -> list[Event]:
    payload = call.payload
    event_name = payload.text("hook_event_name")
    if not event_name:
        raise RecallError("Skipped a payload that has no hook_event_name.")
    if event_name not in _DECODERS:
        return []
    common = {
        "session": payload.text("session_id") or call.environ.get("CLAUDE_CODE_SESSION_ID", ""),
        "cwd": payload.text("cwd") or os.getcwd(),
        "launch_folder": call.environ.get("CLAUDE_PROJECT_DIR") or None,
        "subagent": payload.text("agent_id") or None,
        "transcript": payload.text("transcript_path") or None,
    }
    return _DECODERS[event_name](call, common)


def _session_start(call: HookCall, common: Common) -> list[Event]:
    return [SessionStart(**common, reason=_START_REASONS.get(call.payload.text("source"), "start"))]


def _subagent_start(call: HookCall, common: Common) -> list[Event]:
    return [SessionStart(**common, reason="subagent")]


def _prompt(call: HookCall, common: Common) -> list[Event]:
    prompt = call.payload.text("prompt")
    author = authorship.author_of(prompt, call, common["session"])
    turn_id = call.payload.text("prompt_id") or None
    return [Prompt(**common, text=authorship.without_pastes(prompt), author=author, turn_id=turn_id)]


def _before_tool(call: HookCall, common: Common) -> list[Event]:
    authorship.note_scheduling(call, common["session"])
    return [BeforeTool(**common, call=tool_calls.tool_call(call.payload))]


def _tool_succeeded(call: HookCall, common: Common) -> list[Event]:
    payload = call.payload
    return [Outcome(**common, call=tool_calls.succeeded_call(payload), **tool_calls.success(payload))]


def _tool_failed(call: HookCall, common: Common) -> list[Event]:
    return [Outcome(**common, call=tool_calls.tool_call(call.payload), **tool_calls.failure(call.payload))]


def _batch(call: HookCall, common: Common) -> list[Event]:
    """Only the calls that raise no event of their own; the others have been reported already."""
    return [
        Outcome(**common, call=tool_calls.tool_call(item), **result)
        for item in call.payload.tables("tool_calls")
        if (result := tool_calls.unreported(item))
    ]


def _subagent_stop(call: HookCall, common: Common) -> list[Event]:
    kind = call.payload.text("agent_type")
    if not kind:  # compaction's summariser
        return []
    run = ToolCall(kind="subagent", name=kind, id=common["subagent"])
    return [Outcome(**common, call=run, status="unknown", output=call.payload.text("last_assistant_message"))]


def _turn_end(call: HookCall, common: Common) -> list[Event]:
    authorship.note_schedule(call, common["session"])
    answer = call.payload.text("last_assistant_message")
    is_busy = any(task.text("status") not in _FINISHED for task in call.payload.tables("background_tasks"))
    return [SessionEnd(**common, reason="turn", last_message=answer, has_background_work=is_busy)]


def _turn_cut_short(call: HookCall, common: Common) -> list[Event]:
    return [SessionEnd(**common, reason="turn", is_cut_short=True)]


def _before_compaction(call: HookCall, common: Common) -> list[Event]:
    return [SessionEnd(**common, reason="compact")]


def _session_end(call: HookCall, common: Common) -> list[Event]:
    return [
        SessionEnd(**common, reason="exit" if call.payload.text("reason") in _ENDED_BY_USER else "system")
    ]


_DECODERS: Mapping[str, Callable[[HookCall, Common], list[Event]]] = {
    "SessionStart": _session_start,
    "SubagentStart": _subagent_start,
    "UserPromptSubmit": _prompt,
    "PreToolUse": _before_tool,
    "PostToolUse": _tool_succeeded,
    "PostToolUseFailure": _tool_failed,
    "PostToolBatch": _batch,
    "SubagentStop": _subagent_stop,
    "Stop": _turn_end,
    "StopFailure": _turn_cut_short,
    "Interrupt": _turn_cut_short,
    "PreCompact": _before_compaction,
    "SessionEnd": _session_end,
}
