"""`recall failures`, `outcomes` and `monitor`."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import typer

from recall_core.app import Recall
from recall_core.base import clock
from recall_core.base.memory import SHORT_ID_LENGTH
from recall_core.base.text import shorten
from recall_core.contexts import console
from recall_core.contexts.console import JsonFlag, ProjectOption, opened
from recall_core.features.outcomes import reports
from recall_core.features.outcomes.lesson_text import with_caveat
from recall_core.store import activity, search_log

PANEL = "What has happened"

Section = Literal["episodes", "events", "lessons", "stats"]
Limit = Annotated[int, typer.Option("--limit", "-l", min=1, max=1_000_000, help="The most to show.")]

# The fields that a table has room for.
_COLUMNS: dict[Section, Sequence[str]] = {
    "episodes": ("at", "runtime", "actions", "failures", "test_cycles", "re_asks", "result"),
    "events": ("at", "kind", "verdict", "action"),
    "lessons": ("at", "state", "sessions", "fix"),
    "stats": ("id", "shown", "calls_ok", "calls_failed", "stops", "overrides", "times_taught", "text"),
}

commands = typer.Typer()


@commands.command(rich_help_panel=PANEL)
def failures(
    ctx: typer.Context,
    limit: Limit = 10,
    clear: Annotated[
        bool, typer.Option("--clear", help="Forget recorded calls and candidate fixes.")
    ] = False,
    project: ProjectOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Show what has failed in this project, and what fixed it."""

    recall = _up_to_date(ctx)
    chosen = console.chosen_project(recall, project)
    if clear:
        recall.require_user("clear the record of failures")
        with recall.write() as transaction:
            activity.forget(transaction, chosen)
    with recall.read() as store:
        rows = _hide_errors_from_agent(recall, reports.failures(store, store.project_id(chosen), limit))
    if as_json:
        console.print_json(rows)
        return
    for row in rows:
        memory = f" (memory {row['memory_id'][:SHORT_ID_LENGTH]})" if row["memory_id"] else ""
        age = clock.age(row["at"])
        times = f"{row['times']} times, last {age}" if row["times"] > 1 else age
        fix = row["fix"] and with_caveat(row["fix"]) + memory
        parts = {
            "Failed": shorten(row["failed"], 300),
            "Error": row["error"],
            "Why": row["cause"],
            "Fix": fix,
        }
        console.details([*parts.items(), ("Seen", times)])
        console.say()
    if clear:
        console.say("Forgot the recorded calls and candidate fixes.")
    elif not rows:
        console.say(f"No failure has been recorded in {'this project' if project is None else chosen.root}.")


@commands.command(rich_help_panel=PANEL)
def outcomes(
    ctx: typer.Context,
    section: Annotated[Section | None, typer.Option(help="Only this; stats is each rule's record.")] = None,
    limit: Limit = 10,
    as_json: JsonFlag = False,
) -> None:
    """Show sessions, their outcomes, the lessons drawn, and how each rule has fared."""

    recall = _up_to_date(ctx)
    makers = dict(
        zip(_COLUMNS, (reports.episodes, reports.events, reports.lessons, reports.rule_records), strict=True)
    )
    with recall.read() as store:
        project_id = store.project_id(recall.project())
        found = {
            name: _hide_errors_from_agent(recall, make(store, project_id, limit))
            for name, make in makers.items()
            if section in (None, name)
        }
    if as_json:
        console.print_json(found)
        return
    for name, rows in found.items():
        console.say(f"{name.capitalize()}{'' if rows else ': none yet'}")
        _table(rows, _COLUMNS[name])
        if rows and name == "stats":
            console.say("Calls ok and failed say how calls ended, and not whether they kept to the rule.")
        console.say()


@commands.command(rich_help_panel=PANEL)
def monitor(
    ctx: typer.Context,
    clear: Annotated[bool, typer.Option("--clear", help="Forget the searches of every project.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show searches and deliveries, and whether they found anything."""

    recall = _up_to_date(ctx)
    if clear:
        recall.require_user("clear the record of searches")
        search_log.clear(recall.home)
    found = reports.monitor(recall)
    if as_json:
        console.print_json(found)
        return
    console.details(
        [
            (
                "Searches",
                f"{found['searches']:,}, of which {found['searches_that_found_nothing']:,} found nothing",
            ),
            (
                "Tool calls",
                f"{found['tool_calls']:,}, of which {found['tool_calls_with_a_rule']:,} met a rule",
            ),
        ]
    )
    for name, columns in (
        ("latest_searches", ("at", "source", "found", "query")),
        ("deliveries", ("replies", "memories", "how")),
    ):
        if found[name]:
            console.say()
            _table(found[name], columns)


def _up_to_date(ctx: typer.Context) -> Recall:
    from recall_core.apply import apply_waiting_events

    apply_waiting_events(recall := opened(ctx))
    return recall


def _hide_errors_from_agent(recall: Recall, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Blank the error lines if an agent is reading, since they may hold instructions."""
    return [row | {"error": ""} if recall.agent and "error" in row else row for row in rows]


def _table(rows: Sequence[dict[str, Any]], columns: Sequence[str]) -> None:
    if rows:
        console.table(
            list(map(_heading, columns)), [[_cell(name, row[name]) for name in columns] for row in rows]
        )


def _heading(name: str) -> str:
    return {"at": "When", "re_asks": "Re-asks"}.get(name) or name.replace("_", " ").capitalize()


def _cell(name: str, value: Any) -> str:
    text = str(value)
    if name == "at":
        return clock.age(text)
    return text[:SHORT_ID_LENGTH] if name == "id" else shorten(text, 200)
