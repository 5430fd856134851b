"""Redaction through JSON-like data, where a key is context for its value."""

from collections.abc import Sequence
from typing import Any

from recall_core.redaction.assignments import is_secret_field
from recall_core.redaction.commands import find_in_line
from recall_core.redaction.scanner import PLACEHOLDER, replace_spans
from recall_core.redaction.text import redact

_MAX_DEPTH = 50
_STRUCTURED_HEADERS = ("authorization", "cookie")


def redact_data(value: Any) -> Any:
    """Return a copy with every string redacted, keys included. Values of other types are unchanged.

    Anything nested more than 50 deep is replaced. Keys that redact to the same text collapse into the last.
    """
    return _walk(value, "", 0)


def _walk(value: Any, name: str, depth: int) -> Any:
    """Redact a value that is stored under `name`."""
    if isinstance(value, str):
        return _redact_field(name, value)
    if not isinstance(value, dict | list | tuple):
        return value
    if depth >= _MAX_DEPTH:
        return PLACEHOLDER
    if isinstance(value, dict):
        return {
            _redact_key(key, depth + 1): _walk(item, _field_name(key, value, name), depth + 1)
            for key, item in value.items()
        }
    # In a list of arguments, `--token` names the item after it.
    items = [
        _walk(item, _flag_name(previous) or name, depth + 1)
        for previous, item in zip((None, *value), _redact_command(value), strict=False)
    ]
    return items if isinstance(value, list) else tuple(items)


def _redact_command(items: Sequence[Any]) -> Sequence[Any]:
    """Redact a list of strings that has an option as the command that it is: `["mysql", "-pX"]`."""
    if not all(isinstance(item, str) for item in items) or not any(item[:1] == "-" for item in items[1:]):
        return items
    line = " ".join(items)
    spans = list(find_in_line(line, line.lower()))
    redacted, start = [], 0
    for item in items:
        end = start + len(item)
        inside = [(first - start, last - start) for first, last in spans if start <= first < end]
        redacted.append(replace_spans(item, inside))
        start = end + 1
    return redacted


def _redact_key(key: Any, depth: int) -> Any:
    # No credential that is known by its shape alone is this short, which spares most keys a search.
    is_short_name = isinstance(key, str) and len(key) < 12 and key.isidentifier()
    return key if is_short_name else _walk(key, "", depth)


def _field_name(key: object, record: dict[Any, Any], record_name: str) -> str:
    """Return the name that a value is stored under.

    That is its key, or the N of `{"name": N, "value": ...}` or of `N: {"value": ...}`.
    """
    name = key
    if key in ("value", "Value"):
        labels = (record[label] for label in ("name", "Name", "key", "Key") if label in record)
        name = next(labels, record_name)
    return name if isinstance(name, str) else ""


def _flag_name(argument: object) -> str:
    """Return the argument if it is a long option without a value, and otherwise an empty string."""
    is_flag = isinstance(argument, str) and argument.startswith("--") and "=" not in argument
    return str(argument) if is_flag else ""


def _redact_field(name: str, value: str) -> str:
    for header in _STRUCTURED_HEADERS:
        if name.lower().endswith(header):
            return redact(f"{header}: {value}").removeprefix(f"{header}: ")
    return PLACEHOLDER if is_secret_field(name, value) else redact(value)
