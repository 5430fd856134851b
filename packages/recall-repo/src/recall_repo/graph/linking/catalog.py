"""What linking may ask about other files.

Each question has a key, which is noted in `asked`. A file is linked again when the answer to one of its
questions changes, so edges from unchanged files stay right.
"""

import json
import posixpath
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar, cast
from zlib import crc32

from recall_repo.graph.languages import SETTINGS, family_of, language_of, module_name
from recall_repo.graph.outline import Outline, Reference, last_part

Answer = TypeVar("Answer")


class Definition(NamedTuple):
    path: str
    name: str
    kind: str


class Catalog:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.asked: set[str] = set()
        self._paths = {path for (path,) in db.execute("SELECT path FROM files WHERE skipped IS NULL")}
        self._groups: dict[str, list[str]] = defaultdict(list)
        for path in sorted(self._paths):
            for group in _groups_of(path):
                self._groups[group].append(path)
        self._kept: dict[tuple[str, ...], tuple[object, set[str]]] = {}
        self._names: dict[str, dict[str, list[list[str]]]] = {}
        self._definitions: dict[str, list[Definition]] = {}

    def once(self, question: tuple[str, ...], work_out: Callable[[], Answer]) -> Answer:
        """Keep an answer, with the keys that it rests on."""
        if question not in self._kept:
            earlier, self.asked = self.asked, set()
            self._kept[question] = (work_out(), self.asked)
            self.asked = earlier
        answer, asked = self._kept[question]
        self.asked |= asked
        return cast(Answer, answer)

    def exists(self, path: str) -> bool:
        self.asked.add(f"file {path}")
        return path in self._paths

    def modules_called(self, name: str) -> list[str]:
        return self._group(f"module {name}")

    def go_files_in(self, folder: str) -> list[str]:
        return self._group(f"folder {folder}")

    def manifests(self) -> list[str]:
        return self._group("manifests")

    def values(self, path: str, key: str) -> list[Reference]:
        """An entry of that file's `Outline.names`."""
        self.asked.add(f"value {path} {key}")
        if path not in self._names:
            query = "SELECT names FROM outlines JOIN files ON id = file WHERE path = ?"
            row = self._db.execute(query, (path,)).fetchone()
            self._names[path] = json.loads(row[0]) if row else {}
        return [tuple(each) for each in self._names[path].get(key, ())]

    def definitions_called(self, name: str, family: str) -> list[Definition]:
        self.asked.add(key := f"definition {family} {name}")
        if key not in self._definitions:
            rows = self._db.execute(
                "SELECT DISTINCT path, name, kind FROM places WHERE short_name = ? ORDER BY 1, 2, 3", (name,)
            )
            self._definitions[key] = [Definition(*row) for row in rows if family_of(row[0]) == family]
        return self._definitions[key]

    def _group(self, key: str) -> list[str]:
        self.asked.add(key)
        return self._groups.get(key, [])


def changed_keys(path: str, old: Outline | None, new: Outline | None) -> set[str]:
    """The questions whose answers differ. None stands for a file that is not in the graph."""
    keys = set() if (old is None) == (new is None) else {f"file {path}", *_groups_of(path)}
    return keys | {key for key, _ in set(_answers(path, old)) ^ set(_answers(path, new))}


def key_number(key: str) -> int:
    """Two keys with one number only cost some needless linking."""
    return crc32(key.encode())


def _answers(path: str, outline: Outline | None) -> Iterator[tuple[str, object]]:
    if outline:
        family = family_of(path)
        for key, values in outline.names.items():
            yield f"value {path} {key}", tuple(map(tuple, values))
        for name, kind, _, _ in outline.definitions:
            yield f"definition {family} {last_part(name)}", (name, kind)


def _groups_of(path: str) -> list[str]:
    language = language_of(path)
    if language == SETTINGS:
        return ["manifests"] if path.endswith(("package.json", "go.mod")) else []
    if language == "go":
        return [f"folder {posixpath.dirname(path)}"]
    return [f"module {module_name(path)}"] if language in ("python", "java") else []
