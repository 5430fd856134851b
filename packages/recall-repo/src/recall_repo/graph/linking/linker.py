"""One file's edges."""

import sqlite3
from dataclasses import dataclass
from enum import IntEnum

from recall_repo.graph.languages import family_of
from recall_repo.graph.linking import by_name
from recall_repo.graph.linking.by_import import UNSURE, ImportResolver
from recall_repo.graph.linking.catalog import Catalog
from recall_repo.graph.linking.modules import Modules
from recall_repo.graph.outline import Outline, Reference

_THROUGH_IMPORTS = ("python", "javascript")


class Doubt(IntEnum):
    NONE = 0
    ONLY_GUESS = 1
    ONE_OF_SEVERAL = 2


@dataclass
class Links:
    imports: set[str]
    #: From the caller's name and the callee's path and name, to the doubt and the line.
    calls: dict[tuple[str, str, str], tuple[Doubt, int]]
    #: The catalog's keys that these depend on.
    asked: set[str]


class Linker:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._catalog = Catalog(db)
        self._modules = Modules(self._catalog)
        self._resolver = ImportResolver(self._catalog, self._modules)

    def link(self, path: str, outline: Outline) -> Links:
        self._catalog.asked = set()
        follows_imports = family_of(path) in _THROUGH_IMPORTS
        imports: set[str] = set()
        for reference in outline.imports:
            imports.update(self._modules.find(path, reference[1]))
            if follows_imports:  # also the file that a re-exported name comes from
                imports.update(target.path for target in self._resolver.resolve(path, reference))
        calls: dict[tuple[str, str, str], tuple[Doubt, int]] = {}
        known: dict[object, tuple[set[tuple[str, str]], Doubt]] = {}
        for caller, line, meanings in outline.calls:
            key = (None if follows_imports else caller, *map(tuple, meanings))
            if key not in known:
                known[key] = self._callees(path, caller, meanings, follows_imports)
            callees, doubt = known[key]
            for callee in callees:
                edge = (caller, *callee)
                calls[edge] = min(calls.get(edge, (doubt, line)), (doubt, line))
        return Links(imports - {path, UNSURE.path}, calls, self._catalog.asked)

    def _callees(
        self, path: str, caller: str, meanings: list[Reference], follows_imports: bool
    ) -> tuple[set[tuple[str, str]], Doubt]:
        callees: set[tuple[str, str]] = set()
        is_sure = True
        for reference in meanings:
            if follows_imports:
                targets = self._resolver.called(path, reference)
                callees.update((each.path, each.name) for each in targets if each != UNSURE)
                is_sure &= bool(targets) and UNSURE not in targets
                if targets == [UNSURE] and len(reference) > 2:
                    callees.update(each[:2] for each in by_name.guesses(self._catalog, path, reference[-1]))
            else:
                found, is_matched = by_name.match(self._catalog, self._modules, path, caller, reference)
                callees.update(each[:2] for each in found)
                is_sure &= is_matched
        if len(callees) > 1:
            return callees, Doubt.ONE_OF_SEVERAL
        return callees, Doubt.NONE if is_sure else Doubt.ONLY_GUESS
