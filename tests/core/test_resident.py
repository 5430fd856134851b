"""Hooks that a running MCP server answers."""

import os
import re
import signal
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest

from support.sandbox import BIN, Sandbox, eventually

RULE = "use pnpm here, not npm"
WITNESS = """
import os, signal, sys, time
IS_RESIDENT = sys.argv[0].endswith("resident.py")

@hookimpl
def on_prompt(event):
    if IS_RESIDENT and "die" in os.environ:
        os._exit(1)
    if "hang" in os.environ:
        time.sleep(600)
    if IS_RESIDENT and "freeze" in os.environ:
        os.kill(os.getpid(), signal.SIGSTOP)
    time.sleep(float(os.environ.get("dawdle", 0)))
    print("stray")
    return Reply(notice=f"pid {os.getpid() if IS_RESIDENT else 0}")
"""


def resident_pid(sandbox):
    """0 if the hook did the work itself."""
    found = re.search(r"pid (\d+)", sandbox.prompt("hello").notice)
    return int(found[1]) if found else 0


@contextmanager
def serving(sandbox):
    sandbox.install_plugin("witness", WITNESS)
    sandbox.env["RECALL_LLM"] = "off"
    argv = [BIN / "recall", "mcp", "start"]
    with subprocess.Popen(argv, env=sandbox.env, cwd=sandbox.project, stdin=subprocess.PIPE) as server:
        yield server, eventually(lambda: resident_pid(sandbox))
    eventually(lambda: not sandbox.processes())
    assert list(sandbox.home.glob("state/hooks/*")) == []


def story(sandbox):
    other = sandbox.repository("other")
    sandbox.remember("never edit dist/ by hand", cwd=other)
    sandbox.prompt(RULE)
    sandbox.recall("flush")
    answers = [
        sandbox.hook("SessionStart", "two", source="startup"),
        sandbox.tool("two", "npm install"),
        sandbox.tool("two", "npm install"),
        sandbox.tool("two", "npm install", env={"RECALL_GUARDS": "off"}),
        sandbox.tool("two", "npm ci", env={"RECALL_NESTED": "1"}),
        sandbox.tool("three", "npm install", cwd=other),
        sandbox.raw_hook(b'{"hook_event_name": "SessionStart", "session_id": "four"}', cwd=other),
        sandbox.raw_hook(b"not JSON"),
    ]
    outputs = [re.sub(r"\b[0-9a-f]{8}\b|\d+:\d+|\d{4}-\d\d-\d\d", "", str(each.output)) for each in answers]
    taught = [(each["text"], each["times_taught"]) for each in sandbox.everything()]
    return outputs, taught, sandbox.json("stats")["stops"]


def test_it_answers_as_the_hook_does_for_each_callers_folder_and_variables(sandbox, tmp_path):
    # Its path is longer than a socket's may be.
    served = Sandbox(tmp_path / ("deep é " * 20))
    expected = story(sandbox)

    with serving(served) as (_, pid):
        assert story(served) == expected
        assert eventually(lambda: resident_pid(served)) == pid
        assert stat.S_IMODE((served.home / "state/hooks").stat().st_mode) == 0o700

    assert ["deny" in expected[0][1], "ask" in expected[0][2], "dist/" in expected[0][6]] == [True] * 3


def test_one_that_is_frozen_or_dies_costs_no_answer_and_records_nothing_twice(sandbox):
    with serving(sandbox) as (_, pid):
        os.kill(pid, signal.SIGSTOP)
        frozen = sandbox.prompt(RULE)
        os.kill(pid, signal.SIGCONT)

        def has_died():
            assert "pid 0" in sandbox.prompt(f"never commit to branch{len(sent)}", env={"die": "1"}).notice
            sent.append(1)
            return pid not in sandbox.processes()

        sent = []
        eventually(has_died)

        assert "pid 0" in frozen.notice
        assert [each["times_taught"] for each in sandbox.everything()] == [1] * (1 + len(sent))
        assert eventually(lambda: resident_pid(sandbox)) != pid


def test_callers_wait_their_turn_while_the_queue_moves(sandbox):
    """The last of four waits longer than it would for a resident that is frozen."""

    def notice(number):
        return sandbox.prompt("", f"session{number}", env={"dawdle": "0.15"}).notice

    with serving(sandbox) as (_, pid), ThreadPoolExecutor(4) as pool:
        eventually(lambda: set(pool.map(notice, range(4))) == {f"pid {pid}"})


def test_a_caller_that_gives_up_records_it_and_the_resident_finishes_the_call(sandbox):
    with serving(sandbox) as (_, pid):
        eventually(lambda: "pid" not in sandbox.prompt(RULE, env={"freeze": "1"}).notice)
        missed = (sandbox.home / "outages/missed calls.untold").read_text()
        os.kill(pid, signal.SIGCONT)

        assert "claude-code" in missed
        assert RULE in [each["text"] for each in sandbox.everything()]


def test_its_workers_are_reaped_without_another_call(sandbox):
    with serving(sandbox) as (_, pid):
        eventually(lambda: sandbox.prompt(RULE).notice.startswith(f"pid {pid}"))

        eventually(lambda: RULE in sandbox.texts() and not psutil.Process(pid).children())


def test_with_no_outside_plugin_it_still_starts_the_worker(sandbox):
    sandbox.env["RECALL_LLM"] = "off"
    argv = [BIN / "recall", "mcp", "start"]
    with subprocess.Popen(argv, env=sandbox.env, cwd=sandbox.project, stdin=subprocess.PIPE):
        [socket] = eventually(lambda: list(sandbox.home.glob("state/hooks/[!.]*")))
        os.utime(socket, (0, 0))
        sandbox.prompt(RULE)

        eventually(lambda: sandbox.texts() == [RULE] and socket.stat().st_mtime)


def test_it_outlives_a_plugin_that_hangs_and_gives_way_to_a_new_installation(sandbox):
    with serving(sandbox) as (_, pid):
        assert sandbox.prompt(RULE, env={"hang": "1"}).notice.count("pid") == 0
        assert eventually(lambda: resident_pid(sandbox)) == pid

        sandbox.install_plugin("new", "@hookimpl\ndef on_session_start(): return Reply(context='fresh')")

        assert sandbox.briefing().endswith("fresh")
        assert eventually(lambda: resident_pid(sandbox)) != pid
        assert RULE in [each["text"] for each in sandbox.everything()]


@pytest.mark.cold
def test_it_ends_with_a_server_that_is_killed_and_the_caller_imports_next_to_nothing(sandbox):
    script = "import sys; from recall_core.hook import HookRequest; print(*sys.modules)"

    with serving(sandbox) as (server, _):
        server.kill()

    loaded = set(sandbox.run([BIN / "python", "-c", script]).stdout.decode().split())
    assert "recall_core.hook.request" in loaded
    assert not loaded & {"re", "typing", "json", "pathlib", "socket", "enum", "pluggy", "sqlite3"}
