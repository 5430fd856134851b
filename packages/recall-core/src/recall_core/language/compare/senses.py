"""Turning a rule's text into a row of senses: concepts, grammar, literals and punctuation."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

from recall_core.language.compare.lexicon import Sense, is_light, lexicon
from recall_core.language.stems import stem
from recall_core.language.words import NUMBERS, is_unspaced, spelled_out, tokens

#: The roles that say what a rule is about. The others are grammar.
CONTENT = {
    "light noun",
    "light verb",
    "verb",
    "thing",
    "opposite",
    "practice",
    "scope",
    "choice",
    "word",
    "literal",
    "number",
}

# Words whose sense depends on what stands beside them.
_RESPELLINGS = [
    (r"(?<=\w)'(?:s|m)\b|\b[ldn]'(?=\w)", ""),
    (r"(?<=\d)%", " percent"),
    (r"\b(\d+)-?(s|ms|px|[kmg]b|spaces?|chars?)\b", r"\1 \2"),
    (r"\bv(?=\d)", "version "),
    (r"\bone(?= (?:approv|review|line|sentence|retry|space))", "1"),
    (r"\b(?:under|within)(?= \d)", "at most"),
    (r"(\b(?:use|prefer|in|with) |`)go\b", r"\1golang"),
    (r"\b(not|over|than|of) go(?= *(?:[,.;]|$))", r"\1 golang"),
    (r"(?<!\w)\.(\w+)\(\)", r"\1"),
    (r"\(\)", ""),
    (r"\bgo(?= \d+\.\d| (?:test|vet|build|mod|fmt|generate)\b)", "golang"),
    (r"\b(not|never|can|may|to|stop) chang(?:e|ing)\b", r"\1 edit"),
    (r"\breplace ((?:\S+ ){1,3})with\b", r"switch from \1 to"),
    (r"\bmigrat(?:e|ing)\b(?! (?:to|from|off)\b)", "run migration"),
    (r"\b(?:that|which) (?:is|are) (?:not|never) used\b", "unused"),
    (r"\btoo(?= \w)", "very"),
    (r"\bimport \*", "star import"),
    (r"\b(?:return|roll back)(?= to \w+[.!]?$)", "go back"),
    (r"(?<!not )(?<!never )\bleave ((?:\S+ ){1,4}?)(?:up )?to (?:me|us)\b", r"never \1"),
    (r"\bstop(?= the (?:\w+ )?(?:server|container|service|process|database|db|app)\b)", "kill"),
    (r"\b(not|never|can|may|before|after|without) drop(?:ping)?\b", r"\1 delete"),
    (r"(?<=\buse )merge(?= to\b| for\b)", "merge commit"),
    (r"^(start|begin|end) ((?:\w+ ){1,3})with\b", r"\2\1 with"),
    (r"\bright(?= (?:next to|beside|before|after|above|below)\b)", ""),
    (r"\b(?:as|like|said|this) before(?= *(?:[,.;!]|$))", ""),
    (r"\b(the whole \w+) side\b", r"\1"),
    (r"-(?:moi|nous)\b", ""),
    (r"\bused to be\b", "is no longer"),
    (r"\basync/await\b", "async await"),
    (r"\bselect \*", "select star"),
    # The type, where the same word is otherwise filler.
    (r"`any`|['\"]any['\"]|(?:(?<=use )|(?<=using )|(?<=no ))any(?= in\b| type| *[,.;]| *$)", "explicit any"),
    (r"\b(not|over|than|of) any(?= *(?:[,.;]|$))", r"\1 explicit any"),
    (r"^(?:no|nope|nah)[,.!]", ""),
]
_PUNCTUATION = {
    ",": "comma",
    "、": "comma",
    "(": "comma",
    ")": "comma",
    ":": "colon",
    "&": "conjunction",
    "=": "copula",
}
_PUNCTUATION |= dict.fromkeys([*";.!?\n—–。-", "--"], "stop")
# "One" is more often a pronoun, as in "use the new one".
_DIGITS = {word: str(number) for word, number in NUMBERS.items() if number > 1}


@lru_cache(maxsize=4096)
def senses_of(text: str) -> tuple[Sense, ...]:
    """Return the senses of a text in order. The longest listed phrase wins, and an idiom gives several."""
    text = spelled_out(unicodedata.normalize("NFKC", text.lower() if text.isupper() else text))
    for pattern, replacement in _respellings():
        text = pattern.sub(replacement, text)
    pieces: list[str] = []
    in_code: list[bool] = []
    spans = text.split("`")
    for number, span in enumerate(spans):
        found = [part for token in tokens(span) for part in _parts(token)]
        pieces += found
        in_code += [number % 2 == 1 and number < len(spans) - 1] * len(found)
    stems = list(map(lexicon().listed_stem, pieces))
    senses: list[Sense] = []
    at = 0
    while at < len(pieces):
        length, known = _longest_phrase(stems, at)
        typed = " ".join(pieces[at : at + length])
        senses += [
            Sense(sense.role, sense.concept, typed, in_code[at])
            for sense in known or _unlisted(pieces[at], stems[at])
        ]
        at += length
    return tuple(senses)


@cache
def _respellings() -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern, re.IGNORECASE), replacement) for pattern, replacement in _RESPELLINGS]


def _parts(piece: str) -> Iterator[str]:
    """Split "force-push" and "tabs/spaces", but not "check-a" or "src/app", which are names."""
    parts = piece.split("-")
    phrases = lexicon().phrases
    if len(parts) > 1 and all(part.isalpha() for part in parts):
        stems = tuple(map(lexicon().listed_stem, parts))
        alone = [phrases.get((part,)) for part in stems]
        are_words = all(not senses or senses[0].role in CONTENT for senses in alone)
        if stems in phrases or (are_words and min(map(len, parts)) > 1):
            yield from parts
            return
    yield piece


def _longest_phrase(stems: list[str], at: int) -> tuple[int, tuple[Sense, ...]]:
    known = lexicon()
    longest = min(known.longest, len(stems) - at) if stems[at] in known.openers else 1
    for length in range(longest, 0, -1):
        if senses := known.phrases.get(tuple(stems[at : at + length])):
            return length, senses
    return 1, ()


def _unlisted(piece: str, its_stem: str) -> list[Sense]:
    """Return the sense of a token that no table lists, judged by its spelling."""
    if piece in _PUNCTUATION:
        return [Sense(_PUNCTUATION[piece], piece)]
    if re.fullmatch(r"\d[\d.]*x?", number := _DIGITS.get(piece.lower(), piece)):
        return [Sense("number", number)]
    if is_unspaced(piece):
        is_particle = "\u3041" <= piece < "\u30a0"  # hiragana
        return [] if is_particle else [Sense("literal", piece)]
    # "Unquoted" is the opposite of "quoted", where "uninstall" is an action of its own.
    if undone := re.fullmatch(r"un(?!der|i[ft])([a-z]{3,}ed)", piece):
        done = lexicon().phrases.get((stem(undone[1]),), [Sense("word", stem(undone[1]))])
        if len(done) == 1 and done[0].role in CONTENT - {"opposite"}:
            return [Sense("opposite", done[0].concept)]
    if piece.isalpha() and len(piece) > 1 and piece[1:] == piece[1:].lower():
        return [Sense("word", its_stem)]
    if piece.endswith("/") and piece[:-1].isalpha():
        # "legacy/" and "the legacy folder" are one place.
        name = lexicon().phrases.get((stem(piece[:-1]),), ())
        is_known = len(name) == 1 and name[0].role in CONTENT and not is_light(name[0].role)
        return [Sense("literal", name[0].concept if is_known else stem(piece[:-1]))]
    return [Sense("literal", piece.lower() if piece.startswith("[") else piece.removeprefix("./"))]
