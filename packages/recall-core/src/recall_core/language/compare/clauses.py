"""Cutting a rule into clauses, each of which asks for one thing or rules one out."""

from collections.abc import Iterator
from typing import NamedTuple

from recall_core.language.compare.lexicon import Sense
from recall_core.language.compare.senses import CONTENT

_BOUNDARIES = {"comma", "colon", "stop", "break", "reason"}
_NEGATIONS = {"negation", "retraction"}
_QUALIFIERS = {"place", "condition", "exception", "until", "without"}
_MOODS = {"obligation", "permission", "choosing", "copula", *_NEGATIONS}
_TIMING = {"before", "after"}


class Clause(NamedTuple):
    opener: str
    senses: list[Sense]


def clauses_of(senses: list[Sense]) -> list[Clause]:
    joined: list[Clause] = []
    leading: list[Sense] = []
    pieces = [piece for piece in _pieces(senses) if piece.senses]
    for at, piece in enumerate(pieces):
        following = pieces[at + 1].opener if at + 1 < len(pieces) else "end"
        if _introduces(piece, following) and (not joined or piece.opener == "stop" or following == "colon"):
            leading += [Sense("place", ""), *piece.senses, Sense("comma", ",")]
        elif joined and not leading and _qualifies(piece):
            joined[-1].senses.extend([Sense("comma", ","), *piece.senses])
        elif joined and not leading and _continues_list(piece, joined[-1], pieces[at + 1 : at + 2]):
            joined[-1].senses.extend([Sense("conjunction", ","), *piece.senses])
        else:
            joined.append(Clause(piece.opener, leading + piece.senses))
            leading = []
    return joined


def _pieces(senses: list[Sense]) -> Iterator[Clause]:
    piece = Clause("stop", [])
    has_content = False
    for at, sense in enumerate(senses):
        ahead = senses[at + 1] if at + 1 < len(senses) else Sense("stop", "")
        if sense.role == "contrast" and ahead.role == "number":
            piece.senses.extend([Sense("negation", "not"), Sense("thing", "limit")])
        elif opener := _opener(sense, piece.senses[-1] if has_content else None, ahead):
            yield piece
            piece, has_content = Clause(opener, []), False
        else:
            piece.senses.append(sense)
            has_content = has_content or sense.role in CONTENT
    yield piece


def _opener(sense: Sense, behind: Sense | None, ahead: Sense) -> str:
    """How the sense starts a new clause, if it does."""
    if sense.role in _BOUNDARIES or (sense.role == "contrast" and ahead.role not in _BOUNDARIES):
        return sense.role
    if behind is None:
        return ""
    if sense.role == "conjunction" and ahead.role in _MOODS:
        return "conjunction"
    is_bare_not = sense.concept in ("not", "never") and behind.role in ("choice", "literal", "number")
    return "contrast" if is_bare_not and ahead.role in ("choice", "literal", "number") else ""


def _introduces(piece: Clause, following: str) -> bool:
    """As "in tests," and "backend:" do."""
    roles = {sense.role for sense in piece.senses}
    if following == "end" or not roles & CONTENT:
        return False
    first = _first(piece)
    if first.role in ("condition", "until"):
        return following != "stop"
    if roles & _MOODS:
        return False
    is_label = following == "colon" or roles <= {"scope", "literal", "light noun", "filler"}
    return is_label or (following == "comma" and (first.role in _QUALIFIERS or first.concept in _TIMING))


def _qualifies(piece: Clause) -> bool:
    """As ", except in tests" and "but only on Fridays" do."""
    if piece.opener == "contrast" or piece.senses[0].concept == "we":
        return False
    first = _first(piece)
    if first.role in ("exception", "until"):
        return True
    is_fragment = not any(sense.role in _MOODS - {"copula"} for sense in piece.senses)
    return is_fragment and (first.role in _QUALIFIERS or first.concept in _TIMING or first.concept == "today")


def _continues_list(piece: Clause, previous: Clause, following: list[Clause]) -> bool:
    """As the later items of "never commit keys, logs or dumps" do."""

    def is_items(clause: Clause) -> bool:
        roles = [sense.role for sense in clause.senses]
        return clause.opener == "comma" and not {"pronoun", *_MOODS}.intersection(roles)

    closes = any(sense.role == "conjunction" for part in (piece, *following) for sense in part.senses[:4])
    is_open = previous.senses[-1].role in CONTENT
    return is_open and closes and is_items(piece) and all(map(is_items, following[: len(piece.senses) < 3]))


def _first(piece: Clause) -> Sense:
    telling = (sense for sense in piece.senses if sense.role not in ("filler", "change"))
    return next(telling, piece.senses[0])
