"""An agent's session, played against the hook's own dispatch in this process."""

import json
from itertools import count

from recall_core import BeforeTool, Payload, Prompt, Reply, SessionEnd, SessionStart, ToolCall, journal
from recall_core.apply import work
from recall_core.hook.dispatch import Dispatch
from recall_core.hook.request import new_id

_ids = count()


class Agent:
    """No worker starts by itself: `settle` does its work."""

    def __init__(self, sandbox, host="claude-code", session="one", **variables):
        self._sandbox, self._host, self._variables = sandbox, host, variables
        self._place = {"session": session, "cwd": str(sandbox.project)}
        self._runtime = sandbox.open().runtime(host)

    def send(self, payload):
        problems = []
        recall = self._sandbox.open(**self._variables)
        dispatch = Dispatch(
            recall, self._host, "", new_id(), Payload(json.loads(json.dumps(payload))), problems.append
        )
        dispatch.record()
        dispatch.decide()
        dispatch.consult()
        response = dispatch.answer()
        dispatch.finish(was_delivered=True)
        assert (problems, recall.plugins.failures) == ([], [])
        return self._runtime.read_response(response) if response.stdout or response.stderr else Reply()

    def starts(self, **fields):
        return self.send(self._runtime.rehearse(SessionStart(**self._place)) | fields)

    def hears(self, text, **fields):
        return self.send(self._runtime.rehearse(Prompt(**self._place, text=text)) | fields)

    def tries(self, command, **fields):
        call = ToolCall(kind="shell", name="shell", command=command)
        return self.send(self._runtime.rehearse(BeforeTool(**self._place, call=call)) | fields)

    def stops(self, answer, **fields):
        end = SessionEnd(**self._place, reason="turn", last_message=answer)
        return self.send(self._runtime.rehearse_ending(end) | fields)

    def uses(self, tool, **arguments):
        """In the form of Claude Code and Codex, as are the methods below."""
        return self.tries("", tool_name=tool, tool_input=arguments)

    def runs(self, command, exit_code=0, output=""):
        """Returns the replies before and after."""
        call = {"tool_use_id": f"call {next(_ids)}"}
        before = self.tries(command, **call)
        if exit_code:
            result = {"hook_event_name": "PostToolUseFailure", "error": f"Exit code {exit_code}\n{output}"}
        else:
            result = {"hook_event_name": "PostToolUse", "tool_response": {"stdout": output}}
        return before, self.tries(command, **call, **result)

    def settle(self):
        recall = self._sandbox.open(**self._variables)
        work(recall, 60)
        assert journal.failed(recall.home) == []
        assert [line.message for line in recall.log.lines() if line.level == "error"] == []
