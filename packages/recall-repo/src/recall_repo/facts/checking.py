"""Whether a fact's source still says so. While its files are unchanged, nothing is parsed."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from recall_repo.facts import BASIS
from recall_repo.facts.tree import Source, Tree, UnreadableError

if TYPE_CHECKING:
    from recall_core import Memory

#: A hook that overran would lose its answer, and deliver everything.
PARSING_SECONDS = 0.4
#: One for each branch or worktree that is in use.
MAX_MARKS = 4


class Checker:
    def __init__(self, worktree: str) -> None:
        self.tree = Tree(worktree)
        self._said: dict[str, set[tuple[str, str]] | None] = {}

    def is_unchanged(self, fact: Memory) -> bool:
        """True of a fact from git's history too, which only an ingestion checks."""
        basis = basis_of(fact)
        if not basis.get("sought"):
            return True
        return self.tree.mark(basis.get("read", ()), basis["sought"]) in basis.get("marks", ())

    def holds(self, fact: Memory) -> bool | None:
        """None if its source cannot be read, as in the middle of a merge."""
        if self.is_unchanged(fact):
            return True
        path = fact.source or ""
        if not self.tree.has(path):
            return False
        if path not in self._said:
            self._said[path] = self._read(Source(self.tree, path, basis_of(fact).get("folder", "")))
        said = self._said[path]
        return None if said is None else (fact.predicate, fact.object) in said

    def _read(self, source: Source) -> set[tuple[str, str]] | None:
        from recall_repo.facts import readers

        try:
            return {(finding.predicate, finding.object) for finding in readers.read(source)}
        except UnreadableError:
            return None


def unconfirmed(facts: Iterable[Memory], worktree: str) -> list[str]:
    """The ids of those that are false here, or cannot be shown in time to be true."""
    checker, deadline = Checker(worktree), time.monotonic() + PARSING_SECONDS

    def is_confirmed(fact: Memory) -> bool:
        return bool(checker.holds(fact) if time.monotonic() < deadline else checker.is_unchanged(fact))

    return [fact.id for fact in facts if not is_confirmed(fact)]


def basis_of(fact: Memory) -> Mapping[str, Any]:
    """An imported fact's metadata may be anything. With no basis to go by, its source is read."""
    basis = (fact.metadata or {}).get(BASIS)
    if isinstance(basis, dict):
        read, sought, _ = lists = [basis.get(name, []) for name in ("read", "sought", "marks")]
        places = [basis.get("folder", ""), basis.get("checkout", "")]
        if all(isinstance(each, list) for each in lists) and all(map(_is_path, places + read + sought)):
            return basis
    return {"sought": [fact.source or ""]}


def _is_path(value: object) -> bool:
    return isinstance(value, str) and "\0" not in value


def basis_from(source: Source, tree: Tree, earlier: Mapping[str, Any]) -> dict[str, Any]:
    """The files that a reading depended on, and the marks of those states of them that gave this fact."""
    read, sought = sorted(source.read), sorted(source.sought - source.read) or [source.path]
    is_comparable = (earlier.get("read"), earlier.get("sought")) == (read, sought)
    marks = list(earlier.get("marks", ())) if is_comparable else []
    if (mark := tree.mark(read, sought)) not in marks:
        marks = [*marks, mark][-MAX_MARKS:]
    return {"folder": source.folder, "read": read, "sought": sought, "marks": marks}
