"""Ranking sessions by the places of a query's terms.

A session's score is its BM25 as one text, plus the score of its best passage, where terms count for more the
nearer they stand to each other, plus a bonus for text that it has just as it was typed.
"""

import math
import sqlite3
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from recall_history.database import entry_at
from recall_history.places import OFFSET_BITS, PIECE_LENGTH, Span, count_of, places_of, span_of, within
from recall_history.query import Phrase, Query

#: BM25's usual constants.
K1, B = 1.2, 0.75
#: A term adds nothing to a passage from this many characters away.
REACH = 500
#: What the best passage counts for, beside the whole session.
PASSAGE_WEIGHT = 2
#: One word of a longer subject is a match only if it has this share of the subject's weight.
LEAST_SHARE = 0.4

# These bound a search's time, and change nothing in a small history.
#: The places to read. The commonest terms, which say least, are left out beyond it.
MAX_PLACES = 40_000
#: The sessions to score in full, unless more are asked for.
SHORTLIST = 30
#: In one session, the passages to score, and the places to read for a phrase that is only preferred.
MAX_PASSAGES, MAX_READS = 24, 4


@dataclass(frozen=True)
class Scope:
    """What is searched. Terms are weighed within it, so other projects do not sway a project's results."""

    #: The length of each session, by its key, the last active first.
    lengths: Mapping[int, int]
    #: The places that may match, in order.
    spans: Sequence[Span]
    #: Its share of the whole history's length.
    share: float


@dataclass(frozen=True)
class Match:
    score: float
    #: Where the session matches best.
    place: int


@dataclass(frozen=True)
class _Term:
    stem: str
    weight: float
    places: list[int]
    #: How many of the places each session has.
    counts: Counter[int]


def ranked(db: sqlite3.Connection, query: Query, scope: Scope, limit: int) -> list[Match]:
    """Return the best match of each of the best sessions. Of equals, the last active comes first."""
    terms = sorted(_read_terms(db, query, scope), key=lambda term: -term.weight)
    whole = _session_scores(terms, scope)
    rough = _rough_passages(terms)
    subject = [term for term in terms if term.stem in query.subject] or terms
    required = {stem for phrase in query.required for stem in phrase.stems}
    keys = [key for key in scope.lengths if key in whole]
    for term in terms:
        if term.stem in required:
            keys = [key for key in keys if key in term.counts]
    if not query.required:
        keys = [key for key in keys if any(key in term.counts for term in subject)]
        if not any(_is_about(subject, key) for key in keys):
            return []
    order = {key: position for position, key in enumerate(keys)}
    keys.sort(key=lambda key: -whole[key] - PASSAGE_WEIGHT * rough[key].score)

    def matches() -> Iterator[Match]:
        for key in keys:
            if best := _Session(db, key, terms).best_match(query, rough[key].place):
                yield Match(whole[key] + best.score, best.place)

    shortlist = islice(matches(), max(limit, SHORTLIST))
    return sorted(shortlist, key=lambda match: (-match.score, order[match.place >> OFFSET_BITS]))[:limit]


def _read_terms(db: sqlite3.Connection, query: Query, scope: Scope) -> Iterator[_Term]:
    """Read the places of the query's terms, the rarest first, for as long as `MAX_PLACES` allows."""
    counts = {stem: count_of(db, stem) for stem in query.terms}
    # The rarest of the subject, and of each required phrase, are read whatever they cost.
    groups = [[stem for stem in query.subject if counts[stem]], *(each.stems for each in query.required)]
    needed = {min(stems, key=lambda stem: (counts[stem], stem)) for stems in groups if stems}
    passages = sum(scope.lengths.values()) / REACH
    cost = 0.0
    for stem in sorted(counts, key=lambda stem: (stem not in needed, counts[stem])):
        # A place outside the scope is read but not scored, which takes about half as long.
        cost += counts[stem] * (1 + scope.share) / 2
        if cost <= MAX_PLACES or stem in needed or not counts[stem]:
            places = places_of(db, query.terms[stem], scope.spans) if counts[stem] else []
            by_session = Counter([place >> OFFSET_BITS for place in places])
            # Sessions alone cannot tell terms apart if they are few or long, and passages alone would
            # take a word that one session is full of for a common one.
            rarity = _rarity(len(by_session), len(scope.lengths)) * _rarity(len(places), passages)
            yield _Term(stem, math.sqrt(rarity), places, by_session)


def _rarity(having: int, total: float) -> float:
    """BM25's inverse document frequency. A term that is nowhere counts like one that is in one place."""
    having = max(having, 1)
    return math.log((max(total, having) + 1) / (having + 0.5))


def _session_scores(terms: Iterable[_Term], scope: Scope) -> dict[int, float]:
    average = sum(scope.lengths.values()) / len(scope.lengths)
    damping = {key: K1 * (1 - B + B * length / average) for key, length in scope.lengths.items()}
    scores: dict[int, float] = {}
    for term in terms:
        most = term.weight * (K1 + 1)
        for key, count in term.counts.items():
            scores[key] = scores.get(key, 0) + most * count / (count + damping[key])
    return scores


def _rough_passages(terms: Iterable[_Term]) -> dict[int, Match]:
    """Estimate each session's best passage quickly, by cutting its text at fixed lengths."""
    bits = REACH.bit_length()
    scores: dict[int, float] = {}
    for term in terms:
        for stretch in {place >> bits for place in term.places}:
            scores[stretch] = scores.get(stretch, 0) + term.weight
    best = {stretch >> (OFFSET_BITS - bits): stretch for stretch in sorted(scores, key=scores.__getitem__)}
    return {key: Match(scores[stretch], stretch << bits) for key, stretch in best.items()}


def _is_about(subject: Sequence[_Term], key: int) -> bool:
    """True if a session has more of a subject than chance explains: two words, half, or the main word."""
    had = [term.weight for term in subject if key in term.counts]
    return len(had) >= min(2, len(subject) / 2) or sum(had) >= LEAST_SHARE * sum(
        term.weight for term in subject
    )


class _Session:
    """The places of a query's terms in one session."""

    def __init__(self, db: sqlite3.Connection, key: int, terms: Iterable[_Term]) -> None:
        self._db = db
        self._weights = {term.stem: term.weight for term in terms}
        #: The weightiest term comes first.
        self._places = {
            term.stem: within(term.places, [span_of(key)]) for term in terms if key in term.counts
        }

    def best_match(self, query: Query, likely: int) -> Match | None:
        """Score the best passage and the phrases. Returns None if a required phrase is missing."""
        required = [self._find(phrase, None) for phrase in query.required]
        if None in required:
            return None
        near = [within(places, [(likely, likely + REACH)]) for places in self._places.values()]
        centres = {*chain(*near), *islice(chain(*self._places.values()), MAX_PASSAGES)}
        passage = max(map(self._passage_at, sorted(centres)), key=lambda match: match.score)
        preferred = [match for phrase in query.preferred if (match := self._find(phrase, MAX_READS))]
        bonus = max((match.score for match in preferred), default=0)
        shown = next((match for match in required if match), None) or max(
            [passage, *(Match(match.score + bonus, match.place) for match in preferred)],
            key=lambda match: match.score,
        )
        return Match(PASSAGE_WEIGHT * passage.score + bonus, shown.place)

    def _passage_at(self, centre: int) -> Match:
        score = 0.0
        for stem, places in self._places.items():
            if (distance := _distance(places, centre)) < REACH:
                score += self._weights[stem] * (1 - distance / REACH)
        return Match(score, centre)

    def _find(self, phrase: Phrase, most_reads: int | None) -> Match | None:
        """Find a phrase in the text, by reading where its terms stand together."""
        stems = [stem for stem in phrase.stems if stem in self._weights]
        if not stems or not all(stem in self._places for stem in stems):
            return None
        rarest, *others = sorted((self._places[stem] for stem in stems), key=len)
        # A place is where a piece starts, and a piece with long words can be twice the usual length.
        reach = 2 * (PIECE_LENGTH + phrase.length)
        together = (place for place in rarest if all(_distance(each, place) <= reach for each in others))
        for place in islice(together, most_reads):
            start, entry = entry_at(self._db, place)
            offset = place - start
            if found := phrase.pattern.search(entry.searched, max(0, offset - reach), offset + 2 * reach):
                return Match(sum(self._weights[stem] for stem in stems), start + found.start())
        return None


def _distance(places: Sequence[int], centre: int) -> int:
    """Return how far the nearest of some sorted places is."""
    after = bisect_left(places, centre)
    if after == len(places):
        return centre - places[-1]
    return min(places[after] - centre, abs(centre - places[after - 1]))
