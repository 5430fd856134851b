"""Walking the edges: the calls around a symbol, and what a change reaches."""

import re
import sys
from collections.abc import Iterable
from typing import Literal

from recall_repo.graph.answers import Call, Impact, Symbol
from recall_repo.graph.cache import LIST, SYMBOL, Cache
from recall_repo.graph.languages import family_of, is_runnable_test, module_name
from recall_repo.graph.linking.catalog import key_number
from recall_repo.graph.linking.linker import Doubt
from recall_repo.graph.outline import TOP_LEVEL, last_part

_TEST_AFFIX = re.compile(r"^test_|[_-](test|spec)$|Tests?$")


def symbols_named(db: Cache, wanted: str) -> dict[int, Symbol]:
    """For `name`, `Class.name` or `path:name`."""
    path, _, name = wanted.replace("::", ".").removesuffix("()").rpartition(":")
    ids = db.rows("SELECT id, path, name FROM places WHERE short_name = ?", last_part(name))
    return _symbols(
        db,
        (
            number
            for number, its_path, its_name in ids
            if f".{module_name(its_path)}.{its_name}".endswith(f".{name}")
            and (not path or f"/{its_path}".endswith(f"/{path.removeprefix('./')}"))
        ),
    )


def trace(db: Cache, start: Iterable[int], towards: Literal["caller", "callee"], depth: int) -> list[Call]:
    """Nearest first. The walk does not go on from one of several candidates."""
    near = "callee" if towards == "caller" else "caller"
    seen, calls = set(start), []
    frontier = set(seen)
    for distance in range(1, depth + 1):
        rows = db.rows(
            f"SELECT caller, callee, line, doubt, {towards} FROM calls WHERE {near} IN {LIST}", frontier
        )
        symbols = _symbols(db, (number for row in rows for number in row[:2]))
        found = [
            Call(symbols[caller], symbols[callee], line, distance, bool(doubt))
            for caller, callee, line, doubt, _ in rows
            if caller in symbols and callee in symbols
        ]
        calls += sorted(found, key=lambda call: (call.ambiguous, call.caller, call.line, call.callee))
        frontier = {far for *_, doubt, far in rows if doubt < Doubt.ONE_OF_SEVERAL} - seen
        seen |= frontier
    return calls


def impact(db: Cache, paths: list[str], lines: dict[str, set[int]], depth: int) -> Impact:
    is_test = {path: is_runnable_test(path) for path in db.column("SELECT path FROM sources")}
    covered = [path for path in paths if path in is_test]
    not_covered = [path for path in paths if path not in is_test]
    changed = _symbols(db, (each for path in covered for each in _touched(db, path, lines.get(path))))
    seen, frontier, affected = set(changed), set(changed), []
    distances, files = dict.fromkeys(covered, 0), set(covered)
    imported, calling = set(covered), set()
    for distance in range(1, depth + 1):
        query = f"SELECT caller FROM calls WHERE callee IN {LIST} AND doubt < ?"
        frontier = set(db.column(query, frontier, int(Doubt.ONE_OF_SEVERAL))) - seen
        seen |= frontier
        callers = sorted(_symbols(db, frontier).values(), key=lambda each: (is_test[each.path], each))
        affected += callers
        calling |= {each.path for each in callers}
        files = set(importers_of(db, files))
        files |= _still_importing(db, not_covered, is_test) if distance == 1 else set()
        files -= imported
        imported |= files
        for path in (*sorted({each.path for each in callers}), *sorted(files)):
            distances.setdefault(path, distance)
    subjects = {(family_of(path), module_name(path)) for path in paths if not is_test.get(path)}
    namesakes = [
        path
        for path in sorted(is_test)
        if is_test[path] and (family_of(path), _TEST_AFFIX.sub("", module_name(path))) in subjects
    ]
    # A file that calls the change says more than one that only imports its file.
    ranked = sorted(distances, key=lambda path: path not in calling)
    reached = [path for path in ranked if is_test[path]]
    first = [path for path in reached if not distances[path] or path in namesakes]
    return Impact(
        covered=covered,
        not_covered=not_covered,
        changed_symbols=sorted(each for each in changed.values() if each.name != TOP_LEVEL),
        affected_symbols=affected,
        affected_files=[path for path in ranked if distances[path] and not is_test[path]],
        tests=list(dict.fromkeys([*first, *reached, *namesakes])),
    )


def _touched(db: Cache, path: str, lines: set[int] | None) -> set[int]:
    """The symbols around those lines. Reads of variables have no edges, so one stands for its whole scope."""
    rows = db.rows("SELECT id, kind, line, end_line FROM places WHERE path = ?", path)
    everything, touched = {row[0] for row in rows}, set()
    if lines is None:
        return everything
    code = [row for row in rows if row[1] not in ("module", "variable")]
    for line in lines:
        if not (around := [row for row in code if row[2] <= line <= row[3]]):
            return everything
        touched |= {row[0] for row in around}
        _, kind, start, end = min(around, key=lambda row: row[3] - row[2])
        if kind not in ("function", "method"):
            if family_of(path) in ("go", "rust"):
                return everything  # a type's methods may be outside it
            touched |= {row[0] for row in code if start <= row[2] <= end}
    return touched


def importers_of(db: Cache, paths: Iterable[str]) -> list[str]:
    return db.column(
        "SELECT DISTINCT importer.path FROM files JOIN imports ON imported = files.id "
        f"JOIN files AS importer ON importer.id = imports.file WHERE files.path IN {LIST} ORDER BY 1",
        list(paths),
    )


def _still_importing(db: Cache, missing: list[str], present: Iterable[str]) -> set[str]:
    """A deleted file has no edges, but those that import it have looked for it."""
    keys = [f"file {path}" for path in missing if family_of(path) in ("javascript", "rust", "python")]
    keys = [key for key in keys if not key.endswith("__init__.py")]  # looked for to tell what is a package
    found = set(_askers(db, keys))
    for path in missing:
        name = module_name(path)
        if family_of(path) in ("python", "java") and name not in sys.stdlib_module_names:
            namesakes = [each for each in present if module_name(each) == name]
            found |= set(_askers(db, [f"module {name}"])) - set(importers_of(db, namesakes))
    return found


def _askers(db: Cache, keys: list[str]) -> list[str]:
    query = f"SELECT path FROM questions JOIN sources ON id = file WHERE key IN {LIST}"
    return db.column(query, [key_number(key) for key in keys])


def _symbols(db: Cache, ids: Iterable[int]) -> dict[int, Symbol]:
    """Of several definitions with one name, the last: it is the one that has the body after overloads."""
    rows = db.rows(f"SELECT id, {SYMBOL} FROM places WHERE id IN {LIST} ORDER BY path, line", set(ids))
    return {number: Symbol(*columns) for number, *columns in rows}
