"""What Gemini CLI can do, and its hook payloads as Recall's events."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from recall_core import (
    Capabilities,
    Event,
    HookCall,
    JsonReplyRuntime,
    Outcome,
    Payload,
    Prompt,
    SessionEnd,
    SessionStart,
    SessionState,
    ToolCall,
    checksum,
)
from recall_gemini import tool_calls, transcripts

if TYPE_CHECKING:
    from recall_core import Installer, Message, ModelBackend, ToolRecord


# PreCompress is of no use: it fires before every request to the model.
_DECODERS = {
    "SessionStart": "session_start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before_tool",
    "AfterTool": "after_tool",
    "AfterAgent": "turn_end",
    "SessionEnd": "session_end",
}
_DELEGATING_TOOL = "invoke_agent"
#: Set once a person has typed in the session, since it last started.
_ATTENDED_KEY = "attended"
#: A mark for the sub-agent that is running. Its tool calls look like its parent's.
_SUBAGENT_KEY = "subagent"


class Gemini(JsonReplyRuntime):
    """It never asks. A yes to a hook's question would also allow a call that Gemini CLI's policy denies."""

    name = "gemini"
    title = "Gemini CLI"
    capabilities = Capabilities(
        context_limit=30_000,
        advises_tool_calls=True,
        stops_tool_calls=True,
        reports_compaction=True,
        continues_turns=True,
        rule_files=("**/GEMINI.md",),
        follows_imports=True,
    )
    agent_variables = ("GEMINI_CLI", "GEMINI_CLI_IN_SHELL")
    decoders = _DECODERS
    tools = tool_calls.TOOLS
    last_message_field = "prompt_response"
    takes_context = ("SessionStart", "BeforeAgent", "AfterTool")
    takes_notices = (*takes_context, "BeforeTool", "AfterAgent")
    refuses_by_decision = True

    def decode(self, call: HookCall) -> Sequence[Event]:
        """Add the start of a new context, if the transcript shows that there has been a compression."""
        events = super().decode(call)
        if events and self.event_name(call.payload) in self.takes_context and not events[0].subagent:
            was_compressed = transcripts.was_compressed(events[0].transcript, _state(call))
            if was_compressed and not isinstance(events[0], SessionStart):
                return [SessionStart(**self.common_fields(call), reason="compact"), *events]
        return events

    def common_fields(self, call: HookCall) -> dict[str, Any]:
        """A tool call is a sub-agent's if it comes between the two events of an `invoke_agent`."""
        state, name = _state(call), call.payload.text("tool_name")
        if name and name != _DELEGATING_TOOL:
            return super().common_fields(call) | {"subagent": state.get(_SUBAGENT_KEY)}
        if self.event_name(call.payload) == "BeforeTool":
            state.set(_SUBAGENT_KEY, checksum(call.payload.text("timestamp")))
        else:
            state.forget(_SUBAGENT_KEY)
        return super().common_fields(call)

    def session_start(self, call: HookCall, common: Mapping[str, Any]) -> SessionStart:
        _state(call).forget(_ATTENDED_KEY)  # It may be resumed headless.
        return super().session_start(call, common)

    def prompt(self, call: HookCall, common: Mapping[str, Any]) -> Prompt:
        from recall_gemini import prompts  # Tool calls do without it.

        event = super().prompt(call, common)
        words = prompts.own_words(event.text)
        is_headless = event.text.startswith("<hook_context>") or call.environ.get("GEMINI_CLI")
        history = [] if is_headless else prompts.input_history(event.transcript or "")
        typed = prompts.typed_part(words, call.payload.text("timestamp"), history)
        event = event.replace(text=typed, author="person") if typed else event.replace(text=words)
        if event.author == "person":
            _state(call).set(_ATTENDED_KEY, True)
        return event

    def tool_call(self, payload: Payload) -> ToolCall:
        return tool_calls.tool_call(
            payload.text("tool_name"), payload.table("tool_input"), payload.text("cwd")
        )

    def after_tool(self, call: HookCall, common: Mapping[str, Any]) -> Outcome:
        tool, response = self.tool_call(call.payload), call.payload.table("tool_response")
        content, error = (
            tool_calls.text_of(response, "llmContent"),
            response.table("error").text("message", "type"),
        )
        if tool.kind == "shell" and content.startswith("<untrusted_context>\nCommand moved to background"):
            tool = tool.replace(in_background=True)  # The user can move it there.
        result = tool_calls.result(tool, content, response.get("returnDisplay"), error)
        return Outcome(**common, call=tool if error else tool_calls.with_tasks(tool), **result)

    def turn_end(self, call: HookCall, common: Mapping[str, Any]) -> SessionEnd:
        """The payload has all that was said in the turn, and comes after an interruption or an error too."""
        event = super().turn_end(call, common)
        answer, is_cut_short = transcripts.ending(event.transcript)
        return event if answer is None else event.replace(last_message=answer, is_cut_short=is_cut_short)

    def drops_context(self, call: HookCall) -> bool:
        is_error = bool(call.payload.table("tool_response").get("error"))
        is_after_clear = call.payload.text("source") == "clear"
        return is_error or is_after_clear or self.event_name(call.payload) == "BeforeTool"

    def prints_only_last_answer(self, call: HookCall) -> bool:
        return not _state(call).get(_ATTENDED_KEY)

    def configured_rule_files(self, cwd: str, environ: Mapping[str, str]) -> Sequence[str]:
        from recall_gemini.configuration import context_file_names

        return [f"**/{name}" for name in context_file_names(cwd, environ)]

    def rehearse_ending(self, event: Outcome | SessionEnd) -> Mapping[str, Any]:
        payload = dict(super().rehearse_ending(event))
        if isinstance(event, Outcome):
            payload["tool_response"] = {
                "llmContent": f"Output: {event.output}",
                "returnDisplay": event.output,
            }
        return payload

    def transcript_rows(self, path: str) -> Iterable[Payload]:
        from recall_gemini import sessions

        return sessions.rows_in(path)

    def read_session(self, path: str, row: Payload) -> Iterable[Message | ToolRecord]:
        from recall_gemini import sessions

        return sessions.parts_of(row)

    def may_be_typed(self, row: bytes) -> bool:
        return b'"person"' in row

    def list_transcripts(self, environ: Mapping[str, str]) -> Iterable[tuple[str, str]]:
        from recall_gemini.prompts import history_file

        return (each for each in self.list_sessions(environ) if os.path.exists(history_file(each[0])))

    def list_sessions(self, environ: Mapping[str, str]) -> Iterable[tuple[str, str]]:
        from recall_gemini import sessions

        return sessions.held(environ)

    def session_id(self, path: str) -> str:
        """The file's name has only the start of the id."""
        return Payload.first_row(path).text("sessionId") or super().session_id(path)

    def subagent_transcripts(self, path: str) -> Iterable[str]:
        from recall_gemini import sessions

        return sessions.of_subagents(path)

    def resume_command(self, session: str) -> Sequence[str]:
        return ("gemini", "--resume", session)

    def model_backend(self) -> ModelBackend:
        from recall_gemini.headless import HeadlessGemini

        return HeadlessGemini()

    def installer(self) -> Installer:
        from recall_gemini.installer import GeminiInstaller

        return GeminiInstaller()


def _state(call: HookCall) -> SessionState:
    return call.session_state(call.payload.text("session_id"))
