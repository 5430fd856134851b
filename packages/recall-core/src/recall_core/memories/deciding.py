"""`recall keep` and `recall drop`. Whatever a memory waits for, one leaves it in force and the other out.

So they are not `approve` and `reject`, whose effect depends on what review asks: approving an agent's
request to delete a rule deletes it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from recall_core.base import clock
from recall_core.base.memory import Memory
from recall_core.base.text import shorten
from recall_core.memories import curation, history, reconcile, review
from recall_core.store import links
from recall_core.store.writer import Transaction

#: Dropping a rule brings back those that it retired within this time. Later, they are only named.
UNDO_SECONDS = 24 * 3600


def carry_out(transaction: Transaction, verb: str, memories: Sequence[Memory]) -> list[str]:
    """Keep or drop the memories, and return sentences that say what happened."""
    act = _keep if verb == "keep" else _drop
    lines: list[str] = []
    changed = []
    for memory_id in dict.fromkeys(memory.id for memory in memories):
        memory = transaction.get(memory_id)  # an earlier one may have changed it
        lines += act(transaction, memory)
        if transaction.get(memory_id).state != memory.state:
            changed.append(memory.short_id)
    if changed:
        lines.append(f"(undo: recall {'drop' if verb == 'keep' else 'keep'} {' '.join(changed)})")
    return lines


def _keep(transaction: Transaction, memory: Memory) -> Iterator[str]:
    before, retired_before = memory, review.superseded_in(transaction)
    if memory.state not in ("active", "proposed"):
        memory = _bring_back(transaction, memory)
    effect = ""
    if memory.deletion_requested_at:
        memory, effect = curation.reject(transaction, memory), " An agent's request to delete it is refused."
    elif memory.state == "proposed" or not memory.trusted:
        memory = curation.approve(transaction, memory)
    elif before.state != "active":
        pass  # what else it waits for is a decision of its own
    elif transaction.rival_of(memory):
        memory = curation.approve(transaction, memory)
    elif memory.is_often_overridden:
        memory, effect = curation.reject(transaction, memory), " Its guard stays."
    elif held := memory.waiting_guards:
        armed = " and ".join(f'"{each["description"]}"' for each in held)
        memory, effect = curation.approve(transaction, memory), f" Armed: {armed}."
    else:
        if transaction.history(memory.id)[-1].action not in ("kept", "approved"):
            history.change(transaction, memory, "kept", "user")  # so that no model takes it back
        yield f"Recall already keeps {_named(memory)}."
        return
    memory = transaction.get(memory.id)
    yield f"Recall kept {_named(memory)}{'' if memory.project_id else ' for all projects'}.{effect}"
    for older in review.superseded_in(transaction):
        if older not in retired_before:
            yield f"It replaces {_named(older)}, which is retired with any guard that it had."
    if rival := transaction.rival_of(memory):
        yield f"It may conflict with {_named(rival)} (retire that: recall keep {memory.short_id})."


def _bring_back(transaction: Transaction, memory: Memory) -> Memory:
    """Restore a memory, and retire again the rules that came back when it was dropped or set aside."""
    actor = transaction.history(memory.id)[-1].actor
    returned = [] if memory.is_fact else links.reinstated_from(transaction, memory, actor)
    memory = curation.restore(transaction, memory)
    for older in returned if memory.state == "active" else ():
        steps = transaction.history(older.id)
        was_restated = any(step.action == "restated" for step in steps[-2:])  # its guards then pass on
        reconcile.supersede(transaction, older, memory, "restated" if was_restated else "reversed", "user")
        if memory.conflicts_with == older.id:
            memory = reconcile.close_conflict(transaction, memory, "user")
    return memory


def _drop(transaction: Transaction, memory: Memory) -> Iterator[str]:
    if memory.state == "superseded":
        by = "".join(f" by {_named(each)}" for each in transaction.with_ids([memory.superseded_by or ""]))
        yield f"Recall changed nothing: {_named(memory)} was already replaced{by}."
        return
    if memory.state in ("rejected", "deleted"):
        yield f"Recall has already dropped {_named(memory)}."
        return
    if memory.state == "proposed":
        history.change(transaction, memory, "rejected", "user", state="rejected", deletion_requested_at=None)
    else:
        curation.delete(transaction, memory, "user")
    yield f"Recall dropped {_named(memory)}."
    for older in transaction.superseded_by(memory):
        if transaction.history(older.id)[-1].at < clock.ago(UNDO_SECONDS):
            yield f"It had replaced {_named(older)}, which stays retired."
            continue
        older = (
            curation.restore(transaction, older)
            if older.is_fact
            else reconcile.reinstate(transaction, older, "user")
        )
        if older.state == "active":
            yield f"Back in force: {_named(older)}."


def _named(memory: Memory) -> str:
    words = re.sub(r"(?<=[^\s.])\.$", "", memory.text)  # the sentence around them has its own full stop
    return f'{memory.short_id} "{shorten(words, 100)}"'
