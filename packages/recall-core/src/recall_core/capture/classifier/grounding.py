"""Checks what a model says about a prompt against the prompt itself."""

import re
from collections.abc import Iterator

from recall_core.capture.classifier.lexicon import grammar, languages
from recall_core.capture.classifier.lexicon.notation import QUOTED, plain
from recall_core.capture.classifier.mood import is_question
from recall_core.capture.classifier.objections import time_limit
from recall_core.capture.classifier.prose import HIDDEN, own_prose
from recall_core.capture.classifier.rules import is_universal
from recall_core.capture.classifier.statements import Span, statements

_STRAIGHT_QUOTES = str.maketrans("‘’‚“”„", "'''\"\"\"")
_VISIBLE = re.compile(r"\S")
#: A quote that is found more often than this is too slight to be a statement.
_MAX_OCCURRENCES = 20


def is_own_statement(quote: str, text: str) -> bool:
    """Whether the person said `quote` in `text` themselves, and not just for the moment.

    Spacing, case and the shape of quotation marks may differ.
    """
    prose = own_prose(text)
    limited = [statement.span for statement in statements(prose) if time_limit(statement)]
    for span in _occurrences(quote, text):
        said = span.of(prose)
        is_own = HIDDEN not in said and any(map(str.isalnum, said.replace(QUOTED, "")))
        if is_own and not any(span.start < other.end and other.start < span.end for other in limited):
            return True
    return False


def says_universal(text: str) -> bool:
    """Whether the person's own prose says that something holds in all their projects."""
    return any(is_universal(each) and not is_question(each.words) for each in statements(own_prose(text)))


def is_negative(text: str) -> bool:
    """Whether the text forbids or negates something."""
    words = plain(text)
    return any(sign.search(words) for sign in (grammar.NEGATION, grammar.REJECTION, languages.NEGATION))


def _occurrences(quote: str, text: str) -> Iterator[Span]:
    wanted, _ = _folded(quote)
    letters, positions = _folded(text)
    start = -1
    for _ in range(_MAX_OCCURRENCES if wanted else 0):
        start = letters.find(wanted, start + 1)
        if start < 0:
            return
        yield Span(positions[start], positions[start + len(wanted) - 1] + 1)


def _folded(text: str) -> tuple[str, list[int]]:
    """The text without spacing or case, and where each remaining character came from."""
    kept = [
        (folded, visible.start())
        for visible in _VISIBLE.finditer(text.translate(_STRAIGHT_QUOTES))
        for folded in visible[0].casefold()
    ]
    return "".join(folded for folded, _ in kept), [position for _, position in kept]
