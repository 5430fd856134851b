"""What Codex can do, and where its hooks differ from what the kit expects."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from recall_codex import tool_calls, transcripts
from recall_core import Capabilities, HookCall, JsonReplyRuntime, Outcome, SessionEnd

if TYPE_CHECKING:
    from recall_core import Installer, Message, ModelBackend, Payload, ToolCall, ToolRecord

_DECODERS = {
    "SessionStart": "session_start",
    "SubagentStart": "subagent_start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "SubagentStop": "subagent_end",
    "Stop": "turn_end",
    "Interrupt": "turn_cut_short",
    "PreCompact": "before_compaction",
    "SessionEnd": "session_end",  # Its reason is always "other", whoever ended it.
}
_FOLDER_KEY = "codex folder"
_MAIN_EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse")


class Codex(JsonReplyRuntime):
    name = "codex"
    title = "Codex"
    # Past about 2,500 tokens, Codex cuts out the middle.
    capabilities = Capabilities(
        context_limit=9_600,
        advises_tool_calls=True,
        stops_tool_calls=True,
        reports_compaction=True,
        continues_turns=True,
        rule_files=("AGENTS.override.md|AGENTS.md",),
    )
    agent_variables = ("CODEX_THREAD_ID", "CODEX_SESSION_ID")
    session_variable = "CODEX_SESSION_ID"
    takes_context = (*_MAIN_EVENTS, "SubagentStart")
    takes_notices = (*_MAIN_EVENTS, "Stop")
    decoders = _DECODERS

    def common_fields(self, call: HookCall) -> dict[str, Any]:
        common = super().common_fields(call)
        state = call.session_state(common["session"])
        if call.payload.text("tool_name") == "Bash":  # `cwd` is then the command's own folder
            common["cwd"] = state.get(_FOLDER_KEY, common["cwd"])
        elif self.event_name(call.payload) == "SessionStart":
            state.set(_FOLDER_KEY, common["cwd"])
        return common | {"model": call.payload.text("model") or None}

    def is_typed(self, call: HookCall) -> bool:
        return transcripts.is_attended(call.payload)

    def tool_call(self, payload: Payload) -> ToolCall:
        return tool_calls.tool_call(payload)

    def after_tool(self, call: HookCall, common: Mapping[str, Any]) -> Outcome:
        finished = tool_calls.finished_call(call.payload)
        return Outcome(**common, call=finished, **tool_calls.result(call.payload, finished))

    def turn_end(self, call: HookCall, common: Mapping[str, Any]) -> SessionEnd:
        is_busy = transcripts.has_running_command(common["transcript"], call.payload.text("turn_id"))
        return super().turn_end(call, common).replace(has_background_work=is_busy)

    def prints_only_last_answer(self, call: HookCall) -> bool:
        return not transcripts.is_attended(call.payload)

    def read_transcript(self, path: str, rows: Iterable[Payload]) -> Iterable[Message]:
        return transcripts.messages_in(path, rows)

    def may_be_typed(self, row: bytes) -> bool:
        return b'"UserMessage"' in row

    def list_transcripts(self, environ: Mapping[str, str]) -> Iterable[tuple[str, str]]:
        return transcripts.held(environ)

    def read_session(self, path: str, row: Payload) -> Iterable[Message | ToolRecord]:
        from recall_codex.sessions import parts_of

        return parts_of(path, row)

    def list_sessions(self, environ: Mapping[str, str]) -> Iterable[tuple[str, str]]:
        return transcripts.held(environ, with_headless=True)

    def session_id(self, path: str) -> str:
        return transcripts.header_of(path).text("id") or super().session_id(path)

    def resume_command(self, session: str) -> Sequence[str]:
        return ("codex", "resume", session)

    def model_backend(self) -> ModelBackend:
        from recall_codex.headless import HeadlessCodex

        return HeadlessCodex()

    def installer(self) -> Installer:
        from recall_codex.installer import CodexInstaller

        return CodexInstaller()
