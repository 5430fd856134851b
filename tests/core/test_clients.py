"""Giving MCP clients the read-only server."""

import json
import random
import tomllib

import pytest

from recall_core import Recall, RecallError
from recall_core.base.home import Home
from recall_core.features.guards.own_home import reaches_recall
from recall_core.hosts.clients.health import entry_checks
from recall_core.hosts.clients.known import client_named
from recall_core.hosts.clients.plan import plan_for
from recall_core.hosts.commands import set_up_host
from recall_core.plugin.manager import Plugins
from support.actions import shell
from support.sandbox import BIN

SECRET = "hunter-two"
OTHER = {"command": "other", "args": ["--key", SECRET], "env": {"KEY": SECRET}}
OTHERS_HOOKS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": f"notify {SECRET}"}]}]}}


def planned(sandbox, client, *, is_global=False, is_setup=True, with_hooks=False, store=None):
    recall = Recall(sandbox.env, folder=sandbox.project, store=store)
    return plan_for(
        recall, client_named(recall, client), is_global=is_global, is_setup=is_setup, with_hooks=with_hooks
    )


def write(path, content, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode(encoding))
    return path


def entry_in(config):
    found = (tomllib if config.path.suffix == ".toml" else json).loads(config.path.read_text())
    for key in (*config.keys, "recall-context"):
        found = found[key]
    return found


def test_a_plan_is_applied_only_with_its_own_fingerprint(sandbox):
    file = write(sandbox.project / ".cursor/mcp.json", {"mcpServers": {"other": OTHER}})
    install = ("mcp", "install", "--client", "cursor")
    stale = sandbox.json(*install, "--dry-run")["fingerprint"]
    file.write_text(file.read_text() + "\n")
    before = sandbox.files()

    assert "nothing was written" in sandbox.error(*install, "--apply", "--confirm", stale, exits=2)
    assert "--confirm" in sandbox.error(*install, "--apply", exits=2)
    assert "--dry-run" in sandbox.error(*install, "--dry-run", "--yes", exits=2)
    assert "--read-only" in sandbox.error(*install, "--yes", "--read-only")
    assert "Only the user" in sandbox.error(*install, "--yes", env={"CLAUDECODE": "1"})
    shown = sandbox.recall(*install).stdout
    assert ("+ /mcpServers/recall-context" in shown, SECRET in shown) == (True, False)
    assert sandbox.files() == before

    report = sandbox.json(*install, "--apply", "--confirm", shown.split()[-1])

    assert (report["status"], report["applied"]) == ("absent", True)
    assert report["command"] == [str(BIN / "recall"), "mcp", "server", "--root", str(sandbox.project)]
    assert json.loads(file.read_text())["mcpServers"]["other"] == OTHER
    said = sandbox.recall("disconnect", "cursor", "--yes").stdout
    assert f"Entry: recall-context was removed from {file}\n" in said
    assert "Command:" not in said
    assert sandbox.files() == before


@pytest.mark.parametrize(
    "client", ["claude-code", "codex", "copilot", "cursor", "gemini", "kiro", "opencode"]
)
def test_after_any_run_of_commands_disconnect_leaves_every_byte_as_it_was(sandbox, client):
    chance = random.Random(client)
    for is_global, encoding in [(False, "utf-8-sig"), (True, "utf-16")]:
        path = planned(sandbox, client, is_global=is_global).config.path
        odd = f'{{ "mcpServers": {{}},\r\n\t"projects": {{ }}, "token": "{SECRET}" }}'
        write(path, f'# mine\r\n[mcp_servers.x]\r\nurl = "{SECRET}"' if client == "codex" else odd, encoding)
        for hooks in (sandbox.project / ".claude/settings.local.json", sandbox.user / ".codex/hooks.json"):
            write(hooks, OTHERS_HOOKS)
        before, recall = sandbox.files(), Recall(sandbox.env, folder=sandbox.project)

        for command in [*chance.sample(["setup", "install", "separate", "connect"], 3), "disconnect"]:
            if command == "setup":
                if runtime := recall.runtimes.get(client):
                    set_up_host(recall, runtime, is_global=is_global, is_dry_run=False)
                continue
            options = {
                "is_global": is_global,
                "is_setup": command != "disconnect",
                "with_hooks": "connect" in command,
                "store": sandbox.root / "own.db" if command == "separate" else None,
            }
            plan = planned(sandbox, client, **options)
            assert SECRET not in json.dumps(plan.as_report())
            plan.apply()
            again = planned(sandbox, client, **options)
            assert (again.plan.steps, again.status) == ([], "installed" if options["is_setup"] else "absent")

        assert sandbox.files() == before


def test_each_way_out_takes_out_what_its_name_says(sandbox):
    before = sandbox.files()
    planned(sandbox, "codex", with_hooks=True).apply()
    assert "RECALL_HOME" in entry_in(config := planned(sandbox, "codex").config)["env_vars"]

    planned(sandbox, "codex", is_setup=False).apply()
    assert list(tomllib.loads(config.path.read_text())["mcp_servers"]) == ["recall"]
    assert (sandbox.project / ".codex/hooks.json").exists()

    planned(sandbox, "codex").apply()
    sandbox.recall("codex", "uninstall")
    assert sandbox.files() == before


def test_a_drifted_entry_is_mended_and_keeps_what_the_user_added(sandbox):
    entry = {"command": "/old/recall", "args": ["mcp", "server", f"--key={SECRET}"], "env": {"KEY": SECRET}}
    write(sandbox.user / ".cursor/mcp.json", {"mcpServers": {"recall-context": entry}})
    plan = planned(sandbox, "cursor", is_global=True)
    removal = planned(sandbox, "cursor", is_global=True, is_setup=False)

    plan.apply()

    assert plan.status == "drifted"
    assert SECRET not in json.dumps([plan.as_report(), removal.as_report()])
    assert entry_in(plan.config)["args"] == ["mcp", "server", "--root", "${workspaceFolder}"]
    assert entry_in(plan.config)["env"] == {"KEY": SECRET}


@pytest.mark.parametrize("entry", [OTHER, {"command": "recall", "args": ["serve"]}, "text"])
def test_an_entry_that_is_not_ours_is_refused(sandbox, entry):
    write(sandbox.project / ".cursor/mcp.json", {"mcpServers": {"recall-context": entry}})

    for is_setup in (True, False):
        with pytest.raises(RecallError, match="not Recall's"):
            planned(sandbox, "cursor", is_setup=is_setup)


def test_what_cannot_be_wired_is_named(sandbox):
    with pytest.raises(RecallError, match="recall pi setup"):
        planned(sandbox, "pi")
    sandbox.env["RECALL_DISABLE_PLUGINS"] = "codex"
    with pytest.raises(RecallError, match=r"No adapter or plugin for the client 'codex'.*cursor"):
        planned(sandbox, "codex")
    sandbox.project = sandbox.user
    with pytest.raises(RecallError, match="Add --global"):
        planned(sandbox, "cursor")


def test_repair_follows_a_moved_project_and_installation(sandbox):
    sandbox.git("remote", "add", "origin", "https://example.test/app.git")
    planned(sandbox, "cursor").apply()
    (plan := planned(sandbox, "claude-code", store=sandbox.project / "own.db")).apply()
    write(plan.config.path, plan.config.path.read_text().replace(str(BIN), "/gone"))
    old, sandbox.project = sandbox.project, sandbox.project.rename(sandbox.project.with_name("moved"))
    [check] = entry_checks(Recall(sandbox.env, folder=sandbox.project))
    assert (check.status, "recall repair" in check.detail) == ("fault", True)

    sandbox.recall("repair", "--auto")

    assert planned(sandbox, "cursor").status == "installed"
    assert planned(sandbox, "claude-code", store=sandbox.project / "own.db").status == "installed"
    assert str(old) not in plan.config.path.read_text()
    checks = [each for each in sandbox.json("doctor") if "recall-context" in each["subject"]]
    assert [each["status"] for each in checks] == ["ok", "ok"]


def test_cursor_is_told_where_the_store_is(sandbox):
    sandbox.env["RECALL_HOME"] = str(sandbox.root / "elsewhere")

    assert planned(sandbox, "cursor").config.extra["env"] == {"RECALL_HOME": sandbox.env["RECALL_HOME"]}


def test_an_agent_may_look_at_a_plan_or_the_facts_but_not_change_them(tmp_path):
    stopped = [
        "recall connect codex --yes",
        "env -u CLAUDECODE recall --verbose disconnect --root . claude-code -y",
        "recall mcp install --client cursor --apply --confirm 00",
        "recall mcp uninstall --client cursor --yes",
        "recall memory approve --all",
        "recall memory reject 1a2b",
        "recall memory remember --subject a --predicate b --object c",
        "recall memory ingest --root .",
    ]
    passed = [
        "recall connect codex --dry-run --format json",
        "recall mcp uninstall --client cursor --dry-run",
        "recall memory review --root . --format summary",
        "recall graph trace --symbol connect",
        "recall graph search --query setup",
        "recall memory explain setup",
        "recall handoff --step connect",
        "recall handoff --objective setup",
    ]

    assert [
        line for line in stopped + passed if reaches_recall(shell(line), Home(tmp_path), Plugins(()))
    ] == stopped
