"""Asking Claude Code's model through `claude -p`, on the user's own login."""

from __future__ import annotations

import json

from recall_claude_code.settings import MODEL, TIMEOUT_MS
from recall_core import ModelBackend, ModelError, ModelRequest, Payload

# Safe mode drops hooks, CLAUDE.md and native memory and keeps every kind of login, which `--bare` does not.
_SEALED = ("--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence")
_OF_THE_SESSION = (
    *("CLAUDE_PROJECT_DIR", "CLAUDE_PID", "CLAUDE_ENV_FILE"),
    *("CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ATTENDED", "CLAUDE_CODE_SSE_PORT"),
)


class HeadlessClaudeCode(ModelBackend):
    name = "claude-code"
    program = "claude"

    def complete(self, request: ModelRequest) -> str:
        argv = [
            *(self.program, "-p", *_SEALED, "--output-format", "json", "--effort", "low"),
            f"--model={request.settings.value_of(MODEL)}",
            *("--system-prompt", request.instructions),
            *(("--json-schema", json.dumps(request.schema)) if request.wants_schema else ()),
        ]
        variables = dict.fromkeys(_OF_THE_SESSION) | {"CLAUDE_CODE_MAX_RETRIES": "1"}
        done = request.run(
            argv, request.settings.value_of(TIMEOUT_MS), stdin=request.text, variables=variables
        )
        try:
            result = Payload(json.loads(done.stdout))
        except (ValueError, TypeError):
            return done.answer()
        if result.text("subtype") == "error_max_structured_output_retries":
            return ""  # the model is there, and answers in the wrong shape
        if result.get("is_error"):  # its subtype may still be "success"
            is_signed_out = result.get("api_error_status") in (401, 403) or "logged in" in result.text(
                "result"
            )
            raise ModelError(result.text("result", "subtype"), signed_out=is_signed_out)
        return (
            json.dumps(result["structured_output"])
            if "structured_output" in result
            else result.text("result")
        )
