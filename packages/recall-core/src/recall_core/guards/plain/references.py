"""What a rule leaves unsaid: the thing that "it" means, and the ban that a warning implies."""

from __future__ import annotations

import re
from collections.abc import Sequence

from recall_core.guards.plain.clauses import quoted, starting, without
from recall_core.guards.plain.commands import command_at, is_flag, is_program
from recall_core.guards.plain.names import code_guard, path_in

DETERMINERS = (
    r"the|an?|any|new|raw|plain|bare|stray|system|global|those|our|my"
    r"|(?:anything|everything|(?:\w+ )?(?:files?|code)|json|contents) (?:in|under|inside|of)"
)
_PREDICATE = re.compile(r" (?:is|are|has|have|holds?|contains?|comes?|gets?|belongs?) ")
_GENERATED = r"(?:is|are|gets?) (?:auto-?|re)?(?:generated|overwritten|exported)|comes? out of"
_DAMAGE = (
    r"(?:once |has |already )?(?:wiped|destroyed|deleted|emptied|corrupt(?:s|ed)|ruins|ruined|nuked|erased)"
)
_MAY_ORDER = re.compile(r"^(?:use |run |always |nobody|don't$)| instead$", re.I)
_CIRCUMSTANCE = re.compile(
    r"\b(?:if|when|while|on|in|for|with|without|behind|under|after|can|may|sometimes)\b"
)


def antecedent(earlier: Sequence[str]) -> str:
    """The nearest clause that has a subject of its own, unless it recommends what it names."""
    for clause in reversed(earlier):
        if not starting(r"it|it's|they|they're|which|must|(?:treat|don't \w+|\w+ing) (?:it|them)", clause):
            text = without("leave|never need", clause)
            return "" if starting("use|run|edit|change|always|prefer", text) else text
    return ""


def referent_in(clause: str, *, is_file: bool) -> str:
    """The clause's subject, or the one thing that it names. Failing that, a word that is no target."""
    clause = without(DETERMINERS, clause)
    if subject := _files_in_subject(clause) if is_file else _subject(clause)[0]:
        return subject
    words = clause.split()
    named = [word for word in words if (path_in(word) if is_file else _is_name(word))]
    if len(named) != 1 or (
        is_file and re.search(r"\b(?:from|by|of|to|for|(?<!live )(?<!lives )in)\b", clause)
    ):
        return "something"
    was_run = re.search(rf"\b(?:ran|running|used) {re.escape(named[0])}", clause) and named[0][0] == "`"
    return named[0] if was_run or named[0] == words[-1] else "something"


def implied_deed(clause: str, others: Sequence[str]) -> str:
    """What a clause warns against, when the rest of the rule shows that it is an order. Often empty."""
    if not any(map(_MAY_ORDER.search, others)):
        return ""
    text = without(f"{DETERMINERS}|running|calling|using", clause)
    if (files := _files_in_subject(text)) and re.search(rf" (?:{_GENERATED})\b", text):
        is_order = any(re.search(r"^(?:don't|nobody)$|^nobody | instead$", each, re.I) for each in others)
        return f"edit {files}" if is_order else ""
    subject, predicate = _subject(text)
    choices = (starting(r"(?:always )?(?:use|run)", other) for other in others)
    replacement = next((choice[1] for choice in choices if choice and _subject(choice[1])[0]), "")
    if not (subject and replacement) or re.search(r"\b(?:bare|plain|if|when|without)\b", clause, re.I):
        return ""
    is_replaced = replacement.endswith(" instead") and not _CIRCUMSTANCE.search(f"{predicate} {replacement}")
    return f"use {subject}" if is_replaced or starting(_DAMAGE, predicate) else ""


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
