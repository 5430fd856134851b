"""`recall graph`."""

from typing import Annotated

import typer

from recall_core import Scope, scoped
from recall_repo import PANEL
from recall_repo.graph import queries, summaries
from recall_repo.graph.queries import DEPTH, LIMIT, Direction

Depth = Annotated[int, typer.Option(help="How many steps to follow.")]
Limit = Annotated[int, typer.Option(help="The most entries in each list.")]

graph = typer.Typer(help="Ask about the code's definitions, imports and calls.", no_args_is_help=True)
commands = typer.Typer()
commands.add_typer(graph, name="graph", rich_help_panel=PANEL)


@graph.command()
@scoped
def stats(scope: Scope) -> None:
    """Count files, symbols and edges, and list hotspots, entry points and ambiguous names."""
    answer = queries.stats(scope.recall, scope.project)
    scope.report(answer, summaries.stats(answer))


@graph.command()
@scoped
def search(
    scope: Scope,
    query: Annotated[str, typer.Option(help="Words of a symbol's name or path.")],
    limit: Limit = LIMIT,
) -> None:
    """Find symbols, best match first."""
    answer = queries.search(scope.recall, scope.project, query, limit)
    scope.report(answer, summaries.search(answer))


@graph.command()
@scoped
def trace(
    scope: Scope,
    symbol: Annotated[str, typer.Option(help="NAME, CLASS.NAME or PATH:NAME.")],
    direction: Annotated[Direction, typer.Option(help="Which calls to follow.")] = "both",
    depth: Depth = DEPTH,
    limit: Limit = LIMIT,
) -> None:
    """Show what calls a symbol, and what it calls."""
    answer = queries.trace(scope.recall, scope.project, symbol, direction, depth, limit)
    scope.report(answer, summaries.trace(answer))


@graph.command()
@scoped
def impact(
    scope: Scope,
    changed: Annotated[
        list[str] | None,
        typer.Option(
            help="A file or folder, from the top of the worktree. Repeat it. Default: git's changes."
        ),
    ] = None,
    depth: Depth = DEPTH,
    limit: Limit = LIMIT,
) -> None:
    """Show the symbols, files and tests that changed files affect."""
    answer = queries.impact(scope.recall, scope.project, changed, depth, limit)
    scope.report(answer, summaries.impact(answer))
