"""The way in to a worktree's code graph."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Literal

from recall_core import Project, Recall, RecallError, as_text
from recall_repo.changes import changed_lines
from recall_repo.graph import searching, statistics, tracing
from recall_repo.graph.answers import Call, File, Impact, Stats, Symbol
from recall_repo.graph.cache import SYMBOL, Cache

__all__ = ["Call", "File", "Graph", "Impact", "Stats", "Symbol", "opened"]


class Graph:
    """One consistent view. Paths start at the worktree, and have forward slashes."""

    def __init__(self, db: Cache, project: Project) -> None:
        self._db, self._project = db, project

    def files(self) -> list[File]:
        """Every indexed file, by path."""
        rows = self._db.rows("SELECT path, language, hash, is_test FROM sources ORDER BY path")
        return [File(path, language, digest, bool(is_test)) for path, language, digest, is_test in rows]

    def symbols_in(self, path: str) -> list[Symbol]:
        """A file's definitions, by line."""
        query = f"SELECT {SYMBOL} FROM places WHERE path = ? AND kind != 'module'"
        return sorted(Symbol(*row) for row in self._db.rows(query, path))

    def imports_of(self, path: str) -> list[str]:
        """The indexed files that a file imports."""
        return self._db.column(
            "SELECT target.path FROM files JOIN imports ON file = files.id "
            "JOIN files AS target ON target.id = imported WHERE files.path = ? ORDER BY 1",
            path,
        )

    def importers_of(self, path: str) -> list[str]:
        """The files that import it."""
        return tracing.importers_of(self._db, [path])

    def search(self, query: str, limit: int = 20) -> list[Symbol]:
        """The symbols whose names and paths best match the words of `query`, best first."""
        return searching.search(self._db, query, limit)

    def stats(self) -> Stats:
        return statistics.stats(self._db)

    def named(self, symbol: str) -> list[Symbol]:
        """The definitions that `name`, `Class.name` or `path:name` means. Raises if there is none."""
        if found := tracing.symbols_named(self._db, symbol):
            return list(found.values())
        near = ", ".join(dict.fromkeys(each.name for each in self.search(symbol, 5) if each.kind != "module"))
        hint = f" The nearest are: {near}." if near else ""
        raise RecallError(as_text(f"No symbol is called {symbol[:200]}.{hint}"))

    def trace(self, symbol: str, towards: Literal["caller", "callee"], depth: int = 2) -> list[Call]:
        """The calls that lead to the symbol, or from it, nearest first."""
        return tracing.trace(self._db, tracing.symbols_named(self._db, symbol), towards, depth)

    def impact(self, paths: Iterable[str], depth: int = 2) -> Impact:
        """What a change to these files may affect, up to `depth` calls or imports away."""
        distinct = sorted(set(paths))
        return tracing.impact(self._db, distinct, changed_lines(self._project, distinct), depth)


@contextmanager
def opened(recall: Recall, project: Project) -> Iterator[Graph]:
    """Bring the cache up to date, and read it. It is not the store, so a read-only handle will do."""
    with closing(Cache(recall, project)) as db:
        db.refresh()
        yield Graph(db, project)
