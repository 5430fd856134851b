"""`recall memory ingest`."""

from typing import Annotated

import typer

from recall_core import Scope, scoped

DEFAULT_LIMIT = 20

commands = typer.Typer()
memory = typer.Typer()
commands.add_typer(memory, name="memory")


@memory.command()
@scoped
def ingest(
    scope: Scope,
    limit: Annotated[
        int, typer.Option(min=1, help="How many of the most needed facts to cover.")
    ] = DEFAULT_LIMIT,
) -> None:
    """Propose facts from the repository's manifests, task runners, CI, instructions and history."""
    from recall_repo.facts import ingesting

    report = ingesting.ingest(scope.recall, scope.project, limit)
    is_separate = scope.recall.home.database.parent != scope.recall.home.path
    review = "recall memory review" if is_separate else "recall review"  # only the first takes --sqlite
    scope.report(report, ingesting.summary(report, review))
