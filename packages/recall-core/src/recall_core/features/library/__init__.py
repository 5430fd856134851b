"""Storing, finding, changing and reviewing memories: the commands and the agent's tools."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from recall_core.hookspecs import hookimpl

if TYPE_CHECKING:
    from typer import Typer

    from recall_core.base.tool import Tool


@hookimpl
def register_commands() -> Typer:
    from typer import Typer

    from recall_core.features.library import browse, change, projects, review

    commands = Typer()
    for module in (change, browse, review, projects):
        commands.add_typer(module.commands)
    return commands


@hookimpl
def register_tools() -> Sequence[Tool]:
    from recall_core.features.library.tools import TOOLS

    return TOOLS
