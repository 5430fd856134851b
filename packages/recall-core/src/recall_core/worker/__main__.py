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
def main(own_lane: str = "") -> None:
    os.closerange(3, 1024)  # what the host left open for the hook
    os.chdir(os.path.abspath(os.sep))  # do not keep the user's repository busy
    if not own_lane and not journal.pending(Home.locate(os.environ)):
        return
    from filelock import Timeout

    from recall_core.apply import work
    from recall_core.worker import job_runner

    recall = Recall()
    try:
        if own_lane:
            with contextlib.suppress(Timeout):
                job_runner.serve(recall, own_lane)
        with contextlib.suppress(Timeout):  # another worker has it
            work(recall, job_runner.GLANCE_SECONDS)
    except Exception as error:  # noqa: BLE001 - it has no other way to be heard
        recall.log.error("worker", describe(error))
        wake.note_worker_failure(recall.home)
        with contextlib.suppress(OSError):
            journal.trim(recall.home)


if __name__ == "__main__":
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    main(*sys.argv[1:])
    gc.freeze()  # or exiting would go through every object once more
