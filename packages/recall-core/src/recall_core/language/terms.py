"""Turning text into search terms, the same way for memories and for queries.

FTS5 only stems them: none of its tokenizers knows `getUserName`, `C++` or text without spaces.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from recall_core.language.english import BASE_FORMS, STOP_WORDS

MAX_QUERY_LENGTH = 16_000
MAX_QUERY_TERMS = 128

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, where a space does not mark each word.
_UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
)
# Indic vowel signs are part of a word, though `\w` does not match them.
_LETTER = rf"(?:[^\W{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"
_WORD = re.compile(rf"([{_UNSPACED}]+)|({_LETTER}+(?:'{_LETTER}+)*)((?:\+\+|#)(?![^\W\d]))?")
_IDENTIFIER_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])\d*|[A-Z]?[^A-Z_]+")
_CLITIC = re.compile(r"'(?:s|m|d|re|ve|ll)$", re.IGNORECASE)
_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
# Keeps a stop word apart from the words that stem to it: "use" to "us", "one" to "on".
_STOP_MARK = "#"
_UNDECOMPOSED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)


def index_terms(text: str) -> list[str]:
    """Every term that should find `text`. Unspaced scripts are indexed by single characters and pairs."""
    found: list[str] = []
    for run, word in _words(text):
        found += [*run, *_pairs(run)] if run else _forms(word)
    return found


def query_terms(query: str) -> list[str]:
    """The terms to look for. Stop words count only when there is nothing else, or in capitals (`IT`)."""
    telling: list[str] = []
    common: list[str] = []
    for run, word in _words(query[:MAX_QUERY_LENGTH]):
        for term in (_pairs(run) or [run]) if run else _forms(word):
            is_common = is_stop_word(term) and not (len(word) > 1 and word.isupper())
            (common if is_common else telling).append(term)
    return list(dict.fromkeys(telling or common))[:MAX_QUERY_TERMS]


def is_stop_word(term: str) -> bool:
    return term.startswith(_STOP_MARK)


def match_any(terms: list[str]) -> str:
    """An FTS5 query. Terms hold no quotes, so quoting them leaves no syntax to get wrong."""
    return " OR ".join(f'"{term}"' for term in terms)


def _words(text: str) -> Iterator[tuple[str, str]]:
    """Pairs of which one is filled: a run of an unspaced script, or a word."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _MARKS.sub("", unicodedata.normalize("NFKD", text)))
    for run, word, suffix in _WORD.findall(text.replace("’", "'")):
        yield run, word + suffix


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]


@lru_cache(maxsize=16_384)
def _forms(word: str) -> list[str]:
    """The word, and its parts if it is an identifier."""
    if word.isascii() and word.isalnum() and word.islower():
        return [_term(word)]
    word = _CLITIC.sub("", word)
    if word.lower().endswith("n't"):
        word = word.replace("'", "")
    word = word.replace("'", "_")
    parts = [word] if word.endswith(("+", "#")) else _IDENTIFIER_PART.findall(word)
    forms = ["".join(parts), *parts] if len(parts) > 1 else parts
    return [_term(form.casefold().translate(_UNDECOMPOSED)) for form in forms]


def _term(word: str) -> str:
    return _STOP_MARK + word if word in STOP_WORDS else BASE_FORMS.get(word, word)
