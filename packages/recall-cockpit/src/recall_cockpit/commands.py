"""`recall ui`."""

from typing import Annotated, cast

import typer

from recall_core import Recall

commands = typer.Typer()


@commands.command(rich_help_panel="Managing memories")
def ui(
    ctx: typer.Context,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", show_default=False, help="Default: any free one.")
    ] = 0,
    no_open: Annotated[bool, typer.Option("--no-open", help="Only print the address.")] = False,
) -> None:
    """See, review and correct memories in your browser, until Ctrl-C."""
    recall = cast(Recall, ctx.obj)
    recall.require_user("open the cockpit")  # its address carries the user's rights

    from recall_cockpit.serving import serve  # every other command would pay for the web stack

    serve(recall, port, opens_browser=not no_open)
