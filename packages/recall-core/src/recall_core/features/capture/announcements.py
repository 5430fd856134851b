"""Telling the user, in a line, what was learned and how to undo it."""

from collections.abc import Sequence

from recall_core.base.memory import Memory
from recall_core.base.text import shorten
from recall_core.contexts.worker import WorkerContext
from recall_core.journal.notices import PROPOSAL
from recall_core.memories import enforcement
from recall_core.store import links


def learned(memory: Memory, superseded: Sequence[Memory], context: WorkerContext) -> str:
    if memory.state == "proposed":
        rival = links.held_back_by(context.transaction, memory)
        instead = f", in place of {_words(rival)}" if rival else ""
        return f"{PROPOSAL} {_words(memory)}{instead} (keep it: recall keep {memory.short_id})."
    scope = " for all projects" if memory.project_id is None else ""
    scope += f" ({memory.scope})" if memory.scope else ""
    replaced = f", in place of {' and '.join(map(_words, superseded))}" if superseded else ""
    conflict = ""
    if rival := context.transaction.rival_of(memory):
        conflict = (
            f" It may conflict with the older {_words(rival)} (retire that: recall keep {memory.short_id})."
        )
    undo = f"undo: recall drop {memory.short_id}"
    if was_known(memory, context):  # dropping it would undo more than this prompt did
        undo = f"undo: recall keep {_ids(superseded)}"
    summary = enforcement.summary_of(context.transaction, context.settings, memory)
    stops = f" {summary}" if summary else ""
    return f"Recall learned{scope}: {_words(memory)}{replaced} ({undo}).{stops}{conflict}"


def was_known(memory: Memory, context: WorkerContext) -> bool:
    """True if the memory was in force already, and has only been said again."""
    return any(
        (step.memory_id, step.action) == (memory.id, "reinforced") for step in context.transaction.changes
    )


def retracted(memory: Memory) -> str:
    return (
        f"Recall set aside {_words(memory)}: the model took it for a one-off "
        f"(keep it: recall keep {memory.short_id})."
    )


def reinstated(older: Memory, newer: Memory) -> str:
    return f"Recall keeps both {_words(older)} ({older.short_id}) and {_words(newer)} ({newer.short_id})."


def _words(memory: Memory) -> str:
    return f'"{shorten(memory.text, 100)}"'


def _ids(memories: Sequence[Memory]) -> str:
    return " ".join(memory.short_id for memory in memories)
