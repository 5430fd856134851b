"""`recall config`."""

import json
import os
from typing import TYPE_CHECKING

import typer

from recall_core.app import Recall
from recall_core.contexts import console
from recall_core.contexts.console import SETUP_PANEL, JsonFlag, opened

if TYPE_CHECKING:
    from recall_core.plugin.configuration import Configuration

config = typer.Typer()
commands = typer.Typer()
commands.add_typer(config, name="config", rich_help_panel=SETUP_PANEL)


@config.callback(invoke_without_command=True)
def show(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """Show or change settings."""
    if not ctx.invoked_subcommand:
        list_settings(ctx, as_json)


@config.command("list")
def list_settings(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """Show each setting, its value, and what set it."""
    recall = opened(ctx)
    configuration = _configuration(recall)
    resolved = configuration.resolve(recall.environ)
    for problem in resolved.problems:
        console.warn(problem)
    if as_json:
        console.print_json(resolved.values)
        return
    rows = [
        (
            name,
            _as_text(resolved.values[name]),
            os.path.basename(resolved.sources.get(name, "default")),
            about.help,
        )
        for name, (_, about, _) in configuration.declared.items()
    ]
    console.table(("Setting", "Value", "From", "Meaning"), rows)


@config.command()
def get(ctx: typer.Context, name: str, as_json: JsonFlag = False) -> None:
    """Print one setting's value."""
    recall = opened(ctx)
    configuration = _configuration(recall)
    value = configuration.resolve(recall.environ).values[configuration.name_of(name)]
    console.say(json.dumps(value) if as_json else _as_text(value))


@config.command("set")
def set_value(ctx: typer.Context, name: str, value: str) -> None:
    """Save a setting in config.toml."""
    recall = opened(ctx)
    recall.require_user("change settings")
    configuration = _configuration(recall)
    configuration.set(name, value)
    recall.reopened()  # This renews the snapshot, so that the very next hook has the new value.
    console.say(f"Saved {name} in {recall.home.config}.")
    source = configuration.resolve(recall.environ).sources[configuration.name_of(name)]
    if source != str(recall.home.config):
        console.warn(f"{source} is set here, and wins over the file.")


@config.command()
def unset(ctx: typer.Context, name: str) -> None:
    """Take a setting out of config.toml."""
    recall = opened(ctx)
    recall.require_user("change settings")
    _configuration(recall).unset(name)
    recall.reopened()  # as in `set_value`
    console.say(f"{name} is no longer set in {recall.home.config}.")


@config.command()
def path(ctx: typer.Context) -> None:
    """Print where config.toml is."""
    console.say(str(opened(ctx).home.config))


def _configuration(recall: Recall) -> "Configuration":
    from recall_core.plugin.configuration import Configuration

    return Configuration(recall.home, recall.plugins)


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
