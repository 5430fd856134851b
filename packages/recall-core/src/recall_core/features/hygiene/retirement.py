"""Taking a memory out of force, and the limits on that, whether a model, disuse or likeness is the cause."""

from __future__ import annotations

from recall_core.base.errors import RecallError
from recall_core.base.memory import TYPES, Memory, Origin
from recall_core.features.hygiene.changes import Action
from recall_core.memories import automatic, curation
from recall_core.memories.enforcement import guards_of, is_guarded
from recall_core.store import links, listings
from recall_core.store.reader import MIN_ID_LENGTH, Store
from recall_core.store.writer import Transaction

_ORIGINS_BY_TRUST: tuple[Origin, ...] = ("user", "observed", "repo", "agent")


def waits_for_user(store: Store, memory: Memory) -> bool:
    """True if the memory is part of a question in review, which retiring it would answer for the user."""
    is_asked_about = memory.deletion_requested_at or memory.is_often_overridden or store.rival_of(memory)
    return bool(is_asked_about or memory.waiting_guards or links.flagged_against(store, memory))


def may_demote(store: Store, memory: Memory) -> bool:
    is_needed = memory.type == "solution" or is_guarded(store, memory) or _is_confirmed(store, memory)
    return not (is_needed or waits_for_user(store, memory))


def demote(transaction: Transaction, memory: Memory, actor: Origin) -> Action:
    automatic.demote(transaction, memory, actor)
    return Action(kind="demoted", memory_id=memory.id)


def claim_to_stay(store: Store, memory: Memory) -> tuple[int, ...]:
    """Return a rank by which the greater of two duplicates is kept. Trust comes before all else."""
    return (
        memory.trusted,
        -_ORIGINS_BY_TRUST.index(memory.origin),
        is_guarded(store, memory),
        memory.guard_mode == "always",
        _is_confirmed(store, memory),
        -TYPES.index(memory.type),
    )


def may_merge(store: Store, duplicate: Memory, kept: Memory) -> bool:
    """True if nothing forbids merging the two. Whether they mean the same is for the caller to judge."""
    is_alike = (
        duplicate.id != kept.id
        and duplicate.has_scope_of(kept)
        and duplicate.fix == kept.fix
        and all((duplicate.type == type) == (kept.type == type) for type in ("solution", "failure"))
    )
    return (
        is_alike
        and _keeps_guards(store, duplicate, kept)
        and not _was_kept_apart(store, duplicate, kept)
        and not any(waits_for_user(store, each) for each in (duplicate, kept))
    )


def merge(transaction: Transaction, duplicate: Memory, kept: Memory, actor: Origin) -> Action:
    automatic.merge(transaction, duplicate, kept, actor)
    return Action(kind="merged", memory_id=duplicate.id, other_id=kept.id)


def named(store: Store, given: str) -> Memory:
    """Find a memory by its id, or by the number of the row that it had in claude-recall."""
    found = listings.with_metadata(store, '$."claude-recall".id', given) if given.isdecimal() else []
    if not found:
        return store.get(given)
    if len(given) >= MIN_ID_LENGTH:
        found += [each for each in listings.with_id_prefix(store, given) if each not in found]
    if len(found) > 1:
        ids = ", ".join(memory.short_id for memory in found)
        raise RecallError(f"{given} could be any of {ids}. Give one of those ids.")
    return found[0]


def promote(transaction: Transaction, memory: Memory) -> Memory:
    if memory.state not in ("demoted", "superseded"):
        advice = {"active": "", "proposed": f" Use `recall review approve {memory.short_id}`."}
        raise RecallError(
            f"{memory.short_id} is {memory.state}, not demoted or merged."
            + advice.get(memory.state, f" Use `recall restore {memory.short_id}`.")
        )
    return curation.restore(transaction, memory)


def _is_confirmed(store: Store, memory: Memory) -> bool:
    """True if the user has looked at it again, and wanted it."""
    is_repeated = memory.origin == "user" and memory.times_taught > 1
    steps = {step.action for step in store.history(memory.id) if step.actor == "user"}
    return bool(is_repeated or memory.approved_at or steps & {"restored", "taught again", "edited", "kept"})


def _was_kept_apart(store: Store, duplicate: Memory, kept: Memory) -> bool:
    """True if the user restored the duplicate, or undid a merge of the two the other way round."""
    was_restored = any(step.action == "restored" for step in store.history(duplicate.id))
    return was_restored or any(
        step.before.get("superseded_by") == duplicate.id for step in store.history(kept.id)
    )


def _keeps_guards(store: Store, duplicate: Memory, kept: Memory) -> bool:
    """True if the kept memory stops all that the duplicate does, at least as firmly."""
    if not is_guarded(store, duplicate):
        return True
    guards = guards_of(store, [duplicate, kept])
    is_as_firm = kept.guard_mode in (duplicate.guard_mode, "always")
    # A guard whose plugin is missing has no line to compare.
    is_all_described = len(guards[duplicate.id]) >= len(duplicate.guards or ())
    return is_as_firm and is_all_described and set(guards[duplicate.id]) <= set(guards[kept.id])
