"""Checks what a model says about a prompt against the prompt itself."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from recall_core.features.capture.classifier.lexicon import languages, scope
from recall_core.features.capture.classifier.lexicon.notation import QUOTED, plain
from recall_core.features.capture.classifier.mood import bare, is_question
from recall_core.features.capture.classifier.objections import time_limit
from recall_core.features.capture.classifier.pipeline import situated
from recall_core.features.capture.classifier.pronouns import loose_pronoun
from recall_core.features.capture.classifier.prose import HIDDEN, own_prose
from recall_core.features.capture.classifier.rules import is_universal
from recall_core.features.capture.classifier.statements import Span, statements
from recall_core.language.negation import is_negative

_STRAIGHT_QUOTES = str.maketrans("‘’‚“”„", "'''\"\"\"")
_VISIBLE = re.compile(r"\S")
#: A quote that is found more often than this is too slight to be a statement.
_MAX_OCCURRENCES = 20


class Grounds(NamedTuple):
    #: The quote, widened to its whole statement if it is one word, or left out a negation or an antecedent.
    words: str
    #: The statement says that it holds in all the person's projects.
    is_universal: bool
    #: The whole statements that it is part of, after the heading that they stand under.
    context: str


def grounds_for(quote: str, text: str) -> Grounds | None:
    """Find `quote` in `text`. None unless the person said it themselves, and not just for the moment.

    Spacing, case and the shape of quotation marks may differ.
    """
    prose = own_prose(text)
    every = list(statements(prose))
    for span in _occurrences(quote, text):
        said = span.of(prose)
        is_own = HIDDEN not in said and any(map(str.isalnum, said.replace(QUOTED, "")))
        around = [each for each in every if span.start < each.span.end and each.span.start < span.end]
        if is_own and around and not any(map(time_limit, around)):
            whole = Span(min(around[0].span.start, span.start), max(around[-1].span.end, span.end))
            left_out = bare(plain(prose[whole.start : span.start]))
            is_partial = is_negative(left_out) or len(quote.split()) == 1 or has_loose_pronoun(quote)
            if around[0].leaned_on:
                whole, is_partial = around[0].whole.through(whole), True
            return Grounds(
                words=whole.of(text) if is_partial else quote,
                is_universal=all(is_universal(each) and not is_question(each.words) for each in around),
                context=f"{around[0].lead_in} {whole.of(text)}".lstrip(),
            )
    return None


def has_loose_pronoun(text: str) -> bool:
    """True if the text has a pronoun, and does not say what that refers to."""
    return any(not each.leaned_on and loose_pronoun(each.words) for each in statements(own_prose(text)))


def names_all_projects(text: str) -> bool:
    """True if the text says that it holds in all the person's projects."""
    return any(map(is_universal, statements(own_prose(text))))


def is_said_to_last(words: str, text: str) -> bool:
    """True if the person marked these words of `text` as lasting, as with "remember this"."""
    marks = (scope.STANDING, languages.STANDING, scope.MEMO, scope.UNIVERSAL, languages.UNIVERSAL)
    return any(
        setting.is_memo
        or scope.MEMORISE.search(plain(text[: each.span.start].rpartition("\n")[2]))  # earlier in its line
        or any(mark.search(f"{each.lead_in} {plain(each.sentence.of(text))}".lstrip()) for mark in marks)
        for each, setting in situated(text)
        if words in each.sentence.of(text)
    )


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
