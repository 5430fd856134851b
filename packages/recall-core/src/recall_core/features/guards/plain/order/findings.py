"""What has been read of a sentence so far, and the readers that add to it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from recall_core.base.guard import CHANGES, Guard
from recall_core.features.guards.plain.reading import match_start


class Check(NamedTuple):
    """One thing that has to be done."""

    #: The calls of which any one does it.
    needs: tuple[Guard, ...]
    #: The command, if the rule names one.
    words: tuple[str, ...] = ()


class Findings(NamedTuple):
    #: The words that are still to be accounted for.
    rest: str
    checks: tuple[Check, ...] = ()
    must_pass: bool = False
    #: The rule speaks only of a check that has failed.
    is_about_failure: bool = False
    #: The calls that have to wait.
    before: tuple[Guard, ...] = ()
    #: The end of the turn has to wait.
    is_at_end: bool = False
    #: The files whose changes call for the check: empty for any change, None if the rule names no change.
    changed: tuple[str, ...] | None = None
    access: tuple[str, ...] = CHANGES
    #: Changes to these do not call for it.
    exempt: tuple[str, ...] = ()

    def after(self, pattern: str) -> Findings | None:
        """Return the findings past the words that fit the pattern, if they come next."""
        found = match_start(pattern, self.rest)
        return self._replace(rest=found.rest) if found else None

    def past(self, pattern: str) -> Findings:
        """Skip the words that fit the pattern, if they come next."""
        return self.after(pattern) or self


#: Yields each way in which the next words can be read, the longest first.
Reader = Callable[[Findings], Iterator[Findings]]
