"""Finding the guards that a call breaks.

Guards are indexed by words that a call must have to break them, so most calls are never parsed.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from recall_core.base.guard import Guard, guard_from
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.base.records import Record
from recall_core.features.guards.other_projects import parts_elsewhere
from recall_core.shell.action import Action
from recall_core.store import projects
from recall_core.store.derived import Derived, look_up, with_numbers
from recall_core.store.reader import Store

#: The kind of derived data that holds each rule's guards.
KIND = "guards"
MAX_PER_KEY = 500
MAX_TEXT_LENGTH = 256 * 1024

# The keys of guards that need no particular word: any call, and any call that adds text.
_ANY_CALL, _ANY_CONTENT = "any call", "any content"
_WORD = re.compile(r"\w+")
_UNQUOTED = str.maketrans("", "", "'\"\\")


class Breach(Record):
    """A rule that a call breaks."""

    memory: Memory
    guard: Guard
    #: The part of the call that breaks it.
    part: str
    #: The project that the call acts in, if that is not the session's.
    elsewhere: Project | None = None


def keys_of(guard: Guard) -> Iterable[str]:
    """Return the keys to index the guard under. Every call that breaks it has one of them."""
    if guard.kind == "content":
        return [_ANY_CONTENT]
    required = _required_words(guard)
    return required[-1] if required else [_ANY_CALL]


def breaches(store: Store, action: Action) -> list[Breach]:
    """Return each rule that the call breaks, the newest first, even if its guards are off.

    The session's rules hold for the whole call. Then come those of each other project that it acts in.
    """
    words = _words_of(action)
    found = {each.memory.id: each for each in _in_project(store, action, words)}
    for part in parts_elsewhere(action):
        # A plain folder that Recall does not know, such as /tmp, is nobody's project.
        stored = projects.find(store, part.project)
        if (stored or part.project.git_dir) and not (stored and stored.paused_at):
            for each in _in_project(store, part, words):
                found.setdefault(each.memory.id, each.replace(elsewhere=part.project))
    return list(found.values())


def breaches_among(
    rules: Iterable[Derived], action: Action, words: set[str] | None = None
) -> Iterator[Breach]:
    """Yield a breach for each of these rules that the call breaks. `words` saves splitting the call again."""
    words = words or _words_of(action)
    for rule in rules:
        # A guard that stops the call comes before one that only asks.
        for guard in sorted(map(guard_from, rule.data), key=lambda guard: guard.asks):
            if part := _breach(guard, action, words):
                yield Breach(memory=rule.memory, guard=guard, part=part)
                break


def _in_project(store: Store, action: Action, words: set[str]) -> Iterator[Breach]:
    found, _ = look_up(store, KIND, action.project, words, per_key=MAX_PER_KEY, limit=4 * MAX_PER_KEY)
    return breaches_among(with_numbers(store, KIND, found), action, words)


def _breach(guard: Guard, action: Action, words: set[str]) -> str | None:
    if not all(words & one_of for one_of in _required_words(guard)):
        return None
    if guard.kind == "content" and not _may_add(guard, action):
        return None
    from recall_core.features.guards.matcher import breach  # few calls get this far

    return breach(guard, action)


def _words_of(action: Action) -> set[str]:
    line = action.call.command[:MAX_TEXT_LENGTH]
    paths = " ".join({touch.path for touch in action.skimmed_touches})
    words = set(_WORD.findall(f"{line} {line.translate(_UNQUOTED)} {action.folder} {paths}".lower()))
    words.add(_ANY_CALL)
    if _added_texts(action):
        words.add(_ANY_CONTENT)
    return words


def _added_texts(action: Action) -> list[str]:
    """Return the texts that hold all that the call may add to files."""
    line = action.call.command
    if ">" in line or "tee" in line:
        return [line]
    return [file.added for file in action.call.files if file.added]


def _may_add(guard: Guard, action: Action) -> bool:
    """True if an added text has all the words of one of the guard's patterns."""
    return any(
        all(word in text for word in _WORD.findall(pattern))
        for text in _added_texts(action)
        for pattern in guard.patterns
    )


def _required_words(guard: Guard) -> list[set[str]]:
    """Return sets of words. A call that breaks the guard has a word from each. The rarest set comes last."""
    # The call must fit one pattern of each part.
    parts = (
        [guard.paths] if guard.kind == "path" else [guard.programs, *((each,) for each in guard.subcommand)]
    )
    if guard.programs == ("*",):
        parts += ((each,) for each in guard.arguments)
    required: list[set[str]] = []
    for patterns in parts:
        alternatives = [_whole_words(each) for pattern in patterns for each in pattern.split("|")]
        if alternatives and all(alternatives):  # an alternative such as `*` needs no word
            required.append(set().union(*alternatives))
    return required


def _whole_words(pattern: str) -> set[str]:
    return {word for word in re.findall(r"[\w*]+", pattern.lower()) if "*" not in word}
