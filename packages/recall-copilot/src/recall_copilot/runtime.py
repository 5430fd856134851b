"""What Copilot CLI can do, and where its hooks differ from what the kit expects."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from recall_copilot import authorship, files, tool_calls
from recall_copilot.turns import Turn, late_outcomes
from recall_core import (
    Capabilities,
    Event,
    HookCall,
    JsonReplyRuntime,
    Outcome,
    Payload,
    Prompt,
    Reply,
    Response,
    SessionEnd,
    SessionStart,
)

if TYPE_CHECKING:
    from recall_core import Installer, Message, ModelBackend, ToolCall, ToolRecord


DECODERS = {
    "SessionStart": "session_start",
    "SubagentStart": "subagent_start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "PostToolUseFailure": "after_failure",
    "SubagentStop": "subagent_end",
    "Stop": "turn_end",
    "PreCompact": "before_compaction",
    "SessionEnd": "session_end",
}
#: A payload in camel case does not name its event. It is the first of these whose fields it has.
_TELLING_FIELDS = {
    "PostToolUse": ("toolName", "toolResult"),
    "PostToolUseFailure": ("toolName", "error"),
    "PreToolUse": ("toolName", "toolArgs"),
    "SubagentStop": ("agentName", "stopReason"),
    "SubagentStart": ("agentName",),
    "Stop": ("stopReason",),
    "UserPromptSubmit": ("prompt",),
    "SessionStart": ("source",),
    "PreCompact": ("trigger",),
    "SessionEnd": ("reason",),
}
# Keys of a session's scratch values.
_ATTENDED, _COMPACTED, _MAIN_SESSION = "attended", "compacted", "main session"


class Copilot(JsonReplyRuntime):
    name = "copilot"
    title = "Copilot CLI"
    capabilities = Capabilities(
        context_limit=10_000,
        advises_tool_calls=True,
        stops_tool_calls=True,
        reports_compaction=True,
        continues_turns=True,
        rule_files=(
            *("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/rules/**/*.md"),
            *(".github/copilot-instructions.md", ".github/instructions/**/*.instructions.md"),
        ),
        follows_imports=True,
    )
    agent_variables = ("COPILOT_AGENT_SESSION_ID", "COPILOT_CLI")
    session_variable = "COPILOT_AGENT_SESSION_ID"
    decoders = DECODERS
    tools = tool_calls.TOOLS
    nests_reply = False
    takes_notices = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")
    takes_context = (*takes_notices[:-1], "PostToolUseFailure", "SubagentStart")

    def event_name(self, payload: Payload) -> str:
        fitting = (name for name, fields in _TELLING_FIELDS.items() if all(map(payload.__contains__, fields)))
        return payload.text("hook_event_name") or (next(fitting, "") if "sessionId" in payload else "")

    def decode(self, call: HookCall) -> Sequence[Event]:
        payload = Payload({_in_snake_case(name): value for name, value in call.payload.items()})
        name = payload["hook_event_name"] = self.event_name(call.payload)
        call = call.replace(payload=payload)
        if not (events := super().decode(call)) or isinstance(events[0], SessionStart):
            return events
        common = self.common_fields(call)
        if name == "Stop" and common["subagent"]:  # SubagentStop follows.
            return []
        if payload.text("reason") == "complete" and Turn(call, common).running:
            return []  # A headless session "ends" while it waits for background work, and then goes on.
        restart = _after_compaction(call, common) if name in self.takes_context else []
        return [*restart, *late_outcomes(call, common, self.tool_call(payload)), *events]

    def common_fields(self, call: HookCall) -> dict[str, Any]:
        """Give a sub-agent's events the main session's id, in place of its own."""
        common = super().common_fields(call)
        if parent := call.payload.text("parent_agent_id"):
            common["session"] = str(call.session_state(parent).get(_MAIN_SESSION, parent))
        common["transcript"] = common["transcript"] or files.transcript_of(common["session"], call.environ)
        return common

    def is_typed(self, call: HookCall) -> bool:
        return authorship.is_attended(call)

    def tool_call(self, payload: Payload) -> ToolCall:
        arguments = payload.get("tool_input", payload.get("tool_args"))
        return tool_calls.tool_call(payload.text("tool_name"), arguments, payload.text("cwd"))

    def session_start(self, call: HookCall, common: Mapping[str, Any]) -> SessionStart:
        call.session_state(common["session"]).set(_ATTENDED, authorship.is_attended(call))
        return super().session_start(call, common)

    def subagent_start(self, call: HookCall, common: Mapping[str, Any]) -> SessionStart:
        # The events of a sub-agent that this one starts will name only this one.
        call.session_state(common["subagent"] or "").set(_MAIN_SESSION, common["session"])
        return super().subagent_start(call, common)

    def prompt(self, call: HookCall, common: Mapping[str, Any]) -> Prompt:
        event = super().prompt(call, common)
        if authorship.is_automatic(event, call):
            return event.replace(author="machine")
        call.session_state(event.session).set(_ATTENDED, event.author == "person")
        is_real = event.author == "person" and "timestamp" in call.payload  # A rehearsed one has none.
        return authorship.as_typed(event, call) if is_real else event

    def after_tool(self, call: HookCall, common: Mapping[str, Any]) -> Outcome:
        tool, text = self.tool_call(call.payload), tool_calls.result_text(call.payload)
        kind = call.payload.table("tool_result").text("result_type", "resultType")
        if kind != "success":
            status: Any = {"failure": "failed", "denied": "interrupted", "rejected": "interrupted"}
            return Outcome(**common, call=tool, status=status.get(kind, "unknown"), output=text)
        if tool.name in tool_calls.READERS:  # Its exit code is an earlier call's.
            return Outcome(**common, call=tool.replace(in_background=True), status="unknown")
        if tool.kind == "shell":
            ending = tool_calls.shell_result(text)
            return Outcome(**common, call=tool.replace(in_background=ending["exit_code"] is None), **ending)
        return Outcome(
            **common, call=tool_calls.with_tasks(tool, common["transcript"]), status="ok", output=text
        )

    def after_failure(self, call: HookCall, common: Mapping[str, Any]) -> Outcome:
        error = call.payload.text("error")
        return Outcome(**common, call=self.tool_call(call.payload), status="failed", output=error)

    def turn_end(self, call: HookCall, common: Mapping[str, Any]) -> SessionEnd:
        event = super().turn_end(call, common)
        turn = Turn(call, common)
        last_message = event.last_message or turn.last_message
        return event.replace(last_message=last_message, has_background_work=bool(turn.running))

    def before_compaction(self, call: HookCall, common: Mapping[str, Any]) -> SessionEnd:
        call.session_state(common["session"]).set(f"{_COMPACTED} {common['subagent']}", True)
        return super().before_compaction(call, common)

    def session_end(self, call: HookCall, common: Mapping[str, Any]) -> SessionEnd:
        return SessionEnd(**common, reason="exit" if call.payload.text("reason") == "user_exit" else "system")

    def encode(self, call: HookCall, reply: Reply) -> Response:
        """Put the notice first, as a line of progress. Copilot shows no `systemMessage`."""
        progress = json.dumps({"type": "progress", "message": reply.notice}) + "\n" if reply.notice else ""
        return Response(stdout=progress + super().encode(call, reply.replace(notice="")).stdout)

    def read_response(self, response: Response) -> Reply:
        progress, _, answer = response.stdout.rpartition("\n")
        notice = Payload.parse(progress).text("message")
        return super().read_response(Response(stdout=answer)).replace(notice=notice)

    def shows_notice(self, call: HookCall) -> bool:
        """Headless, the line would be printed among the agent's answer."""
        return super().shows_notice(call) and self.can_ask(call)

    def can_ask(self, call: HookCall) -> bool:
        session = call.payload.text("parent_agent_id", "session_id", "sessionId")
        return call.session_state(session).get(_ATTENDED) is True

    def prints_only_last_answer(self, call: HookCall) -> bool:
        return not self.can_ask(call)

    def rehearse_ending(self, event: Outcome | SessionEnd) -> Mapping[str, Any]:
        payload = dict(super().rehearse_ending(event))
        if isinstance(event, Outcome):
            text = f"{payload.pop('tool_response')}\n<shellId: 0 completed with exit code 0>"
            payload["tool_result"] = {"result_type": "success", "text_result_for_llm": text}
        return payload

    def read_transcript(self, path: str, rows: Iterable[Payload]) -> Iterable[Message]:
        """A sub-agent's rows are left out."""
        return super().read_transcript(path, (row for row in rows if not row.get("agentId")))

    def may_be_typed(self, row: bytes) -> bool:
        return b'"user.message"' in row or b'"human_response"' in row

    def list_transcripts(self, environ: Mapping[str, str]) -> Iterable[tuple[str, str]]:
        from recall_copilot.transcripts import held

        return held(environ)

    def read_session(self, path: str, row: Payload) -> Iterable[Message | ToolRecord]:
        from recall_copilot.transcripts import parts_of

        return parts_of(path, row)

    def resume_command(self, session: str) -> Sequence[str]:
        return ("copilot", f"--resume={session}")

    def model_backend(self) -> ModelBackend:
        from recall_copilot.headless import HeadlessCopilot

        return HeadlessCopilot()

    def installer(self) -> Installer:
        from recall_copilot.installer import CopilotInstaller

        return CopilotInstaller()


def _in_snake_case(name: str) -> str:
    return "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in name)


def _after_compaction(call: HookCall, common: Mapping[str, Any]) -> list[Event]:
    """Return the start of the new context, if this is its first event. No hook follows a compaction."""
    state, key = call.session_state(common["session"]), f"{_COMPACTED} {common['subagent']}"
    if not state.get(key):
        return []
    state.forget(key)
    return [SessionStart(**common, reason="compact")]
