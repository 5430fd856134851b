"""The `recall sync` group."""

from __future__ import annotations

from typing import Annotated

import typer

sync = typer.Typer()
commands = typer.Typer()
commands.add_typer(sync, name="sync", rich_help_panel="Managing memories")

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Projects = Annotated[list[str], typer.Argument(metavar="PROJECT...", help="A project's path, name or id.")]


@sync.callback(invoke_without_command=True)
def sync_now(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """Exchange memories with your other machines, through a private git remote."""
    if not ctx.invoked_subcommand:
        from recall_sync import actions

        actions.sync_now(ctx.obj, as_json=as_json)
    elif as_json:
        ctx.fail(f"Put --json after `{ctx.invoked_subcommand}`.")


@sync.command()
def setup(
    ctx: typer.Context,
    url: Annotated[str, typer.Argument(help="A private git remote that you can push to.")],
    leave_out: Annotated[
        list[str] | None, typer.Option(metavar="PROJECT", help="Keep a project on this machine. Repeatable.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask at a terminal.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Use it even if it is a project's remote.")] = False,
) -> None:
    """Name the remote, and sync now and at the start and end of each session."""
    from recall_sync import actions

    actions.set_up(ctx.obj, url, leave_out or [], asks=not yes, may_be_shared=force)


@sync.command()
def status(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """Show the remote, how the last sync went, and which projects travel."""
    from recall_sync import actions

    actions.show_status(ctx.obj, as_json=as_json)


@sync.command("leave-out")
def leave_out_projects(ctx: typer.Context, projects: Projects) -> None:
    """Keep projects' memories and checkpoints on this machine."""
    from recall_sync import actions

    actions.leave_out(ctx.obj, projects)


@sync.command()
def include(ctx: typer.Context, projects: Projects) -> None:
    """Let projects that were left out travel again."""
    from recall_sync import actions

    actions.include(ctx.obj, projects)


@sync.command()
def off(ctx: typer.Context) -> None:
    """Stop syncing. The memories stay, here and on the remote."""
    from recall_sync import actions

    actions.turn_off(ctx.obj)
