"""Finding and masking the strings that a purge must erase, however they were written down."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

from recall_core.base.public import public
from recall_core.language.words import is_unspaced

MASK = "[erased]"
#: From this length a string counts inside a longer word too. "anna" must not be found in "planning".
UNMISTAKABLE_LENGTH = 8
#: The same, for a string that has both letters and digits.
UNMISTAKABLE_MIXED_LENGTH = 6
#: With more traces than this, as a long memory gives, splitting a text is quicker than looking for each.
MANY = 24
#: The text is then split into blocks of this many letters and digits.
BLOCK = 6

_PIECE = r"[^\W_]+"
ESCAPE = r"\\[nrt]|\\u[0-9a-f]{4}|%[0-9a-f]{2}"
# Not the lowest control characters: in a database's file they lie between unrelated values.
_SEPARATOR = rf"(?:{ESCAPE}|_|[^\w\x00-\x08])"
_AFTER_AN_ESCAPE = r"(?<=\\[nrt])|(?<=\\u[0-9a-f]{4})|(?<=%[0-9a-f]{2})"
# Where a word starts inside an identifier: "blueHarbor", "HTTPHarbor".
_HUMP = r"(?-i:(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z]))"


class Trace:
    """One string. It matches in any case, with any marks or none between its words, and escaped."""

    def __init__(self, text: str) -> None:
        self.text = text
        has_both = re.search("[A-Za-z]", text) and re.search("[0-9]", text)
        #: It is not found by chance, even among the bytes of a binary file.
        self.is_unmistakable = len(text) >= (UNMISTAKABLE_MIXED_LENGTH if has_both else UNMISTAKABLE_LENGTH)
        # No escape changes a run of ASCII letters, and looking for one is far quicker than the pattern.
        composed = unicodedata.normalize("NFC", text)
        runs = map(str.lower, re.findall("[A-Za-z0-9]+", re.sub(_HUMP, " ", composed)))
        self._anchors = sorted(runs, key=len, reverse=True)[:3]
        #: Any text that has it has one of these among its blocks. Empty if it is too short to say.
        self.blocks = _telling_blocks(composed)

    def is_in(self, text: str, folded: str) -> bool:
        """True if it is in the text. `folded` is that text after `str.casefold`."""
        if not all(map(folded.__contains__, self._anchors)):
            return False
        # Only the text's own case shows where a short word ends in an identifier.
        return bool(self._folded.search(folded) or (not self.is_unmistakable and self.spans(text)))

    def begins(self, text: str) -> bool:
        """True if the text's first words are this string."""
        return any(start == 0 and not text[end : end + 1].strip() for start, end in self.spans(text))

    def spans(self, text: str) -> list[tuple[int, int]]:
        return [match.span() for match in re.finditer(self._folded.pattern, text, re.IGNORECASE)]

    @cached_property
    def _folded(self) -> re.Pattern[str]:
        forms = dict.fromkeys(unicodedata.normalize(form, self.text) for form in ("NFC", "NFD"))
        pattern = "|".join(map(_pattern_of, forms))
        if self.is_unmistakable or any(map(is_unspaced, self.text)):
            return re.compile(pattern)
        neighbour = "[a-z]" if self.text.isalpha() else "[a-z0-9]"
        start, end = f"(?<!{neighbour})|{_AFTER_AN_ESCAPE}|{_HUMP}", f"(?!{neighbour})|{_HUMP}"
        return re.compile(f"(?:{start})(?:{pattern})(?:{end})")


@public("found_in", "masked", "seals", "memory_ids")
class Traces:
    """The strings that a purge erases. Never store or log them."""

    def __init__(
        self, each: Iterable[Trace], seals: Iterable[str] = (), memory_ids: Iterable[str] = ()
    ) -> None:
        self.each = tuple(each)
        #: Those that the user named with `--text`, in a form that may be stored. See `Replicas.purge`.
        self.seals = tuple(seals)
        #: The memories whose own words are among them. One that goes for saying a text is not listed.
        self.memory_ids = frozenset(memory_ids)
        self._by_block: dict[str, list[Trace]] = {}
        for trace in self.each:
            for block in trace.blocks or [""]:
                self._by_block.setdefault(block, []).append(trace)

    def __repr__(self) -> str:
        return f"Traces({len(self.each)})"

    def found_in(self, text: str) -> bool:
        """True if the text holds one of them, in any case, and also if it is escaped for JSON or a URL."""
        return bool(self.those_in(text))

    def those_in(self, text: str) -> list[Trace]:
        folded = text.casefold()
        candidates: Iterable[Trace] = self.each
        if len(self.each) > MANY:
            blocks = self._by_block.keys() & {"", *_blocks_in(folded)}
            candidates = dict.fromkeys(trace for block in blocks for trace in self._by_block[block])
        return [trace for trace in candidates if trace.is_in(text, folded)]

    def masked(self, text: str) -> str:
        """Return the text with `[erased]` in place of each. A JSON object or array stays valid JSON."""
        if not (found := self.those_in(text)):
            return text
        if text.startswith(("{", "[")):
            try:
                return json.dumps(_with_strings(json.loads(text), self.masked))
            except (ValueError, RecursionError):
                pass
        result = mask_spans(text, [span for trace in found for span in trace.spans(text)])
        # Folding finds "ss" in "ß", which no pattern can point to.
        return MASK if self.found_in(result) else result


def mask_spans(text: str, spans: list[tuple[int, int]]) -> str:
    """Put `[erased]` over each span. Spans that overlap share one."""
    kept, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            kept += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*kept, text[done:]])


def _blocks_in(folded: str) -> Iterator[str]:
    """Yield the letters and digits in blocks, both as the text is and with its escapes left out."""
    for reading in {folded, re.sub(ESCAPE, " ", folded)}:
        yield from re.findall("." * BLOCK, _squeezed(reading))


def _telling_blocks(text: str) -> list[str]:
    """Return a block of the text for each offset at which a longer text may be cut."""
    stretch = max(map(_squeezed, re.split(rf"{ESCAPE}|[^\x00-\x7f]", text.lower())), key=len)
    blocks = [stretch[start : start + BLOCK] for start in range(BLOCK)]
    return blocks if len(blocks[-1]) == BLOCK else []


def _squeezed(folded: str) -> str:
    return re.sub("[^a-z0-9]+", "", folded)


def _with_strings(data: Any, change: Callable[[str], str]) -> Any:
    """Return JSON data with each string changed. A number that would change becomes a string."""
    if isinstance(data, dict):
        return {change(key): _with_strings(value, change) for key, value in data.items()}
    if isinstance(data, list):
        return [_with_strings(value, change) for value in data]
    if data is None or isinstance(data, bool):
        return data
    changed = change(str(data))
    return data if changed == str(data) else changed


def _pattern_of(text: str) -> str:
    """Return a pattern for a string. The marks between its words may be others, or none."""
    parts = re.split(f"({_PIECE})", text)
    patterns = []
    for index, part in enumerate(parts):
        if index % 2 or index in (0, len(parts) - 1):
            words = ("".join(map(_spellings, word)) for word in re.split(_HUMP, part))
            patterns.append(f"{_SEPARATOR}{{0,12}}".join(words))
        else:
            # Joined numbers are another number: 10.0.0.1 is not 10001.
            fewest = int(parts[index - 1][-1].isdigit() and parts[index + 1][0].isdigit())
            patterns.append(f"{_SEPARATOR}{{{fewest},{4 * len(part) + 8}}}")
    return "".join(patterns)


def _spellings(character: str) -> str:
    """Return a pattern for a character: as it is, escaped for JSON once or more, or escaped for a URL."""
    if character.isascii() and character.isalnum():
        return character.lower()
    found = [re.escape(character), re.escape(character.casefold())]
    for case in (character, character.lower(), character.upper()):
        found.append(re.escape(json.dumps(case)[1:-1]).replace("\\\\", r"\\{1,8}"))
        found.append("".join(f"%{byte:02x}" for byte in case.encode(errors="replace")))
    return f"(?:{'|'.join(dict.fromkeys(found))})"
