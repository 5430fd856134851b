"""The words of a statement as features, with the rare ones reduced to their shape."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import pairwise

from recall_core.features.capture.classifier.lexicon import topics
from recall_core.features.capture.classifier.mood import bare, clauses
from recall_core.language.stems import root
from recall_core.language.words import tokens

#: Other punctuation says little, and only ends the statement.
_MARKS = (",", ":", ";", "(")
_SHAPES = {
    "<tool>": topics.TOOL,
    "<number>": re.compile(r"\d.*"),
    "<code>": re.compile(r".*[\d_./].*"),
    "<foreign>": re.compile(r".*[^\0-\x7f].*"),
    "<-ing>": re.compile(r".{3,}ing"),
    "<-ed>": re.compile(r".{3,}ed"),
    "<-ly>": re.compile(r".{3,}ly"),
    "<-s>": re.compile(r".{2,}[^su]s"),
}
_LONGEST_SHORT_WORD = 4
_SUFFIX_LENGTH = 3
_OPENING_LENGTHS = (1, 2, 3)


def words_and_marks(text: str) -> list[str]:
    """The tokens that carry weight. `--force` counts as "force", which the training prompts have more of."""
    stripped = (token.strip("-~.*/@$[]") for token in tokens(text))
    return [token for token in stripped if token in _MARKS or token[:1].isalnum() or token[:1] == "_"]


def vocabulary(said: Sequence[str], common: Container[str]) -> Iterator[tuple[str, str]]:
    """Each token and pair of tokens as the name of a feature, with the words that it stands for."""
    for token in said:
        yield f"{'common' if token in common else 'word'} {token}", token
        if len(token) > _LONGEST_SHORT_WORD:
            yield f"stem {root(token)}", token
            yield f"suffix {token[-_SUFFIX_LENGTH:]}", token
    for pair in pairwise(said):
        yield f"pair {_pattern(pair, common)}", " ".join(pair)


def edges(words: str, clause: str, common: Container[str]) -> Iterator[tuple[str, str]]:
    """Yield features for how the statement and its clauses open, and for how it ends."""
    openings = {"opens": [words], "starts": [bare(words)], "main": [clause], "clause": clauses(words)}
    for place, parts in openings.items():
        for said in map(words_and_marks, parts):
            for length in _OPENING_LENGTHS:
                yield f"{place} {_pattern(said[:length], common)}", " ".join(said[:length])
    last = words_and_marks(words)[-1:]
    yield f"ends {_pattern(last, common)}", " ".join(last)


def _pattern(run: Sequence[str], common: Container[str]) -> str:
    """Replace each rare word by its shape, so that "never use eval" teaches about "never use" anything."""
    return " ".join(token if token in common else _shape(token) for token in run)


def _shape(token: str) -> str:
    return next((name for name, shape in _SHAPES.items() if shape.fullmatch(token)), "<word>")
