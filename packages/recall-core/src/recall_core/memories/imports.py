"""Whole memories that come from a file: admitting them, and reconciling them with the rules in force."""

from __future__ import annotations

from collections.abc import Sequence

from recall_core.base import clock
from recall_core.base.memory import Change, Memory
from recall_core.base.settings import Settings
from recall_core.language.compare import compare
from recall_core.memories import history, holds, reconcile, trust
from recall_core.memories.enforcement import is_guarded
from recall_core.memories.scopes import gist, resolve_scope
from recall_core.memories.screen import screened, screened_guards
from recall_core.store import links
from recall_core.store.reader import Store
from recall_core.store.writer import Transaction


def admitted(memory: Memory, settings: Settings) -> Memory:
    """Return a memory screened, and proposed if it is not to be trusted. Raises `RecallError`.

    Its scope is given as in a `Draft`.
    """
    safe = resolve_scope(screened(memory), None, memory.updated_at)
    # With a time in the future, it would outrank every rule that the user gives from now on.
    if safe.updated_at > (now := clock.now()):
        safe = safe.replace(updated_at=now)
    if memory.guards:
        safe = safe.replace(guards=screened_guards(memory.guards))
    if memory.held_guards is not None:
        safe = safe.replace(held_guards=holds.screened(memory.held_guards) or None)
    doubt = trust.doubt_about(safe, settings, trusted=safe.trusted, universal=safe.project_id is None)
    return safe.replace(state="proposed", doubt=doubt) if doubt and safe.state == "active" else safe


def add(transaction: Transaction, memories: Sequence[Memory], steps: Sequence[Change]) -> None:
    """Store admitted memories with the history that they came with. Call `reconcile_rule` afterwards."""
    explained = {step.memory_id for step in steps}
    first = [history.first_step(each, "imported", "user") for each in memories if each.id not in explained]
    history.create(transaction, memories, [*steps, *first])


def fast_forward(transaction: Transaction, memory: Memory, steps: Sequence[Change]) -> bool:
    """Bring a stored memory up to date, if `steps` continue its history here. Returns whether they did."""
    known = transaction.history(memory.id)
    if len(steps) <= len(known) or list(steps[: len(known)]) != known:
        return False
    history.overwrite(transaction, memory, steps[len(known) :])
    return True


def retire(transaction: Transaction, stored: Memory, retired: Memory) -> Memory:
    """Take a memory out of force here, because its source has superseded or demoted it since."""
    action: history.Action = "demoted" if retired.state == "demoted" else "superseded"
    fields = {name: getattr(retired, name) for name in ("state", "valid_until", "superseded_by")}
    return history.change(transaction, stored, action, "user", **fields)


def hold_back(transaction: Transaction, imported: Memory, rival: Memory) -> Memory:
    """Send an imported rule to review, where approving it supersedes its rival."""
    doubt = f"it was imported, and conflicts with {rival.short_id}"
    return history.change(
        transaction, imported, "proposed", "user", state="proposed", doubt=doubt, conflicts_with=rival.id
    )


def was_held_back(store: Store, memory: Memory) -> bool:
    """True if `hold_back` ever sent this memory to review, whatever the user decided then."""
    return any(step.action == "proposed" and step.before for step in store.history(memory.id))


def count_conflicts(steps: Sequence[Change]) -> int:
    """Count the steps by which reconciling sent a conflict to review."""
    return sum(step.action in ("proposed", "flagged") and "conflicts_with" in step.before for step in steps)


def reconcile_rule(transaction: Transaction, memory_id: str, revision: int) -> None:
    """Reconcile a rule with its neighbours, after an import that began at the store's `revision`.

    A file is not the user's latest word, so a rule that reverses one in force waits in review.
    """
    found = [each for each in transaction.with_ids([memory_id]) if reconcile.is_rule_in_force(each)]
    for neighbour in reconcile.active_neighbours(transaction, found[0]) if found else ():
        # Read again, since settling one pair may have changed either side of the next.
        pair = transaction.with_ids([memory_id, neighbour.id])
        if all(map(reconcile.is_rule_in_force, pair)):
            _reconcile_pair(transaction, pair, revision)


def _reconcile_pair(transaction: Transaction, pair: Sequence[Memory], revision: int) -> None:
    """Reconcile two rules in force. The `first` is the one that was here, or else the older."""
    revisions = {memory.id: links.last_revision_of(transaction, memory) for memory in pair}
    first, second = sorted(pair, key=lambda memory: revisions[memory.id])
    if revisions[second.id] <= revision:  # both were here before
        return
    is_from_one_file = revisions[first.id] > revision
    if is_from_one_file and reconcile.is_earlier(second, first):
        first, second = second, first
    relation = compare(gist(first), gist(second))
    # An import adds what is not stored word for word. The janitor merges rules that say the same.
    if relation in ("independent", "restates") or reconcile.were_kept_together(transaction, first, second):
        return
    is_same_scope = first.has_scope_of(second)
    is_reversal = is_same_scope and relation == "reverses"
    if is_from_one_file:
        # A file may well list look-alikes, so only a reversal that guards would enforce is held against it.
        if is_reversal and second.trusted and any(is_guarded(transaction, each) for each in pair):
            hold_back(transaction, first, second)
    elif (is_reversal and (first.trusted or not second.trusted)) or (
        is_same_scope and is_guarded(transaction, first)
    ):
        hold_back(transaction, second, first)
    else:
        reconcile.settle(transaction, second, [(first, relation)], "user")
