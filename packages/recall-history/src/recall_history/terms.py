"""Reading the places of a query's terms and weighing them, in a time that does not grow with the history.

In a small history every place of every term is read. In a large one the commonest terms, which say least,
are read in part or not at all.
"""

import math
import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from recall_history.places import OFFSET_BITS, Span, count_of, places_of, span_of, within
from recall_history.query import Phrase, Query

#: The places that one search reads.
MAX_PLACES = 12_000
#: Until this many terms are read, a commoner one is still read where it shares a piece with the rarest.
FEWEST_TERMS = 6
#: If even the rarest word of a phrase has more places, the phrase is looked for within single pieces only.
MAX_PHRASE_PLACES = 500
#: The characters of a typical passage.
PASSAGE_LENGTH = 500


@dataclass(frozen=True)
class Scope:
    """What is searched. Terms are weighed within it, so other projects do not sway a project's results."""

    #: The length of each session, by its key.
    lengths: Mapping[int, int]
    #: For a session that is only partly in a period, the places that are.
    parts: Mapping[int, Sequence[Span]]
    #: Its share of the whole history's length.
    share: float


@dataclass(frozen=True)
class Term:
    stem: str
    weight: float
    places: list[int]
    #: How many of the places each session has.
    counts: Counter[int]
    #: False if it has places in the scope that were not read.
    is_whole: bool


class Terms:
    def __init__(self, db: sqlite3.Connection, query: Query, scope: Scope) -> None:
        self._db, self._query, self._scope = db, query, scope
        self._counts = {stem: count_of(db, stem) for stem in query.terms}
        self._span = (span_of(min(scope.lengths))[0], span_of(max(scope.lengths))[1])
        self._passages = sum(scope.lengths.values()) / PASSAGE_LENGTH
        # A place outside the scope is read but not scored, which takes about half as long.
        self._most = int(MAX_PLACES * 2 / (1 + scope.share))
        #: True once `places_for` has left out some of a phrase's places.
        self.is_phrase_cut_short = False

    def weighed(self) -> Iterator[Term]:
        """Yield the terms, those of the subject and the rarest first, for as long as the limits allow."""
        terms, counts = self._query.terms, self._counts
        yield from (self._term(stem, [], is_whole=True) for stem in terms if not counts[stem])
        present = sorted(filter(counts.get, terms), key=lambda s: (s not in self._query.subject, counts[s]))
        left, read, rarest = self._most, 0, ""
        for stem in present:
            if counts[stem] <= left or not rarest:
                most = counts[stem] + 1 if counts[stem] <= left else MAX_PLACES // 2
                places = self._places([terms[stem]], most)
                term = self._term(stem, places, is_whole=counts[stem] < most)
                left -= counts[stem] if places else 0
            elif read < FEWEST_TERMS:
                term = self._term(stem, self._places([rarest, terms[stem]], MAX_PLACES // 16), is_whole=False)
            else:
                continue
            if term.places:
                read, rarest = read + 1, rarest or terms[stem]
            yield term

    def places_for(self, phrase: Phrase) -> list[int]:
        """Return places near which a phrase may stand."""
        rarest = min(phrase.stems, key=self._counts.__getitem__, default=None)
        terms = phrase.terms
        if rarest and self._counts[rarest] <= MAX_PHRASE_PLACES:
            terms = (self._query.terms[rarest],)
        places = self._latest(terms, self._most)
        self.is_phrase_cut_short |= len(places) == self._most
        return self._in_period(places)

    def _places(self, terms: Sequence[str], most: int) -> list[int]:
        """Return the places in the scope that have all these terms."""
        return self._in_period(self._latest(terms, most))

    def _latest(self, terms: Sequence[str], most: int) -> list[int]:
        scope = self._scope
        # With a limit, places outside the scope would crowd out those inside it.
        return places_of(self._db, terms, self._span, scope.lengths if scope.share < 1 else None, most)

    def _in_period(self, places: list[int]) -> list[int]:
        for key, spans in self._scope.parts.items():
            first, last = span_of(key)
            places = within(places, [(0, first - 1), *spans, (last + 1, self._span[1])])
        return places

    def _term(self, stem: str, places: list[int], *, is_whole: bool) -> Term:
        counts = Counter([place >> OFFSET_BITS for place in places])
        sessions = len(self._scope.lengths)
        in_places, in_sessions = float(len(places)), float(len(counts))
        if not is_whole:  # take it to be spread evenly
            in_places = self._counts[stem] * self._scope.share
            in_sessions = sessions * (1 - math.exp(-in_places / sessions))
        # Sessions alone cannot tell terms apart if they are few or long, and passages alone would take a
        # word that one session is full of for a common one.
        weight = math.sqrt(_rarity(in_sessions, sessions) * _rarity(in_places, self._passages))
        return Term(stem, weight, places, counts, is_whole)


def _rarity(having: float, total: float) -> float:
    """BM25's inverse document frequency. A term that is nowhere counts like one that is in one place."""
    having = max(having, 1)
    return math.log((max(total, having) + 1) / (having + 0.5))
