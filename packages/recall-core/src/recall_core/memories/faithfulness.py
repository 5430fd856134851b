"""What a model's wording of a text has kept of it, and what it has added."""

import re

from recall_core.memories import trust

_NAME = re.compile(r"`[^`\s][^`]*`|(?<![\w/.-])(?:--?[a-z][\w-]*|[\w.~-]*/[\w./-]*\w|\w*\.[a-z]\w+|\d+)")
_ADDRESS = re.compile(r"\w+://[^\s'\"`<>)]*[\w/]")


def names_in(text: str) -> set[str]:
    """The code, flags, paths and numbers in a text, in lower case."""
    return {name.strip("`") for name in _NAME.findall(text.casefold())}


def has_names_of(text: str, other: str) -> bool:
    """True if `text` has every name that `other` has."""
    return all(name in text.casefold() for name in names_in(other))


def adds_url_or_injection(wording: str, original: str) -> bool:
    """True if the wording adds a URL, or text that looks like an injection."""
    has_new_address = any(address not in original for address in _ADDRESS.findall(wording))
    return has_new_address or (trust.looks_planted(wording) and not trust.looks_planted(original))
