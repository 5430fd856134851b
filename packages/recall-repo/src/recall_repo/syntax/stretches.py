"""Ruling out a match by a pattern's literal stretches, which is a hundred times quicker than parsing."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache

METAVARIABLE = re.compile(r"\$+[A-Z_][A-Z0-9_]*\b")

# Matching code may have more than the pattern at these places, such as a trailing comma or a modifier.
_BREAK = r"""[$,;:'"`{}\])]|(?<=\w)\s+(?=\w)"""
# And these between any two tokens, as in `a?.b` or `function* f`.
_GAP = r"[\s?!*\\]*"


def may_differ(pattern: str, before: str, after: str) -> tuple[bool, bool]:
    """Return whether a change may lose a match, and whether it may gain one.

    It may gain one if a new line has one of the pattern's stretches, and the file is left with them all.
    """
    stretches = _stretches(pattern)
    removed, added = _differing_lines(before, after)
    return _may_have(stretches, removed, before), _may_have(stretches, added, after)


def _may_have(stretches: list[re.Pattern[str]], lines: str, whole: str) -> bool:
    for each in stretches:
        if each.search(lines):
            return all(stretch.search(whole) for stretch in stretches)
    return bool(lines) and not stretches


@lru_cache(maxsize=4096)  # each guard asks about every file of a diff
def _differing_lines(before: str, after: str) -> tuple[str, str]:
    if not (before and after):
        return before, after
    old, new = Counter(before.split("\n")), Counter(after.split("\n"))
    lines = {line for line, _ in old.items() ^ new.items()}
    removed = {line for line in lines if old[line] > new[line]}
    return "\n".join(removed), "\n".join(lines - removed)


@lru_cache(maxsize=256)
def _stretches(pattern: str) -> list[re.Pattern[str]]:
    found = []
    for stretch in re.split(_BREAK, METAVARIABLE.sub("$", pattern)):
        if re.search(r"\w", stretch):
            first, *rest = map(re.escape, re.findall(r"\w+|\S", stretch))
            # With the word before its boundary, the search can skip ahead to it.
            start = rf"{first}(?<!\w{first})" if re.match(r"\w", first) else first
            found.append(re.compile(_GAP.join([start, *rest]) + r"(?!(?<=\w)\w)"))
    return sorted(found, key=lambda each: -len(each.pattern))
