"""What Claude Code can do."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from recall_claude_code import authorship
from recall_claude_code.decoding import decode
from recall_core import Capabilities, Event, HookCall, JsonReplyRuntime

if TYPE_CHECKING:
    from recall_core import Installer, Message, ModelBackend, Payload, ToolRecord

_MAIN_EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure")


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

    def decode(self, call: HookCall) -> Sequence[Event]:
        return decode(call)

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
