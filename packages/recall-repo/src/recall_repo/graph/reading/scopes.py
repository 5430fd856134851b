"""Which binding a name means at the place where it is used."""

from __future__ import annotations

from typing import Literal

from recall_repo.graph.outline import ANYTHING, FREE, TOP_LEVEL, UNKNOWN, Reference

#: The kind of a reference that starts at a name which is yet to be looked up.
NAME = "name"
_MAX_ALIASES = 4
_MAX_MEANINGS = 6

ScopeKind = Literal["module", "class", "function", "block"]


class Scope:
    def __init__(self, kind: ScopeKind, parent: Scope | None = None, name: str | None = None) -> None:
        self.kind, self.parent = kind, parent
        #: The definition that code here belongs to.
        self.owner: str = name or (parent.owner if parent else TOP_LEVEL)
        self.depth: int = parent.depth + 1 if parent else 0
        #: Each value that a name is given, with the scope in which to read that value.
        self.bindings: dict[str, list[tuple[Reference, Scope]]] = {}
        #: Names that are assigned here but belong further out.
        self.outer_names: set[str] = set()

    def qualified(self, name: str) -> str:
        return name if self.owner == TOP_LEVEL else f"{self.owner}.{name}"

    def bind(self, name: str, value: Reference | None = ANYTHING, read_in: Scope | None = None) -> None:
        """With None, the name hides outer ones and has no value yet."""
        if name and name not in self.outer_names:
            values = self.bindings.setdefault(name, [])
            if value and len(values) < _MAX_MEANINGS:
                values.append((value, read_in or self))

    def nearest(self, *kinds: ScopeKind) -> Scope | None:
        scope: Scope | None = self
        while scope and scope.kind not in kinds:
            scope = scope.parent
        return scope

    def holder_of(self, name: str) -> Scope | None:
        """A class's members are not in scope inside its methods."""
        scope: Scope | None = self
        while scope and not (name in scope.bindings and (scope is self or scope.kind != "class")):
            scope = scope.parent
        return scope

    def meanings(self, reference: Reference, following: tuple[str, ...] = ()) -> list[Reference]:
        """Ask once the whole file is read, since a binding may come after its use."""
        kind, name, *steps = reference
        if kind != NAME:
            return [reference]
        if not (holder := self.holder_of(name)):
            return [(FREE, name, *steps)]
        values = holder.bindings[name]
        if not values or name in following or len(following) > _MAX_ALIASES:
            return [(UNKNOWN, "", *steps[-1:])]
        found = (
            (*meaning, *steps)
            for value, scope in values
            for meaning in scope.meanings(value, (*following, name))
        )
        return list(dict.fromkeys(found))[:_MAX_MEANINGS]
