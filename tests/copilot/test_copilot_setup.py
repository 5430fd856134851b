"""What setup and doctor do that is particular to Copilot, and how its model is asked."""

import json
from types import SimpleNamespace

import pytest

from recall_copilot.headless import HeadlessCopilot
from recall_core import Event, ModelRequest
from recall_core.hosts.installer import target_for
from recall_core.hosts.wiring import plan
from support.copilot_session import SESSION, row, save
from support.sandbox import BIN


def set_up(sandbox, *, is_global=False):
    """Returns the installer's warnings and faults, by subject."""
    recall = sandbox.open()
    runtime = recall.runtime("copilot")
    target = target_for(recall, runtime).replace(project=recall.project(sandbox.project))
    plan.apply(recall.home, plan.plan_setup(runtime.installer().edits(target.replace(is_global=is_global))))
    return {each.subject: each.detail for each in runtime.installer().checks(target) if each.status != "ok"}


def test_a_shared_file_of_servers_is_left_alone_and_doctor_says_what_to_do(sandbox):
    (sandbox.project / ".mcp.json").write_text('{"mcpServers": {}}')
    sandbox.git("add", ".mcp.json")
    sandbox.git("commit", "-qm", "servers")

    assert "setup --global" in set_up(sandbox)["MCP server"]

    assert sandbox.git("status", "--porcelain") == ""
    assert set_up(sandbox, is_global=True) == {}


def test_on_windows_a_hook_has_a_command_that_cannot_fail_and_it_follows_a_move(sandbox, monkeypatch):
    monkeypatch.setattr("recall_copilot.installer.sys", SimpleNamespace(platform="win32"))
    path = sandbox.project / ".github/hooks/recall.json"
    set_up(sandbox)
    wired = path.read_text()
    commands = {hook["powershell"] for [hook] in json.loads(wired)["hooks"].values()}
    assert commands == {f'try {{ & "{BIN}/recall-hook" copilot project }} catch {{}}; exit 0'}

    for mend in (lambda: set_up(sandbox), lambda: sandbox.recall("repair", "--auto")):
        path.write_text(wired.replace(str(BIN), "/gone"))
        mend()
        assert path.read_text() == wired


def test_doctor_sees_trust_and_hooks_that_are_turned_off(sandbox):
    assert list(set_up(sandbox)) == ["trust"]
    folder = sandbox.user / ".copilot"
    folder.mkdir()
    trusted = json.dumps({"trustedFolders": [str(sandbox.project.parent)]})
    (folder / "config.json").write_text(f"// This file is managed automatically.\n{trusted}")
    (folder / "settings.json").write_text('{"disableAllHooks": true}')

    assert list(set_up(sandbox)) == ["events"]


@pytest.mark.parametrize("has_own_provider", [True, False])
def test_the_sessions_model_is_asked_on_the_users_login_and_never_at_another_provider(
    sandbox, tmp_path, monkeypatch, has_own_provider
):
    usage = row("session.usage_record", usage={"model": "small", "isByok": has_own_provider})
    (transcript := save(sandbox.user)).unlink()  # At a first prompt, it is still to be written.
    monkeypatch.setattr("time.sleep", lambda _: save(sandbox.user, usage))
    event = Event(session=SESSION, cwd="", transcript=str(transcript))
    (sandbox.user / ".copilot/config.json").write_text("signed in\n")
    script = 'read login < "$COPILOT_HOME/config.json"; echo "$login, offline=$COPILOT_OFFLINE, $*"'
    (sandbox.tools / "copilot").write_text(f"#!/bin/sh\n{script}\n")
    (sandbox.tools / "copilot").chmod(0o755)
    request = ModelRequest(
        instructions="Say.",
        text="{}",
        schema={},
        event=event,
        settings=sandbox.open().settings,
        environ=sandbox.env,
        folder=tmp_path,
        scratch=tmp_path,
    )

    answer = HeadlessCopilot().complete(request)

    assert answer.startswith(f"signed in, offline={'true' * has_own_provider},")
    assert "--model=small" in answer
