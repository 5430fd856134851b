"""Making an entry of one of the user's rules: what may go into the file, and what is left out."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from recall_core import (
    Memory,
    Project,
    Recall,
    RecallError,
    Store,
    TeamRules,
    checked_guard,
    guards_in_force,
    resolve_scope,
)
from recall_team import stored
from recall_team.entries import MAX_GUARDS, TYPES, Entry
from recall_team.privacy import Privacy

SCOPE = ("folder", "branch", "until")


class Offer(NamedTuple):
    """A rule as the file would have it."""

    memory: Memory
    #: It has no name yet.
    entry: Entry
    #: A sentence on each way in which it differs from the user's own.
    notes: list[str]


class Offers:
    """Makes the offers of one command."""

    def __init__(self, recall: Recall, store: Store, project: Project) -> None:
        self._store, self._project = store, project
        self._privacy, self._rules = Privacy(recall, project), TeamRules(store, project)

    def require_shareable(self, memory: Memory) -> None:
        """Raise `RecallError` unless this is a rule of the user's that is in force in this project."""
        if reason := self._reason_against(memory):
            raise RecallError(f"{memory.short_id} cannot be shared: {reason}")

    def of(self, memory: Memory, wording: str | None = None) -> Offer:
        """Return a rule's offer, in its own words or these. Raises `RecallError` if they are private."""
        source = memory.source if is_adopted(memory) else None
        # A line is known by its words, so those stay as its file has them.
        text = memory.text if source else self._privacy.relative((wording or "").strip() or memory.text)
        limits = {name: getattr(memory, name) for name in SCOPE}
        if fault := self._privacy.fault_in([text, *limits.values()], memory.session):
            raise RecallError(f"{memory.short_id} cannot be shared as it is: it has {fault}.")
        notes: list[str] = []
        entry = Entry("", text, source=source, **limits)._replace(type=memory.type)  # type: ignore[arg-type]
        # Another machine reads the words again, and must not find a limit that this rule does not have.
        read = resolve_scope(entry.as_memory(), self._project)
        lifted: dict[str, Any] = {name: "" for name in SCOPE if getattr(read, name) and not limits[name]}
        entry = entry._replace(**lifted)
        if memory.guard_mode == "off":
            notes.append("You have turned its guards off, so it is shared as advice.")
        elif guards := self._guards_of(memory, text, notes):
            return Offer(memory, entry._replace(guards=guards, mode=memory.guard_mode), notes)
        elif not notes:
            notes.append("It has no guard. If you or `recall guard compile` write one, share it again.")
        has_plain_form = bool(self.admitted(entry).guards)
        return Offer(memory, entry._replace(guards=[] if has_plain_form else None), notes)

    def admitted(self, entry: Entry) -> Memory:
        """Return an entry as a teammate would store it. Raises `RecallError` if none could."""
        return self._rules.admitted(stored.rule_for(entry, self._project))

    def _reason_against(self, memory: Memory) -> str | None:
        if memory.project_id is None:
            return "it is universal, and so is yours alone. Store it for this project, and share that."
        if memory.project_id != self._store.project_id(self._project):
            return "it belongs to another project. Share it from there."
        if "team_rule" in (memory.metadata or {}) and memory.origin == "repo":
            return "it is the team's already. Edit it in the file."
        if memory.is_fact or memory.fix or memory.type not in TYPES:
            return "it is a fact or the record of a failure, and only rules are shared."
        if memory.state == "proposed" or (memory.state == "active" and not memory.trusted):
            return f"you did not type it. If you agree, run `recall review approve {memory.short_id}`."
        if memory.state != "active":
            return f"it is {memory.state}, and only a rule in force is shared."
        if memory.has_expired:
            return f"it expired on {memory.until}."
        return None

    def _guards_of(self, memory: Memory, text: str, notes: list[str]) -> list[dict[str, Any]]:
        if any(each["state"] == "waiting" for each in memory.held_guards or ()):
            notes.append("A guard that only warns is left out, until you arm it in `recall review`.")
        guards = []
        for data in guards_in_force(self._store, memory)[:MAX_GUARDS]:
            try:
                guard = self._portable(self._privacy.relative(data), memory.session)
                self._rules.prove(guard, text)
            except RecallError as error:
                notes.append(f"A {data['kind']} guard is left out. {error}")
            else:
                guards.append(guard)
        return guards

    def _portable(self, data: Mapping[str, Any], session: str | None) -> dict[str, Any]:
        """Return a guard without its private examples. Raises `RecallError` if it is private itself."""
        guard = {key: value for key, value in data.items() if key != "examples"}
        if fault := self._privacy.fault_in(guard, session):
            raise RecallError(f"It has {fault}.")
        if _has_null(guard):
            raise RecallError("It has a null, which TOML cannot hold.")
        examples = {
            name: [each for each in given if not (self._privacy.fault_in(each, session) or _has_null(each))]
            for name, given in data.get("examples", {}).items()
        }
        return checked_guard(guard | {"examples": examples})


def is_adopted(memory: Memory) -> bool:
    return memory.origin == "repo" and (memory.metadata or {}).get("adopted") is True


def _has_null(value: Any) -> bool:
    if isinstance(value, Mapping | list):
        return any(map(_has_null, value.values() if isinstance(value, Mapping) else value))
    return value is None
