"""Changes to memories that are already stored. Each leaves a step in the history."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.memory import GuardMode, Memory, MemoryType, Origin
from recall_core.memories import reconcile, timeline
from recall_core.memories.reconcile import Verdict
from recall_core.memories.remember import supersede_same_key
from recall_core.memories.screen import screened
from recall_core.store import projects
from recall_core.store.reader import Store
from recall_core.store.writer import Transaction


def edit(transaction: Transaction, memory: Memory, text: str | None, type: MemoryType | None) -> Memory:
    wanted = screened(memory.replace(text=memory.text if text is None else text, type=type or memory.type))
    if (wanted.text, wanted.type) == (memory.text, memory.type):
        return memory
    now = clock.now()
    changes: dict[str, object] = {"text": wanted.text, "type": wanted.type, "updated_at": now}
    if wanted.text != memory.text:
        changes["vague"] = False
        if not memory.trusted:
            changes["approved_at"] = now  # the words are the user's now
    return transaction.update(memory, "edited", "user", **changes)


def delete(transaction: Transaction, memory: Memory, actor: Origin) -> Memory:
    if memory.state == "deleted":
        return memory
    never_held = memory.is_fact and memory.state != "active"
    until = memory.valid_until or (memory.valid_from if never_held else clock.now())
    return transaction.update(
        memory, "deleted", actor, state="deleted", valid_until=until, deletion_requested_at=None
    )


def request_deletion(transaction: Transaction, memory: Memory) -> Memory:
    if memory.deletion_requested_at:
        return memory
    return transaction.update(memory, "delete requested", "agent", deletion_requested_at=clock.now())


def restore(transaction: Transaction, memory: Memory) -> Memory:
    """What never left review goes back to review."""
    if memory.state in ("active", "proposed"):
        raise RecallError(f"{memory.short_id} is {memory.state}, so there is nothing to restore.")
    if memory.is_fact:
        return _restore_fact(transaction, memory)
    restored = transaction.update(
        memory,
        "restored",
        "user",
        state="proposed" if memory.doubt or memory.state == "rejected" else "active",
        valid_until=None,
        superseded_by=None,
        updated_at=clock.now(),
    )
    # It retires nothing, since the user may be undoing a supersession that was wrong.
    rivals: list[Verdict] = [
        (other, "unsure") for other, relation in _in_force(transaction, restored) if relation != "restates"
    ]
    return (
        reconcile.settle(transaction, restored, rivals, "user")[0] if restored.state == "active" else restored
    )


def set_guard_mode(transaction: Transaction, memory: Memory, mode: GuardMode) -> Memory:
    return transaction.update(_guardable(memory), "guard set", "user", guard_mode=mode, overrides=0)


def set_guards(
    transaction: Transaction, memory: Memory, guards: Sequence[Mapping[str, Any]] | None
) -> Memory:
    """With None, they are derived from its text again."""
    return transaction.update(_guardable(memory), "guard set", "user", guards=guards)


def approve(transaction: Transaction, memory: Memory) -> Memory:
    """Grant what waits: a proposal, a deletion, the newer of two rules, a note's trust, a guard's end."""
    if memory.deletion_requested_at:
        return delete(transaction, memory, "user")
    if older := transaction.rival_of(memory):
        reconcile.supersede(transaction, older, memory, "superseded", "user")
        return transaction.update(memory, "settled", "user", conflicts_with=None)
    if memory.is_often_overridden:
        return transaction.update(memory, "guard set", "user", guard_mode="off", overrides=0)
    was_proposed = memory.state == "proposed" or (memory.state == "demoted" and memory.doubt)
    if not was_proposed and (memory.state != "active" or memory.trusted):
        raise _not_waiting(memory)
    now = clock.now()
    granted = {"state": "active", "approved_at": now, "updated_at": now, "doubt": None}
    if memory.is_fact:
        approved, _ = timeline.resume(transaction, memory, "approved", "user", **granted)
    else:
        approved = transaction.update(memory, "approved", "user", **granted)
    if memory.override and memory.state == "proposed":
        supersede_same_key(transaction, approved, "user")
    return reconcile.settle(transaction, approved, _in_force(transaction, approved), "user")[0]


def reject(transaction: Transaction, memory: Memory) -> Memory:
    """Turn down a proposal or a note. Otherwise keep what is there: the rule, or both sides of a conflict."""
    if memory.deletion_requested_at:
        return transaction.update(memory, "kept", "user", deletion_requested_at=None)
    if transaction.rival_of(memory):
        return transaction.update(memory, "settled", "user", conflicts_with=None)
    if memory.is_often_overridden:
        return transaction.update(memory, "kept", "user", overrides=0)
    if memory.state != "proposed" and (memory.state != "active" or memory.trusted):
        raise _not_waiting(memory)
    return transaction.update(memory, "rejected", "user", state="rejected")


def _guardable(memory: Memory) -> Memory:
    if memory.state != "active" or not memory.trusted:
        state = memory.state if memory.trusted or memory.state != "active" else "not confirmed"
        raise RecallError(f"{memory.short_id} is {state}. Only an active rule of yours can have a guard.")
    return memory


def _restore_fact(transaction: Transaction, fact: Memory) -> Memory:
    now = clock.now()
    if fact.doubt or fact.state == "rejected":
        until = None if fact.valid_until == fact.valid_from else fact.valid_until
        return transaction.update(
            fact, "restored", "user", state="proposed", valid_until=until, updated_at=now
        )
    for other in timeline.same_value(transaction, fact, fact.project_id):
        if other.state == "active":
            raise RecallError(f"That value is in force already, as {other.short_id}.")
    # Choosing it over the current value is the user's word for it, whoever first said it.
    approved_at = fact.approved_at or (None if fact.origin == "user" else now)
    return timeline.resume(transaction, fact, "restored", "user", updated_at=now, approved_at=approved_at)[0]


def _in_force(store: Store, memory: Memory) -> list[Verdict]:
    verdicts = reconcile.verdicts_on(store, memory.text, projects.of_memory(store, memory))
    return [(other, relation) for other, relation in verdicts if other.state == "active"]


def _not_waiting(memory: Memory) -> RecallError:
    return RecallError(
        f"{memory.short_id} is {memory.state} and does not wait for review. See `recall review`."
    )
