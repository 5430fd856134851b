"""The worker: a detached process that applies the journal, runs one session's model jobs, and exits."""

import contextlib
import gc
import os
import sys

from recall_core import journal
from recall_core.app import Recall
from recall_core.base.home import Home
from recall_core.journal import wake
from recall_core.log import describe
from recall_core.plugin.watchdog import supervised

# A worker spends most of its short life importing, which makes little garbage.
ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000


@supervised()
def main(session: str = "") -> None:
    """Apply the journal. Given a session's key, also run that session's model jobs."""
    os.closerange(3, 1024)  # Close what the host left open for the hook.
    os.chdir(os.path.abspath(os.sep))  # Do not keep the user's repository in use.
    if session == wake.RENEW_SNAPSHOT:
        Recall()
        return
    if not session and not journal.pending(Home.locate(os.environ)):
        return
    from filelock import Timeout

    from recall_core.apply import work
    from recall_core.worker import job_runner

    recall = Recall()
    try:
        if session:
            with contextlib.suppress(Timeout):
                job_runner.serve(recall, session)
        with contextlib.suppress(Timeout):  # Another worker is applying the journal.
            work(recall, job_runner.BRIEF_WAIT_SECONDS)
    except Exception as error:  # noqa: BLE001 - the log is the only place to report it
        recall.log.error("worker", describe(error))
        wake.note_worker_failure(recall.home)
        with contextlib.suppress(OSError):
            journal.trim(recall.home)


if __name__ == "__main__":
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    main(*sys.argv[1:])
    gc.freeze()  # Otherwise, exiting would visit every object once more.
