"""Reading a clause from left to right. Each step takes some words from the start and returns the rest."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from recall_core.base.guard import Guard

#: Replaces the spaces inside backticks, so that a quoted command is one word.
GLUE = "\ue000"


class Prefix(NamedTuple):
    """The words at the start of a text that fit a pattern, and the text after them."""

    match: re.Match[str]
    rest: str


class Reading(NamedTuple):
    """The guards that some words call for, and the words that are still to be accounted for."""

    guards: list[Guard]
    rest: str


def match_start(pattern: str, text: str) -> Prefix | None:
    """Match the pattern against whole words at the start of the text, in any case."""
    match = _whole_words(pattern, "").match(text)
    return Prefix(match, text[match.end() :]) if match else None


def strip_start(pattern: str, text: str) -> str:
    """Remove whole words that fit the pattern from the start of the text, for as long as there are any."""
    match = _whole_words(pattern, "+").match(text)
    return text[match.end() :] if match else text


def quoted(words: list[str]) -> str:
    """Join the words into one word in backticks."""
    return f"`{GLUE.join(words)}`"


def unquoted(word: str) -> str:
    return word.strip("`").replace(GLUE, " ").strip()


@cache
def _whole_words(pattern: str, repetition: str) -> re.Pattern[str]:
    return re.compile(f"(?:(?:{pattern})(?: |$)){repetition}", re.I)
