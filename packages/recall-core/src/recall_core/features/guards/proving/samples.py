"""Making up a text that fits a pattern. It is only a guess, so callers try it on the real matcher."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from recall_core.base.errors import RecallError
from recall_core.base.regexes import SHAPES, compiled

#: Stands for whatever a wildcard allows.
FILLER = "example"
MAX_TEXTS = 8
MAX_LENGTH = 2000

_OF_SHAPES = {
    "<emoji>": "Done 🎉",
    "<conventional-commit>": "fix: close the file",
    "<kebab-case>": "new-page",
    "<snake_case>": "new_page",
    "<camelCase>": "newPage",
    "<PascalCase>": "NewPage",
}
_ALPHABET = "x X1-_./:\né"
_REGEX_TOKEN = re.compile(
    r"""(?P<nothing>\(\?[\w-]*\)|\\[bBAz]|[$^])
    | (?P<open>\((?:\?(?:P?<\w+>|[\w-]*:))?)
    | (?P<repeat>[*+?]|\{(?P<least>\d+)(?:,\d*)?\})\??
    | (?P<set>\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]|\\[pPx]\{\^?\w+\}|\\x\w\w|\\[pP]\w|\\\w|\.)
    | \\?(?P<literal>.)""",
    re.VERBOSE | re.DOTALL,
)


def alternatives_in(patterns: Iterable[str]) -> list[str]:
    """Return each alternative of these words or globs, once."""
    return list(dict.fromkeys(each for pattern in patterns for each in pattern.split("|") if each))


def word_for(pattern: str, choice: int = 0) -> str:
    """Return a word that fits one of the pattern's alternatives."""
    alternatives = alternatives_in([pattern]) or [pattern]
    return alternatives[choice % len(alternatives)].replace("*", FILLER)


def path_for(glob: str, filler: str = FILLER) -> str:
    """Return a path that a glob without alternatives names."""
    return re.sub(r"\*+", lambda _: filler, glob.replace("**/", "")).removeprefix("./").rstrip("/") or "."


def text_for(pattern: str) -> str:
    """Return a text that has one of a guard's `patterns`."""
    return " ".join(re.sub(r"(?<!\\)\*", " x ", pattern.removeprefix("^")).replace("\\*", "*").split())


def texts_matching(regex: str) -> list[str]:
    """Return a few texts in which an RE2 expression or a shape finds a match."""
    if regex in _OF_SHAPES:
        return [_OF_SHAPES[regex]]
    source = SHAPES[regex].regex if regex in SHAPES else regex
    try:
        guesses = [text for extra in (0, 1) for text in _group(_REGEX_TOKEN.finditer(source), extra)]
    except RecallError:  # a part of the expression was misread
        return []
    return [text for text in dict.fromkeys(guesses) if text and compiled(regex).search(text)][:MAX_TEXTS]


def _group(tokens: Iterator[re.Match[str]], extra: int) -> list[str]:
    """Return texts for the tokens up to the group's end. What is optional comes `extra` times."""
    branches: list[list[list[str]]] = [[]]
    for token in tokens:
        pieces = branches[-1]
        if token[0] == ")":
            break
        if token[0] == "|":
            branches.append([])
        elif token["open"]:
            pieces.append(_group(tokens, extra))
        elif token["repeat"] and pieces:
            times = int(token["least"] or token["repeat"] == "+") or extra
            pieces[-1] = [(text * times)[:MAX_LENGTH] for text in pieces[-1]]
        elif not token["nothing"]:
            pieces.append([token["literal"] or _member_of(token[0])])
    return [
        "".join(piece[choice % len(piece)] for piece in pieces)
        for pieces in branches
        for choice in range(max(map(len, pieces), default=1))
    ][:MAX_TEXTS]


def _member_of(characters: str) -> str:
    named = "".join(chr(int(code, 16)) for code in re.findall(r"\\x\{?([\da-fA-F]{2,5})", characters))
    matcher = compiled(characters)
    return next((each for each in f"{_ALPHABET}{named}{characters}\t" if matcher.fullmatch(each)), "")
