"""The entries that stand for lines of rule files. One whose line has gone is lapsed, and stops no agent."""

from __future__ import annotations

from collections.abc import Sequence

from recall_team.entries import Entry


def lapsed(entries: Sequence[Entry], worktree: str) -> list[Entry]:
    """Return the entries whose words the checkout's copy of their source does not have."""
    written: dict[str, set[str]] = {}
    for source in {each.source for each in entries if each.source}:
        from recall_core import rules_still_in  # it loads the Markdown parser

        written[source] = rules_still_in(
            worktree, source, [each.text for each in entries if each.source == source]
        )
    return [each for each in entries if each.source and each.text not in written[each.source]]
