"""Finding symbols by the words in their names and paths."""

import math
import re
from functools import cache

from recall_core import RecallError
from recall_repo.graph.answers import Symbol
from recall_repo.graph.cache import LIST, SYMBOL, Cache
from recall_repo.graph.outline import TOP_LEVEL, last_part

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
_FILLERS = frozenset(
    {"a", "an", "and", "are", "do", "does", "for", "how", "in", "is", "of", "the", "to", "where"}
)
_MAX_QUERY = 4000
_MAX_WORDS = 16
_SHORTEST_PREFIX = 4
_OWNER_WEIGHT, _PATH_WEIGHT = 0.6, 0.4
_KIND_WEIGHTS = {"variable": 0.8, "module": 0.9}
_TEST_WEIGHT = 0.6


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def search(db: Cache, query: str, limit: int) -> list[Symbol]:
    if len(query) > _MAX_QUERY:
        raise RecallError(f"The query is longer than {_MAX_QUERY:,} characters.")
    every = list(dict.fromkeys(words_of(query)))
    if not (words := ([word for word in every if word not in _FILLERS] or every)[:_MAX_WORDS]):
        return []

    @cache
    def likeness(text: str) -> list[float]:
        found = words_of(text)
        return [max((_likeness(word, other) for other in found), default=0) for word in words]

    starts = [word[:_SHORTEST_PREFIX] for word in words]
    paths = [path for path in db.column("SELECT path FROM sources") if any(likeness(path))]
    rows = db.rows(
        f"SELECT {SYMBOL}, is_test FROM places WHERE CASE kind WHEN 'module' THEN path IN {LIST} "
        f"ELSE {' OR '.join(['instr(words, ?)'] * len(starts))} END GROUP BY id HAVING line = min(line)",
        paths,
        *(f" {start}" for start in starts),
    )
    matches = []
    for path, _, _, name, _, _ in rows:
        owner, _, own = ("" if name == TOP_LEVEL else name).rpartition(".")
        places = zip(likeness(own), likeness(owner), likeness(path), strict=True)
        matches.append([max(here, _OWNER_WEIGHT * outer, _PATH_WEIGHT * far) for here, outer, far in places])
    rarities = [math.log(2 + len(rows) / (1 + sum(map(bool, each)))) for each in zip(*matches, strict=True)]
    ranked, whole = [], "".join(every)
    for (*columns, is_test), match in zip(rows, matches, strict=True):
        if any(match):
            symbol = Symbol(*columns)
            own_words = words_of(last_part(symbol.name))
            score = sum(each * rarity for each, rarity in zip(match, rarities, strict=True)) / sum(rarities)
            score += whole in ("".join(own_words), "".join(words_of(symbol.name)))
            score += 0.2 * (query in (symbol.name, last_part(symbol.name)))
            # Of two names with the same words, the one with fewer others is the closer.
            score *= (1 + 0.2 / max(len(own_words), 1)) * _KIND_WEIGHTS.get(symbol.kind, 1)
            ranked.append((-score * (_TEST_WEIGHT if is_test else 1), tuple(columns), symbol))
    return [symbol for _, _, symbol in sorted(ranked)[:limit]]


def _likeness(wanted: str, word: str) -> float:
    """`auth` is like `authenticate`, and `parsing` like `parser`."""
    if wanted == word:
        return 1
    short, long = (wanted, word) if len(wanted) < len(word) else (word, wanted)
    is_like = len(short) >= _SHORTEST_PREFIX and long.startswith(
        short[: max(len(short) - 2, _SHORTEST_PREFIX)]
    )
    return 0.7 if is_like or word == f"{wanted}s" else 0
