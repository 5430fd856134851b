"""`recall kiro setup`, which has more options than other hosts'."""

from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from recall_core import set_up_host
from recall_kiro.installer import Engine, KiroInstaller
from recall_kiro.runtime import Kiro

commands = typer.Typer()


class _AgentIsOptional(TyperCommand):
    """Typer has no option whose value may be left out, so give a bare `--merge-into` an empty one."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        filled = [
            "--merge-into=" if word == "--merge-into" and following.startswith("-") else word
            for word, following in zip(args, [*args[1:], "-"], strict=False)
        ]
        return super().parse_args(ctx, filled)


@commands.command(cls=_AgentIsOptional)
def setup(
    ctx: typer.Context,
    is_global: Annotated[
        bool, typer.Option("--global", help="For every project, not only this one.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")
    ] = False,
    engine: Annotated[Engine | None, typer.Option(help="Wire this engine, whatever is installed.")] = None,
    merge_into: Annotated[
        str | None,
        typer.Option(
            metavar="[AGENT]", help="Add Recall to an agent of yours; by default, the default or only one."
        ),
    ] = None,
) -> None:
    """Wire Kiro to Recall."""
    set_up_host(ctx.obj, Kiro(), KiroInstaller(engine, merge_into), is_global=is_global, is_dry_run=dry_run)
