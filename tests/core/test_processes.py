"""The register of MCP servers, with real processes."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from recall_core.mcp_server import processes, register
from support.sandbox import eventually

# Registers as `recall mcp start` does, without the second that the SDK takes to import. Each server is
# forked from a host of its own, and lives until the test closes stdin.
HOSTS = """
import os, signal, sys
from recall_core.app import Recall
from recall_core.mcp_server.register import registered
recall = Recall()
for kind in sys.argv[1:]:
    if not os.fork():
        if not os.fork():
            os.chdir("/" if kind == "elsewhere" else ".")
            signal.signal(signal.SIGTERM, signal.SIG_IGN if kind == "stubborn" else signal.SIG_DFL)
            with registered(recall):
                os.write(1, f"{kind} {os.getpid()} {os.getppid()}\\n".encode())
                os.read(0, 1)
        os.read(0, 1)
        os._exit(0)
"""


@pytest.fixture
def start(sandbox):
    """Gives each kind's server and host."""
    launchers = []

    def start(*kinds):
        argv, pipe = [sys.executable, "-c", HOSTS, *kinds], subprocess.PIPE
        launchers.append(
            subprocess.Popen(argv, cwd=sandbox.project, env=sandbox.env, stdin=pipe, stdout=pipe)
        )
        lines = [launchers[-1].stdout.readline().decode().split() for _ in kinds]
        return {kind: [processes.identify(int(pid)) for pid in pids] for kind, *pids in lines}

    yield start
    for launcher in launchers:
        launcher.communicate()


def kill(process):
    process.send(signal.SIGKILL)
    eventually(lambda: not process.is_running)


def states(sandbox, command="ps"):
    return {row["pid"]: row["state"] for row in sandbox.json("mcp", command)}


def test_each_command_reaches_only_its_own_servers(sandbox, start):
    started = start("here", "elsewhere", "orphan", "killed")
    here, elsewhere, orphan = (started[kind][0].pid for kind in ("here", "elsewhere", "orphan"))
    kill(started["orphan"][1])
    kill(started["killed"][0])

    assert states(sandbox, "status") == {here: "running", orphan: "orphaned"}
    assert f"Would stop server {orphan}" in sandbox.recall("mcp", "cleanup", "--dry-run").stdout
    assert "Only the user" in sandbox.error("mcp", "stop", env={"CLAUDECODE": "1"})
    assert "Removed 1 record" in sandbox.recall("mcp", "cleanup").stdout
    assert states(sandbox) == {here: "running", elsewhere: "running"}
    assert "only the agent can start one" in sandbox.recall("mcp", "restart").stdout
    assert str(elsewhere) in sandbox.recall("mcp", "ps").stdout
    assert f"Stopped server {elsewhere}" in sandbox.recall("mcp", "cleanup", "--all").stdout
    assert list((sandbox.home / "state" / "servers").iterdir()) == []


def test_a_reused_id_is_never_signalled_and_a_stubborn_server_needs_force(sandbox, start):
    server, bystander = start("stubborn")["stubborn"]
    home = sandbox.open().home
    [entry] = register.running(home)
    genuine = json.loads(entry.record.read_text())

    # The right start time without the lock, then the lock without the start time.
    entry.record.with_name("dead.json").write_text(json.dumps(genuine | {"process": bystander}))
    entry.record.with_name("torn.json").write_text("{")
    entry.record.write_text(json.dumps(genuine | {"process": [bystander.pid, "another time", ""]}))
    assert "cannot be proved" in sandbox.error("mcp", "stop", "--force")
    assert bystander.is_running

    entry.record.write_text(json.dumps(genuine))
    assert register.stop([entry], timeout=0.05) == [entry]
    sandbox.recall("mcp", "stop", "--force")
    eventually(lambda: not server.is_running)


def test_auto_cleanup_ends_only_orphans_and_only_when_set(sandbox, start):
    started = start("here", "orphan")
    kill(started["orphan"][1])

    with register.registered(sandbox.open()):
        assert started["orphan"][0].is_running
    with register.registered(sandbox.open(CLAUDE_RECALL_AUTO_CLEANUP="true")):
        eventually(lambda: not started["orphan"][0].is_running)
    assert started["here"][0].is_running


def test_a_server_starts_though_it_cannot_register(sandbox):
    recall = sandbox.open()
    recall.home.state.mkdir(exist_ok=True)
    (recall.home.state / "servers").write_text("in the way")

    with register.registered(recall):
        assert register.running(recall.home) == []


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_server_of_the_first_release_is_recognised_on_linux(sandbox, start):
    server, host = start("old")["old"]
    [entry] = register.running(sandbox.open().home)

    def as_it_recorded(pid):
        return [pid, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[19], "python"]

    old = {"process": as_it_recorded(server.pid), "host": as_it_recorded(host.pid)}
    entry.record.write_text(json.dumps(json.loads(entry.record.read_text()) | old))

    assert states(sandbox) == {server.pid: "running"}
    assert "No server has outlived" in sandbox.recall("mcp", "cleanup").stdout
    assert f"Stopped server {server.pid}" in sandbox.recall("mcp", "stop").stdout
    assert host.is_running


def test_a_server_whose_start_was_recorded_from_ps_is_left_alone(sandbox, start):
    server, host = start("old")["old"]
    [entry] = register.running(sandbox.open().home)
    when = "Wed Dec 23 11:53:36 2026"  # as 0.2.0 wrote it on macOS
    old = {"process": [server.pid, when, "python"], "host": [host.pid, when, "node"]}
    entry.record.write_text(json.dumps(json.loads(entry.record.read_text()) | old))

    assert states(sandbox) == {server.pid: "unverified"}
    assert "No server has outlived" in sandbox.recall("mcp", "cleanup").stdout
    assert "cannot be proved" in sandbox.error("mcp", "cleanup", "--all", "--force")
    assert server.is_running


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux derives a start from the boot time")
def test_setting_the_clock_does_not_make_a_process_look_like_another(monkeypatch):
    this, boot = processes.identify(os.getpid()), psutil.boot_time()
    monkeypatch.setattr("psutil._pslinux.boot_time", lambda: boot + 3600)

    assert this.is_running


def test_mcp_test_talks_to_a_real_server(sandbox):
    assert "load_rules" in sandbox.recall("mcp", "test").stdout
    assert (sandbox.home / "state" / "servers").is_dir()
    assert states(sandbox) == {}
