"""How a rule is named and written as TOML."""

from __future__ import annotations

import hashlib
import json
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from itertools import count
from typing import Any

from recall_team.entries import VERSION

#: Git cannot merge two additions at one place, and a small file has few places. These lines make more.
DIVIDERS = (*"abcdefgh", "i-k", *"lmno", "p-q", *"rstu", "v-z")
NEW_FILE = (
    "# Rules for this repository's coding agents. `recall trust` puts them in force on your machine.",
    "# Edit them by hand or with `recall share`. Keep each under its name's letter, so that branches merge.",
    f"version = {VERSION}",
    "",
    *(f"# {letters}" for letters in DIVIDERS),
)
WIDTH = 100
WORDS_IN_NAME = 4
MAX_WORD_LENGTH = 16

# Most rules begin with these, so names that kept them would crowd under a few letters.
_STOP_WORD = re.compile(
    "a|all|always|an|and|any|are|avoid|be|by|do|dont|ever|for|here|i|in|instead|is|it|me|must|never|no|not"
    "|of|on|only|or|our|please|prefer|run|should|that|the|this|to|use|we|when|with|you|your"
)


def name_for(text: str, taken: Collection[str]) -> str:
    """Return a name that is not taken, made of a rule's first words other than stop words."""
    plain = unicodedata.normalize("NFKD", text.lower()).encode("ascii", "ignore").decode().replace("'", "")
    words = [word for word in re.findall("[a-z][a-z0-9]*", plain) if not _STOP_WORD.fullmatch(word)]
    name = "-".join(word[:MAX_WORD_LENGTH] for word in list(dict.fromkeys(words))[:WORDS_IN_NAME])
    if not name:  # It has no Latin word, so take letters from a hash, which spreads names over the file.
        name = "".join(chr(ord("a") + byte % 26) for byte in hashlib.sha256(text.encode()).digest()[:6])
    numbered = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(each for each in numbered if each not in taken)


def header(name: str, *, of_guard: bool = False) -> str:
    """Return the line that opens a rule's table, or that of one of its guards."""
    return f"[[rules.{_key(name)}.guards]]" if of_guard else f"[rules.{_key(name)}]"


def rule_lines(key: str, value: Any) -> list[str]:
    """Return the lines for one key of a rule. `until` is a TOML date, so it has no quotes."""
    return [f"until = {value}"] if key == "until" and value else _assignment(key, value)


def guard_lines(guard: Mapping[str, Any]) -> Iterator[str]:
    """Yield the lines under a guard's header."""
    for key, value in guard.items():
        if key == "examples":
            yield from (line for name, each in value.items() for line in _assignment(f"{key}.{name}", each))
        else:
            yield from _assignment(_key(key), value)


def _assignment(key: str, value: Any) -> list[str]:
    line = f"{key} = {_value(value)}"
    if len(line) <= WIDTH or not isinstance(value, list):
        return [line]
    return [f"{key} = [", *(f"  {_value(each)}," for each in value), "]"]


def _value(value: Any) -> str:
    if isinstance(value, str):
        return _string(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_key(key)} = {_value(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_value, value)) + "]"
    return json.dumps(value)


def _string(text: str) -> str:
    """Quote a text. A regular expression keeps its backslashes, and a reviewer sees what is invisible."""
    if text.isprintable() and "'" not in text and ("\\" in text or '"' in text):
        return f"'{text}'"
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(each if each.isprintable() else f"\\U{ord(each):08X}" for each in quoted)


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _string(key)
