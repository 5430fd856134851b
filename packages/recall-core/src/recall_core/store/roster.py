"""The id and state of each memory that has changed since the backups, kept outside the store.

After damage it tells which memories are lost, and which a backup must not bring back. It holds no text.
"""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from recall_core.base.errors import StoreError
from recall_core.base.home import Home, open_private, write_atomically
from recall_core.base.memory import STATES
from recall_core.store.reader import Store

ERASED = "erased"


def states_in(store: Store, memory_ids: Iterable[str]) -> dict[str, str]:
    wanted = list(dict.fromkeys(memory_ids))
    sql = "SELECT memories.id, state FROM json_each(?) CROSS JOIN memories ON memories.id = value"
    rows = store.query(sql, [json.dumps(wanted)]) if wanted else []
    return dict.fromkeys(wanted, ERASED) | {row["id"]: row["state"] for row in rows}


def note(home: Home, states: Mapping[str, str]) -> None:
    """Append states once their change has committed. A failure is ignored, since the change stands."""
    if states:
        with contextlib.suppress(OSError), open(open_private(_path(home), os.O_APPEND), "ab", 0) as file:
            file.write(_line(states))


def read(home: Home) -> dict[str, str]:
    states: dict[str, str] = {}
    with contextlib.suppress(OSError):
        for line in _path(home).read_bytes().splitlines():
            with contextlib.suppress(ValueError, TypeError):  # a full disk can tear a line
                states |= json.loads(line)
    return {memory_id: state for memory_id, state in states.items() if state in (*STATES, ERASED)}


def missing_from(store: Store, states: Mapping[str, str]) -> list[str]:
    held = states_in(store, (memory_id for memory_id, state in states.items() if state != ERASED))
    return [memory_id for memory_id, state in held.items() if state == ERASED]


def trim(home: Home, newest: Path, backups: Sequence[Path]) -> None:
    """Shorten the roster after a backup, keeping only the states that an older backup has wrong."""
    states = read(home)
    with Store.open(newest) as backup:  # a process may have died between its commit and its note
        states |= {each: state for each, state in states_in(backup, states).items() if state != ERASED}
    kept: dict[str, str] = {}
    for path in backups if states else ():
        with contextlib.suppress(StoreError), Store.open_backup(path) as backup:
            then = states_in(backup, states)
            kept |= {each: state for each, state in states.items() if then[each] not in (state, ERASED)}
    write_atomically(_path(home), _line(kept))


def _line(states: Mapping[str, str]) -> bytes:
    return b"\n" + json.dumps(states, separators=(",", ":")).encode()  # apart from a torn line before it


def _path(home: Home) -> Path:
    return home.state / "roster"
