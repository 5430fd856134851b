"""Checkpoints as the command and the tool show them."""

from collections.abc import Callable, Sequence
from typing import Any

from recall_core.base import clock
from recall_core.base.memory import Checkpoint


def as_json(found: Sequence[Checkpoint], fields: Callable[[Checkpoint], dict[str, Any]]) -> dict[str, Any]:
    """Put the first checkpoint's fields at the top, where a reader that expects only one looks."""
    if not found:
        return {"found": False}
    first, *others = map(fields, found)
    return {"found": True} | first | ({"others": others} if others else {})


def fields_of(checkpoint: Checkpoint) -> dict[str, Any]:
    fields = {**checkpoint.parts, "updated_at": checkpoint.updated_at, "automatic": checkpoint.automatic}
    return fields | ({"may_be_running": checkpoint.may_be_running} if checkpoint.automatic else {})


def details_of(checkpoint: Checkpoint) -> list[tuple[str, str]]:
    how = ", automatically" if checkpoint.automatic else ""
    caveat = "; its session may still be running" if checkpoint.may_be_running else ""
    parts = [(name.capitalize(), text) for name, text in checkpoint.parts.items()]
    return [*parts, ("Saved", f"{clock.age(checkpoint.updated_at)}{how}{caveat}")]
