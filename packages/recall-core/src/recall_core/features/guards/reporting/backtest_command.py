"""`recall guard backtest`: what today's guards would have stopped in the project's past."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import typer

from recall_core.app import Recall
from recall_core.base import clock
from recall_core.base.guard import Guard
from recall_core.base.memory import SHORT_ID_LENGTH
from recall_core.base.text import counted, shorten
from recall_core.contexts import console
from recall_core.contexts.console import JsonFlag, opened
from recall_core.features.guards.backtesting.calls import Calls
from recall_core.features.guards.backtesting.commits import Commits
from recall_core.features.guards.backtesting.scripts import Scripts
from recall_core.features.guards.lookup import KIND, Breach
from recall_core.features.guards.reporting.trials import row_of
from recall_core.store import derived
from recall_core.store.derived import Derived

_NO_TOOLS = "Calls of MCP and other tools are not recorded, so guards that name a tool were not tried."
_NO_TURNS = "The ends of turns are not recorded, so guards for them were not tried on calls."
_NO_EXIT_CODES = "Exit codes are not recorded, so each check that ran was taken to have passed."
_NO_NEW_FILES = "A file that exists today does not count as new, and only the start of its text is recorded."
_NO_WHOLE_FILES = "Only the masked start of a change is recorded, so a plugin's guard may judge it otherwise."
_NO_WHOLE_MESSAGES = "Only the start of a long command is recorded, so the end of a message may be missed."

commands = typer.Typer()


@commands.command()
def backtest(
    ctx: typer.Context,
    id: Annotated[str | None, typer.Argument(help="Only this rule's guards, even if they are off.")] = None,
    commits: Annotated[
        str | None, typer.Option(help="Try only commits: a range, or the 100 that end at this one.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show what today's guards would have stopped in recorded calls, CI, scripts and the last 100 commits."""
    # This loads sqlite-utils, which most commands do not need.
    from recall_core.apply import apply_waiting_events

    apply_waiting_events(recall := opened(ctx))
    found = _report(recall, id, commits)
    if as_json:
        console.print_json(found)
        return
    if commits is None:
        calls, scripts = found["stopped"], found["scripts"]
        _table("When", calls, [clock.readable(row["at"]) for row in calls])
        console.say(f"{counted(len(calls), 'stop')} in {counted(found['calls'], 'recorded call')}.")
        _table("Script", scripts["stopped"], [f"{row['path']}:{row['line']}" for row in scripts["stopped"]])
        console.say(f"{counted(len(scripts['stopped']), 'stop')} in {counted(scripts['tried'], 'script')}.")
    history = found["commits"]
    _table("Commit", history["stopped"], [row["commit"][:SHORT_ID_LENGTH] for row in history["stopped"]])
    stopped = {row["commit"] for row in history["stopped"]}
    by_armed = {row["commit"] for row in history["stopped"] if row["state"] == "armed"}
    line = f"Armed guards would have stopped {len(by_armed)} of {counted(history['tried'], 'commit')}"
    line += f", and others match {len(stopped - by_armed)} more." if stopped - by_armed else "."
    if history["passed_over"]:
        line += f" Passed over as a bot's, a release or the first: {history['passed_over']}."
    for each in (line, *found["limits"]):
        console.say(each)


def _table(title: str, rows: Sequence[dict[str, Any]], places: Sequence[str]) -> None:
    cells = [
        (place, row["id"][:SHORT_ID_LENGTH], row["state"], shorten(row["part"], 200))
        for place, row in zip(places, rows, strict=True)
    ]
    if cells:
        console.table((title, "Rule", "Guard", "What"), cells)


def _report(recall: Recall, memory_id: str | None, revisions: str | None) -> dict[str, Any]:
    """Return what would have been stopped, and what the records cannot show."""
    project = recall.project()
    history = Commits(recall, project, revisions)
    recorded, tasks = Calls(recall, project), Scripts(recall, project)
    is_whole = revisions is None
    with recall.read() as store:
        wanted = store.get(memory_id).id if memory_id else None
        rules = [
            each
            for each in derived.in_project(store, KIND, project)
            if (each.memory.id == wanted if wanted else each.memory.guard_mode != "off")
        ]
        replayed = recorded.replay(store, rules) if is_whole else ()
        stopped = [{"at": past.at} | row_of(breach, store.plugins) for past, breach in replayed]

    def rows(source: Commits | Scripts) -> list[dict[str, Any]]:
        return [
            row_of(Breach(memory=rule.memory, guard=guard, part=""), recall.plugins) | example
            for rule in rules
            for guard in map(Guard.from_data, rule.data)
            for example in source.stopped_by(rule.memory, guard)
        ]

    order = {commit.id: position for position, commit in enumerate(history.every)}
    return {
        "calls": len(recorded.every) if is_whole else 0,
        "stopped": stopped,
        "scripts": {"tried": len(tasks.every) if is_whole else 0, "stopped": rows(tasks) if is_whole else []},
        "commits": {
            "tried": len(history.ordinary),
            "passed_over": len(history.every) - len(history.ordinary),
            "oldest": history.every[-1].id if history.every else None,
            "stopped": sorted(rows(history), key=lambda row: order[row["commit"]]),
        },
        "limits": [*sorted(set(_limits_for(rules if is_whole else ()))), *history.limits],
    }


def _limits_for(rules: Sequence[Derived]) -> Iterator[str]:
    limits = {"finish": _NO_TURNS, "requires": _NO_EXIT_CODES, "message": _NO_WHOLE_MESSAGES}
    for guard in (Guard.from_data(each) for rule in rules for each in rule.data):
        if not guard.is_built_in:
            yield _NO_WHOLE_FILES
        if guard.kind in limits:
            yield limits[guard.kind]
        if any(each.kind == "tool" for each in (guard, *guard.before, *guard.needs)):
            yield _NO_TOOLS
        is_about_new_files = guard.kind == "path" and guard.access == ("create",)
        if is_about_new_files or (guard.kind == "content" and guard.required):
            yield _NO_NEW_FILES
