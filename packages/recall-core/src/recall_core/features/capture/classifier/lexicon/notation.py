"""How word lists are written, and the plain spelling that they are matched against.

A list is a regular expression in which a `|` with space on both sides loses that space, so that it can be
laid out freely. Lists only ever meet text of bounded length, which keeps classifying linear in time.
"""

import re

from recall_core.language.spelling import slips
from recall_core.language.words import spelled_out

#: Stands for quoted text or inline code, whose words are mentioned rather than meant.
QUOTED = "\ufffc"

#: The words that decide most, and are long enough that a slip of one letter seldom spells another.
_KEY_WORDS = """
    always remember everywhere anywhere whenever instead general forward future project codebase convention
    standard allowed before should commit temporary exceptions
"""
_REAL_WORDS = {"exception", "projet", "futur", "genera"}


def _misspellings(word: str) -> set[str]:
    """The slips that any word may have, and also a doubled letter or a lost last one."""
    return {*slips(word), word[:-1], *(word[: at + 1] + word[at:] for at in range(1, len(word)))}


_MEANT = {slip: word for word in _KEY_WORDS.split() for slip in _misspellings(word) - _REAL_WORDS}
_MEANT |= {"nevr": "never", "nver": "never", "evry": "every", "perfer": "prefer"}
_LETTERS = re.compile(r"[a-z]{4,}")


def plain(text: str) -> str:
    """Lower case, single spaces, no emphasis marks, contractions spelled out and key words spelled right."""
    words = " ".join(text.lower().replace("*", "").split())
    words = spelled_out(re.sub(f"{QUOTED}+", "quoted", words))
    return _LETTERS.sub(lambda word: _MEANT.get(word[0], word[0]), words)


def either(choices: str) -> str:
    """A group, for use inside other lists."""
    return "(?:" + re.sub(r"\s+\|\s+", "|", choices.strip()) + ")"


def whole_words(choices: str) -> str:
    """A group that does not match inside a word."""
    return rf"(?<![\w-]){either(choices)}(?![\w-])"


def phrases(choices: str) -> re.Pattern[str]:
    """Matches any of the choices as whole words, in `plain` text."""
    return re.compile(whole_words(choices))


def fragments(choices: str) -> re.Pattern[str]:
    """Matches any of the choices, even inside a word."""
    return re.compile(either(choices), re.IGNORECASE)
