"""The base for hosts whose hooks are modelled on Claude Code's: their payloads, replies and rehearsals."""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from recall_core.base.errors import RecallError
from recall_core.base.events import (
    BeforeTool,
    Event,
    Outcome,
    Prompt,
    Reply,
    SessionEnd,
    SessionStart,
    ToolCall,
)
from recall_core.base.payload import Payload
from recall_core.base.public import public
from recall_core.base.runtime import HookCall, Response, Runtime
from recall_core.hosts.tool_shapes import ToolShape

# Marks a rehearsed prompt as typed. It stands beside the prompt, where nothing in a real one can put it.
_REHEARSED = "recall_rehearsal"
_ANY_TOOL = ToolShape(kind="other")


@public(
    *("decoders", "tools", "last_message_field"),
    *("takes_context", "takes_notices", "nests_reply", "refuses_by_decision"),
    *("event_name", "common_fields", "is_typed", "tool_call"),
    *("session_start", "subagent_start", "prompt", "before_tool", "after_tool", "subagent_end"),
    *("turn_end", "turn_cut_short", "before_compaction", "session_end"),
)
class JsonReplyRuntime(Runtime):
    """The base for a host whose payloads have `hook_event_name`, `session_id`, `tool_name` and so on.

    Fill in the tables, and override a method where the host differs, most often as
    `return super().prompt(call, common).replace(text=...)`. Nearly every host needs `is_typed` and
    `after_tool`. If its fields have other names, override `decode`, and pass on `call.replace(payload=...)`.
    """

    #: For each of the host's events, the method that decodes it: one of those below, or one of your own,
    #: which returns an event or a list of them. Other events are ignored.
    decoders: Mapping[str, str] = {
        "SessionStart": "session_start",
        "UserPromptSubmit": "prompt",
        "PreToolUse": "before_tool",
        "PostToolUse": "after_tool",
        "Stop": "turn_end",
    }
    #: The shell and file tools, by name. Rehearsals use the first shell.
    tools: Mapping[str, ToolShape] = {"Bash": ToolShape(kind="shell", command="command")}
    #: The field that has the agent's last message, at the end of a turn.
    last_message_field = "last_assistant_message"
    #: The events whose reply may carry context. On others it can be an error, or force a model turn.
    takes_context: Collection[str] = ()
    #: The events at which the user sees a `systemMessage`.
    takes_notices: Collection[str] = ()
    #: `additionalContext` and `permissionDecision` go inside `hookSpecificOutput`, not at the top level.
    nests_reply = True
    #: A tool call is refused with `decision` and `reason`, in place of `permissionDecision`.
    refuses_by_decision = False

    def decode(self, call: HookCall) -> Sequence[Event]:
        if not (name := self.event_name(call.payload)):
            raise RecallError("Skipped a payload that has no hook_event_name.")
        if name not in self.decoders:
            return []
        decoded = getattr(self, self.decoders[name])(call, self.common_fields(call))
        return [decoded] if isinstance(decoded, Event) else list(decoded)

    def event_name(self, payload: Payload) -> str:
        """Return the event's name, as `decoders`, `takes_context` and `takes_notices` spell it."""
        return payload.text("hook_event_name")

    def common_fields(self, call: HookCall) -> dict[str, Any]:
        """Return the fields that every `Event` has. Each decoder is given them as `common`."""
        payload = call.payload
        return {
            "session": payload.text("session_id") or call.environ.get(self.session_variable or "", ""),
            "cwd": payload.text("cwd") or os.getcwd(),
            "subagent": payload.text("agent_id") or None,
            "transcript": payload.text("transcript_path") or None,
        }

    def is_typed(self, call: HookCall) -> bool:
        """True only on evidence that a person typed this prompt, such as `call.host_process()` may give.

        It is not asked about a sub-agent's prompt, which is unverified, or a rehearsed one, which is typed.
        """
        return False

    def tool_call(self, payload: Payload) -> ToolCall:
        """Return the call in a payload, as `tools` describes it. Any other tool is of the kind `other`."""
        name = payload.text("tool_name")
        call = self.tools.get(name, _ANY_TOOL).call(name, payload.table("tool_input"), payload.text("cwd"))
        return call.replace(id=payload.text("tool_use_id") or None)

    def session_start(self, call: HookCall, common: Mapping[str, Any]) -> SessionStart:
        source = call.payload.text("source")
        if source == "compact":
            return SessionStart(**common, reason="compact")
        return SessionStart(**common, reason="resume" if source in ("resume", "fork") else "start")

    def subagent_start(self, call: HookCall, common: Mapping[str, Any]) -> SessionStart:
        return SessionStart(**common, reason="subagent")

    def prompt(self, call: HookCall, common: Mapping[str, Any]) -> Prompt:
        payload = call.payload
        is_typed = not common["subagent"] and (payload.get(_REHEARSED) is True or self.is_typed(call))
        return Prompt(
            **common,
            text=payload.text("prompt"),
            author="person" if is_typed else "unverified",
            turn_id=payload.text("prompt_id", "turn_id") or None,
        )

    def before_tool(self, call: HookCall, common: Mapping[str, Any]) -> BeforeTool:
        return BeforeTool(**common, call=self.tool_call(call.payload))

    def after_tool(self, call: HookCall, common: Mapping[str, Any]) -> Outcome:
        """No two hosts report a result alike, so replace its `status`, `output` and `exit_code`."""
        output = call.payload.text("tool_response")
        return Outcome(**common, call=self.tool_call(call.payload), status="unknown", output=output)

    def subagent_end(self, call: HookCall, common: Mapping[str, Any]) -> Outcome:
        run = ToolCall(kind="subagent", name=call.payload.text("agent_type"), id=common["subagent"])
        output = call.payload.text(self.last_message_field)
        return Outcome(**common, call=run, status="unknown", output=output)

    def turn_end(self, call: HookCall, common: Mapping[str, Any]) -> SessionEnd:
        return SessionEnd(**common, reason="turn", last_message=call.payload.text(self.last_message_field))

    def turn_cut_short(self, call: HookCall, common: Mapping[str, Any]) -> SessionEnd:
        return SessionEnd(**common, reason="turn", is_cut_short=True)

    def before_compaction(self, call: HookCall, common: Mapping[str, Any]) -> SessionEnd:
        return SessionEnd(**common, reason="compact")

    def session_end(self, call: HookCall, common: Mapping[str, Any]) -> SessionEnd:
        return SessionEnd(**common, reason="exit")

    def encode(self, call: HookCall, reply: Reply) -> Response:
        event_name = self.event_name(call.payload)
        specific = {}
        if reply.context and event_name in self.takes_context:
            specific["additionalContext"] = reply.context
        output: dict[str, Any] = {"systemMessage": reply.notice} if reply.notice else {}
        reason, decision = reply.stop or reply.ask, "deny" if reply.stop else "ask"
        if reply.stop and self.decoders.get(event_name) == "turn_end":
            output |= {"decision": "block", "reason": reason}
        elif reason and self.refuses_by_decision:
            output |= {"decision": decision, "reason": reason}
        elif reason:
            specific |= {"permissionDecision": decision, "permissionDecisionReason": reason}
        if specific and self.nests_reply:
            output["hookSpecificOutput"] = {"hookEventName": event_name, **specific}
        else:
            output |= specific
        return Response(stdout=json.dumps(output, ensure_ascii=False) if output else "")

    def shows_notice(self, call: HookCall) -> bool:
        return self.event_name(call.payload) in self.takes_notices and not call.payload.get("agent_id")

    def read_response(self, response: Response) -> Reply:
        output = Payload.parse(response.stdout)
        specific = output.table("hookSpecificOutput") if self.nests_reply else output
        reason = specific.text("permissionDecisionReason") or output.text("reason")
        is_ask = "ask" in (specific.get("permissionDecision"), output.get("decision"))
        return Reply(
            context=specific.text("additionalContext"),
            notice=output.text("systemMessage"),
            stop="" if is_ask else reason,
            ask=reason if is_ask else "",
        )

    def rehearse(self, event: SessionStart | Prompt | BeforeTool) -> Mapping[str, Any]:
        if isinstance(event, Prompt):
            fields = {"prompt": event.text, _REHEARSED: event.author == "person"}
            return self._rehearsed("prompt", event) | fields
        if isinstance(event, BeforeTool):
            return self._rehearsed("before_tool", event) | self._shell_call(event.call.command)
        return self._rehearsed("session_start", event) | {"source": "startup"}

    def rehearse_ending(self, event: Outcome | SessionEnd) -> Mapping[str, Any]:
        if isinstance(event, SessionEnd):
            return self._rehearsed("turn_end", event) | {self.last_message_field: event.last_message}
        call = self._shell_call(event.call.command)
        return self._rehearsed("after_tool", event) | call | {"tool_response": event.output}

    def _rehearsed(self, decoder: str, event: Event) -> dict[str, Any]:
        """Return the common fields of a payload of the host's first event that has this decoder."""
        name = next((name for name, each in self.decoders.items() if each == decoder), "")
        return {"session_id": event.session, "cwd": event.cwd, "hook_event_name": name}

    def _shell_call(self, command: str) -> dict[str, Any]:
        name, shell = next((name, tool) for name, tool in self.tools.items() if tool.kind == "shell")
        argument = shell.command if isinstance(shell.command, str) else shell.command[0]
        return {"tool_name": name, "tool_input": {argument: command}}
