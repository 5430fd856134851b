"""The adopted rules that have no guard yet, and so are not memories. A model may give them one."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any

from recall_core.base import clock
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.features.guards.adopting import rules
from recall_core.features.guards.deriving.derivation import GuardDerivation
from recall_core.features.guards.followed import lines, tables
from recall_core.features.guards.lookup import KIND
from recall_core.memories import adopted
from recall_core.rule_files import finding
from recall_core.store import derived
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.app import Recall
    from recall_core.store.writer import Transaction


def waiting(recall: Recall, project: Project) -> list[Memory]:
    """Return the checkout's adopted rules that are not stored, and that no model has been asked about."""
    with recall.read() as store:
        project_id, unasked = store.project_id(project), _unasked(store, project)
        paths = tables.files(store, project_id) if unasked else []
    files = tuple(finding.with_imports(project.worktree, paths))
    found = _lines_in(files)
    made = (_memory_for(found[key][0], unasked[key], project, project_id) for key in found if key in unasked)
    return [rule for rule in made if rule]


def settle(transaction: Transaction, rule: Memory, answer: Any) -> bool:
    """Record a model's answer about a rule from `waiting`. Return True if it has a guard, and is stored."""
    entry = tables.entries(transaction, rule.project_id, rule.source_hash).get(rule.source_hash or "")
    if not entry or entry.status != "accepted":  # another process has asked meanwhile
        return False
    tables.put(transaction, rule.project_id, [entry._replace(status="asked")])
    derivation = GuardDerivation()
    if not (answer and derivation.derive(transaction, rule, answer)):
        return False
    adopted.add(transaction, [rule])
    derivation.write(transaction, [rule.id])
    derived.keep_answer(transaction, KIND, rule, answer)
    derivation.write(transaction, [rule.id])
    return True


def _unasked(store: Store, project: Project) -> dict[str, tables.Entry]:
    entries = tables.entries(store, store.project_id(project)).values()
    accepted = {entry.fingerprint: entry for entry in entries if entry.status == "accepted"}
    stored = rules.stored(store, project) if accepted else {}
    return {key: entry for key, entry in accepted.items() if key not in stored}


# The queue asks what waits again for each batch, and a file may have a thousand rules.
_lines_in = lru_cache(maxsize=1)(lines.lines_in)


@lru_cache(maxsize=10_000)
def _memory_for(
    line: lines.Line, entry: tables.Entry, project: Project, project_id: str | None
) -> Memory | None:
    return rules.memory_for(line, entry, project, project_id, clock.now())
