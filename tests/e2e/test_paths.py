"""Awkward names for the user's folder, Recall's home, the project and the installation."""

import json
import os
import sys

import pytest

from recall_core import BeforeTool, SessionStart, ToolCall
from recall_core.hosts.installer import target_for
from recall_core.hosts.rehearsal import reply_from
from support import warm_start
from support.agent import Agent
from support.parsers import HOSTS
from support.sandbox import BIN, Sandbox, eventually

AWKWARD = """José's "new" $HOME `id` 数据 [a]*?#%20 \\n;&(x)"""
RULE = "use pnpm here, not npm"


@pytest.fixture
def awkward(tmp_path):
    """Everything lies in one folder of that name, and the project and the home repeat it."""
    box = Sandbox(tmp_path / AWKWARD)
    box.project = box.repository(AWKWARD)
    box.home = box.user / AWKWARD
    box.env["RECALL_HOME"] = str(box.home)
    yield box
    eventually(lambda: not box.processes())


def installed_in(folder):
    """Recall finds its installation by the script that was run."""
    folder.mkdir()
    for name in ("recall", "recall.py", "recall-hook", "recall-hook.py"):
        (folder / name).write_bytes((BIN / name).read_bytes())
        (folder / name).chmod(0o755)
    return folder / "recall"


def test_every_host_is_wired_heard_checked_and_unwired(awkward):
    program, before = installed_in(awkward.root / "bin"), awkward.files()

    def recall(*arguments):
        done = warm_start.run([program, *arguments], awkward.project, awkward.env, b"")
        assert done.returncode == 0, (done.stdout + done.stderr).decode()
        return done.stdout.decode()

    recall("store", RULE)
    for host in HOSTS:
        recall(host, "setup")
    assert awkward.git("status", "--porcelain") == ""

    for host in HOSTS:
        opened = awkward.open()
        runtime, common = opened.runtime(host), {"session": host, "cwd": str(awkward.project)}
        target = target_for(opened, runtime).replace(project=opened.project(awkward.project))
        command = runtime.installer().hook_commands(target)[0]
        assert target.parse_hook_command(command).program == str(program.with_name("recall-hook"))
        call = ToolCall(kind="shell", name="shell", command="npm install")
        start, stop = (
            reply_from(runtime, awkward.run(["sh", "-c", command], stdin=json.dumps(payload).encode()))
            for payload in map(runtime.rehearse, (SessionStart(**common), BeforeTool(**common, call=call)))
        )
        assert RULE in start.context
        assert RULE in stop.stop + stop.ask

    checks = {check["subject"]: check["status"] for check in json.loads(recall("doctor", "--json"))}
    assert [checks[f"{host} probe"] for host in HOSTS] == ["ok"] * len(HOSTS)
    for host in HOSTS:
        recall(host, "uninstall")
    assert awkward.files() == before


def test_a_backup_is_read_from_such_a_folder(awkward):
    awkward.remember(RULE)

    assert awkward.json("import", awkward.home / "recall.db", "--dry-run")
    assert [(each["text"], each["project"]) for each in awkward.everything()] == [
        (RULE, str(awkward.project))
    ]


def test_a_project_whose_name_is_not_utf_8_keeps_its_rules(sandbox):
    project = sandbox.repository(os.fsdecode(b"caf\xe9"))

    sandbox.prompt(RULE, cwd=project)
    sandbox.recall("flush")

    assert RULE in sandbox.briefing(cwd=project)
    assert sandbox.texts(cwd=project) == [RULE]


def test_a_file_whose_name_is_not_utf_8_fails_no_plugin(sandbox):
    sandbox.remember(RULE)
    agent, name = Agent(sandbox), os.fsdecode(b"menu.caf\xe9")

    agent.uses("Write", file_path=name, content="one")
    agent.runs(f"make {name}", 127, "make: command not found")

    agent.settle()


@pytest.mark.parametrize("odd", ["\0", "\ud800"], ids=["NUL", "half a pair"])
def test_a_path_that_no_file_can_have_does_not_get_a_call_past_a_guard(sandbox, odd):
    sandbox.remember("never delete data/raw")

    assert sandbox.tool(command=f"rm 'a{odd}' data/raw/x").decision == "deny"


@pytest.mark.parametrize("arguments", [("export",), ("list", "--json")])
def test_json_can_be_read_back_from_a_narrow_stdout(sandbox, arguments):
    sandbox.remember("Größe 数据 🙂")

    printed = sandbox.recall(*arguments, env={"PYTHONIOENCODING": "cp1252"}).stdout

    assert "Größe 数据 🙂" in str(json.loads(printed))


def test_on_windows_a_hook_command_is_plain_words(sandbox, monkeypatch):
    recall = sandbox.open()
    target = target_for(recall, recall.runtime("codex"))
    program = type(sandbox.root)("C:/Users/Ana María/Scripts/recall-hook.EXE")
    monkeypatch.setattr(type(target), "hook_program", program)

    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        command = target.hook_command("user")
        parsed = target.parse_hook_command(command)

    assert command == f'"{program}" codex user'
    assert parsed == (str(program), "user")
