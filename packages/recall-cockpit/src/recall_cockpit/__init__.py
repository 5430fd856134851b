"""A local web page on which to see, review and correct what agents remember."""

from __future__ import annotations

from typing import TYPE_CHECKING

from recall_core import hookimpl

if TYPE_CHECKING:
    from typer import Typer


@hookimpl
def register_commands() -> Typer:
    from recall_cockpit.commands import commands

    return commands
