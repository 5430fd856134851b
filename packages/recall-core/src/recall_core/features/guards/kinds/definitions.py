"""Telling the definition of a method from a call, in the languages that have no keyword such as `def`."""

from __future__ import annotations

import re

MAX_SIGNATURE_LENGTH = 2000

# In other languages, `name(a) {` with nothing before it is a call that is given a block.
_WITH_BARE_METHODS = ("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte")
_WITH_TYPE_FIRST = ("java", "cs", "dart", "c", "h", "cc", "cpp", "hpp")
_STARTS_EXPRESSION = r"\b(?:return|await|yield|throw|new|case|else|do|in|of|extends|default|typeof)\b"


def is_definition(content: str, position: int, file_type: str) -> bool:
    """True if the name at this position of a file's text is being defined or declared."""
    line = content[max(position - MAX_SIGNATURE_LENGTH, 0) : position].rpartition("\n")[2]
    before = re.split(r"[{};]", line)[-1].strip()
    after = _after_parameters(content[position : position + MAX_SIGNATURE_LENGTH])
    if after is None or re.search(_STARTS_EXPRESSION, before):
        return False
    if file_type in _WITH_BARE_METHODS:
        has_only_modifiers = re.fullmatch(r"[\w\s*#]*", before.rpartition(",")[2])
        return bool(has_only_modifiers and re.match(r"[ \t]*\{|:", after))
    if file_type in _WITH_TYPE_FIRST:
        has_type = re.fullmatch(r"[\w@][\w\s@<>\[\],.:?]*(?<=[\w>\]])\??(?:\s?[*&]|::)?", before)
        is_named_alone = not before.endswith(("::", "?")) or re.fullmatch(r"\w+ \w+(?:::|\?)", before)
        ending = r"\s*(?:\{|=>|throws\b|const\b|async\b)"
        if before[-1:].isalnum():  # `int f(a);` declares, but `a * f(b);` calls
            ending += "|;"
        return bool(has_type and is_named_alone and re.match(ending, after))
    return file_type == "go" and bool(re.fullmatch(r"func \([^()]*\)", before))


def _after_parameters(signature: str) -> str | None:
    """Return what follows the first pair of brackets, or None if they are not closed."""
    depth = 0
    for bracket in re.finditer(r"[()]", signature):
        depth += 1 if bracket[0] == "(" else -1
        if depth == 0:
            return signature[bracket.end() :]
    return None
