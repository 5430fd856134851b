"""Counting a pattern in source text, telling code from strings and comments."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterator
from functools import lru_cache

from recall_core.base.guard import Guard
from recall_core.base.text import vocabulary

MAX_LENGTH = 256 * 1024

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
    """How many lines hold one of the guard's patterns."""
    text = text[:MAX_LENGTH].replace(_SEPARATOR, " ")
    if file_type(path) == "rs" and "tests" in guard.except_paths:
        text = _before_rust_tests(text)
    words = {
        max((word for piece in _pieces(pattern) for word in piece), key=len, default="")
        for pattern in guard.patterns
    }
    words = {word for word in words if word in text}
    count = offset = 0
    for line in text.split("\n") if words else ():
        if any(word in line for word in words) and not any(any(_starts(each, line)) for each in guard.unless):
            starts = (offset + start - 1 for pattern in guard.patterns for start in _starts(pattern, line))
            count += any(_part_at(start, text, file_type(path)) in guard.look_in for start in starts)
        offset += len(line) + 1
    return count


def file_type(path: str) -> str:
    stem, _, ending = path.replace("\\", "/").lower().rpartition(".")
    folder, _, name = stem.rpartition("/")
    if ending == "txt" and name == "cmakelists":
        return "cmake"
    if ending == "txt" and ("requirements" in (*name.split("-"), folder.rpartition("/")[2])):
        return "requirements"
    return ending.rpartition("/")[2]


def _before_rust_tests(text: str) -> str:
    """Rust keeps tests at the end of the file that they test. A fragment that asserts is taken for one."""
    if start := _RUST_TEST.search(text):
        return text[: start.start()]
    return "" if re.search(r"\bassert\w{0,10}!", text) else text


def _pieces(pattern: str) -> list[list[str]]:
    """The tokens between the wildcards. A backslash makes a star literal."""
    parts = _WILDCARD.split(pattern.removeprefix("^"))
    return [_TOKEN.findall(part.replace("\\*", "*")) for part in parts if part] or [[]]


def _starts(pattern: str, line: str) -> Iterator[int]:
    """The column, from 1, of each place where the pattern starts. A leading `^` is the line's start."""
    tokens = list(_TOKEN.finditer(line))
    joined = _joined([token[0] for token in tokens])
    first, *later = map(_joined, _pieces(pattern))
    # Matching the later parts as far right as they go settles once how far the first may reach.
    limit = len(joined)
    for part in reversed(later):
        if (limit := joined.rfind(part, 0, limit) + 1) == 0:
            return
    position = index = 0
    while (
        tokens and (found := joined.find(first, position, limit)) >= 0 and not (found and pattern[0] == "^")
    ):
        index += joined.count(_SEPARATOR, max(position - 1, 0), found)
        position = found + 1
        if index < len(tokens):
            yield tokens[index].start() + 1


def _joined(tokens: list[str]) -> str:
    """With a mark at each edge, so that a plain search finds only whole words. Either quote will do."""
    return "".join(_SEPARATOR + token for token in tokens).replace("'", '"') + _SEPARATOR


def _part_at(position: int, text: str, kind: str) -> str:
    starts, parts = _parts(text, kind)
    return parts[bisect(starts, position) - 1]


@lru_cache(maxsize=4)
def _parts(text: str, kind: str) -> tuple[list[int], list[str]]:
    """Where each stretch of the text starts, and what it is. An opening quote counts as code."""
    comment = _HASH if kind in _HASH_COMMENTS else r"--[^\n]*" if kind in _DASH_COMMENTS else _SLASHES
    comment += f"|{_HASH}" if kind in _BOTH_COMMENTS else ""
    starts, parts = [0], ["code"]
    for found in re.finditer(rf"({comment})|{_STRING}", text, re.DOTALL | re.MULTILINE):
        starts += [found.start() + (0 if found[1] else 1), found.end()]
        parts += ["comments" if found[1] else "strings", "code"]
    return starts, parts
