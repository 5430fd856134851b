"""Cutting the excerpt of a hit, and finding the words to highlight in it."""

import re
from collections.abc import Collection, Iterator

from recall_core import index_terms
from recall_history.places import PIECE_LENGTH, stems_of

#: The characters shown before the place that matched, and from it on.
BEFORE, AFTER = 60, PIECE_LENGTH + 60
#: A cut moves at most this far to fall between words.
LONGEST_WORD = 30

_WORD = re.compile(r"[\w\u0300-\u036f\u0900-\u0963\u0966-\u0dff]+(?:['’]\w+)*(?:\+\+|#)?")
_PLAIN = re.compile("[a-z]+")


def excerpt_of(text: str, offset: int) -> str:
    """Return the text around an offset on one line, with "…" where it was cut."""
    start, end = max(0, offset - BEFORE), offset + AFTER
    if start and (space := re.search(r"\s", text[start : start + LONGEST_WORD])):
        start += space.end()
    if space := re.search(r"\s|\Z", text[end : end + LONGEST_WORD]):
        end += space.start()
    opening, closing = "…" if start else "", "…" if text[end:].strip() else ""
    return opening + " ".join(text[start:end].split()) + closing


def highlights_in(excerpts: list[str], wanted: Collection[str]) -> list[tuple[tuple[int, int], ...]]:
    """Return, for each excerpt, the start and end of each word that has one of the wanted stems."""
    # A plain word starts as its stem does, unless it is irregular, and most can be passed over by that.
    starts = tuple(stem.lstrip("#")[:2] for stem in wanted)
    words = set(_WORD.findall(" ".join(excerpts)))
    terms = {
        word: index_terms(word) for word in words if word.startswith(starts) or not _PLAIN.fullmatch(word)
    }
    stems = stems_of(term for each in terms.values() for term in each)
    matching = {word: {term for term in each if stems.get(term) in wanted} for word, each in terms.items()}

    def spans(excerpt: str) -> Iterator[tuple[int, int]]:
        for word in _WORD.finditer(excerpt):
            for term in matching.get(word[0], ()):
                # In a script without spaces, a "word" is a whole clause.
                inside = [] if word[0].isascii() else list(re.finditer(re.escape(term), word[0], re.I))
                for each in inside:
                    yield word.start() + each.start(), word.start() + each.end()
                if not inside:
                    yield word.span()

    return [_joined(sorted(spans(excerpt))) for excerpt in excerpts]


def _joined(spans: list[tuple[int, int]]) -> tuple[tuple[int, int], ...]:
    joined: list[tuple[int, int]] = []
    for start, end in spans:
        if joined and start <= joined[-1][1]:
            start, end = joined[-1][0], max(end, joined.pop()[1])
        joined.append((start, end))
    return tuple(joined)
