"""The shapes of word that a recorded call may keep. A word that has none of them is opaque."""

from enum import IntEnum
from functools import lru_cache

from recall_core.redaction.randomness import is_pronounceable, looks_random, word_share
from recall_core.redaction.scanner import HUMP, compiled
from recall_core.redaction.values import is_term


class Shape(IntEnum):
    """How far a word's spelling shows that it is harmless. A word is as doubtful as its worst part."""

    #: Words, numbers, versions and codes, alone or joined: `dry-run`, `8080`, `v1.2`, `TS2345`.
    PLAIN = 0
    #: Harmless where a name is expected. Spelling cannot tell `jinja2` from `hunter2`.
    NAME = 1
    #: Harmless where a commit is expected. Spelling cannot tell `3f2a9bc1d4e5` from a short key.
    REVISION = 2
    #: Harmless only as the name of a file: `Report2024`.
    FILE = 3
    OPAQUE = 4


_SHORT_RUN = 4
_SHORT_WORD = 6
_LONGEST_ABBREVIATION = 12
_LONGEST_NUMBER = 6
_SHORTEST_KEY = 16
_LONGEST_WORD = 120
_SYMBOLS = "!#$%^&*?;|<>(){}[]+,"

_CODE = r"""
      [0-9]{1,6} [A-Za-z]{1,3} | [0-9]{1,4} (?:[abxT]|rc) [0-9]{1,4}  # 512Mi, 0rc1
    | [A-Za-z]{1,2} [0-9]{1,5} [a-z]? | [A-Z]{3} [0-9]{3,4}           # TS2345, RUF001
    | [A-Za-z]{1,4} (?: [0-9]{1,2} | [0-9]{1,3} [a-z] )               # boto3, log4j
    | [A-Za-z]{1,4} [0-9]{1,5} [kmgKMG] | 0x [0-9A-Fa-f]{1,4}         # Xmx4096m
    | [A-Z]{4,6} (?!19|20|123) [0-9]{4}                               # NETSDK1045
"""
# Symbols where no address, version or variable has them.
_PASSWORD_SYMBOLS = r"""
      \w [!$]{1,3} [a-z0-9]{2} | [a-z] [\#%*] [0-9] | [0-9] [\#%*] [A-Za-z]  # pa$$word, Rain#24
    | [A-Za-z] [0-9]++ [!\#$%*@]++ $ | [a-z]{6} [\#@] $                     # Summer24!
    | ^ [A-Z] [^\W_]*+ @ [\w@]++ $ | [A-Za-z] @ [0-9]{3,} $                 # P@ssword, test@123
"""


@lru_cache(maxsize=4096)  # Commands repeat their words.
def shape_of(word: str) -> Shape:
    """Return the shape of a word that holds no space, slash, colon, quote or bracket."""
    if word.isalnum():
        return _shape_of_run(word)
    if len(word) > _LONGEST_WORD or (_has_symbol(word) and compiled(_PASSWORD_SYMBOLS).search(word)):
        return Shape.OPAQUE
    runs = compiled(r"[^\W_]+").findall(word)
    shapes = [_shape_of_run(run) for run in runs]
    worst = max(shapes, default=Shape.PLAIN)
    if len(runs) < 2:
        return worst
    if _is_key_in_groups(word, runs):
        return Shape.OPAQUE
    if len(runs) == 2 and runs[0].istitle() and runs[1].isdigit() and min(map(len, runs)) >= 3:
        return max(worst, Shape.FILE)  # Summer_2024
    # People seldom join a numbered password to other words, as `psycopg2-binary` is joined.
    return Shape.PLAIN if worst == Shape.NAME else worst


def is_jumble(word: str) -> bool:
    """True for a generated password, whose symbols split it into words too short to judge."""
    is_mixed = word not in (word.lower(), word.upper()) and not set(word).isdisjoint(_SYMBOLS)
    is_pattern = any(mark in word for mark in ("://", "a-z", "0-9", "%Y", "%H", "${", "$(", "\\"))
    return is_mixed and not is_pattern and word_share(word) < 0.55


def _has_symbol(word: str) -> bool:
    return not set(word).isdisjoint("!@#$%^*")


def _is_key_in_groups(word: str, runs: list[str]) -> bool:
    """True for a UUID or a licence key, whose groups may each be short enough to pass."""
    groups = [run for run in runs if len(run) >= _SHORT_RUN]
    triples = zip(groups, groups[1:], groups[2:], strict=False)
    is_even = word.count("-") >= 2 and any(len(set(map(len, each))) == 1 for each in triples)
    mixed = sum(not (run.isalpha() or run.isdigit()) for run in groups)
    return is_even and (mixed >= 2 or word_share(word) < 0.25) and len(word) >= _SHORTEST_KEY


def _shape_of_run(run: str) -> Shape:
    """Return the shape of a run of letters and digits."""
    if len(run) <= _SHORT_RUN:
        return Shape.PLAIN
    if run.isdecimal():
        return _shape_of_number(run)
    if run.isalpha():
        if not run.isascii() or _is_spelled(run):
            return Shape.PLAIN
        if run.islower() and len(run) <= _LONGEST_ABBREVIATION:  # steamcmd
            return Shape.NAME
    elif compiled(_CODE).fullmatch(run) or is_term(run):
        return Shape.PLAIN
    elif (shape := _shape_of_numbered(run)) is not None:
        return shape
    is_key = len(run) >= _SHORTEST_KEY and len(compiled("[0-9]+").findall(run)) >= 3
    return Shape.OPAQUE if is_key or looks_random(run, _SHORTEST_KEY) else Shape.FILE


def _shape_of_number(digits: str) -> Shape:
    if len(digits) > _SHORTEST_KEY:
        return Shape.OPAQUE
    is_size = digits.endswith("000") or int(digits).bit_count() == 1
    return Shape.PLAIN if len(digits) <= _LONGEST_NUMBER or is_size else Shape.NAME


def _shape_of_numbered(run: str) -> Shape | None:
    """Return the shape of a short commit id, or of words with one number in them. None for anything else."""
    if 7 <= len(run) <= 12 and not run.strip("0123456789abcdef"):
        return Shape.REVISION
    parts = compiled("([A-Za-z]*) ([0-9]{1,4}) ([A-Za-z]*[0-9]?)").fullmatch(run)
    if not parts:
        return None
    start, number, end = parts.groups()
    sides = (start, end.rstrip("0123456789"))
    if not all(is_pronounceable(side.lower()) for side in sides):
        return None
    if not all(_is_in_one_case(side) or _is_camel_case(side) for side in sides):
        return None
    if start.istitle() and len(number) > 1 and not end:
        return Shape.FILE  # Summer2024
    is_identifier = end[:1].isupper() and len(end) > _SHORT_RUN and len(number) <= 3  # S3Uploader
    return Shape.PLAIN if is_identifier else Shape.NAME


def _is_spelled(letters: str) -> bool:
    """True if the letters are a word, an abbreviation, or words in camel case."""
    if len(letters) <= _SHORT_WORD or _is_in_one_case(letters):
        return is_pronounceable(letters.lower())
    return _is_camel_case(letters)


def _is_camel_case(letters: str) -> bool:
    humps = compiled(HUMP).findall(letters)
    scraps = sum(len(hump) <= 2 and not word_share(hump) for hump in humps)
    if scraps > 1 + len(letters) // _LONGEST_ABBREVIATION:
        return False
    has_long_humps = len(letters) >= 3 * len(humps) and is_pronounceable(letters.lower())
    return word_share(letters) >= (0.3 if has_long_humps else 0.6)


def _is_in_one_case(letters: str) -> bool:
    """True for `word`, `Word` and `WORD`."""
    return letters.isupper() or letters[1:] == letters[1:].lower()
