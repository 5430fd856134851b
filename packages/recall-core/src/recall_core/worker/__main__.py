"""The worker: a detached process that applies the journal, runs one session's model jobs, and exits."""

import contextlib
import gc
import os
import sys

from recall_core import journal
from recall_core.app import Recall
from recall_core.base.errors import StoreError
from recall_core.base.home import Home
from recall_core.journal import outage_reports, wake
from recall_core.log import describe
from recall_core.plugin.watchdog import supervised
from recall_core.store.reader import Store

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
    except Exception as error:  # noqa: BLE001 - nobody waits for a worker, so record it
        recall.log.error("worker", describe(error))
        wake.note_worker_failure(recall.home)
        if _can_read_store(recall):  # Otherwise the hooks say so themselves.
            alert = "Recall cannot save what it learns, which waits meanwhile. See `recall doctor`."
            outage_reports.record_daily(recall.home, "worker", alert)
        with contextlib.suppress(OSError):
            journal.trim(recall.home)


def _can_read_store(recall: Recall) -> bool:
    try:
        with Store.open(recall.home.database) as store:
            store.revision()
    except StoreError:
        return False
    return True


if __name__ == "__main__":
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    main(*sys.argv[1:])
    gc.freeze()  # Otherwise, exiting would visit every object once more.
