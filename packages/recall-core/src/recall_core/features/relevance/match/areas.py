"""The part of a repository that a rule is about, such as one service, and the index keys that keep it apart.

A rule with an area is indexed as `area>key`. So the rules of other services are not even read, however many
words they share with a call. It is also indexed under a stand-in, for a call that is in no particular area.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise

from recall_core.base.text import vocabulary
from recall_core.features.relevance.match.keys import MAX_NAME_LENGTH, key_of
from recall_core.language.words import words_of

#: How a rule names its area. Each is a role among its triggers, and the stand-in for such areas in the index.
BY_SCOPE, BY_PATH, BY_NAME = "#scope", "#path", "#name"

#: Each folder in one of these is a part of its own. Libraries are also used from the other parts.
APPLICATIONS = vocabulary("services microservices apps cmd")
LIBRARIES = vocabulary("packages libs crates modules")

#: Before "service", these name no particular one.
NOT_NAMES = vocabulary("new each every any other another same whole one which")

_NAMING_PLACES = frozenset(("prompt", "argument", "subcommand", "file name"))


def area_named(name: str) -> str:
    """Return the same for the folder `user-profiles` as for the words "user profile"."""
    return " ".join(map(key_of, words_of(name[:MAX_NAME_LENGTH])))


def within(area: str, key: str = "") -> str:
    """Return a key as it is indexed for an area. Without one, return the mark that the area has rules."""
    return f"{area}>{key}"


def part_in(folders: Sequence[str]) -> tuple[str, str] | None:
    """Return the first two folders that are like `services/billing`."""
    return next((pair for pair in pairwise(folders) if pair[0] in APPLICATIONS or pair[0] in LIBRARIES), None)


def around(
    paths: Iterable[Sequence[str]], cues: Mapping[str, str], *, changes_files: bool, any_folder: bool
) -> dict[str, Collection[str]]:
    """Map the areas whose rules may bear on an event to the keys to try there. A path is a list of names."""
    lowered = [[name.lower() for name in path] for path in paths]
    is_in_part = any(part_in([name for name in path if "." not in name]) for path in lowered)
    areas = [area_named(name) for name in dict.fromkeys(name for path in lowered for name in path)]
    words = [key for key, place in cues.items() if place in _NAMING_PLACES and key[0].isalnum()]
    services = [name for key in words if cues[key] == "prompt" and (name := _service_in(key))]
    # Beside a path such as `services/billing`, "users" is only a word, though a service has that name.
    names_part = any(part_in(key.split("/")) for key in cues if key[0] == "/" and "." not in key)
    areas += services if names_part else words
    found: dict[str, Collection[str]] = dict.fromkeys([*areas, BY_SCOPE] if any_folder else areas, cues)
    if not (is_in_part or services):
        # A rule about a folder may also name a file elsewhere: "change openapi.yaml instead".
        found |= {BY_NAME: cues, BY_PATH: [key for key in cues if key[0] == "/"] if changes_files else cues}
    return found


def _service_in(key: str) -> str:
    """Return the name in the key of a phrase such as "billing service", or ""."""
    name, _, noun = key.partition(" ")
    return name if noun == key_of("service") and name not in map(key_of, NOT_NAMES) else ""
