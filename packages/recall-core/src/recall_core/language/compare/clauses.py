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
_KNOWN_OPTIONS = {"choice", "literal", "number"}
_OPTIONS = {"word", *_KNOWN_OPTIONS}
_END = Sense("stop", "")
# Looking no further back in a clause keeps the time linear in the length of a rule.
_LOOK_BACK = 30


class Clause(NamedTuple):
    opener: str  # The role of what parts it from the clause before, such as "comma" or "contrast".
    senses: list[Sense]


def clauses_of(senses: list[Sense]) -> list[Clause]:
    """Cut the senses at each boundary, then rejoin the pieces that cannot stand alone."""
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
    for at, sense in enumerate(senses):
        ahead = [*senses[at + 1 : at + 4], _END, _END]
        if sense.role == "contrast" and ahead[0].role == "number":
            piece.senses.extend([Sense("negation", "not"), Sense("thing", "limit")])
        elif opener := _opener(sense, piece.senses[-_LOOK_BACK:], ahead):
            yield piece
            piece = Clause(opener, [sense] if sense.role == "choosing" else [])
        else:
            piece.senses.append(sense)
    yield piece


def _opener(sense: Sense, behind: list[Sense], ahead: list[Sense]) -> str:
    """How the sense starts a new clause, or "" if it does not."""
    if sense.role in _BOUNDARIES or (sense.role == "contrast" and ahead[0].role not in _BOUNDARIES):
        return sense.role
    if not any(each.role in CONTENT for each in behind):
        return ""
    if sense.role == "conjunction" and ahead[0].role in _MOODS:
        return "conjunction"
    if sense.concept in ("not", "never") and _turns_down_an_option(behind, ahead):
        return "contrast"
    # The comma is missing from "do not use npm use pnpm".
    follows_a_ban = [each.concept for each in behind[-3:-1]] in (["not", "use"], ["never", "use"])
    return "comma" if sense.typed == "use" and follows_a_ban and ahead[0].role in _OPTIONS else ""


def _turns_down_an_option(behind: list[Sense], ahead: list[Sense]) -> bool:
    """True if a "not" with no comma before it sets one thing against another: "we use pnpm here not npm".

    The "not" that negates a verb follows an auxiliary, and that of "files not tracked" leads to a participle.
    """
    if behind[-1].role in _KNOWN_OPTIONS and ahead[0].role in _KNOWN_OPTIONS:
        return True
    if behind[-1].role not in CONTENT and behind[-1].concept not in ("here", "there", "now", "only", "use"):
        return False
    links = {each.concept for each in behind if each.role in ("place", "direction", "choosing")}
    repeats_a_link = ahead[0].concept in links  # "deploy from main not from develop"
    option = ahead[1] if repeats_a_link or ahead[0].concept in ("a", "an", "the") else ahead[0]
    is_verb = option.role.endswith("verb") or option.typed.endswith(("ed", "ing"))
    is_name = option.is_code or ("use" in links and ahead[1].role in _BOUNDARIES)
    if option.role not in CONTENT or (is_verb and not is_name):
        return False
    if any(each.role in (*_NEGATIONS, "condition") for each in behind):
        return False
    is_choosing = any(each.role in ("choosing", "copula", "choice") for each in behind)
    return is_choosing or repeats_a_link or option.is_code or option.role in _KNOWN_OPTIONS


def _introduces(piece: Clause, following: str) -> bool:
    """True if the piece only says where the next one holds, as "in tests," and "backend:" do."""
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
    """True if the piece only limits the one before, as ", except in tests" does."""
    if piece.opener == "contrast" or piece.senses[0].concept == "we":
        return False
    first = _first(piece)
    if first.role in ("exception", "until"):
        return True
    is_fragment = not any(sense.role in _MOODS - {"copula"} for sense in piece.senses)
    return is_fragment and (first.role in _QUALIFIERS or first.concept in _TIMING or first.concept == "today")


def _continues_list(piece: Clause, previous: Clause, following: list[Clause]) -> bool:
    """True if the piece is a later item of a list, as in "never commit keys, logs or dumps"."""

    def is_items(clause: Clause) -> bool:
        roles = [sense.role for sense in clause.senses]
        return clause.opener == "comma" and not {"pronoun", *_MOODS}.intersection(roles)

    closes = any(sense.role == "conjunction" for part in (piece, *following) for sense in part.senses[:4])
    is_open = previous.senses[-1].role in CONTENT
    return is_open and closes and is_items(piece) and all(map(is_items, following[: len(piece.senses) < 3]))


def _first(piece: Clause) -> Sense:
    meaningful = (sense for sense in piece.senses if sense.role not in ("filler", "change"))
    return next(meaningful, piece.senses[0])
