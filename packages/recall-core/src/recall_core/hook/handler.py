"""Handling one payload from start to finish, however it came in. Nothing raised here reaches the host."""

import contextlib
import os
import time
from collections.abc import Callable
from typing import ClassVar

from recall_core.app import Recall
from recall_core.base import outages
from recall_core.base.errors import Overdue
from recall_core.base.home import Home
from recall_core.base.payload import Payload
from recall_core.base.runtime import Response
from recall_core.hook.alerts import is_in_model_call
from recall_core.hook.deadline import (
    DECIDE_SECONDS,
    DECISION_SECONDS,
    HURRY_SECONDS,
    LAST_START_SECONDS,
    Deadline,
)
from recall_core.hook.dispatch import Dispatch
from recall_core.journal import wake
from recall_core.log import Log, describe

POLL_SECONDS = 0.02


class Handler:
    """Runs the steps of `Dispatch` for one host, starts the worker, and logs any failure."""

    #: The handle of this process's previous call.
    _previous: ClassVar[Recall | None] = None

    def __init__(self, runtime: str, wiring: str = "", *, caller: int | None = None) -> None:
        """A resident gives the id of the process that it answers for, as `caller`."""
        self.runtime, self._wiring = runtime, wiring
        #: The host that made the present call, which may be running another's hook.
        self._host = runtime
        self._is_resident, self._process_id = caller is not None, caller or os.getpid()
        self.home = Home.locate(os.environ)
        self._log = Log(self.home)

    def report(self, message: str) -> None:
        """Log an error, and keep it as this host's latest failure for `recall doctor`."""
        self._log.error(self._host, message)
        self._log.host_failed(self._host, message)

    def handle(
        self,
        call_id: str,
        read: Callable[[], Payload],
        send: Callable[[Response], None],
        deadline: Deadline,
        release_host: Callable[[], None] = lambda: None,
    ) -> int:
        """Take a payload from `read`, give the response to `send`, and return the exit code.

        If a step before `send` fails, it is never called. `release_host` is called as soon as the host may go
        on.
        """
        self._host = self.runtime
        try:
            payload = read()
            with deadline.finishing_even_if_late():
                dispatch = Dispatch(
                    self._open(), self.runtime, self._wiring, call_id, payload, self.report, self._process_id
                )
                self._host = dispatch.host
                dispatch.record()
            recall, early_entries = dispatch.recall, dispatch.urgent_entries
            awaits_worker = dispatch.awaits_decision()
            if self._is_resident and not (recall.plugins.outside or awaits_worker):
                early_entries = 0  # The caller is let go first, so the worker's start does not slow it.
            if early_entries:  # Start the worker before any plugin can hang.
                self._wake_worker(recall, dispatch)
            while awaits_worker and deadline.seconds_used < DECISION_SECONDS:
                time.sleep(POLL_SECONDS)
                awaits_worker = dispatch.awaits_decision()
            _ask_plugins(dispatch, deadline)
            response = Response() if deadline.is_missed else dispatch.answer()
            send(response)
            deadline.exit_code = response.exit_code
            self._log.host_called(self._host)
            if recall.snapshot.needs_renewal:
                wake.renew_snapshot(self.home, recall.environ)
            dispatch.finish(was_delivered=not deadline.is_missed, release_host=release_host)
            if recall.plugins.failures:
                self._log.host_failed(self._host, str(recall.plugins.failures[-1]))
            # Even a call that recorded nothing starts a worker for entries that are left from before.
            if not early_entries or dispatch.urgent_entries > early_entries:
                self._wake_worker(recall, dispatch)
        except BaseException as error:  # noqa: BLE001 - whatever breaks, the agent goes on
            deadline.stop_interrupting()
            if deadline.exit_code is None and not deadline.is_missed:
                outages.record_missed_call(self._host)
            self._log.host_called(self._host)
            self.report(describe(error))
        return deadline.exit_code or 0

    @classmethod
    def _open(cls) -> Recall:
        """Return a handle with the present settings, which may differ from the previous call's."""
        recall = Recall(may_lag=True)
        if cls._previous:
            recall.reuse_plugins_of(cls._previous)
        cls._previous = recall
        return recall

    def _wake_worker(self, recall: Recall, dispatch: Dispatch) -> None:
        if dispatch.leak:
            return
        may_need_no_model = dispatch.starts_or_ends and recall.plugins.implements("on_background_job")
        if dispatch.urgent_entries and (recall.settings.llm != "off" or may_need_no_model):
            wake.wake_job_runner(self.home, recall.environ, dispatch.session_key)
        else:
            wake.wake_worker(self.home, recall.environ, for_new_work=bool(dispatch.urgent_entries))


def _ask_plugins(dispatch: Dispatch, deadline: Deadline) -> None:
    """Have a tool call decided, which is never interrupted, and give the other plugins what time is left.

    Plugins are called even if the host has stopped waiting. After a compaction, for one, they have to note
    that the agent needs briefing again.
    """

    def must_hurry() -> bool:
        limit = HURRY_SECONDS if dispatch.is_refused else LAST_START_SECONDS
        return dispatch.is_deciding and not deadline.is_missed and deadline.seconds_used > limit

    has_asked_all = False
    with contextlib.suppress(Overdue):  # It came between two plugins.
        with deadline.finishing_even_if_late(DECIDE_SECONDS):
            dispatch.decide()
        has_asked_all = dispatch.consult(must_hurry)
    deadline.stop_interrupting()
    if not (has_asked_all or dispatch.is_refused or deadline.is_missed):
        dispatch.note_hurry()


def is_nested() -> bool:
    """True if the host is one that Recall itself started, to ask its model."""
    return is_in_model_call(os.environ)
