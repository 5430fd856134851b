"""Doctor's checks, run beside the pages because they take seconds."""

import contextlib
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime
from typing import NamedTuple

from recall_core import Check, Inspector, Recall, RecallError


class Findings(NamedTuple):
    at: str
    checks: list[Check]

    def having(self, *statuses: str) -> list[Check]:
        return [check for status in statuses for check in self.checks if check.status == status]


class Checkup:
    """Runs doctor, and keeps each project's latest findings until its pause or the settings change."""

    def __init__(self, recall: Recall) -> None:
        self._recall = recall
        self._thread = ThreadPoolExecutor(1)
        self._latest: dict[object, Future[Findings]] = {}

    def latest(self, recall: Recall) -> Future[Findings] | None:
        """The run for this handle's project, if one has been started."""
        return self._latest.get(_circumstances(recall))

    def start(self, recall: Recall | None = None) -> Future[Findings]:
        """Start a run, or return the one under way. By default it is for the folder of `recall ui`."""
        recall = recall or self._recall
        key = _circumstances(recall)
        if key not in self._latest or self._latest[key].done():
            self._latest[key] = self._thread.submit(_run, recall)
        return self._latest[key]

    def close(self) -> None:
        """Wait for a run to end, so that doctor removes the throwaway home in which it tries a hook."""
        self._thread.shutdown()


def _circumstances(recall: Recall) -> object:
    """Return a value that changes with the project, its pause and the settings."""
    project, is_paused = recall.project(), None
    with contextlib.suppress(RecallError, OSError), recall.read() as store:  # doctor reports a broken store
        is_paused = store.is_paused(project)
    return project.worktree, is_paused, repr(recall.settings)


def _run(recall: Recall) -> Findings:
    try:
        checks = Inspector(recall.reopened()).checks()
    except (RecallError, OSError) as error:
        checks = [Check(subject="doctor", status="fault", detail=str(error))]
    return Findings(datetime.now(UTC).isoformat(), checks)
