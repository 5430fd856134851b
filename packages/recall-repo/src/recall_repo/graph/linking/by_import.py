"""Following a reference through imports, re-exports and base classes, in Python and JavaScript."""

from collections.abc import Iterable
from typing import NamedTuple

from recall_repo.graph.languages import family_of
from recall_repo.graph.linking.catalog import Catalog
from recall_repo.graph.linking.modules import Modules
from recall_repo.graph.outline import (
    ANYTHING,
    BASES,
    CALLED,
    DEFINED,
    EXPORT,
    FREE,
    INSTANCE,
    MODULE,
    RETURNS,
    STARS,
    SUPER,
    VALUE,
    VARIABLE,
    WHOLE_EXPORT,
    Reference,
)

_MAX_DEPTH = 40
_MAX_LOOKUPS = 3000
_MAX_ANCESTORS = 60


class Target(NamedTuple):
    path: str
    #: Empty for the module itself.
    name: str = ""
    is_instance: bool = False


#: It could be anything. What is known to lie outside the repository has no target at all.
UNSURE = Target("")


class ImportResolver:
    def __init__(self, catalog: Catalog, modules: Modules) -> None:
        self._catalog, self._modules = catalog, modules
        self._following: list[tuple[str, str]] = []
        self._lookups = 0

    def resolve(self, path: str, reference: Reference) -> list[Target]:
        self._lookups = 0
        return self._targets(path, reference)

    def called(self, path: str, reference: Reference) -> list[Target]:
        """Calling a module calls what `module.exports` is."""
        found = [each for target in self.resolve(path, reference) for each in self._as_value(target)]
        return [target for target in found if not target.is_instance]

    def _targets(self, path: str, reference: Reference) -> list[Target]:
        kind, start, *steps = reference
        if kind == MODULE:
            # A Python package needs no file of its own.
            while not (files := self._modules.find(path, start)) and steps and family_of(path) == "python":
                start += steps.pop(0) if start.endswith(".") else f".{steps.pop(0)}"
            targets = [Target(file) for file in files]
        elif kind == SUPER:
            ancestors = self._ancestors(Target(path, start))[1:]
            targets = self._inherited(ancestors, steps.pop(0)) if steps else ancestors[:1]
        else:
            targets = self._start(path, kind, start)
        for step in steps:
            targets = _distinct(self._step(target, step) for target in targets)
        return targets

    def _start(self, path: str, kind: str, name: str) -> list[Target]:
        if kind == DEFINED:
            return [Target(path, name)]
        if kind == VARIABLE:
            values = self._entry(path, f"{name}.{VALUE}") or [UNSURE]
            return [Target(path, name) if value == UNSURE else value for value in values]
        if kind == FREE:
            return self._starred(path, name) if family_of(path) == "python" else []
        return [UNSURE]

    def _entry(self, path: str, key: str) -> list[Target] | None:
        """What a file binds to that key. None if it does not, or if the search has come full circle."""
        self._lookups += 1
        if (
            (path, key) in self._following
            or len(self._following) > _MAX_DEPTH
            or self._lookups > _MAX_LOOKUPS
        ):
            return None
        if not (values := self._catalog.values(path, key)):
            return None
        self._following.append((path, key))
        targets = _distinct(self._targets(path, value) for value in values)
        self._following.pop()
        return targets

    def _step(self, target: Target, step: str) -> list[Target]:
        if target == UNSURE:
            return [UNSURE]
        if step == INSTANCE:
            return [each._replace(is_instance=each != UNSURE) for each in self._as_value(target)]
        if step == CALLED:
            if self._catalog.values(target.path, f"{target.name}.{BASES}") and not target.is_instance:
                return [target._replace(is_instance=True)]
            return self._entry(target.path, f"{target.name}.{RETURNS}") or [UNSURE]
        if target.name:
            return self._inherited(self._ancestors(target), step)
        if family_of(target.path) == "python":
            return self._python_member(target.path, step)
        return self._export(target.path, step)

    def _python_member(self, path: str, name: str) -> list[Target]:
        if (bound := self._entry(path, name)) is not None:
            return bound
        files = self._modules.find(path, f".{name}") if path.endswith(("__init__.py", "__init__.pyi")) else []
        return [Target(file) for file in files] or self._starred(path, name)

    def _export(self, path: str, name: str) -> list[Target]:
        if (exported := self._entry(path, EXPORT + name)) is not None:
            return exported
        whole = self._entry(path, WHOLE_EXPORT)
        if name == "default":
            return whole or [Target(path)]
        found = self._through(path, WHOLE_EXPORT, whole or [], name)
        return self._starred(path, name) or found if UNSURE in found or not found else found

    def _starred(self, path: str, name: str) -> list[Target]:
        return [
            each for each in self._through(path, STARS, self._entry(path, STARS) or [], name) if each.path
        ]

    def _through(self, path: str, key: str, holders: list[Target], name: str) -> list[Target]:
        self._following.append((path, key))
        found = _distinct(self._step(holder, name) for holder in holders)
        self._following.pop()
        return found

    def _as_value(self, target: Target) -> list[Target]:
        if target.name or target == UNSURE:
            return [target]
        return [each for each in self._entry(target.path, WHOLE_EXPORT) or [] if each.name]

    def _ancestors(self, start: Target) -> list[Target]:
        if self._following:  # the answer may depend on the way here
            return self._find_ancestors(start)
        lookups, self._lookups = self._lookups, 0
        found = self._catalog.once(("ancestors", *start[:2]), lambda: self._find_ancestors(start))
        self._lookups = lookups
        return found

    def _find_ancestors(self, start: Target) -> list[Target]:
        """It and its bases, depth first, with a shared base after all that derive from it."""
        order: list[Target] = []
        waiting = [Target(start.path, start.name)]
        while waiting and len(order) < _MAX_ANCESTORS:
            order.append(current := waiting.pop())
            bases = self._entry(current.path, f"{current.name}.{BASES}") or []
            waiting += reversed([each for base in bases for each in self._as_value(base) if each.name])
        return list(dict.fromkeys(reversed(order)))[::-1]

    def _inherited(self, ancestors: list[Target], member: str) -> list[Target]:
        for each in ancestors:
            if (found := self._entry(each.path, f"{each.name}.{member}")) is not None:
                return found
        # With a base from outside the repository, that is the likely place.
        bases = [(each.path, self._catalog.values(each.path, f"{each.name}.{BASES}")) for each in ancestors]
        named = [(path, base) for path, listed in bases for base in listed if base != ANYTHING]
        is_foreign = any(base[0] == MODULE and not self._modules.find(path, base[1]) for path, base in named)
        return [] if is_foreign else [UNSURE]


def _distinct(groups: Iterable[list[Target]]) -> list[Target]:
    return list(dict.fromkeys(target for group in groups for target in group))
