"""Telling the user that Recall is or was off, so that they do not wrongly believe their rules to hold."""

from __future__ import annotations

import os
from collections.abc import Mapping

from recall_core.app import Recall
from recall_core.base import clock, outages
from recall_core.base.errors import StoreError
from recall_core.base.home import files_in
from recall_core.base.settings import MODEL_CALL_VARIABLE, RECURSION_GUARDS
from recall_core.contexts.hook import HookContext
from recall_core.journal import outage_reports
from recall_core.journal.outage_reports import Outage

#: The subjects of outages, beside missed calls and plugins.
STORE, SETTINGS, ENVIRONMENT = "store", "settings", "environment"
SHOWN_AT_ONCE = 3
_STILL_TRUE_SECONDS = 60


class Alerts:
    """The faults that one hook call finds, and the outages that it tells of.

    A lasting fault is told once in each session, and again if that session is resumed.
    """

    def __init__(self, recall: Recall, session_key: str, *, is_opening: bool) -> None:
        self._recall, self._home = recall, recall.home
        self._session_key, self._is_opening = session_key, is_opening
        self._taken: list[Outage] = []
        self._unrecorded: list[str] = []

    def check_store(self, context: HookContext) -> StoreError | None:
        """Note and return the fault that this call has met in the store, if any."""
        fault = context.store_fault
        if not fault and not context.store.exists and files_in(self._home.backups, ".db"):
            fault = StoreError(f"The store {self._home.database} is gone or empty. See `recall doctor`.")
        if fault:
            self.note(STORE, f"Recall is off, so no rule is sent or enforced. {fault}")
        else:  # If it fails again, that is news.
            outage_reports.unmark(self._home, f"{self._session_key} {STORE} ")
        return fault

    def check_settings(self) -> bool:
        """Note the first invalid setting, and return True if it is news."""
        problems = self._recall.problems
        return bool(problems) and self.note(SETTINGS, f"Recall: {problems[0]}", problems[0])

    def check_plugins(self) -> None:
        """Note each plugin that has run out of time, and each of Recall's own that has failed."""
        for failure in self._recall.plugins.failures:
            if self._recall.plugins.is_outage(failure):
                self.note(failure.subject, failure.alert)

    def note(self, subject: str, message: str, variant: str = "") -> bool:
        """Record a fault and return True, unless this session has met it before."""
        is_first = outage_reports.mark(self._home, f"{self._session_key} {subject} {variant}")
        if not (is_first or self._is_opening):
            return False
        if not outages.record(self._home.path, subject, message):
            self._unrecorded.append(message)
        return True

    def take(self) -> str:
        """Return a line about all that the user has not heard of, or "" if there is nothing."""
        self._taken = outage_reports.take(self._home)
        lines = list(dict.fromkeys([*self._unrecorded, *map(_told, self._taken)]))
        if lines[SHOWN_AT_ONCE:]:
            lines[SHOWN_AT_ONCE:] = ["`recall doctor` has more."]
        return " ".join(lines)

    def put_back(self) -> None:
        """Undo `take`."""
        outage_reports.put_back(self._home, self._taken)
        self._taken = []


def is_in_model_call(environ: Mapping[str, str]) -> bool:
    """True if the host is one that Recall has started to ask its model, and that call is still going on."""
    return os.path.isdir(environ.get(MODEL_CALL_VARIABLE, ""))


def leak_in(environ: Mapping[str, str]) -> str:
    """Return a warning if a variable that turns the hooks off is set outside a model call, or else ""."""
    names = " and ".join(filter(environ.get, RECURSION_GUARDS))
    if not names or is_in_model_call(environ):
        return ""
    return (
        f"Recall is off, because {names} is set: no rule is sent, enforced or learned. "
        "Unset it, and start the agent again."
    )


def _told(outage: Outage) -> str:
    if clock.seconds_since(outage.at) < _STILL_TRUE_SECONDS:
        return outage.message
    return f"{clock.age(outage.at).capitalize()}: {outage.message}"
