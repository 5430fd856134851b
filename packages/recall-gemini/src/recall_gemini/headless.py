"""Asking Gemini's model through headless Gemini CLI, on the user's own login."""

from __future__ import annotations

import json
from pathlib import Path

from recall_core import ModelBackend, ModelError, ModelRequest, Payload, write_atomically
from recall_gemini import configuration, sessions
from recall_gemini.settings import MODEL, TIMEOUT_MS

# These are the settings of the folder that the call runs in, and override the user's.
_SEALED = {
    "hooksConfig": {"enabled": False},
    "tools": {"core": [], "discoveryCommand": "", "sandbox": False, "useRipgrep": False},
    "mcp": {"serverCommand": ""},
    "skills": {"enabled": False},
    "ide": {"enabled": False},
    "experimental": {"enableAgents": False, "autoMemory": False},
    "general": {"maxAttempts": 2, "checkpointing": {"enabled": False}},
    "model": {"maxSessionTurns": 1, "skipNextSpeakerCheck": True},
    "context": {
        "includeDirectoryTree": False,
        "loadMemoryFromIncludeDirectories": False,
        "memoryBoundaryMarkers": [],
    },
}
# These paths start at the user's folder.
_FOR_SIGNING_IN = ("settings.json", ".env", "../.env", "gemini-credentials.json")
_OF_THE_SESSION = (
    "GEMINI_PROJECT_DIR",
    "GEMINI_CWD",
    "GEMINI_PLANS_DIR",
    "GEMINI_SESSION_ID",
    "GEMINI_WRITE_SYSTEM_MD",
)
_SIGNED_OUT = (41, 401, 403)


class HeadlessGemini(ModelBackend):
    name = "gemini"
    program = "gemini"

    def complete(self, request: ModelRequest) -> str:
        instructions = request.scratch / "instructions.md"
        instructions.write_text(request.instructions, encoding="utf-8")
        write_atomically(configuration.settings_in(request.folder / ".gemini"), json.dumps(_SEALED).encode())
        argv = [
            *(self.program, f"--model={request.settings.value_of(MODEL)}", "--output-format", "json"),
            *("--extensions", "none", "--allowed-mcp-server-names", "none"),
        ]
        variables = dict.fromkeys(_OF_THE_SESSION) | {
            "GEMINI_CLI_HOME": str(_home_for(request)),
            "GEMINI_CLI_TRUST_WORKSPACE": "true",  # Recall's own folder
            "GEMINI_CLI_NO_RELAUNCH": "true",
            "GEMINI_SANDBOX": "false",
            "GEMINI_SYSTEM_MD": str(instructions),
            "NO_BROWSER": "true",
            "TMPDIR": str(request.scratch),  # A failed call leaves a report there, with the whole question.
        }
        try:
            done = request.run(
                argv, request.settings.value_of(TIMEOUT_MS), stdin=request.text, variables=variables
            )
        finally:
            sessions.remove_model_calls(request.environ)
        result = _result_in(done.stdout) or _result_in(done.stderr)
        if error := result.table("error"):
            is_signed_out = error.get("code") in _SIGNED_OUT or "API_KEY_INVALID" in error.text("message")
            raise ModelError(error.text("message", "type"), signed_out=is_signed_out)
        return result.text("response") if result else done.answer()


def _home_for(request: ModelRequest) -> Path:
    """Return a home that lasts for one call and links to the user's key, or else the user's own.

    No option leaves out the user's GEMINI.md, or keeps the session from being saved. But a Google login is
    renewed by replacing its file, which would turn a link into a copy and leave the user the old token.
    """
    own = configuration.user_folder(request.environ).absolute()
    if (own / "oauth_creds.json").exists():
        return own.parent
    return request.link_login(own, _FOR_SIGNING_IN, into=".gemini").parent


def _result_in(output: str) -> Payload:
    """Return the JSON object that ends the output, after any warnings."""
    return Payload.parse(output[output.rfind("\n{\n") + 1 :])
