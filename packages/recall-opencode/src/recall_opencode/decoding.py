"""OpenCode's hooks and events as Recall's.

A hook comes as `{input, output}` with no name, and an event as `{type, properties}`. The plugin adds `cwd`,
`rootID`, `model` and the like, and a payload without them is still read.
"""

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
    ToolCall,
)
from recall_opencode import locations, tool_calls
from recall_opencode.prompts import has_paste, words_of

_FEEDBACK = f"{tool_calls.REJECTED} with the following feedback: "


def decode(call: HookCall) -> list[Event]:
    payload = call.payload
    source = payload.table("properties") or payload.table("input")
    if not source:
        raise RecallError("Skipped a payload that has neither input nor properties.")
    own, info = source.text("sessionID"), source.table("info")
    root = payload.text("rootID") or info.text("parentID") or own
    common = {
        "session": root,
        "subagent": own if own != root else None,
        "cwd": payload.text("cwd") or info.text("directory") or os.getcwd(),
        "transcript": os.path.join(locations.database(call.environ), root) if root else None,
        "model": payload.text("model") or None,
    }
    decoder = _EVENTS.get(payload.text("type")) if "properties" in payload else _hook
    return decoder(payload, common) if decoder else []


def _hook(payload: Payload, common: Mapping[str, Any]) -> list[Event]:
    given, output = payload.table("input"), payload.table("output")
    if "parts" in output:
        text, author = words_of(output.tables("parts"))
        author = "machine" if common["subagent"] else author
        prompt = Prompt(**common, text=text, author=author, turn_id=payload.text("turnID") or None)
        return [prompt.replace(is_partial=author == "person" and has_paste(output.tables("parts"), text))]
    if not given.text("tool"):
        return []
    if "args" in output:
        return [BeforeTool(**common, call=_call(payload, common, given, output.table("args")))]
    call = tool_calls.with_tasks(_call(payload, common, given, given.table("args")))
    return [Outcome(**common, call=call, **tool_calls.result(call, output))]


def _call(payload: Payload, common: Mapping[str, Any], named: Payload, arguments: Payload) -> ToolCall:
    name, servers = named.text("tool"), payload.get("servers")
    if not isinstance(servers, list):
        servers = [name.partition("_")[0]]
    return tool_calls.tool_call(name, arguments, common["cwd"], servers).replace(
        id=named.text("callID") or None
    )


def _session_start(payload: Payload, common: Mapping[str, Any]) -> list[Event]:
    if common["subagent"]:
        return [SessionStart(**common, reason="subagent")]
    return [SessionStart(**common, reason="resume" if payload.get("isResumed") else "start")]


def _tool_error(payload: Payload, common: Mapping[str, Any]) -> list[Event]:
    part = payload.table("properties").table("part")
    state = part.table("state")
    if state.text("status") != "error":
        return []
    call = _call(payload, common, part, state.table("input"))
    events: list[Event] = [Outcome(**common, call=call, **tool_calls.result(call, state))]
    # A tool's own error could say the same, so the plugin must have seen the user's answer.
    if payload.get("wasRejected") and (error := state.text("error")).startswith(_FEEDBACK):
        author: Any = "person" if payload.get("hasUI") else "unverified"
        turn_id = payload.text("turnID") or None
        events.append(Prompt(**common, text=error.removeprefix(_FEEDBACK), author=author, turn_id=turn_id))
    return events


def _turn_end(payload: Payload, common: Mapping[str, Any]) -> list[Event]:
    answer = payload.table("answer")
    if common["subagent"]:
        run = ToolCall(kind="subagent", name="task", id=common["subagent"])
        return [Outcome(**common, call=run, status="unknown", output=answer.text("text"))]
    end = SessionEnd(
        **common,
        reason="turn",
        last_message=answer.text("text"),
        # The agent stops at a tool call if the user rejects it.
        is_cut_short=answer.text("finish") in ("error", "tool-calls"),
        has_background_work=payload.get("hasBackgroundWork") is True,
    )
    return [end]


_EVENTS: Mapping[str, Callable[[Payload, Mapping[str, Any]], list[Event]]] = {
    "session.created": _session_start,
    "session.compacted": lambda _, common: [SessionStart(**common, reason="compact")],
    "message.part.updated": _tool_error,
    "session.idle": _turn_end,
    # These two are hooks, which the plugin sends in the form of events.
    "session.compacting": lambda _, common: [SessionEnd(**common, reason="compact")],
    "dispose": lambda _, common: [SessionEnd(**common, reason="exit")],
}
