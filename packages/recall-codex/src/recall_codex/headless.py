"""Asking Codex's model through `codex exec`, on the user's own login."""

from __future__ import annotations

import json
import tomllib

from recall_codex import transcripts
from recall_codex.locations import codex_home
from recall_codex.settings import MODEL, TIMEOUT_MS
from recall_core import ModelBackend, ModelError, ModelRequest

# As settings, since `--disable` is fatal for a feature that this release of Codex does not have.
_FEATURES_OFF = (
    *("hooks", "shell_tool", "unified_exec", "shell_snapshot", "apps", "plugins", "multi_agent", "goals"),
    *("view_image", "image_generation", "browser_use", "computer_use", "memories", "sleep_tool"),
    "unbounded_connection_retries",
)
_SEALED: dict[str, object] = {
    **{f"features.{name}": False for name in _FEATURES_OFF},
    "agents.enabled": False,
    "skills.include_instructions": False,
    "include_environment_context": False,
    "web_search": "disabled",
    "approval_policy": "never",
    "project_doc_max_bytes": 0,
    "model_reasoning_effort": "low",
    "notify": [],
}


class HeadlessCodex(ModelBackend):
    name = "codex"
    program = "codex"

    def complete(self, request: ModelRequest) -> str:
        schema, instructions = request.scratch / "schema.json", request.scratch / "instructions.md"
        schema.write_text(json.dumps(request.schema), encoding="utf-8")
        instructions.write_text(request.instructions, encoding="utf-8")
        settings = _SEALED | _model(request) | {"model_instructions_file": str(instructions)}
        overrides = [f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in settings.items()]
        argv = [
            *(self.program, "exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"),
            *(("--output-schema", str(schema)) if request.wants_schema else ()),
            *(word for override in [*overrides, _servers_off(request)] for word in ("-c", override)),
            "-",
        ]
        return request.run(argv, request.settings.value_of(TIMEOUT_MS), stdin=request.text).answer()


def _model(request: ModelRequest) -> dict[str, object]:
    """The session's provider too: one that runs on a local model must not be sent to the default one."""
    event = request.event
    choice = {
        "model": request.settings.value_of(MODEL) or (event and event.model),
        "model_provider": event and transcripts.header_of(event.transcript).text("model_provider"),
    }
    return {name: value for name, value in choice.items() if value}


def _servers_off(request: ModelRequest) -> str:
    """Each must be named, and naming one that is not configured is fatal."""
    config = codex_home(request.environ) / "config.toml"
    try:
        names = tomllib.loads(config.read_text(encoding="utf-8-sig")).get("mcp_servers", {})
    except FileNotFoundError:
        names = {}
    except (OSError, ValueError) as error:
        raise ModelError(f"{config} cannot be read: {error}") from None
    return (
        "mcp_servers={"
        + ",".join(f"{json.dumps(name, ensure_ascii=False)}={{enabled=false}}" for name in names)
        + "}"
    )
