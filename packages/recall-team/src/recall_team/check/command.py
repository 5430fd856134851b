"""`recall check`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from recall_core import RecallError

#: The exit code when the check could not be made. A violation's is 1.
TROUBLE = 2

commands = typer.Typer()


@commands.command(rich_help_panel="Your team")
def check(
    ctx: typer.Context,
    staged: Annotated[bool, typer.Option("--staged", help="Check only what is staged.")] = False,
    since: Annotated[
        str | None,
        typer.Option(metavar="REF", help="Check the commits that REF lacks, with their messages and branch."),
    ] = None,
    message: Annotated[Path | None, typer.Option(metavar="FILE", help="Check a commit message.")] = None,
    branch: Annotated[
        str | None, typer.Option(metavar="NAME", help="The branch, if none is checked out.")
    ] = None,
    skip: Annotated[
        list[str] | None, typer.Option(metavar="RULE", help="Leave out the rule of this name. Repeatable.")
    ] = None,
    format: Annotated[Literal["summary", "json", "github"], typer.Option(help="How to print.")] = "summary",
) -> None:
    """Apply the rules in recall.toml to a git diff, by default to all that is uncommitted.

    Exits 1 if a rule is broken, and 2 if the check could not be made.
    """
    from recall_team.check import checking, printing

    try:
        if staged + (since is not None) + (message is not None) > 1:
            raise RecallError("Give only one of --staged, --since and --message.")
        result = checking.check(ctx.obj, staged, since, message, branch, skip or ())
    except (RecallError, OSError) as error:
        printing.print_error(str(error), format)
        raise typer.Exit(TROUBLE) from None
    printing.print_result(result, format)
    raise typer.Exit(1 if result.violations else TROUBLE if result.errors else 0)
