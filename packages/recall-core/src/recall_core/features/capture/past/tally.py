"""Counting how often each rule was said, in whatever words, and noticing those that were taken back."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from recall_core.base.memory import Rule
from recall_core.features.capture.past.prompts import Said
from recall_core.language.compare import compare, related_words
from recall_core.language.terms import query_terms
from recall_core.memories import reconcile
from recall_core.store.reader import Store
from recall_core.store.writer import wording_of

#: Comparing every pair would take minutes.
NEAREST = 8
#: A reversal may share few words with its rule, but a repeat shares many.
NEAREST_REPEATS = 4


@dataclass(eq=False)
class Tally:
    #: Its best wording, and the prompt that had it.
    rule: Rule
    source: Said
    #: Oldest first, each with the user's words.
    sayings: list[tuple[Said, str]] = field(default_factory=list)
    is_reversed: bool = False
    was_heard: bool = False

    @property
    def last_said(self) -> str:
        return self.sayings[-1][0].at

    def add(self, rule: Rule, said: Said) -> None:
        if not (self.sayings and self.sayings[-1][0] is said):
            self.sayings.append((said, rule.quote or rule.text))
        self.was_heard = said.was_heard or (self.was_heard and not self.is_reversed)
        self.is_reversed = False
        is_as_sure = (said.is_typed, not rule.doubtful) >= (self.source.is_typed, not self.rule.doubtful)
        if is_as_sure and _compare(self.rule.text, rule.text) == "restates":
            self.rule, self.source = rule, said


class _Scope:
    """The rules of one project, or the universal ones."""

    def __init__(self) -> None:
        self.tallies: list[Tally] = []
        self._by_wording: dict[str, Tally] = {}
        self._by_word: defaultdict[str, list[Tally]] = defaultdict(list)

    def reverse(self, rule: Rule, said: Said) -> bool:
        """Mark the earlier rules that this one takes back. True if there were any."""
        older = [
            tally
            for tally in self._nearest(rule.text)
            if tally.sayings[-1][0] is not said and _compare(tally.rule.text, rule.text) == "reverses"
        ]
        for tally in older:
            tally.is_reversed = True
        return bool(older)

    def count(self, rule: Rule, said: Said) -> None:
        if not (tally := self._by_wording.get(wording := wording_of(rule.text))):
            nearest = self._nearest(rule.text)[:NEAREST_REPEATS]
            tally = next((each for each in nearest if _is_same(each.rule, rule)), None)
            if not tally:
                self.tallies.append(tally := Tally(rule, said))
                for word in _words(rule.text):
                    self._by_word[word].append(tally)
            self._by_wording[wording] = tally
        tally.add(rule, said)

    def _nearest(self, text: str) -> list[Tally]:
        """Return the tallies that share the most words with the text.

        A word counts for more the rarer it is, and a rival or synonym counts for half.
        """
        scores: Counter[Tally] = Counter()
        own = set(query_terms(text))
        for word in _words(text):
            holders = self._by_word.get(word, ())
            for tally in holders:
                scores[tally] += (2_000_000 if word in own else 1_000_000) // len(holders)
        return [tally for tally, _ in scores.most_common(NEAREST)]


def tallied(found: Iterable[Said], store: Store) -> list[Tally]:
    """Count the rules in prompts that are given oldest first.

    The most repeated rules come first, then the surest, then the latest.
    """
    scopes: defaultdict[str | None, _Scope] = defaultdict(_Scope)
    for said in found:
        own, universal = scopes[said.session.place.identity], scopes[None]
        # Taking a rule back often has the form of a one-off, so it counts only if there is such a rule.
        retractions = [
            each
            for each in said.retractions
            if own.reverse(each, said) | (each.universal and universal.reverse(each, said))
            or _reverses_a_memory(each, said, store)
        ]
        others = [rule for rule in said.rules if not any(rule.text in each.text for each in retractions)]
        said.rules = [*retractions, *others]
        for rule in said.rules:
            scope = universal if rule.universal else own
            if not rule.doubtful:
                scope.reverse(rule, said)
                if rule.universal:
                    own.reverse(rule, said)
            scope.count(rule, said)
    tallies = [tally for scope in scopes.values() for tally in scope.tallies]
    return sorted(tallies, key=_rank, reverse=True)


def _rank(tally: Tally) -> tuple[int, bool, bool, str]:
    return len(tally.sayings), tally.source.is_typed, not tally.rule.doubtful, tally.last_said


def _reverses_a_memory(rule: Rule, said: Said, store: Store) -> bool:
    verdicts = reconcile.verdicts_on(store, rule.text, said.session.place.project)
    return any(relation == "reverses" and older.created_at < said.at for older, relation in verdicts)


def _is_same(one: Rule, other: Rule) -> bool:
    return _compare(one.text, other.text) == "restates" or _compare(other.text, one.text) == "restates"


@lru_cache(maxsize=1024)
def _words(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*query_terms(text), *related_words(text).split()]))


_compare = lru_cache(maxsize=1 << 14)(compare)
