"""All that exists only for people who come from claude-recall.

As a plugin it adds three commands, a check and a table. No hook reaches into `recall import`,
`recall setup` or the MCP server's resources and prompts, so those import their parts from here directly.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from recall_core.hookspecs import hookimpl

if TYPE_CHECKING:
    from sqlite_utils import Migrations
    from typer import Typer

    from recall_core.app import Recall
    from recall_core.base.checks import Check


@hookimpl
def register_commands() -> Typer:
    from typer import Typer

    from recall_core.compat import cleanup, evolution, named_hooks

    commands = Typer()
    for module in (cleanup, evolution, named_hooks):
        commands.add_typer(module.commands)
    return commands


@hookimpl
def doctor_checks(recall: Recall) -> Sequence[Check]:
    from recall_core.compat.switching import double_wiring_checks

    return list(double_wiring_checks(recall))


@hookimpl
def register_migrations() -> Migrations:
    from recall_core.compat.tables import migrations

    return migrations
