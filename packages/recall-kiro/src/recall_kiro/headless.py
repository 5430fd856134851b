"""Asking Kiro's model through `kiro-cli chat --no-interactive`, on the user's own login."""

from __future__ import annotations

import json
import os
import tempfile

from recall_core import Finished, ModelBackend, ModelError, ModelRequest
from recall_kiro.settings import MODEL, TIMEOUT_MS

AGENT = "recall-bare"
CHECK_TIMEOUT_MS = 10_000
_BARE = {"name": AGENT, "tools": [], "mcpServers": {}, "includeMcpJson": False, "resources": []}


class HeadlessKiro(ModelBackend):
    name = "kiro"
    program = "kiro-cli"

    def complete(self, request: ModelRequest) -> str:
        timeout_ms = request.settings.value_of(TIMEOUT_MS)
        variables = {name: None for name in request.environ if name.startswith("KIRO_TUI_READY_")}

        def ask(*arguments: str) -> Finished:
            return request.run(
                [self.program, *arguments], min(timeout_ms, CHECK_TIMEOUT_MS), variables=variables
            )

        # Signed out, a chat would open a browser and wait for ten minutes.
        if not request.environ.get("KIRO_API_KEY") and ask("whoami").exit_code:
            raise ModelError("run `kiro-cli login`", signed_out=True)
        _write_bare_agent(request)
        argv = [self.program, "chat", "--no-interactive", "--agent", AGENT, "--trust-tools="]
        argv += ["--model", request.settings.value_of(MODEL)]
        # V3 would run the user's own hook files, whatever the agent.
        argv += ["--v2"] if "--v2" in ask("chat", "--help").stdout else []
        prompt = f"{request.instructions}\n\n{request.text}\n"
        return request.run(argv, timeout_ms, stdin=prompt, variables=variables).answer()


def _write_bare_agent(request: ModelRequest) -> None:
    """Before each call: without it, older releases fall back to the default agent, with all its tools."""
    path, content = request.folder / ".kiro" / "agents" / f"{AGENT}.json", json.dumps(_BARE)
    for folder in (path.parent.parent, path.parent):
        folder.mkdir(mode=0o700, exist_ok=True)
    # Whole or not at all, since another session's call may be reading it.
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=request.folder, delete=False) as draft:
        draft.write(content)
    os.replace(draft.name, path)
