"""Search as a person types it: an id, whole words, or only the start of a word.

Recall's own comparisons use `Store.search` alone, where "type" must not bring up "typescript".
"""

from __future__ import annotations

import json
import re

from recall_core.base.memory import SHORT_ID_LENGTH, Memory
from recall_core.base.text import storable
from recall_core.language import terms
from recall_core.store.reader import Selection, Store

# The index holds stems, and a start such as "migrati" can be longer than its word's. This much is in both.
_LETTERS_IN_EVERY_STEM = 2


def find(store: Store, query: str, selection: Selection, limit: int, offset: int = 0) -> list[Memory]:
    """Return the memories named by id, then the matches of whole words, then those of a word's start."""
    query, wanted = storable(query)[: terms.MAX_QUERY_LENGTH], offset + limit
    found = [*_named(store, query, selection), *store.best_matches(query, selection, wanted)]
    if len(found) < wanted:
        found += _by_word_starts(store, query, selection, wanted)
    return store.with_numbers(list(dict.fromkeys(found))[offset:wanted])


def _named(store: Store, query: str, selection: Selection) -> list[int]:
    """Find ids in any state, since notices print those of proposed and replaced rules too."""
    starts = [word for word in re.findall(r"[\w-]+", query.lower()) if len(word) >= SHORT_ID_LENGTH]
    where, parameters = store.condition_for(selection.replace(state=None))
    sql = (
        "SELECT seq FROM json_each(?) CROSS JOIN (SELECT seq, id AS memory_id FROM memories WHERE {}) "
        "ON memory_id >= value AND memory_id < value || '~'"
    )
    return [row["seq"] for row in store.query(sql.format(where), [json.dumps(starts), *parameters])]


def _by_word_starts(store: Store, query: str, selection: Selection, limit: int) -> list[int]:
    """Those with the most of the starts come first, and then the newest."""
    if not (starts := terms.word_starts(query)):
        return []
    where, parameters = store.condition_for(selection)
    met = " + ".join(["(instr(' ' || terms, ?) > 0)"] * len(starts))
    sql = (
        f"SELECT seq, {met} AS met FROM memory_terms CROSS JOIN memories ON seq = memory_terms.rowid "
        f"WHERE memory_terms MATCH ? AND met AND {where} ORDER BY met DESC, seq DESC LIMIT ?"
    )
    candidates = " OR ".join(f'"{start[:_LETTERS_IN_EVERY_STEM]}"*' for start in starts)
    rows = store.query(sql, [*(f" {start}" for start in starts), candidates, *parameters, limit])
    return [row["seq"] for row in rows]
