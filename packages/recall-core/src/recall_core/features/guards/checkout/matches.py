"""Telling the matches that a change adds from those that it only keeps, moves or rewords."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple


class Match(NamedTuple):
    """Something that a guard forbids, at one place of a file."""

    path: str
    line: int
    # Its text, and that of the nearest lines that are not blank. All are without spaces and have one kind of
    # quote, so that a formatter changes none.
    text: str
    above: str
    below: str


# A match after the change is an old one if one before it agrees in these, which are tried in order.
_LIKENESSES = (
    ("path", "text", "above", "below"),
    ("path", "text", "above"),
    ("path", "text", "below"),
    ("path", "text"),
    ("text",),  # it has moved to another file
    ("path", "above"),  # its line has been edited
    ("path", "below"),
    ("path", "line"),
)


def matches_at(path: str, content: str, found: Sequence[tuple[int, str]]) -> list[Match]:
    """Return a match for each line number and text that was found in a file's content."""
    lines = content.split("\n") if found else []

    def nearest(indexes: range) -> str:
        return next(filter(None, (_squeezed(lines[at]) for at in indexes if at < len(lines))), "")

    return [
        Match(
            path,
            line,
            _squeezed(text),
            nearest(range(line - 2, -1, -1)),
            nearest(range(line + text.count("\n"), len(lines))),
        )
        for line, text in found
    ]


def new_among(before: Sequence[Match], after: Sequence[Match]) -> Sequence[Match]:
    """Return the matches after a change that no match before it accounts for. Each accounts for one."""
    for names in _LIKENESSES:
        key = attrgetter(*names)
        before, after = _unpaired(before, after, key), _unpaired(after, before, key)
    return after


def _unpaired(own: Iterable[Match], others: Iterable[Match], key: Callable[[Match], Hashable]) -> list[Match]:
    partners, left = Counter(map(key, others)), []
    for each in own:
        partners[key(each)] -= 1
        if partners[key(each)] < 0:
            left.append(each)
    return left


def _squeezed(text: str) -> str:
    return "".join(text.replace("'", '"').split())
