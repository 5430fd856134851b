"""An index of past sessions, for the user and the agent to search."""

from __future__ import annotations

from typing import TYPE_CHECKING

from recall_core import hookimpl

if TYPE_CHECKING:
    from typer import Typer


@hookimpl
def register_commands() -> Typer:
    from recall_history.commands import commands

    return commands
