"""Making a memory of a line, and finding the memories that were made so."""

from __future__ import annotations

from recall_core.base.errors import RecallError
from recall_core.base.memory import STATES, Memory, new_id
from recall_core.base.project import Project
from recall_core.base.text import shorten
from recall_core.features.guards.followed.lines import Line
from recall_core.features.guards.followed.tables import Entry
from recall_core.memories.scopes import resolve_scope
from recall_core.memories.screen import screened
from recall_core.redaction import redact
from recall_core.store.reader import Selection, Store

MAX_HEADING_LENGTH = 200


def memory_for(line: Line, entry: Entry, project: Project, project_id: str | None, now: str) -> Memory | None:
    """Return a line as a screened memory that is not stored yet, or None if it could not be one."""
    # A credential that is cut in two would no longer be recognised.
    headings = [shorten(redact(heading), MAX_HEADING_LENGTH) for heading in line.rule.headings]
    metadata = {"adopted": True, "line": line.rule.line, "headings": headings}
    rule = Memory(
        id=new_id(),
        text=line.rule.text,
        state="active",
        origin="repo",
        project_id=project_id or "",
        source=line.path,
        source_hash=entry.fingerprint,
        folder=line.rule.folder,
        guard_mode=entry.guard_mode,
        metadata=metadata,
        created_at=now,
        updated_at=now,
        valid_from=now,
        approved_at=now,
    )
    try:
        rule = resolve_scope(screened(rule), project)
    except RecallError:  # too long, or only a credential
        return None
    # After screening, which would take a fingerprint for a credential.
    first = {"first_version": entry.first_version} if entry.first_version else {}
    return rule.replace(metadata={**(rule.metadata or {}), **first})


def stored(store: Store, project: Project) -> dict[str, Memory]:
    """Return the project's adopted rules in any state, by fingerprint."""
    found = store.memories(Selection(project=project, state=None, adopted=True))
    # Two projects that have merged may each have had the rule.
    found.sort(key=lambda rule: -STATES.index(rule.state))
    return {rule.source_hash or "": rule for rule in found}
