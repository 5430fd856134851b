"""`recall plugins`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.contexts import console
from recall_core.contexts.console import SETUP_PANEL, JsonFlag, opened
from recall_core.hosts.scaffold import write_adapter

plugins = typer.Typer()
commands = typer.Typer()
commands.add_typer(plugins, name="plugins", rich_help_panel=SETUP_PANEL)


@plugins.callback(invoke_without_command=True)
def list_plugins(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """List the installed plugins, their hooks, and any that failed."""
    if ctx.invoked_subcommand:
        return
    rows = plugin_rows(opened(ctx))
    if as_json:
        console.print_json(rows)
        return
    cells = [
        (
            row["name"],
            row["distribution"],
            row["version"],
            row["state"],
            ", ".join(row["errors"] or row["hooks"]),
        )
        for row in rows
    ]
    console.table(("Plugin", "Distribution", "Version", "State", "Hooks or errors"), cells)


@plugins.command()
def new(ctx: typer.Context, name: Annotated[str, typer.Argument(help="The host, such as my-agent.")]) -> None:
    """Write a new adapter package, with tests, in the current folder."""
    taken = [
        *getattr(ctx.find_root().command, "commands", ()),
        *(each.name for each in opened(ctx).plugins.installed),
    ]
    if name in (*taken, "core"):
        raise RecallError(f"There is already a command or plugin named {name}. Choose another name.")
    folder = write_adapter(name, Path())
    python = shlex.quote(sys.executable)  # Even uv's environment has pip, since sqlite-utils requires it.
    console.say(f"Wrote {folder}. To install it beside Recall and test it, run:")
    console.say(f"  {python} -m pip install --editable ./{folder} pytest")
    console.say(f"  {python} -m pytest {folder}")


def plugin_rows(recall: Recall) -> list[dict[str, Any]]:
    from recall_core.plugin.configuration import Configuration

    loaded = recall.plugins.load_all()
    # A clash of names is recorded as a failure only once these are built.
    _ = recall.runtimes, recall.tools, Configuration(recall.home, recall.plugins)
    rows = []
    for plugin in loaded:
        errors = [
            f"{each.stage}: {each.message}" for each in recall.plugins.failures if each.plugin == plugin.name
        ]
        state = "failed" if errors else "loaded"
        if plugin.name in recall.settings.disabled_plugins:
            state = "disabled"
        rows.append(
            {
                "name": plugin.name,
                "distribution": plugin.distribution,
                "version": plugin.version,
                "state": state,
                "hooks": sorted(plugin.hooks or ()),
                "errors": errors,
            }
        )
    return rows
