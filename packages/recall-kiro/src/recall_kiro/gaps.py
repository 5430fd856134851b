"""Coping with the versions of Kiro that leave a call's arguments, or the prompt, out of a payload.

Some send no arguments at all. Others send them before a call, and not with its result.
"""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import Any

from recall_core import Check, FileAccess, HookCall, SessionState, ToolCall, ToolRecord
from recall_kiro import tools

#: The name of the state that is about Kiro, and no one session of it.
HOST = "every session"
MAX_WAITING = 20
WARNING_SECONDS = 7 * 24 * 3600

_BLIND_KEY = "calls lack arguments"
_WHOLE_KEY = "results have arguments"
_WAITING_KEY = "calls that wait for a result"
_WARNINGS = {
    "arguments": "a tool call without its arguments, as some versions of the Kiro IDE do. Guards cannot hold "
    "in such a session",
    "prompts": "a prompt without its text, as some versions do. Rules in it are learned late or not at all",
}


def prompt_of(call: HookCall) -> str:
    """The IDE documents a variable for the prompt. Its old versions put a tool call's JSON there too."""
    variable = call.environ.get("USER_PROMPT", "")
    return call.payload.text("prompt") or ("" if variable.lstrip().startswith("{") else variable)


def note_gap(call: HookCall, what: str) -> None:
    call.session_state(HOST).set(what, time.time())


def warnings(state: SessionState) -> Iterator[Check]:
    for what, warning in _WARNINGS.items():
        if abs(age := time.time() - state.get(what, 0)) < WARNING_SECONDS:
            day = time.strftime("%Y-%m-%d", time.localtime(time.time() - age))
            detail = f"On {day} Kiro sent {warning}. Update Kiro; this warning goes after a week."
            yield Check(subject=f"kiro {what}", status="warning", detail=detail)


def is_unreadable(call: HookCall, session: str) -> bool:
    """True if a payload's arguments were left out. An MCP tool may take none, so the session has to tell."""
    if call.payload.table("tool_input"):
        return False
    return tools.lacks_arguments(call.payload) or bool(call.session_state(session).get(_BLIND_KEY))


def note_unreadable(call: HookCall, session: str) -> None:
    call.session_state(session).set(_BLIND_KEY, True)
    note_gap(call, "arguments")


def expect_result(state: SessionState, call: ToolCall) -> None:
    """Keep a masked copy of a call, until the session has shown that its results repeat the arguments."""
    if call.kind == "other" or state.get(_WHOLE_KEY):
        return
    copy = _masked_copy(call)
    # Each of several wirings brings the same call.
    others = [entry for entry in state.get(_WAITING_KEY, []) if entry["call"] != copy]
    state.set(_WAITING_KEY, [*others, {"call": copy}][-MAX_WAITING:])


def cancel_result(state: SessionState, call: ToolCall) -> None:
    """Stop waiting for the result of a call that Recall has refused."""
    if waiting := state.get(_WAITING_KEY):
        copy = _masked_copy(call)
        state.set(_WAITING_KEY, [entry for entry in waiting if entry["call"] != copy])


def take_call(state: SessionState, name: str) -> tuple[ToolCall, bool] | None:
    """Return the tool's latest call that has no result yet, and whether a result can only be that call's.

    Calls have no ids. Several wait at once if they run in parallel, or if the user has refused one.
    """
    waiting = state.get(_WAITING_KEY, [])
    if not (own := [entry for entry in waiting if entry["call"]["name"] == name]):
        return None
    *earlier, latest = own
    for entry in earlier:
        entry["is_unsure"] = True
    state.set(_WAITING_KEY, [entry for entry in waiting if entry is not latest])
    files = tuple(map(FileAccess.from_dict, latest["call"]["files"]))
    call = ToolCall.from_dict(latest["call"] | {"files": files, "tasks": ()})
    return call, not (earlier or latest.get("is_unsure"))


def note_whole_result(state: SessionState) -> None:
    if not state.get(_WHOLE_KEY):
        state.set(_WHOLE_KEY, True)
        forget_calls(state)


def forget_calls(state: SessionState) -> None:
    state.forget(_WAITING_KEY)


def _masked_copy(call: ToolCall) -> dict[str, Any]:
    """Return as much of a call as may be written down: its masked command and its paths."""
    from recall_core import summarize_call  # most calls do not get this far

    masked = summarize_call(ToolRecord(id="", call=call)).call
    assert masked
    files = [
        file.replace(path=kept.path, added="", removed="").as_dict()
        for file, kept in zip(call.files, masked.files, strict=True)
    ]
    copy = masked.replace(folder=call.folder, in_background=call.in_background).as_dict()
    return copy | {"files": files, "tasks": []}
