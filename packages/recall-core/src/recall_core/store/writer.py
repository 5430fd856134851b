"""A transaction on the store. Memories are written through `memory_rows`."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from recall_core.base import clock
from recall_core.base.memory import Change, Checkpoint, Memory
from recall_core.base.project import Project
from recall_core.base.public import public
from recall_core.base.text import checksum
from recall_core.plugin.manager import Plugins
from recall_core.store import faults, plugin_tables, projects
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from sqlite_utils import Database


@public("db", "home_path", "warnings", "register_project")
class Transaction(Store):
    """The store with its write lock held. A plugin writes its own tables through `db`."""

    def __init__(self, path: Path, db: Database, plugins: Plugins) -> None:
        super().__init__(path, db.conn, plugins)
        self.db = db
        self._file = path  # recovery changes `path`, which is for messages
        #: The `home.path` of a `Recall`. None for a backup or a dry run's copy, where no file is to change.
        self.home_path: Path | None = None
        self.changes: list[Change] = []
        #: Lines for the user, who is shown them once the transaction has committed.
        self.warnings: list[str] = []
        #: Memories that a merge of projects has put beside others, with which they were never compared.
        self.merged_ids: list[str] = []
        #: Memories that this command's previous transaction added. The user has yet to rely on them.
        self.just_added_ids: set[str] = set()
        #: Memories whose guards or tallies have changed, which `changes` does not show.
        self.ids_to_weigh: set[str] = set()
        #: By a project's id, the folder from which it was last registered.
        self.seen_from: dict[str, Project] = {}

    @contextlib.contextmanager
    def savepoint(self) -> Iterator[None]:
        """Undo only this block's writes if it raises."""
        kept = len(self.changes)
        try:
            with faults.as_store_errors(self.path), self.db.atomic():
                yield
        except BaseException:
            del self.changes[kept:]
            raise

    # `memories.transaction` implements the next three, since they need code that `store/` may not import.

    def finish(self) -> None:
        """Make the last changes, before plugins are told of them all."""

    def weigh(self) -> None:
        """Bring memories' worth up to date, once plugins have derived their guards."""

    def separate_parted(self, stored: projects.StoredProject) -> None:
        """Split a project whose checkouts no longer share a remote."""

    def committed(self) -> Store:
        """Open the store as it was before this transaction's writes."""
        return Store.open(self._file, self.plugins)

    def same_wording(self, text: str, project_id: str | None) -> list[Memory]:
        """Return the memories, in any state, that differ only in spacing, first capital or last mark."""
        wording = wording_of(text)
        found = self.where("wording = ? AND project_id IS ?", [checksum(wording), project_id])
        return [memory for memory in found if wording_of(memory.text) == wording]

    def refined_from(self, text: str, project_id: str | None) -> list[Memory]:
        """Return the memories that had exactly this text until a model reworded them."""
        steps = (
            "SELECT memory_id FROM history WHERE action = 'refined' AND json_extract(before, '$.text') = ?"
        )
        return self.where(f"id IN ({steps}) AND +project_id IS ?", [text, project_id])

    def set_paused(self, project: Project, paused: bool) -> None:
        stored = projects.register(self, project)
        if paused != bool(stored.paused_at):
            times = {"paused_at": clock.now()} if paused else {"paused_at": None, "resumed_at": clock.now()}
            # The project's row keeps only the latest times.
            rows = [
                (stored.id, since, until or times.get("resumed_at")) for since, until in self.pauses(project)
            ]
            self.db.conn.executemany("INSERT OR IGNORE INTO pauses VALUES (?, ?, ?)", rows)
            self.db.table("projects").update(stored.id, times)

    def register_project(self, project: Project) -> str:
        """Return the project's id, and add the project if the store does not have it."""
        stored = projects.find(self, project)
        if not stored or projects.was_never_here(stored):
            stored = projects.register(self, project)
        return stored.id

    def put_checkpoint(self, project: Project, checkpoint: Checkpoint, *, replaces: bool = True) -> bool:
        """Hand a checkpoint to the feature that keeps them. Returns whether it was written."""
        arguments = {"checkpoint": checkpoint, "project": project, "replaces": replaces, "transaction": self}
        return bool(plugin_tables.first_answer(self, "save_checkpoint", bool, **arguments))


def compact(db: Database) -> None:
    """Rewrite the search index and the file, both of which keep traces of erased rows."""
    db.execute("INSERT INTO memory_terms (memory_terms) VALUES ('rebuild')")
    db.vacuum()


def wording_of(text: str) -> str:
    """Return the text without what two copies of one rule may differ in: spacing, capital and last mark."""
    # Case matters beyond the first letter: `userId` and `userID` are different rules.
    words = " ".join(text.split()).rstrip(".!;,。")
    return words[:1].lower() + words[1:]
