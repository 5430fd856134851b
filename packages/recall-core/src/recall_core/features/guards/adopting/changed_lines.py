"""Telling a changed line from a new one: it stands where a stored rule stood, and reads much like it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from recall_core.base.memory import Memory
from recall_core.features.guards.followed.lines import Line
from recall_core.features.guards.followed.tables import Reading

MIN_LIKENESS = 0.4
#: Where a long stretch has changed, a line is compared only with this many on either side of its place.
NEIGHBOURS = 5
MAX_COMPARED_LENGTH = 300


def earlier_versions(
    before: Reading, now: Mapping[str, Sequence[Line]], stored: Mapping[str, Memory], known: Collection[str]
) -> dict[str, Memory]:
    """Return, by the fingerprint of each changed line, the rule that it was. A `known` line is no change."""
    found: dict[str, Memory] = {}
    for path in before.checksums:
        old = _in_order(
            {key: [at for file, at in each if file == path] for key, each in before.places.items()}
        )
        new = _in_order({key: [it.rule.line for it in each if it.path == path] for key, each in now.items()})
        for tag, old_start, old_end, start, end in SequenceMatcher(None, old, new, False).get_opcodes():
            if tag == "replace":
                gone = [stored[key] for key in old[old_start:old_end] if key in stored and key not in now]
                added = {key: now[key][0].rule.text for key in new[start:end] if key not in known}
                found = dict(_pairs(gone, added)) | found
    return found


def _in_order(line_numbers: Mapping[str, Sequence[int]]) -> list[str]:
    return sorted(filter(line_numbers.get, line_numbers), key=lambda key: line_numbers[key][0])


def _pairs(gone: Sequence[Memory], added: Mapping[str, str]) -> Iterator[tuple[str, Memory]]:
    """Pair added texts with rules that are gone, each at most once, the most alike first."""
    keys, scored = list(added), []
    for place, rule in enumerate(gone):
        middle = place * len(keys) // len(gone)
        near = (
            keys if len(gone) <= NEIGHBOURS else keys[max(middle - NEIGHBOURS, 0) : middle + NEIGHBOURS + 1]
        )
        scored += [(_likeness(rule.text, added[key]), place, key) for key in near]
    taken: set[int | str] = set()
    for likeness, place, key in sorted(scored, key=lambda each: -each[0]):
        if likeness >= MIN_LIKENESS and taken.isdisjoint((place, key)):
            taken.update((place, key))
            yield key, gone[place]


def _likeness(first: str, second: str) -> float:
    one, other = (text[-MAX_COMPARED_LENGTH:].lower() for text in (first, second))
    return SequenceMatcher(None, one, other, False).ratio()
