"""Keeping a resident process, which answers hooks, for as long as this server runs."""

import contextlib
import os
import socket
import subprocess
import threading
import time
from collections.abc import Iterator

from recall_core.app import Recall
from recall_core.base.interpreter import python_command

FIRST_PAUSE_SECONDS = 0.25
#: After a resident has lived this long, the pause before a restart goes back to the first.
HEALTHY_AFTER_SECONDS = 60
EXIT_TIMEOUT_SECONDS = 2


@contextlib.contextmanager
def resident(recall: Recall) -> Iterator[None]:
    if not (recall.settings.resident_hooks and hasattr(socket, "AF_UNIX")):
        yield
        return
    # The resident exits when this pipe closes, which it does however this process ends.
    read_end, write_end = os.pipe()
    is_stopping = threading.Event()
    keeper = threading.Thread(
        target=_restart_until_stopped, args=(recall, read_end, is_stopping), daemon=True
    )
    keeper.start()
    try:
        yield
    finally:
        is_stopping.set()
        os.close(write_end)
        keeper.join(EXIT_TIMEOUT_SECONDS)


def _restart_until_stopped(recall: Recall, read_end: int, is_stopping: threading.Event) -> None:
    pause = FIRST_PAUSE_SECONDS
    while True:
        started = time.monotonic()
        with contextlib.suppress(OSError):  # hooks do their own work meanwhile
            subprocess.run(
                python_command("-m", "recall_core.hook.resident"),
                env=recall.environ,
                stdin=read_end,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-Z on one host must not freeze it for the others
            )
        pause = FIRST_PAUSE_SECONDS if time.monotonic() - started > HEALTHY_AFTER_SECONDS else pause * 2
        if is_stopping.wait(pause):
            return
