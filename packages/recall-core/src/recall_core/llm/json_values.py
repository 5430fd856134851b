"""Finding the JSON in what a model printed. Slips are repaired, but no part is made up or dropped."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from json_repair import repair_json

#: Reading stops after this many broken values, since each costs a search to the reply's end.
MAX_BROKEN = 200

_THINKING = re.compile(r"\A.*</think(?:ing)?>|<think(?:ing)?>.*", re.DOTALL)
_OPENING = re.compile(r"""\{(?:\s|//.*\n)*+(?:\}|["']?(?P<key>[\w$ -]{1,60})["']?\s*:)|\[\s*[{"]""")
# Strings and comments are matched so that the brackets in them are passed over.
_TOKEN = re.compile(r"""(?s)"(?:[^"\\]|\\.)*+"?|(?<!\w)'(?:[^'\\\n]|\\.)*+'|//[^\n]*|[][{}]""")
_ESCAPE = re.compile(r"""(?P<sound>\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4}))|\\'?|["]""")
_QUOTES = ('"', "'")
_COLON = re.compile(r"\s*:")
_OPENER_OF = {"]": "[", "}": "{"}
_GARBLED = object()


class Broken(NamedTuple):
    """An object or a list that the reply never finishes, or that cannot be repaired."""

    first_key: str


def values_in(reply: str) -> Iterator[Any]:
    """Yield each outermost object and list. For a broken one, yield `Broken` and its whole parts."""
    reply = _THINKING.sub("", reply)
    position = broken = 0
    while broken < MAX_BROKEN and (opening := _OPENING.search(reply, position)):
        end = _end_of(reply, opening.start())
        if end and (value := _decoded(reply[opening.start() : end])) is not _GARBLED:
            yield value
            position = end
        else:
            yield Broken(opening["key"] or "")
            position, broken = opening.start() + 1, broken + 1


def _end_of(reply: str, start: int) -> int | None:
    """Return the position after the bracket that closes the one at `start`, or None if none does."""
    opened: list[str] = []
    for token in _TOKEN.finditer(reply, start):
        if token[0] in ("[", "{"):
            opened.append(token[0])
        elif (opener := _OPENER_OF.get(token[0])) in opened[-2:]:  # the model may have left out one bracket
            del opened[-1 if opened[-1] == opener else -2 :]
            if not opened:
                return token.end()
    return None


def _decoded(text: str) -> Any:
    """Return the text's value, `_GARBLED` if a repair would change its strings, or None if it has none."""
    try:
        try:
            value = json.loads(text, strict=False)  # a terminal may have wrapped a line inside a string
        except ValueError:
            value = _repaired(text)
        # A repair that loses a field, or makes up an empty one, would turn a narrow guard into a wide one.
        written, kept = _strings_in(text), _strings_in(json.dumps(value, ensure_ascii=False))
        return value if written <= kept and written["", False] == kept["", False] else _GARBLED
    except (ValueError, RecursionError):
        return None


def _repaired(text: str) -> Any:
    """Repair what lies between the strings. They are set aside, since the library would trim or join them."""
    strings: dict[str, str] = {}

    def set_aside(token: re.Match[str]) -> str:
        if token[0][0] not in _QUOTES:
            return token[0]
        strings[name := f'"#{len(strings)}"'] = _as_json(token[0])
        return name

    outline = repair_json(_TOKEN.sub(set_aside, text), skip_json_loads=True)
    return json.loads(_TOKEN.sub(lambda token: strings.get(token[0], token[0]), outline), strict=False)


def _strings_in(text: str) -> Counter[tuple[str, bool]]:
    """Count the quoted strings, each with whether it is a key."""
    return Counter(
        (json.loads(_as_json(token[0]), strict=False), bool(_COLON.match(text, token.end())))
        for token in _TOKEN.finditer(text)
        if token[0][0] in _QUOTES
    )


def _as_json(string: str) -> str:
    """Put right a string that is in single quotes, or has a backslash that was not doubled."""

    def escaped(found: re.Match[str]) -> str:
        return found["sound"] or ("'" if found[0] == r"\'" else f"\\{found[0]}")

    return f'"{_ESCAPE.sub(escaped, string[1:-1])}"'
