"""What the user does to stored memories. An agent may only delete its own note, or ask to delete a rule."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.memory import GuardMode, Memory, MemoryType, Origin
from recall_core.language.compare import compare
from recall_core.memories import history, holds, reconcile, repeats, scopes, timeline
from recall_core.memories.reconcile import Verdict
from recall_core.memories.screen import screened
from recall_core.memories.shortlist import Shortlist
from recall_core.store import derived, links, projects, slots
from recall_core.store.writer import Transaction


def edit(
    transaction: Transaction,
    memory: Memory,
    text: str | None,
    type: MemoryType | None,
    scope: Mapping[str, str | None] | None = None,
) -> Memory:
    """Change a memory's text, type or scope, and reconcile the result as if it had just been stored.

    `scope` holds new values for some of `project_id`, `folder`, `branch` and `until`, with None for no limit.
    """
    _require_not_of_team(memory)
    if memory.is_adopted:
        raise RecallError(
            f"{memory.short_id} is adopted from {memory.source}. Edit it there, and its guard follows. "
            f"`recall guard set {memory.short_id} off` turns it off for you alone."
        )
    wanted = screened(memory.replace(text=memory.text if text is None else text, type=type or memory.type))
    rescoped = _new_scope(transaction, memory, wanted.text, scope or {})
    if (wanted.text, wanted.type) == (memory.text, memory.type) and not rescoped:
        return memory
    now, is_reworded = clock.now(), wanted.text != memory.text
    fields: dict[str, object] = {"text": wanted.text, "type": wanted.type, "updated_at": now, **rescoped}
    if rescoped and not memory.trusted:
        fields["approved_at"] = now  # only the user's own rule may be universal
    if is_reworded:
        fields |= {"vague": False, "held_guards": holds.after_rewording(memory)}
        if not memory.trusted:
            fields["approved_at"] = now  # the words are the user's now
        if memory.guards is not None and not _say_the_same(
            scopes.gist(memory), scopes.gist(wanted.replace(**rescoped))
        ):
            fields["guards"] = None  # they were written for a rule that said something else
    edited = history.change(transaction, memory, "edited", "user", **fields)
    if is_reworded or rescoped:
        edited = _close_conflicts(transaction, edited)
    if edited.state != "active" or (reconcile.is_rule(memory) and not (is_reworded or rescoped)):
        return edited
    verdicts = reconcile.verdicts_on(
        transaction, scopes.gist(edited), projects.of_memory(transaction, edited)
    )
    return reconcile.settle(transaction, edited, verdicts, "user")[0]


def approve(transaction: Transaction, memory: Memory, shortlist: Shortlist | None = None) -> Memory:
    """Grant what waits: a deletion, the newer of two rules, a guard's end or start, a proposal or a note."""
    if memory.deletion_requested_at:
        return delete(transaction, memory, "user")
    if older := transaction.rival_of(memory):
        reconcile.supersede(transaction, older, memory, "superseded", "user")
        return reconcile.close_conflict(transaction, memory, "user")
    if memory.is_often_overridden:
        return set_guard_mode(transaction, memory, "off")
    if memory.waiting_guards:
        return holds.decide(transaction, memory, is_approved=True)
    was_proposed = memory.state == "proposed" or (memory.state == "demoted" and memory.doubt)
    if not was_proposed and (memory.state != "active" or memory.trusted):
        raise _not_waiting(memory)
    return _put_in_force(transaction, memory, shortlist)


def reject(transaction: Transaction, memory: Memory) -> Memory:
    """Turn down a proposal, a note or a held guard. Otherwise keep the rule, or both sides of a conflict."""
    if memory.deletion_requested_at:
        return history.change(transaction, memory, "kept", "user", deletion_requested_at=None)
    if transaction.rival_of(memory):
        return reconcile.close_conflict(transaction, memory, "user")
    if memory.is_often_overridden:
        return history.change(transaction, memory, "kept", "user", overrides=0)
    if memory.waiting_guards:
        return holds.decide(transaction, memory, is_approved=False)
    if memory.state != "proposed" and (memory.state != "active" or memory.trusted):
        raise _not_waiting(memory)
    return history.change(transaction, memory, "rejected", "user", state="rejected")


def delete(transaction: Transaction, memory: Memory, actor: Origin) -> Memory:
    """Take a memory out of use. `restore` brings it back."""
    if memory.state == "deleted":
        return memory
    if memory.is_team_rule:
        transaction.warnings.append(
            f"{memory.short_id} is your team's rule. It is off for you alone, and stays in {memory.source}."
        )
    never_held = memory.is_fact and memory.state != "active"
    until = memory.valid_until or (memory.valid_from if never_held else clock.now())
    return history.change(
        transaction, memory, "deleted", actor, state="deleted", valid_until=until, deletion_requested_at=None
    )


def request_deletion(transaction: Transaction, memory: Memory) -> Memory:
    """Put an agent's request to delete a memory in review. The memory stays in force meanwhile."""
    if memory.deletion_requested_at:
        return memory
    return history.change(transaction, memory, "delete requested", "agent", deletion_requested_at=clock.now())


def restore(transaction: Transaction, memory: Memory) -> Memory:
    """Bring a memory back into force, or back to review if it never left review."""
    if memory.state in ("active", "proposed"):
        raise RecallError(f"{memory.short_id} is {memory.state}, so there is nothing to restore.")
    if memory.is_adopted and memory.state == "demoted":
        raise RecallError(f"{memory.short_id} returns when {memory.source} is adopted and has it again.")
    if memory.is_fact:
        return _restore_fact(transaction, memory)
    state = "proposed" if memory.doubt or memory.state == "rejected" else "active"
    fields = {"state": state, "valid_until": None, "superseded_by": None, "updated_at": clock.now()}
    successors = links.successors_of(transaction, [memory.id])
    restored = history.change(transaction, memory, "restored", "user", **fields)
    if restored.state != "active":
        return restored
    # It flags its rivals and retires none, since the user may be undoing a supersession that was wrong.
    verdicts = reconcile.verdicts_in_force(transaction, restored)
    # A model or a key may have seen a conflict that their words do not show.
    relations = dict.fromkeys(successors, "unsure") | {other.id: relation for other, relation in verdicts}
    opposed = transaction.with_ids([key for key, relation in relations.items() if relation != "restates"])
    rivals: list[Verdict] = [(other, "unsure") for other in opposed]
    return reconcile.settle(transaction, restored, rivals, "user")[0]


def undo_sharpening(transaction: Transaction, memory: Memory) -> Memory:
    """Put back the words that a model sharpened. An edit could too, but would make them the user's."""
    rewordings = [step for step in transaction.history(memory.id) if "text" in step.before]
    if not rewordings or rewordings[-1].action != "sharpened":
        raise RecallError(
            f"The wording of {memory.short_id} is not the janitor's. "
            "`recall janitor --status` shows how to undo each of its actions."
        )
    if memory.trusted:
        raise RecallError(f"You have confirmed {memory.short_id} since. Change it with `recall edit`.")
    return history.change(transaction, memory, "wording restored", "user", **rewordings[-1].before)


def undo(transaction: Transaction, memory: Memory, earlier: Memory) -> Memory:
    """Put a memory back exactly as it was."""
    return history.change(transaction, memory, "undone", "user", **earlier.as_dict())


def set_guard_mode(transaction: Transaction, memory: Memory, mode: GuardMode) -> Memory:
    """Choose whether a rule's guards can be overridden, cannot, or are off."""
    _require_users_active_rule(memory)
    return history.change(transaction, memory, "guard set", "user", guard_mode=mode, overrides=0)


def set_guards(
    transaction: Transaction, memory: Memory, guards: Sequence[Mapping[str, Any]] | None
) -> Memory:
    """Give a rule guards that the user wrote. With None, they are derived from its text again.

    A held guard that is among them stays held, unless it comes last, as the one that is being added does.
    """
    _require_users_active_rule(memory)
    _require_not_of_team(memory)
    held = holds.reopened(memory) if guards is None else holds.beside(memory, guards)
    return history.change(transaction, memory, "guard set", "user", guards=guards, held_guards=held)


def erase(transaction: Transaction, memories: Sequence[Memory]) -> None:
    """Remove memories with their history. Only the user may cause this."""
    history.erase(transaction, memories)


def purge(transaction: Transaction, memories: Sequence[Memory]) -> None:
    """Erase memories so that nothing brings them back. `lineage` finds those that must go together."""
    for fact in (each for each in memories if each.is_fact):
        repeats.note_purged(transaction, fact)
    erase(transaction, memories)


def derive_again(transaction: Transaction, memory_ids: Sequence[str]) -> None:
    """Drop the guards and triggers of memories, a model's included, and have them worked out afresh."""
    derived.delete(transaction, memory_ids)
    for memory in transaction.with_ids(list(dict.fromkeys(memory_ids))):
        history.change(transaction, memory, "guard set", "user")


def _new_scope(
    transaction: Transaction, memory: Memory, text: str, given: Mapping[str, str | None]
) -> dict[str, str | None]:
    """Return the fields of its scope that an edit changes, by the new words or as given."""
    if memory.is_fact and any(value != getattr(memory, name) for name, value in given.items()):
        raise RecallError(f"{memory.short_id} is a fact, whose scope cannot be changed. Store it anew.")
    wanted = scopes.after_rewording(memory, text, projects.of_memory(transaction, memory)) | dict(given)
    safe = screened(memory.replace(**wanted))
    return {name: getattr(safe, name) for name in wanted if getattr(safe, name) != getattr(memory, name)}


def _say_the_same(old: str, new: str) -> bool:
    # Both ways, since a rule with a new exception still restates the rule without it.
    return compare(old, new) == compare(new, old) == "restates"


def _close_conflicts(transaction: Transaction, memory: Memory) -> Memory:
    """Close the conflicts that a memory's old words had, on whichever side they were recorded."""
    for other in filter(_is_in_conflict, links.pointing_at(transaction, memory)):
        reconcile.close_conflict(transaction, other, "user")
    return reconcile.close_conflict(transaction, memory, "user") if _is_in_conflict(memory) else memory


def _is_in_conflict(memory: Memory) -> bool:
    """True if it is flagged against another memory, and is not a proposed new wording of that one."""
    return memory.conflicts_with not in (None, (memory.metadata or {}).get("rewords"))


def _put_in_force(transaction: Transaction, memory: Memory, shortlist: Shortlist | None) -> Memory:
    """Make a proposal or a note the user's own, in place of what it was to replace."""
    now = clock.now()
    granted = {"state": "active", "approved_at": now, "updated_at": now, "doubt": None}
    if memory.is_fact:
        approved, _ = timeline.resume(transaction, memory, "approved", "user", **granted)
    else:
        approved = history.change(transaction, memory, "approved", "user", **granted, conflicts_with=None)
    if memory.override and memory.state == "proposed":
        reconcile.supersede_same_key(transaction, approved, "user")
    if rival := links.held_back_by(transaction, memory):
        reconcile.supersede(transaction, rival, approved, "superseded", "user")
    if not reconcile.is_rule(approved):
        return approved
    among = shortlist.neighbours(approved) if shortlist else None
    verdicts = reconcile.verdicts_in_force(transaction, approved, among)
    return reconcile.settle(transaction, approved, verdicts, "user")[0]


def _restore_fact(transaction: Transaction, fact: Memory) -> Memory:
    now = clock.now()
    if fact.doubt or fact.state == "rejected":
        until = None if fact.valid_until == fact.valid_from else fact.valid_until
        return history.change(
            transaction, fact, "restored", "user", state="proposed", valid_until=until, updated_at=now
        )
    for other in slots.same_value(transaction, fact, fact.project_id):
        if other.state == "active":
            raise RecallError(f"That value is in force already, as {other.short_id}.")
    # Choosing it over the current value is the user's approval, whoever first said it.
    approved_at = fact.approved_at or (None if fact.origin == "user" else now)
    return timeline.resume(transaction, fact, "restored", "user", updated_at=now, approved_at=approved_at)[0]


def _require_users_active_rule(memory: Memory) -> None:
    if memory.state != "active" or not memory.trusted:
        state = "not confirmed" if memory.state == "active" else memory.state
        raise RecallError(f"{memory.short_id} is {state}. Only an active rule of yours can have a guard.")


def _require_not_of_team(memory: Memory) -> None:
    if memory.is_team_rule:
        raise RecallError(
            f"{memory.short_id} is your team's rule. Change it in {memory.source}, or turn it off for you "
            f"alone with `recall delete {memory.short_id}`."
        )


def _not_waiting(memory: Memory) -> RecallError:
    return RecallError(
        f"{memory.short_id} is {memory.state} and does not wait for review. See `recall review`."
    )
