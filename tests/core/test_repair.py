import json

import pytest

from support.sandbox import BIN


@pytest.fixture
def hosts(sandbox):
    for folder in (".claude", ".codex", ".kiro", ".pi/agent"):
        (sandbox.user / folder).mkdir(parents=True)


def test_every_host_is_pointed_back_at_this_installation_scope_by_scope(sandbox, hosts):
    theirs = {"hooks": {"Stop": [{"hooks": [{"command": "/lost/bin/notify recall-hook"}]}]}}
    (sandbox.user / ".claude" / "settings.json").write_text(json.dumps(theirs))
    (sandbox.project / ".mcp.json").write_text("// not ours, and not JSON")
    sandbox.recall("setup", "--install")
    sandbox.recall("codex", "setup", "--global")
    healthy = sandbox.files()
    for path, content in healthy.items():
        if content and bytes(BIN) in content:
            path.write_bytes(content.replace(bytes(BIN), b"/lost/bin"))
    broken = sandbox.files()

    assert "Would repair" in sandbox.recall("repair", "--dry-run").stdout
    assert "Nothing was changed" in sandbox.recall("repair").stdout
    assert "Only the user" in sandbox.error("repair", "--auto", env={"CLAUDECODE": "1"})
    assert sandbox.files() == broken

    sandbox.recall("repair", "--auto", "--scope", "project")
    still_broken = {path for path, content in sandbox.files().items() if content != healthy[path]}
    assert still_broken == {sandbox.user / ".codex" / name for name in ("hooks.json", "config.toml")}
    sandbox.recall("repair", stdin=b"y\n")
    assert sandbox.files() == healthy
    assert sandbox.recall("repair").stdout == "Nothing to repair.\n"


def test_a_moved_project_takes_its_wiring_along(sandbox, hosts):
    sandbox.recall("setup", "--install")
    state = sandbox.user / ".claude.json"
    document = json.loads(state.read_text())
    server = document["projects"][str(sandbox.project)]["mcpServers"]["recall"]
    server["env"] = {"RECALL_LLM": "off"}
    document["projects"]["/unmounted"] = {"mcpServers": {"recall": server}}
    state.write_text(json.dumps(document))
    moved = sandbox.project.rename(sandbox.project.with_name("moved"))

    sandbox.recall("repair", "--auto", cwd=moved)

    entry = {"mcpServers": {"recall": server}}
    assert json.loads(state.read_text())["projects"] == {"/unmounted": entry, str(moved): entry}
    listed = json.loads((sandbox.user / ".pi/agent/extensions/recall/projects.json").read_text())
    assert listed == {"projects": [str(moved)]}


def test_missing_hooks_come_back_only_when_asked_for(sandbox):
    (sandbox.user / ".claude").mkdir()
    assert "No agent is wired" in sandbox.recall("hooks", "check", exits=1).stdout
    sandbox.recall("setup", "--install", "--global")
    healthy = sandbox.files()
    (sandbox.user / ".claude" / "settings.json").unlink()

    assert sandbox.recall("repair", "--auto").stdout == "Nothing to repair.\n"
    sandbox.recall("repair", "--reinstall-hooks")
    assert sandbox.files() == healthy


@pytest.mark.parametrize(("ending", "cause"), [(",}", "no comma before }"), (" // mine\n}", "no comments")])
def test_a_broken_file_of_ours_stops_the_repair_and_is_named(sandbox, ending, cause):
    (sandbox.user / ".claude").mkdir()
    (sandbox.user / ".claude" / "settings.json").write_text('{\n"hooks": "/lost/recall-hook"' + ending)

    error = sandbox.error("repair", "--auto")

    assert "settings.json is not valid JSON (line 2" in error
    assert cause in error or "trailing comma" in error  # as Python 3.13 puts it
