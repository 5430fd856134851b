"""What a rule file's front matter says of when its rules hold, as Cursor, Copilot, Kiro and Claude read it.

It is not parsed as YAML, since Cursor writes globs such as `*.ts` without the quotes that YAML needs.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from recall_core.base.text import shorten

MAX_GLOBS = 40
MAX_DESCRIPTION = 80
#: The label of rules that a host loads only when the user names their file.
ON_REQUEST = "When asked for"

_BLOCK = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(?=(?:#[^\n]*\n)*[\w-]+\s*[:=])(.*?\n)\1[ \t]*$", re.S | re.M)
_GLOB = re.compile(r"(?:\{[^{}\n]*\}|[^\s\"',\[\]])+")
_CHOICES = re.compile(r"\{([^{}]*)\}")


class Document(NamedTuple):
    #: The text, with blank lines in place of the front matter.
    body: str
    #: The words that go before each rule, such as "In ui/*.tsx", or an empty string.
    label: str = ""


def split_front_matter(text: str) -> Document:
    if not (front := _BLOCK.match(text)):
        return Document(text)
    return Document("\n" * front[0].count("\n") + text[front.end() :], _label(front[2]))


def _label(front: str) -> str:
    def value(names: str) -> str:
        found = re.search(rf"^(?:{names}):(.*(?:\n[ \t\]-].*)*)", front, re.M)
        return re.sub(r"\s#.*", "", found[1]).strip(" \t\n\"'>|") if found else ""

    typed = _GLOB.findall(value("fileMatchPattern|globs|paths|applyTo"))
    globs = [glob for each in typed if each not in ("-", "null") for glob in _expanded(each)]
    mode = value("inclusion|trigger")
    if mode == "manual":
        return ON_REQUEST
    if value("alwaysApply") == "true" or mode.startswith("always") or not all(g.strip("*/.") for g in globs):
        return ""
    if globs:
        return f"In {' or '.join(dict.fromkeys(globs))}"
    if value("alwaysApply") != "false" and mode not in ("auto", "model_decision"):
        return ""
    # The agent chooses such a file by its description.
    about = " ".join(re.findall(r"[\w'-]+", value("description")))
    return f"When working on {shorten(about, MAX_DESCRIPTION)}" if about else ON_REQUEST


def _expanded(glob: str) -> list[str]:
    """Spell out `*.{ts,tsx}`, which no guard's glob can say."""
    globs = [glob]
    while len(globs) < MAX_GLOBS and (found := _CHOICES.search(globs[0])):
        start, end = globs[0][: found.start()], globs[0][found.end() :]
        globs = [*globs[1:], *(start + choice.strip() + end for choice in found[1].split(","))]
    return globs
