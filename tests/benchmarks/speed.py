"""Time the installed commands, against `node -e 0`. Run from tests/: python -m benchmarks.speed"""

import random
import shutil
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from recall_core import Selection
from support.sandbox import Sandbox, eventually

MEMORIES = 10_000
ROUNDS = 21


def filler():
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghiklmnoprstu", k=rng.randint(4, 9))) for _ in range(8000)]
    return [
        {"text": f"When touching module{n}, {' '.join(rng.choices(words, k=10))}"} for n in range(MEMORIES)
    ]


def teach_until_in_force(sandbox, session):
    recall, rule = sandbox.open(), f"always use helper{session} for billing"

    def is_in_force():
        with recall.read() as store:
            return store.memories(Selection(), 1)[0].text == rule

    sandbox.prompt(rule, session)
    eventually(is_in_force, pause=0.01)


def measure(sandbox, node):
    call = {"tool_name": "Bash", "tool_input": {"command": "pnpm install vitest"}}
    jobs = {
        "node -e 0": lambda session: sandbox.run([node, "-e", "0"]),
        "Session start": lambda session: sandbox.hook("SessionStart", session),
        "Before a tool": lambda session: sandbox.hook("PreToolUse", session, **call),
        "After a tool": lambda session: sandbox.hook(
            "PostToolUse", session, **call, tool_response={"stdout": "ok"}
        ),
        "Prompt": lambda session: sandbox.prompt("add a spinner to the cart page", session),
        "From a prompt to its rule in force": lambda session: teach_until_in_force(sandbox, session),
        "recall list": lambda session: sandbox.recall("list"),
        "recall search": lambda session: sandbox.recall("search", "module77"),
    }
    seconds = defaultdict(list)
    for session in map(str, range(ROUNDS)):  # interleaved, so that a busy moment hits every job alike
        for name, job in jobs.items():
            start = time.perf_counter()
            job(session)
            seconds[name].append(time.perf_counter() - start)
            eventually(lambda: not sandbox.processes())
    return {name: statistics.median(samples) for name, samples in seconds.items()}


def main():
    node = shutil.which("node") or sys.exit("The baseline needs node on PATH.")
    with tempfile.TemporaryDirectory() as folder:
        sandbox = Sandbox(Path(folder), starts_warm=False)
        sandbox.load(filler())
        medians = measure(sandbox, node)
    print("| | Median | Times `node -e 0` |\n|---|---|---|")
    for name, median in medians.items():
        print(f"| {name} | {median * 1000:.0f} ms | {median / medians['node -e 0']:.1f} |")


if __name__ == "__main__":
    main()
