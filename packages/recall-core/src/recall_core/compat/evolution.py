"""`recall evolution`: recent memories on claude-recall's four levels, and the trend in failures."""

import re
from collections import Counter
from typing import Annotated

import typer

from recall_core.base.memory import Memory
from recall_core.base.text import vocabulary
from recall_core.contexts import console
from recall_core.contexts.console import JsonFlag, ProjectOption, opened
from recall_core.features.outcomes import reports
from recall_core.features.outcomes.commands import PANEL
from recall_core.store.reader import Selection

LEVELS = {"L1": "procedural", "L2": "self-reflection", "L3": "adaptive", "L4": "compositional"}
CONNECTIVES_FOR_L4 = 3

_FIRM = vocabulary("always never must should")
_CONNECTIVES = vocabulary("before after if when then unless until first verify ensure and while otherwise")

commands = typer.Typer()


@commands.command(rich_help_panel=PANEL)
def evolution(
    ctx: typer.Context,
    days: Annotated[int, typer.Option(min=1, max=3650, help="How far back to look.")] = 30,
    project: ProjectOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Show what kind of memories are being learned, and whether failures and repeats are falling."""
    from recall_core.apply import apply_waiting_events  # loads sqlite-utils

    recall = opened(ctx)
    console.require_plugin(recall, "outcomes")
    apply_waiting_events(recall)
    chosen = console.chosen_project(recall, project)
    with recall.read() as store:
        earlier, later = reports.trend(store, store.project_id(chosen), days)
        memories = store.memories(Selection(project=chosen))
    counts = Counter(_level_of(memory) for memory in memories if memory.created_at > earlier["from"])
    if as_json:
        by_level = {level: counts[level] for level in LEVELS}
        console.print_json({"days": days, "levels": by_level, "earlier": earlier, "later": later})
        return
    console.say(f"Active memories learned in the last {days} days")
    console.details([(f"{level} {name}", f"{counts[level]:,}") for level, name in LEVELS.items()])
    console.say()
    rows = [
        ("Actions", earlier["actions"], later["actions"]),
        ("Failure rate", _percent(earlier["failure_rate"]), _percent(later["failure_rate"])),
        ("Re-asks", earlier["re_asks"], later["re_asks"]),
        ("Repeated corrections", earlier["repeated_corrections"], later["repeated_corrections"]),
    ]
    console.table(("", "First half", "Second half"), rows)


def _percent(rate: float | None) -> str:
    return "-" if rate is None else f"{rate:.0%}"


def _level_of(memory: Memory) -> str:
    """Estimate how far a memory goes beyond a plain note. It is a rough guide."""
    words = set(re.findall(r"[a-z]+", memory.text.lower()))
    if memory.type == "solution" or (
        memory.type == "devops" and len(words & _CONNECTIVES) >= CONNECTIVES_FOR_L4
    ):
        return "L4"
    if memory.type == "devops" or (memory.type == "preference" and words & _FIRM):
        return "L3"
    return "L2" if memory.type in ("failure", "correction") else "L1"
