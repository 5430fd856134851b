"""The search index: which terms stand at which places.

A session is read as one long text. A *place* is one number that holds the session's key and an offset into
that text. Each entry is stored under the place where it starts, and is indexed in *pieces* of a few lines,
each under its own place. So the places of a term alone say which sessions have it, how often, and how near
to other terms; and adding to a session touches nothing that is already there.
"""

import json
import re
import sqlite3
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import lru_cache

from recall_core import index_terms

#: A first and a last place.
Span = tuple[int, int]

OFFSET_BITS = 32
#: The most characters in a piece, unless one word is longer. A change needs a migration that indexes again.
PIECE_LENGTH = 200

# A piece ends with a line or a sentence if it can, else at a space, else at any mark, as in minified code.
_PIECE = re.compile(
    rf"(?s).{{1,{PIECE_LENGTH}}}\Z|.{{{PIECE_LENGTH // 2},{PIECE_LENGTH}}}(?:[\n。]|[.!?] )"
    rf"|.{{1,{PIECE_LENGTH}}}\s|.{{1,{PIECE_LENGTH}}}\w{{0,{PIECE_LENGTH}}}"
)


def place_of(session_key: int, offset: int = 0) -> int:
    return (session_key << OFFSET_BITS) + offset


def span_of(session_key: int) -> Span:
    """Return the first and the last place that a session can have."""
    return place_of(session_key), place_of(session_key + 1) - 1


def pieces_of(text: str, place: int) -> Iterator[tuple[int, str]]:
    """Yield the place and the terms of each piece of a text that starts at `place`."""
    for piece in _PIECE.finditer(text):
        if terms := " ".join(filter(None, map(_terms_in, piece[0].split()))):
            yield place + piece.start(), terms


@lru_cache(maxsize=32_768)  # No term spans a space, and looking a word up is quicker than reading it.
def _terms_in(word: str) -> str:
    return " ".join(index_terms(word))


def as_indexed(terms: Iterable[str]) -> list[str]:
    """Split terms as FTS5 does, which changes only a few, such as `my_c++`. It looks up nothing else."""
    return re.findall(r"(?:[a-z0-9+#]|[^\x00-\x7f])+", " ".join(terms).lower())


def count_of(db: sqlite3.Connection, stem: str) -> int:
    """Return how many places a stem has, which is far quicker than reading them."""
    return sum(count for [count] in db.execute("SELECT doc FROM piece_counts WHERE term = ?", [stem]))


def places_of(
    db: sqlite3.Connection, terms: Iterable[str], span: Span, sessions: Iterable[int] | None, most: int
) -> list[int]:
    """Return, in order, the last `most` places with all the terms, within a span and any given sessions."""
    among = "" if sessions is None else f"AND rowid >> {OFFSET_BITS} IN (SELECT value FROM json_each(:keys))"
    # One text is fetched in a fraction of the time of as many rows.
    [[found]] = db.execute(
        "SELECT group_concat(rowid) FROM (SELECT rowid FROM pieces WHERE pieces MATCH :terms "
        f"AND rowid BETWEEN :first AND :last {among} ORDER BY rowid DESC LIMIT :most)",
        {
            "terms": " AND ".join(f'"{term}"' for term in terms),  # a term holds no quote
            "first": span[0],
            "last": span[1],
            "keys": json.dumps(list(sessions or ())),
            "most": most,
        },
    )
    return sorted(json.loads(f"[{found or ''}]"))


def within(places: list[int], spans: Iterable[Span]) -> list[int]:
    """Return those of some sorted places that are in one of the spans."""
    kept: list[int] = []
    for first, last in spans:
        kept += places[bisect_left(places, first) : bisect_right(places, last)]
    return kept


def stems_of(terms: Iterable[str]) -> dict[str, str]:
    """Return the stem that the index keeps for each term. SQLite stems only what it indexes."""
    distinct = list(dict.fromkeys(as_indexed(terms)))
    with closing(sqlite3.connect(":memory:")) as scratch:
        scratch.executescript("""
            CREATE VIRTUAL TABLE words USING fts5 (word, tokenize = "porter ascii tokenchars '+#'");
            CREATE VIRTUAL TABLE stems USING fts5vocab (words, 'instance');
        """)
        scratch.execute("INSERT INTO words VALUES (?)", [" ".join(distinct)])
        return {distinct[nth]: stem for nth, stem in scratch.execute("SELECT offset, term FROM stems")}
