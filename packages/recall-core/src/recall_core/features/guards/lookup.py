"""Finding the guards that a call breaks, and parsing it only if its words show that one might apply."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from recall_core.base.guard import Guard, guard_from
from recall_core.base.memory import Memory
from recall_core.base.records import Record
from recall_core.shell.action import Action
from recall_core.store.derived import Derived, look_up, with_numbers
from recall_core.store.reader import Store

#: The kind of derived data that holds each rule's guards.
KIND = "guards"
MAX_PER_KEY = 500
MAX_TEXT_LENGTH = 256 * 1024

_ANY_CALL, _ANY_CONTENT = "any call", "any content"
_WORD = re.compile(r"\w+")
_UNQUOTED = str.maketrans("", "", "'\"\\")


class Breach(Record):
    memory: Memory
    guard: Guard
    #: The part of the call that breaks it.
    part: str


def keys_of(guard: Guard) -> Iterable[str]:
    """A call that it applies to has one of these."""
    needs = _needs(guard)
    return [_ANY_CONTENT] if guard.kind == "content" else needs[-1] if needs else [_ANY_CALL]


def breaches(store: Store, action: Action) -> list[Breach]:
    """At most one for each rule, whatever its mode. The newest rule first."""
    words = _words_of(action)
    found, _ = look_up(store, KIND, action.project, words, per_key=MAX_PER_KEY, limit=4 * MAX_PER_KEY)
    return list(breaches_among(with_numbers(store, KIND, found), action, words))


def breaches_among(
    rules: Iterable[Derived], action: Action, words: set[str] | None = None
) -> Iterator[Breach]:
    words = words or _words_of(action)
    for rule in rules:
        # What is forbidden outranks what needs only asking.
        for guard in sorted(map(guard_from, rule.data), key=lambda guard: guard.asks):
            if part := _breach(guard, action, words):
                yield Breach(memory=rule.memory, guard=guard, part=part)
                break


def _breach(guard: Guard, action: Action, words: set[str]) -> str | None:
    if not all(words & one_of for one_of in _needs(guard)):
        return None
    if guard.kind == "content" and not _may_add(guard, action):
        return None
    from recall_core.features.guards.matcher import breach

    return breach(guard, action)


def _words_of(action: Action) -> set[str]:
    line = action.call.command[:MAX_TEXT_LENGTH]
    paths = " ".join({touch.path for touch in action.skimmed_touches})
    words = set(_WORD.findall(f"{line} {line.translate(_UNQUOTED)} {action.folder} {paths}".lower()))
    return words | {_ANY_CALL, *[_ANY_CONTENT] * bool(_added_texts(action))}


def _added_texts(action: Action) -> list[str]:
    line = action.call.command
    return (
        [line] if ">" in line or "tee" in line else [file.added for file in action.call.files if file.added]
    )


def _may_add(guard: Guard, action: Action) -> bool:
    return any(
        all(word in text for word in _WORD.findall(pattern))
        for text in _added_texts(action)
        for pattern in guard.patterns
    )


def _needs(guard: Guard) -> list[set[str]]:
    """Sets of words, of each of which the call must have one. The most telling comes last."""
    parts = [guard.paths] if guard.kind == "path" else [guard.programs, *zip(guard.subcommand)]
    if guard.programs == ("*",):
        parts += zip(guard.arguments)
    by_part = ([_whole_words(each) for pattern in part for each in pattern.split("|")] for part in parts)
    return [set().union(*alternatives) for alternatives in by_part if alternatives and all(alternatives)]


def _whole_words(pattern: str) -> set[str]:
    return {word for word in re.findall(r"[\w*]+", pattern.lower()) if "*" not in word}
