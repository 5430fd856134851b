"""`recall wiki`."""

from pathlib import Path
from typing import Annotated

import typer

from recall_core import RecallError, Scope, scoped
from recall_repo import PANEL

commands = typer.Typer()


@commands.command(rich_help_panel=PANEL)
@scoped
def wiki(
    scope: Scope,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Where to write. Default: in Recall's home.")
    ] = None,
) -> None:
    """Write linked Markdown pages of this repository's modules, facts, decisions and history."""
    from recall_repo.wiki import folder
    from recall_repo.wiki.pages import pages_of

    if out and scope.recall.read_only:
        raise RecallError("--read-only forbids writing to --out. Leave out one of them.")
    place = out.expanduser().absolute() if out else folder.default(scope.recall.home.path, scope.project)
    pages = pages_of(scope.recall, scope.project)
    written, removed = folder.update(place, pages, is_private=not out)
    index = place / "index.md"
    scope.report(
        {"index": str(index), "pages": len(pages), "written": written, "removed": removed},
        [f"{len(pages):,} pages: {written:,} written, {removed:,} removed. Start at {index}"],
    )
