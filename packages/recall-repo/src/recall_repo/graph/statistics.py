"""The graph at a glance."""

import re

from recall_repo.graph.answers import AmbiguousName, Hotspot, Stats, Symbol
from recall_repo.graph.cache import SYMBOL, Cache

_LISTED = 10
_PROGRAM = re.compile(
    r"(^|/)(main|cli|app|server|[aw]sgi)\.\w+$|^((packages/[^/]+/)?(src/|lib/)?)index\.\w+$"
)


def stats(db: Cache) -> Stats:
    def count(rows: str) -> int:
        return int(db.column(f"SELECT count(*) FROM {rows}")[0])

    hotspots = db.rows(
        f"SELECT {SYMBOL}, callers, max(line) FROM places JOIN ("
        "SELECT callee, count(*) AS callers FROM calls JOIN files ON files.id = file "
        "WHERE doubt = 0 AND NOT is_test AND caller != callee GROUP BY callee"
        ") ON callee = id GROUP BY id ORDER BY callers DESC, path, name LIMIT ?",
        _LISTED,
    )
    ambiguous = db.rows(
        "SELECT short_name, count(DISTINCT id) AS definitions FROM places "
        "WHERE NOT is_test AND kind NOT IN ('module', 'variable') AND short_name != 'constructor' "
        "AND short_name NOT GLOB '__*__' GROUP BY 1 HAVING definitions > 1 ORDER BY 2 DESC, 1 LIMIT ?",
        _LISTED,
    )
    return Stats(
        files=count("sources"),
        symbols=count("symbols WHERE kind != 'module'"),
        imports=count("imports"),
        calls=count("calls"),
        ambiguous_calls=count("calls WHERE doubt"),
        files_with_syntax_errors=count("sources WHERE has_errors"),
        languages=dict(db.rows("SELECT language, count(*) FROM sources GROUP BY 1 ORDER BY 2 DESC, 1")),
        skipped=dict(db.rows("SELECT skipped, count(*) FROM files WHERE skipped NOT NULL GROUP BY 1")),
        hotspots=[Hotspot(Symbol(*columns), callers) for *columns, callers, _ in hotspots],
        entry_points=_entry_points(db),
        ambiguous_names=[AmbiguousName(*row) for row in ambiguous],
    )


def _entry_points(db: Cache) -> list[str]:
    """Files that say that they are programs, then scripts with such a name that no code imports."""
    paths = db.rows(
        "SELECT path, is_entry_point FROM sources WHERE NOT is_test AND (is_entry_point OR ("
        "language IN ('python', 'javascript', 'typescript', 'tsx') AND id IN (SELECT file FROM imports) "
        "AND id NOT IN (SELECT imported FROM imports JOIN files ON files.id = file WHERE NOT is_test))) "
        "ORDER BY is_entry_point DESC, (SELECT count(*) FROM imports WHERE file = sources.id) DESC, path"
    )
    return [path for path, is_declared in paths if is_declared or _PROGRAM.search(path)][:_LISTED]
