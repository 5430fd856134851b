"""Rules that take up room in every briefing, and have never been relevant to anything."""

from __future__ import annotations

import re
from collections.abc import Mapping

from recall_core.base import clock
from recall_core.base.home import seconds_since_written, write_atomically
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.contexts.worker import WorkerContext
from recall_core.features.hygiene import changes, retirement
from recall_core.features.hygiene.settings import AUTO_DEMOTE, DEMOTE_MIN_AGE_DAYS, DEMOTE_MIN_LOADS
from recall_core.store import activity, derived
from recall_core.store.reader import Selection, Store

DAY = 24 * 3600
USES = ("prompt", "advice", "warned", "stopped", "asked", "appealed", "cited")

# It errs towards yes, which only keeps a rule.
_ABOUT_TALKING = re.compile(
    r"(?i)\b(?:me|answer\w*|repl(?:y|ies)|respond\w*|responses?|expla\w+|summar\w+|recaps?|tone|talk\w*"
    r"|speak\w*|say\w*|ask\w*|questions?|apolog\w+|concise\w*|brief\w*|terse|verbose|polite|blunt|honest"
    r"|flatter\w*|praise|preambles?|jargon|emojis?|bullets?|chat\w*|english|spelling|plans?)\b"
)


def unused(store: Store, project: Project, min_loads: int, min_age_days: float) -> list[Memory]:
    memories = store.memories(Selection(project=project, facts=False))
    tallies = activity.tallies(store, [memory.id for memory in memories])
    return [
        memory
        for memory in memories
        if tallies[memory.id]["briefing"] >= min_loads
        and clock.seconds_since(memory.updated_at) >= min_age_days * DAY
        and not _shows_use(tallies[memory.id])
        and retirement.may_demote(store, memory)
        and _could_show_use(store, memory)
        and not _stands_for_a_used_one(store, memory)
    ]


def demote_if_due(context: WorkerContext) -> None:
    transaction, project, settings = context.transaction, context.project, context.settings
    if not settings.value_of(AUTO_DEMOTE):
        return
    mark = context.recall.home.state / f"demoted-{transaction.project_id(project) or 'universal'}"
    # A briefed rule is not sent again with a prompt. So with a host that takes no advice beside a tool
    # call, every rule would look unused, and the lack of citations would decide alone.
    if seconds_since_written(mark) < DAY or not activity.totals(transaction, project)["advice"]:
        return
    found = unused(
        transaction,
        project,
        settings.value_of(DEMOTE_MIN_LOADS),
        settings.value_of(DEMOTE_MIN_AGE_DAYS),
    )
    actions = [retirement.demote(transaction, memory, "observed") for memory in found]
    changes.announce(context, "Recall's check for unused rules", actions, "recall list --state demoted")
    write_atomically(mark, b"")


def _shows_use(tally: Mapping[str, int]) -> bool:
    return any(tally.get(use) for use in USES)


def _stands_for_a_used_one(store: Store, memory: Memory) -> bool:
    """True if a memory that this one replaced was used. A merge leaves the tallies with the duplicate."""
    replaced = [each.id for each in store.superseded_by(memory)]
    return any(map(_shows_use, activity.tallies(store, replaced).values()))


def _could_show_use(store: Store, memory: Memory) -> bool:
    """True if a call could bring the rule up. One about how to talk does its work from the briefing."""
    return derived.can_be_looked_up(store, memory) and not _ABOUT_TALKING.search(memory.text)
