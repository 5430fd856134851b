"""Rules as Markdown, ready to paste into a file such as AGENTS.md."""

import re
from collections.abc import Sequence

from recall_core.base.memory import Memory
from recall_core.base.text import one_line, without_invisible
from recall_core.memories import scopes
from recall_core.rule_files.export_format import FIX_LABEL, HEADINGS, TITLE, UNIVERSAL_TITLE
from recall_core.store import projects
from recall_core.store.reader import Store


def as_markdown(store: Store, rules: Sequence[Memory], *, by_project: bool) -> str:
    """Return the rules under a heading for each scope, the universal ones last."""
    roots = {stored.id: stored.root for stored in projects.every(store)}
    sections: dict[str, list[Memory]] = {}
    for rule in sorted(
        (each for each in rules if not each.has_expired), key=lambda rule: rule.project_id is None
    ):
        if rule.project_id is None:
            title = UNIVERSAL_TITLE
        else:
            title = f"{TITLE}: {one_line(roots[rule.project_id])}" if by_project else TITLE
        sections.setdefault(title, []).append(rule)
    blocks = []
    for title, memories in (sections or {TITLE: []}).items():
        blocks.append(f"## {title}")
        for kind, heading in HEADINGS.items():
            if items := [_item(memory) for memory in memories if memory.type == kind]:
                blocks += [f"### {heading}", "\n".join(items)]
    return "\n\n".join(blocks) + "\n"


def _item(memory: Memory) -> str:
    text = scopes.spelled_out(memory)
    words = f"{text}\n{FIX_LABEL}{memory.fix}" if memory.fix else text
    return "- " + re.sub(r"\n(?=.)", "\n  ", without_invisible(words))
