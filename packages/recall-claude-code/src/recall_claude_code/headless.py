"""Asking Claude Code's model through `claude -p`, on the user's own login."""

from __future__ import annotations

import json
import re

from recall_claude_code.settings import MODEL, TIMEOUT_MS
from recall_core import Finished, ModelBackend, ModelError, ModelRequest, Payload

# Safe mode drops hooks, CLAUDE.md and native memory and keeps every kind of login, which `--bare` does not.
_SEALED = ("--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence")
FIRST_WITH_SAFE_MODE = (2, 1, 169)
VERSION_TIMEOUT_MS = 10_000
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
            if done.exit_code:
                self._check_version(request, done)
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

    def _check_version(self, request: ModelRequest, failed: Finished) -> None:
        """Raise an error that names the version, if this one is too old to make a sealed call."""
        try:
            printed = request.run([self.program, "--version"], VERSION_TIMEOUT_MS).stdout
        except ModelError:
            printed = ""
        found = re.match(r"(\d+)\.(\d+)\.(\d+)", printed)
        if found and tuple(map(int, found.groups())) < FIRST_WITH_SAFE_MODE:
            which = f"Claude Code {found[0]}"
        elif not found and "unknown option '--safe-mode'" in failed.stderr:
            which = "this Claude Code"
        else:
            return
        needed = ".".join(map(str, FIRST_WITH_SAFE_MODE))
        raise ModelError(f"{which} is too old: --safe-mode needs {needed} or later. Run `claude update`")
