"""What `recall doctor` says of guards whose kind comes from a plugin."""

from __future__ import annotations

from collections.abc import Iterator

from recall_core.app import Recall
from recall_core.base.checks import Check
from recall_core.base.errors import RecallError
from recall_core.base.guard import Guard
from recall_core.features.guards.lookup import KIND
from recall_core.plugin import guard_kinds
from recall_core.store import derived

MAX_NAMED = 5


def checks(recall: Recall) -> Iterator[Check]:
    for plugin, kind in guard_kinds.refused_names(recall.plugins):
        detail = f"The name of its kind of guard, {kind}, is malformed or already taken, so that is left out."
        yield Check(subject=f"plugin {plugin}", status="warning", detail=detail)
    for (kind, cause), ids in _idle_rules(recall).items():
        more = f" and {len(ids) - MAX_NAMED} more" if ids[MAX_NAMED:] else ""
        detail = f"Kept but not enforced, in rule {', '.join(ids[:MAX_NAMED])}{more}. {cause}"
        yield Check(subject=f"{kind} guards", status="warning", detail=detail)


def _idle_rules(recall: Recall) -> dict[tuple[str, str], list[str]]:
    """Return the short ids of the rules that have a guard which cannot work, by its kind and the cause."""
    with recall.read() as store:
        rules = [each for each in derived.in_project(store, KIND, None) if each.memory.guard_mode != "off"]
    found: dict[tuple[str, str], dict[str, None]] = {}
    for rule in rules:
        for guard in map(Guard.from_data, rule.data):
            if cause := _cause(recall, guard):
                found.setdefault((guard.kind, cause), {})[rule.memory.short_id] = None
    return {key: list(ids) for key, ids in found.items()}


def _cause(recall: Recall, guard: Guard) -> str | None:
    if not guard_kinds.is_known(recall.plugins, guard):
        return "The plugin that adds this kind is missing or disabled. See `recall plugins`."
    try:
        guard_kinds.validate(recall.plugins, guard)  # it may have been imported while the plugin was missing
    except RecallError as error:
        return str(error)
    return None
