"""Keeping the files that a plugin generates up to date, with the same backups and checks as setup."""

from collections.abc import Sequence

from recall_core.app import Recall
from recall_core.hosts.wiring.edits import Edit
from recall_core.hosts.wiring.plan import apply, plan_setup, plan_uninstall


def update_files(recall: Recall, *, install: Sequence[Edit] = (), remove: Sequence[Edit] = ()) -> list[str]:
    """Apply `install`, then undo `remove`. Returns warnings for the user, and raises `RecallError`."""
    plan = plan_setup(install)
    apply(recall.home, plan)
    # Planned only now, because both may change git's list of excludes.
    apply(recall.home, plan_uninstall(recall.home, remove))
    return list(plan.warnings)
