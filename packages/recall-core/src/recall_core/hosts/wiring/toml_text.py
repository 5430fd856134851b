"""Changing a TOML document's value while keeping the order and formatting of all that stays the same."""

from __future__ import annotations

import contextlib
import re
import tomllib
from collections.abc import Iterator
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from recall_core.base.errors import RecallError
from recall_core.hosts.wiring.documents import Document, find


def rewrite(text: str, value: Document) -> str:
    """Return `text`, which must be valid TOML, changed to hold `value`.

    tomlkit is tried last: it can put a table where later keys fall into it, and drops comments after one.
    """
    for attempt in (_with_tables_appended, _with_tables_cut, _with_tomlkit):
        with contextlib.suppress(tomllib.TOMLDecodeError, TOMLKitError):
            result = attempt(text, value)
            if tomllib.loads(result) == value:
                return re.sub(r"\r?\n", "\r\n", result) if "\r\n" in text else result
    raise RecallError("Its layout cannot be changed safely; write its tables with [headers].")


def _with_tables_appended(text: str, value: Document) -> str:
    gap = ""
    if text.strip():
        gap = "\n" if text.endswith("\n") else "\n\n"
    return text + gap + tomlkit.dumps(_added(tomllib.loads(text), value))


def _added(old: Document, new: Document) -> dict[str, Any]:
    return {
        key: _added(old[key], item) if isinstance(old.get(key), dict) and isinstance(item, dict) else item
        for key, item in new.items()
        if old.get(key) != item
    }


def _with_tables_cut(text: str, value: Document) -> str:
    return "".join(_lines_to_keep(text, value))


def _lines_to_keep(text: str, value: Document) -> Iterator[str]:
    is_cut = False
    for line in text.splitlines(keepends=True):
        if header := re.match(r"\s*\[([\w.-]+)\]", line):
            is_cut = find(value, *header[1].split(".")) is None
        elif line.lstrip().startswith("["):
            is_cut = False
        if not is_cut or line.lstrip().startswith("#"):
            yield line


def _with_tomlkit(text: str, value: Document) -> str:
    document = tomlkit.parse(text)
    _update_table(document, tomllib.loads(text), value)
    return tomlkit.dumps(document)


def _update_table(table: Document, old: Document, new: Document) -> None:
    for key in old.keys() - new.keys():
        del table[key]
    for key, item in new.items():
        if isinstance(old.get(key), dict) and isinstance(item, dict):
            _update_table(table[key], old[key], item)
        elif old.get(key) != item:
            table[key] = item
