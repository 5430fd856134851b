"""Starting a server as a host would, to see that it answers."""

import asyncio

from mcp import Client, StdioServerParameters

from recall_core.app import Recall
from recall_core.base.checks import Check
from recall_core.base.text import counted
from recall_core.hosts.installer import executable
from recall_core.log import describe

TIMEOUT_SECONDS = 30


def probe(recall: Recall) -> Check:
    program = str(executable("recall"))
    environ = {**recall.environ, "RECALL_AUTO_CLEANUP": "false"}  # a test must stop nothing
    server = StdioServerParameters(command=program, args=["mcp", "start"], env=environ)
    try:
        tools = asyncio.run(_tools_of(server))
    except Exception as error:  # noqa: BLE001 - the SDK raises groups of whatever went wrong
        cause: BaseException = error
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        detail = f"{program} mcp start did not answer ({describe(cause)}). See `recall doctor`."
        return Check(subject="MCP server", status="fault", detail=detail)
    detail = f"{program} answered, with {counted(len(tools), 'tool')}: {', '.join(tools)}."
    return Check(subject="MCP server", status="ok", detail=detail)


async def _tools_of(server: StdioServerParameters) -> list[str]:
    async with asyncio.timeout(TIMEOUT_SECONDS), Client(server) as client:
        return [tool.name for tool in (await client.list_tools()).tools]
