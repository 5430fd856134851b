"""Faults at length, with real processes in a throwaway home. Run from tests/:

    python -m benchmarks.soak [kills|sessions|damage|disk|sync|sync-faults] [--count N] [--seed 1]

Without a name it runs them all. `disk` mounts a small tmpfs of its own, and so needs Linux's `unshare`.
"""

import argparse
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path
from unittest import mock

from recall_core import RecallError
from recall_core.store.recovery import soundness
from support.five_machines import FAULTS, FiveMachines
from support.killing import STEPS, Killing, no_worker
from support.many_sessions import run_sessions, sizes
from support.sandbox import BIN, Sandbox, eventually

MAX_HOME_BYTES = 16 << 20
REPORT_EVERY = 250
BATCH = 125
UNSHARE = ("unshare", "--map-root-user", "--mount")
ROUNDS_PER_FLEET, ACTIONS_PER_ROUND = 5, 25
MEASURE_EVERY = 10 * len(STEPS)


def kills(sandbox, count, seed):
    killing = Killing(sandbox, seed)
    for number, kind in enumerate(islice(cycle(STEPS), count), 1):
        if (number - 1) % MEASURE_EVERY < len(STEPS):  # a larger store takes more steps
            killing.measure(kind)
        killing.round(kind)
        if number % MEASURE_EVERY == 0 or number == count:
            print(f"{number} rounds lost and repeated nothing. Killed: {dict(killing.killed)}", flush=True)
    print("Steps:", killing.steps)


def sessions(sandbox, count, seed):
    taught = []
    for start in range(0, count, REPORT_EVERY):
        end = min(start + REPORT_EVERY, count)
        for first in range(start, end, BATCH):
            taught += run_sessions(sandbox, range(first, min(first + BATCH, end)))
        eventually(lambda: not sandbox.processes())
        used = sizes(sandbox.home)
        print(
            end,
            f"sessions: {sum(used.values()) >> 10} KiB",
            {k: v >> 10 for k, v in used.items()},
            flush=True,
        )
        assert sum(used.values()) < MAX_HOME_BYTES
    with closing(sqlite3.connect(sandbox.home / "recall.db")) as db:
        names = [name for [name] in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        print("Rows:", {name: db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in names})
    stored = Counter(memory["text"] for memory in sandbox.everything())
    assert [stored[rule] for rule in taught] == [1] * len(taught)


def damage(sandbox, count, seed):
    """Whatever is done to the file, each memory comes back unchanged or is named as lost."""
    chance, database, outcomes = random.Random(seed), sandbox.home / "recall.db", Counter()

    def load(batch):
        sandbox.load([{"text": f"{batch} {n} " + "wörd " * chance.choice((3, 30, 700))} for n in range(100)])

    load("old")
    sandbox.prompt("hello")  # It starts the day's upkeep, which makes the backup.
    sandbox.recall("flush")
    upkeep = (mark := sandbox.home / "state/upkeep").read_bytes()
    with no_worker(sandbox):
        load("new")
        mark.write_bytes(upkeep)  # The import has asked for another upkeep, which would back these up too.
    before, sound = {m["id"]: m["text"] for m in sandbox.everything()}, sandbox.root / "sound"
    shutil.copytree(sandbox.home, sound)
    for number in range(count):
        shutil.rmtree(sandbox.home)
        shutil.copytree(sound, sandbox.home)
        data = bytearray(database.read_bytes())
        for _ in range(chance.choice((1, 3, 20))):
            size = chance.choice((16, 512, 4096, 16384))
            start = chance.choice((0, *[chance.randrange(len(data) - size)] * 9)) // size * size
            data[start : start + size] = chance.choice((bytes(size), chance.randbytes(size)))
        database.write_bytes(data[: chance.choice((None, None, None, chance.randrange(len(data))))])
        said = sandbox.recall("doctor", "--fix").stdout
        assert not soundness.is_damaged(database), number
        report = "".join(file.read_text() for file in sandbox.home.glob("backups/damaged-*/report.txt"))
        after = {m["id"]: m["text"] for m in sandbox.json("list", "--global", "--all")}
        assert after.items() <= before.items(), number
        assert all(before[i].startswith("new") and i[:8] in report for i in before.keys() - after), number
        outcome = "recovered" if after == before else "recovered, with losses named"
        outcomes["unnoticed, harmless" if "not damaged" in said else outcome] += 1
    print(dict(outcomes))
    assert count < 30 or outcomes["recovered, with losses named"], "No damage reached past the backup."


def disk(sandbox, count, seed):
    """Each round leaves a little more room, so that another write is the first to fail."""
    sandbox.home.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", sandbox.home], check=True)
    try:
        sandbox.recall("store", "use pnpm here, not npm")
        acknowledged, filler = [], sandbox.home / "filler"
        for number in range(count):
            filler.write_bytes(bytes(max(0, shutil.disk_usage(sandbox.home).free - number * 4096)))
            typed, given = (f"From now on use helper{number}{x} for module m{number}{x}" for x in "xy")
            acknowledged += [typed] * ("cannot learn" not in sandbox.prompt(typed).notice)
            sandbox.run([BIN / "recall", "flush"])
            done = sandbox.run([BIN / "recall", "store", given])
            assert len(done.stderr.splitlines()) == bool(done.returncode), done.stderr
            acknowledged += [given] * (not done.returncode)
            assert "use pnpm" in sandbox.briefing(), number
            eventually(lambda: not sandbox.processes())
            filler.unlink()
            stored = {memory["text"]: memory["times_taught"] for memory in sandbox.everything()}
            assert [rule for rule in acknowledged if stored.get(rule) != 1] == [], number
        subprocess.run(["mount", "-o", "remount,ro", sandbox.home], check=True)
        assert sandbox.tool("read-only", "npm install").decision == "deny"
        print(f"{len(acknowledged)} of {2 * count} rules were acknowledged, and each was kept once.")
    finally:
        subprocess.run(["umount", "--lazy", sandbox.home], check=True)


def five_machines(root, count, seed):
    """Yield what has been done so far, after each round. New machines take over every few rounds."""
    earlier = Counter()
    for start in range(0, count, ROUNDS_PER_FLEET):
        with tempfile.TemporaryDirectory(dir=root) as folder:
            machines = FiveMachines(Path(folder), f"{seed} {start}")
            for _ in range(min(ROUNDS_PER_FLEET, count - start)):
                machines.round(ACTIONS_PER_ROUND)
                yield earlier + machines.done
            earlier += machines.done


def sync(sandbox, count, seed):
    for number, done in enumerate(five_machines(sandbox.root, count, seed), 1):
        if number % 20 == 0 or number == count:
            print(f"{number} rounds ended equal, with nothing lost: {dict(done.most_common())}", flush=True)


def sync_faults(sandbox, count, seed):
    """Break the merge in one way at a time, and see that the rounds notice."""
    for name, (target, replacement) in FAULTS.items():
        passed = 0
        try:
            with mock.patch(target, replacement):
                for _ in five_machines(sandbox.root, count, seed):
                    passed += 1
        except (AssertionError, RecallError) as error:
            print(f"{name}: found in round {passed + 1}, as {str(error)[:60]}", flush=True)
        else:
            sys.exit(f"{name}: not found in {count} rounds.")


SOAKS = {
    "kills": (kills, 280),
    "sessions": (sessions, 1000),
    "damage": (damage, 300),
    "disk": (disk, 40),
    "sync": (sync, 200),
    "sync-faults": (sync_faults, 60),
}


def run(name, count, seed):
    soak, usual_count = SOAKS[name]
    with tempfile.TemporaryDirectory(prefix="recall-soak-") as folder:
        box = Sandbox(Path(folder))
        soak(box, count or usual_count, seed)
        eventually(lambda: not box.processes())
    print(f"{name}: no process is left.", flush=True)


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("soak", choices=SOAKS, nargs="?")
    parser.add_argument("--count", type=int, default=0)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--unshared", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    for name in [given.soak] if given.soak else SOAKS:
        if name != "disk" or given.unshared:
            run(name, given.count, given.seed)
        elif shutil.which("unshare") and not subprocess.run([*UNSHARE, "true"]).returncode:
            again = [sys.executable, "-m", "benchmarks.soak", name, "--unshared", f"--count={given.count}"]
            subprocess.run([*UNSHARE, *again], check=True)
        else:
            sys.exit("disk: not run, since this system gives no mount namespace.")


if __name__ == "__main__":
    main()
