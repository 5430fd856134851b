"""The commands that ask what is true or was: `fact get`, `fact history`, `path` and `explain`."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Annotated

import typer

from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.text import counted, one_line, shorten, storable
from recall_core.features.facts.output import line_for, row_for
from recall_core.features.facts.queries import Moment, key_of
from recall_core.scope import Scope, scoped
from recall_core.store import triples

SubjectOption = Annotated[str, typer.Option(help="What the fact is about.")]
PredicateOption = Annotated[str | None, typer.Option(help="Without it, all of the subject's.")]
AtOption = Annotated[
    str | None, typer.Option(metavar="TIME", help="As things stood then. ISO 8601, in UTC by default.")
]

fact = typer.Typer(no_args_is_help=True, help="A fact's value at a time, and its history.")
commands = typer.Typer()
commands.add_typer(fact, name="fact")


@fact.command()
@scoped
def get(scope: Scope, subject: SubjectOption, predicate: PredicateOption = None, at: AtOption = None) -> None:
    """Show what is true now, or was at a time."""
    with _moment(scope, at) as moment:
        found = moment.values(_name(subject), predicate and _name(predicate))
    lines = list(map(line_for, found)) or [f"No such fact {'held then' if at else 'holds'}."]
    scope.report({"facts": list(map(row_for, found))}, lines)


@fact.command()
@scoped
def history(scope: Scope, subject: SubjectOption, predicate: PredicateOption = None) -> None:
    """Show each value that it has had, earliest first."""

    with scope.recall.read() as store:
        found = triples.history(store, scope.project, _name(subject), predicate and _name(predicate))
    scope.report(
        {"facts": list(map(row_for, found))}, list(map(line_for, found)) or ["No such fact has held."]
    )


@commands.command()
@scoped
def path(
    scope: Scope,
    start: Annotated[str, typer.Option("--from", metavar="ENTITY", help="A subject or an object.")],
    goal: Annotated[str, typer.Option("--to", metavar="ENTITY", help="Another.")],
    max_hops: Annotated[int, typer.Option(min=1, help="The most facts to go through.")] = 6,
    at: AtOption = None,
) -> None:
    """Find the shortest chain of facts between two things."""
    with _moment(scope, at) as moment:
        route = moment.path(_name(start), _name(goal), max_hops)
    if route is None:
        lines = [f"No chain of at most {counted(max_hops, 'fact')} joins them."]
    else:
        lines = list(map(line_for, route)) or ["They are the same."]
    scope.report({"found": route is not None, "facts": list(map(row_for, route or ()))}, lines)


@commands.command()
@scoped
def explain(
    scope: Scope, entity: Annotated[str, typer.Option(help="A subject or an object.")], at: AtOption = None
) -> None:
    """Show the facts that start or end at one thing."""

    name = _name(entity)
    with _moment(scope, at) as moment:
        edges = moment.edges([name])
    outgoing = [edge for edge in edges if key_of(edge.subject) == key_of(name)]
    incoming = [edge for edge in edges if key_of(edge.subject) != key_of(name)]
    scope.report(
        {"outgoing": list(map(row_for, outgoing)), "incoming": list(map(row_for, incoming))},
        list(map(line_for, outgoing + incoming)) or [f"No fact names {shorten(name, 200)}."],
    )


def _name(given: str) -> str:
    return one_line(storable(given))


@contextlib.contextmanager
def _moment(scope: Scope, at: str | None) -> Iterator[Moment]:

    try:
        when = None if at in (None, "now") else clock.parse(at or "")
    except ValueError:
        raise RecallError("--at is not a time. Write it as 2026-01-31 or 2026-01-31T09:30Z.") from None
    with scope.recall.read() as store, store.unchanging():
        moment = Moment(store, scope.project, scope.recall.plugins, when)
        yield moment
    if moment.withholding.count:
        scope.warn("Facts that may be stale were left out. `recall memory refine` lists them.")
