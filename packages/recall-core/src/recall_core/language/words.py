"""Splitting text into words, and the words that say nothing about its subject.

There are two grains. `tokens` keeps a path or a flag whole, for reading a sentence's grammar. `words_of`
takes everything apart, for matching one text against another. Hooks load this module, so its patterns are
compiled on first use and hold no wide range of characters, which would take milliseconds to compile.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, pairwise

from recall_core.base.text import vocabulary

#: The search index marks these, so a change to them needs a migration that indexes every memory again.
STOP_WORDS = vocabulary("""
    a about am an and any are as at be because been being both but by can could did do does doing for from
    had has have having he her here hers herself him himself his how i if in into is it its itself just me
    might my myself of on or our ours ourselves shall she should so some such than that the their theirs
    them themselves then there these they this those to too us very was we were what when where which while
    who whom whose why will with would you your yours yourself
""")
#: Also the words that make a sentence a rule. People search for "never", but it is no rule's subject.
FILLER = STOP_WORDS | vocabulary("""
    after again all already also always another anything arent avoid before cannot cant didnt doesnt done
    dont each either else even ever every everything everywhere fine first goes instead isnt keep last let
    like may more most much must need needs never no nor not nothing off ok okay once one only onto other
    otherwise out over own please prefer rather really same shouldnt since something still thank thanks thing
    things through two under unless until up use used uses using via want wasnt way whatever whenever without
    wont yes yet
""")
NUMBERS = {
    "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9,
    "ten": 10,
}  # fmt: skip

# Thai and Lao, Myanmar, Khmer, kana, Han and Hangul, where a space does not mark each word.
_UNSPACED = (
    *((0xE01, 0xEFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3005, 0x3005), (0x3041, 0x30FA)),
    *((0x30FC, 0x30FF), (0x3400, 0x9FFF), (0xAC00, 0xD7AF), (0x20000, 0x3134F)),
)
_FIRST_SYLLABLE = "\u3005"
_ACCENTS = dict.fromkeys((*range(0x300, 0x370), *range(0x591, 0x5C8), *range(0x64B, 0x660)))
_UNDECOMPOSED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)

_ANY_WORD = r"\w+(?:'\w+)*(?:(?:\+\+|#)(?![^\W\d]))?"
_ASCII_WORD = "(?a)" + _ANY_WORD  # The flag only makes it quicker.
# Indic vowel signs are part of a word, though `\w` does not match them.
_LETTER = r"[\w\u0900-\u0963\u0966-\u0dff]"
_WORD = _ANY_WORD.replace(r"\w", _LETTER)
_TOKEN = (
    rf"\[\w+\]|(?<!\w)(?:--?|[~.*/@$]{{1,3}}){_LETTER}+(?:[-./:@*]{{1,3}}{_LETTER}+)*/?"
    rf"|{_LETTER}+(?:(?:[-./:@*]{{1,3}}|'){_LETTER}+)*(?:/|\+\+|#)?"
    r"|[,;:.!?()\n—–、。]|(?<= )-+(?= )|[<>=&]+|[\u2190-\u2bff\U0001f300-\U0001faff]"
)
_IDENTIFIER_PART = r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])\d*|[A-Z]?[^A-Z_]+"
_CLITICS = ("s", "m", "d", "re", "ve", "ll")

_CONTRACTIONS = {
    r"\b(do|does|did|is|are|was|were|has|have|had|should|could|would|must|need)n'?t\b": r"\1 not",
    r"\b(?:can'?t|cannot)\b": "can not",
    r"\bwon'?t\b": "will not",
    r"\b(it|that|there|what|here|who|how|where)'s\b": r"\1 is",
    r"\b(that|there|what|here)s\b": r"\1 is",
    r"\bi'?m\b": "i am",
    r"\b(i|we|you)'?ve\b": r"\1 have",
    r"\b're\b|(?<=\byou)re\b": " are",
    r"\b'll\b": " will",
    r"\b'd\b|(?<=\bi)d(?= (?:rather|prefer|like)\b)": " would",
    r"\blet's\b|(?<!never )(?<!always )(?<!that )(?<!it )\blets\b": "let us",
    r"(?<!\S)u(?= )": "you",
}


def tokens(text: str) -> list[str]:
    """The words, paths, flags and punctuation of a text, as typed.

    In Chinese, Japanese and Korean, each character is a token.
    """
    found: list[str] = []
    for run in _runs(text):
        if not is_unspaced(run):
            found += re.findall(_TOKEN, run)
        elif run[0] >= _FIRST_SYLLABLE:
            found += run
        else:
            found.append(run)
    return found


def words_of(text: str) -> list[str]:
    """The words of a text, folded and with identifiers taken apart.

    A script without spaces gives each pair of characters.
    """
    found: list[str] = []
    for word in whole_words(text):
        found += character_pairs(word) if is_unspaced(word) else parts_of(word)
    return found


def whole_words(text: str) -> Iterator[str]:
    """The words of a text in the case that they were typed in. A run of an unspaced script is one word."""
    for run in _runs(_without_accents(text)):
        if is_unspaced(run):
            yield run
        else:
            yield from re.findall(_ASCII_WORD if run.isascii() else _WORD, run)


@lru_cache(maxsize=16_384)
def parts_of(word: str) -> tuple[str, ...]:
    """The folded parts of `getUserName` or `user_id`. "Maria's" gives "maria", and "don't" gives "dont"."""
    if word.isascii() and word.isalnum() and word.islower():
        return (word,)
    start, apostrophe, ending = word.rpartition("'")
    if apostrophe and ending.lower() in _CLITICS:
        word = start
    word = word.replace("'", "" if word.lower().endswith("n't") else "_")
    parts = [word] if word.endswith(("+", "#")) else re.findall(_IDENTIFIER_PART, word)
    return tuple(map(fold, parts))


def character_pairs(run: str) -> list[str]:
    return list(map("".join, pairwise(run)))


def fold(word: str) -> str:
    """The word in lower case and without accents."""
    return word.lower() if word.isascii() else _without_accents(word).casefold().translate(_UNDECOMPOSED)


def spelled_out(text: str) -> str:
    """The text with English contractions written in full: "don't" and "dont" become "do not"."""
    text = text.replace("’", "'")
    for short, full in _CONTRACTIONS.items():
        text = re.sub(short, full, text, flags=re.IGNORECASE)
    return text


def is_unspaced(word: str) -> bool:
    """True if the word starts in a script that puts no spaces between words."""
    point = ord(word[0])
    return point >= _UNSPACED[0][0] and any(first <= point <= last for first, last in _UNSPACED)


def _runs(text: str) -> list[str]:
    """The text, cut wherever it enters or leaves an unspaced script."""
    if text.isascii():
        return [text] if text else []
    return ["".join(run) for _, run in groupby(text.replace("’", "'"), is_unspaced)]


def _without_accents(text: str) -> str:
    if text.isascii():
        return text
    import unicodedata  # most hooks see only ASCII

    return unicodedata.normalize("NFC", unicodedata.normalize("NFKD", text).translate(_ACCENTS))
