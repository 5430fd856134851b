"""Finding the host's process from a hook's, with real processes and a real terminal."""

import contextlib
import json
import os
import shutil
import subprocess
import sys

import pytest

from benchmarks.speed import serving
from recall_core import HostProcess
from recall_core.base import host_process
from support.sandbox import BIN, eventually

pty = pytest.importorskip("pty")

# Runs its last argument through a shell, which stays as the hook's parent.
HOST = "import subprocess, sys; subprocess.run(sys.argv[-1] + '; true', shell=True, stdin=subprocess.PIPE)"
HOOK = "sh -c 'echo $$; exec sleep 60'"


@pytest.fixture
def terminal():
    ends = pty.openpty()
    yield ends[1]
    for end in ends:
        os.close(end)


def host_at(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(HOST)
    return [sys.executable, "-S", str(path)]


@contextlib.contextmanager
def hook_under(argv, stdin):
    with subprocess.Popen(argv, stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as host:
        hook = int(host.stdout.readline())
        try:
            yield hook
        finally:
            os.kill(hook, 9)


@pytest.mark.parametrize("platform", [sys.platform, "darwin"] if shutil.which("lsof") else [sys.platform])
@pytest.mark.parametrize("is_at_terminal", [True, False])
def test_the_host_is_found_past_the_shell(tmp_path, terminal, monkeypatch, platform, is_at_terminal):
    pytest.importorskip("psutil")  # It must see the real platform.
    monkeypatch.setattr(host_process, "_LSOF_SECONDS", 60)
    argv = [*host_at(tmp_path / "node_modules/@acme/cli/acme.js"), "-p", "", HOOK]

    with hook_under(argv, terminal if is_at_terminal else subprocess.PIPE) as hook:
        monkeypatch.setattr(sys, "platform", platform)
        found = [host_process.find_host(hook, [name]) for name in ("acme", "@acme/cli", "other")]
        monkeypatch.undo()

    host = HostProcess(arguments=("-p", "", HOOK), reads_terminal=is_at_terminal)
    assert found == [host, host, None]
    assert host_process.find_host(hook, ["acme"]) is None


@pytest.mark.parametrize("inner", ["acme", "renamed"])
def test_a_nested_host_is_never_taken_for_the_outer_one(tmp_path, terminal, inner):
    nested = " ".join([*host_at(tmp_path / "inner" / inner), "-p", '"' + HOOK.replace("$", "\\$") + '"'])

    with hook_under([*host_at(tmp_path / "acme"), nested], terminal) as hook:
        found = host_process.find_host(hook, ["acme"])

    assert found == (HostProcess(arguments=("-p", HOOK), reads_terminal=False) if inner == "acme" else None)


ADAPTER = """
    import os
    class Acme(JsonReplyRuntime):
        name = title = "acme"
        def decode(self, call):
            with open(call.payload["report"], "w") as file:
                file.write(f"{call.process_id != os.getpid()} {call.host_process('acme').arguments[0]}")
            return []
    @hookimpl
    def register_runtime(): return Acme()
"""


@pytest.mark.cold
def test_a_resident_finds_the_host_of_the_hook_that_called_it(sandbox):
    sandbox.install_plugin("acme", ADAPTER)
    report = sandbox.root / "report"
    hook = f"echo '{json.dumps({'report': str(report)})}' | {BIN / 'recall-hook'} acme"

    def reported():
        sandbox.run([*host_at(sandbox.root / "acme"), "--flag", hook])
        return report.exists() and report.read_text()

    assert eventually(reported) == "False --flag"
    with serving(sandbox):
        eventually(lambda: reported() == "True --flag")
