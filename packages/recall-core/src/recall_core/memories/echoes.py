"""Recognising a rule of the user's that an agent hands back as it was shown it."""

import html
import re

from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.store.reader import Selection, Store
from recall_core.store.writer import wording_of

NEAREST_RULES = 20

_LABEL = re.compile(r"^(?:- )?\[[a-z-]+\](?:\(\S+\) —)? (?:\(all projects\) )?(?:\(only [^()]+\) )?")


def echoed_rule(store: Store, text: str, project: Project) -> Memory | None:
    """Return the user's rule that this text repeats, even if it was labelled, escaped or cut short."""
    said = wording_of(html.unescape(_LABEL.sub("", text.strip())))
    for rule in store.search(said, Selection(project=project, trusted_only=True, team=False), NEAREST_RULES):
        shown = wording_of(f"{rule.text} Fix: {rule.fix}" if rule.fix else rule.text)
        if said in (shown, wording_of(rule.text)) or (said.endswith("…") and shown.startswith(said[:-1])):
            return rule
    return None
