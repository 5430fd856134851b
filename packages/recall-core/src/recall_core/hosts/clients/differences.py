"""Describing a change to a config file without quoting the file, which may hold other tools' secrets."""

from __future__ import annotations

import json
import tomllib
from collections.abc import Iterator
from typing import Any

from recall_core.base.text import decode_text
from recall_core.hosts.wiring.json_text import as_strict
from recall_core.hosts.wiring.plan import Step

Difference = dict[str, Any]

_ABSENT = object()


def differences(step: Step, *, with_values: bool) -> list[Difference]:
    """List the changes. Each has an `op`, a JSON Pointer as `path`, and perhaps the new `value`."""
    parse = tomllib.loads if step.path.suffix == ".toml" else _parse_json
    texts = (decode_text(each or b"", "replace").strip() for each in (step.before, step.after))
    try:
        before, after = (parse(text) if text else {} for text in texts)
    except ValueError:  # a skill, or git's excludes
        return []
    found = _between(before, after, "")
    return [each if with_values else {"op": each["op"], "path": each["path"]} for each in found]


def _parse_json(text: str) -> Any:
    return json.loads(as_strict(text))


def _between(old: Any, new: Any, path: str) -> Iterator[Difference]:
    if old == new or old is new:  # NaN equals nothing
        return
    if _are_tables(old, new):
        old, new = (each if each is not _ABSENT else {} for each in (old, new))
        for key in {**old, **new}:
            escaped = key.replace("~", "~0").replace("/", "~1")
            yield from _between(old.get(key, _ABSENT), new.get(key, _ABSENT), f"{path}/{escaped}")
    elif new is _ABSENT:
        yield {"op": "remove", "path": path}
    elif isinstance(old, list) and isinstance(new, list):
        yield from _between_lists(old, new, path)
    else:
        yield {"op": "add" if old is _ABSENT else "replace", "path": path, "value": new}


def _are_tables(old: Any, new: Any) -> bool:
    """True if the two should be compared key by key.

    A table that is added or removed counts only if it holds nothing but tables.
    """
    if old is _ABSENT or new is _ABSENT:
        table = new if old is _ABSENT else old
        return isinstance(table, dict) and {type(each) for each in table.values()} == {dict}
    return isinstance(old, dict) and isinstance(new, dict)


def _between_lists(old: list[Any], new: list[Any], path: str) -> Iterator[Difference]:
    """Yield the items that were added, changed or removed. An item that only moves is not shown."""
    gone = [(index, item) for index, item in enumerate(old) if item not in new]
    for index, item in enumerate(new):
        if item not in old:
            yield from _between(gone.pop(0)[1] if gone else _ABSENT, item, f"{path}/{index}")
    for index, _ in gone:
        yield {"op": "remove", "path": f"{path}/{index}"}
