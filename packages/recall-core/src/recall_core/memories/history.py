"""The only writer of memories' rows. Each write adds a step to the memory's history."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

from recall_core.base import clock
from recall_core.base.memory import Change, Memory, Origin
from recall_core.store import memory_rows
from recall_core.store.writer import Transaction

#: The names are stored, exported and shown to users, so none may change.
Action = Literal[
    "created", "proposed", "imported", "split off",  # it began
    "reinforced", "taught again", "inherited",  # it was said again
    "edited", "refined", "sharpened", "wording restored",  # its words changed
    "relocated",  # its line is in another file
    "approved", "rejected", "kept", "flagged", "settled", "delete requested", "reconsidered",  # review
    "superseded", "restated", "reversed", "merged", "relinked",  # another took its place
    "demoted", "retracted", "withdrawn", "deleted", "erased",  # it left force
    "restored", "reinstated", "undone", "recovered",  # it came back
    "moved", "copied",  # its project was split
    "guard set", "overridden",
]  # fmt: skip


def first_step(memory: Memory, action: Action, actor: Origin) -> Change:
    """Return the step with which a memory's history begins."""
    return Change(memory_id=memory.id, at=clock.now(), action=action, actor=actor, before={})


def create(transaction: Transaction, memories: Sequence[Memory], steps: Sequence[Change]) -> None:
    """Add new memories, with the steps that explain them."""
    memory_rows.insert(transaction, memories, steps)


def change(transaction: Transaction, memory: Memory, action: Action, actor: Origin, **fields: Any) -> Memory:
    """Set some of a memory's fields and record their earlier values. Returns the changed memory."""
    changed = memory.replace(**fields)
    before = {name: old for name, new in fields.items() if (old := getattr(memory, name)) != new}
    step = Change(memory_id=memory.id, at=clock.now(), action=action, actor=actor, before=before)
    memory_rows.overwrite(transaction, changed, [step])
    return changed


def overwrite(transaction: Transaction, memory: Memory, steps: Sequence[Change]) -> None:
    """Replace a stored memory with a later version of it, and append the steps that led there."""
    memory_rows.overwrite(transaction, memory, steps)


def replace(transaction: Transaction, memory: Memory, steps: Sequence[Change]) -> None:
    """Replace a stored memory and its whole history, with one that also has another store's steps."""
    memory_rows.forget_history(transaction, memory.id)
    memory_rows.overwrite(transaction, memory, steps)


def erase(transaction: Transaction, memories: Sequence[Memory]) -> None:
    """Remove memories together with their history."""
    memory_rows.erase(transaction, memories)
