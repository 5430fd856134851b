"""`memory.recall` and `context.profile`. Argument names are those of Memory Recall."""

import json
from typing import Annotated, Any

from pydantic import Field

from recall_core.app import Recall
from recall_core.base.project import Project
from recall_core.base.tool import Tool
from recall_core.contexts.project_names import tool_project
from recall_core.features.facts import cursors
from recall_core.features.facts.selection import Chooser, minimal, with_source
from recall_core.memories.briefing import BYTES_PER_TOKEN
from recall_core.store import search_log

MAX_RESULTS = 20
STABLE, RECENT = 8, 5
MIN_BUDGET = 200
# The most that a reply takes beside its items, which is when a delta drops all that the client held.
_ENVELOPE_BYTES = 380
# An item's share of the cursor, and its separator.
_BYTES_BESIDE_AN_ITEM = 14

Since = Annotated[
    str | None,
    Field(
        description="The cursor of your last reply to this same question, if you still hold that reply. "
        "Unless `full` is true, forget the ids in `drop`, then add what is listed."
    ),
]


def recall_memories(
    recall: Recall,
    query: Annotated[str, Field(description="Key words; any may match. Omit for the most important.")] = "",
    limit: Annotated[int, Field(description=f"The most to return, up to {MAX_RESULTS}.")] = 8,
    currentTruthOnly: Annotated[bool, Field(description="Leave out sources and history.")] = False,
    includeProposals: Annotated[bool, Field(description="Also list, apart, what awaits review.")] = False,
    since: Since = None,
) -> dict[str, Any]:
    """Find the facts and rules that hold now in this repository, with their sources and former values."""
    project, query, limit = tool_project(recall), query.strip(), min(max(limit, 1), MAX_RESULTS)
    with recall.read() as store, store.unchanging():
        chooser = Chooser(store, project, recall.plugins)
        lists = {"facts": chooser.matching(query, limit) if query else chooser.foremost(limit)}
        if includeProposals:
            lists["proposals"] = chooser.proposals(query, limit)
        form = minimal if currentTruthOnly else chooser.in_full
        items = {name: list(map(form, memories)) for name, memories in lists.items()}
    search_log.note(recall.home, project, "memory.recall", query, len(items["facts"]))
    asked = [*_place(recall, project), "recall", query, limit, currentTruthOnly, includeProposals]
    return cursors.reply(asked, items, since)


def profile(
    recall: Recall,
    objective: Annotated[str, Field(description="What you are about to do.")],
    budget: Annotated[
        int, Field(ge=MIN_BUDGET, description="The most tokens that the reply may take.")
    ] = 4096,
    since: Since = None,
) -> dict[str, Any]:
    """A digest for an objective: the facts and rules that bear on it or matter most, and the latest ones."""
    project = tool_project(recall)
    with recall.read() as store, store.unchanging():
        chooser = Chooser(store, project, recall.plugins)
        leading = {m.id: m for m in (*chooser.matching(objective, STABLE), *chooser.foremost(STABLE))}
        stable = list(leading.values())[:STABLE]
        recent = [memory for memory in chooser.latest(STABLE + RECENT) if memory not in stable][:RECENT]
    room = budget * BYTES_PER_TOKEN - _ENVELOPE_BYTES
    items: dict[str, list[dict[str, Any]]] = {"stable": [], "recent": []}
    for name, memories in (("stable", stable), ("recent", recent)):
        for item in map(with_source, memories):
            if (size := _size(item)) <= room:  # a long one does not shut out those after it
                room -= size
                items[name].append(item)
    shown = sum(map(len, items.values()))
    search_log.note(recall.home, project, "context.profile", objective, shown)
    asked = [*_place(recall, project), "profile", objective, budget]
    return cursors.reply(asked, items, since) | {"left_out": len(stable) + len(recent) - shown}


def _place(recall: Recall, project: Project) -> tuple[str, str]:
    return str(recall.home.database), project.root


def _size(item: dict[str, Any]) -> int:
    """Return an item's size as it is sent: indented, two levels deep."""
    lines = json.dumps(item, indent=2, ensure_ascii=False).encode().splitlines()
    return sum(len(line) + len("    \n") for line in lines) + _BYTES_BESIDE_AN_ITEM


TOOLS = (
    Tool(function=recall_memories, alias="memory.recall"),
    Tool(function=profile, alias="context.profile"),
)
