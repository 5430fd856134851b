"""Doctor's checks, run beside the pages because they take seconds."""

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
    def __init__(self, recall: Recall) -> None:
        self._recall = recall
        self._thread = ThreadPoolExecutor(1)
        self._latest: Future[Findings] | None = None

    @property
    def findings(self) -> Findings | None:
        """None until the latest run has ended."""
        return self._latest.result() if self._latest and self._latest.done() else None

    def start(self) -> Future[Findings]:
        """Or join the run that is under way."""
        if self._latest is None or self._latest.done():
            self._latest = self._thread.submit(self._run)
        return self._latest

    def close(self) -> None:
        """It waits, so that doctor removes the throwaway home in which it tries a hook."""
        self._thread.shutdown()

    def _run(self) -> Findings:
        try:
            checks = Inspector(self._recall.reopened()).checks()
        except (RecallError, OSError) as error:
            checks = [Check(subject="doctor", status="fault", detail=str(error))]
        return Findings(datetime.now(UTC).isoformat(), checks)
