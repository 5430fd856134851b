"""Facts that change over time: the `recall memory` commands, and the read-only tools that deliver them."""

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

    from recall_core.contexts.console import MEMORY_PANEL
    from recall_core.features.facts import edit_commands, query_commands

    memory = Typer(no_args_is_help=True, help="Review facts, and ask what is true or was.")
    for module in (edit_commands, query_commands):
        memory.add_typer(module.commands)
    commands = Typer()
    commands.add_typer(memory, name="memory", rich_help_panel=MEMORY_PANEL)
    return commands


@hookimpl
def register_context_tools() -> Sequence[Tool]:
    from recall_core.features.facts.tools import TOOLS

    return TOOLS
