"""What a rule leaves unsaid: the thing that "it" means, and the ban that a warning implies."""

from __future__ import annotations

import re
from collections.abc import Sequence

from recall_core.features.guards.plain.clauses import quoted, starting, without
from recall_core.features.guards.plain.commands import command_at, is_flag, is_program
from recall_core.features.guards.plain.names import code_guard, path_in

DETERMINERS = (
    r"the|an?|any|new|raw|plain|bare|stray|system|global|those|our|my"
    r"|(?:anything|everything|(?:\w+ )?(?:files?|output)|code|json|contents|translations|fixtures)"
    r" (?:in|under|inside|of|below|matching)"
    r"|(?:(?:auto-?)?generated|vendored|third-party|upstream|compiled)(?: \w+){1,2} (?:in|under|at|like)"
)
_PREDICATE = re.compile(r" (?:is|are|has|have|holds?|contains?|comes?|gets?|belongs?) ")
_GENERATED = (
    r"(?:is|are|gets?) (?:auto-?|re)?(?:generated|overwritten|exported|compiled|produced)|comes? out of"
)
_DAMAGE = r"(?:once |has |already )?(?:wiped|destroyed|deleted|emptied|(?:corrupt|ruin)(?:s|ed)|nuked|erased)"
_HARM = (
    rf"{_DAMAGE}|(?:silently |once )?(?:br(?:oke|eaks)|ignores|leak(?:s|ed)|los(?:t|es)|crash(?:es|ed)"
    r"|clobber\w+|overw(?:rote|rites)|deadlock\w+|swallow\w+|wipes|destroys|deletes|took (?:out|down))"
    r"(?! (?:on|in|when|if|with|for|after|because|again|yesterday|last|at)\b| ?$)"
    r"|is (?:unsafe|insecure|wrong|dangerous|gone|an? \w+ (?:risk|hole))$"
    r"|\w+ (?:the|us) wrong|ma[dk]es? (?:\w+ ){1,2}flaky"
)
_PAST = r"(?:once )?(?:\w+ed|made|took|broke|ran|blew|hung|left|sent|ate|cost)"
_ORDER = r"(?:always |only )?(?:use|stick to|run|pass|add|(?:\w+ ){1,6}with)(?: the)?(?: safe)?"
_MAY_ORDER = re.compile(r"^(?:use |stick |run |always |only |nobody|don't$)| instead$| with `?-\S+$", re.I)
_STEP = re.compile(r"\b(?:first|before\w*|after\w*|then|too|there)\b")
_CIRCUMSTANCE = r"\b(?:i[fn]|on|when|while|for|with(?:out)?|behind|under|after|can|may|sometimes)\b"


def antecedent(earlier: Sequence[str]) -> str:
    """The nearest clause that has a subject of its own, unless it recommends what it names."""
    for clause in reversed(earlier):
        if not starting(
            r"it|it's|they|they're|which|must|not even|(?:treat|don't \w+|\w+ing) (?:it|them)", clause
        ):
            text = without("leave|never need", clause)
            return "" if starting("use|run|edit|change|always|prefer", text) else text
    return ""


def referent_in(clause: str, *, is_file: bool, is_library: bool = False) -> str:
    """The clause's subject, or the one thing that it names. Failing that, a word that is no target."""
    clause = without(DETERMINERS, clause)
    if subject := _files_in_subject(clause) if is_file else _subject(clause)[0]:
        return subject
    if is_library and (named_first := starting(r"([\w-]+) (?:is|was|adds|pulls)", clause)):
        return named_first[0][1]
    words = clause.split()
    named = [word for word in words if (path_in(word) if is_file else _is_name(word))]
    if is_library and (removed := starting(r"(?:removed|dropped) ([\w-]+)(?= on purpose|$)", clause)):
        return removed[0][1]
    if len(named) != 1:
        return "something"
    before, _, after = clause.partition(named[0])
    if not is_file:
        return culprit_in(clause) if after else named[0]
    is_source = re.search(r"\b(?:from|by|of|to|for|at|(?<!live )(?<!lives )in)\b", before)
    is_made = re.search(r"(?:generates?|writes|owns|produces|edited|lives? in) $", before)
    return named[0] if not is_source and (is_made or not after) else "something"


def culprit_in(clause: str) -> str:
    """What "never again" is said of: a name alone, or one whose use did harm with no circumstance given."""
    name, rest = _subject(without(r"(?:\w+ ){0,3}(?:ran|used|called|running|using)", clause))
    was_run = re.search(r"\b(?:ran|running|used|using|called) ", clause, re.I)
    is_harm = starting(_HARM, rest) or (was_run and not starting(r"with\w*|before|after|on a|twice", rest))
    return name if name and (is_harm or not rest) else "something"


def implied_deed(clause: str, others: Sequence[str]) -> str:
    """What a clause warns against, when the rest of the rule shows that it is an order. Often empty."""
    if not any(map(_MAY_ORDER.search, others)):
        return ""
    text = without(f"{DETERMINERS}|running|calling|using", clause)
    if (files := _files_in_subject(text)) and re.search(rf" (?:{_GENERATED})\b", text):
        is_order = any(re.search(r"^(?:don't|nobody)$|^nobody | instead$", each, re.I) for each in others)
        return f"edit {files}" if is_order else ""
    edited = starting(r"editing (?:an? |the )?(\S+)(?: files?)? (?:directly|by hand)", clause)
    if edited and starting(_HARM, edited[1]):
        return f"edit {edited[0][1]}"
    subject, predicate = _subject(text)
    if not subject or re.search(r"\b(?:if|when|without|because|until|unless)\b", clause, re.I):
        return ""
    for other in others:
        if (order := starting(_ORDER, other)) and (deed := _replaced(subject, predicate, *order)):
            # "A bare `x`" is one with no operand, and only a flag can stand for what it lacks.
            return "" if starting("(?:an? )?(?:bare|plain)", clause) and " without " not in deed else deed
    return ""


def _replaced(subject: str, predicate: str, order: re.Match[str], replacement: str) -> str:
    """The deed in "`X` did harm. Use Y": X, or X without Y if that is a flag."""
    chosen, rest = _subject(replacement)
    # What a command ignores is how it works, and what code ignores is a fault.
    is_harm = starting(_HARM, predicate) and not (is_program(subject) and starting("ignores", predicate))
    if is_flag(chosen):
        is_firm = is_harm or starting("only|always", order[0]) or order[0].endswith(" with ")
        is_its_own = not any(is_program(word) and word not in subject for word in order[0].split())
        is_lesson = is_firm and is_its_own and not rest and (is_harm or starting(_PAST, predicate))
        return f"run {subject} without {chosen}" if is_lesson else ""
    if (
        not chosen
        or not starting("(?:always |only )?(?:use|run|stick to)$", order[0].strip())
        or _STEP.search(rest)
    ):
        return ""
    is_instead = rest.endswith("instead") and not re.search(_CIRCUMSTANCE, f"{predicate} {rest}")
    # "Run Y" may be the repair, and not what to do in X's place.
    is_lesson = (
        is_harm and not rest and "run" not in order[0].lower() and not re.search(r"\bon [A-Z]", predicate)
    )
    return f"use {subject}" if is_instead or is_lesson or starting(_DAMAGE, predicate) else ""


def _subject(text: str) -> tuple[str, str]:
    """The commands or names that the text starts with, and the rest."""
    word, _, rest = text.partition(" ")
    if command := command_at(text, is_run=False):
        word, rest = quoted(command[0]), command[1]
    elif not _is_name(word):
        return "", text
    if (more := starting("and|or", rest)) and (others := _subject(more[1]))[0]:
        return f"{word} or {others[0]}", others[1]
    return word, rest


def _files_in_subject(clause: str) -> str:
    first = clause.partition(" ")[0]
    subject, *predicate = _PREDICATE.split(clause, maxsplit=1)
    items = re.split(" and | or ", subject) if predicate else [first]
    starts = (without(DETERMINERS, item).partition(" ") for item in items)
    return " or ".join(
        f"{word} files" if rest == "files" else word
        for word, _, rest in starts
        if path_in(word) or re.fullmatch("lockfiles?", word, re.I)
    )


def _is_name(word: str) -> bool:
    return bool(is_flag(word) or is_program(word) or code_guard(word) or path_in(word) or ":" in word)
