"""Turning text into search terms, the same way for memories and for queries.

FTS5 only stems them: none of its tokenizers knows `getUserName`, `C++` or text without spaces.
"""

from functools import lru_cache
from itertools import chain

from recall_core.language.stems import BASE_FORMS
from recall_core.language.words import STOP_WORDS, character_pairs, is_unspaced, parts_of, whole_words

MAX_QUERY_LENGTH = 16_000
MAX_QUERY_TERMS = 128
MAX_WORD_STARTS = 8
MIN_START_LENGTH = 3

# Keeps a stop word apart from the words that stem to it: "use" to "us", "one" to "on".
_STOP_MARK = "#"


def index_terms(text: str) -> list[str]:
    """Every term that should find `text`. Unspaced scripts are indexed by single characters and pairs."""
    if text.isascii():  # twice as quick, which a large history needs
        return list(chain.from_iterable(map(_forms, whole_words(text))))
    found: list[str] = []
    for word in whole_words(text):
        found += [*word, *character_pairs(word)] if is_unspaced(word) else _forms(word)
    return found


def query_terms(query: str) -> list[str]:
    """The terms to look for. Stop words count only when there is nothing else, or in capitals (`IT`)."""
    terms: list[str] = []
    stop_words: list[str] = []
    for word in whole_words(query[:MAX_QUERY_LENGTH]):
        if is_unspaced(word):
            terms += character_pairs(word) or [word]
            continue
        is_acronym = len(word) > 1 and word.isupper()
        for term in _forms(word):
            (stop_words if term.startswith(_STOP_MARK) and not is_acronym else terms).append(term)
    return list(dict.fromkeys(terms or stop_words))[:MAX_QUERY_TERMS]


def word_starts(query: str) -> list[str]:
    """The words of a query that may be the start of a longer one. Stop words count only if they are all."""
    words = ["".join(parts_of(word)) for word in whole_words(query) if not is_unspaced(word)]
    words = [word for word in words if word not in STOP_WORDS] or words
    return [word for word in dict.fromkeys(words) if len(word) >= MIN_START_LENGTH][:MAX_WORD_STARTS]


def match_any(terms: list[str]) -> str:
    """An FTS5 query. Terms hold no quotes, so quoting them leaves no syntax to get wrong."""
    return " OR ".join(f'"{term}"' for term in terms)


@lru_cache(maxsize=16_384)
def _forms(word: str) -> list[str]:
    """The terms for the word, and for its parts if it is an identifier."""
    parts = parts_of(word)
    forms = ("".join(parts), *parts) if len(parts) > 1 else parts
    return [_STOP_MARK + form if form in STOP_WORDS else BASE_FORMS.get(form, form) for form in forms]
