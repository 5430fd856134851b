"""Seeing one word through its inflections and typing slips."""

import re
import unicodedata
from functools import lru_cache

from recall_core.language.stems import BASE_FORMS

SHORTEST_WITH_A_SLIP = 5

_ACCENTS = re.compile("[\u0300-\u036f]")
_ENDING = re.compile(r"(?<=\w{3})(?:(?<!str)ing|(?<!e)ed)$|(?<=^us)(?:ing|ed)$|(?<=^[gd]o)ing$")
_PREFIX = re.compile("^(?:over|under|with|mis|out|re)")
_DERIVED = re.compile(r"(?<=\w{4})(?:ation|at|ion|li|anc|enc)$")
# Only endings are cut: a shared prefix alone would make "логи" (logs) a form of "логин" (login).
_CYRILLIC_ENDING = re.compile("(?<=[а-я]{4})(?:[аеиоуыэюя]{1,2}|[ая]ми|[аоея][мх]|[ое]в|ь)$")
# Stemming would turn each into another word: "bare" into "bar", "note" into "not".
_UNINFLECTED = {"does", "this", "its", "has", "was", "yes", "aws", "ios", "https", "news", "windows"}
_KEEPS_ITS_E = {
    "note",
    "use",
    "one",
    "here",
    "plane",
    "cane",
    "none",
    "made",
    "fine",
    "hate",
    "quite",
    "site",
    "mode",
    "bare",
    "stripe",
    "tile",
}


def plain(word: str) -> str:
    """In lower case and without accents."""
    word = word.casefold()
    if word.isascii():
        return word
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", word)))


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    word = plain(word)
    if word in _UNINFLECTED or not word.isalpha():
        return word
    verb = word if word in BASE_FORMS else _PREFIX.sub("", word)
    word = word.removesuffix(verb) + BASE_FORMS.get(verb, verb)
    if len(word) > 4 and word.endswith(("ies", "ied")):
        return word[:-2]
    if (len(word) > 3 or word in ("prs", "ids")) and word.endswith("s") and not word.endswith(("ss", "us")):
        word = word[:-1]
    if word.endswith(("ing", "ed")) and (root := _ENDING.sub("", word)) != word:
        word = root + "e" if root + "e" in _KEEPS_ITS_E else root
    if len(word) > 3 and word not in _KEEPS_ITS_E:
        word = word.removesuffix("e")
    if len(word) > 2 and word[-1] == "y" and word[-2] not in "aeiou":
        return word[:-1] + "i"
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] and word[-1] in "bdglmnprt" else word


def is_form_of(word: str, other: str) -> bool:
    """Whether two stems are one word, derived ("memoize", "memoisation") or mistyped."""
    if word[:1] != other[:1]:  # true of most pairs, and no ending or slip touches the first letter
        return False
    one, another = (re.sub(r"(?<=\w{3}[iy])s$", "z", _DERIVED.sub("", each)) for each in (word, other))
    if _CYRILLIC_ENDING.sub("", word) == _CYRILLIC_ENDING.sub("", other):
        return True
    # A slip in the ending keeps it from being stemmed away.
    return one == another or word in slips(other) | slips(f"{other}ing") or other in slips(word)


def slips(word: str) -> set[str]:
    """The word with an inner letter lost or two swapped. A wrong letter too often makes another word."""
    if not (SHORTEST_WITH_A_SLIP <= len(word) <= 20 and word.isalpha()):
        return set()
    inner = range(1, len(word) - 1)
    lost = {
        word[:at] + word[at + 1 :]
        for at in inner
        if len(word) > SHORTEST_WITH_A_SLIP or word[at] == word[at - 1]
    }
    return lost | {word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in inner}
