"""claude-recall's files: where they are, and the rows that they hold."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidationError

from recall_core.base.errors import RecallError
from recall_core.base.text import decode_text
from recall_core.compat.installation import NAME, database_path, usual_folder
from recall_core.features.transfer.fields import Loosely, Part, Time
from recall_core.features.transfer.loader import OtherFormat
from recall_core.store.reader import Store

Count = Annotated[int, Field(ge=-(1 << 31), le=1 << 31)]

_LOGS = ("episodes", "outcome_events", "candidate_lessons", "rule_injection_events", "memory_history")


class Row(Part):
    """One memory. Each version added columns, so all but the key are optional."""

    key: str
    #: The row's number, which `rules promote` takes.
    id: Any = None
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
    #: The key of each row that cannot be read, and why.
    damaged: list[tuple[str, str]] = Field(default_factory=list)
    other_tables: dict[str, int] = Field(default_factory=dict)

    @property
    def names_projects(self) -> bool:
        """False for a list that was written for its `import`, whose rows go to the current project."""
        return any(row.project_id or row.timestamp for row in self.memories)


def _from_database(store: Store) -> Export | None:
    """Read claude-recall's database, or return None if it is another program's."""
    if not {"key", "value", "type"} <= {row["name"] for row in store.query("PRAGMA table_info(memories)")}:
        return None
    tables = {row["name"] for row in store.query("SELECT name FROM sqlite_master WHERE type = 'table'")}
    counters = store.query("SELECT * FROM memory_stats") if "memory_stats" in tables else []
    stats = {row.pop("memory_key", None): row for row in counters}
    rows, damaged = [], []
    for row in store.query("SELECT * FROM memories ORDER BY rowid"):
        try:
            rows.append(Row.model_validate(row | {"stats": stats.get(row["key"])}))
        except ValidationError as error:  # unlike a file, it cannot be mended in an editor
            damaged.append((str(row["key"]), f"Its {error.errors()[0]['loc'][0]} cannot be read."))
    sizes = {
        name: store.query(f"SELECT count(*) AS n FROM {name}")[0]["n"] for name in _LOGS if name in tables
    }
    return Export(memories=rows, damaged=damaged, other_tables={name: n for name, n in sizes.items() if n})


def _recognises_json(top_level: set[str], first_row: set[str]) -> bool:
    if "format" in top_level or "text" in first_row:
        return False
    return "value" in first_row or "export_date" in top_level


FORMAT = OtherFormat(NAME, Export, _recognises_json, _from_database)


def existing_database(environ: Mapping[str, str]) -> Path:
    if not (path := database_path(environ)).exists():
        raise RecallError(f"claude-recall has no database at {path}. Give the file to import.")
    return path


def registered_folders(file: Path, environ: Mapping[str, str], warnings: list[str]) -> dict[str, str]:
    """Return each project id's folder, from the `projects.json` beside the file or in its own folder."""
    places = (file.resolve().parent, database_path(environ).parent, usual_folder(environ))
    for registry in (place / "projects.json" for place in places):
        if not os.path.isfile(registry):
            continue
        try:
            entries = json.loads(decode_text(registry.read_bytes()))["projects"].items()
        except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            warnings.append(f"{registry} was passed over: it cannot be read as a list of projects.")
            continue
        return {name: str(entry.get("path")) for name, entry in entries if isinstance(entry, dict)}
    return {}
