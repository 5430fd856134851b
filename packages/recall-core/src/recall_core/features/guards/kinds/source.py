"""Reading a file as source text: its type, and which parts are code, strings and comments."""

from __future__ import annotations

import re
from bisect import bisect
from functools import lru_cache

from recall_core.base.text import vocabulary

#: File types, as `file_type` gives them.
_DOCUMENTS = vocabulary("md mdx markdown rst txt adoc")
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
# Where a string or a comment can start. Testing this first spares trying every kind at every character.
_OPENING = r"""(?=["'`#/<-]|^[ \t]*\*)"""
_RUST_TEST = re.compile(r"#\[(?:cfg\(test\)|(?:\w+::)?(?:rs)?test\b)")


def file_type(path: str) -> str:
    """Return the file's extension in lower case, or its name if it has none. Some `.txt` files are code."""
    stem, _, ending = path.replace("\\", "/").lower().rpartition(".")
    folder, _, name = stem.rpartition("/")
    if ending == "txt" and name == "cmakelists":
        return "cmake"
    if ending == "txt" and ("requirements" in (*name.split("-"), folder.rpartition("/")[2])):
        return "requirements"
    return ending.rpartition("/")[2]


def is_document(path: str) -> bool:
    """True for prose, a log or a list of ignored files, none of which is code."""
    kind = file_type(path)
    return kind in _DOCUMENTS or kind.endswith(("ignore", "log"))


def before_rust_tests(text: str) -> str:
    """Return Rust source without its tests, which come at the end. A fragment that asserts is all test."""
    if start := _RUST_TEST.search(text):
        return text[: start.start()]
    return "" if re.search(r"\bassert\w{0,10}!", text) else text


def region_at(position: int, text: str, kind: str) -> str:
    """Return "code", "strings" or "comments" for a position in the text of a file of this type."""
    starts, regions = _regions(text, kind)
    return regions[bisect(starts, position) - 1]


@lru_cache(maxsize=4)
def _regions(text: str, kind: str) -> tuple[list[int], list[str]]:
    """Return where each region of the text starts, and whether it is code, strings or comments.

    An opening quote counts as code, so that a pattern for code may start with one.
    """
    starts, regions = [0], ["code"]
    pattern = rf"{_OPENING}(?:({_comment_pattern(kind)})|{_STRING})"
    for found in re.finditer(pattern, text, re.DOTALL | re.MULTILINE):
        starts += [found.start() + (0 if found[1] else 1), found.end()]
        regions += ["comments" if found[1] else "strings", "code"]
    return starts, regions


def _comment_pattern(kind: str) -> str:
    if kind in _HASH_COMMENTS:
        return _HASH
    if kind in _DASH_COMMENTS:
        return r"--[^\n]*"
    return f"{_SLASHES}|{_HASH}" if kind in _BOTH_COMMENTS else _SLASHES
