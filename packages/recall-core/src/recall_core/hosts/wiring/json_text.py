"""Changing a JSON document's value while keeping the spelling of every part that stays the same."""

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

    lead: str
    key: str | None
    label: str
    source: str
    value: Any
    trail: str = ""


def rewrite(text: str, value: Any) -> str:
    """`text`, which must be valid JSON, changed to hold `value`."""
    start = _skip_space(text, 0)
    old, end = _DECODER.raw_decode(text, start)
    indent = re.search(r"\n([ \t]*)\S", text[start:end])
    style = _Style(indent[1] if indent and old else None if old else "  ", "\r\n" if "\r\n" in text else "\n")
    return text[:start] + _respell(text[start:end], old, value, style, margin="") + text[end:]


def _respell(source: str, old: Any, new: Any, style: _Style, margin: str) -> str:
    if old == new:
        return source
    if not (old and new and type(old) is type(new) and isinstance(new, dict | list)):
        return _dump(new, style, margin)
    members = _members(source)
    last = members[-1]
    _, is_multiline, margin = last.lead.rpartition("\n")
    style = style if is_multiline else style._replace(indent=None)
    lead = last.lead if is_multiline or len(members) > 1 else " "
    written = []
    for key, member, value in (
        _pair_keys(members, new) if isinstance(new, dict) else _pair_items(members, new)
    ):
        if member:
            body = member.label + _respell(member.source, member.value, value, style, margin)
            written.append((member.lead, body + ("" if member is last else member.trail)))
        else:
            label = "" if key is None else f"{json.dumps(key, ensure_ascii=False)}: "
            written.append((lead, label + _dump(value, style, margin)))
    written[0] = (members[0].lead, written[0][1])
    return source[0] + ",".join(space + body for space, body in written) + last.trail + source[-1]


def _pair_keys(members: list[_Member], new: dict[str, Any]) -> list[tuple[str | None, _Member | None, Any]]:
    live = {member.key: member for member in members}  # of a repeated key, the last counts
    pairs: list[tuple[str | None, _Member | None, Any]] = [
        (member.key, member, new[member.key] if live[member.key] is member else member.value)
        for member in members
        if member.key is not None and member.key in new
    ]
    return pairs + [(key, None, value) for key, value in new.items() if key not in live]


def _pair_items(members: list[_Member], new: list[Any]) -> list[tuple[str | None, _Member | None, Any]]:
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
    """Of an object or array that is not empty."""
    members, position = [], 1
    while position < len(source):
        label_start = value_start = _skip_space(source, position)
        key = None
        if source[0] == "{":
            key, key_end = _DECODER.raw_decode(source, label_start)
            value_start = _skip_space(source, _skip_space(source, key_end) + 1)
        value, value_end = _DECODER.raw_decode(source, value_start)
        separator = _skip_space(source, value_end)
        members.append(
            _Member(
                lead=source[position:label_start],
                key=key,
                label=source[label_start:value_start],
                source=source[value_start:value_end],
                value=value,
                trail=source[value_end:separator],
            )
        )
        position = separator + 1
    return members


def _dump(value: Any, style: _Style, margin: str) -> str:
    return json.dumps(value, indent=style.indent, ensure_ascii=False).replace("\n", style.newline + margin)


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position
