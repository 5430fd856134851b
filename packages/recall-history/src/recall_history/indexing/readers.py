"""Reading batches in a few other processes, since redaction is most of the work of a large index.

Each ends when its input does, so it cannot outlive a parent that is killed, as multiprocessing's would.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor

from recall_history.indexing.positions import Transcript
from recall_history.indexing.reading import Batch, read_batch
from recall_history.indexing.sources import Source

#: Until this much has been asked for, starting a process costs more than it saves.
READ_HERE_BYTES = 8 << 20
MAX_PROCESSES = 3


class Readers:
    """Gives each of its threads a process. Close it when the work is done."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_PROCESSES))
        self._processes: dict[int, subprocess.Popen[bytes]] = {}
        self._bytes = 0

    def submit(self, source: Source, transcript: Transcript) -> Future[Batch | None]:
        self._bytes += max(0, source.size - transcript.position.offset)
        if self._bytes > READ_HERE_BYTES:
            return self._threads.submit(self._read_elsewhere, source, transcript)
        done: Future[Batch | None] = Future()
        done.set_result(read_batch(source, transcript))
        return done

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes.values():
            with contextlib.suppress(OSError), process:
                process.kill()

    def _read_elsewhere(self, source: Source, transcript: Transcript) -> Batch | None:
        """Read a batch in this thread's process, or here if that has died or cannot be sent the adapter."""
        with contextlib.suppress(OSError, EOFError, TypeError, AttributeError, pickle.PickleError):
            request, process = pickle.dumps((source, transcript)), self._own_process()
            if process.stdin and process.stdout and process.poll() is None:
                process.stdin.write(request)
                process.stdin.flush()
                batch: Batch | None = pickle.load(process.stdout)
                return batch
        return read_batch(source, transcript)

    def _own_process(self) -> subprocess.Popen[bytes]:
        if (thread := threading.get_ident()) not in self._processes:
            command, pipe = [sys.executable, "-E", "-P", "-m", __name__], subprocess.PIPE
            self._processes[thread] = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
            )
        return self._processes[thread]


def _serve() -> None:
    with open(os.dup(1), "wb") as answers, contextlib.suppress(EOFError):
        os.dup2(2, 1)  # What an adapter prints must not be taken for an answer.
        while True:
            pickle.dump(read_batch(*pickle.load(sys.stdin.buffer)), answers)
            answers.flush()


if __name__ == "__main__":
    _serve()
