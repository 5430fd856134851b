"""The life of a rule that stands for a line of a rule file. It is never reconciled with other rules."""

from __future__ import annotations

from collections.abc import Sequence

from recall_core.base import clock
from recall_core.base.memory import Memory
from recall_core.memories import history
from recall_core.store.writer import Transaction


def add(transaction: Transaction, rules: Sequence[Memory]) -> None:
    """Store screened rules that the user has adopted."""
    history.create(transaction, rules, [history.first_step(rule, "created", "repo") for rule in rules])


def withdraw(transaction: Transaction, rule: Memory) -> Memory:
    """Take out of force a rule whose line is gone, or out of review a proposal whose file is now adopted."""
    transaction.just_added_ids.add(rule.id)  # the caller tells of all such losses in one line
    return history.change(transaction, rule, "withdrawn", "repo", state="demoted", valid_until=clock.now())


def bring_back(transaction: Transaction, rule: Memory) -> Memory:
    """Put a withdrawn rule in force again, with the guards and the mode that it had."""
    return history.change(transaction, rule, "reinstated", "repo", state="active", valid_until=None)


def relocate(transaction: Transaction, rule: Memory, path: str, line: int) -> Memory:
    """Record that a rule has moved to another file."""
    metadata = {**(rule.metadata or {}), "line": line}
    return history.change(transaction, rule, "relocated", "repo", source=path, metadata=metadata)


def first_version(rule: Memory) -> str | None:
    """Return the fingerprint that the rule's line had before it was first changed."""
    return (rule.metadata or {}).get("first_version") or rule.source_hash
