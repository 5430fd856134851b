"""An agent's to-do list: reading it from a message, applying changes to it, and wording it."""

import re
from collections.abc import Iterable, Sequence

from recall_core.base.events import Task
from recall_core.base.text import shorten
from recall_core.memories.trust import looks_planted

MAX_TASKS = 200
MAX_TASK_LENGTH = 300
MAX_PART_LENGTH = 2000

_CHECKLIST_ITEM = re.compile(r"\s*(?:[-*+]|\d{1,3}[.)])\s+\[([ xX])\]\s+(\S.*)")
_ALL_DONE = re.compile(r"(?i)^\W*done\b|\b(?:all|both|everything)\b[^.\n]{0,30}\b(?:done|complete|finished)")
_SOME_LEFT = re.compile(r"(?i)\b(?:remain\w*|next|still|left|except|but|yet|not)\b")


def checklist_in(message: str) -> list[Task]:
    """Read a Markdown checklist. One in a code block is skipped, as a draft of a pull request or the like."""
    tasks: list[Task] = []
    is_in_code = False
    for line in message.splitlines():
        is_in_code ^= line.lstrip().startswith(("```", "~~~"))
        if not is_in_code and (item := _CHECKLIST_ITEM.match(line)):
            tasks.append(Task(id=str(len(tasks)), text=item[2], status="open" if item[1] == " " else "done"))
    return tasks


def says_all_is_done(message: str) -> bool:
    """True if a message says that all is done. An agent seldom repeats its checklist to tick off the rest."""
    return bool(_ALL_DONE.search(message)) and not _SOME_LEFT.search(message)


def changed(tasks: Sequence[Task], changes: Iterable[Task]) -> tuple[Task, ...]:
    """Apply changes to a list. A task that looks planted loses its text, but still counts as open."""
    by_id = {task.id: task for task in tasks}
    for change in changes:
        if change.status == "dropped":
            by_id.pop(change.id, None)
        elif change.text:
            text = shorten(change.text, MAX_TASK_LENGTH)
            is_planted = looks_planted(change.text[:MAX_PART_LENGTH])
            by_id[change.id] = change.replace(text="" if is_planted else text)
        elif change.id in by_id:
            by_id[change.id] = by_id[change.id].replace(status=change.status)
    surplus = max(0, len(by_id) - MAX_TASKS)
    for task in [task for task in by_id.values() if task.status == "done"][:surplus]:
        del by_id[task.id]
    return tuple(by_id.values())[:MAX_TASKS]


def worded(tasks: Sequence[Task], status: str) -> str:
    line = ""
    for task in (task for task in tasks if task.status == status and task.text):
        longer = f"{line}; {task.text}" if line else task.text
        if len(line) < MAX_PART_LENGTH and not looks_planted(longer):  # it may be spread over several
            line = longer
    return shorten(line, MAX_PART_LENGTH)
