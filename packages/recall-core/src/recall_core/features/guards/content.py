"""Counting a pattern in source text, telling code from strings and comments."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterator
from functools import lru_cache

from recall_core.base.guard import Guard
from recall_core.base.text import vocabulary

MAX_LENGTH = 256 * 1024

#: File types, as `file_type` gives them.
PROSE = vocabulary("md mdx markdown rst txt adoc")
_HASH_COMMENTS = vocabulary(
    "py pyi rb rake sh bash zsh yml yaml toml r pl ex exs cmake mk ini cfg makefile dockerfile requirements"
)
_BOTH_COMMENTS = vocabulary("tf tfvars hcl php")
_DASH_COMMENTS = vocabulary("sql lua hs")

# A string that is not closed ends with its line, so that an apostrophe or a lifetime cannot hide much.
_STRING = (
    r"""\"{3}.*?(?:\"{3}|\Z)|'{3}.*?(?:'{3}|\Z)|`[^`]*`"""
    r"""|"(?:[^"\\\n]|\\.)*+"?|(?:(?<![\w&<])|(?<=\b[rbf]))'(?:[^'\\\n]|\\.)*+'?"""
)
_SLASHES = r"(?<!:)//[^\n]*|/\*.*?(?:\*/|\Z)|<!--.*?(?:-->|\Z)|^[ \t]*\*[ /][^\n]*"
_HASH = r"(?<![$\w])#(?![\[{])[^\n]*"
_TOKEN = re.compile(r"\w+|\S")
_WILDCARD = re.compile(r"(?<!\\)\*")
_RUST_TEST = re.compile(r"#\[(?:cfg\(test\)|(?:\w+::)?(?:rs)?test\b)")
_SEPARATOR = "\0"


def occurrences(guard: Guard, text: str, path: str) -> int:
    """Count the lines of a file's text that hold one of the guard's patterns."""
    text = text[:MAX_LENGTH].replace(_SEPARATOR, " ")
    if file_type(path) == "rs" and "tests" in guard.except_paths:
        text = _before_rust_tests(text)
    # A line can match a pattern only if it has the pattern's longest token, which is a quick test.
    words = {word for word in map(_longest_token, guard.patterns) if word in text}
    if not words:
        return 0
    count = offset = 0
    for line in text.split("\n"):
        if any(word in line for word in words) and not any(_is_in(each, line) for each in guard.unless):
            starts = (offset + column for pattern in guard.patterns for column in _columns_of(pattern, line))
            if any(_region_at(start, text, file_type(path)) in guard.look_in for start in starts):
                count += 1
        offset += len(line) + 1
    return count


def file_type(path: str) -> str:
    """Return the file's extension in lower case, or its name if it has none. Some `.txt` files are code."""
    stem, _, ending = path.replace("\\", "/").lower().rpartition(".")
    folder, _, name = stem.rpartition("/")
    if ending == "txt" and name == "cmakelists":
        return "cmake"
    if ending == "txt" and ("requirements" in (*name.split("-"), folder.rpartition("/")[2])):
        return "requirements"
    return ending.rpartition("/")[2]


def _before_rust_tests(text: str) -> str:
    """Return Rust source without its tests, which come at the end. A fragment that asserts is all test."""
    if start := _RUST_TEST.search(text):
        return text[: start.start()]
    return "" if re.search(r"\bassert\w{0,10}!", text) else text


def _longest_token(pattern: str) -> str:
    return max((token for piece in _pieces(pattern) for token in piece), key=len, default="")


def _is_in(pattern: str, line: str) -> bool:
    return next(_columns_of(pattern, line), None) is not None


def _pieces(pattern: str) -> list[list[str]]:
    """Return the tokens of each stretch between the pattern's wildcards. A backslash makes a star literal."""
    pieces = _WILDCARD.split(pattern.removeprefix("^"))
    return [_TOKEN.findall(piece.replace("\\*", "*")) for piece in pieces if piece] or [[]]


def _columns_of(pattern: str, line: str) -> Iterator[int]:
    """Yield each column at which the pattern matches. A leading `^` ties it to the line's first token."""
    tokens = list(_TOKEN.finditer(line))
    joined = _joined([token[0] for token in tokens])
    first, *later = map(_joined, _pieces(pattern))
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


def _region_at(position: int, text: str, kind: str) -> str:
    starts, regions = _regions(text, kind)
    return regions[bisect(starts, position) - 1]


@lru_cache(maxsize=4)
def _regions(text: str, kind: str) -> tuple[list[int], list[str]]:
    """Return where each region of the text starts, and whether it is code, strings or comments.

    An opening quote counts as code, so that a pattern for code may start with one.
    """
    starts, regions = [0], ["code"]
    for found in re.finditer(rf"({_comment_pattern(kind)})|{_STRING}", text, re.DOTALL | re.MULTILINE):
        starts += [found.start() + (0 if found[1] else 1), found.end()]
        regions += ["comments" if found[1] else "strings", "code"]
    return starts, regions


def _comment_pattern(kind: str) -> str:
    if kind in _HASH_COMMENTS:
        return _HASH
    if kind in _DASH_COMMENTS:
        return r"--[^\n]*"
    return f"{_SLASHES}|{_HASH}" if kind in _BOTH_COMMENTS else _SLASHES
