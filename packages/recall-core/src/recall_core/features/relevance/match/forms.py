"""Triggers that no single key can say: a command with its flags, and a pattern for file names.

A form is found by its anchors, which count for nothing themselves, and is then matched whole.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from recall_core.features.relevance.match.keys import MAX_TEXT, MAX_TOKEN, names_in

if TYPE_CHECKING:
    from recall_core.shell.action import Action

ANCHOR, COMMAND_FORM, FILE_FORM = "anchor", "command form", "file form"


class Subjects(NamedTuple):
    """What forms are matched against."""

    commands: Sequence[Sequence[str]]
    paths: Sequence[str]


def of_call(action: Action) -> Subjects:
    commands = [each for each in action.skimmed_commands if each.words and not each.asks_for_help]
    return Subjects(
        [(each.program, *each.arguments) for each in commands],
        [each.relative for each in action.skimmed_touches if each.access != "read" and each.relative],
    )


def of_prompt(text: str) -> Subjects:
    tokens = [token[:MAX_TOKEN].strip("`'\"(),:;?!").rstrip(".") for token in text[:MAX_TEXT].split()]
    return Subjects([tokens], [token for token in tokens if "/" in token or "." in token])


def fitting(triggers: Mapping[str, str], subjects: Subjects) -> list[str]:
    """Return the forms among a rule's triggers that one of the subjects has."""
    return [
        form
        for form, role in triggers.items()
        if (role == COMMAND_FORM and any(_has_words(each, form.split()) for each in subjects.commands))
        or (role == FILE_FORM and _has_pattern(subjects.paths, form))
    ]


def _has_words(command: Sequence[str], wanted: Sequence[str]) -> bool:
    """True if the command has every word, in any order. `-rf` is also `-fr` and `-r -f`."""
    given = {*command, *(word.partition("=")[0] for word in command if word.startswith("-"))}
    letters = {letter for word in command if _is_bundle(word) for letter in word[1:]}
    return all(word in given or (_is_bundle(word) and letters.issuperset(word[1:])) for word in wanted)


def _is_bundle(word: str) -> bool:
    """True for a few short flags. A longer word, such as `-race`, is one flag."""
    return word.startswith("-") and word[1:].isalpha() and len(word) <= 4


def _has_pattern(paths: Iterable[str], pattern: str) -> bool:
    from fnmatch import fnmatchcase  # few rules have a pattern

    if "/" not in pattern:
        return any(fnmatchcase(name, pattern) for path in paths for name in names_in(path))
    return any(fnmatchcase("/" + "/".join(names_in(path)), f"*/{pattern}") for path in paths)
