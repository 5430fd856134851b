"""One person's memories on all their machines, through a git remote."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from recall_core import hookimpl

if TYPE_CHECKING:
    from sqlite_utils import Migrations

    from recall_core import Memory, Traces, Transaction


@hookimpl
def register_migrations() -> Migrations:
    """The tables in which sync notes erasures, and what it has merged."""
    from recall_sync.tables import migrations

    return migrations


@hookimpl
def on_erase(memories: Sequence[Memory], transaction: Transaction, is_purge: bool, traces: Traces) -> None:
    """Note an erasure, so that it reaches the other machines."""
    from recall_sync import erasures

    erasures.record(memories, transaction, traces, is_purge=is_purge)
