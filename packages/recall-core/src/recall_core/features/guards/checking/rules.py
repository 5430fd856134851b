"""The guards of rules that are in no store, as far as a diff can show them to be broken."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from recall_core.base.guard import CHANGES, Guard, guard_from
from recall_core.base.memory import Memory
from recall_core.features.guards import worded
from recall_core.features.guards.checkout.diffs import reads_diffs
from recall_core.features.guards.deriving import conflicts, rivals
from recall_core.language.words import FILLER, words_of
from recall_core.memories.scopes import gist


@dataclass(frozen=True, eq=False)
class Applied:
    rule: Memory
    guard: Guard


def applied_guards(rules: Sequence[Memory]) -> Iterator[Applied]:
    for rule in rules:
        if rule.guard_mode != "off" and not rule.has_expired:
            yield from (Applied(rule, guard) for guard in _guards_of(rule) if _shows_in_diffs(guard))


def rivals_among(rules: Sequence[Memory], guards: Sequence[Applied]) -> dict[Applied, list[Memory]]:
    """Return, for each guard, the rules of a limited scope whose choice it would stop."""
    limited = [(rule, set(words_of(rule.text))) for rule in rules if rule.scope]
    found: dict[Applied, list[Memory]] = {}
    for each in guards if limited else ():
        subject = conflicts.subject_of(each.guard)
        if each.guard.kind not in rivals.KINDS_OF_OPTIONS:
            subject |= set(words_of(gist(each.rule))) - FILLER
        for other, words in limited:
            # Comparing two rules is slow, and few name the same thing.
            may_oppose = subject & words and not each.rule.has_scope_of(other)
            is_opposed = may_oppose and conflicts.are_opposed(each.rule, other)
            if is_opposed and not rivals.kept_against(each.rule, [each.guard], other, _guards_of(other)):
                found.setdefault(each, []).append(other)
    return found


def _guards_of(rule: Memory) -> list[Guard]:
    if rule.guards is None:
        return worded.sound(worded.compiled(rule), rule)
    return list(map(guard_from, rule.guards))


def _shows_in_diffs(guard: Guard) -> bool:
    """True if a diff can break the guard. It shows neither reads nor a pull request's title and body."""
    if guard.kind == "path":
        return not set(guard.access).isdisjoint(CHANGES)
    if guard.kind == "message":
        return not set(guard.parts).isdisjoint(("commit", "subject", "branch"))
    return reads_diffs(guard)
