"""The readable parts of a row's `value`, in each of the shapes that claude-recall has written."""

import json
import re
from collections.abc import Mapping
from typing import Any

from recall_core.base.errors import RecallError
from recall_core.base.records import Record
from recall_core.features.transfer.fields import field_name

BEFORE_COMPACTION = "[PreCompact] "

_STOCK_ADVICE = re.compile(r"Check [a-z ,]+\.?")
_OBJECT_START = re.compile(r'\s*\{\s*"\w+"\s*:')
_TEXT_FIELDS = ("content", "raw", "value", "message", "title", "description")
_FAILURE_FIELDS = ("what_failed", "why_failed", "what_should_do")


class Value(Record):
    text: str
    fix: str | None = None
    #: What a failed command printed.
    error: str | None = None
    #: Every field of the value, under its normalised name.
    fields: Mapping[str, Any]
    #: It only logs that a tool was called.
    is_log: bool = False

    @property
    def rest(self) -> dict[str, Any]:
        """The fields that have no place of their own in a memory."""
        placed = (
            *_TEXT_FIELDS,
            *_FAILURE_FIELDS,
            "tool_input",
            "timestamp",
            "session_id",
            "preference_key",
            "type",
        )
        return {name: value for name, value in self.fields.items() if name not in placed}


def read_value(stored: Any) -> Value:
    """Read a row's value. The database and `migrate export` hold JSON text, and `export` parsed JSON."""
    value = _parsed(stored, '{"')
    if isinstance(value, str) and _OBJECT_START.match(value) and _parsed(value, "{") is value:
        raise RecallError("Its value is not valid JSON.")
    if not isinstance(value, dict):
        return Value(text=_as_text(value), fields={})
    fields = _with_normal_names(value)
    content = _parsed(fields.get("content"), "{")
    if isinstance(content, dict) and (inner := _with_normal_names(content)).keys() & {
        *_FAILURE_FIELDS,
        *_TEXT_FIELDS,
    }:
        fields = {name: each for name, each in fields.items() if name != "content"} | inner
    failed, error, advice = (_as_text(fields.get(name)) for name in _FAILURE_FIELDS)
    if failed:
        fix = None if is_stock_advice(advice) else advice.removeprefix("Fix: ")
        return Value(text=failed, fix=fix or None, error=error or None, fields=fields)
    if text := next(filter(None, (_as_text(fields.get(name)) for name in _TEXT_FIELDS)), advice):
        return Value(text=text, error=error or None, fields=fields)
    if tool := fields.get("tool_name"):
        given = fields.get("tool_input")
        target = (given.get("command") or given.get("file_path")) if isinstance(given, dict) else None
        return Value(text=f"Used {tool}: {target}" if target else f"Used {tool}", fields=fields, is_log=True)
    return Value(text="", fields=fields)


def is_stock_advice(text: str) -> bool:
    return bool(_STOCK_ADVICE.fullmatch(text))


def _parsed(value: Any, openings: str) -> Any:
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if not (isinstance(value, str) and value.lstrip().startswith(tuple(openings))):
        return None if value == "null" else value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        return value


def _with_normal_names(fields: dict[str, Any]) -> dict[str, Any]:
    return {field_name(name): value for name, value in fields.items()}


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    return "" if value in (None, [], {}) else json.dumps(value, ensure_ascii=False)
