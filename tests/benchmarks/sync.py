"""How long `recall sync` takes with 10,000 memories and a remote on the same disk. Exits 1 past a target."""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.speed import filler
from recall_core import testing
from support.machines import Fleet
from support.sandbox import BIN, eventually

SIZE = 10_000
ROUNDS = 5
TARGET_SECONDS = {"Nothing new": 1, "One change, sent": 2, "One change, received": 2, "A new machine": 15}


def timed(machine, *arguments):
    """Return the wall and the processor time of a command that starts from nothing, git's included."""
    wall, processor = time.perf_counter(), sum(os.times()[2:4])
    done = testing.Sandbox.run(machine, [BIN / "recall", "sync", *arguments])
    seconds = time.perf_counter() - wall, sum(os.times()[2:4]) - processor
    assert not done.returncode, done.stderr
    machine.recall("flush")
    eventually(lambda: not machine.processes(), seconds=300)
    return seconds


def measure(fleet):
    first = fleet.add()
    first.load(filler(SIZE))
    first.recall("flush")
    times = {"The first push": [timed(first, "setup", fleet.url)]} | {name: [] for name in TARGET_SECONDS}
    for _ in range(3):
        other = fleet.add()
        times["A new machine"].append(timed(other, "setup", fleet.url))
    assert len(other.memories()) == SIZE
    for number in range(ROUNDS):
        memory = first.teach(f"never run tool{number}x")
        times["One change, sent"].append(timed(first))
        times["One change, received"].append(timed(other))
        assert other.get(memory)
        times["Nothing new"].append(timed(other))
    return times


def main():
    with tempfile.TemporaryDirectory(prefix="recall-sync-") as folder:
        fleet = Fleet(Path(folder))
        times = measure(fleet)
        size = sum(file.stat().st_size for file in fleet.url.rglob("*") if file.is_file())
    print("| Sync | Wall | Processor | Target |\n|---|---|---|---|")
    missed = []
    for name, runs in times.items():
        wall, processor = map(statistics.median, zip(*runs, strict=True))
        target = TARGET_SECONDS.get(name)
        print(f"| {name} | {wall:.2f} s | {processor:.2f} s | {f'{target} s' if target else ''} |")
        missed += [name] if target and wall >= target else []
    print(f"\nThe remote has {size / 1e6:.1f} MB.")
    if missed:
        sys.exit(f"Over the target: {'; '.join(missed)}.")


if __name__ == "__main__":
    main()
