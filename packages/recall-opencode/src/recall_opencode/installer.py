"""Wiring OpenCode from the user's folder: it would fill a project's `.opencode` with packages of its own."""

from __future__ import annotations

import shutil
from collections.abc import Mapping
from importlib import resources
from pathlib import Path

from recall_core import Extension, ExtensionInstaller, JsoncPath, McpConfig, Target
from recall_opencode.locations import config_folder


class OpenCodeInstaller(ExtensionInstaller):
    def is_present(self, target: Target) -> bool:
        on_path = shutil.which("opencode", path=target.environ.get("PATH", ""))
        return bool(on_path) or Path(config_folder(target.environ)).is_dir()

    def own_folder(self, environ: Mapping[str, str]) -> Path:
        return Path(config_folder(environ), "recall")

    def extension(self, target: Target) -> Extension:
        source = resources.files("recall_opencode").joinpath("plugin.js").read_text(encoding="utf-8")
        path = Path(config_folder(target.environ), "plugins", "recall.js")
        return Extension(path, target, source, {"skills": self.own_folder(target.environ) / "skills"})

    def mcp_config(self, target: Target) -> McpConfig:
        """OpenCode merges this file with an `opencode.jsonc` beside it."""
        folder = config_folder(target.environ) if target.is_global else target.project.worktree
        return McpConfig(
            path=JsoncPath(folder, "opencode.json"),
            keys=["mcp"],
            extra={"type": "local"},
            lists_command=True,
            added_by_client=["$schema"],
        )

    def next_step(self, target: Target) -> str:
        if Path(config_folder(target.environ), "node_modules").is_dir():
            return "Start OpenCode here, or restart it."
        return (
            "Start OpenCode here. Before it loads any plugin, it fetches a package from npm; "
            "offline, set npm_config_offline=true so that it does not wait a minute for that."
        )
