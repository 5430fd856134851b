"""Time `recall sync`, and measure the remote as containers come and go.

Run from tests/: python -m benchmarks.sync_remote. Exits 1 if a sync is over its target, or if the remote
keeps growing under containers that add nothing lasting.
"""

import os
import shutil
import statistics
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from benchmarks.review import own_rules
from recall_core import Checkpoint, Recall
from recall_core.base import clock
from recall_sync import running
from recall_sync.settings import SyncSettings
from support.sandbox import Sandbox
from support.sync_homes import another_machine, empty_remote, with_remote

MEMORIES = 10_000
CONTAINERS = 1000
REPEATS = 5


def first_machine(folder, count):
    sandbox = with_remote(Sandbox(folder, starts_warm=False))
    texts = (f"{text[:300]} (service {n})" for n, text in enumerate(islice(cycle(own_rules()), count)))
    sandbox.load([{"text": text, "origin": "agent"} for text in texts])
    sandbox.recall("flush")
    return sandbox, empty_remote(sandbox)


def timed(sandbox, *arguments):
    """The seconds of processor time and on the clock, with start-up."""
    before, started = os.times(), time.monotonic()
    sandbox.recall(*arguments)
    return sum(os.times()[2:4]) - sum(before[2:4]), time.monotonic() - started


def kibibytes(folder):
    return sum(path.stat().st_size for path in (folder / "objects").rglob("*") if path.is_file()) / 1024


def speed(folder):
    laptop, remote = first_machine(folder, MEMORIES)
    rows = {"The first setup": ([timed(laptop, "sync", "setup", remote)], None)}
    desktop = another_machine(laptop, "desktop")
    rows["A new machine"] = [timed(desktop, "sync", "setup", remote)], 15
    desktop.recall("flush")
    rows["Nothing new"] = [timed(laptop, "sync") for _ in range(REPEATS)], 1
    whole, sending, receiving = kibibytes(remote), [], []
    for number in range(REPEATS):
        laptop.remember(f"always run check{number} before a release")
        sending.append(timed(laptop, "sync"))
        receiving.append(timed(desktop, "sync"))
    rows |= {"Sending one change": (sending, 2), "Receiving one change": (receiving, 2)}
    print(f"| At {len(desktop.everything()):,} memories | Processor | Clock | Target |\n|---|---|---|---|")
    is_met = True
    for name, (runs, target) in rows.items():
        cpu, wall = map(statistics.median, zip(*runs, strict=True))
        print(f"| {name} | {cpu:.2f} s | {wall:.2f} s | {f'{target} s' if target else ''} |")
        is_met &= not target or cpu < target
    each = (kibibytes(remote) - whole) / REPEATS
    print(f"\nThe remote holds {whole:,.0f} KiB, and one change adds {each:,.0f} KiB before git packs it.\n")
    return is_met


def containers(folder):
    """Each has a new home and syncs twice. In between, it saves a checkpoint, automatic or manual in turn."""
    laptop, remote = first_machine(folder, 20)
    laptop.recall("sync", "setup", remote)
    print("| Containers | Refs | Commits | On disk | After `git gc --prune=now` |\n|---|---|---|---|---|")
    sizes = []
    for number in range(1, CONTAINERS + 1):
        home = folder / "container"
        SyncSettings(str(remote)).save(home)
        recall = Recall(laptop.env | {"RECALL_HOME": str(home)})
        running.sync(recall)
        save_checkpoint(recall, laptop.project, number)
        running.sync(recall)
        shutil.rmtree(home)
        if number % (CONTAINERS // 4) == 0:
            sizes.append(measure(laptop, remote, number))
    return sizes[-1] < 1.2 * sizes[1]


def save_checkpoint(recall, folder, number):
    checkpoint = Checkpoint(completed=f"job {number}", remaining="more", updated_at=clock.now())
    session = f"session{number}" if number % 2 else ""
    with recall.write() as transaction:
        transaction.put_checkpoint(recall.project(folder), checkpoint.replace(session=session))


def measure(sandbox, remote, number):
    """Collect the garbage of a copy, so that the remote itself goes on as git would keep it."""
    copy = shutil.copytree(remote, remote.with_name(f"copy-{number}.git"))
    sandbox.git("gc", "--quiet", "--prune=now", cwd=copy)
    refs = len(sandbox.git("for-each-ref", cwd=remote).splitlines())
    commits = sandbox.git("rev-list", "--all", "--count", cwd=remote).strip()
    sizes = f"{kibibytes(remote):,.0f} KiB | {kibibytes(copy):,.0f} KiB"
    print(f"| {number:,} | {refs} | {commits} | {sizes} |", flush=True)
    return kibibytes(copy)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        results = [trial(Path(scratch, trial.__name__)) for trial in (speed, containers)]
    sys.exit(not all(results))
