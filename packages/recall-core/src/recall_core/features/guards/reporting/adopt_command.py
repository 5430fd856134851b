"""The options of `recall adopt`."""

from pathlib import Path
from typing import Annotated

import typer

from recall_core.contexts.console import EVERYDAY_PANEL, DryRunFlag, JsonFlag, opened

commands = typer.Typer()


@commands.command(rich_help_panel=EVERYDAY_PANEL)
def adopt(
    ctx: typer.Context,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help="Rule files, or folders to look in. By default, the whole repository."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    stop: Annotated[bool, typer.Option("--stop", help="Stop following these files, or all.")] = False,
    dry_run: DryRunFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Enforce the rules in AGENTS.md, CLAUDE.md and the like, and follow those files as they change."""
    from recall_core.features.guards.reporting import adopt_steps  # help has no need of sqlite-utils

    adopt_steps.run(opened(ctx), paths or (), yes=yes, stop=stop, dry_run=dry_run, as_json=as_json)
