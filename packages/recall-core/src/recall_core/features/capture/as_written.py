"""Warning of what a rule that was stored as written does not do, although a prompt's would."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from recall_core.base.memory import Change
    from recall_core.store.reader import Store

# The write lock is held, and the classifier is slow to load. It is spared for a rule with none of these.
_WORTH_READING = r"(?i)\b(?:its?|the(?:m|y|ir|re|se)|this|that|those)\b|pro[gjy]e|repo|code ?base|[^ -~]"


def warnings_about(store: Store, changes: Sequence[Change]) -> Iterator[str]:
    """Yield a line for each fault in the words that the user has just stored or edited."""
    written = {
        change.memory_id: change.action
        for change in changes
        if change.actor == "user"
        and (
            change.action in ("created", "proposed")
            or (change.action == "edited" and "text" in change.before)
        )
    }
    for rule in store.with_ids(list(written)) if written else ():
        # One that has a quote was learned from a prompt.
        if rule.is_fact or (rule.quote and written[rule.id] != "edited"):
            continue
        if not re.search(_WORTH_READING, rule.text):
            continue
        from recall_core.features.capture.classifier import has_loose_pronoun, names_all_projects

        if rule.project_id and names_all_projects(rule.text):
            yield (
                f"Rule {rule.short_id} speaks of all projects, but holds only in one. "
                f"To widen it: recall edit {rule.short_id} --global"
            )
        if has_loose_pronoun(rule.text):
            yield (
                f"Rule {rule.short_id} refers to something that it does not name, and a later session "
                f"will not know what. To reword it: recall edit {rule.short_id}"
            )
