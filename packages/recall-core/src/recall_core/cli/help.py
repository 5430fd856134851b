"""`recall --help`, which shows the commands of a first week, and `recall --help-all`."""

from copy import copy
from typing import Any

import typer
from typer.core import TyperGroup

#: In the order in which a new user needs them. One whose package is not installed is left out.
FIRST_WEEK = (
    "demo", "setup", "adopt", "learn", "review", "store", "list", "search", "delete", "guard", "ui", "doctor"
)  # fmt: skip
_FIRST_OPTIONS = ("version", "help_all")


class RootGroup(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        short = copy(self)
        short.commands = {name: copy(self.commands[name]) for name in FIRST_WEEK if name in self.commands}
        for command in short.commands.values():
            command.rich_help_panel = None  # type: ignore[attr-defined]
        short.params = [each for each in self.params if each.name in _FIRST_OPTIONS]
        short.epilog = "`recall --help-all` has the rest: one agent's setup, teams, sync, history and more."
        TyperGroup.format_help(short, ctx, formatter)


def print_all_help(ctx: typer.Context, is_wanted: bool) -> None:
    if is_wanted and isinstance(ctx.command, RootGroup):
        TyperGroup.format_help(ctx.command, ctx, ctx.make_formatter())
        raise typer.Exit
