"""Telling the parts of a text that could give it away from the words that any text might have.

`everyday_words.txt` lists common words of English and of programming. It is model-written.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from pathlib import Path

from recall_core.base.text import vocabulary
from recall_core.language.stems import root
from recall_core.language.words import FILLER, fold, is_unspaced, parts_of
from recall_core.shell.catalogue import SUBCOMMANDS, tools_for

#: This many words in a row, not counting filler, are a quotation and no coincidence.
WORDS_IN_A_QUOTATION = 4
SHORTEST_WORD = 4
SHORTEST_CODE = 5

_PIECE = r"[^\W_]+"
_COMPOUND = rf"{_PIECE}(?:[._@+-]{_PIECE})+"
_STANDARD_CODES = vocabulary("""
    1024 2048 4096 3306 5173 5432 6379 8080 8443 8888 27017 127.0.0.1 0.0.0.0 amd64 arm64 x86_64 base64 boto3
    ed25519 float32 float64 html5 http2 int32 int64 iso8601 log4j oauth2 python2 python3 sha256 sha512 sqlite3
    uint8 uint32 uint64 utf16 win32
""")
_YEAR_OR_ROUND = r"(?:19|20)\d\d|\d{1,2}0{2,}"
_DATE = r"\d{4}-\d\d-\d\d"
_ADDRESS = r".+@.+\..+|\d+(?:\.\d+){3}|.+\..+\.(?:com|net|org|io|dev|internal|local|corp|test)"
_PREFIXES = ("", "un", "re", "pre", "non", "sub", "de", "dis", "mis", "auto", "multi", "over")
_ENDINGS = ("", "ly", "ally", "er", "ers", "or", "ors", "est", "able", "ness", "less", "ful", "ion", "ions")


def codes_in(text: str) -> list[str]:
    """Return what nobody types by chance: "hunter2", "4471", "zebra-lantern-42" or an address."""
    spaced = _without_unspaced_scripts(text)
    pieces = [piece for piece in re.findall(_PIECE, spaced) if _is_code(piece)]
    compounds = [each for each in re.findall(_COMPOUND, spaced) if _is_compound_code(each)]
    words = (word.strip("\"'`()[]{}<>.,;:?!*") for word in spaced.split())
    passwords = [word for word in words if re.fullmatch(r"(?=.*\d)(?=.*\w[!#$%&*^]+\w)[^/=]{6,}", word)]
    return [*passwords, *compounds, *pieces]


def rare_words_in(text: str) -> list[str]:
    """Return the words that are not everyday ones. In another language that would be all, so it is none."""
    if not is_readable(text):
        return []
    rare = [word for word in _words(text) if not is_everyday(word)]
    compounds = re.findall(_COMPOUND, _without_unspaced_scripts(text))
    return [*(each for each in compounds if not set(rare).isdisjoint(_words(each))), *rare]


def names_in(text: str) -> Iterator[str]:
    """Yield the names of several words, such as "Blue Harbor"."""
    for sentence in re.split(r"[.!?:;,\n]", text):
        words = [word.strip("\"'`()") for word in sentence.split()]
        for is_name, group in groupby(words, lambda word: word.istitle() and fold(word) not in FILLER):
            name = list(group)
            if is_name and len(name) > 2 and name[0] == words[0]:  # it may only open the sentence
                yield " ".join(name[1:])
            if is_name and len(name) > 1:
                yield " ".join(name)


def quotations_in(text: str) -> Iterator[str]:
    """Yield each stretch that is just long enough to be a quotation."""
    words = [word for word in re.finditer(_PIECE, text) if len(word[0]) > 2 and fold(word[0]) not in FILLER]
    for first, last in zip(words, words[WORDS_IN_A_QUOTATION - 1 :], strict=False):
        yield text[first.start() : last.end()]


def says_something(text: str) -> bool:
    """True if the text is more than one everyday word, and more than filler."""
    pieces = re.findall(_PIECE, text)
    if any(is_unspaced(piece) and len(piece) > 1 for piece in pieces):
        return True
    return len(pieces) > 1 and any(len(piece) > 1 and fold(piece) not in FILLER for piece in pieces)


def is_readable(text: str) -> bool:
    """True unless the text seems to be in a language other than English."""
    words = _words(text)
    rare = [word for word in words if not is_everyday(word)]
    known = [word for word in words if fold(word) in FILLER or is_listed(word)]
    return len(rare) <= len(known) + 1


def is_everyday(word: str) -> bool:
    """True for a short or a common word, and for an identifier that is made of such words."""
    return _is_known(fold(word)) or all(map(_is_known, parts_of(word)))


def is_listed(word: str) -> bool:
    """True for any form of a word in `everyday_words.txt`, or of the name of a known tool."""
    return root(word) in _everyday_roots()


def _is_known(word: str) -> bool:
    """True if the word is short, filler or listed, also with a prefix or an ending such as "un" or "able"."""
    if len(word) < SHORTEST_WORD or word in FILLER:
        return True
    bases = {word.removeprefix(prefix).removesuffix(ending) for prefix in _PREFIXES for ending in _ENDINGS}
    return any(is_listed(base) for base in bases if len(base) >= SHORTEST_WORD)


@cache
def _everyday_roots() -> frozenset[str]:
    listed = Path(__file__).with_name("everyday_words.txt").read_text("ascii").split()
    return frozenset(map(root, [*listed, *tools_for(), *SUBCOMMANDS]))


def _words(text: str) -> list[str]:
    return [piece for piece in re.findall(_PIECE, _without_unspaced_scripts(text)) if piece.isalpha()]


def _is_code(piece: str) -> bool:
    if piece.isalpha() or piece.lower() in _STANDARD_CODES:
        return False
    if piece.isdigit():
        return len(piece) >= SHORTEST_WORD and not re.fullmatch(_YEAR_OR_ROUND, piece)
    return len(piece) >= SHORTEST_CODE and not re.fullmatch(r"\d+(?:ms|px|[kmg]b|s|th)", piece.lower())


def _is_compound_code(compound: str) -> bool:
    if compound.lower() in _STANDARD_CODES or re.fullmatch(_DATE, compound):
        return False
    pieces, digits = re.findall(_PIECE, compound), len(re.findall(r"\d", compound))
    # "node-18" and "v2.1.0" are versions.
    is_numbered = digits > 1 and sum(len(piece) > 1 and piece.isalpha() for piece in pieces) > 1
    return is_numbered or digits >= 7 or any(map(_is_code, pieces)) or bool(re.fullmatch(_ADDRESS, compound))


def _without_unspaced_scripts(text: str) -> str:
    return text if text.isascii() else "".join(" " if is_unspaced(each) else each for each in text)
