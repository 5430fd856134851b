"""The `hookSpecificOutput` form of reply, which several hosts take."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from typing import Any

from recall_core.base.events import BeforeTool, Outcome, Prompt, Reply, SessionEnd, SessionStart
from recall_core.base.payload import Payload
from recall_core.base.public import public
from recall_core.base.runtime import HookCall, Response, Runtime


@public("takes_context", "takes_notices")
class JsonReplyRuntime(Runtime):
    """The base for a host that names its event in `hook_event_name`. A subclass only has to decode."""

    #: The events whose reply may carry context. On others it can be an error, or force a model turn.
    takes_context: Collection[str] = ()
    #: The events at which the user sees a `systemMessage`.
    takes_notices: Collection[str] = ()

    def encode(self, call: HookCall, reply: Reply) -> Response:
        event_name = call.payload.text("hook_event_name")
        specific = {}
        if reply.context and event_name in self.takes_context:
            specific["additionalContext"] = reply.context
        output: dict[str, Any] = {"systemMessage": reply.notice} if reply.notice else {}
        if reply.stop and event_name == "Stop":
            output |= {"decision": "block", "reason": reply.stop}
        elif reason := reply.stop or reply.ask:
            decision = "deny" if reply.stop else "ask"
            specific |= {"permissionDecision": decision, "permissionDecisionReason": reason}
        if specific:
            output["hookSpecificOutput"] = {"hookEventName": event_name, **specific}
        return Response(stdout=json.dumps(output, ensure_ascii=False) if output else "")

    def shows_notice(self, call: HookCall) -> bool:
        return call.payload.text("hook_event_name") in self.takes_notices and not call.payload.get("agent_id")

    def rehearse(self, event: SessionStart | Prompt | BeforeTool) -> Mapping[str, Any]:
        common = {"session_id": event.session, "cwd": event.cwd}
        if isinstance(event, Prompt):
            return common | {"hook_event_name": "UserPromptSubmit", "prompt": event.text}
        if isinstance(event, BeforeTool):
            call = {"tool_name": "Bash", "tool_input": {"command": event.call.command}}
            return common | {"hook_event_name": "PreToolUse"} | call
        return common | {"hook_event_name": "SessionStart", "source": "startup"}

    def rehearse_ending(self, event: Outcome | SessionEnd) -> Mapping[str, Any]:
        common = {"session_id": event.session, "cwd": event.cwd}
        if isinstance(event, SessionEnd):
            return common | {"hook_event_name": "Stop", "last_assistant_message": event.last_message}
        call = {"tool_name": "Bash", "tool_input": {"command": event.call.command}}
        return common | {"hook_event_name": "PostToolUse", "tool_response": event.output} | call

    def read_response(self, response: Response) -> Reply:
        try:
            output = Payload(json.loads(response.stdout))
        except (ValueError, TypeError):
            return Reply()
        specific = output.table("hookSpecificOutput")
        reason = specific.text("permissionDecisionReason") or output.text("reason")
        is_ask = specific.get("permissionDecision") == "ask"
        return Reply(
            context=specific.text("additionalContext"),
            notice=output.text("systemMessage"),
            stop="" if is_ask else reason,
            ask=reason if is_ask else "",
        )
