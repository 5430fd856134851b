"""Ranking sessions by the places of a query's terms.

A session's score is its BM25 as one text, plus the score of its best passage, where terms count for more the
nearer they stand to each other, plus a bonus for text that it has just as it was typed.
"""

import sqlite3
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

from recall_history.database import entry_at
from recall_history.places import OFFSET_BITS, PIECE_LENGTH, span_of, within
from recall_history.query import Phrase, Query
from recall_history.terms import MAX_PHRASE_PLACES, Scope, Term, Terms

#: BM25's usual constants.
K1, B = 1.2, 0.75
#: A term adds nothing to a passage from this many characters away.
REACH = 500
#: What the best passage counts for, beside the whole session.
PASSAGE_WEIGHT = 2
#: One word of a longer subject is a match only if it has this share of the subject's weight.
LEAST_SHARE = 0.4

#: The sessions to score in full, unless more are asked for.
SHORTLIST = 20
#: In one session, the passages to score, and the places to read for a phrase that is only preferred.
MAX_PASSAGES, MAX_READS = 8, 3
#: In one search, the places that may be read in vain for quoted phrases. The likeliest sessions come first.
MAX_MISSES = MAX_PHRASE_PLACES

# A first estimate cuts each session into stretches of about `REACH`, numbered by the high bits of a place.
_STRETCH_BITS = REACH.bit_length()


class Match(NamedTuple):
    score: float
    #: Where the session matches best.
    place: int


def ranked(db: sqlite3.Connection, query: Query, scope: Scope, limit: int) -> tuple[list[Match], bool]:
    """Return the best match of each of the best sessions: `limit` of them or more, if there are so many.

    Also returns True if it has fewer because it gave up looking for a quoted phrase.
    """
    reader = Terms(db, query, scope)
    terms = sorted(reader.weighed(), key=lambda term: -term.weight)
    required = {phrase: reader.places_for(phrase) for phrase in query.required}
    if required:
        keys = set.intersection(*({place >> OFFSET_BITS for place in each} for each in required.values()))
    else:
        keys = _sessions_about([term for term in terms if term.stem in query.subject])
    if not keys:
        return [], reader.is_phrase_cut_short
    whole, rough, likely = _estimates(terms, scope.lengths)
    # Finding a quoted phrase takes reading, and leaves less to choose between.
    wanted = limit if required else max(limit, SHORTLIST)
    matches, misses_left = [], MAX_MISSES
    for key in sorted(keys, key=rough.__getitem__, reverse=True):
        session = _Session(db, key, terms, misses_left)
        if best := session.best_match(required, query.preferred, likely.get(key)):
            matches.append(Match(whole[key] + best.score, best.place))
        if len(matches) == wanted:
            return matches, False
        if not (misses_left := session.misses_left):
            return matches, True
    return matches, reader.is_phrase_cut_short


def _sessions_about(subject: Sequence[Term]) -> set[int]:
    """Return the sessions that have a word of the subject, or none if chance explains them all.

    It does unless one of them has two of the words, half of them, or the main one.
    """
    least_weight = LEAST_SHARE * sum(term.weight for term in subject)
    keys: set[int] = set()
    is_real = len(subject) <= 2
    for term in subject:
        is_real |= bool(term.counts) and (term.weight >= least_weight or not keys.isdisjoint(term.counts))
        keys.update(term.counts)
    return keys if is_real else set()


def _estimates(
    terms: Sequence[Term], lengths: Mapping[int, int]
) -> tuple[dict[int, float], dict[int, float], dict[int, int]]:
    """Return by session: its BM25, an estimate of its whole score, and where its best passage may start."""
    whole = dict.fromkeys(lengths, 0.0)
    floor, slope = K1 * (1 - B), K1 * B * len(lengths) / sum(lengths.values())
    passage = whole.copy()
    for term in reversed(terms):
        most = term.weight * (K1 + 1)
        for key, count in term.counts.items():
            whole[key] += most * count / (count + floor + slope * lengths[key])
        passage.update(dict.fromkeys(term.counts, term.weight))
    likely = {}
    for stretch, score in _shared_stretches(terms).items():
        if score > passage[key := stretch >> (OFFSET_BITS - _STRETCH_BITS)]:
            passage[key], likely[key] = score, stretch << _STRETCH_BITS
    return whole, {key: score + PASSAGE_WEIGHT * passage[key] for key, score in whole.items()}, likely


def _shared_stretches(terms: Iterable[Term]) -> dict[int, float]:
    """Return the weight of the terms in each stretch that has more than one."""
    scores: dict[int, float] = {}
    shared: dict[int, float] = {}
    for term in terms:
        own = dict.fromkeys([place >> _STRETCH_BITS for place in term.places], term.weight)
        for stretch in own.keys() & scores.keys():
            own[stretch] = shared[stretch] = scores[stretch] + term.weight
        scores.update(own)
    return shared


class _Session:
    """The places of a query's terms in one session."""

    def __init__(self, db: sqlite3.Connection, key: int, terms: Sequence[Term], misses_left: int) -> None:
        self._db = db
        self.misses_left = misses_left
        self._spans = [span_of(key)]
        self._terms = {term.stem: term for term in terms}
        #: The weightiest term comes first.
        self._places = {term.stem: within(term.places, self._spans) for term in terms if key in term.counts}

    def best_match(
        self, required: Mapping[Phrase, list[int]], preferred: Iterable[Phrase], likely: int | None
    ) -> Match | None:
        """Score the best passage and the phrases. Returns None if a required phrase is missing."""
        quoted = []
        for phrase, places in required.items():
            if not (found := self._find_quoted(phrase, within(places, self._spans))):
                return None
            quoted.append(found)
        centres = set(islice(chain(*self._places.values()), MAX_PASSAGES))
        if likely is not None:
            centres.update(*(within(each, [(likely, likely + REACH)]) for each in self._places.values()))
        passage = max(map(self._passage_at, sorted(centres)), key=_score, default=Match(0, 0))
        as_typed = max(filter(None, map(self._find_quickly, preferred)), key=_score, default=Match(0, 0))
        shown = quoted[0] if quoted else as_typed if 2 * as_typed.score > passage.score else passage
        return Match(PASSAGE_WEIGHT * passage.score + as_typed.score, shown.place)

    def _passage_at(self, centre: int) -> Match:
        score = 0.0
        for stem, places in self._places.items():
            if (distance := _distance(places, centre)) < REACH:
                score += self._terms[stem].weight * (1 - distance / REACH)
        return Match(score, centre)

    def _find_quoted(self, phrase: Phrase, places: list[int]) -> Match | None:
        for found in islice(self._readings(phrase, places), self.misses_left):
            if found:
                return found
            self.misses_left -= 1
        return None

    def _find_quickly(self, phrase: Phrase) -> Match | None:
        places = (self._places.get(stem, []) for stem in phrase.stems if stem in self._terms)
        readings = self._readings(phrase, min(places, key=len, default=[]))
        return next(filter(None, islice(readings, MAX_READS)), None)

    def _readings(self, phrase: Phrase, places: list[int]) -> Iterator[Match | None]:
        """Read each of these places that has a phrase's other terms near, and yield its match or None."""
        terms = [self._terms[stem] for stem in phrase.stems if stem in self._terms]
        others = [self._places.get(term.stem, []) for term in terms if term.is_whole]
        if not all(others):
            return
        # A place is where a piece starts, and a piece with long words can be twice the usual length.
        before = 2 * phrase.length
        reach = 2 * PIECE_LENGTH + before
        together = (place for place in places if all(_distance(each, place) <= reach for each in others))
        for place in together:
            start, entry = entry_at(self._db, place)
            offset = place - start
            found = phrase.pattern.search(entry.searched, max(0, offset - before), offset + reach)
            yield Match(sum(term.weight for term in terms), start + found.start()) if found else None


def _score(match: Match) -> float:
    return match.score


def _distance(places: Sequence[int], centre: int) -> int:
    """Return how far the nearest of some sorted places is."""
    after = bisect_left(places, centre)
    if after == len(places):
        return centre - places[-1]
    return min(places[after] - centre, abs(centre - places[after - 1]))
