"""A quick split of a line into commands. It is good enough to choose advice by.

A call is stopped by it only if the line `is_plain`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from recall_core.base.text import vocabulary
from recall_core.shell.command import Command, WorkingFolder
from recall_core.shell.launchers import is_assignment

MAX_LENGTH = 16_000

_HEREDOC = r"""(?s)(?<!<)<<-? ?['"]?(\w+)['"]?([^\n]*).*?(?:\n[ \t]*+\1\b|\Z)"""
_TOKEN = r"""(?s)\d?>&\d|[&\d]?>>?|[;&|()<`\n]|(?:[^\s;&|()<>`'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+"""
_SYNTAX = frozenset(";&|()<>`\n'\"\\")
_KEYWORDS = vocabulary("if then else elif while until do ! {")
_SEPARATORS = frozenset(";&|()`\n")
_PLAIN_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:,= ")
# The exact parser reads more than words from a line with one of these, such as what `echo` prints.
_GRAMMAR_WORDS = _KEYWORDS | vocabulary("""
    fi done for in select case esac function export declare typeset readonly local unset unsetenv echo printf
""")


def skim(line: str, folder: str) -> Iterator[Command]:
    """Yield the line's commands, with their variables, their folder and the files that they redirect to."""
    words: list[str] = []
    writes: list[str] = []
    before, shells = "", [WorkingFolder(folder)]
    for token in (*_tokens(line), ";"):
        if token in _SEPARATORS:
            variables = tuple(takewhile(is_assignment, words))
            if words[len(variables) :] or writes:
                command = Command(
                    words=tuple(words[len(variables) :]),
                    folder=shells[-1].folder,
                    variables=variables,
                    writes=tuple(writes),
                )
                shells[-1].follow(command)
                yield command
            words, writes = [], []
            if token == "(":
                shells.append(WorkingFolder(shells[-1].folder))
            elif token == ")" and shells[1:]:
                shells.pop()
        elif before.endswith(">"):
            writes.append(_unquoted(token))
        elif _is_word(token, is_first=not words):
            words.append(_unquoted(token))
        before = token


def is_plain(line: str) -> bool:
    """True for bare words, or such commands joined by `&&`, which `skim` splits just as the parser would."""
    return len(line) <= MAX_LENGTH and all(map(_is_plain_command, line.split(" && ")))


def _is_plain_command(text: str) -> bool:
    words = text.split()
    if not (words and _PLAIN_CHARACTERS.issuperset(text) and _GRAMMAR_WORDS.isdisjoint(words)):
        return False
    return words[0].lstrip("./")[:1].isalpha() and all(word.startswith("--") for word in words if "=" in word)


def without_heredocs(line: str) -> str:
    """Return the line with the text of its here-documents removed."""
    return re.sub(_HEREDOC, r"\2", line) if "<<" in line else line


def _tokens(line: str) -> list[str]:
    line = without_heredocs(line[:MAX_LENGTH].replace("\\\n", " "))
    # Most lines are one plain command, and compiling the pattern takes a millisecond.
    return line.split() if _SYNTAX.isdisjoint(line) else re.findall(_TOKEN, line)


def _is_word(token: str, *, is_first: bool) -> bool:
    """False for a redirection such as `2>&1`, and for a keyword or a number in the program's position."""
    if token.isdigit() and not is_first:
        return True
    is_redirection = not token.strip("0123456789&<>")
    return not is_redirection and not (is_first and token in _KEYWORDS)


def _unquoted(token: str) -> str:
    return token.replace("'", "").replace('"', "").replace("\\ ", " ")
