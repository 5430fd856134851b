"""A quick split of a line into commands. It is good enough to choose advice by, but not to stop a call."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from recall_core.base.text import vocabulary
from recall_core.shell.command import Command, Place
from recall_core.shell.launchers import is_assignment

MAX_LENGTH = 16_000

_HEREDOC = r"""(?s)(?<!<)<<-? ?['"]?(\w+)['"]?([^\n]*).*?(?:\n[ \t]*+\1\b|\Z)"""
_TOKEN = r"""(?s)\d?>&\d|[&\d]?>>?|[;&|()<`\n]|(?:[^\s;&|()<>`'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+"""
_SYNTAX = frozenset(";&|()<>`\n'\"\\")
_KEYWORDS = vocabulary("if then else elif while until do ! {")
_SEPARATORS = frozenset(";&|()`\n")


def skim(line: str, folder: str) -> Iterator[Command]:
    line = without_heredocs(line[:MAX_LENGTH].replace("\\\n", " "))
    words: list[str] = []
    writes: list[str] = []
    before, place = "", Place(folder)
    # Most lines are one plain command, and compiling the pattern takes a millisecond.
    for token in (*(line.split() if _SYNTAX.isdisjoint(line) else re.findall(_TOKEN, line)), ";"):
        if token in _SEPARATORS:
            variables = tuple(takewhile(is_assignment, words))
            if words[len(variables) :] or writes:
                command = Command(
                    words=tuple(words[len(variables) :]),
                    folder=place.folder,
                    variables=variables,
                    writes=tuple(writes),
                )
                place.follow(command)
                yield command
            words, writes = [], []
        elif before.endswith(">"):
            writes.append(_unquoted(token))
        elif token.strip("0123456789&<>") or (token.isdigit() and words):
            words += [_unquoted(token)] if words or token not in _KEYWORDS else []
        before = token


def without_heredocs(line: str) -> str:
    return re.sub(_HEREDOC, r"\2", line) if "<<" in line else line


def _unquoted(token: str) -> str:
    return token.replace("'", "").replace('"', "")
