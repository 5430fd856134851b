"""Search as a person types it: an id, whole words, or only the start of a word.

Recall's own comparisons use `Store.search` alone, where "type" must not bring up "typescript".
"""

from __future__ import annotations

import json
import re

from recall_core.base.memory import SHORT_ID_LENGTH, Memory
from recall_core.base.text import storable
from recall_core.language import terms
from recall_core.store.reader import MIN_ID_LENGTH, Selection, Store


def find(store: Store, query: str, selection: Selection, limit: int, offset: int = 0) -> list[Memory]:
    """Return the memories named by id, then the matches of whole words, then those of a word's start."""
    query, wanted = storable(query)[: terms.MAX_QUERY_LENGTH], offset + limit
    found = [*_named(store, query, selection), *store.best_matches(query, selection, wanted)]
    if len(found) < wanted:
        found += _by_word_starts(store, query, selection, wanted)
    if not found and len(query.split()) == 1:  # so short a start of an id can also be a word, such as "face"
        found = _named(store, query, selection, MIN_ID_LENGTH)
    return store.with_numbers(list(dict.fromkeys(found))[offset:wanted])


def _named(store: Store, query: str, selection: Selection, shortest: int = SHORT_ID_LENGTH) -> list[int]:
    """Return the memories whose ids the query has, in any state: notices name replaced rules too."""
    starts = [word for word in re.findall(r"[\w-]+", query.lower()) if len(word) >= shortest]
    where, parameters = store.condition_for(selection.replace(state=None))
    # The ids first, or SQLite would go through the whole project.
    named = "SELECT seq FROM json_each(?) CROSS JOIN memories ON memories.id BETWEEN value AND value || '~'"
    sql = f"SELECT seq FROM ({named}) CROSS JOIN memories USING (seq) WHERE {where}"
    return [row["seq"] for row in store.query(sql, [json.dumps(starts), *parameters])]


def _by_word_starts(store: Store, query: str, selection: Selection, limit: int) -> list[int]:
    """Return the memories with words that start as the query's do: most such words first, then newest."""
    if not (starts := terms.word_starts(query)):
        return []
    where, parameters = store.condition_for(selection)
    met = " + ".join(["(instr(' ' || terms, ?) > 0)"] * len(starts))
    sql = (
        f"SELECT seq, {met} AS met FROM memory_terms CROSS JOIN memories ON seq = memory_terms.rowid "
        f"WHERE memory_terms MATCH ? AND met AND {where} ORDER BY met DESC, seq DESC LIMIT ?"
    )
    candidates = " OR ".join(map(_stems_of, starts))
    rows = store.query(sql, [*(f" {start}" for start in starts), candidates, *parameters, limit])
    return [row["seq"] for row in rows]


def _stems_of(start: str) -> str:
    """Return a query for every stem of a word that starts this way, and more.

    The index holds stems, and a start can be longer than its word's: "migrati" than "migrat". A stem keeps
    three letters, except that "using" becomes "us" and "keys" becomes "kei".
    """
    return f'"{start[:2]}"*' if start[2] == "y" else f'"{start[:2]}" OR "{start[:3]}"*'
