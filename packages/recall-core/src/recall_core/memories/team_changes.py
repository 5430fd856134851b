"""The life of a rule that stands for an entry of a team's file. It is never reconciled with other rules."""

from __future__ import annotations

from collections.abc import Sequence

from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.memory import Memory, new_id
from recall_core.base.project import Project
from recall_core.memories import history
from recall_core.memories.scopes import resolve_scope
from recall_core.memories.screen import screened
from recall_core.store import projects
from recall_core.store.writer import Transaction


def screened_rule(rule: Memory, project: Project) -> Memory:
    """Return a rule redacted and approved, with its scope. Raises `RecallError` if it may not be stored."""
    if not rule.is_team_rule or rule.is_fact:
        raise RecallError("A team's rule is of origin repo, and has its name as team_rule in its metadata.")
    now = clock.now()
    times = {"created_at": now, "updated_at": now, "valid_from": now, "approved_at": now}
    return resolve_scope(screened(rule), project).replace(**times)


def add(transaction: Transaction, project: Project, rules: Sequence[Memory]) -> list[Memory]:
    """Store screened rules, and return them. One whose id is taken gets another."""
    project_id = projects.register(transaction, project).id
    added = [
        rule.replace(project_id=project_id, id=new_id() if transaction.with_ids([rule.id]) else rule.id)
        for rule in rules
    ]
    history.create(transaction, added, [history.first_step(rule, "created", "repo") for rule in added])
    return added


def turn(transaction: Transaction, rule: Memory, *, is_on: bool) -> None:
    """Turn a rule on or off for this user, as `restore` and `delete` do."""
    transaction.just_added_ids.add(rule.id)  # the user has asked for the loss of its guards
    now = clock.now()
    if is_on and rule.state != "active":
        history.change(
            transaction, rule, "restored", "user", state="active", valid_until=None, updated_at=now
        )
    elif not is_on and rule.state == "active":
        history.change(transaction, rule, "deleted", "user", state="deleted", valid_until=now)
