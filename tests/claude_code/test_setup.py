import json
import shutil
import stat

import pytest

from recall_claude_code.installer import EVENTS
from support.sandbox import BIN

THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "echo 'recall-hook claude-code'"}]}
SETTINGS = {"z": "é", "hooks": {"PreToolUse": [THEIRS], "Stop": []}, "a": {}}
STYLES = {
    "two spaces": json.dumps(SETTINGS, indent=2).encode() + b"\n",
    "tabs, crlf, bom": json.dumps(SETTINGS, indent="\t").replace("\n", "\r\n").encode("utf-8-sig"),
    "one line": json.dumps(SETTINGS, separators=(",", ":"), ensure_ascii=False).encode(),
    "utf-16": json.dumps(SETTINGS, indent=4).encode("utf-16"),
    "empty object": b"{ }",
    "empty file": b"",
}


@pytest.fixture
def local(sandbox):
    (sandbox.project / ".claude").mkdir()
    return sandbox.project / ".claude/settings.local.json"


def commands(file, event):
    return [
        hook["command"] for group in json.loads(file.read_bytes())["hooks"][event] for hook in group["hooks"]
    ]


def doctors_faults(sandbox):
    checks = sandbox.json("claude-code", "doctor", exits=1)
    return " ".join(check["detail"] for check in checks if check["status"] == "fault")


def test_setup_shows_its_plan_and_writes_the_skill(sandbox):
    assert "Would add hooks" in sandbox.recall("claude-code", "setup", "--dry-run").stdout
    assert "Not wired" in doctors_faults(sandbox)

    sandbox.recall("claude-code", "setup")

    wired = sandbox.files()
    assert [check["subject"] for check in sandbox.json("doctor") if check["status"] != "ok"] == [
        "claude-code here"
    ]
    assert b"(applied from memory: " in wired[sandbox.project / ".claude/skills/recall-memory/SKILL.md"]
    assert "nothing to change" in sandbox.recall("claude-code", "setup").stdout
    assert "Would remove hooks" in sandbox.recall("claude-code", "uninstall", "--dry-run").stdout
    assert sandbox.files() == wired


@pytest.mark.parametrize("style", STYLES)
def test_the_users_settings_are_kept_byte_for_byte(sandbox, local, style):
    local.write_bytes(STYLES[style])

    sandbox.recall("claude-code", "setup")

    settings = json.loads(local.read_bytes())
    assert set(settings["hooks"]) == set(EVENTS)
    if "empty" not in style:
        assert (list(settings), settings["hooks"]["PreToolUse"][0]) == (["z", "hooks", "a"], THEIRS)
        assert local.read_bytes()[:12] == STYLES[style][:12]
    if "crlf" in style:
        assert local.read_bytes().count(b"\n") == local.read_bytes().count(b"\r\n")
    sandbox.recall("claude-code", "uninstall")
    assert local.read_bytes() == STYLES[style]


def test_uninstall_keeps_what_was_added_since(sandbox, local):
    other = sandbox.repository("other")
    sandbox.recall("claude-code", "setup")
    sandbox.recall("claude-code", "setup", cwd=other)
    settings = json.loads(local.read_text()) | {"permissions": {"allow": ["Bash"]}}
    settings["hooks"]["Stop"][0]["hooks"] += THEIRS["hooks"]
    local.write_text(json.dumps(settings))

    sandbox.recall("claude-code", "uninstall")

    assert json.loads(local.read_text()) == {
        "hooks": {"Stop": [{"hooks": THEIRS["hooks"]}]},
        "permissions": {"allow": ["Bash"]},
    }
    assert list(json.loads((sandbox.user / ".claude.json").read_text())["projects"]) == [str(other)]
    assert sandbox.git("status", "--porcelain") == ""


def test_a_link_and_its_mode_are_kept(sandbox, local):
    real = sandbox.root / "dotfiles.json"
    real.write_text("{}")
    real.chmod(0o664)
    local.symlink_to(real)

    sandbox.recall("claude-code", "setup")

    assert (local.is_symlink(), stat.S_IMODE(real.stat().st_mode)) == (True, 0o664)
    assert len(commands(real, "Stop")) == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{\n  // mine\n  "a": 1\n}', "line 2"),
        ("[]", "JSON object"),
        ('{"projects": []}', '"projects" should be an object'),
        ('{"projects": {"ROOT": {"mcpServers": {"recall": {"command": "npx"}}}}}', "another MCP server"),
    ],
)
def test_one_bad_file_leaves_every_file_alone(sandbox, content, cause):
    (sandbox.user / ".claude.json").write_text(content.replace("ROOT", str(sandbox.project)))
    before = sandbox.files()

    line = sandbox.error("claude-code", "setup")

    assert (".claude.json" in line, cause in line) == (True, True)
    assert sandbox.files() == before


def test_a_users_own_skill_of_that_name_is_never_touched(sandbox):
    skill = sandbox.project / ".claude/skills/recall-memory/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("mine")

    assert "is not Recall's" in sandbox.error("claude-code", "setup")
    sandbox.recall("claude-code", "uninstall")
    assert skill.read_text() == "mine"


def test_a_hook_wired_by_hand_is_not_doubled(sandbox, local):
    by_hand = {"type": "command", "command": "~/.local/bin/recall-hook claude-code"}
    local.write_text(json.dumps({"hooks": {"Stop": [{"hooks": [by_hand]}]}}))

    sandbox.recall("claude-code", "setup")

    assert commands(local, "Stop") == commands(local, "SessionStart")


def test_merging_into_a_tracked_file_warns(sandbox, local):
    local.write_text("{}")
    sandbox.git("add", local)

    assert "tracked by git" in sandbox.recall("claude-code", "setup").stderr


@pytest.mark.parametrize("place", ["subfolder", "worktree"])
def test_setup_from_elsewhere_wires_the_main_checkout(sandbox, place):
    sandbox.git("worktree", "add", "-q", sandbox.root / "worktree")
    (sandbox.project / "subfolder").mkdir()
    folder = sandbox.root / place if place == "worktree" else sandbox.project / place

    sandbox.recall("claude-code", "setup", cwd=folder)

    assert not (folder / ".claude").exists()
    assert sandbox.json("status")["hosts"][0]["wired"]


def test_claude_config_dir_is_followed(sandbox):
    folder = sandbox.root / "config"

    sandbox.recall("claude-code", "setup", "--global", env={"CLAUDE_CONFIG_DIR": str(folder)})

    assert {path.name for path in folder.iterdir()} == {"settings.json", ".claude.json", "skills"}
    assert [path.name for path in sandbox.user.iterdir()] == [".recall"]


def test_an_installation_with_an_odd_path_works_then_fails_quietly_and_is_replaced(sandbox, local):
    odd = sandbox.root / "it's my $bin é"
    odd.mkdir()
    for script in ("recall", "recall.py", "recall-hook", "recall-hook.py"):
        shutil.copy(BIN / script, odd)
    assert sandbox.run([odd / "recall", "claude-code", "setup"]).returncode == 0
    assert "came back" in sandbox.recall("doctor", "--verbose").stdout

    shutil.rmtree(odd)

    [command] = commands(local, "UserPromptSubmit")
    done = sandbox.run(["sh", "-c", command])
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert "is gone" in doctors_faults(sandbox)
    sandbox.recall("claude-code", "setup", "--global")
    assert commands(local, "Stop") == commands(sandbox.user / ".claude/settings.json", "Stop") != [command]
    sandbox.recall("claude-code", "setup")
    sandbox.recall("claude-code", "doctor")


def test_the_probe_notices_a_hook_that_runs_but_does_not_answer(sandbox, local):
    sandbox.recall("claude-code", "setup")
    mute = sandbox.root / "recall-hook"
    mute.write_text("#!/bin/sh\n")
    mute.chmod(0o755)
    local.write_text(local.read_text().replace(str(BIN / "recall-hook"), str(mute)))

    assert "did not come back" in doctors_faults(sandbox)


def test_doctor_notices_missing_events_and_disabled_hooks(sandbox, local):
    sandbox.recall("claude-code", "setup")
    settings = json.loads(local.read_text())
    del settings["hooks"]["SessionStart"]

    local.write_text(json.dumps(settings))
    assert "Not wired: SessionStart" in doctors_faults(sandbox)
    local.write_text(json.dumps(settings | {"disableAllHooks": True}))
    assert "disableAllHooks" in doctors_faults(sandbox)


def test_doctor_shows_the_last_call_and_its_probe_is_not_one(sandbox):
    def last_call():
        return next(
            each["detail"] for each in sandbox.json("doctor") if each["subject"].endswith("last call")
        )

    sandbox.recall("claude-code", "setup")
    assert (last_call(), last_call()) == ("never", "never")
    sandbox.tool()
    assert last_call() != "never"


def test_recall_setup_finds_the_agent_and_asks(sandbox):
    assert "Did not find Claude Code" in sandbox.recall("setup", "--install").stdout
    (sandbox.user / ".claude").mkdir()
    before = sandbox.files()

    for answer in (b"", b"n\n"):
        assert "Would add hooks" in sandbox.recall("setup", stdin=answer).stdout
        assert sandbox.files() == before

    sandbox.recall("setup", stdin=b"y\n")
    sandbox.recall("claude-code", "doctor")
    assert "Added hooks" in sandbox.recall("setup", "--install", "--global").stdout
