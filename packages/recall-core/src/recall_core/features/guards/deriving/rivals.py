"""Recording which rules of other scopes go against a rule, and which of its guards would stop their choice.

Which of two wins depends on the place and the day, so that is left to the hook. For a team's rule it also
depends on the checkout, so that is a rival even of a rule with the same scope.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from recall_core.base.guard import Guard
from recall_core.base.memory import Memory
from recall_core.base.text import checksum
from recall_core.features.guards.deriving import conflicts
from recall_core.features.guards.lookup import KIND
from recall_core.language.compare import compare
from recall_core.language.words import words_of
from recall_core.memories import reconcile
from recall_core.memories.places import RIVALS
from recall_core.memories.scopes import gist
from recall_core.store import derived
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.app import Recall
    from recall_core.store.writer import Transaction

VERSION = 1
MAX_CONSIDERED = 1000
# A guard of these kinds may ban an option that a rival leaves banned. Any other goes with its whole rule.
KINDS_OF_OPTIONS = ("command", "path", "content")


def record(transaction: Transaction, memory_ids: Sequence[str]) -> None:
    """Bring up to date the rivals of these rules, and of the rules that are or were their rivals."""
    latest = list(dict.fromkeys(memory_ids))[-MAX_CONSIDERED:]
    changed = [row.memory for row in derived.rows_of(transaction, RIVALS, latest)]
    # Each takes a search. Those left out of a large change wait for the upkeep.
    if len(memory_ids) > conflicts.MAX_CHECKED:  # one of any two rivals has a scope or is universal
        changed = [rule for rule in changed if rule.scope or rule.project_id is None or rule.follows_file]
        changed = list({rule.id: rule for rule in (*changed, *_scoped_or_universal(transaction))}.values())
    changed.sort(key=lambda rule: (not _can_be_rival(rule), not rule.scope, rule.project_id is not None))
    candidates: dict[str, set[str]] = {}
    # Two of a team's rules may go against each other, and no rule of the user's would find that pair.
    checked = [*conflicts.to_check(transaction, changed), *(rule for rule in changed if rule.is_team_rule)]
    for rule in {rule.id: rule for rule in checked}.values():
        near = conflicts.neighbours(transaction, rule) if _can_be_rival(rule) else ()
        found = {other.id for other in near if _are_rivals(rule, other)} | _recorded(transaction, rule.id)
        for other_id in found:
            candidates.setdefault(rule.id, set()).add(other_id)
            candidates.setdefault(other_id, _recorded(transaction, other_id)).add(rule.id)
    rows = derived.rows_of(transaction, RIVALS, list(candidates))
    new = [
        (row._replace(version=VERSION, source=derived.source_of(row.memory)), entries)
        for row in rows
        if (entries := _entries(transaction, row.memory, sorted(candidates[row.memory.id])))
    ]
    derived.replace(transaction, RIVALS, rows, new)


def catch_up(recall: Recall) -> None:
    """Record the rivals that an upgrade or a large change left out."""
    with recall.read() as store:
        ids = [rule.id for rule in _scoped_or_universal(store)]
    for start in range(0, len(ids), conflicts.MAX_CHECKED):
        with recall.write() as transaction:
            record(transaction, ids[start : start + conflicts.MAX_CHECKED])


def _scoped_or_universal(store: Store) -> list[Memory]:
    universal = [each.memory for each in derived.in_project(store, KIND, None) if not each.memory.project_id]
    return [*store.scoped(None), *universal][:MAX_CONSIDERED]


def _recorded(store: Store, memory_id: str) -> set[str]:
    return {entry["id"] for entry in derived.stored_data(store, RIVALS, memory_id) or ()}


def _can_be_rival(rule: Memory) -> bool:
    return rule.trusted and rule.state == "active" and reconcile.is_rule(rule)


def _are_rivals(rule: Memory, other: Memory) -> bool:
    can_meet = rule.project_id == other.project_id or None in (rule.project_id, other.project_id)
    if not (can_meet and _can_be_rival(rule) and _can_be_rival(other)):
        return False
    if rule.is_team_rule or other.is_team_rule:
        return _is_repeat(rule, other) or conflicts.are_opposed(rule, other)
    return not rule.has_scope_of(other) and conflicts.are_opposed(rule, other)


def _is_repeat(rule: Memory, other: Memory) -> bool:
    """True if just one of the two is a team's, and both say the same."""
    if rule.is_team_rule == other.is_team_rule or rule.fix != other.fix:
        return False
    shared, own = (rule, other) if rule.is_team_rule else (other, rule)
    if (shared.metadata or {}).get("repeats") == checksum(own.text):  # the user reworded it for the team
        return not conflicts.are_opposed(rule, other)
    first, second = gist(rule), gist(other)
    return first == second or compare(first, second) == compare(second, first) == "restates"


def _entries(store: Store, rule: Memory, other_ids: Sequence[str]) -> list[dict[str, Any]]:
    others = [other for other in store.with_ids(other_ids) if _are_rivals(rule, other)]
    rows = derived.with_ids(store, KIND, [rule.id, *other_ids])
    guards = {memory_id: list(map(Guard.from_data, row.data)) for memory_id, row in rows.items()}
    own = guards.get(rule.id, [])
    entries: list[dict[str, Any]] = []
    for other in others:
        if _is_repeat(rule, other):
            entries.append({"id": other.id, "reverses": False, "repeats": True, "guards": []})
            continue
        theirs = guards.get(other.id, [])
        if not is_evident(rule, own, other, theirs):
            continue
        kept = kept_against(rule, own, other, theirs)
        # "Use pnpm" still bans npm beside a team's "use yarn", but to deliver it would only mislead.
        has_nothing_left = not kept or other.is_team_rule
        entries.append(
            {
                "id": other.id,
                "reverses": has_nothing_left and _is_reversed(rule, other),
                "guards": [guard.as_data() for guard in own if guard not in kept],
            }
        )
    return entries


def is_evident(rule: Memory, own: Sequence[Guard], rival: Memory, theirs: Sequence[Guard]) -> bool:
    """True if two rules that are opposed by their words count as rivals.

    A team's rule and the user's may only share a subject, and nobody reviews such a pair. So one must
    reverse the other, or a guard of the user's must stop what the team's rule quotes, requires or asks
    about, or leaves as the only choice.
    """
    if rule.is_team_rule == rival.is_team_rule:
        return True
    if rule.is_team_rule:
        return is_evident(rival, theirs, rule, own)
    if _is_reversed(rule, rival) or _is_reversed(rival, rule):
        return True
    kept = kept_against(rule, own, rival, theirs)
    lost = {word for guard in own if guard not in kept for word in conflicts.subject_of(guard)}
    if not lost:
        return False
    wanted = set(words_of(" ".join(rival.text.split("`")[1::2])))
    for guard in theirs:
        wanted.update(*map(conflicts.subject_of, (guard,) if guard.asks else guard.needs))
    return bool(lost & wanted) or kept_against(rival, theirs, rule, own) != list(theirs)


def kept_against(rule: Memory, own: Sequence[Guard], rival: Memory, theirs: Sequence[Guard]) -> list[Guard]:
    """Return those of a rule's guards that still hold where its rival wins."""
    kept = conflicts.giving_way(own, rule, rival, theirs)
    return [guard for guard in kept if guard.kind in KINDS_OF_OPTIONS] if _is_reversed(rule, rival) else kept


def _is_reversed(rule: Memory, rival: Memory) -> bool:
    return compare(gist(rule), gist(rival)) == "reverses"
