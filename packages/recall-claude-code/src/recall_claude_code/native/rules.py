"""Which memories may be written where Claude Code takes them for the user's word, and how."""

from __future__ import annotations

import re
from collections.abc import Iterator

from recall_core import Memory, Project, Recall, Selection, Store, TeamRules, Withholding, as_text

_BATCH = 64
_ACTED_ON = re.compile(
    r"""
      !(?=`) | (?<=```)!                # runs a command
    | \$(?=ARGUMENTS|\d|\{(?:CLAUDE|user_config))  # is replaced by a value
    | (?<![a-zA-Z0-9])@(?=\S)           # attaches a file
    | <(?=!--)                          # hides what follows, or passes for one of Recall's markers
    """,
    re.VERBOSE,
)


def trusted_rules(
    recall: Recall, store: Store, project: Project, withholding: Withholding
) -> Iterator[Memory]:
    """The active ones that the user typed or approved, the most important first.

    One with a scope is left to the hooks, since a file would be read in every folder, branch and week.
    So is one that gives way to a team's rule.
    """
    with recall.read() as reader:  # `store` may be a transaction, which does not see the checkout's file
        overruled = {rule.id for rule, _ in TeamRules(reader, project).overruled()}
    # With room for all, they go by type. By evidence, the files would change with each session, and would
    # lack the guarded rules, though they are read where no guard may be running.
    count = store.count(Selection(project=project))
    ids = [memory_id for memory_id, _ in store.by_priority(project, count) if memory_id not in overruled]
    for start in range(0, len(ids), _BATCH):
        batch = store.with_ids(ids[start : start + _BATCH])
        yield from withholding.removed_from(
            [m for m in batch if m.trusted and m.state == "active" and not m.scope]
        )


def wording(memory: Memory) -> str:
    """On one line."""
    return as_text(f"{memory.text} Fix: {memory.fix}" if memory.fix else memory.text)


def inert(line: str) -> str:
    """As character references, since Claude Code has no escape that holds for all of these."""
    return _ACTED_ON.sub(lambda found: f"&#{ord(found[0])};", line)
