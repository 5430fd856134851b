"""Changing a JSON document's value while keeping the formatting of every part that stays the same."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"\s*")


class _Style(NamedTuple):
    #: None for a document on one line.
    indent: str | None
    newline: str


class _Member(NamedTuple):
    """An array's item or an object's pair, as written."""

    space_before: str
    key: str | None
    key_text: str
    source: str
    value: Any
    space_after: str = ""


def rewrite(text: str, value: Any) -> str:
    """Return `text`, which must be valid JSON, changed to hold `value`."""
    start = _skip_space(text, 0)
    old, end = _DECODER.raw_decode(text, start)
    indent = _indent_of(text[start:end]) if old else "  "
    style = _Style(indent, "\r\n" if "\r\n" in text else "\n")
    return text[:start] + _rewrite_value(text[start:end], old, value, style, margin="") + text[end:]


def _indent_of(source: str) -> str | None:
    found = re.search(r"\n([ \t]*)\S", source)
    return found[1] if found else None


def _rewrite_value(source: str, old: Any, new: Any, style: _Style, margin: str) -> str:
    if old == new:
        return source
    if not (old and new and type(old) is type(new) and isinstance(new, dict | list)):
        return _dump(new, style, margin)
    members = _members(source)
    last = members[-1]
    _, is_multiline, margin = last.space_before.rpartition("\n")
    style = style if is_multiline else style._replace(indent=None)
    space_before = last.space_before if is_multiline or len(members) > 1 else " "
    written = []
    pairs = _pair_keys(members, new) if isinstance(new, dict) else _pair_items(members, new)
    for key, member, value in pairs:
        if member:
            body = member.key_text + _rewrite_value(member.source, member.value, value, style, margin)
            written.append((member.space_before, body + ("" if member is last else member.space_after)))
        else:
            key_text = "" if key is None else f"{json.dumps(key, ensure_ascii=False)}: "
            written.append((space_before, key_text + _dump(value, style, margin)))
    written[0] = (members[0].space_before, written[0][1])
    return source[0] + ",".join(space + body for space, body in written) + last.space_after + source[-1]


def _pair_keys(members: list[_Member], new: dict[str, Any]) -> list[tuple[str | None, _Member | None, Any]]:
    """Match each new key and value with the member that held it, or with None if it is new."""
    by_key = {member.key: member for member in members}  # of a repeated key, the last counts
    pairs: list[tuple[str | None, _Member | None, Any]] = [
        (member.key, member, new[member.key] if by_key[member.key] is member else member.value)
        for member in members
        if member.key is not None and member.key in new
    ]
    return pairs + [(key, None, value) for key, value in new.items() if key not in by_key]


def _pair_items(members: list[_Member], new: list[Any]) -> list[tuple[str | None, _Member | None, Any]]:
    """Match each new item with the member that held it, or with None if it is new."""
    unused = list(members)
    pairs: list[tuple[str | None, _Member | None, Any]] = []
    for value in new:
        member = next((each for each in unused if each.value == value), None)
        if member is None and unused and unused[0].value not in new:
            member = unused[0]  # changed in place
        if member:
            del unused[: unused.index(member) + 1]
        pairs.append((None, member, value))
    return pairs


def _members(source: str) -> list[_Member]:
    """Split the source of an object or array, which must not be empty, into its members."""
    members, position = [], 1
    while position < len(source):
        key_start = value_start = _skip_space(source, position)
        key = None
        if source[0] == "{":
            key, key_end = _DECODER.raw_decode(source, key_start)
            value_start = _skip_space(source, _skip_space(source, key_end) + 1)
        value, value_end = _DECODER.raw_decode(source, value_start)
        separator = _skip_space(source, value_end)
        members.append(
            _Member(
                space_before=source[position:key_start],
                key=key,
                key_text=source[key_start:value_start],
                source=source[value_start:value_end],
                value=value,
                space_after=source[value_end:separator],
            )
        )
        position = separator + 1
    return members


def _dump(value: Any, style: _Style, margin: str) -> str:
    return json.dumps(value, indent=style.indent, ensure_ascii=False).replace("\n", style.newline + margin)


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position
