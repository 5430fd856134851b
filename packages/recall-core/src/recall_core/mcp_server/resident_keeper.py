"""Keeping a resident process, which answers hooks, for as long as this server runs."""

import contextlib
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator

from recall_core.app import Recall

FIRST_PAUSE_SECONDS = 0.25
#: One that lives this long was sound, and its successor need not wait.
SOUND_AFTER_SECONDS = 60
PARTING_SECONDS = 2


@contextlib.contextmanager
def resident(recall: Recall) -> Iterator[None]:
    if not (recall.settings.resident_hooks and hasattr(socket, "AF_UNIX")):
        yield
        return
    # It sees the pipe close however this process ends.
    watched, held = os.pipe()
    is_over = threading.Event()
    keeper = threading.Thread(target=_keep, args=(recall, watched, is_over), daemon=True)
    keeper.start()
    try:
        yield
    finally:
        is_over.set()
        os.close(held)
        keeper.join(PARTING_SECONDS)


def _keep(recall: Recall, watched: int, is_over: threading.Event) -> None:
    pause = FIRST_PAUSE_SECONDS
    while True:
        started = time.monotonic()
        with contextlib.suppress(OSError):  # hooks do their own work meanwhile
            subprocess.run(
                [sys.executable, "-P", "-m", "recall_core.hook.resident"],
                env=recall.environ,
                stdin=watched,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-Z on one host must not freeze it for the others
            )
        pause = FIRST_PAUSE_SECONDS if time.monotonic() - started > SOUND_AFTER_SECONDS else pause * 2
        if is_over.wait(pause):
            return
