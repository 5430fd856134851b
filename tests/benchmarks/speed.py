"""Time the installed hooks and commands. Run from tests/: python -m benchmarks.speed [MEMORIES ...]"""

import itertools
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

import psutil

from recall_core import Selection
from support.sandbox import BIN, Sandbox, eventually

SIZES = (100, 10_000, 100_000)
ROUNDS = 15
#: A command takes several times as long as a hook, and varies less.
COMMAND_ROUNDS = 7
#: The calls of Pi's long session. It shows growth with the session, so one size of store is enough.
LONG_SESSION, LONG_SESSION_SIZE = 2000, 10_000
COMMAND = "pnpm install vitest"
CALL = {"tool_name": "Bash", "tool_input": {"command": COMMAND}}
NODE = "node -e 0"
# A child's peak starts at its parent's, so the parent must be small.
PEAK = (
    "import os, sys; pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ); "
    "print(os.wait4(pid, 0)[2].ru_maxrss, file=sys.stderr)"
)


def filler(count):
    """Ten words each from a Zipf-like vocabulary. One in 200 bears on the timed command."""
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghiklmnoprstu", k=rng.randint(4, 9))) for _ in range(8000)]
    weights = list(itertools.accumulate(1 / (rank + 10) for rank in range(len(words))))
    topics = (f"touching module{n}" if n % 200 else "running pnpm install" for n in range(count))
    return [
        {"text": f"When {topic}, {' '.join(rng.choices(words, cum_weights=weights, k=10))}"}
        for topic in topics
    ]


def milliseconds(job, *arguments):
    start = time.perf_counter()
    job(*arguments)
    return (time.perf_counter() - start) * 1000


def medians(sandbox, jobs, rounds=ROUNDS):
    """Interleaved, so that a busy moment hits every job alike. Each round is a new session."""
    samples = defaultdict(list)
    for _ in range(rounds):
        session = os.urandom(4).hex()
        for name, job in jobs.items():
            samples[name].append(milliseconds(job, session))
        sandbox.recall("flush")
    return {name: statistics.median(each) for name, each in samples.items()}


def hooks(sandbox, how):
    def before_a_tool(session):
        assert "pnpm install" in sandbox.hook("PreToolUse", session, **CALL).context

    found = medians(
        sandbox,
        {
            NODE: lambda _: sandbox.run([shutil.which("node"), "-e", "0"]),
            "Session start": lambda session: sandbox.hook("SessionStart", session),
            "Before a tool": before_a_tool,
            "After a tool": lambda session: sandbox.hook("PostToolUse", session, **CALL, tool_response={}),
            "Prompt": lambda session: sandbox.prompt("add a spinner to the cart page", session),
        },
    )
    node = found.pop(NODE)
    return {f"{name}, {how}": f"{each:.0f} ms, {each / node:.2f}×" for name, each in found.items()}


@contextmanager
def running(sandbox, *argv):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(argv, cwd=sandbox.project, env=sandbox.env, **pipes) as process:
        yield process


@contextmanager
def serving(sandbox):
    """Run an MCP server, and wait until it and its resident are ready."""
    with running(sandbox, BIN / "recall", "mcp", "start") as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        server.stdin.flush()
        server.stdout.readline()
        eventually(lambda: list(sandbox.home.glob("state/hooks/[!.]*")))
        yield psutil.Process(server.pid)


def cost_of(process):
    return f"{process.memory_info().rss / 2**20:.0f} MiB, {sum(process.cpu_times()[:2]):.2f} s"


def resident_hooks(sandbox):
    with serving(sandbox) as server:
        processes = {"The MCP server": server, "Its resident": server.children()[0]}
        costs = {f"{name}, once started": cost_of(each) for name, each in processes.items()}
        return hooks(sandbox, "resident") | costs


def pi_round_trips(sandbox, lengths):
    """In one session, when it has had each of these numbers of calls."""
    found, numbers = {}, itertools.count()
    with running(sandbox, BIN / "recall-hook", "pi", "--lines") as child:

        def ask(kind, command=""):
            call = {"toolName": "bash", "toolCallId": f"call{next(numbers)}", "input": {"command": command}}
            request = {"id": 1, "payload": {"sessionId": "s", "type": kind, **call}}
            child.stdin.write(json.dumps(request).encode() + b"\n")
            child.stdin.flush()
            assert b"stdout" in child.stdout.readline()

        def timed(command):
            time.sleep(0.02)  # a tool runs here, while the child records the call before
            return milliseconds(ask, "tool_call", command)

        ask("session_start")
        for at in lengths:
            for _ in range(at - next(numbers)):
                ask("tool_call", COMMAND)
            sandbox.recall("flush")
            for name, command in (("no rule bears", "ls src"), ("rules bear", COMMAND)):
                each = statistics.median(timed(command) for _ in range(ROUNDS))
                found[f"Pi's round trip after {at:,} calls, {name}"] = f"{each:.1f} ms"
    sandbox.recall("flush")
    return found


def commands(sandbox):
    recall = sandbox.open()

    def search(_):
        with recall.read() as store:
            assert store.search(
                "running pnpm install", Selection(project=recall.project(sandbox.project)), 10
            )

    def teach(session):
        rule = f"always use helper{session} for billing"
        sandbox.prompt(rule, session)
        eventually(lambda: newest() == rule, pause=0.01)

    def newest():
        with recall.read() as store:
            return store.memories(Selection(), 1)[0].text

    jobs = {
        NODE: lambda _: sandbox.run([shutil.which("node"), "-e", "0"]),
        "recall list": lambda _: sandbox.recall("list"),
        "recall search": lambda _: sandbox.recall("search", "running pnpm install"),
        "Search, in process": search,
        "From a prompt to its rule in force": teach,
    }
    return {name: f"{each:.0f} ms" for name, each in medians(sandbox, jobs, COMMAND_ROUNDS).items()}


def peak_memory(sandbox):
    argv = [sys.executable, "-S", "-c", PEAK, BIN / "recall-hook", "claude-code"]
    events = ("SessionStart", "PreToolUse", "PostToolUse", "UserPromptSubmit")
    payloads = ({"hook_event_name": event, "session_id": "m", "prompt": COMMAND, **CALL} for event in events)
    peak = max(int(sandbox.run(argv, stdin=json.dumps(each).encode()).stderr) for each in payloads)
    sandbox.recall("flush")
    return {"A hook's peak memory": f"{peak / 1024:.0f} MiB"}


def measure(size):
    with tempfile.TemporaryDirectory() as folder:
        sandbox = Sandbox(Path(folder), starts_warm=False)
        sandbox.env["RECALL_LLM"] = "off"
        rules = filler(size)
        imported, indexed = milliseconds(sandbox.load, rules), milliseconds(sandbox.recall, "flush")
        return {
            **hooks(sandbox, "alone"),
            **resident_hooks(sandbox),
            **peak_memory(sandbox),
            **pi_round_trips(sandbox, (50, LONG_SESSION) if size == LONG_SESSION_SIZE else (50,)),
            **commands(sandbox),
            "Importing them": f"{imported / 1000:.1f} s",
            "The worker's part after that": f"{indexed / 1000:.1f} s",
        }


def main():
    if not shutil.which("node"):
        sys.exit("The baseline needs node on PATH.")
    columns = {size: measure(size) for size in map(int, sys.argv[1:] or SIZES)}
    print("| Memories |", " | ".join(f"{size:,}" for size in columns), f"|\n|---|{'---|' * len(columns)}")
    for name in max(columns.values(), key=len):
        print(f"| {name} |", " | ".join(column.get(name, "–") for column in columns.values()), "|")


if __name__ == "__main__":
    main()
