"""What is known of one session's work, from which its automatic checkpoint is made."""

from __future__ import annotations

import json

from recall_core.base.events import Task
from recall_core.base.records import Record
from recall_core.store.reader import Store
from recall_core.store.writer import Transaction


class Progress(Record):
    #: The session's key.
    session: str
    worktree: str = ""
    #: When the session was last heard from.
    at: str = ""
    tasks: tuple[Task, ...] = ()
    #: A checklist in a message is then not its to-do list.
    uses_todo_tool: bool = False
    #: It has used a tool since a model was last asked.
    has_worked: bool = False
    has_ended: bool = False
    #: A model found the work finished, whatever the list says.
    judged_finished: bool = False
    #: When the question was put whose answer is still wanted.
    asked_at: str | None = None


def load(store: Store, session: str) -> Progress:
    for row in store.query("SELECT * FROM progress WHERE session = ?", [session]):
        return Progress.from_dict(row | {"tasks": tuple(map(Task.from_dict, json.loads(row["tasks"])))})
    return Progress(session=session)


def save(transaction: Transaction, progress: Progress) -> None:
    # Not through `db.table`, which inspects the schema each time: this runs for every tool call.
    row = progress.as_dict() | {"tasks": json.dumps(progress.tasks, default=Record.as_dict)}
    sql = f"INSERT OR REPLACE INTO progress ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
    transaction.db.execute(sql, list(row.values()))
