"""`recall mcp`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from recall_core.app import Recall
from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.text import counted
from recall_core.cli import clients
from recall_core.contexts import console
from recall_core.contexts.console import SETUP_PANEL, DryRunFlag, JsonFlag, opened
from recall_core.mcp_server.resident_keeper import resident
from recall_core.scope import Scope, scoped

if TYPE_CHECKING:
    from recall_core.mcp_server.register import Server

ForceFlag = Annotated[bool, typer.Option("--force", help="Kill, instead of asking to end.")]

_NONE_HERE = "No server is running for this project. An agent starts its own."

mcp = typer.Typer(help="Serve the memory tools to an agent, and manage the servers.", no_args_is_help=True)
commands = typer.Typer()
commands.add_typer(mcp, name="mcp", rich_help_panel=SETUP_PANEL)
mcp.add_typer(clients.mcp_commands)


@mcp.command()
def start(ctx: typer.Context) -> None:
    """Serve MCP on stdin and stdout until stdin closes. A host runs this."""
    with resident(opened(ctx)):  # First, since the session's hooks have begun.
        from recall_core.mcp_server.register import registered

        # Register before the slow import of the SDK, during which the host might die unnoticed.
        with registered(opened(ctx)):
            from recall_core.mcp_server.server import build_server

            build_server(opened(ctx)).run()


@mcp.command("server")
@scoped
def serve_context(scope: Scope) -> None:
    """Serve facts, the code graph and handoffs over MCP, with no tool that writes. A client runs this."""
    from recall_core.mcp_server.register import registered

    recall = scope.recall.reopened(read_only=True)
    with registered(recall, "recall-context"):
        from recall_core.mcp_server.server import build_context_server

        build_context_server(recall).run()


@mcp.command("test")
def probe_server(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """Start a server and list its tools. Exits 1 if it does not answer."""
    from recall_core.mcp_server.probe import probe

    console.report([probe(opened(ctx))], as_json)


@mcp.command()
def status(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """Show this project's running servers."""
    _show(_servers_here(opened(ctx)), as_json, _NONE_HERE)


@mcp.command()
def ps(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """Show every project's running servers."""
    from recall_core.mcp_server.register import running

    _show(running(opened(ctx).home), as_json, "No server is running.")


@mcp.command()
def stop(ctx: typer.Context, force: ForceFlag = False) -> None:
    """Stop this project's servers."""
    recall = opened(ctx)
    recall.require_user("stop servers")
    if servers := _servers_here(recall):
        _stop(servers, force)
    else:
        console.say(_NONE_HERE)


@mcp.command()
def restart(ctx: typer.Context, force: ForceFlag = False) -> None:
    """Stop this project's servers, and say how their agents start them again."""
    stop(ctx, force)
    console.say(
        "A server talks through its agent's pipes, so only the agent can start one: "
        "reconnect it in its list of MCP servers (usually /mcp), or start a new session."
    )


@mcp.command()
def cleanup(
    ctx: typer.Context,
    everything: Annotated[bool, typer.Option("--all", help="Also those that an agent is using.")] = False,
    force: ForceFlag = False,
    dry_run: DryRunFlag = False,
) -> None:
    """Stop the servers, in any project, whose agent is gone."""
    from recall_core.mcp_server.register import running, sweep

    recall = opened(ctx)
    if not dry_run:
        recall.require_user("stop servers")
        if swept := sweep(recall.home):
            console.say(f"Removed {counted(swept, 'record')} of servers that have ended.")
    servers = [server for server in running(recall.home) if everything or server.is_orphan]
    if not servers:
        console.say("No server is running." if everything else "No server has outlived its agent.")
    elif dry_run:
        for server in servers:
            console.say(f"Would stop server {server.process.pid}: {server.project}")
    else:
        _stop(servers, force)


def _servers_here(recall: Recall) -> "list[Server]":
    from recall_core.mcp_server.register import running

    root = recall.project().root
    return [server for server in running(recall.home) if server.project == root]


def _stop(servers: "Sequence[Server]", force: bool) -> None:
    from recall_core.mcp_server import register

    survivors = register.stop(servers, force=force)
    for server in servers:
        if server not in survivors:
            console.say(f"Stopped server {server.process.pid}: {server.project}")
    if survivors:
        raise RecallError(" ".join(_why_it_survives(server, force) for server in survivors))


def _why_it_survives(server: "Server", was_forced: bool) -> str:
    pid = server.process.pid
    if not server.is_verified:
        return f"Process {pid} cannot be proved to be the server, so it was left alone. Close its agent."
    return f"Server {pid} is still running. {'Close its agent.' if was_forced else 'Add --force to kill it.'}"


def _state(server: "Server") -> str:
    if server.is_orphan:
        return "orphaned"
    return "running" if server.is_verified else "unverified"


def _show(servers: "Sequence[Server]", as_json: bool, when_none: str) -> None:
    rows = [
        {
            "pid": server.process.pid,
            "name": server.name,
            "state": _state(server),
            "host": server.host.name,
            "host_pid": server.host.pid,
            "started_at": server.since,
            "project": server.project,
        }
        for server in servers
    ]
    if as_json:
        console.print_json(rows)
    elif rows:
        console.table(
            ("PID", "Name", "State", "Host", "Host's PID", "Started", "Project"),
            [list((row | {"started_at": clock.age(str(row["started_at"]))}).values()) for row in rows],
        )
    else:
        console.say(when_none)
