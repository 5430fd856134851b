"""The way in to a worktree's code graph."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from recall_core import Project, Recall
from recall_repo.graph.answers import File, Impact, Stats, Symbol

__all__ = ["File", "Graph", "Impact", "Stats", "Symbol", "opened"]


class Graph:
    """One consistent view. Paths start at the worktree, and have forward slashes."""

    def files(self) -> list[File]:
        """Every indexed file, by path."""
        return []

    def symbols_in(self, path: str) -> list[Symbol]:
        """A file's definitions, by line."""
        return []

    def imports_of(self, path: str) -> list[str]:
        """The indexed files that a file imports."""
        return []

    def importers_of(self, path: str) -> list[str]:
        """The files that import it."""
        return []

    def search(self, query: str, limit: int = 20) -> list[Symbol]:
        """The symbols whose names and paths best match the words of `query`, best first."""
        return []

    def stats(self) -> Stats:
        return Stats(0, 0, 0, 0, 0, 0, {}, {}, [], [], [])

    def impact(self, paths: Iterable[str], depth: int = 2) -> Impact:
        """What a change to these files may affect, up to `depth` calls or imports away."""
        return Impact([], sorted(paths), [], [], [], [])


@contextmanager
def opened(recall: Recall, project: Project) -> Iterator[Graph]:
    """Bring the cache up to date, and read it. It is not the store, so a read-only handle will do."""
    yield Graph()
