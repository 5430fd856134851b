"""What the janitor has seen and done in a project. Losing the file costs only a second review."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

from recall_core.base.home import Home, write_atomically
from recall_core.base.records import Record
from recall_core.features.hygiene.changes import Action


class Logbook(Record):
    #: When a model was last asked, and which.
    asked_at: str | None = None
    backend: str = ""
    #: Why it gave no answer.
    failure: str = ""
    #: Those of the last run that was answered.
    actions: Sequence[Action] = ()
    #: A `batches.mark_of` for each memory that has been reviewed.
    reviewed: Sequence[str] = ()


def read(home: Home, project_id: str | None) -> Logbook:
    try:
        data = json.loads(_path(home, project_id).read_bytes())
        return Logbook.from_dict(data | {"actions": [Action.from_dict(each) for each in data["actions"]]})
    except (OSError, ValueError, TypeError, KeyError):
        return Logbook()


def write(home: Home, project_id: str | None, logbook: Logbook) -> None:
    write_atomically(_path(home, project_id), json.dumps(logbook, default=Record.as_dict).encode())


def _path(home: Home, project_id: str | None) -> Path:
    # A project that has no memories of its own has no id, and sees only the universal ones.
    return home.state / f"janitor-{project_id or 'universal'}.json"
