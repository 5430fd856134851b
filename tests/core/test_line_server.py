"""`recall-hook RUNTIME --lines`, which Pi's extension keeps for a whole session."""

import json
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.installation import Installation
from support.sandbox import BIN, Sandbox, eventually

RULE = "use pnpm here, not npm"


class Server:
    def __init__(self, sandbox, folder=BIN):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        argv = [folder / "recall-hook", "claude-code", "--lines"]
        self.process = subprocess.Popen(argv, env=sandbox.env, cwd=sandbox.project, **pipes)

    def write(self, data):
        self.process.stdin.write(data + b"\n")
        self.process.stdin.flush()

    def ask(self, **request):
        self.write(json.dumps({"id": "request", **request}).encode())
        return self.read("request")

    def read(self, expected_id):
        answer = json.loads(self.process.stdout.readline())
        assert answer.pop("id") == expected_id
        return answer

    def hook(self, event, session="s", **fields):
        return self.ask(payload={"hook_event_name": event, "session_id": session, **fields})


@pytest.fixture
def start(sandbox):
    servers = []
    yield lambda folder=BIN: servers.append(Server(sandbox, folder)) or servers[-1]
    for server in servers:
        server.process.stdin.close()
        assert server.process.wait(60) == 0
        server.process.stdout.close()


def test_it_answers_as_the_hook_does_and_collects_its_workers(sandbox, start):
    server = start()
    assert server.ask(open=True) == {"enabled": True}
    server.hook("UserPromptSubmit", prompt=RULE)
    server.hook("Stop")
    eventually(lambda: sandbox.texts() and sandbox.processes() == [server.process.pid])

    answer = server.hook("SessionStart", "next")

    assert json.loads(answer["stdout"])["hookSpecificOutput"] == sandbox.hook("SessionStart").specific
    assert Path(f"/proc/{server.process.pid}/task/{server.process.pid}/children").read_text() == ""


def test_bad_lines_and_a_hanging_plugin_cost_only_themselves(sandbox, start):
    sandbox.remember(RULE)
    sandbox.install_plugin(
        "slow", "import time\n@hookimpl\ndef on_session_start(): print('x'); time.sleep(600)"
    )
    server = start()

    for line in (b"garbage", b"", b"[" * 100_000, b" " * (33 << 20)):
        server.write(line)

    assert "error" in server.ask(payload={})
    assert "error" in server.ask(tool="no_such_tool")
    assert RULE in server.hook("SessionStart")["stdout"]


def test_its_tools_are_the_mcp_servers(sandbox, start):
    server = start()

    tools = {tool["name"]: tool for tool in server.ask(tools=True)["tools"]}

    assert list(tools) == list(sandbox.open().tools)
    assert tools["search_memory"]["parameters"]["required"] == ["query"]
    assert server.ask(tool="search_memory", arguments={}) == {"error": "query: Field required."}


def test_a_tool_that_waits_for_the_store_does_not_hold_up_hooks(sandbox, start):
    sandbox.remember(RULE)
    server = start()
    with sandbox.open().write():
        server.write(
            json.dumps({"id": "tool", "tool": "store_memory", "arguments": {"content": "a note"}}).encode()
        )

        assert RULE in server.hook("SessionStart")["stdout"]

    assert json.loads(server.read("tool")["text"])["success"]


def test_it_goes_when_stdin_closes_even_if_it_is_stuck(sandbox, start):
    source = """
        import signal, time
        @hookimpl
        def on_prompt():
            signal.signal(signal.SIGALRM, signal.SIG_IGN)
            time.sleep(600)
    """
    sandbox.install_plugin("stubborn", source)
    server = start()
    server.write(json.dumps({"payload": {"hook_event_name": "UserPromptSubmit", "prompt": RULE}}).encode())

    server.process.stdin.close()

    assert server.process.wait(60) == 0
    assert [memory["text"] for memory in sandbox.everything()] == [RULE]


@pytest.mark.cold
def test_a_guard_holds_after_core_is_upgraded_under_it(sandbox, start):
    sandbox.remember(RULE)
    installed = Installation(sandbox.root / "venv")
    server = start(installed.bin)
    assert RULE in server.hook("SessionStart")["stdout"]

    # In the new version, a module that the server has yet to load needs more of one that it has loaded.
    installed.install_core()
    core = installed.core
    with (core / "base/text.py").open("a") as loaded, (core / "shell/action.py").open("a") as not_loaded:
        loaded.write("NEW = 1\n")
        not_loaded.write("from recall_core.base.text import NEW\n")
    sandbox.run([installed.bin / "python", "-m", "compileall", "-q", core])

    assert (
        "deny" in server.hook("PreToolUse", tool_name="Bash", tool_input={"command": "npm install"})["stdout"]
    )


@pytest.mark.cold
def test_setup_ends_only_those_of_its_home_that_are_older_than_the_installation(sandbox, start, tmp_path):
    other_home = Sandbox(tmp_path / "other")
    old, elsewhere = Server(sandbox), Server(other_home)
    with old.process, elsewhere.process:
        assert old.ask(open=True) == elsewhere.ask(open=True)
        installed = Installation(sandbox.root / "venv")
        time.sleep(1.1)  # The system gives a process's start only to within a second.
        new = start(installed.bin)

        assert sandbox.run([installed.bin / "recall", "setup"]).returncode == 0

        assert old.process.wait(60) == -signal.SIGTERM
        assert new.ask(open=True) == elsewhere.ask(open=True) == {"enabled": True}
