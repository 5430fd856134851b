"""Running one `recall` command from within another, as `recall setup` does with what it offers."""

from typing import cast

import typer
from typer.core import TyperGroup


def has_command(ctx: typer.Context, name: str) -> bool:
    """True if core or a plugin that is turned on provides this command."""
    return name in cast(TyperGroup, ctx.find_root().command).commands


def run_command(ctx: typer.Context, name: str, *arguments: str) -> None:
    """Run a command in this process, with the same handle on Recall."""
    root = ctx.find_root()
    command = cast(TyperGroup, root.command).commands[name]
    with command.make_context(name, list(arguments), parent=root) as context:
        command.invoke(context)
