"""What a hook learns only from the end of the transcript: the last message, and background work."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from recall_copilot import files, tool_calls
from recall_core import HookCall, Outcome, Payload, ToolCall

_ROWS = (
    *("user.message", "assistant.message", "tool.execution_start", "tool.execution_complete"),
    *("subagent.completed", "subagent.failed"),
)
_NOTICE_OF_EXIT = (
    r"(?s)<system_notification>.*\(shellId: (\S+)\) has "
    r"(?:completed successfully|exited with exit code (-?\d{1,10}))\.\n</system_notification>\s*"
)
#: The session's key for the shells whose outcome is still to be reported.
_OPEN_SHELLS = "open shells"


def is_automatic(message: Payload) -> bool:
    """True if no person or script sent a `user.message`. What a person queues has a mode."""
    is_from_hook = message.text("delivery") == "queued" and not message.text("agentMode")
    return is_from_hook or message.text("source") not in ("", "user")


class Turn:
    """The turn that is under way, as far as the transcript has it."""

    def __init__(self, call: HookCall, common: Mapping[str, Any]) -> None:
        self.last_message = ""
        #: The commands that have outlived their call, by shell. One is `in_background` if a file was edited
        #: while it ran, so that its success is not taken for a check of that edit.
        self.shells: dict[str, ToolCall] = {}
        #: The results of those that have ended.
        self.endings: dict[str, dict[str, Any]] = {}
        #: The shells and the calls of `task` that this turn has started, and that are still at work.
        self.running: set[str] = set()
        #: A tool call does not wait for the transcript's last rows. A later event will tell.
        self.may_lag = "tool_name" in call.payload
        calls: dict[str, ToolCall] = {}
        if not self.may_lag:
            files.catch_up(common["transcript"], call.payload.text("timestamp"))
        for row in files.recent_rows(common["transcript"], *_ROWS):
            kind, data = row.text("type"), row.table("data")
            call_id = data.text("toolCallId")
            if kind == "tool.execution_start":
                calls[call_id] = tool_calls.tool_call(
                    data.text("toolName"), data.get("arguments"), common["cwd"]
                )
                if calls[call_id].name == "task" and data.table("arguments").text("mode") == "background":
                    self.running.add(call_id)
            elif kind == "tool.execution_complete" and data.get("success") and call_id in calls:
                self.note_result(calls[call_id], data.table("result").text("content"))
            elif kind == "tool.execution_complete" or kind.startswith("subagent"):
                self.running.discard(call_id)
            elif not row.get("agentId"):
                self._note_message(kind, data)

    def note_result(self, call: ToolCall, text: str) -> None:
        shell = Payload(call.arguments or {}).text("shellId")
        if call.kind in ("edit", "write"):
            unended = self.shells.keys() - self.endings.keys()
            self.shells |= {each: self.shells[each].replace(in_background=True) for each in unended}
        elif started := tool_calls.shell_left_running(call, text):
            self.shells[started] = call.replace(in_background=False)
            self.endings.pop(started, None)
            self.running.add(started)
        elif call.name in ("stop_bash", "stop_powershell"):
            self.note_ending(shell, {"status": "interrupted"})
        elif (
            call.name in tool_calls.READERS
            and (ending := tool_calls.shell_result(text))["status"] != "unknown"
        ):
            self.note_ending(shell, ending)

    def note_ending(self, shell: str, ending: dict[str, Any]) -> None:
        self.endings.setdefault(shell, ending)
        self.running.discard(shell)

    def _note_message(self, kind: str, message: Payload) -> None:
        if kind == "assistant.message":
            self.last_message = message.text("content") or self.last_message
            return
        self.last_message = ""
        if not is_automatic(message) and message.text("delivery") != "steering":
            self.running.clear()


def late_outcomes(call: HookCall, common: Mapping[str, Any], tool: ToolCall) -> list[Outcome]:
    """Return the outcome of each background command that has ended since the session's last event.

    Copilot often reads such a shell by itself, which raises no hook. `tool` is this event's call, if any.
    """
    state, text = call.session_state(common["session"]), tool_calls.result_text(call.payload)
    waiting = list(state.get(_OPEN_SHELLS, []))
    if started := tool_calls.shell_left_running(tool, text):
        state.set(_OPEN_SHELLS, sorted({*waiting, started}))
    if started or not waiting:
        return []
    turn = Turn(call, common)
    if tool.name in tool_calls.READERS:  # Its result gets a row only after this hook.
        turn.note_result(tool, text)
    if found := re.fullmatch(_NOTICE_OF_EXIT, call.payload.text("prompt")):
        code = int(found[2] or 0)
        turn.note_ending(found[1], {"status": "failed" if code else "ok", "exit_code": code})
    ended = [shell for shell in waiting if shell in turn.shells and shell in turn.endings]
    # A shell that the transcript lacks has left the window, unless it is too new to have been written.
    kept = [shell for shell in waiting if shell in turn.shells or turn.may_lag]
    if (still_open := [shell for shell in kept if shell not in ended]) != waiting:
        state.set(_OPEN_SHELLS, still_open)
    return [Outcome(**common, call=turn.shells[shell], **turn.endings[shell]) for shell in ended]
