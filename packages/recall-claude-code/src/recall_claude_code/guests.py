"""Stand-ins for the other hosts that run Claude Code's hooks, each with payloads of its own."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from recall_claude_code import tool_calls
from recall_core import (
    Capabilities,
    Event,
    HookCall,
    JsonReplyRuntime,
    Outcome,
    Payload,
    Reply,
    Response,
    Runtime,
    ToolCall,
)

_DECODERS = {
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "Stop": "turn_end",
}
#: Copilot gives its tools Claude Code's names, but not their arguments.
_ARGUMENTS = {"file_text": "content", "new_str": "new_string", "old_str": "old_string", "paths": "path"}


def may_be_copilots(payload: Payload) -> bool:
    """False if it names a transcript of Claude Code's, as each of Claude Code's own payloads does."""
    transcript = payload.text("transcript_path", "transcriptPath")
    return not transcript or transcript.endswith("events.jsonl")


class Copilot(JsonReplyRuntime):
    """As much of Copilot CLI as guards need, in place of recall-copilot. No prompt counts as typed."""

    name = "copilot"
    title = "Copilot CLI"
    capabilities = Capabilities(stops_tool_calls=True, continues_turns=True)
    decoders = _DECODERS
    takes_context = ("UserPromptSubmit",)
    nests_reply = False

    def decode(self, call: HookCall) -> Sequence[Event]:
        return super().decode(call) if self.event_name(call.payload) else []

    def common_fields(self, call: HookCall) -> dict[str, Any]:
        common = super().common_fields(call)
        return common | {"session": call.payload.text("parent_agent_id") or common["session"]}

    def tool_call(self, payload: Payload) -> ToolCall:
        arguments = {_ARGUMENTS.get(name, name): value for name, value in payload.table("tool_input").items()}
        return tool_calls.tool_call(Payload(payload | {"tool_input": arguments}))

    def after_tool(self, call: HookCall, common: Mapping[str, Any]) -> Outcome:
        """Any command that ran is called a success, and its exit code is in the last line."""
        tool = self.tool_call(call.payload)
        text = call.payload.table("tool_result").text("text_result_for_llm")
        if tool.kind != "shell":
            return Outcome(**common, call=tool, status="unknown" if tool.kind == "other" else "ok")
        output, _, last_line = text.rstrip().rpartition("\n")
        if not (found := re.fullmatch(r"<shellId: .+ completed with exit code (-?\d{1,10})>", last_line)):
            return Outcome(**common, call=tool.replace(in_background=True), status="unknown")
        code = int(found[1])
        return Outcome(**common, call=tool, status="failed" if code else "ok", output=output, exit_code=code)

    def can_ask(self, call: HookCall) -> bool:
        """A headless session takes the question for a refusal."""
        return True


class Cursor(Runtime):
    """Its calls are ignored."""

    name = "cursor"
    title = "Cursor"

    def decode(self, call: HookCall) -> Sequence[Event]:
        return []

    def encode(self, call: HookCall, reply: Reply) -> Response:
        return Response()
