"""Tell generated strings from ones a person composed out of words.

This goes by spelling. Shannon entropy would not do: a long identifier scores as high as a key of its length.
"""

from functools import lru_cache

from recall_core.redaction.scanner import HUMP, compiled

GIT_SHA_LENGTH = 40

_HEX_DIGITS = "0123456789abcdefABCDEF"
_VOWELS = "aeiouy"
# Consonant pairs that are common inside English and programming words.
_CONSONANT_PAIRS = """
    bb bj bl br bs cc ch ck cl cr cs ct db dd dg dl dm dp dr ds ff fl fr ft gg gh gl gn gr gs hm hr ht kf ks
    lb lc ld lf lg lk ll lm lp ls lt lv mb ml mm mp ms nc nd nf ng nk nl nm nn np ns nt nv ph pl pp pr ps pt
    rb rc rd rf rg rk rl rm rn rp rr rs rt rv sc sh sk sl sm sn sp sq ss st sw tc tf th tl tm tp tr ts tt tw
    wh wl wn wr ws xc xp xt
"""
_SHORT_WORDS = "as at by db id if in io is it js no of on or to ui up"
# A prefix is enough to judge by, and keeps the cost per value constant.
_SAMPLE_LENGTH = 160


def word_share(value: str) -> float:
    """Return the share of letters and digits that are in pronounceable words: about 0.1 if it is random."""
    pieces = compiled(HUMP + " | [0-9]+").findall(value[:_SAMPLE_LENGTH])
    total = sum(map(len, pieces))
    return sum(len(piece) for piece in pieces if _is_word(piece.lower())) / total if total else 1.0


def is_pronounceable(letters: str) -> bool:
    """True unless lower-case letters are plainly random. Abbreviations and compounds pass: `kubectl`."""
    if len(letters) < 8:
        return True
    unusual = _count_unusual_pairs(letters)
    return unusual <= 2 or 4 * unusual <= len(letters)


def is_hex(value: str) -> bool:
    """True if the value is hexadecimal, with or without the dashes of a UUID."""
    return not value.removeprefix("0x").strip(_HEX_DIGITS + "-")


def looks_random(value: str, min_length: int, max_word_share: float = 0.6) -> bool:
    """True if the value is long enough, and is hexadecimal or mostly a jumble that spells few words."""
    if len(value) < min_length or not value.isascii() or " " in value:
        return False
    if is_hex(value):
        return len(value) >= 32 or bool(value.strip("0123456789-"))
    # Abbreviations, numbers and dates are not words either, but they come in short separated groups.
    runs = compiled("[A-Za-z0-9]+").findall(value[:_SAMPLE_LENGTH])
    mixed = sum(len(run) for run in runs if _is_mixed(run))
    return (mixed >= 24 or 2 * mixed > sum(map(len, runs))) and word_share(value) < max_word_share


def _is_mixed(run: str) -> bool:
    """True if a run of letters and digits mixes cases or digits, or is too long to be one word."""
    if run.isdigit():
        return False
    if run.isalpha() and (run.islower() or run.isupper() or run.istitle()):
        return len(run) >= 16
    return len(run) >= 4


@lru_cache(maxsize=8192)  # Paths and identifiers are made of the same words.
def _is_word(piece: str) -> bool:
    """True if the letters could be pronounced: they have enough vowels, and usual pairs of consonants."""
    if len(piece) < 3:
        return len(piece) == 2 and piece in _SHORT_WORDS
    vowels = sum(map(piece.count, _VOWELS))
    if 6 * vowels < len(piece):
        return False
    # A compound such as "webhook" has an unusual pair at each seam.
    return _count_unusual_pairs(piece) <= len(piece) // 7


def _count_unusual_pairs(letters: str) -> int:
    return sum(pair not in _CONSONANT_PAIRS for pair in compiled("(?=([^aeiouy]{2}))").findall(letters))
