"""Keeping two rules in force from stopping both sides of a choice: the newer rule's choice gets through."""

from __future__ import annotations

from collections.abc import Sequence

from recall_core.base.guard import Guard
from recall_core.base.memory import Memory
from recall_core.features.guards.kinds.covering import covers
from recall_core.features.guards.lookup import KIND
from recall_core.features.guards.plain import compile_rule
from recall_core.features.guards.plain.clauses import clauses_of
from recall_core.language.compare import compare, related_words
from recall_core.language.words import words_of
from recall_core.memories import adopted, reconcile
from recall_core.memories.scopes import gist
from recall_core.store import derived, links, projects
from recall_core.store.reader import Selection, Store

#: Each takes a search. In a larger change, the rules that reconciling has flagged go first.
MAX_CHECKED = 100
MAX_OWN_CHECKED = 500
_OPPOSED = ("reverses", "unsure")


def around(store: Store, before: Sequence[Memory], after: Sequence[Memory]) -> dict[str, list[Memory]]:
    """Return the opponents of each rule that is in a conflict with one of these, and of those themselves.

    Pass the rules that had guards before a change, and those that have them after it: a reworded rule has
    different opponents in each wording.
    """
    rules = [*before, *after]
    newly_guarded = {rule.id for rule in after if not rule.follows_file} - {rule.id for rule in before}
    known = links.ever_in_conflict(store, [rule.id for rule in rules])
    distinct = {(rule.id, rule.text): rule for rule in rules}.values()
    involved: list[str] = []
    for rule in to_check(store, sorted(distinct, key=lambda rule: rule.id not in known)):
        if opponents := _opponents_of(store, rule, only_guarded=rule.id in newly_guarded):
            involved += [rule.id, *(other.id for other in opponents)]
    return {rule.id: _opponents_of(store, rule) for rule in store.with_ids(list(dict.fromkeys(involved)))}


def to_check(store: Store, rules: Sequence[Memory]) -> list[Memory]:
    """Return a change's first rules. If some of a file are left out, add the user's, which find those."""
    if not (left_out := next((rule for rule in rules[MAX_CHECKED:] if rule.follows_file), None)):
        return list(rules[:MAX_CHECKED])
    own = Selection(
        project=projects.of_memory(store, left_out), trusted_only=True, facts=False, adopted=False
    )
    return [*rules[:MAX_CHECKED], *store.memories(own, MAX_OWN_CHECKED)]


def _opponents_of(store: Store, memory: Memory, *, only_guarded: bool = False) -> list[Memory]:
    """Return the user's other rules in force, of the same scope, that go against this one in some part."""
    if memory.is_team_rule:  # it holds in some checkouts and not in others, so it has rivals instead
        return []
    near = [other for other in neighbours(store, memory) if not other.is_team_rule]
    if only_guarded:  # a rule with no guards has none to give up to a new one, and takes none from it
        guarded = derived.with_ids(store, KIND, [other.id for other in near])
        near = [other for other in near if other.id in guarded]
    return [
        other for other in near if other.trusted and other.has_scope_of(memory) and are_opposed(memory, other)
    ]


def neighbours(store: Store, memory: Memory) -> list[Memory]:
    """Return the rules in force that are most likely to be about the same thing, those of files too."""
    project, words = projects.of_memory(store, memory), related_words(gist(memory))
    from_files = [
        *store.search(words, Selection(project=project, adopted=True), reconcile.NEAREST),
        *store.search(words, Selection(project=project, team=True), reconcile.NEAREST),
    ]
    return reconcile.active_neighbours(store, memory) + [each for each in from_files if each.id != memory.id]


def loses_to(rule: Memory, other: Memory) -> bool:
    """True if `other` wins a conflict within one scope: it is the user's own, or newer, or a later line."""
    if rule.is_adopted != other.is_adopted:
        return rule.is_adopted
    if rule.is_adopted and rule.updated_at == other.updated_at:
        return _position_of(rule) < _position_of(other)
    return reconcile.is_earlier(rule, other)


def _position_of(rule: Memory) -> tuple[str, int]:
    line = (rule.metadata or {}).get("line")
    return rule.source or "", line if isinstance(line, int) else 0


def are_opposed(one: Memory, other: Memory) -> bool:
    """True if two rules go against each other in some part, wherever both hold."""
    first, second = gist(one), gist(other)
    if one.is_team_rule and other.is_team_rule:  # a file's rules are meant to stand together
        return "reverses" in (compare(first, second), compare(second, first))
    if one.is_adopted and other.is_adopted:
        # Two versions of one line never hold in the same checkout. Other lines are meant to stand together.
        are_versions = adopted.first_version(one) == adopted.first_version(other)
        return not are_versions and "reverses" in (compare(first, second), compare(second, first))
    return compare(first, second) in _OPPOSED or compare(second, first) in _OPPOSED


def giving_way(
    guards: Sequence[Guard], older: Memory, newer: Memory, newer_guards: Sequence[Guard]
) -> list[Guard]:
    """Return the older rule's guards, without those that stop what an opposed newer rule chooses.

    A guard goes only if the newer rule names its subject without banning it, and has guards in the same
    place. One stays if a clause of its own gives it and the newer rule does not reverse that clause.
    A ban also goes if the newer rule only wants to be asked before the very same call. A rule of another
    scope counts as the newer, and need have no guards.
    """
    said = gist(newer)
    chosen = set(words_of(said)) - {word for guard in newer_guards for word in subject_of(guard)}
    places = {_place_of(guard) for guard in newer_guards}
    is_exception = older.is_adopted or newer.is_team_rule or not newer.has_scope_of(older)
    if is_exception and not newer_guards:  # an exception need ban nothing itself
        places = {()}
    clauses = [clause.text for clause in clauses_of(gist(older))]
    standing = [
        guard for clause in clauses if compare(clause, said) != "reverses" for guard in compile_rule(clause)
    ]
    asked = [guard.replace(asks=False) for guard in newer_guards if guard.asks]
    return [
        guard
        for guard in guards
        if not any(covers(each, guard) and covers(guard, each) for each in asked)
        if not (subject_of(guard) & chosen and _place_of(guard) in places)
        or any(covers(each, guard) for each in standing)
    ]


def subject_of(guard: Guard) -> set[str]:
    """Return the words that say what a guard stops."""
    paths = guard.paths if guard.kind == "path" else ()
    return set(
        words_of(
            " ".join(
                (*guard.programs, *guard.subcommand, *guard.flags, *guard.arguments, *guard.patterns, *paths)
            )
        )
    )


def _place_of(guard: Guard) -> tuple[str, ...]:
    """Return the folders that a guard is limited to. A narrower rule does not give way to a wider one."""
    return () if guard.kind == "path" else guard.paths
