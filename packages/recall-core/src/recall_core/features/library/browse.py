"""The commands that only read: `list`, `search`, `show` and `stats`."""

import os
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import typer

from recall_core.app import Recall
from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.explanation import GuardSummary
from recall_core.base.memory import SCOPE_FIELDS, SHORT_ID_LENGTH, Change, Memory, MemoryType, State
from recall_core.base.text import counted, shorten
from recall_core.contexts import console
from recall_core.contexts.console import (
    EVERYDAY_PANEL,
    MEMORY_PANEL,
    EveryProjectFlag,
    JsonFlag,
    ProjectOption,
    opened,
)
from recall_core.llm import ledger
from recall_core.memories import enforcement, overruling, team
from recall_core.store import activity, finding, review_queue, search_log, statistics
from recall_core.store.portable import as_json as rows_of
from recall_core.store.reader import Selection, Store

LISTED_BY_DEFAULT = 50
ROOM_FOR_TEXT = 36
REPEATS_LISTED = 5

TypeOption = Annotated[MemoryType | None, typer.Option("--type", "-t", help="Only this type.")]
StateOption = Annotated[Literal[State, "any"], typer.Option(help="Only this state, or any.")]

commands = typer.Typer()


@commands.command("list", rich_help_panel=EVERYDAY_PANEL)
def list_memories(
    ctx: typer.Context,
    type: TypeOption = None,
    state: StateOption = "active",
    every_project: EveryProjectFlag = False,
    project: ProjectOption = None,
    unlimited: Annotated[bool, typer.Option("--all", help=f"Show more than {LISTED_BY_DEFAULT}.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """List this project's memories and the universal ones, newest first."""
    recall = opened(ctx)
    selection = _selection(recall, every_project, project, state, type)
    with recall.read() as store:
        absent = _absent(store, selection)
        found = store.memories(selection, None if unlimited else LISTED_BY_DEFAULT + len(absent))
        found = [each for each in found if each.id not in absent]
        rows = _rows(recall, store, found if unlimited else found[:LISTED_BY_DEFAULT])
        total = store.count(selection) - len(absent)
        waiting = len(review_queue.memories(store, selection.project))
        shown = rows if as_json else _beside_team(recall, store, selection, rows)
    if as_json:
        console.print_json(rows)
        return
    if rows:
        _print_rows(shown, selection)
    else:
        console.say('No memories to list. Correct your agent, or run `recall store "use pnpm, not npm"`.')
    if total > len(rows):
        console.say(f"{total - len(rows):,} more; --all shows them.")
    if waiting:
        console.say(f"{waiting:,} waiting in `recall review`.")


@commands.command(rich_help_panel=EVERYDAY_PANEL)
def search(
    ctx: typer.Context,
    query: Annotated[list[str], typer.Argument(help="Any of the words may match.")],
    limit: Annotated[int, typer.Option("--limit", "-l", min=1, max=1_000_000, help="The most to show.")] = 10,
    type: TypeOption = None,
    state: StateOption = "active",
    every_project: EveryProjectFlag = False,
    project: ProjectOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Find memories, best match first."""
    recall = opened(ctx)
    selection = _selection(recall, every_project, project, state, type)
    with recall.read() as store:
        absent = _absent(store, selection)
        found = finding.find(store, " ".join(query), selection, limit + len(absent))
        rows = _rows(recall, store, [each for each in found if each.id not in absent][:limit])
    search_log.note(recall.home, recall.project(), "recall search", " ".join(query), len(rows))
    if as_json:
        console.print_json(rows)
    elif rows:
        _print_rows(rows, selection)
    else:
        console.say("Nothing matches. Try other words, or --global and --state any to look everywhere.")
        _point_to_sessions(recall, " ".join(query), selection)


@commands.command(rich_help_panel=MEMORY_PANEL)
def show(ctx: typer.Context, id: str, as_json: JsonFlag = False) -> None:
    """Show a memory, where it came from, and its history."""
    recall = opened(ctx)
    with recall.read() as store:
        memory = store.get(id)
        [row], history = _rows(recall, store, [memory]), store.history(memory.id)
    if as_json:
        console.print_json(row | {"history": [change.as_dict() for change in history]})
        return
    console.say(f"{memory.text}\n")
    console.details(
        [
            ("Fix", memory.fix),
            ("Fact", memory.triple),
            ("Id", memory.id),
            ("Type", memory.type),
            (
                "State",
                memory.state + ("; an agent asks to delete it" if memory.deletion_requested_at else ""),
            ),
            ("Enforced", _stopped(row) or "no, advisory"),
            ("Guards", f"see `recall guard show {memory.short_id}`" if row["enforced"] else None),
            ("Held because", memory.doubt),
            ("Superseded by", memory.superseded_by),
            ("May conflict with", memory.conflicts_with),
            ("Vague", "restate it, or `recall edit` it" if memory.vague else None),
            ("Project", row["project"] or "all projects"),
            ("Scope", memory.scope or None),
            ("Origin", memory.origin + (", approved" if memory.approved_at else "")),
            ("Host", memory.runtime),
            ("Session", memory.session),
            ("Source", memory.source),
            ("Words", row["quote"]),
            ("Taught", counted(memory.times_taught, "time")),
        ]
    )
    console.say()
    console.table(("When", "What", "By", "Before"), [_history_row(change) for change in history])


@commands.command(rich_help_panel=MEMORY_PANEL)
def stats(
    ctx: typer.Context,
    every_project: EveryProjectFlag = False,
    project: ProjectOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Count memories, stops, overrides and rules you had to repeat, and show the ledger of model calls."""
    recall = opened(ctx)
    active = _selection(recall, every_project, project, "active", None)
    with recall.read() as store:
        tallies = {
            "state": statistics.count_by(store, active.replace(state=None), "state"),
            "type": statistics.count_by(store, active, "type"),
            "origin": statistics.count_by(store, active, "origin"),
        }
        calls = ledger.summary(store, recall.settings.llm_daily_cap)
        totals, repeated = (
            activity.totals(store, active.project),
            statistics.repeated_rules(store, active.project),
        )
    total = sum(tallies["state"].values())
    if as_json:
        by_column = {f"by_{name}": tally for name, tally in tallies.items()}
        guard_counts = {"stops": totals["stopped"], "overrides": totals["overridden"]}
        repeats = [{"id": each.id, "text": each.text, "times_taught": each.times_taught} for each in repeated]
        console.print_json(
            {"total": total, **by_column, **guard_counts, "repeated": repeats, "model_calls": calls}
        )
        return
    console.details(
        [("Memories", f"{total:,}")]
        + [
            (f"By {name}", ", ".join(f"{n:,} {value}" for value, n in tally.items()))
            for name, tally in tallies.items()
        ]
        + [("Stops", f"{totals['stopped']:,}"), ("Overrides", f"{totals['overridden']:,}")]
        + [("Repeated", f"{counted(len(repeated), 'rule')} that you had to give again")]
        + [
            ("", f"{each.times_taught} times: {shorten(each.text, 100)}")
            for each in repeated[:REPEATS_LISTED]
        ]
        + [("Model calls", f"{calls['last_24_hours']:,} of {calls['daily_cap']:,} in the last 24 hours")]
    )
    if calls["ledger"]:
        console.say()
        headings = ("Backend", "Purpose", "Outcome", "24 hours", "30 days")
        console.table(headings, [list(row.values()) for row in calls["ledger"]])


def _selection(
    recall: Recall,
    every_project: bool,
    name: str | None,
    state: Literal[State, "any"],
    type: MemoryType | None,
) -> Selection:
    if every_project and name is not None:
        raise RecallError("Give only one of --project and --global.")
    project = None if every_project else console.chosen_project(recall, name)
    return Selection(project=project, state=None if state == "any" else state, type=type)


def _point_to_sessions(recall: Recall, query: str, selection: Selection) -> None:
    """If a plugin has a past session that matches, say how to see it."""
    answers = recall.plugins.ask(
        "find_sessions", dict, query=query, filters={}, project=selection.project, limit=1, recall=recall
    )
    plugin, found = next(answers, ("", {}))
    if query.strip() and found.get("sessions"):
        with recall.plugins.isolated(plugin, "find_sessions"):
            console.say(f"Past sessions have something on it: see `{found['command']}`.")


def _absent(store: Store, selection: Selection) -> set[str]:
    """Return the ids of the team's rules that a listing of what is active in one project leaves out."""
    if not selection.project or selection.state != "active":
        return set()
    ids = team.absent_ids(store, selection.project)
    return (
        {each.id for each in store.memories(selection.replace(team=True)) if each.id in ids} if ids else ids
    )


def _beside_team(
    recall: Recall, store: Store, selection: Selection, rows: Sequence[dict[str, Any]]
) -> list[dict[str, Any]]:
    """Mark the rules that give way to a team's, and show once a rule that the team has just as it is."""
    if not (project := selection.project):
        return list(rows)
    by_id, copies = {row["id"]: row for row in rows}, set()
    labels = {rule.id: "gives way to a team rule" for rule, _ in overruling.overruled(store, project)}
    for rule, copy in overruling.shared(store, recall.settings, project):
        if rule.id in by_id and copy.id in by_id:
            labels[rule.id] = "shared"
            copies.add(copy.id)
    return [
        row | {"text": f"({labels[key]}) {row['text']}"} if key in labels else row
        for key, row in by_id.items()
        if key not in copies
    ]


def _rows(recall: Recall, store: Store, memories: Sequence[Memory]) -> list[dict[str, Any]]:
    guarded = enforcement.summaries(store, recall.settings, memories)
    summaries = {memory_id: summary.as_data() for memory_id, summary in guarded.items() if summary}
    rows = [
        row | {"enforced": row["id"] in guarded, "enforcement": summaries.get(row["id"])}
        for row in rows_of(store, memories)
    ]
    # What an observed memory quotes is a tool's output, which may hold instructions.
    return [row | {"quote": None} if row["origin"] == "observed" and recall.agent else row for row in rows]


def _print_rows(rows: Sequence[dict[str, Any]], selection: Selection) -> None:
    """Print a table, leaving out columns that are the same in every row or leave the text no room."""
    columns = {"Id": [row["id"][:SHORT_ID_LENGTH] for row in rows], "Type": [row["type"] for row in rows]}
    if any(row["state"] != selection.state for row in rows):
        columns["State"] = [row["state"] for row in rows]
    if any(row["origin"] != "user" for row in rows):
        columns["Origin"] = [row["origin"] for row in rows]
    if selection.project is None or any(row["project"] is None for row in rows):
        columns["Project"] = [os.path.basename(row["project"] or "(all)") for row in rows]
    columns["Force"] = list(map(_force, rows))
    columns["Added"] = [clock.age(row["created_at"]) for row in rows]
    for optional in ("Added", "Type", "Origin", "Project"):
        if sum(max(map(len, cells)) + 2 for cells in columns.values()) > console.width() - ROOM_FOR_TEXT:
            columns.pop(optional, None)
    columns["Text"] = [_labelled(Memory.from_dict(row), _stopped(row)) for row in rows]
    console.table(list(columns), zip(*columns.values(), strict=True))


def _force(row: dict[str, Any]) -> str:
    if row["enforcement"] and row["enforcement"]["partly"]:
        return "partly"
    if Memory.from_dict(row).has_expired:
        return "expired"
    return "enforced" if row["enforced"] else "advisory"


def _stopped(row: dict[str, Any]) -> str:
    return str(GuardSummary.from_data(row["enforcement"])) if row["enforcement"] else ""


def _labelled(memory: Memory, stopped: str) -> str:
    """Return a memory's text, between the marks of where it holds and what it stops."""
    parts = (
        "(team)" if memory.is_team_rule else "",
        f"({memory.scope})" if memory.scope else "",
        memory.text,
        "(vague)" if memory.vague else "",
        f"→ {stopped}" if stopped else "",
    )
    return " ".join(filter(None, parts))


def _history_row(change: Change) -> tuple[str, ...]:
    earlier = [
        f"{name}: {change.before[name] or 'none'}"
        for name in ("text", "type", "state", *SCOPE_FIELDS)
        if name in change.before
    ]
    return clock.readable(change.at), change.action, change.actor, "; ".join(earlier)
