"""Matching words and paths against patterns with `*`, without backtracking."""

from __future__ import annotations


def matches(pattern: str, word: str) -> bool:
    """True if the whole word fits one of the pattern's alternatives, which `|` separates."""
    return any(fits(alternative, word) for alternative in pattern.split("|"))


def fits(pattern: str, word: str) -> bool:
    """True if the whole word fits the pattern, in which `*` is any text."""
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
    """True if the path is what the glob names, or is inside it.

    The glob may match at any depth, unless it starts with `./` or `/`.
    """
    names = _names(path)
    # The positions in the path at which the glob's next part may match.
    reached = {0} if glob.startswith(("./", "/")) else set(range(len(names)))
    for part in _names(glob):
        if part == "**":
            reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and fits(part, names[at])}
    return bool(reached)


def is_above(glob: str, path: str) -> bool:
    """True if the path is a folder that contains what the glob names, as `data` contains `data/raw`."""
    names, parts = _names(path), _names(glob)
    return len(names) < len(parts) and names == parts[: len(names)]


def _names(path: str) -> list[str]:
    return [name for name in path.replace("\\", "/").split("/") if name not in ("", ".")]
