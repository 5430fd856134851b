"""Reading what the store has of a project's entries."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from recall_core import Memory, Project, Store
    from recall_team.entries import Entry


class Row(NamedTuple):
    memory_id: str
    is_trusted: bool


def rows(store: Store, project: Project) -> dict[str, Row]:
    """Return the project's stored entries, by fingerprint."""
    if not store.has_table("team_entries"):
        return {}
    # Two projects that have merged may each have had an entry. The last row stands.
    sql = "SELECT * FROM team_entries WHERE project_id = ? ORDER BY is_trusted, rowid"
    found = store.query(sql, [store.project_id(project)])
    return {row["fingerprint"]: Row(row["memory_id"], bool(row["is_trusted"])) for row in found}


def rules(store: Store, project: Project) -> list[Memory]:
    """Return every stored version of the project's team rules, in any state, newest first."""
    from recall_core import Selection

    return store.memories(Selection(project=project, state=None, team=True))


def name_of(rule: Memory) -> str:
    return str((rule.metadata or {})["team_rule"])


def latest_by_name(versions: Iterable[Memory]) -> dict[str, Memory]:
    """Return the version of each rule that was last stored, or turned on or off."""
    return {
        name_of(rule): rule for rule in sorted(versions, key=lambda each: each.valid_until or each.updated_at)
    }


def rule_for(entry: Entry, project: Project) -> Memory:
    """Return an entry as a rule that is not stored. It keeps its id, so a yes to a stop outlasts that."""
    import hashlib

    identity = f"{project.root} {entry.fingerprint}".encode(errors="replace")
    known = {"team_rule": entry.name, "line": entry.line, "rule_file": entry.source, "repeats": entry.repeats}
    metadata = {key: value for key, value in known.items() if value is not None}
    return entry.as_memory().replace(id=hashlib.sha256(identity).hexdigest()[:32], metadata=metadata)
