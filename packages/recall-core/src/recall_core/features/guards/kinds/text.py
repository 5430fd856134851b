"""Finding a guard's patterns and regular expressions in a text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from recall_core.base.guard import Guard
from recall_core.base.regexes import SHAPES, compiled
from recall_core.base.text import shorten, storable

MAX_LENGTH = 256 * 1024
#: Each match of a regular expression starts a new search, so only this many are looked at.
MAX_MATCHES = 500
MAX_QUOTED_LENGTH = 60

_TOKEN = re.compile(r"\w+|\S")
_WILDCARD = re.compile(r"(?<!\\)\*")
_SEPARATOR = "\0"


def fault_in(guard: Guard, text: str, *, is_whole: bool = True) -> str | None:
    """Say how a text breaks the guard, as in 'has "WIP"'. Only a whole text can lack what is required."""
    text = examined(text)
    if any(is_in(each, text, guard.ignore_case) for each in guard.unless):
        return None
    for _, pattern in forbidden_in(guard, text):
        return f"has {named(pattern)}"
    lacked = lacking_in(guard, text) if is_whole else None
    return lacked and f"lacks {named(lacked)}"


def named(pattern: str) -> str:
    """Return a pattern as it stands in a sentence."""
    return SHAPES[pattern].description if pattern in SHAPES else f'"{shorten(pattern, MAX_QUOTED_LENGTH)}"'


def examined(text: str, length: int | None = MAX_LENGTH) -> str:
    """Return as much of a text as guards examine, in the form that the functions below take."""
    return storable(text[:length]).replace(_SEPARATOR, " ").replace("\r\n", "\n")


def forbidden_in(guard: Guard, text: str, most: int = MAX_MATCHES) -> Iterator[tuple[int, str]]:
    """Yield each position at which one of the guard's patterns or regexes matches, and which."""
    for pattern in guard.patterns:
        yield from ((position, pattern) for position in _positions_of(pattern, text, guard.ignore_case))
    for regex in guard.regexes:
        for found in islice(compiled(regex, guard.ignore_case).finditer(text), most):
            yield found.start(), regex if regex in SHAPES else found[0].strip() or regex


def lacking_in(guard: Guard, text: str) -> str | None:
    """Return the first of the guard's required expressions that the text does not match."""
    return next((each for each in guard.required if not compiled(each, guard.ignore_case).search(text)), None)


def is_in(pattern: str, text: str, ignore_case: bool) -> bool:
    return next(_positions_of(pattern, text, ignore_case), None) is not None


def _positions_of(pattern: str, text: str, ignore_case: bool) -> Iterator[int]:
    pattern, text = (each.replace("’", "'") for each in (pattern, text))
    if ignore_case:  # "İ" alone grows when it is lowered, which would shift the positions
        pattern, text = (each.replace("İ", "i").lower() for each in (pattern, text))
    # A line can match only if it has the pattern's longest token, which is a quick test.
    word = max((token for piece in pieces_of(pattern) for token in piece), key=len, default="")
    if word in ("'", '"'):  # either matches both
        word = ""
    offset = 0
    for line in text.split("\n") if word in text else ():
        if word in line:
            yield from (offset + column for column in _columns_of(pattern, line))
        offset += len(line) + 1


def pieces_of(pattern: str) -> list[list[str]]:
    """Return the tokens of each stretch between the pattern's wildcards. A backslash makes a star literal."""
    pieces = _WILDCARD.split(pattern.removeprefix("^"))
    return [_TOKEN.findall(piece.replace("\\*", "*")) for piece in pieces if piece] or [[]]


def _columns_of(pattern: str, line: str) -> Iterator[int]:
    """Yield each column at which the pattern matches. A leading `^` ties it to the line's first token."""
    tokens = list(_TOKEN.finditer(line))
    joined = _joined([token[0] for token in tokens])
    first, *later = map(_joined, pieces_of(pattern))
    # Match the later pieces as far right as they go. The first must then end before them.
    limit = len(joined)
    for part in reversed(later):
        if (limit := joined.rfind(part, 0, limit) + 1) == 0:
            return
    position = index = 0
    while tokens and (found := joined.find(first, position, limit)) >= 0:
        if found > 0 and pattern.startswith("^"):
            return
        index += joined.count(_SEPARATOR, max(position - 1, 0), found)
        position = found + 1
        if index < len(tokens):
            yield tokens[index].start()


def _joined(tokens: list[str]) -> str:
    """Join tokens with a mark around each, so that a plain search finds whole words. Quotes become alike."""
    return "".join(_SEPARATOR + token for token in tokens).replace("'", '"') + _SEPARATOR
