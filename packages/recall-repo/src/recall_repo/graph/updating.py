"""Bringing the cache's tables up to date with the worktree."""

import gc
import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache

from recall_core import Project
from recall_repo.graph.languages import is_test, language_of
from recall_repo.graph.linking.catalog import changed_keys, key_number
from recall_repo.graph.linking.linker import Linker
from recall_repo.graph.listing import Listed, list_files
from recall_repo.graph.outline import Outline, last_part
from recall_repo.graph.pool import Job, parse_all
from recall_repo.graph.searching import words_of


@lru_cache(maxsize=4096)
def symbol_id(path: str, name: str) -> int:
    """It outlives edits to its file, so edges into that file stay valid. Overloads share one."""
    return int.from_bytes(hashlib.blake2b(f"{path}\0{name}".encode(), digest_size=8).digest(), signed=True)


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Indexing holds millions of small objects, which the collector would go through again and again."""
    young, *older = gc.get_threshold()
    gc.set_threshold(max(young, 100_000))
    try:
        yield
    finally:
        gc.set_threshold(young, *older)


@_collecting_seldom()
def update(db: sqlite3.Connection, project: Project) -> None:
    """Call inside a transaction."""
    known = {path: rest for path, *rest in db.execute("SELECT path, stamp, hash, skipped FROM files")}
    listed, change = list_files(project), _Change(db, is_first=not known)
    for path in known.keys() - listed.keys():
        change.remove(path)
    jobs: list[Job] = []
    for path, now in listed.items():
        stamp, old_hash, skipped = known.get(path, (None, None, None))
        if now.skipped:
            if now.skipped != skipped:
                change.put(path, Listed("", now.skipped), "", now.skipped)
        elif not now.stamp or now.stamp != stamp:
            jobs.append((path, old_hash))
    with closing(parse_all(project.worktree, jobs)) as parsed:
        for (path, _), (new_hash, found) in zip(jobs, parsed, strict=True):
            if found is None:
                db.execute("UPDATE files SET stamp = ? WHERE path = ?", (listed[path].stamp, path))
            else:  # an unreadable file has no hash, and is tried again
                change.put(path, listed[path] if new_hash else Listed(""), new_hash, found)
    change.link()


@dataclass
class _Change:
    db: sqlite3.Connection
    is_first: bool
    unlinked: set[int] = field(default_factory=set)
    keys: set[str] = field(default_factory=set)

    def remove(self, path: str, successor: Outline | None = None) -> int | None:
        """Returns the file's id, which imports of it still hold."""
        row = self.db.execute("SELECT id FROM files WHERE path = ?", (path,)).fetchone()
        file: int | None = row[0] if row else None
        if not self.is_first:
            self.keys |= changed_keys(path, self._outline(file) if file else None, successor)
        if file:
            self._delete(file, "outlines", "symbols", "imports", "calls", "questions")
            self.db.execute("DELETE FROM files WHERE id = ?", (file,))
        return file

    def put(self, path: str, listed: Listed, content_hash: str, found: Outline | str) -> None:
        outline, skipped = (None, found) if isinstance(found, str) else (found, None)
        flags = (is_test(path), outline and outline.has_errors, outline and outline.is_entry_point)
        row = (
            self.remove(path, outline),
            path,
            language_of(path),
            listed.stamp,
            content_hash,
            skipped,
            *flags,
        )
        file = self.db.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
        if outline and file:
            uses = json.dumps([outline.imports, outline.calls])
            self.db.execute("INSERT INTO outlines VALUES (?, ?, ?)", (file, json.dumps(outline.names), uses))
            symbols = [
                (symbol_id(path, name), file, name, last_part(name), " ".join(["", *words_of(name)]), *rest)
                for name, *rest in outline.definitions
            ]
            self.db.executemany("INSERT INTO symbols VALUES (?, ?, ?, ?, ?, ?, ?, ?)", symbols)
            self.unlinked.add(file)

    def link(self) -> None:
        db = self.db
        numbers = json.dumps([key_number(key) for key in self.keys])
        askers = db.execute(
            "SELECT file FROM questions WHERE key IN (SELECT value FROM json_each(?))", (numbers,)
        )
        if not (files := self.unlinked | {file for (file,) in askers}):
            return
        linker, ids = Linker(db), dict(db.execute("SELECT path, id FROM files"))
        for path, file in ids.items():
            if file not in files or not (outline := self._outline(file)):
                continue
            links = linker.link(path, outline)
            self._delete(file, "imports", "calls", "questions")
            db.executemany("INSERT INTO imports VALUES (?, ?)", [(file, ids[each]) for each in links.imports])
            calls = [
                (file, symbol_id(path, caller), symbol_id(*callee), int(doubt), line)
                for (caller, *callee), (doubt, line) in links.calls.items()
            ]
            db.executemany("INSERT INTO calls VALUES (?, ?, ?, ?, ?)", calls)
            db.executemany(
                "INSERT INTO questions VALUES (?, ?)", {(file, key_number(key)) for key in links.asked}
            )

    def _outline(self, file: int) -> Outline | None:
        if not (
            row := self.db.execute("SELECT names, uses FROM outlines WHERE file = ?", (file,)).fetchone()
        ):
            return None
        definitions = self.db.execute(
            "SELECT name, kind, line, end_line FROM symbols WHERE file = ?", (file,)
        )
        return Outline(definitions.fetchall(), json.loads(row[0]), *json.loads(row[1]))

    def _delete(self, file: int, *tables: str) -> None:
        for table in tables:
            self.db.execute(f"DELETE FROM {table} WHERE file = ?", (file,))
