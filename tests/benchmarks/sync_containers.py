"""Measure a sync remote as 1,000 containers come and go.

Each has a new home, syncs, saves a checkpoint, automatic or manual in turn, and syncs again. Exits 1 if what
the remote has to keep grows by more than a tenth over the second half.
"""

import shutil
import sys
import tempfile
from itertools import islice
from pathlib import Path

from benchmarks.review import own_rules
from recall_core import Checkpoint, Recall
from recall_core.base import clock
from recall_sync import running
from recall_sync.settings import SyncSettings
from support.sandbox import Sandbox
from support.sync_homes import empty_remote, with_remote

CONTAINERS = 1000
MEMORIES = 20


def run_container(laptop, remote, number):
    home = laptop.root / "container"
    SyncSettings(str(remote)).save(home)
    recall = Recall(laptop.env | {"RECALL_HOME": str(home)})
    running.sync(recall)
    session = f"session{number}" if number % 2 else ""
    saved = Checkpoint(completed=f"job {number}", remaining="more", updated_at=clock.now(), session=session)
    with recall.write() as transaction:
        transaction.put_checkpoint(recall.project(laptop.project), saved)
    running.sync(recall)
    shutil.rmtree(home)


def kibibytes(repository):
    return sum(path.stat().st_size for path in (repository / "objects").rglob("*") if path.is_file()) / 1024


def measure(laptop, remote, number):
    """Print a row. Only a copy's garbage is collected, so the remote goes on as git would keep it."""
    copy = shutil.copytree(remote, remote.with_name(f"copy-{number}.git"))
    laptop.git("gc", "--quiet", "--prune=now", cwd=copy)
    refs = len(laptop.git("for-each-ref", cwd=remote).splitlines())
    commits = laptop.git("rev-list", "--all", "--count", cwd=remote).strip()
    sizes = f"{kibibytes(copy):,.0f} KiB | {kibibytes(remote):,.0f} KiB"
    print(f"| {number:,} | {refs} | {commits} | {sizes} |", flush=True)
    return kibibytes(copy)


def main(folder):
    laptop = with_remote(Sandbox(folder, starts_warm=False))
    laptop.load([{"text": text[:300]} for text in islice(own_rules(), MEMORIES)])
    laptop.recall("sync", "setup", remote := empty_remote(laptop))
    print("| Containers | Refs | Commits | Reachable, packed | With what git has yet to collect |")
    print("|---|---|---|---|---|")
    sizes = {}
    for number in range(1, CONTAINERS + 1):
        run_container(laptop, remote, number)
        if (number + 2) % 100 == 0 or number == CONTAINERS:  # History is longest just before it is cut.
            sizes[number] = measure(laptop, remote, number)
    return sizes[CONTAINERS - 2] > 1.1 * sizes[CONTAINERS // 2 - 2]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
