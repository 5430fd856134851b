"""What Codex can do."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from recall_codex import transcripts
from recall_codex.decoding import decode
from recall_core import Capabilities, Event, HookCall, JsonReplyRuntime

if TYPE_CHECKING:
    from recall_core import Installer, Message, ModelBackend, Payload, ToolRecord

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

    def decode(self, call: HookCall) -> Sequence[Event]:
        return decode(call)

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
