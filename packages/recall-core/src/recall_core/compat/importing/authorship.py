"""Who wrote a row, and whether it must wait for review. Only the user's own words become the user's rule."""

import re

from recall_core.base.memory import Origin
from recall_core.base.text import one_line
from recall_core.compat.importing.source import Row
from recall_core.compat.importing.values import BEFORE_COMPACTION, Value, is_stock_advice
from recall_core.language.negation import is_negative

_ORIGINS: dict[str, Origin] = {"user": "user", "tool": "observed"}
# All that may be missing from the start of a correction without changing it.
_OPENING = re.compile(r"\W*(?:(?:no|nope|wrong)\s*[,:;-]\W*|(?:actually|please|always|and|also)\b\W*)*")


def origin_of(row: Row) -> Origin:
    if row.origin:
        return _ORIGINS.get(row.origin, "agent")
    # Go by the key, since an agent could put anything in `value.source`.
    if row.key.startswith(("hook_failure", "promoted_")):
        return "observed"
    return "user" if row.key.startswith(("cli_", "hook_")) else "agent"


def doubt_about(row: Row, value: Value, *, has_review: bool) -> str | None:
    """Return why the row must wait for review, or None.

    `has_review` says that the source is from a version that holds rules for review itself.
    """
    if row.approved_at:
        return None
    if row.key.startswith("promoted_") and is_stock_advice(value.text):
        return "it is stock advice from claude-recall"
    if row.type == "failure":
        return None
    is_captured = row.key.startswith("hook_") or value.fields.get("source") == "hook-auto-capture"
    if (is_captured or row.type == "correction-pattern") and _may_be_inverted(row, value):
        return 'claude-recall may have cut a word such as "don\'t" from its start'
    if value.text.startswith(BEFORE_COMPACTION) and row.origin != "user":
        return "claude-recall took it from a transcript, so the words may not be yours"
    if has_review and row.origin != "user" and not row.confirmed_at:
        return "claude-recall was holding it for review"
    return None


def _may_be_inverted(row: Row, value: Value) -> bool:
    """True if the stored text may have lost a negation that the user said.

    claude-recall keeps only what follows its trigger, so "Don't ever commit .env" became "commit .env".
    """
    is_correction = row.type.startswith("correction")
    if not row.source_excerpt:
        return is_correction
    said = " ".join(row.source_excerpt.lower().split())
    kept = one_line(value.text.removeprefix(BEFORE_COMPACTION)).lower().rstrip(".")
    before, found, _ = said.partition(kept) if kept else ("", "", "")
    if not found:  # a model worded it
        return is_negative(said) != is_negative(kept)
    cut = re.split(r"[.!?] ", before)[-1]
    return not _OPENING.fullmatch(cut) if is_correction else is_negative(cut)
