"""The MCP server: each plugin's tools, and claude-recall's resources and prompts."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

from importlib_metadata import version
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from recall_core import tool_calling
from recall_core.app import Recall
from recall_core.errors import RecallError
from recall_core.mcp_server.prompts import add_prompts
from recall_core.mcp_server.resources import Views, add_resources
from recall_core.tools import Tool

INSTRUCTIONS = (
    "Recall is the user's memory across sessions. If you have not been given <recall-notes>, call "
    "load_rules before you act. Use search_memory for earlier decisions and fixes. Ask the user before you "
    "store on your own initiative. Cite a rule that you apply as (applied from memory: ...)."
)


def build_server(recall: Recall) -> MCPServer:
    server = MCPServer(
        "recall", version=version("recall-core"), instructions=INSTRUCTIONS, log_level="WARNING"
    )
    for tool in recall.tools.values():
        with recall.plugins.isolated(tool.name, "register_tools"):
            server.add_tool(
                _handler(recall, tool),
                name=tool.name,
                description=tool.description,
                structured_output=False,
                annotations=ToolAnnotations(
                    read_only_hint=tool.read_only,
                    destructive_hint=tool.destructive,
                    idempotent_hint=tool.idempotent,
                    open_world_hint=False,
                ),
            )
    views = Views(recall.environ)
    add_resources(server, views)
    add_prompts(server, views)
    return server


def _handler(recall: Recall, tool: Tool) -> Callable[..., str]:
    def handle(**arguments: Any) -> str:
        try:
            return tool_calling.call(recall.environ, tool, arguments)
        except RecallError as error:
            raise ToolError(str(error)) from None

    # The SDK reads the schema from the signature.
    signature = inspect.Signature(tool_calling.parameters_of(tool), return_annotation=str)
    handle.__signature__ = signature  # type: ignore[attr-defined]
    handle.__name__ = tool.name
    return handle
