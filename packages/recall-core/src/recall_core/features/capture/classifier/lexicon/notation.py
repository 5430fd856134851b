"""How word lists are written, and the plain spelling that they are matched against.

A list is a regular expression in which a `|` with space on both sides loses that space, so that it can be
laid out freely. Lists only ever meet text of bounded length, which keeps classifying linear in time.
"""

import re
from collections.abc import Iterator

#: Stands for quoted text or inline code, whose words are mentioned rather than meant.
QUOTED = "\ufffc"

_NEGATED = re.compile(r"\b(do|does|did|is|are|was|were|has|have|had|should|could|would|must|need)n'?t\b")
_CONTRACTIONS = [
    (re.compile(short), full)
    for short, full in {
        r"\b(?:can'?t|cannot)\b": "can not",
        r"\bwon'?t\b": "will not",
        r"\b(it|that|there|what|here|who|how|where)'s\b": r"\1 is",
        r"\b(that|there|what|here)s\b": r"\1 is",
        r"\bi'?m\b": "i am",
        r"\b(i|we|you)'?ve\b": r"\1 have",
        r"'re\b|(?<=\byou)re\b": " are",
        r"'ll\b": " will",
        r"'d\b|(?<=\bi)d(?= (?:rather|prefer|like)\b)": " would",
        r"\blet's\b|(?<!never )(?<!always )(?<!that )(?<!it )\blets\b": "let us",
        r"(?<!\S)u(?= )": "you",
    }.items()
]

#: The words that decide most, and are long enough that a slip of one letter seldom spells another.
_KEY_WORDS = """
    always remember everywhere anywhere whenever instead general forward future project codebase convention
    standard allowed before should commit temporary exceptions
"""
_REAL_WORDS = ("exception", "projet", "futur", "genera")


def _slips(word: str) -> Iterator[str]:
    for at in range(1, len(word)):
        yield word[:at] + word[at + 1 :]
        yield word[:at] + word[at] + word[at:]
        yield word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :]


_MEANT = {slip: word for word in _KEY_WORDS.split() for slip in _slips(word) if slip not in _REAL_WORDS}
_MEANT |= {"nevr": "never", "nver": "never", "evry": "every", "perfer": "prefer"}
_LETTERS = re.compile(r"[a-z]{4,}")


def plain(text: str) -> str:
    """Lower case, single spaces, no emphasis marks, contractions spelled out and key words spelled right."""
    words = " ".join(text.lower().replace("’", "'").replace("*", "").split())
    words = _NEGATED.sub(r"\1 not", re.sub(f"{QUOTED}+", "quoted", words))
    for short, full in _CONTRACTIONS:
        words = short.sub(full, words)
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
