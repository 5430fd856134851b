"""Keeping rules consistent: a rule that comes into force supersedes or flags the rules that it affects."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from recall_core.base import clock
from recall_core.base.memory import TYPES, Memory, Origin, State
from recall_core.base.project import Project
from recall_core.language.compare import Relation, answers_all, compare, related_words
from recall_core.memories import history
from recall_core.memories.history import Action
from recall_core.memories.scopes import gist
from recall_core.store import activity, links, projects
from recall_core.store.reader import Selection, Store
from recall_core.store.writer import Transaction

NEAREST = 20
SUPERSEDING: dict[Relation, Action] = {"restates": "restated", "reverses": "reversed"}
# Those not in force count too, or an old wording could come back beside the new one.
_STANDING: tuple[State, ...] = ("active", "demoted", "proposed")

#: A stored rule, and how a newer one relates to it.
Verdict = tuple[Memory, Relation]


def is_rule(memory: Memory) -> bool:
    """True if it is reconciled by its words. A fact is known by its value, and a failure by its error."""
    return memory.type != "failure" and not memory.is_fact


def is_rule_in_force(memory: Memory) -> bool:
    """True for an active rule that is reconciled. One that follows a file is not."""
    return memory.state == "active" and is_rule(memory) and not memory.follows_file


def nearest(
    store: Store, text: str, project: Project | None, states: Sequence[State] = _STANDING
) -> list[Memory]:
    """Return the rules most likely to be about the same thing, best first within each state."""
    query, rules = related_words(text), Selection(project=project, facts=False, adopted=False)
    found = (store.search(query, rules.replace(state=state), NEAREST) for state in states)
    return [memory for memories in found for memory in memories if is_rule(memory)]


def active_neighbours(store: Store, memory: Memory) -> list[Memory]:
    """Return the other rules in force that are most likely to be about the same thing."""
    found = nearest(store, gist(memory), projects.of_memory(store, memory), ["active"])
    return [other for other in found if other.id != memory.id]


def verdicts_on(store: Store, text: str, project: Project | None) -> list[Verdict]:
    """Compare a rule's `gist` with the nearest rules of any scope, and return those that it bears on."""
    return _related(text, nearest(store, text, project))


def verdicts_in_force(store: Store, memory: Memory, among: Sequence[Memory] | None = None) -> list[Verdict]:
    """As `verdicts_on`, for a stored memory and the nearest other rules in force, or those given."""
    return _related(gist(memory), active_neighbours(store, memory) if among is None else among)


def is_earlier(other: Memory, memory: Memory) -> bool:
    """True if `other` was last taught before `memory`. A late verdict must not change a later rule."""
    return other.updated_at < memory.updated_at


def may_supersede(memory: Memory, older: Memory) -> bool:
    """True if both have one scope, and `memory` is the user's or both are notes of one origin."""
    is_entitled = memory.trusted or (memory.origin == older.origin and not older.trusted)
    return is_entitled and memory.has_scope_of(older) and memory.id != older.id


def settle(
    transaction: Transaction, memory: Memory, verdicts: Iterable[Verdict], actor: Origin
) -> tuple[Memory, tuple[Memory, ...]]:
    """Act on the verdicts about an active memory. Returns it as it now is, and those that it superseded."""
    if memory.follows_file or not is_rule(memory):
        return memory, ()
    superseded, rivals = [], []
    for older, relation in verdicts:
        if older.follows_file:  # only its file ends it, and its guards give way by themselves
            continue
        if relation in SUPERSEDING and may_supersede(memory, older):
            superseded.append(supersede(transaction, older, memory, SUPERSEDING[relation], actor))
            if relation == "restates":
                memory = _inherit(transaction, memory, older, actor)
        elif relation in ("reverses", "unsure") and _can_conflict(memory, older):
            rivals.append(older)
    if rivals and not memory.conflicts_with:
        memory = history.change(transaction, memory, "flagged", actor, conflicts_with=rivals[0].id)
    return memory, tuple(superseded)


def name_rival(transaction: Transaction, proposal: Memory, project: Project) -> Memory:
    """Link a new proposal to the user's rule that it goes against, so that approving it retires that rule.

    A rule that also says something else is left out. Its conflict is a decision of its own.
    """
    own = Selection(project=project, facts=False, adopted=False, trusted_only=True)
    said = gist(proposal)
    near = (each for each in transaction.search(related_words(said), own, NEAREST) if is_rule(each))
    for older, relation in _related(said, (each for each in near if proposal.has_scope_of(each))):
        if relation == "reverses" or (relation == "unsure" and answers_all(gist(older), said)):
            return history.change(transaction, proposal, "flagged", proposal.origin, conflicts_with=older.id)
    return proposal


def supersede(
    transaction: Transaction, older: Memory, newer: Memory, action: Action, actor: Origin
) -> Memory:
    """Take `older` out of force in favour of `newer`."""
    return history.change(
        transaction,
        older,
        action,
        actor,
        state="superseded",
        superseded_by=newer.id,
        valid_until=clock.now(),
        deletion_requested_at=None,
    )


def supersede_same_key(transaction: Transaction, memory: Memory, actor: Origin) -> tuple[Memory, ...]:
    """Supersede the other active memories that have this one's key."""
    holders = links.holders_of_key(transaction, memory.key, memory.project_id)
    others = [holder for holder in holders if holder.id != memory.id and holder.has_scope_of(memory)]
    return tuple(supersede(transaction, other, memory, "superseded", actor) for other in others)


def reinstate(transaction: Transaction, older: Memory, actor: Origin) -> Memory:
    """Undo a supersession, back to the state that the memory had."""
    steps = reversed(transaction.history(older.id))
    state = next((step.before["state"] for step in steps if "state" in step.before), "active")
    return history.change(
        transaction, older, "reinstated", actor, state=state, superseded_by=None, valid_until=None
    )


def close_conflict(transaction: Transaction, memory: Memory, actor: Origin) -> Memory:
    """Take out of review the conflict that was flagged on this memory."""
    return history.change(transaction, memory, "settled", actor, conflicts_with=None)


def merge_twins(transaction: Transaction, memory_ids: Sequence[str]) -> None:
    """Supersede each of these memories that has an exact copy in its project. The copy gains its evidence."""
    compared = ("state", "text", "fix", "triple", "limits", "trusted", "guard_mode", "guards", "is_adopted")
    for memory_id in [each.id for each in transaction.with_ids(list(dict.fromkeys(memory_ids)))]:
        memory = transaction.get(memory_id)  # it may just have gained an earlier one's evidence
        for twin in transaction.same_wording(memory.text, memory.project_id):
            is_copy = all(getattr(twin, name) == getattr(memory, name) for name in compared)
            is_of_team = memory.is_team_rule or twin.is_team_rule  # their files know them by id
            if is_copy and twin.id != memory.id and twin.state == "active" and not is_of_team:
                supersede(transaction, memory, twin, "merged", "user")
                _pass_on_evidence(transaction, memory, twin)
                break


def flag_conflicts(transaction: Transaction, memory_ids: Sequence[str]) -> None:
    """Put in review the conflicts of rules that came to stand side by side without being compared."""
    for memory in filter(is_rule_in_force, transaction.with_ids(memory_ids)):
        for neighbour in active_neighbours(transaction, memory):
            pair = transaction.with_ids([memory.id, neighbour.id])  # either may just have been flagged
            older, newer = sorted(pair, key=lambda each: each.updated_at)
            is_opposed = compare(gist(older), gist(newer)) in ("reverses", "unsure")
            if is_opposed and not were_kept_together(transaction, older, newer):
                settle(transaction, newer, [(older, "unsure")], "user")


def were_kept_together(store: Store, first: Memory, second: Memory) -> bool:
    """True if the pair is in review already, or the user or a model has chosen to keep both."""
    for one, other in ((first, second), (second, first)):
        earlier = (step.before for step in store.history(one.id))
        linked = {before.get(field) for before in earlier for field in ("conflicts_with", "superseded_by")}
        if other.id in {one.conflicts_with, *linked}:
            return True
    return False


def _related(text: str, rules: Iterable[Memory]) -> list[Verdict]:
    verdicts = [(rule, compare(gist(rule), text)) for rule in rules]
    return [(rule, relation) for rule, relation in verdicts if relation != "independent"]


def _can_conflict(memory: Memory, older: Memory) -> bool:
    # Rules of different scopes are meant to differ, and the narrower wins.
    is_exception = not memory.has_scope_of(older)
    is_known = memory.id in (older.id, older.conflicts_with)
    return memory.trusted and older.trusted and older.state == "active" and not (is_exception or is_known)


def _pass_on_evidence(transaction: Transaction, twin: Memory, kept: Memory) -> None:
    """Give a memory what ranked its twin in a briefing."""
    activity.pass_on_tallies(transaction, twin, kept)
    # Not the sum: a split copies a memory with its count, and a merge would then double it.
    fields = {name: max(getattr(twin, name), getattr(kept, name)) for name in ("times_taught", "updated_at")}
    if kept.replace(**fields) != kept:
        history.change(transaction, kept, "inherited", "observed", **fields)


def _inherit(transaction: Transaction, memory: Memory, older: Memory, actor: Origin) -> Memory:
    """Give a new wording the counts, priority and guard settings of the wording that it replaces."""
    if older.trusted != memory.trusted:  # an agent's repetitions are not the user's
        return memory
    activity.pass_on_tallies(transaction, older, memory)
    guarded = memory if older.state == "proposed" else older  # the user never approved a proposal's guards
    return history.change(
        transaction,
        memory,
        "inherited",
        actor,
        # A wording that comes back has already passed its count on to the one that replaced it.
        times_taught=max(memory.times_taught, older.times_taught + 1),
        type=min(memory.type, older.type, key=TYPES.index),
        key=memory.key or older.key,
        guard_mode=guarded.guard_mode,
        guards=memory.guards or guarded.guards,
        overrides=older.overrides,
        held_guards=memory.held_guards or guarded.held_guards,
    )
