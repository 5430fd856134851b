"""Where Cursor keeps its MCP servers. It has no adapter, so this small plugin describes it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from recall_core.base.home_path import STORE_FOLDER_VARIABLES
from recall_core.hookspecs import hookimpl
from recall_core.hosts.installer import McpClient, McpConfig, Target


@hookimpl
def register_mcp_clients() -> Sequence[McpClient]:
    return [McpClient(name="cursor", mcp_config=_mcp_config)]


def _mcp_config(target: Target) -> McpConfig:
    # Started from the desktop, Cursor has not seen the shell's variables that say where the store is.
    names = ["RECALL_HOME", *STORE_FOLDER_VARIABLES, *([] if target.is_global else ["RECALL_PROJECT_ID"])]
    variables = {name: target.environ[name] for name in names if target.environ.get(name)}
    return McpConfig(
        path=Path(target.user_folder if target.is_global else target.project.worktree, ".cursor", "mcp.json"),
        keys=["mcpServers"],
        extra={"type": "stdio", **({"env": variables} if variables else {})},
        # It may start a server in the user's folder, whichever project is open.
        root="${workspaceFolder}" if target.is_global else target.project.worktree,
    )
