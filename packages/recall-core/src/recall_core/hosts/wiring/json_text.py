"""Changing a JSON document's value while keeping the formatting of every part that stays the same."""

from __future__ import annotations

import json
import re
from collections import deque
from typing import Any, NamedTuple

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"\s*")
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|(//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z))')
_STRING_OR_LAST_COMMA = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|[\[{]\s*+,|(,)(?=\s*+[]}])')


class _Style(NamedTuple):
    #: None for a document on one line.
    indent: str | None
    newline: str


class _Member(NamedTuple):
    """An array's item or an object's pair, as written. The space around it may hold comments."""

    space_before: str
    key: str | None
    key_text: str
    source: str
    value: Any
    space_after: str = ""


def without_comments(text: str) -> str:
    """Return the text with spaces in place of its comments, so that all else keeps its position."""
    if "//" not in text and "/*" not in text:
        return text
    return _STRING_OR_COMMENT.sub(lambda found: re.sub(r"\S", " ", found[1]) if found[1] else found[0], text)


def as_strict(text: str) -> str:
    """Return JSONC as JSON, with spaces in place of its comments and trailing commas."""
    return _STRING_OR_LAST_COMMA.sub(lambda found: " " if found[1] else found[0], without_comments(text))


def rewrite(text: str, value: Any) -> str:
    """Return `text`, which is valid JSONC, changed to hold `value`. Comments and trailing commas stay."""
    bare = as_strict(text)
    start = _skip_space(bare, 0)
    old, end = _DECODER.raw_decode(bare, start)
    indent = _indent_of(bare[start:end]) if old else "  "
    style = _Style(indent, "\r\n" if "\r\n" in text else "\n")
    return text[:start] + _rewrite_value(text[start:end], old, value, style, margin="") + text[end:]


def _indent_of(source: str) -> str | None:
    found = re.search(r"\n([ \t]*)\S", source)
    return found[1] if found else None


def _rewrite_value(source: str, old: Any, new: Any, style: _Style, margin: str) -> str:
    if old == new:
        return source
    is_alike = type(old) is type(new) and isinstance(new, dict | list)
    if not is_alike:
        return _after(_comments_in(source, "", style), "", style) + _dump(new, style, margin)
    if not (old and new) and without_comments(source) == source:
        return _dump(new, style, margin)
    members, last_comma, closing = _members(source)
    space_before = _space_for_new(members, style, margin)
    _, is_multiline, margin = space_before.rpartition("\n")
    style = style if is_multiline else style._replace(indent=None)
    written: list[str] = []
    waiting, comments = deque(members), ""
    pairs = _pair_keys(members, new) if isinstance(new, dict) else _pair_items(members, new)
    for key, member, value in pairs:
        if member:
            while (passed := waiting.popleft()) is not member:
                comments = _with_comments_of(passed, comments, style)
            rewritten = _rewrite_value(member.source, member.value, value, style, margin)
            space, body = member.space_before, member.key_text + rewritten + member.space_after
        else:
            if not waiting:  # A comment after the last member stays beside it.
                comments, closing = closing.rstrip(), closing[len(closing.rstrip()) :]
            key_text = "" if key is None else f"{json.dumps(key, ensure_ascii=False)}: "
            space, body = space_before, key_text + _dump(value, style, margin)
        if members and not written and not (space + members[0].space_before).strip():
            space = members[0].space_before
        written.append(_after(comments, space, style) + body)
        comments = ""
    for passed in waiting:
        comments = _with_comments_of(passed, comments, style)
    inside = ",".join(written) + last_comma if written else ""
    return source[0] + inside + _after(comments, closing, style) + source[-1]


def _space_for_new(members: list[_Member], style: _Style, margin: str) -> str:
    """Return the space to put before a new member: that of the last, without its comments."""
    if not members:
        return style.newline + margin + (style.indent or "")
    last = members[-1].space_before
    space = last[len(last.rstrip()) :]
    return space if "\n" in space or len(members) > 1 else " "


def _with_comments_of(removed: _Member, comments: str, style: _Style) -> str:
    """Add the comments in and around a member that goes to those that wait for a new place."""
    if before := removed.space_before.rstrip():
        comments = _after(comments, before, style)
    return _comments_in(removed.key_text + removed.source + removed.space_after, comments, style)


def _comments_in(source: str, earlier: str, style: _Style) -> str:
    """Return the earlier comments, followed by those in `source`."""
    return style.newline.join(filter(None, [earlier, *_STRING_OR_COMMENT.findall(source)]))


def _after(comments: str, space: str, style: _Style) -> str:
    """Put comments before some space, and end their line, or they would swallow what follows."""
    needs_newline = comments and not re.match(r"[ \t]*\r?\n", space)
    return comments + (style.newline if needs_newline else "") + space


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
    unused = deque(members)
    pairs: list[tuple[str | None, _Member | None, Any]] = []
    for value in new:
        member = next((each for each in unused if each.value == value), None)
        if member is None and unused and unused[0].value not in new:
            member = unused[0]  # changed in place
        while member and unused.popleft() is not member:
            pass  # those before it were removed
        pairs.append((None, member, value))
    return pairs


def _members(source: str) -> tuple[list[_Member], str, str]:
    """Split an object or array into its members, a trailing comma if any, and the space before its end."""
    with_commas, bare = without_comments(source), as_strict(source)
    closing = len(with_commas[:-1].rstrip())
    members, position = [], 1
    while position < closing:
        key_start = value_start = _skip_space(bare, position)
        key = None
        if source[0] == "{":
            key, key_end = _DECODER.raw_decode(bare, key_start)
            value_start = _skip_space(bare, _skip_space(bare, key_end) + 1)
        value, value_end = _DECODER.raw_decode(bare, value_start)
        separator = min(_skip_space(with_commas, value_end), closing)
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
    return members, "," if source[closing - 1] == "," else "", source[closing:-1]


def _dump(value: Any, style: _Style, margin: str) -> str:
    return json.dumps(value, indent=style.indent, ensure_ascii=False).replace("\n", style.newline + margin)


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position
