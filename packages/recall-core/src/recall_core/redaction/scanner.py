"""What every detector shares: spans, lazily compiled patterns and table-driven rules."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache

PLACEHOLDER = "[redacted]"

Span = tuple[int, int]
# A rule has three parts: hints, of which the lower-cased text must contain one before the pattern is tried;
# a pattern with a group named "secret"; and a test of whether the text in that group really is a secret.
Rule = tuple[tuple[str, ...], str, Callable[[str], bool]]

# A quote followed by a space or a bracket, as in input("Password: "), closes a string instead of opening one.
QUOTED = r"""(?:
      "(?![\s),;]) (?:[^"\\\n]|\\.)*+ "
    | '(?![\s),;]) [^'\n]*+ '
    | `(?![\s),;]) [^`\n]*+ `
    | \\" [^"\\\n]*+ \\"  # inside a JSON string
)"""
# An unquoted value may hold punctuation, but ends where the next `name=` begins.
BARE = r"""(?: [^\s"'`,;&\\] | [,;&](?![\w\ -]{1,30}[=:]|[\s"']) | \\(?![nr"\s]) )++"""
VALUE = rf"""(?: {QUOTED} | ["']? {BARE} )"""
# One word of an identifier in any casing: "get", "HTTP" and "Header" in `getHTTPHeader`.
HUMP = "[A-Z]?[a-z]+ | [A-Z]+(?![a-z])"

_QUOTE_PAIRS = (('\\"', '\\"'), ('"', '"'), ("'", "'"), ("`", "`"))
_OPENING_BRACKETS = {")": "(", "]": "[", "}": "{", ">": "<"}


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE)


def mentions(text: str, hints: Iterable[str]) -> bool:
    """True if the text contains any of the hints."""
    for hint in hints:  # noqa: SIM110 - twice as fast as `any`, and most of redaction's time is here
        if hint in text:
            return True
    return False


def trimmed(text: str, start: int, end: int) -> Span:
    """Narrow a value to what is inside its quotes, or else drop the punctuation of the text around it."""
    value = text[start:end]
    for opening, closing in _QUOTE_PAIRS:
        if len(value) >= 2 * len(opening) and value.startswith(opening) and value.endswith(closing):
            return start + len(opening), end - len(closing)
    unopened = "".join(closing for closing, opening in _OPENING_BRACKETS.items() if opening not in value)
    end = start + len(value.rstrip(".,;:\"'`”»。" + unopened))
    return min(end, start + len(value) - len(value.lstrip("\"'`“«"))), end


def apply_rules(rules: Iterable[Rule], text: str, lowered: str) -> Iterator[Span]:
    """Yield the span of each secret that one of the rules finds."""
    for hints, pattern, is_secret in rules:
        if mentions(lowered, hints):
            for match in compiled(pattern).finditer(text):
                start, end = trimmed(text, *match.span("secret"))
                if start < end and is_secret(text[start:end]):
                    yield start, end


def replace_spans(text: str, spans: list[Span]) -> str:
    """Put a placeholder over each span. Spans that overlap or touch share one."""
    pieces: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if start > position or not pieces:
            pieces += (text[position:start], PLACEHOLDER)
        position = max(position, end)
    return "".join(pieces) + text[position:]
