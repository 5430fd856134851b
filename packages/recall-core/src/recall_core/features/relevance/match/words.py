"""Splitting text into keys, the same way for rules, calls and prompts."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise

from recall_core.base.text import vocabulary

#: A key, and where it was seen.
Cue = tuple[str, str]

MAX_TEXT = 6000
MAX_TOKEN = 120
MAX_WORD_LENGTH = 40
MAX_NAME_LENGTH = 80
MAX_DEPTH = 12

_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
# Thai and Lao, Myanmar, Khmer, kana and Han, Hangul: a space does not mark each word.
_UNSPACED = ((0xE01, 0xEFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3041, 0x9FFF), (0xAC00, 0xD7AF))

#: Words that say nothing of what a text is about.
FILLER = vocabulary("""
    a about after again all already also always am an and another any anything are aren as at avoid be because
    been before being both but by can cannot could d did didn do does doesn doing don done dont each either
    else even ever every everything everywhere fine first for from goes had has have he her here his how i if
    in instead into is isn it its just keep last let like ll m may me more most much must my need needs never
    no nor not nothing of off ok okay on once one only onto or other otherwise our out over own please prefer
    rather re really s same she should shouldn since so some something still such t than thank thanks that the
    their them then there these they thing things this those through to too two under unless until up us use
    used uses using ve very via want was wasn way we were what whatever when whenever where which while who
    why will with without won would yes yet you your yourself
""")


def words_of(text: str) -> list[str]:
    """In lower case, with identifiers taken apart. Unspaced scripts give each pair of characters."""
    if text.isascii():
        return [part.lower()[:MAX_WORD_LENGTH] for part in _PART.findall(text)]
    return list(_in_any_script(text))


@lru_cache(maxsize=16_384)
def stem(word: str) -> str:
    """Enough to join `migrate`, `migrating` and `migrations`. The result need not be a word."""
    if not word.isascii():
        # Endings differ by language, and most are gone by the seventh letter.
        return word[:6]
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us")):
        word = word[:-3] + "y" if word.endswith("ies") else word[:-1]
    if word == "setting":
        return word
    for ending, replacement, shortest in (
        ("ation", "at", 8),
        ("ment", "", 10),
        ("ing", "", 6),
        ("ed", "", 5),
    ):
        if len(word) >= shortest and word.endswith(ending):
            word = word.removesuffix(ending) + replacement
            break
    if len(word) > 3 and (word[-1] == "e" or word[-1] == word[-2]) and word.isalpha():
        return word[:-1]
    return word


def telling(words: Sequence[str]) -> list[str]:
    return [stem(word) for word in words if word not in FILLER and (len(word) > 1 or not word.isascii())]


def pairs(words: Sequence[str]) -> list[str]:
    """A key for each two neighbours, so that `git push`, `console.log` and `useState` are alike in form."""
    return list(map(" ".join, pairwise(map(stem, words))))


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


def _in_any_script(text: str) -> Iterator[str]:
    for script, characters in groupby(text, _script):
        run = "".join(characters)
        if script == "unspaced":
            yield from map("".join, pairwise(run))
        elif script:
            yield from words_of(run) if run.isascii() else [run.lower()[:MAX_WORD_LENGTH]]


def _script(character: str) -> str:
    point = ord(character)
    if point >= _UNSPACED[0][0] and any(first <= point <= last for first, last in _UNSPACED):
        return "unspaced"
    # Accents and Indic vowel signs are part of a word, though they are not letters.
    is_mark = 0x300 <= point <= 0x36F or (0x900 <= point <= 0xDFF and character not in "।॥")
    return "spaced" if character.isalnum() or is_mark else ""
