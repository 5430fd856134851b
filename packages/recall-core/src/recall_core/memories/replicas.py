"""Memories that come from another of the user's stores: taking them in, and reconciling them with these.

Nothing here looks at a time or at which store it runs in, so every store would decide a pair alike.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from recall_core.base import clock
from recall_core.base.memory import Change, Memory, State
from recall_core.base.settings import Settings
from recall_core.language.compare import compare
from recall_core.memories import enforcement, history, imports, reconcile
from recall_core.memories.scopes import gist
from recall_core.redaction import redact_data
from recall_core.store import activity, derived, links, projects, slots, stamps
from recall_core.store.writer import Transaction

_STRICTNESS = ("ask", "off", "always")
_CONTENDING: tuple[State, ...] = ("active", "proposed")
_ELSEWHERE = "which was taught on another machine"

#: The ids of two memories.
Pair = tuple[str, str]


def admitted(memory: Memory, stored: Memory | None, settings: Settings) -> Memory:
    """Screen a memory as an import does. Under `review = all`, what the user has seen does not wait again."""
    safe = imports.admitted(memory, settings)
    is_in_force = stored and stored.state == "active" and stored.text == safe.text
    if settings.review == "all" and (safe.approved_at or is_in_force):
        return safe.replace(state=memory.state, doubt=safe.doubt if safe.state == memory.state else None)
    return safe


def take(transaction: Transaction, arrived: Sequence[tuple[Memory, Sequence[Change]]]) -> None:
    """Store admitted memories with their whole histories, in place of any that have their ids."""
    known = {each.id for each in transaction.with_ids([memory.id for memory, _ in arrived])}
    new = [(memory, steps) for memory, steps in arrived if memory.id not in known]
    history.create(transaction, [memory for memory, _ in new], [step for _, steps in new for step in steps])
    for memory, steps in arrived:
        if memory.id in known and not imports.fast_forward(transaction, memory, steps):
            history.replace(transaction, memory, steps)
    for memory, steps in arrived:
        if memory.id in known and steps and steps[-1].action == "restated":
            # Tallies do not travel, so each store passes on its own.
            for successor in transaction.with_ids([memory.superseded_by or ""]):
                if successor.trusted == memory.trusted:
                    activity.pass_on_tallies(transaction, memory, successor)


def take_answers(transaction: Transaction, answers: Mapping[str, Mapping[str, Any]]) -> None:
    """Keep what a model said elsewhere of memories' present words. Its derivation checks it before use."""
    ids = list(answers)
    held = stamps.answers_about(transaction, ids)
    changed = {step.memory_id for step in transaction.changes}
    for memory in transaction.with_ids(ids):
        for kind in stamps.ASKED_KINDS:
            name = f"{kind}:{derived.source_of(memory)}"
            answer = answers[memory.id].get(name)
            if not isinstance(answer, dict) or answer == held[memory.id].get(name):
                continue
            if redact_data(answer) == answer:
                derived.keep_arrived_answer(transaction, kind, memory, answer)
                if memory.id not in changed:  # so that the features derive it again
                    transaction.changes.append(history.first_step(memory, "imported", "agent"))


def related_pairs(transaction: Transaction, ours: Collection[str], theirs: Collection[str]) -> list[Pair]:
    """Return the pairs that may need settling between the memories that changed here and elsewhere.

    Each store was consistent, so only a pair with a change from each side is new. One memory may have both.
    """
    fewer, more = sorted(({*ours}, {*theirs}), key=len)
    return [
        (memory.id, other.id)
        for memory in filter(_contends, transaction.with_ids(sorted(fewer)))
        for other in _near(transaction, memory)
        if (memory.id in more or other.id in more)
        and (_have_one_key(memory, other) or _relations(transaction, memory, other) - {"independent"})
    ]


def reconcile_sides(
    transaction: Transaction, ours: Collection[str], theirs: Collection[str], pairs: Collection[Pair]
) -> list[Change]:
    """Settle the `related_pairs` of two sides, which may be out of date. Returns the new steps."""
    written = len(transaction.changes)
    revived = [each.id for each in _reinstated_from_circles(transaction, min(ours, theirs, key=len))]
    pairs = [*pairs, *related_pairs(transaction, revived, {*ours, *theirs, *revived})]
    claims = {each.id: _claim(each) for each in transaction.with_ids(list({*chain(*pairs)}))}
    ranked = {tuple(sorted(pair, key=claims.__getitem__)) for pair in pairs if claims.keys() >= {*pair}}
    for pair in sorted(ranked, key=lambda pair: (claims[pair[1]], claims[pair[0]]), reverse=True):
        lesser, greater = map(transaction.get, pair)  # settling one pair may change the next
        if lesser.state == "active" and _contends(greater) and lesser.has_scope_of(greater):
            _settle(transaction, lesser, greater)
    return transaction.changes[written:]


def _contends(memory: Memory) -> bool:
    """True if it is in force, or has lost to another machine's.

    A loser still beats those that rank below it. Otherwise their fate would depend on which pair met first.
    """
    return memory.state == "active" or (memory.state == "proposed" and _ELSEWHERE in (memory.doubt or ""))


def _claim(memory: Memory) -> tuple[Any, ...]:
    """Return a rank by which the greater of two memories stays in force."""
    strictness = _STRICTNESS.index(memory.guard_mode)
    return memory.trusted, memory.guards is not None, strictness, memory.text, memory.id


def _reinstated_from_circles(transaction: Transaction, memory_ids: Collection[str]) -> Iterator[Memory]:
    """Put one memory back in force wherever each of several was superseded by another of them."""
    for memory_id in sorted(memory_ids):
        circle: dict[str, Memory] = {}
        while memory_id not in circle and (found := transaction.with_ids([memory_id])):
            if found[0].state != "superseded":
                break
            circle[memory_id], memory_id = found[0], found[0].superseded_by or ""
        if circle and memory_id == next(iter(circle)):
            fields = {"state": "active", "superseded_by": None, "valid_until": None}
            best = max(circle.values(), key=_claim)
            yield history.change(transaction, best, "reinstated", "observed", **fields)


def _near(transaction: Transaction, memory: Memory) -> list[Memory]:
    """Return the other memories of its scope that one may repeat or go against."""
    found = links.holders_of_key(transaction, memory.key, memory.project_id)
    if memory.is_fact:
        found += slots.current(transaction, memory)
    else:
        found += transaction.same_wording(memory.text, memory.project_id)
    if reconcile.is_rule(memory):
        found += reconcile.nearest(
            transaction, gist(memory), projects.of_memory(transaction, memory), _CONTENDING
        )
    alike = (each for each in found if each.has_scope_of(memory) and not each.belongs_to_checkout)
    return list({each.id: each for each in alike if each.id != memory.id and _contends(each)}.values())


def _settle(transaction: Transaction, lesser: Memory, greater: Memory) -> None:
    relations, is_in_force = _relations(transaction, lesser, greater), greater.state == "active"
    may_stop_both = "unsure" in relations and enforcement.has_any_guard(transaction, [lesser, greater])
    if relations == {"restates"} and lesser.fix == greater.fix:
        if is_in_force:
            _join(transaction, lesser, greater)
    elif _have_one_key(lesser, greater) or may_stop_both or "reverses" in relations:
        _hold_back(transaction, lesser, greater)
    elif "unsure" in relations and is_in_force:
        reconcile.settle(transaction, lesser, [(greater, "unsure")], "observed")


def _have_one_key(one: Memory, other: Memory) -> bool:
    return bool(one.key and one.key == other.key and (one.override or other.override))


def _relations(transaction: Transaction, one: Memory, other: Memory) -> set[str]:
    """Compare two memories both ways."""
    if one.is_fact and other.id in {each.id for each in slots.current(transaction, one)}:
        if one.object == other.object:
            return {"restates"}
        return set() if one.multivalued and other.multivalued else {"reverses"}
    if reconcile.is_rule(one) and reconcile.is_rule(other) and one.text != other.text:
        return {compare(gist(one), gist(other)), compare(gist(other), gist(one))}
    return {"restates"} if (one.text, one.triple) == (other.text, other.triple) else set()


def _join(transaction: Transaction, twin: Memory, kept: Memory) -> None:
    """Supersede a memory by one that says the same, which inherits its count and so its guards."""
    until = twin.valid_from if twin.is_fact else clock.now()  # the kept fact covers its interval
    fields = {"superseded_by": kept.id, "valid_until": until, "deletion_requested_at": None}
    history.change(transaction, twin, "restated", "observed", state="superseded", **fields)
    if twin.trusted == kept.trusted:  # an agent's repetitions are not the user's
        activity.pass_on_tallies(transaction, twin, kept)
        times = kept.times_taught + twin.times_taught
        history.change(transaction, kept, "inherited", "observed", times_taught=times)


def _hold_back(transaction: Transaction, memory: Memory, rival: Memory) -> None:
    doubt = f"it conflicts with {rival.short_id}, {_ELSEWHERE}"
    fields = {"state": "proposed", "doubt": doubt, "conflicts_with": rival.id}
    history.change(transaction, memory, "proposed", "observed", **fields)
