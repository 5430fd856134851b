"""Seeing one word through typing slips and variant spellings."""

import re

SHORTEST_WITH_A_SLIP = 5

_DERIVED = r"(?<=\w{4})(?:ation|at|ion|ly|anc|enc)$"
_BRITISH_S = r"(?<=\w{3}[iy])s$"
# Only endings are cut: a shared prefix alone would make "логи" (logs) a form of "логин" (login).
_CYRILLIC_ENDING = "(?<=[а-я]{4})(?:[аеиоуыэюя]{1,2}|[ая]ми|[аоея][мх]|[ое]в|ь)$"


def is_form_of(word: str, other: str) -> bool:
    """True if two stems are one word, derived ("memoize", "memoisation") or mistyped.

    It guesses more than `root` does, so it is for two words that stand in otherwise equal sentences.
    """
    if word[:1] != other[:1]:  # true of most pairs, and no ending or slip touches the first letter
        return False
    if re.sub(_CYRILLIC_ENDING, "", word) == re.sub(_CYRILLIC_ENDING, "", other):
        return True
    one, another = (re.sub(_BRITISH_S, "z", re.sub(_DERIVED, "", each)) for each in (word, other))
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
