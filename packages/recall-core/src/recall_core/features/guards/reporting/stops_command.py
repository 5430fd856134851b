"""The command `recall guard stops`."""

from typing import Annotated

import typer

from recall_core.base import clock
from recall_core.base.memory import SHORT_ID_LENGTH
from recall_core.base.text import shorten
from recall_core.contexts import console
from recall_core.contexts.console import EveryProjectFlag, JsonFlag, opened

MAX_LIMIT = 1_000_000
MAX_CALL_SHOWN = 200

commands = typer.Typer()


@commands.command("stops")
def list_stops(
    ctx: typer.Context,
    id: Annotated[str | None, typer.Argument(help="Only this rule's, in any project.")] = None,
    every_project: EveryProjectFlag = False,
    limit: Annotated[int, typer.Option(min=1, help="The most to show.")] = 20,
    as_json: JsonFlag = False,
) -> None:
    """List the calls that guards have stopped and the turns that they sent back, the latest first."""
    # This loads sqlite-utils, which most commands do not need.
    from recall_core.apply import apply_waiting_events
    from recall_core.features.guards import stops

    apply_waiting_events(recall := opened(ctx))
    with recall.read() as store:
        project = None if every_project or id else recall.project()
        rows = stops.latest(store, project, store.get(id).id if id else None, min(limit, MAX_LIMIT))
    if as_json:
        console.print_json(rows)
    elif rows:
        cells = [
            (
                clock.readable(row["at"]),
                row["runtime"],
                row["id"][:SHORT_ID_LENGTH],
                shorten(row["description"], 60),
                "overridden" if row["is_overridden"] else "sent back" if row["owed"] else "stopped",
                shorten(row["call"] or row["owed"], MAX_CALL_SHOWN),
            )
            for row in rows
        ]
        console.table(("When", "Host", "Rule", "Guard", "Result", "Call"), cells)
    else:
        console.say("No stop is on record.")
