"""claude-recall's files: where they are, and the rows that they hold."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from recall_core.store.reader import Store
from recall_core.text import decode
from recall_core.transfer.fields import Loosely, Part, Time

Count = Annotated[int, Field(ge=-(1 << 31), le=1 << 31)]

_LOGS = ("episodes", "outcome_events", "candidate_lessons", "rule_injection_events", "memory_history")


class Row(Part):
    """Columns came with each version, so all but the key are optional."""

    key: str
    value: Any = None
    type: Annotated[str, Loosely] = "imported"
    project_id: str | None = None
    scope: Annotated[str | None, Loosely] = None
    timestamp: Time | None = None
    is_active: bool = True
    superseded_by: str | None = None
    superseded_at: Time | None = None
    preference_key: str | None = None
    file_path: str | None = None
    relevance_score: Any = None
    access_count: Count = 0
    last_accessed: Time | None = None
    load_count: Count = 0
    cite_count: Count = 0
    source_session: str | None = None
    source_transcript: str | None = None
    source_entry: str | None = None
    source_excerpt: str | None = None
    confirmed_at: Time | None = None
    origin: Annotated[str | None, Loosely] = None
    approved_at: Time | None = None
    #: Its row of `memory_stats`.
    stats: dict[str, Any] | None = None


class Export(Part):
    memories: list[Row]
    other_tables: dict[str, int] = Field(default_factory=dict)

    @property
    def names_projects(self) -> bool:
        """A list written for its `import` does not, and is meant for the current project."""
        return any(row.project_id or row.timestamp for row in self.memories)


def default_database(environ: Mapping[str, str]) -> Path:
    return _folder(environ) / (environ.get("CLAUDE_RECALL_DB_NAME") or "claude-recall.db")


def from_database(store: Store) -> dict[str, Any] | None:
    """None if it is some other program's."""
    if not {"key", "value", "type"} <= {row["name"] for row in store.query("PRAGMA table_info(memories)")}:
        return None
    tables = {row["name"] for row in store.query("SELECT name FROM sqlite_master WHERE type = 'table'")}
    counters = store.query("SELECT * FROM memory_stats") if "memory_stats" in tables else []
    stats = {row.pop("memory_key", None): row for row in counters}
    rows = store.query("SELECT * FROM memories ORDER BY rowid")
    sizes = {
        name: store.query(f"SELECT count(*) AS n FROM {name}")[0]["n"] for name in _LOGS if name in tables
    }
    return {
        "memories": [row | {"stats": stats.get(row["key"])} for row in rows],
        "other_tables": {name: size for name, size in sizes.items() if size},
    }


def registered_folders(file: Path, environ: Mapping[str, str], warnings: list[str]) -> dict[str, str]:
    """Each project id's folder, by the `projects.json` beside the file, or else claude-recall's own."""
    places = (file.resolve().parent, _folder(environ), _usual_folder(environ))
    for registry in (place / "projects.json" for place in places):
        if not os.path.isfile(registry):
            continue
        try:
            entries = json.loads(decode(registry.read_bytes()))["projects"].items()
        except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            warnings.append(f"{registry} was passed over: it cannot be read as a list of projects.")
            continue
        return {name: str(entry.get("path")) for name, entry in entries if isinstance(entry, dict)}
    return {}


def _folder(environ: Mapping[str, str]) -> Path:
    given = environ.get("CLAUDE_RECALL_DB_PATH")
    return Path(os.path.expanduser(given)) if given else _usual_folder(environ)


def _usual_folder(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("HOME") or Path.home(), ".claude-recall")
