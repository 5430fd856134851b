"""What has happened so far in a checkout, as `requires` and `finish` guards need to know it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from recall_core.base.events import Outcome
from recall_core.base.guard import Guard
from recall_core.shell.action import Action, Touch

#: `hidden`: it ran, but the line's exit code was another command's, as in `make test | tail`.
#: `partly failed`: it failed, in a run of single test files.
Result = Literal["passed", "failed", "partly failed", "hidden"]
FAILURES = ("failed", "partly failed")
#: A guard's `needs`: the calls, any one of which counts as its check.
Check = tuple[Guard, ...]


class Run(NamedTuple):
    result: Result
    #: The changes to files since.
    changes: Sequence[Touch]


class History:
    """A history that is kept in memory, for trials and proofs. Hooks use a subclass that keeps a real one."""

    def __init__(self) -> None:
        self._touches: list[Touch] = []
        self._runs: dict[tuple[Check, str], tuple[Result, int]] = {}

    def add_touches(self, touches: Iterable[Touch]) -> None:
        self._touches += touches

    def add_call(self, outcome: Outcome, action: Action) -> None:
        """Add the files that a finished call used. A failed edit used none, but a failed read counts."""
        if outcome.call.kind in ("shell", "read") or outcome.status != "failed":
            self.add_touches(action.skimmed_touches)

    def add_run(self, check: Check, result: Result, label: str = "") -> None:
        """Keep a run as the check's last. One is kept under each `label`."""
        self._runs[check, label] = result, len(self._touches)

    def last_run(self, check: Check, label: str = "") -> Run | None:
        if (check, label) not in self._runs:
            return None
        result, start = self._runs[check, label]
        return Run(result, changes_among(self._touches[start:]))

    def touches(self) -> Sequence[Touch]:
        """Return the session's uses of files, reading included."""
        return self._touches

    def changes_in_turn(self) -> Sequence[Touch]:
        return changes_among(self._touches)

    def uncommitted(self) -> Sequence[Touch]:
        """Return the changes that are not committed, whoever made them."""
        return ()

    def without_ignored(self, changes: Sequence[Touch]) -> Sequence[Touch]:
        """Leave out the changes to files that are no part of the work, such as those that git ignores."""
        return changes


def changes_among(touches: Iterable[Touch]) -> list[Touch]:
    return [touch for touch in touches if touch.access != "read" and touch.relative is not None]
