"""All that exists only for people who come from claude-recall.

As a plugin it adds three commands and a check. No hook reaches into `recall import`, `recall setup` or the
MCP server's resources, so those call `importing`, `switching` and `mcp_resources` directly.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from recall_core.hookspecs import hookimpl

if TYPE_CHECKING:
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
