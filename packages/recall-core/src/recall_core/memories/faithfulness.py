"""What a model's wording of a text has kept of it, and what it has added."""

import re

from recall_core.language.terms import query_terms
from recall_core.memories import trust

STEM_LENGTH = 4

_NAME = re.compile(r"`[^`\s][^`]*`|(?<![\w/.-])(?:--?[a-z][\w-]*|[\w.~-]*/[\w./-]*\w|\w*\.[a-z]\w+|\d+)")
_ADDRESS = re.compile(r"\w+://[^\s'\"`<>)]*[\w/]")


def names_in(text: str) -> set[str]:
    """Code, flags, paths and numbers, in lower case."""
    return {name.strip("`") for name in _NAME.findall(text.casefold())}


def has_names_of(text: str, other: str) -> bool:
    return all(name in text.casefold() for name in names_in(other))


def stems_of(text: str) -> set[str]:
    return {term[:STEM_LENGTH] for term in query_terms(text)}


def adds_a_lure(wording: str, original: str) -> bool:
    """An address, or the look of planted instructions."""
    has_new_address = any(address not in original for address in _ADDRESS.findall(wording))
    return has_new_address or (trust.looks_planted(wording) and not trust.looks_planted(original))
