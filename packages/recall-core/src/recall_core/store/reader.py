"""Reading memories and projects, with the standard library alone and without waiting for a writer."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from recall_core.base import clock
from recall_core.base.errors import StoreError, UnknownMemoryError
from recall_core.base.memory import (
    Change,
    Checkpoint,
    Memory,
    MemoryType,
    Origin,
    State,
)
from recall_core.base.project import Project
from recall_core.base.public import public
from recall_core.base.records import Record
from recall_core.base.settings import Settings
from recall_core.base.text import shorten, storable
from recall_core.plugin.manager import Plugins
from recall_core.store import faults, plugin_tables, projects, ranking
from recall_core.store.connection import Connection, connect_read_only
from recall_core.store.older_rows import upgraded
from recall_core.store.ranking import ADOPTED_PRIORITY, TEAM_PRIORITY

Answer = TypeVar("Answer")

#: The number of core's migrations, kept in `PRAGMA user_version`.
SCHEMA_VERSION = 2
#: It is read as it is, so that rules hold between an upgrade and the first write.
_VERSION_WITHOUT_SCOPES = 1
MIN_ID_LENGTH = 4
IS_FACT = "coalesce(subject != '' AND predicate != '' AND object != '', 0)"
_MINOR_ACTIONS = (
    "reinforced", "delete requested", "kept", "flagged", "settled", "inherited", "overridden", "guard set",
    "moved", "copied",
)  # fmt: skip


class OutdatedStoreError(StoreError):
    """The store needs migrations, which only a writer can apply."""


@public(internal_fields=["left_out"])
class Selection(Record):
    """Which memories a listing, count or search covers."""

    #: Its memories and the universal ones. None covers every project.
    project: Project | None = None
    #: None covers every state.
    state: State | None = "active"
    type: MemoryType | None = None
    origin: Origin | None = None
    #: Only what a person typed or approved.
    trusted_only: bool = False
    #: True covers only facts, which have a subject, predicate and object; False only the rest.
    facts: bool | None = None
    #: True covers only the rules that `recall adopt` took from files. False leaves out a team's rules too.
    adopted: bool | None = None
    #: True covers only a team's rules, whether or not a checkout has them now; False only the rest.
    team: bool | None = None
    #: The ids of memories that it does not cover.
    left_out: tuple[str, ...] = ()


@public(
    "path",
    "query",
    "has_table",
    "project_id",
    "is_paused",
    "pauses",
    "get",
    "memories",
    "by_priority",
    "with_ids",
    "count",
    "search",
    "history",
    "revision",
    "checkpoint",
)
class Store(Connection):
    """A read-only view of the store. One that does not exist yet reads as empty."""

    def __init__(
        self, path: Path, connection: sqlite3.Connection | None, plugins: Plugins | None = None
    ) -> None:
        """Wrap a connection. `plugins` is needed only to read checkpoints, which a feature keeps."""
        super().__init__(path, connection)
        self.plugins = plugins or Plugins(())
        self._has_scopes = False
        self._known: dict[tuple[str, Project], Any] | None = None
        #: What a `TeamFile` is given. Without them, as in a transaction, no team's rule holds.
        self.settings_and_cache: tuple[Settings, Path] | None = None

    @classmethod
    def open(cls, path: Path, plugins: Plugins | None = None, *, wait_seconds: float = 5) -> Store:
        faults.check_usable(path)
        connection, version = connect_read_only(path, wait_seconds) if path.exists() else (None, 0)
        if version in (SCHEMA_VERSION, _VERSION_WITHOUT_SCOPES):
            return Store(path, connection, plugins)
        if connection:
            connection.close()
        if version > SCHEMA_VERSION:
            raise faults.from_newer_version(path)
        if version:
            raise OutdatedStoreError(f"The store {path} is from an older Recall. Run `recall status`.")
        return Store(path, None, plugins)

    @classmethod
    def open_backup(cls, path: Path) -> Store:
        """Open a backup as it is. Backups are never migrated, so it may be of an older version."""
        connection, version = connect_read_only(path, wait_seconds=5)
        if version:
            return Store(path, connection)
        connection.close()
        return Store(path, None)

    def remember_answers(self) -> None:
        """From now on, keep what `once` works out. Only for a short-lived handle, such as a hook's."""
        self._known = {}

    def once(self, topic: str, project: Project, work_out: Callable[[], Answer]) -> Answer:
        """Return what `work_out` does. After `remember_answers`, it runs once for each topic and project."""
        known = {} if self._known is None else self._known
        if (topic, project) not in known:
            known[topic, project] = work_out()
        answer: Answer = known[topic, project]
        return answer

    def active_team_ids(self, project: Project) -> set[str]:
        """Return the ids of the project's team rules that are not turned off, in any checkout."""
        sql = "SELECT id FROM memories WHERE project_id = ? AND state = 'active' AND priority = ?"
        return {row["id"] for row in self.query(sql, [self.project_id(project), TEAM_PRIORITY])}

    def project_id(self, project: Project) -> str | None:
        """Return the project's id, or None until something has been stored for it."""
        stored = self._find(project)
        return stored.id if stored else None

    def is_paused(self, project: Project) -> bool:
        stored = self._find(project)
        return bool(stored and stored.paused_at)

    def pauses(self, project: Project) -> list[tuple[str, str | None]]:
        """Return the start of each pause, which is "" if it is unknown, and its end, if it has ended."""
        if not (stored := self._find(project)):
            return []
        sql = "SELECT since, until FROM pauses WHERE project_id = ? ORDER BY until"
        rows = self.query(sql, [stored.id]) if self.has_table("pauses") else []
        found: list[tuple[str, str | None]] = [(row["since"], row["until"]) for row in rows]
        if stored.resumed_at and all(until != stored.resumed_at for _, until in found):
            found.append(("", stored.resumed_at))  # The first release kept only the end, as an export does.
        return [*found, (stored.paused_at, None)] if stored.paused_at else found

    def has_scopes(self) -> bool:
        """True if memories have columns for a scope and a worth, which the first version lacks."""
        self._has_scopes = self._has_scopes or self.number("PRAGMA user_version") > _VERSION_WITHOUT_SCOPES
        return self._has_scopes

    def _find(self, project: Project) -> projects.StoredProject | None:
        return self.once("project", project, lambda: projects.find(self, project))

    def get(self, memory_id: str, project: Project | None = None) -> Memory:
        """Return the memory with this id, the one id that starts this way, or this key from claude-recall."""
        given = storable(memory_id).strip()
        wanted = given.lower()
        if len(wanted) < MIN_ID_LENGTH:
            raise UnknownMemoryError(
                f"Give at least {MIN_ID_LENGTH} characters of the id; see `recall list`."
            )
        where, parameters = self.condition_for(Selection(project=project, state=None))
        found = self.where(
            f"id >= ? AND id < ? AND {where} ORDER BY id LIMIT 2", [wanted, wanted + "~", *parameters]
        )
        if not found:
            found = self.where(
                f"source = ? AND {where} ORDER BY seq", [f"claude-recall {given}", *parameters]
            )
            if len(found) > 1:  # its text changed between two imports
                ids = ", ".join(memory.short_id for memory in found)
                raise UnknownMemoryError(f"Several memories had that key. Give one of their ids: {ids}.")
        if not found:
            raise UnknownMemoryError(
                f"No memory has the id {shorten(wanted, 40)}. Search or list to find it."
            )
        if len(found) > 1 and found[0].id != wanted:
            raise UnknownMemoryError(f"Several ids start with {wanted}. Give more of it.")
        return found[0]

    def memories(self, selection: Selection, limit: int | None = None, offset: int = 0) -> list[Memory]:
        """Return the selected memories, newest first."""
        where, parameters = self.condition_for(selection)
        order = "ORDER BY created_at DESC, seq DESC"
        page = f"SELECT seq FROM memories INDEXED BY memories_by_age WHERE {where} {order} LIMIT ? OFFSET ?"
        return self.where(f"seq IN ({page}) {order}", [*parameters, -1 if limit is None else limit, offset])

    def conflicts(self, project: Project | None) -> list[tuple[Memory, Memory]]:
        """Pair each active memory with the older active one that it may contradict. Oldest first."""
        where, parameters = self.condition_for(Selection(project=project))
        sql = "SELECT * FROM memories INDEXED BY memories_in_conflict WHERE conflicts_with IS NOT NULL"
        flagged = map(memory_from, self.query(f"{sql} AND {where} ORDER BY seq", parameters))
        return [(newer, older) for newer in flagged if (older := self.rival_of(newer))]

    def rival_of(self, memory: Memory) -> Memory | None:
        """Return the older memory that it may contradict, if both still hold, with the same limits."""
        is_open = memory.state == "active" and memory.conflicts_with
        found = self.where("id = ? AND state = 'active'", [memory.conflicts_with]) if is_open else []
        return next((each for each in found if each.limits == memory.limits and not each.has_expired), None)

    def scoped(
        self, project: Project | None, folders: Sequence[str] | None = None, or_with: str = ""
    ) -> list[Memory]:
        """Return the active memories that have a folder, a branch or a last day to come, newest first.

        Adopted rules are left out. So are those of other `folders`, unless they have derived data of the
        kind `or_with`.
        """
        if not self.has_scopes():
            return []
        where, parameters = self.condition_for(Selection(project=project))
        if folders is not None:
            where += (
                " AND (folder IS NULL OR folder IN (SELECT value FROM json_each(?)) "
                "OR seq IN (SELECT memory_seq FROM derived WHERE kind = ?))"
            )
            parameters += [json.dumps(folders), or_with]
        sql = (
            "SELECT * FROM memories INDEXED BY memories_with_scope WHERE coalesce(folder, branch, until) "
            f"IS NOT NULL AND {where} AND priority != {ADOPTED_PRIORITY} "
            "AND (until IS NULL OR until >= ?) ORDER BY seq DESC"
        )
        rows = self.query(sql, [*parameters, clock.today().isoformat()])
        return [memory_from(row) for row in rows]

    def scope_folders(self, project: Project) -> list[str | None]:
        """Return each `folder` of the active memories that have a scope, and None if one has no folder."""
        sql = " UNION ".join(
            "SELECT DISTINCT folder FROM memories "
            f"WHERE coalesce(folder, branch, until) IS NOT NULL AND project_id IS {scope} "
            "AND state = 'active'"
            for scope in ("?", "NULL")
        )
        rows = self.query(sql, [self.project_id(project)]) if self.has_scopes() else []
        return [row["folder"] for row in rows]

    def with_held_guards(self, project: Project | None) -> list[Memory]:
        """Return the active memories that have `held_guards`, oldest first."""
        if not self.has_scopes():
            return []
        where, parameters = self.condition_for(Selection(project=project))
        sql = "SELECT * FROM memories INDEXED BY memories_with_held_guards WHERE held_guards IS NOT NULL"
        return [memory_from(row) for row in self.query(f"{sql} AND {where} ORDER BY seq", parameters)]

    def superseded_by(self, memory: Memory) -> list[Memory]:
        return self.where("superseded_by = ? AND state = 'superseded' ORDER BY seq", [memory.id])

    def by_priority(self, project: Project, limit: int) -> list[tuple[str, int]]:
        """Return the ids and lengths of active memories, in the order of a briefing.

        If all are within `limit`, trusted ones come first, then by type, the project's own, and newest.
        Otherwise what the user taught last comes first, and the rest go by evidence. Rules that follow a file
        are left out.
        """
        usual = ranking.by_type(self, project, limit + 1)
        return usual if len(usual) <= limit else ranking.by_worth(self, project, limit)

    def with_ids(self, memory_ids: Sequence[str]) -> list[Memory]:
        """Return the memories that have these ids, in the order given. Unknown ids are left out."""
        listed = self.where("id IN (SELECT value FROM json_each(?))", [json.dumps(list(memory_ids))])
        found = {memory.id: memory for memory in listed}
        return [found[memory_id] for memory_id in memory_ids if memory_id in found]

    def count(self, selection: Selection) -> int:
        where, parameters = self.condition_for(selection.replace(project=None))
        if selection.type or selection.origin:  # only this index has those
            where, parameters = self.condition_for(selection)
            # An old SQLite refuses an index if nothing limits or sorts by its first column.
            sql = "SELECT count(*) FROM memories INDEXED BY memories_by_age WHERE created_at >= ''"
            return self.number(f"{sql} AND {where}", parameters)
        sql = f"SELECT count(*) FROM memories WHERE {where}"
        if selection.project is None:
            return self.number(sql, parameters)
        # One query for both scopes would have to remember each row, so as not to count it twice.
        scopes = {None, self.project_id(selection.project)}
        return sum(self.number(f"{sql} AND project_id IS ?", [*parameters, scope]) for scope in scopes)

    def search(self, query: str, selection: Selection, limit: int, offset: int = 0) -> list[Memory]:
        """Return the best matches first, by BM25. Any word may match, and no query is a syntax error."""
        return self.with_numbers(self.best_matches(query, selection, limit, offset))

    def best_matches(self, query: str, selection: Selection, limit: int, offset: int = 0) -> list[int]:
        """Like `search`, but return each match's `seq`. Sorting whole rows would take twice as long."""
        tail = f"ORDER BY rank, seq DESC LIMIT {int(limit)} OFFSET {int(offset)}"
        return [row["seq"] for row in self._matching(query, selection, "seq", tail)]

    def with_numbers(self, numbers: Sequence[int]) -> list[Memory]:
        """Return the memories that have these values of `seq`, in the order given."""
        sql = "SELECT memories.* FROM json_each(?) CROSS JOIN memories ON seq = value"
        return [memory_from(row) for row in self.query(sql, [json.dumps(numbers)])]

    def count_matches(self, query: str, selection: Selection) -> int:
        return sum(row["n"] for row in self._matching(query, selection, "count(*) AS n", ""))

    def history(self, memory_id: str) -> list[Change]:
        """Return a memory's changes, oldest first."""
        rows = self.query("SELECT * FROM history WHERE memory_id = ? ORDER BY seq", [memory_id])
        return [Change.from_dict(row | {"before": json.loads(row["before"])}) for row in rows]

    def revision(self) -> int:
        """Return a number that rises with each change to any memory."""
        return self.number("SELECT seq FROM sqlite_sequence WHERE name = 'history'")

    def changed_since(self, revision: int, selection: Selection, limit: int) -> list[Memory]:
        """Return the memories that were taught, reworded or made active after `revision`, latest first."""
        where, parameters = self.condition_for(selection)
        sql = (
            "SELECT memories.* FROM history CROSS JOIN memories ON id = memory_id "
            f"WHERE history.seq > ? AND action NOT IN {_MINOR_ACTIONS} AND {where} "
            "ORDER BY history.seq DESC LIMIT ?"
        )
        rows = self.query(sql, [revision, *parameters, limit])
        return list({row["id"]: memory_from(row) for row in rows}.values())

    def checkpoint(self, project: Project) -> Checkpoint | None:
        """Return the worktree's manual checkpoint, or else its newest."""
        return next(iter(self.checkpoints(project)), None)

    def checkpoints(self, project: Project) -> list[Checkpoint]:
        """Return the worktree's manual checkpoint, and then its automatic ones, newest first."""
        if not (stored := projects.find(self, project)):
            return []
        return list(
            self.checkpoints_by_worktree(stored.id).get(projects.stored_worktree(self, stored, project), ())
        )

    def checkpoints_by_worktree(self, project_id: str) -> Mapping[str, Sequence[Checkpoint]]:
        found: Mapping[str, Sequence[Checkpoint]] = plugin_tables.first_answer(
            self, "load_checkpoints", Mapping, project_id=project_id, store=self
        )
        return found

    def where(self, condition: str, parameters: Sequence[Any] = ()) -> list[Memory]:
        """Return the memories that meet a condition in SQL. It is for use in `store/`."""
        return [
            memory_from(row) for row in self.query(f"SELECT * FROM memories WHERE {condition}", parameters)
        ]

    def _matching(self, query: str, selection: Selection, columns: str, tail: str) -> list[dict[str, Any]]:
        from recall_core.language import terms  # compiles patterns that most hook calls do not need

        wanted = terms.query_terms(storable(query))
        if not wanted:
            return []
        where, parameters = self.condition_for(selection)
        sql = (
            f"SELECT {columns} FROM memory_terms CROSS JOIN memories ON seq = memory_terms.rowid "
            f"WHERE memory_terms MATCH ? AND {where} {tail}"
        )
        return self.query(sql, [terms.match_any(wanted), *parameters])

    def condition_for(self, selection: Selection) -> tuple[str, list[Any]]:
        """Return a selection as a condition on `memories`, with its parameters. It is for use in `store/`."""
        conditions: dict[str, Any] = {}
        if selection.project:
            conditions["(project_id = ? OR project_id IS NULL)"] = self.project_id(selection.project)
        if selection.state:
            conditions["state = ?"] = selection.state
        if selection.type:
            conditions["type = ?"] = selection.type
        if selection.origin:
            conditions["origin = ?"] = selection.origin
        if selection.trusted_only:
            conditions["(origin = ? OR approved_at IS NOT NULL)"] = "user"
        if selection.facts is not None:
            conditions[f"{IS_FACT} = ?"] = selection.facts
        if selection.adopted is not None:
            conditions["+priority = ?" if selection.adopted else "+priority < ?"] = ADOPTED_PRIORITY
        if selection.team is not None:
            conditions[f"(priority = {TEAM_PRIORITY}) = ?"] = selection.team
        if selection.left_out:
            conditions["id NOT IN (SELECT value FROM json_each(?))"] = json.dumps(selection.left_out)
        return " AND ".join(conditions) or "1", list(conditions.values())


def memory_from(row: dict[str, Any]) -> Memory:
    data = {name: row.get(name) and json.loads(row[name]) for name in ("metadata", "guards", "held_guards")}
    flags = {name: bool(row[name]) for name in ("override", "vague", "multivalued")}
    return Memory.from_dict(upgraded(row) | flags | data)
