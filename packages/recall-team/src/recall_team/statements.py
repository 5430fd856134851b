"""Where each header and key of a TOML text stands, which tomllib does not tell."""

from __future__ import annotations

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

#: The way to a value: keys, and a position for each array of tables.
Keys = tuple[str | int, ...]

_QUOTED = r""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'"""
_LONG = r'''"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"{3,5}|\'\'\'(?:[^']|'(?!''))*+'{3,5}'''
_TOKEN = re.compile(rf"{_LONG}|{_QUOTED}|#[^\r\n]*|[\[\]{{}}\n]")
_KEY = re.compile(rf"""[ \t]*(\[*)((?:{_QUOTED}|[^"'=\]])+)""")


class Statement(NamedTuple):
    """A header, or a key with its value."""

    keys: Keys
    is_header: bool
    #: Its lines, as a slice of the text's lines.
    start: int
    end: int
    #: The comments on those lines.
    comments: tuple[str, ...]


def statements(text: str) -> list[Statement]:
    """Return the statements of a valid TOML text, in order."""
    found = []
    table: Keys = ()
    arrays: Counter[Keys] = Counter()
    for source, start, end, comments in _pieces(text):
        if source.lstrip()[:1] in ("", "#") or not (key := _KEY.match(source)):
            continue
        brackets, names = key[1], _names(key[2])
        if brackets:
            table = ()
            for count, name in enumerate(names, 1):
                table += (name,)
                if brackets == "[[" and count == len(names):
                    arrays[table] += 1
                if arrays[table]:
                    table += (arrays[table] - 1,)
        found.append(Statement(table if brackets else (*table, *names), bool(brackets), start, end, comments))
    return found


def _pieces(text: str) -> Iterator[tuple[str, int, int, tuple[str, ...]]]:
    """Split at each line's end that is outside strings and brackets."""
    depth = offset = start = 0
    comments: list[str] = []
    for token in _TOKEN.finditer(text + "\n"):
        first = token[0][0]
        depth += (first in "[{") - (first in "]}")
        if first == "#":
            comments.append(token[0])
        elif first == "\n" and not depth:
            source = text[offset : token.start()]
            end = start + source.count("\n") + 1
            yield source, start, end, tuple(comments)
            offset, start, comments = token.end(), end, []


def _names(key: str) -> list[str]:
    if '"' not in key and "'" not in key:
        return [name.strip() for name in key.split(".")]
    names, value = [], tomllib.loads(f"{key} = 0")
    while value:
        [(name, value)] = value.items()
        names.append(name)
    return names
