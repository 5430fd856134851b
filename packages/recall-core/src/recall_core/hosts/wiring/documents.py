"""Changing one part of a parsed config file, and leaving no empty sections behind."""

from collections.abc import MutableMapping, Sequence
from typing import Any

from recall_core.base.errors import RecallError

Document = MutableMapping[str, Any]


def section(document: Document, *path: str) -> Document:
    """Return the object at that path of keys, creating it if it is missing."""
    for key in path:
        if document.get(key) is None:
            document[key] = {}
        document = document[key]
        if not isinstance(document, MutableMapping):
            raise RecallError(f'"{key}" should be an object.')
    return document


def array(document: Document, *path: str) -> list[Any]:
    """Return the array at that path of keys, creating it if it is missing."""
    parent, key = section(document, *path[:-1]), path[-1]
    if parent.get(key) is None:
        parent[key] = []
    if not isinstance(found := parent[key], list):
        raise RecallError(f'"{key}" should be an array.')
    return found


def find(document: Document, *path: str) -> Any:
    """Return the value at that path of keys, or None."""
    value: Any = document
    for key in path:
        value = value.get(key) if isinstance(value, MutableMapping) else None
    return value


def discard(document: Document, path: Sequence[str], items: Sequence[Any] | None = None) -> None:
    """Remove a key, or those items of the array there. Any section that this leaves empty is removed too."""
    key, *rest = path
    value = document.get(key)
    if rest:
        is_changed = bool(value) and isinstance(value, MutableMapping)
        if is_changed:
            discard(document[key], rest, items)
    elif items is None:
        document.pop(key, None)
        return
    else:
        is_changed = isinstance(value, list) and any(item in value for item in items)
        if is_changed:
            document[key][:] = [item for item in document[key] if item not in items]
    if is_changed and not document[key]:
        del document[key]
