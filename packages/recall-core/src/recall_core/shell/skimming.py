"""A quick split of a line into commands. It is good enough to choose advice by, but not to stop a call."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from recall_core.shell.command import Command, folder_after
from recall_core.shell.launchers import is_assignment
from recall_core.text import vocabulary

MAX_LENGTH = 16_000

_HEREDOC = r"""(?s)(?<!<)<<-? ?['"]?(\w+)['"]?([^\n]*).*?(?:\n\s*\1\b|\Z)"""
_TOKEN = r"""(?s)\d?>&\d|[&\d]?>>?|[;&|()<`\n]|(?:[^\s;&|()<>`'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+"""
_SYNTAX = frozenset(";&|()<>`\n'\"\\")
_KEYWORDS = vocabulary("if then else elif while until do ! {")
_SEPARATORS = frozenset(";&|()`\n")


def skim(line: str, folder: str) -> Iterator[Command]:
    line = line[:MAX_LENGTH].replace("\\\n", " ")
    if "<<" in line:
        line = re.sub(_HEREDOC, r"\2", line)
    words: list[str] = []
    writes: list[str] = []
    before = ""
    # Most lines are one plain command, and compiling the pattern takes a millisecond.
    for token in (*(line.split() if _SYNTAX.isdisjoint(line) else re.findall(_TOKEN, line)), ";"):
        if token in _SEPARATORS:
            variables = tuple(takewhile(is_assignment, words))
            if words[len(variables) :] or writes:
                command = Command(
                    words=tuple(words[len(variables) :]),
                    folder=folder,
                    variables=variables,
                    writes=tuple(writes),
                )
                folder = folder_after(command)
                yield command
            words, writes = [], []
        elif before.endswith(">"):
            writes.append(_unquoted(token))
        elif token.strip("0123456789&<>") or (token.isdigit() and words):
            words += [_unquoted(token)] if words or token not in _KEYWORDS else []
        before = token


def _unquoted(token: str) -> str:
    return token.replace("'", "").replace('"', "")
