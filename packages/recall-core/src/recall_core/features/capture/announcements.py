"""Telling the user, in a line, what was learned and how to undo it."""

from collections.abc import Sequence

from recall_core.base.memory import Memory
from recall_core.base.text import shorten
from recall_core.contexts.worker import WorkerContext
from recall_core.memories import enforcement


def learned(memory: Memory, superseded: Sequence[Memory], context: WorkerContext) -> str:
    if memory.state == "proposed":
        return f"Recall proposes {_words(memory)} (keep it: recall review approve {memory.short_id})."
    scope = " for all projects" if memory.project_id is None else ""
    scope += f" ({memory.scope})" if memory.scope else ""
    replaced = f", in place of {' and '.join(map(_words, superseded))}" if superseded else ""
    restore = f"; recall restore {_ids(superseded)}" if superseded else ""
    conflict = " It may conflict with an older rule: see recall review." if memory.conflicts_with else ""
    undo = f"undo: recall delete {memory.short_id}{restore}"
    summary = enforcement.summary_of(context.transaction, context.settings, memory)
    stops = f" {summary}" if summary else ""
    return f"Recall learned{scope}: {_words(memory)}{replaced} ({undo}).{stops}{conflict}"


def retracted(memory: Memory) -> str:
    return (
        f"Recall set aside {_words(memory)}: the model took it for a one-off "
        f"(keep it: recall restore {memory.short_id})."
    )


def reinstated(older: Memory, newer: Memory) -> str:
    return f"Recall keeps both {_words(older)} ({older.short_id}) and {_words(newer)} ({newer.short_id})."


def _words(memory: Memory) -> str:
    return f'"{shorten(memory.text, 100)}"'


def _ids(memories: Sequence[Memory]) -> str:
    return " ".join(memory.short_id for memory in memories)
