"""Turning words and paths into keys, the same way for rules, calls and prompts."""

from collections.abc import Sequence
from itertools import pairwise

from recall_core.language.stems import root
from recall_core.language.words import FILLER

#: A key, and where it was seen.
Cue = tuple[str, str]

MAX_TEXT = 6000
MAX_TOKEN = 120
MAX_WORD_LENGTH = 40
MAX_NAME_LENGTH = 80
MAX_DEPTH = 12


def key_of(word: str) -> str:
    return root(word[:MAX_WORD_LENGTH])


def word_keys(words: Sequence[str]) -> list[str]:
    """Return a key for each word, except filler and single letters."""
    return [key_of(word) for word in words if word not in FILLER and (len(word) > 1 or not word.isascii())]


def pairs(words: Sequence[str]) -> list[str]:
    """Return a key for each two neighbours, so that `git push`, `console.log` and `useState` look alike."""
    return list(map(" ".join, pairwise(map(key_of, words))))


def names_in(path: str) -> list[str]:
    names = path.lower().replace("\\", "/").split("/")
    return [name[-MAX_NAME_LENGTH:] for name in names if name.strip(".~")][-MAX_DEPTH:]


def path_keys(path: str) -> list[str]:
    """Each name and each two neighbours, as `/db` and `/db/schema.rb`, then the file type, as `*.rb`."""
    names = names_in(path)
    endings = names[-1].split(".")[1:] if names else []
    return [
        *(f"/{name}" for name in names),
        *(f"/{folder}/{name}" for folder, name in pairwise(names)),
        *("*." + ".".join(endings[-count:]) for count in (1, 2) if len(endings) >= count),
    ]
