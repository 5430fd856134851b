"""Replacing a damaged store with one that is rebuilt.

The damaged files are copied aside and the new store is built beside them, and only then is anything
replaced. So a recovery that is killed either has changed nothing, or is finished by the next.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path

from recall_core.base.errors import StoreError
from recall_core.base.home import Home, seconds_since_written, write_atomically
from recall_core.base.memory import SHORT_ID_LENGTH
from recall_core.base.text import counted, one_line, shorten
from recall_core.plugin.manager import Plugins
from recall_core.store import backups, faults, gate, roster
from recall_core.store import database as opening
from recall_core.store.connection import connect_read_only
from recall_core.store.reader import Store
from recall_core.store.recovery import soundness
from recall_core.store.recovery.pages import Pages
from recall_core.store.recovery.rebuild import Rebuilt, rebuild
from recall_core.store.writer import Transaction

SHOWN_AT_MOST = 20
_SIDECARS = ("-wal", "-shm", "-journal")


def is_needed(home: Home) -> bool:
    """True if the store is damaged. Raises `StoreError` if it is locked, unreadable or too new."""
    database = home.database
    if gate.replacement_of(database).exists():
        return True
    if not database.exists():
        return False
    if backups.is_emptied(home) or soundness.is_damaged(database):
        return True
    # SQLite passes over the rest of a damaged log in silence.
    return bool(missing(home)) and Pages(database, gate.beside(database, "-wal")).is_log_damaged


def missing(home: Home) -> list[str]:
    """Return the ids of memories that were stored lately and never erased, and yet are not there."""
    states = roster.read(home)
    with Store.open(home.database) as store:
        return roster.missing_from(store, states)


def recover(home: Home, plugins: Plugins, kind: type[Transaction]) -> None:
    """Rebuild the store if it is damaged, and leave a report in `report_of(home)`."""
    if not is_needed(home):
        return
    database, replacement = gate.beside(home.database, ""), gate.replacement_of(home.database)
    with gate.held(database, opening.LOCK_WAIT_SECONDS, alone=True):
        if not is_needed(home):  # another recovery has just finished
            return
        if not replacement.exists():
            _prepare(home, plugins, kind, database, replacement)
        _remove(database, _SIDECARS)
        replacement.replace(database)


def report_of(home: Home) -> Path:
    """Return the path of the last recovery's report. Whoever shows the report removes it."""
    return home.state / "recovery.txt"


def _prepare(
    home: Home, plugins: Plugins, kind: type[Transaction], database: Path, replacement: Path
) -> None:
    if database.stat().st_size:
        soundness.require_no_other_writer(database)
    draft, log = gate.beside(database, ".tmp"), gate.beside(database, "-wal")
    _remove(draft, ("", *_SIDECARS))
    backup, states = _newest_sound_backup(home), roster.read(home)
    try:
        with contextlib.ExitStack() as stack:
            spare = (
                stack.enter_context(contextlib.closing(connect_read_only(backup, 5)[0])) if backup else None
            )
            with opening.transaction_on_draft(home, draft, plugins, kind) as new:
                new.path = home.database  # for messages
                rebuilt = rebuild(new, Pages(database, log), spare, states)
        with faults.as_store_errors(draft), contextlib.closing(sqlite3.connect(draft)) as connection:
            connection.execute("PRAGMA journal_mode = DELETE")  # one file, with no sidecars
        folder = _set_aside(home, [file for file in (database, log) if file.exists()])
        write_atomically(
            folder / "report.txt", "\n".join(_report_lines(rebuilt, backup, folder, None)).encode()
        )
        write_atomically(
            report_of(home), "\n".join(_report_lines(rebuilt, backup, folder, SHOWN_AT_MOST)).encode()
        )
        draft.replace(replacement)
    finally:
        _remove(draft, ("", *_SIDECARS))
    roster.note(home, dict.fromkeys(rebuilt.lost, roster.ERASED))


def _newest_sound_backup(home: Home) -> Path | None:
    for path in sorted(backups.of_everything(home), key=seconds_since_written):
        with contextlib.suppress(StoreError):
            if path.stat().st_size and not soundness.is_damaged(path, is_backup=True):
                return path
    return None


def _set_aside(home: Home, files: Sequence[Path]) -> Path:
    """Copy the damaged files to a folder that nothing ever removes.

    It is named by their content, so that trying again makes no second copy.
    """
    contents = {file.name: file.read_bytes() for file in files}
    digest = hashlib.sha256()
    for content in contents.values():
        digest.update(content)
    folder = home.backups / f"damaged-{digest.hexdigest()[:12]}"
    for name, content in contents.items():
        write_atomically(folder / name, content, durable=True)
    return folder


def _remove(database: Path, endings: Sequence[str]) -> None:
    for ending in endings:
        Path(os.fspath(database) + ending).unlink(missing_ok=True)


def _report_lines(rebuilt: Rebuilt, backup: Path | None, folder: Path, limit: int | None) -> Iterator[str]:
    def listed(lines: Sequence[str]) -> list[str]:
        rest = [f"and {len(lines) - limit:,} more; see report.txt"] if limit and len(lines) > limit else []
        return [f"  {line}" for line in (*lines[:limit], *rest)]

    def memories(count: int) -> str:
        return counted(count, "memory", "memories")

    yield f"The store was damaged, and has been rebuilt. The damaged one and report.txt are in {folder}."
    yield f"Read from the damaged store: {memories(rebuilt.salvaged)}."
    if rebuilt.from_backup:
        yield f"Taken from {backup}: {memories(len(rebuilt.from_backup))}."
    if rebuilt.outdated:
        yield "Of those, these may lack a later edit; check them with `recall show ID`:"
        yield from listed(
            [f"{m.short_id} {m.state}: {shorten(one_line(m.text), 70)}" for m in rebuilt.outdated]
        )
    if rebuilt.lost:
        yield f"Lost: {memories(len(rebuilt.lost))}, with these ids:"
        yield from listed([memory_id[:SHORT_ID_LENGTH] for memory_id in rebuilt.lost])
    elif "memories" in rebuilt.incomplete:
        yield "No memory is known to be lost."
    else:
        yield "No memory was lost."
    if rebuilt.incomplete:
        gap = f"newer than {backup.name}" if backup else "of any age, since there is no sound backup"
        yield f"These tables were damaged, and may lack rows {gap}: {', '.join(rebuilt.incomplete)}."
    for project_id in rebuilt.unplaced:
        yield f"The folder of project {project_id} is not known. `recall list --global` has its memories."
