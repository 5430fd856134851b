"""What Kiro can do, and the form in which it takes a reply."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from recall_core import (
    BeforeTool,
    Capabilities,
    Event,
    HookCall,
    Outcome,
    Prompt,
    Reply,
    Response,
    Runtime,
    SessionEnd,
    SessionStart,
)
from recall_kiro import gaps, tools
from recall_kiro.decoding import decode, is_v3_stop, session_of

if TYPE_CHECKING:
    from recall_core import Installer, Message, ModelBackend, Payload, ToolRecord


class Kiro(Runtime):
    name = "kiro"
    title = "Kiro"
    capabilities = Capabilities(
        context_limit=3000,
        stops_tool_calls=True,
        reports_compaction=True,
        continues_turns=True,
        rule_files=("AGENTS.md", ".kiro/steering/**/*.md"),
    )
    refuses_by_exit_code = True
    agent_variables = ("KIRO_SESSION_ID",)
    session_variable = "KIRO_SESSION_ID"

    def decode(self, call: HookCall) -> Sequence[Event]:
        return decode(call)

    def encode(self, call: HookCall, reply: Reply) -> Response:
        if reply.stop and is_v3_stop(call.payload):
            return Response(
                stdout=json.dumps({"decision": "block", "reason": reply.stop}, ensure_ascii=False)
            )
        if reply.stop:
            gaps.cancel_result(call.session_state(session_of(call)), tools.tool_call(call.payload))
            return Response(stderr=reply.stop[: self.capabilities.context_limit], exit_code=2)
        return Response(stdout=reply.context)

    def can_continue(self, call: HookCall) -> bool:
        return is_v3_stop(call.payload)

    def read_response(self, response: Response) -> Reply:
        if response.stdout.startswith('{"decision": "block"'):
            return Reply(stop=json.loads(response.stdout)["reason"])
        return super().read_response(response)

    def rehearse(self, event: SessionStart | Prompt | BeforeTool) -> Mapping[str, Any]:
        common = {"session_id": f"sess_{event.session}", "cwd": event.cwd}
        if isinstance(event, Prompt):
            return common | {"hook_event_name": "UserPromptSubmit", "prompt": event.text}
        if isinstance(event, BeforeTool):
            call = {"tool_name": "execute_bash", "tool_input": {"command": event.call.command}}
            return common | {"hook_event_name": "PreToolUse"} | call
        return common | {"hook_event_name": "SessionStart"}

    def rehearse_ending(self, event: Outcome | SessionEnd) -> Mapping[str, Any]:
        common = {"session_id": f"sess_{event.session}", "cwd": event.cwd}
        if isinstance(event, SessionEnd):
            return common | {"hook_event_name": "Stop", "assistant_response": event.last_message}
        call = {"tool_name": "execute_bash", "tool_input": {"command": event.call.command}}
        result = f"Output:\n{event.output}\n\nExit Code: 0"
        return common | {"hook_event_name": "PostToolUse", "tool_response": result} | call

    def read_transcript(self, path: str, rows: Iterable[Payload]) -> Iterable[Message]:
        from recall_kiro.transcripts import messages_in

        return messages_in(rows)

    def may_be_typed(self, row: bytes) -> bool:
        return b'"user"' in row or b'"Prompt"' in row

    def list_transcripts(self, environ: Mapping[str, str]) -> Iterable[tuple[str, str]]:
        from recall_kiro.transcripts import held

        return held(environ)

    def read_session(self, path: str, row: Payload) -> Iterable[Message | ToolRecord]:
        from recall_kiro.sessions import parts_of

        return parts_of(row)

    def session_id(self, path: str) -> str:
        from recall_kiro.sessions import id_of

        return id_of(path)

    def resume_command(self, session: str) -> Sequence[str]:
        return ("kiro-cli", "chat", "--resume-id", session)

    def model_backend(self) -> ModelBackend:
        from recall_kiro.headless import HeadlessKiro

        return HeadlessKiro()

    def installer(self) -> Installer:
        from recall_kiro.installer import KiroInstaller

        return KiroInstaller()
