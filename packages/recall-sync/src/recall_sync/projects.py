"""Which of the store's projects an alias on the remote stands for, and which stay on this machine."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from recall_core import Project, Replicas, Store
from recall_sync.records import Record
from recall_sync.steps import DEFAULTS, Values


class Projects:
    """The store's projects, as the remote names them."""

    def __init__(self, replicas: Replicas, store: Store, left_out: Collection[Project]) -> None:
        self._replicas = replicas
        self.every = dict(replicas.projects())
        self._left_out_ids = {store.project_id(project) for project in left_out} - {None}
        #: The aliases of the projects that are left out.
        self.left_out = {alias for project in left_out for alias in project.aliases}
        self.left_out.update(*(self.aliases_of(each) for each in self._left_out_ids))

    def aliases_of(self, project_id: str | None) -> Sequence[str]:
        """Return a project's aliases, the main one first."""
        return self.every[project_id][1] if project_id in self.every else ()

    def travels(self, project_id: str | None) -> bool:
        """True for universal memories, and for a project that has an alias and is not left out."""
        aliases = self.aliases_of(project_id)
        return project_id is None or (bool(aliases) and self.left_out.isdisjoint(aliases))

    def is_here(self, project_id: str | None) -> bool:
        """True for a project that has had a folder on this machine."""
        return project_id in self.every and self.every[project_id][2]

    def has_no_alias(self, project_id: str | None) -> bool:
        """True if a project stays here only because it has no remote."""
        return project_id not in (None, *self._left_out_ids) and not self.aliases_of(project_id)

    def admits(self, aliases: Sequence[str]) -> bool:
        """True if what the remote has under these aliases may arrive."""
        return self.left_out.isdisjoint(aliases) and self.travels(self.find(aliases))

    def find(self, aliases: Sequence[str]) -> str | None:
        """Return the project that has the earliest of the aliases. One that is here beats one that waits."""
        holders = [key for alias in aliases for key, (_, known, _) in self.every.items() if alias in known]
        return min(holders, key=lambda each: not self.is_here(each), default=None)

    def find_or_add(self, aliases: Sequence[str]) -> str | None:
        """As `find`, but an unknown project begins to wait for its clone. Raises `RecallError`."""
        if aliases and not self.find(aliases):
            self._replicas.find_or_add_project(aliases)
            self.every = dict(self._replicas.projects())
        return self.find(aliases)

    def outward(self, row: Mapping[str, Any]) -> tuple[Values, list[Values]]:
        """Return a stored memory's values and history, with each project's alias in place of its id."""

        def named(values: Mapping[str, Any]) -> Values:
            known = {name: value for name, value in values.items() if name in DEFAULTS}
            if "project_id" in values:
                known["project"] = self._alias_of(values["project_id"])
            return known

        return named(row), [step | {"before": named(step["before"])} for step in row["history"]]

    def inward(self, record: Record, project_id: str | None) -> Values:
        """Return a record as `Replicas.put` takes it."""

        def stored(values: Values) -> Values:
            if "project" not in values:
                return values
            rest = {name: value for name, value in values.items() if name != "project"}
            found = values["project"] and self.find([values["project"]])
            return rest | ({"project_id": found} if found or values["project"] is None else {})

        values, history, _ = record.replayed
        history = [step | {"before": stored(step["before"])} for step in history]
        return stored(values) | {"id": record.id, "project_id": project_id, "history": history}

    def _alias_of(self, project_id: Any) -> str | None:
        """Return a project's main alias, None for no project, and "" for one that does not travel."""
        if project_id is None:
            return None
        travels = isinstance(project_id, str) and self.travels(project_id)
        return self.aliases_of(project_id)[0] if travels else ""
