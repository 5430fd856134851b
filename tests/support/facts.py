"""Stating and asking about facts in process."""

import json

from recall_core import Draft, Recall
from recall_core.contexts import tool_calls

#: Withholds each memory whose text is a line of the worktree's `stale` file.
WITHHOLDER = """
from pathlib import Path

@hookimpl
def withhold(memories, project):
    file = Path(project.worktree, "stale")
    return [m.id for m in memories if file.exists() and m.text in file.read_text().splitlines()]
"""


def fact(value, subject="api", predicate="database", origin="user", **fields):
    text = fields.pop("text", f"The {predicate} of {subject} is {value}")
    return Draft(text=text, subject=subject, predicate=predicate, object=value, origin=origin, **fields)


def handle(sandbox):
    return Recall(sandbox.env, folder=sandbox.project)


def ask_for_text(recall, tool, **arguments):
    return tool_calls.call(recall, recall.context_tools[tool], arguments)


def ask(recall, tool="memory.recall", **arguments):
    return json.loads(ask_for_text(recall, tool, **arguments))


def applied(held, reply):
    """What a client holds after a reply: each id's list and item."""
    kept = {} if reply["full"] else {key: value for key, value in held.items() if key not in reply["drop"]}
    lists = ("facts", "proposals", "stable", "recent")
    return kept | {item["id"]: (name, item) for name in lists for item in reply.get(name, ())}
