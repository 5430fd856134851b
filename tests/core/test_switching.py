"""Coming from claude-recall: setup's offers, and hooks called by their old names."""

import json

import pytest

RULE = "use pnpm here, not npm"
SERVER = {"command": "npx", "args": ["-y", "claude-recall@latest", "mcp", "start"]}
NEIGHBOUR = {"type": "command", "command": "/home/me/claude-recall-notes/lint.sh"}
OLD_COMMANDS = (
    "claude-recall hook run memory-stop memory-sync 2>/dev/null || true",
    "node /My Apps/claude-recall/dist/cli/claude-recall-cli.js hook run memory-stop",
    "python3 /app/.claude/hooks/search_enforcer.py",
)


def write(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document, indent=2))
    return path


def read(path):
    return json.loads(path.read_text())


def warnings(sandbox):
    checks = sandbox.json("claude-code", "doctor")
    return [each["detail"] for each in checks if each["subject"] == "claude-code claude-recall"]


@pytest.fixture
def settings(sandbox):
    old = [{"type": "command", "command": command} for command in OLD_COMMANDS]
    hooks = {"Stop": [{"hooks": [old[0], NEIGHBOUR]}], "PreToolUse": [{"matcher": ".*", "hooks": old[1:]}]}
    projects = {root: {"mcpServers": {"claude-recall": SERVER}} for root in (str(sandbox.project), "/other")}
    write(sandbox.user / ".claude.json", {"projects": projects})
    # Whatever `recall import` reads will do.
    export = {"format": "recall", "version": 1, "memories": [{"text": RULE}]}
    write(sandbox.user / "old" / "claude-recall.db", export)
    sandbox.env["CLAUDE_RECALL_DB_PATH"] = "~/old"
    return write(sandbox.project / ".claude" / "settings.json", {"hooks": hooks, "hooksVersion": "14"})


def test_setup_imports_and_takes_out_only_claude_recall(sandbox, settings):
    before = settings.read_bytes()

    sandbox.recall("setup", stdin=b"y\ny\ny\n")

    assert sandbox.texts() == [RULE]
    assert read(settings) == {"hooks": {"Stop": [{"hooks": [NEIGHBOUR]}]}}
    projects = read(sandbox.user / ".claude.json")["projects"]
    assert [list(each["mcpServers"]) for each in projects.values()] == [["recall"], ["claude-recall"]]
    assert before in [backup.read_bytes() for backup in sandbox.open().home.backups.rglob("*.bak")]
    assert warnings(sandbox) == []
    sandbox.recall("claude-code", "uninstall")
    assert list(read(sandbox.user / ".claude.json")["projects"]) == ["/other"]


def test_nothing_is_imported_or_taken_out_unasked(sandbox, settings):
    before = settings.read_bytes()

    said = sandbox.recall("setup", "--install", stdin=b"y\ny\n").stdout
    sandbox.recall("setup", stdin=b"n\n")
    sandbox.recall("setup", stdin=b"y\ny\n", env={"CLAUDECODE": "1"})

    assert f"`recall import {sandbox.user}/old/claude-recall.db`" in said
    assert "run `recall setup` and answer yes" in said
    assert (sandbox.texts(), settings.read_bytes()) == ([], before)
    checks = sandbox.json("hooks", "check")
    assert [each["status"] for each in checks if "claude-recall" in each["subject"]] == ["warning"] * 2


def test_other_hosts_lose_its_entries_and_a_shared_command_is_left(sandbox):
    shared = {"command": "make lint && claude-recall hook run memory-stop"}
    write(sandbox.user / ".kiro" / "settings" / "cli.json", {"chat.agentEngine": "v2"})
    agent = {
        "name": "recall",
        "mcpServers": {"claude-recall": SERVER},
        "tools": ["read", "@claude-recall"],
        "hooks": {"agentSpawn": [{"command": "claude-recall hook run kiro-agent-spawn"}], "stop": [shared]},
    }
    kiro = write(sandbox.project / ".kiro" / "agents" / "recall.json", agent)
    pi = write(sandbox.user / ".pi" / "agent" / "settings.json", {"packages": ["npm:claude-recall", "npm:b"]})

    done = sandbox.recall("setup", stdin=b"y\ny\n")

    assert "Edit that one yourself" in done.stderr
    assert (read(kiro)["tools"], read(kiro)["hooks"]["stop"][0]) == (["read", "@recall"], shared)
    assert kiro.read_text().count("claude-recall") == 1
    assert read(pi) == {"packages": ["npm:b"]}
    assert "Would" not in sandbox.recall("setup").stdout


def test_an_event_is_handled_once_whatever_names_bring_it(sandbox):
    sandbox.remember(RULE)
    start = json.dumps({"session_id": "one", "cwd": str(sandbox.project)}).encode()

    first = sandbox.recall("hook", "run", "post-compact-reload", "memory-sync", stdin=start).stdout
    second = sandbox.recall("hook", "run", "post-compact-reload", stdin=start).stdout

    assert json.loads(first)["hookSpecificOutput"]["additionalContext"].count(RULE) == 1
    assert second == ""
    assert sandbox.open().log.last_call("claude-code")


def test_an_old_name_is_idle_under_a_host_that_is_wired_to_recall(sandbox):
    sandbox.recall("claude-code", "setup")

    sandbox.recall("hook", "run", "correction-detector", stdin=b'{"prompt": "hi"}', env={"CLAUDECODE": "1"})

    assert not sandbox.open().log.last_call("claude-code")


@pytest.mark.parametrize(
    ("name", "stdin", "cause"),
    [
        ("--nonsense", b"{}", "Name one of"),
        ("memory-stop", b"{", "not JSON"),
        ("memory-stop", b'{"hook_event_name": "Unheard"}', "No installed adapter"),
    ],
)
def test_hook_run_exits_zero_and_names_the_cause(sandbox, name, stdin, cause):
    done = sandbox.recall("hook", "run", name, stdin=stdin)

    assert (done.stdout, cause in done.stderr) == ("", True)
