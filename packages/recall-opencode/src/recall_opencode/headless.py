"""Asking OpenCode's model through `opencode run`, on the user's own login."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Mapping
from pathlib import Path

from recall_core import (
    Finished,
    JsoncPath,
    JsonEdit,
    ModelBackend,
    ModelError,
    ModelRequest,
    Payload,
    RecallError,
)
from recall_opencode import locations
from recall_opencode.settings import MODEL, TIMEOUT_MS

_AGENT = "recall-sealed"
_CONFIG_FILES = ("config.json", "opencode.json", "opencode.jsonc")
_NO_TOOLS = {"*": "deny"}
_OFF = ("PROJECT_CONFIG", "CLAUDE_CODE", "EXTERNAL_SKILLS", "AUTOUPDATE", "AUTOCOMPACT", "LSP_DOWNLOAD")


class HeadlessOpenCode(ModelBackend):
    name = "opencode"
    program = "opencode"

    def complete(self, request: ModelRequest) -> str:
        # OpenCode's default model may be with a provider that this session's words were never meant for.
        model = request.settings.value_of(MODEL) or (request.event and request.event.model)
        # Without a title, it would ask the model for one.
        argv = [self.program, "run", "--pure", "--title", "recall", "--agent", _AGENT, "--format", "json"]
        argv += ["--model", model] if model else []
        variables = {f"OPENCODE_DISABLE_{name}": "1" for name in _OFF} | {
            "OPENCODE_CONFIG_CONTENT": _sealed_config(request),
            "OPENCODE_CONFIG_DIR": request.environ.get("OPENCODE_CONFIG_DIR")
            or _bare_folder(request.scratch),
            "OPENCODE_PERMISSION": json.dumps(_NO_TOOLS),
            "OPENCODE_DB": ":memory:",
        }
        timeout = request.settings.value_of(TIMEOUT_MS)
        return _answer(request.run(argv, timeout, stdin=request.text, variables=variables))


def _answer(finished: Finished) -> str:
    events = []
    for line in finished.stdout.split("\n"):
        with contextlib.suppress(ValueError, TypeError):
            events.append(Payload(json.loads(line)))
    for error in (event.table("error") for event in events if event.text("type") == "error"):
        data = error.table("data")
        is_signed_out = error.text("name") == "ProviderAuthError" or data.get("statusCode") in (401, 403)
        raise ModelError(data.text("message") or error.text("name"), signed_out=is_signed_out)
    finished.answer()  # it raises if OpenCode has failed in another way
    return "".join(event.table("part").text("text") for event in events if event.text("type") == "text")


def _sealed_config(request: ModelRequest) -> str:
    """It is merged over the user's files, so each MCP server must be turned off by its name."""
    try:
        given = Payload(json.loads(request.environ.get("OPENCODE_CONFIG_CONTENT") or "{}"))
        servers = [name for each in (given, *_user_configs(request.environ)) for name in each.table("mcp")]
    except (ValueError, TypeError, RecallError) as error:
        cause = error if isinstance(error, RecallError) else "OPENCODE_CONFIG_CONTENT is not valid JSON."
        raise ModelError(f"OpenCode's MCP servers cannot be turned off: {cause}") from None
    instructions = request.scratch / "instructions.md"
    instructions.write_text(request.instructions, encoding="utf-8")
    agent = {"mode": "primary", "prompt": f"{{file:{instructions.as_posix()}}}", "permission": _NO_TOOLS}
    sealed = {"agent": {_AGENT: agent}, "mcp": {name: {"enabled": False} for name in servers}}
    return json.dumps(
        given | sealed | {"instructions": [], "snapshot": False, "share": "disabled"}, ensure_ascii=False
    )


def _user_configs(environ: Mapping[str, str]) -> list[Payload]:
    home = f"{locations.user_folder(environ)}/.opencode"
    folders = filter(None, (locations.config_folder(environ), home, environ.get("OPENCODE_CONFIG_DIR")))
    files = [f"{each}/{name}" for each in folders for name in _CONFIG_FILES]
    files += filter(None, [environ.get("OPENCODE_CONFIG")])
    return [Payload(JsonEdit.read(JsoncPath(file))) for file in files]


def _bare_folder(scratch: Path) -> str:
    """Make the folder in which OpenCode will look for the user's AGENTS.md, and find none.

    It would install its plugin package there at each call, unless that seems to be done.
    """
    (scratch / "node_modules").mkdir()
    lock = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
    (scratch / "package-lock.json").write_text(json.dumps(lock), encoding="utf-8")
    return str(scratch)
