"""What Pi can do, and where its parts are."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from recall_core import (
    BeforeTool,
    Capabilities,
    Event,
    ExtensionRuntime,
    HookCall,
    Outcome,
    Payload,
    Prompt,
    SessionEnd,
    SessionStart,
)
from recall_pi.decoding import decode

if TYPE_CHECKING:
    from recall_core import Installer, Message, ModelBackend, ToolRecord


class Pi(ExtensionRuntime):
    name = "pi"
    title = "Pi"
    # Pi has no cap of its own; this one only keeps a runaway plugin in bounds.
    capabilities = Capabilities(
        context_limit=100_000,
        advises_tool_calls=True,
        stops_tool_calls=True,
        reports_compaction=True,
        continues_turns=True,
        rule_files=("AGENTS.override.md|AGENTS.md|CLAUDE.md",),  # 0.73 does not know the first
    )
    agent_variables = ("PI_CODING_AGENT",)
    session_variable = "PI_SESSION_ID"

    def decode(self, call: HookCall) -> Sequence[Event]:
        return decode(call)

    def shows_notice(self, call: HookCall) -> bool:
        return bool(call.payload.get("hasUI")) and call.payload.text("type") != "session_shutdown"

    def can_ask(self, call: HookCall) -> bool:
        return bool(call.payload.get("hasUI"))

    def can_continue(self, call: HookCall) -> bool:
        """The extension says so. One that an earlier release installed cannot, and says nothing."""
        return call.payload.get("canContinue") is True

    def prints_only_last_answer(self, call: HookCall) -> bool:
        return not call.payload.get("hasUI", True)

    def rehearse(self, event: SessionStart | Prompt | BeforeTool) -> Mapping[str, Any]:
        common = {"sessionId": event.session, "cwd": event.cwd, "hasUI": True}
        if isinstance(event, Prompt):
            return common | {"type": "input", "text": event.text, "source": "interactive"}
        if isinstance(event, BeforeTool):
            return common | {
                "type": "tool_call",
                "toolName": "bash",
                "input": {"command": event.call.command},
            }
        return common | {"type": "session_start", "reason": "startup"}

    def rehearse_ending(self, event: Outcome | SessionEnd) -> Mapping[str, Any]:
        common = {"sessionId": event.session, "cwd": event.cwd, "hasUI": True}
        if isinstance(event, SessionEnd):
            answer = {"role": "assistant", "content": event.last_message}
            return common | {"type": "agent_end", "messages": [answer], "canContinue": True}
        call = {"toolName": "bash", "input": {"command": event.call.command}}
        return common | {"type": "tool_result", "content": event.output} | call

    def read_transcript(self, path: str, rows: Iterable[Payload]) -> Iterable[Message]:
        from recall_pi.transcripts import messages_in

        return messages_in(rows)

    def may_be_typed(self, row: bytes) -> bool:
        return b'"user"' in row

    def list_transcripts(self, environ: Mapping[str, str]) -> Iterable[tuple[str, str]]:
        from recall_pi.transcripts import held

        return held(environ)

    def read_session(self, path: str, row: Payload) -> Iterable[Message | ToolRecord]:
        from recall_pi.sessions import parts_of

        return parts_of(row)

    def session_id(self, path: str) -> str:
        return Payload.first_row(path).text("id") or super().session_id(path)

    def resume_command(self, session: str) -> Sequence[str]:
        return ("pi", "--session", session)

    def model_backend(self) -> ModelBackend:
        from recall_pi.headless import HeadlessPi

        return HeadlessPi()

    def installer(self) -> Installer:
        from recall_pi.installer import PiInstaller

        return PiInstaller()
