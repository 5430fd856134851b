"""Matching words and paths against patterns with `*`, without backtracking."""

from __future__ import annotations


def matches(pattern: str, word: str) -> bool:
    """Whether the whole word fits one of the pattern's alternatives."""
    return any(fits(alternative, word) for alternative in pattern.split("|"))


def fits(pattern: str, word: str) -> bool:
    first, *rest = pattern.split("*")
    if not rest:
        return word == first
    position = len(first)
    for middle in rest[:-1]:
        if (position := word.find(middle, position)) < 0:
            return False
        position += len(middle)
    return word.startswith(first) and word.endswith(rest[-1]) and position <= len(word) - len(rest[-1])


def covers(glob: str, path: str) -> bool:
    """Whether the path is what the glob names, or inside it. `./` or `/` ties the glob to the start."""
    names = _names(path)
    reached = {0} if glob.startswith(("./", "/")) else set(range(len(names)))
    for part in _names(glob):
        if part == "**":
            reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and fits(part, names[at])}
    return bool(reached)


def is_above(glob: str, path: str) -> bool:
    """Whether the path is a folder on the way from the start to what the glob names."""
    names, parts = _names(path), _names(glob)
    return len(names) < len(parts) and names == parts[: len(names)]


def _names(path: str) -> list[str]:
    return [name for name in path.replace("\\", "/").split("/") if name not in ("", ".")]
