"""What Claude Code can do, and where its hooks differ from what the kit expects."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from recall_claude_code import authorship, tool_calls
from recall_core import BeforeTool, Capabilities, HookCall, JsonReplyRuntime, Outcome, Prompt, SessionEnd

if TYPE_CHECKING:
    from recall_core import Installer, Message, ModelBackend, Payload, Runtime, ToolCall, ToolRecord


_DECODERS = {
    "SessionStart": "session_start",
    "SubagentStart": "subagent_start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "PostToolUseFailure": "after_failure",
    "PostToolBatch": "after_batch",
    "SubagentStop": "after_subagent",
    "Stop": "turn_end",
    "StopFailure": "turn_cut_short",
    "Interrupt": "turn_cut_short",
    "PreCompact": "before_compaction",
    "SessionEnd": "session_end",
}
_MAIN_EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure")
_ENDED_BY_USER = ("prompt_input_exit", "clear", "logout")
_FINISHED = ("completed", "failed", "killed", "stopped")


class ClaudeCode(JsonReplyRuntime):
    name = "claude-code"
    title = "Claude Code"
    capabilities = Capabilities(
        context_limit=10_000,
        advises_tool_calls=True,
        stops_tool_calls=True,
        reports_compaction=True,
        continues_turns=True,
        rule_files=("**/CLAUDE.md", "**/.claude/CLAUDE.md", "**/CLAUDE.local.md", "**/.claude/rules/**/*.md"),
        fallback_rule_files=("**/AGENTS.md", "**/.claude/AGENTS.md"),  # since 2.1.277
        follows_imports=True,
    )
    agent_variables = ("CLAUDECODE",)
    session_variable = "CLAUDE_CODE_SESSION_ID"
    takes_context = (*_MAIN_EVENTS, "SubagentStart", "PostToolBatch")
    takes_notices = (*_MAIN_EVENTS, "Stop")
    tools = tool_calls.TOOLS
    decoders = _DECODERS

    def true_sender(self, payload: Payload, environ: Mapping[str, str]) -> Runtime | None:
        """Cursor and Copilot run these hooks too. Variables alone prove nothing: children inherit them."""
        is_cursors = "cursor_version" in payload or "conversation_id" in payload
        if not (is_cursors or "timestamp" in payload or "COPILOT_PROJECT_DIR" in environ):
            return None
        from recall_claude_code import guests

        if is_cursors:
            return guests.Cursor()
        return guests.Copilot() if guests.may_be_copilots(payload) else None

    def common_fields(self, call: HookCall) -> dict[str, Any]:
        return super().common_fields(call) | {"launch_folder": call.environ.get("CLAUDE_PROJECT_DIR") or None}

    def is_typed(self, call: HookCall) -> bool:
        return authorship.is_interactive(call) and call.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"

    def tool_call(self, payload: Payload) -> ToolCall:
        return tool_calls.tool_call(payload)

    def prompt(self, call: HookCall, common: Mapping[str, Any]) -> Prompt:
        event = super().prompt(call, common)
        author = "machine" if authorship.is_automatic(event.text, call, event.session) else event.author
        text = authorship.without_pastes(event.text)
        return event.replace(text=text, author=author, is_partial=text != event.text.strip())

    def before_tool(self, call: HookCall, common: Mapping[str, Any]) -> BeforeTool:
        authorship.note_scheduling(call, common["session"])
        return super().before_tool(call, common)

    def after_tool(self, call: HookCall, common: Mapping[str, Any]) -> Outcome:
        payload = call.payload
        return Outcome(**common, call=tool_calls.succeeded_call(payload), **tool_calls.success(payload))

    def after_failure(self, call: HookCall, common: Mapping[str, Any]) -> Outcome:
        return Outcome(**common, call=self.tool_call(call.payload), **tool_calls.failure(call.payload))

    def after_batch(self, call: HookCall, common: Mapping[str, Any]) -> list[Outcome]:
        """Return only the calls that raise no event of their own; the others have been reported already."""
        return [
            Outcome(**common, call=self.tool_call(item), **result)
            for item in call.payload.tables("tool_calls")
            if (result := tool_calls.unreported(item))
        ]

    def after_subagent(self, call: HookCall, common: Mapping[str, Any]) -> list[Outcome]:
        """Leave out compaction's summariser, which has no type."""
        return [self.subagent_end(call, common)] if call.payload.text("agent_type") else []

    def turn_end(self, call: HookCall, common: Mapping[str, Any]) -> SessionEnd:
        authorship.note_schedule(call, common["session"])
        tasks = call.payload.tables("background_tasks")
        is_busy = any(task.text("status") not in _FINISHED for task in tasks)
        return super().turn_end(call, common).replace(has_background_work=is_busy)

    def session_end(self, call: HookCall, common: Mapping[str, Any]) -> SessionEnd:
        is_by_user = call.payload.text("reason") in _ENDED_BY_USER
        return SessionEnd(**common, reason="exit" if is_by_user else "system")

    def can_ask(self, call: HookCall) -> bool:
        """A headless session has nobody to ask, and takes the question for a refusal."""
        return True

    def prints_only_last_answer(self, call: HookCall) -> bool:
        return not authorship.is_interactive(call)

    def read_transcript(self, path: str, rows: Iterable[Payload]) -> Iterable[Message]:
        from recall_claude_code.transcripts import messages_in

        return messages_in(rows)

    def may_be_typed(self, row: bytes) -> bool:
        if b'"human"' in row or b'"userFeedback"' in row:
            return True
        # Older versions name no origin. A headless prompt names none either, but has a source.
        return not (b'"tool_result"' in row or b'"promptSource"' in row) and b'"user"' in row

    def list_transcripts(self, environ: Mapping[str, str]) -> Iterable[tuple[str, str]]:
        from recall_claude_code.transcripts import held

        return held(environ)

    def read_session(self, path: str, row: Payload) -> Iterable[Message | ToolRecord]:
        from recall_claude_code.sessions import parts_of

        return parts_of(row)

    def subagent_transcripts(self, path: str) -> Iterable[str]:
        from recall_claude_code.sessions import of_subagents

        return of_subagents(path)

    def resume_command(self, session: str) -> Sequence[str]:
        return ("claude", "--resume", session)

    def model_backend(self) -> ModelBackend:
        from recall_claude_code.headless import HeadlessClaudeCode

        return HeadlessClaudeCode()

    def installer(self) -> Installer:
        from recall_claude_code.installer import ClaudeCodeInstaller

        return ClaudeCodeInstaller()
