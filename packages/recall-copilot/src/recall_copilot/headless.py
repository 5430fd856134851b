"""Asking Copilot's model through a headless `copilot`, on the user's own login."""

from __future__ import annotations

import json
from pathlib import Path

from recall_copilot import files
from recall_copilot.settings import MODEL, TIMEOUT_MS
from recall_core import ModelBackend, ModelError, ModelRequest, Payload

_SEALED = ("--silent", "--available-tools=none", "--no-custom-instructions", "--disable-builtin-mcps")
_SETTINGS = {"disableAllHooks": True, "remoteExport": False, "ide": {"autoConnect": False}}
#: The files that say who is signed in, and which providers the user has. They are linked, and never read.
_LOGIN = ("config.json", "providers.json")
_FIRST_ANSWER_SECONDS = 60


class HeadlessCopilot(ModelBackend):
    name = "copilot"
    program = "copilot"

    def complete(self, request: ModelRequest) -> str:
        usage = _usage(request)
        model = request.settings.value_of(MODEL) or usage.text("model")
        variables = {
            "COPILOT_HOME": str(_empty_home(request)),
            "COPILOT_PLUGIN_DIR_ONLY": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_ALLOW_ALL": None,
            "COPILOT_PROJECT_DIR": None,
            "CLAUDE_PROJECT_DIR": None,
        }
        if usage.get("isByok"):
            # Copilot hides the provider's variables from hooks. Without them, the text would go to GitHub.
            variables["COPILOT_OFFLINE"] = "true"
        return request.run(
            [self.program, *_SEALED, *([f"--model={model}"] if model else [])],
            request.settings.value_of(TIMEOUT_MS),
            stdin=f"{request.instructions}\n\n{request.text}",
            variables=variables,
        ).answer()


def _empty_home(request: ModelRequest) -> Path:
    """Make a folder for Copilot with none of the user's hooks or servers. The session is saved there too."""
    home = request.link_login(Path(files.home(request.environ)), _LOGIN, into="copilot")
    (home / "settings.json").write_text(json.dumps(_SETTINGS), encoding="utf-8")
    return home


def _usage(request: ModelRequest) -> Payload:
    """Return the session's last record of a model's answer. A first prompt has to wait for one."""
    transcript = request.event.transcript if request.event else None
    if not (transcript and files.is_expected(transcript)):
        return Payload()

    def answers() -> list[Payload]:
        rows = files.recent_rows(transcript, "session.usage_record", "assistant.message")
        return [row.table("data") for row in rows if not row.get("agentId")]

    if not (found := files.awaited(answers, _FIRST_ANSWER_SECONDS)):
        raise ModelError("the session's model has not answered, so it is not known which to ask")
    return next((each.table("usage") for each in reversed(found) if "usage" in each), Payload())
