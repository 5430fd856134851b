"""Finding the JSON in what a model printed. Slips are repaired, but what was cut off is never completed."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from json_repair import repair_json

#: Each takes a search to the reply's end.
MAX_UNCLOSED = 200

_THINKING = re.compile(r"\A.*</think(?:ing)?>|<think(?:ing)?>.*", re.DOTALL)
_OPENING = re.compile(r"""\{(?:\s|//.*\n)*+(?:\}|["']?(?P<key>[\w$ -]{1,60})["']?\s*:)|\[\s*[{"]""")
# Strings and comments are matched so that the brackets in them are passed over.
_TOKEN = re.compile(r"""(?s)"(?:[^"\\]|\\.)*+"?|(?<!\w)'(?:[^'\\\n]|\\.)*+'|//[^\n]*|[][{}]""")
_OPENER_OF = {"]": "[", "}": "{"}


class Unclosed(NamedTuple):
    """An object or a list that the reply never finishes."""

    first_key: str


def values_in(reply: str) -> Iterator[Any]:
    """Yield each outermost object and list. For an unfinished one, yield `Unclosed` and its whole parts."""
    reply = _THINKING.sub("", reply)
    position = unclosed = 0
    while unclosed < MAX_UNCLOSED and (opening := _OPENING.search(reply, position)):
        if end := _end_of(reply, opening.start()):
            yield _decoded(reply[opening.start() : end])
            position = end
        else:
            yield Unclosed(opening["key"] or "")
            position, unclosed = opening.start() + 1, unclosed + 1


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
    try:
        try:
            return json.loads(text, strict=False)  # a terminal may have wrapped a line inside a string
        except ValueError:
            return repair_json(text, return_objects=True, skip_json_loads=True)
    except (ValueError, RecursionError):
        return None
