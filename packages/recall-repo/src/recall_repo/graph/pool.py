"""Parsing many files in a few processes.

Each is a new interpreter, since forking is not safe among threads, and multiprocessing would import the
caller's main module. It ends when its input does, so it cannot outlive a parent that is killed.
"""

import contextlib
import gc
import hashlib
import os
import pickle
import subprocess
import sys
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

from recall_repo.graph.listing import read_file
from recall_repo.graph.outline import Outline

#: With fewer files, starting the processes costs more than they save.
MIN_FILES = 200
_MAX_WORKERS = 3
_BATCH = 20

#: A path, and the hash that its content last had.
Job = tuple[str, str | None]
#: The hash, and the outline or the reason for skipping the file. None if the content is as it was.
Parsed = tuple[str, Outline | str | None]


def parse_all(root: str, jobs: list[Job]) -> Generator[Parsed, None, None]:
    """In the order given."""
    count = min(os.cpu_count() or 1, _MAX_WORKERS)
    if len(jobs) < MIN_FILES or count == 1:
        yield from (_parse(root, *job) for job in jobs)
        return
    idle: SimpleQueue[subprocess.Popen[bytes] | None] = SimpleQueue()

    def ask(batch: list[Job]) -> list[Parsed]:
        worker = idle.get()
        try:
            return _answer_of(worker, root, batch) or [_parse(root, *job) for job in batch]
        finally:
            idle.put(worker)

    threads, workers = ThreadPoolExecutor(count), []
    try:
        for _ in range(count):
            workers.append(_start())
            idle.put(workers[-1])
        for results in threads.map(ask, (jobs[at : at + _BATCH] for at in range(0, len(jobs), _BATCH))):
            yield from results
    finally:
        threads.shutdown(cancel_futures=True)
        for worker in filter(None, workers):
            with contextlib.suppress(OSError), worker:
                worker.kill()


def _start() -> subprocess.Popen[bytes] | None:
    # -P, or a module in the current folder, which is the repository's, could be imported.
    command = [sys.executable, "-E", "-P", "-m", __name__]
    try:
        return subprocess.Popen(
            command, cwd=os.sep, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
    except OSError:
        return None


def _answer_of(worker: subprocess.Popen[bytes] | None, root: str, batch: list[Job]) -> list[Parsed]:
    """Empty if it never started or has died."""
    if worker and worker.stdin and worker.stdout and worker.poll() is None:
        try:
            pickle.dump((root, batch), worker.stdin)
            worker.stdin.flush()
            return list(pickle.load(worker.stdout))
        except (OSError, EOFError, pickle.UnpicklingError):
            worker.kill()
            worker.wait()
    return []


def _parse(root: str, path: str, old_hash: str | None) -> Parsed:
    try:
        content = read_file(f"{root}/{path}")
    except OSError:
        return "", "unreadable"
    if (new_hash := hashlib.sha256(content).hexdigest()) == old_hash:
        return new_hash, None
    from recall_repo.graph.reading.parsing import outline_of  # most queries parse nothing

    return new_hash, outline_of(path, content)


def _serve() -> None:
    gc.set_threshold(100_000)
    with contextlib.suppress(EOFError):
        while True:
            root, batch = pickle.load(sys.stdin.buffer)
            pickle.dump([_parse(root, *job) for job in batch], sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
