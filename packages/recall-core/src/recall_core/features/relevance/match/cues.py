"""What there is in a tool call or a prompt to look rules up by. Every hook runs this."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING

from recall_core.features.relevance.match.keys import (
    MAX_TEXT,
    MAX_TOKEN,
    Cue,
    key_of,
    pairs,
    path_keys,
    word_keys,
)
from recall_core.features.relevance.match.topics import topics_of
from recall_core.language.words import FILLER, words_of

if TYPE_CHECKING:
    from recall_core.shell.action import Action

#: From a key to where it was seen.
Cues = dict[str, str]

MAX_CUES = 200
MAX_COMMANDS = 12
MAX_FILES = 8


def cues_of_call(action: Action) -> Cues:
    """Return the keys in a tool call.

    A key keeps the first place that it is seen in, so the strongest places go first.
    """
    # A prompt's hook has no use for the shell's modules, which these load.
    from recall_core.features.relevance.match.command_cues import of_arguments, of_command, of_tool
    from recall_core.features.relevance.match.file_cues import of_content, of_path

    commands = [each for each in action.skimmed_commands if each.words and not each.only_inspects]
    commands = [each for each in commands if not each.asks_for_help and each.program != "mkdir"][
        :MAX_COMMANDS
    ]
    # What is outside the project, such as a note in /tmp, is under none of its rules for changing files.
    changed = [each for each in action.skimmed_touches if each.access != "read" and each.relative][:MAX_FILES]
    read = [each for each in action.skimmed_touches if each.access == "read"][:MAX_FILES]
    launchers = {each.launched_by for each in commands}
    return _first(
        chain(
            of_tool(action.call.name) if action.call.kind == "other" else (),
            *(of_command(each, launchers) for each in reversed(commands)),
            *map(of_path, changed),
            ((key, "read") for touch in read for key in path_keys(touch.relative or touch.path)),
            *map(of_arguments, commands),
            *map(of_content, changed),
        )
    )


def cues_of_prompt(text: str) -> Cues:
    # What is asked for is at one end of a long prompt or the other.
    tokens = (
        text[:MAX_TEXT].split()[:60] + text[-MAX_TEXT:].split()[-60:] if len(text) > 700 else text.split()
    )
    tokens = [token[:MAX_TOKEN].strip("`'\"(),:;?!").rstrip(".") for token in tokens]
    words = words_of(" ".join(tokens))[: 2 * MAX_CUES]
    joined = [key_of(token.lower()) for token in tokens if token.isalnum() and not token[1:].islower()]
    single, double = word_keys(words), pairs(words)
    keys = chain(
        topics_of(single + double, "said"),
        single,
        (token for token in tokens if token.startswith("--")),
        (key for token in tokens if "/" in token or "." in token for key in path_keys(token)),
        (key for key in joined if len(key) > 3 and key not in FILLER),
        (key for key, word in zip(double, words, strict=False) if word not in FILLER),
    )
    return _first((key, "prompt") for key in keys)


def _first(found: Iterable[Cue]) -> Cues:
    cues: Cues = {}
    for key, place in found:
        cues.setdefault(key, place)
        if len(cues) == MAX_CUES:
            break
    return cues
