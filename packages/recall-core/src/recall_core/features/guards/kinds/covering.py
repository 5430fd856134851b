"""Comparing two guards by how much they stop."""

from __future__ import annotations

from collections.abc import Iterable

from recall_core.base.guard import Guard
from recall_core.features.guards.kinds.source import is_document

# A call must match any one of each of the first group, and every one of the second.
_ALTERNATIVES = ("programs", "paths", "fed_by", "access", "look_in", "parts")
_CONDITIONS = ("flags", "arguments", "unless", "except_paths")
_TEXTS = ("patterns", "regexes", "required")
_COMPARED = {
    *_ALTERNATIVES,
    *_CONDITIONS,
    *_TEXTS,
    "subcommand",
    "tools",
    "ignore_case",
    "before",
    "needs",
    "must",
    "asks",
}


def covers(broad: Guard, narrow: Guard) -> bool:
    """True if `broad` plainly stops all that `narrow` does."""
    if any(getattr(broad, name) != getattr(narrow, name) for name in set(Guard.field_names) - _COMPARED):
        return False
    return (
        (narrow.asks or not broad.asks)
        and all(_is_among(getattr(narrow, name), getattr(broad, name)) for name in _ALTERNATIVES)
        and all(set(getattr(broad, name)) <= set(getattr(narrow, name)) for name in _CONDITIONS)
        and _covers_names(broad, narrow)
        and _covers_texts(broad, narrow)
        and _covers_check(broad, narrow)
    )


def _covers_names(broad: Guard, narrow: Guard) -> bool:
    has_subcommand = len(broad.subcommand) <= len(narrow.subcommand) and all(
        _is_among([word], [allowed])
        for word, allowed in zip(narrow.subcommand, broad.subcommand, strict=False)
    )
    # In a pattern with spaces, `|` separates words and not whole names.
    names = [each for each in broad.tools if " " not in each]
    return has_subcommand and all(
        each in broad.tools or (bool(names) and _is_among([each], names)) for each in narrow.tools
    )


def _covers_texts(broad: Guard, narrow: Guard) -> bool:
    if broad.kind == "path" and not (broad.regexes or broad.required):  # it stops a file of any name
        return True
    if broad.kind == "path" and not (narrow.regexes or narrow.required):
        return False
    if broad.ignore_case != narrow.ignore_case:
        # Ignoring case forbids more, but it also accepts more as the required text or as an excuse.
        is_weaker = (
            (narrow.required or broad.unless) if broad.ignore_case else (narrow.patterns or narrow.regexes)
        )
        if is_weaker:
            return False
    return all(set(getattr(narrow, name)) <= set(getattr(broad, name)) for name in _TEXTS)


def _covers_check(broad: Guard, narrow: Guard) -> bool:
    """True if `broad` holds back each call that `narrow` does, and is no easier to satisfy."""
    if not narrow.needs:
        return True
    # Without `paths`, a change to a document calls for no check.
    loses_documents = not broad.paths and any(map(is_document, _alternatives(narrow.paths)))
    return (
        bool(broad.needs)
        and not loses_documents
        and all(any(covers(each, call) for each in broad.before) for call in narrow.before)
        and all(any(covers(each, need) for each in narrow.needs) for need in broad.needs)
        and ("pass" in broad.must or set(narrow.must) <= set(broad.must))
    )


def _is_among(patterns: Iterable[str], allowed: Iterable[str]) -> bool:
    """True if each alternative of `patterns` is allowed. An empty field sets no limit."""
    ours, theirs = _alternatives(patterns), _alternatives(allowed)
    return not theirs or (bool(ours) and ours <= theirs)


def _alternatives(patterns: Iterable[str]) -> set[str]:
    return {word for each in patterns for word in each.split("|")}
