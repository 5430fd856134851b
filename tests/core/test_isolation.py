"""Recall runs its own code, whatever the project's environment and folder hold."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.installation import Installation
from support.sandbox import BIN, Answer, eventually

RULE = "use pnpm here, not npm"
LAUNCHERS = Path(__file__).parents[2] / "packages/recall-core/launchers"
#: How installers begin a script whose Python has a long path, or one with a space.
THROUGH_SH = "#!/bin/sh\n'''exec' %s \"$0\" \"$@\"\n' '''"

pytestmark = pytest.mark.cold


def shadow(sandbox, *modules):
    for name in modules:
        (sandbox.project / f"{name}.py").write_text("import os; os._exit(9)")


@pytest.fixture
def hostile(sandbox):
    shadow(sandbox, "sitecustomize", "re", "logging", "json", "pydantic", "recall_core")
    sandbox.env |= {
        "PYTHONPATH": f"{sandbox.project}{os.pathsep}.",
        "PYTHONHOME": "/nowhere",
        "PYTHONINSPECT": "1",
        "RECALL_LLM": "off",
    }
    return sandbox


def decision(sandbox, hook):
    call = {"tool_name": "Bash", "tool_input": {"command": "npm install"}}
    payload = {"hook_event_name": "PreToolUse", "session_id": os.urandom(4).hex(), **call}
    return Answer(sandbox.run([hook, "claude-code"], stdin=json.dumps(payload).encode())).decision


def test_a_rule_is_learned_sent_and_enforced(hostile):
    hostile.prompt(RULE)

    eventually(lambda: hostile.texts() == [RULE])  # Without a flush, so that the worker must do it.
    assert RULE in hostile.briefing()
    assert decision(hostile, BIN / "recall-hook") == "deny"
    assert not (hostile.project / "__pycache__").exists()


def test_the_server_answers_and_its_resident_serves_callers_of_any_environment(hostile):
    hostile.install_plugin(
        "witness", "import sys\n@hookimpl\ndef on_prompt(): return Reply(notice=sys.argv[0][-11:])"
    )
    hostile.recall("mcp", "test")

    argv = [BIN / "recall", "mcp", "start"]
    with subprocess.Popen(argv, env=hostile.env, cwd=hostile.project, stdin=subprocess.PIPE):
        eventually(lambda: "resident.py" in hostile.prompt("hello", env={"PYTHONPATH": "/other"}).notice)


def test_the_users_own_program_gets_their_variables(hostile):
    seen = hostile.root / "seen"
    (model := hostile.tools / "model").write_text(f'#!/bin/sh\necho "$PYTHONHOME $PYTHONPATH" > {seen}\n')
    model.chmod(0o755)
    hostile.env |= {"RECALL_LLM": "command", "RECALL_LLM_COMMAND": "model"}

    hostile.prompt(RULE)
    hostile.recall("flush")

    assert seen.read_text() == f"/nowhere {hostile.env['PYTHONPATH']}\n"


@pytest.mark.parametrize(
    ("folder", "top"),
    [
        ("it's$[a]*", "#!{python}"),
        ("pipx", "#!{python} -E"),
        ("José's pip", THROUGH_SH % '"{python}"'),
        ("long $uv " * 25, THROUGH_SH % "'{python}'"),
    ],
    ids=["plain", "pipx", "pip with a space", "uv with a long path"],
)
def test_a_launcher_finds_its_python_through_links(hostile, folder, top):
    installed = Installation(hostile.root / folder, top)
    (links := hostile.user / ".local/bin").mkdir(parents=True)
    for name in ("recall", "recall-hook"):
        (links / f"{name}.py").write_text("#!/bin/false\n")  # Not ours.
        (hostile.user / name).symlink_to(installed.bin / name)
        (links / name).symlink_to(f"../../{name}")

    assert hostile.run([links / "recall", "store", RULE]).returncode == 0
    assert decision(hostile, links / "recall-hook") == "deny"


def test_a_launcher_that_was_copied_says_so_and_blocks_nothing(sandbox):
    done = sandbox.run([shutil.copy(BIN / "recall-hook", sandbox.root), "claude-code"])

    assert (done.returncode, b"do not copy" in done.stderr) == (0, True)


def test_a_hook_that_cannot_import_a_dependency_records_the_missed_call(sandbox):
    installed = Installation(sandbox.root / "venv")
    (installed.core.parent / "shared.pth").unlink()

    assert not decision(sandbox, installed.bin / "recall-hook")
    assert (sandbox.home / "outages/missed calls.untold").read_text() == "claude-code\n"


def test_the_launchers_find_python_in_the_same_way():
    command, hook = ((LAUNCHERS / name).read_text().split('"""')[1] for name in ("recall", "recall-hook"))

    assert hook.replace("recall-hook", "recall").replace(" -S", "").replace("exit 0", "exit 1") == command


def test_the_scripts_that_windows_runs_prefer_their_own_modules(sandbox):
    shadow(sandbox, "logging", "json", "pydantic")
    sandbox.env |= {"PYTHONPATH": ".", "RECALL_LLM": "off"}

    assert sandbox.run([BIN / "recall.py", "store", RULE]).returncode == 0
    assert decision(sandbox, BIN / "recall-hook.py") == "deny"


def test_only_an_absolute_folder_can_hold_plugins(sandbox):
    sandbox.install_plugin("mine", "@hookimpl\ndef on_session_start(): return Reply(context='loaded')")
    shutil.copytree(sandbox.root / "site", sandbox.project, dirs_exist_ok=True)

    assert "loaded" in sandbox.briefing()
    assert "loaded" not in sandbox.briefing(env={"RECALL_PLUGIN_PATH": f".{os.pathsep}"})


def test_doctor_names_a_plugin_that_only_pythonpath_has(sandbox):
    sandbox.install_plugin("mine", "")
    sandbox.env["PYTHONPATH"] = folder = sandbox.env["RECALL_PLUGIN_PATH"]
    advice = f"Add {folder} to RECALL_PLUGIN_PATH."

    def findings():
        checks = json.loads(sandbox.run([BIN / "recall", "doctor", "--json"]).stdout)
        return [(it["status"], advice in it["detail"]) for it in checks if it["subject"] == "plugin mine"]

    assert findings() == [("ok", False)]
    del sandbox.env["RECALL_PLUGIN_PATH"]
    assert findings() == [("warning", True)]
