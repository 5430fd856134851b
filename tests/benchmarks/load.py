"""Count forbidden calls that slip on a busy machine. Run from tests/: python -m benchmarks.load [LOOPS]"""

import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.speed import filler, serving
from support.sandbox import Sandbox

RULE = "use pnpm here, not npm"
CALLS = 200
AT_A_TIME = 8
BUSY_LOOPS = 16
MEMORIES = 1000
#: The most that may slip, by whether a resident runs.
ALLOWED = {True: 0, False: CALLS * 2 // 100}
# It ends with this process, however that ends.
BUSY_LOOP = "import os, sys\nwhile os.getppid() == int(sys.argv[1]): sum(range(100_000))"


@contextlib.contextmanager
def busy_machine(loops):
    argv = [sys.executable, "-S", "-c", BUSY_LOOP, str(os.getpid())]
    with contextlib.ExitStack() as stack:
        for _ in range(loops):
            stack.callback(stack.enter_context(subprocess.Popen(argv)).kill)
        yield


def forbidden_call(sandbox, number):
    """Return the hook's time, and None if it stopped the call, or else the notice that follows the call."""
    if number == CALLS // 2:
        (sandbox.home / "config.toml").write_text('llm = "off"\nload_budget_tokens = 1500\n')
    session = f"session{number}"  # In one session, the user would be asked about the second try.
    call = {"tool_name": "Bash", "tool_input": {"command": "npm install"}, "tool_use_id": "call"}
    started = time.perf_counter()
    is_stopped = sandbox.hook("PreToolUse", session, **call).decision == "deny"
    seconds = time.perf_counter() - started
    if is_stopped:
        return seconds, None
    return seconds, sandbox.hook("PostToolUse", session, **call, tool_response={"stdout": ""}).notice


def measure(loops, *, has_resident):
    with tempfile.TemporaryDirectory() as folder:
        sandbox = Sandbox(Path(folder), starts_warm=False)
        sandbox.recall("config", "set", "llm", "off")
        sandbox.load(filler(MEMORIES))
        sandbox.recall("store", RULE)
        sandbox.recall("flush")
        server = serving(sandbox) if has_resident else contextlib.nullcontext()
        with server:
            with busy_machine(loops), ThreadPoolExecutor(AT_A_TIME) as pool:
                times, notices = zip(*pool.map(partial(forbidden_call, sandbox), range(CALLS)), strict=True)
            sandbox.recall("flush")
            told = [
                notice + sandbox.prompt("go on", f"session{number}").notice
                for number, notice in enumerate(notices)
                if notice is not None
            ]
            sandbox.recall("flush")
    return {
        "Slipped": len(told),
        "Slipped unannounced": sum(RULE not in each for each in told),
        "Median call": f"{statistics.median(times):.2f} s",
        "Slowest call": f"{max(times):.2f} s",
    }


def main():
    loops = int(sys.argv[1]) if sys.argv[1:] else BUSY_LOOPS
    served, alone = measure(loops, has_resident=True), measure(loops, has_resident=False)
    print(f"| Of {CALLS} forbidden calls | Resident | Alone |\n|---|---|---|")
    for name in served:
        print(f"| {name} | {served[name]} | {alone[name]} |")
    for has_resident, figures in ((True, served), (False, alone)):
        slipped, unannounced, *_ = figures.values()
        if slipped > ALLOWED[has_resident] or unannounced:
            sys.exit(1)


if __name__ == "__main__":
    main()
