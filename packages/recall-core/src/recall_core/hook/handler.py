"""One payload from start to finish, whichever way it came in. Nothing raised here reaches the host."""

import os
from collections.abc import Callable
from typing import ClassVar

from recall_core.app import Recall
from recall_core.base.home import Home
from recall_core.base.payload import Payload
from recall_core.base.runtime import Response
from recall_core.base.settings import RECURSION_GUARDS
from recall_core.hook.deadline import Deadline
from recall_core.hook.dispatch import Dispatch
from recall_core.journal import wake
from recall_core.log import Log, describe


class Handler:
    _last_opened: ClassVar[Recall | None] = None

    def __init__(self, runtime: str, wiring: str = "") -> None:
        self.runtime, self._wiring = runtime, wiring
        self.home = Home.locate(os.environ)
        self._log = Log(self.home)

    def report(self, message: str) -> None:
        self._log.error(self.runtime, message)
        self._log.host_failed(self.runtime, message)

    def handle(
        self,
        call_id: str,
        read: Callable[[], Payload],
        send: Callable[[Response], None],
        deadline: Deadline,
        release_host: Callable[[], None] = lambda: None,
    ) -> int:
        """Returns the exit code. `send` is not called if there has been a failure."""
        try:
            self._log.host_called(self.runtime)
            payload = read()
            with deadline.finishing_even_if_late():
                recall = self._open()
                dispatch = Dispatch(recall, self.runtime, self._wiring, call_id, payload, self.report)
                dispatch.record()
            if recorded := dispatch.recorded:  # before any plugin can hang
                self._wake(recall, dispatch)
            response = dispatch.pass_unanswered() if deadline.is_missed else dispatch.answer()
            deadline.stop_interrupting()
            send(response)
            dispatch.finish(was_delivered=not deadline.is_missed, release_host=release_host)
            if recall.plugins.failures:
                self._log.host_failed(self.runtime, str(recall.plugins.failures[-1]))
            if dispatch.recorded > recorded or not recorded:
                self._wake(recall, dispatch)
        except BaseException as error:  # noqa: BLE001 - whatever breaks, the agent goes on
            deadline.stop_interrupting()
            self.report(describe(error))
            return 0
        return response.exit_code

    @classmethod
    def _open(cls) -> Recall:
        earlier, cls._last_opened = cls._last_opened, Recall()
        if earlier:
            cls._last_opened._take_plugins_from(earlier)
        return cls._last_opened

    def _wake(self, recall: Recall, dispatch: Dispatch) -> None:
        if dispatch.recorded and recall.settings.llm != "off":
            wake.wake_job_runner(self.home, recall.environ, dispatch.lane)
        else:
            wake.wake_worker(self.home, recall.environ, for_new_work=bool(dispatch.recorded))


def is_nested() -> bool:
    """Whether the host is one that Recall itself started, to ask its model."""
    return any(map(os.environ.get, RECURSION_GUARDS))
