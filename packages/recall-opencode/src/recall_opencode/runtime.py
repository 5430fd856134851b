"""What OpenCode can do, and where its parts are."""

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

if TYPE_CHECKING:
    from recall_core import Installer, Message, ModelBackend, ToolRecord


class OpenCode(ExtensionRuntime):
    name = "opencode"
    title = "OpenCode"
    capabilities = Capabilities(
        context_limit=30_000,  # it has no cap of its own, and the briefing goes with every request
        advises_tool_calls=True,
        stops_tool_calls=True,
        reports_compaction=True,
        continues_turns=True,
        rule_files=("AGENTS.md",),
        fallback_rule_files=("CLAUDE.md",),
    )
    agent_variables = ("OPENCODE", "OPENCODE_PID")
    session_variable = "OPENCODE_SESSION_ID"  # the plugin sets it

    def decode(self, call: HookCall) -> Sequence[Event]:
        from recall_opencode.decoding import decode

        return decode(call)

    def shows_notice(self, call: HookCall) -> bool:
        return bool(call.payload.get("hasUI")) and call.payload.text("type") != "dispose"

    def can_continue(self, call: HookCall) -> bool:
        """A turn has ended before a plugin hears of it, and `opencode run` then exits."""
        return not call.payload.get("isRun")

    def prints_only_last_answer(self, call: HookCall) -> bool:
        return not call.payload.get("hasUI", True)

    def rehearse(self, event: SessionStart | Prompt | BeforeTool) -> Mapping[str, Any]:
        if isinstance(event, Prompt):
            mark = {"recall": {"typed": event.text}} if event.author == "person" else {}
            return _hook(event, {}, {"parts": [{"type": "text", "text": event.text, "metadata": mark}]})
        if isinstance(event, BeforeTool):
            return _hook(event, {"tool": "bash"}, {"args": {"command": event.call.command}})
        return _event(event, "session.created")

    def rehearse_ending(self, event: Outcome | SessionEnd) -> Mapping[str, Any]:
        if isinstance(event, SessionEnd):
            return _event(event, "session.idle") | {"answer": {"text": event.last_message, "finish": "stop"}}
        call = {"tool": "bash", "args": {"command": event.call.command}}
        return _hook(event, call, {"output": event.output, "metadata": {"exit": 0}})

    def list_transcripts(self, environ: Mapping[str, str]) -> Iterable[tuple[str, str]]:
        from recall_opencode.sessions import held

        return held(environ, with_headless=False)

    def list_sessions(self, environ: Mapping[str, str]) -> Iterable[tuple[str, str]]:
        from recall_opencode.sessions import held

        return held(environ, with_headless=True)

    def subagent_transcripts(self, path: str) -> Iterable[str]:
        from recall_opencode.sessions import children_of

        return children_of(path)

    def transcript_rows(self, path: str) -> Iterable[Mapping[str, Any]]:
        from recall_opencode.sessions import rows_of

        return rows_of(path)

    def transcript_version(self, path: str) -> tuple[float, int]:
        from recall_opencode.sessions import version_of

        return version_of(path)

    def may_be_typed(self, row: bytes) -> bool:
        return b'"user"' in row

    def read_session(self, path: str, row: Payload) -> Iterable[Message | ToolRecord]:
        from recall_opencode.sessions import parts_of

        return parts_of(row)

    def resume_command(self, session: str) -> Sequence[str]:
        return ("opencode", "--session", session)

    def model_backend(self) -> ModelBackend:
        from recall_opencode.headless import HeadlessOpenCode

        return HeadlessOpenCode()

    def installer(self) -> Installer:
        from recall_opencode.installer import OpenCodeInstaller

        return OpenCodeInstaller()


def _hook(event: Event, given: dict[str, Any], output: dict[str, Any]) -> dict[str, Any]:
    return {"input": {"sessionID": event.session, **given}, "output": output, "cwd": event.cwd, "hasUI": True}


def _event(event: Event, kind: str) -> dict[str, Any]:
    return {"type": kind, "properties": {"sessionID": event.session}, "cwd": event.cwd, "hasUI": True}
