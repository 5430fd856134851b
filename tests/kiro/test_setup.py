import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from recall_core import SessionState
from support.sandbox import BIN

AGENTS = sorted((Path(__file__).parent / "agents").glob("*.json"))
AGENT_EVENTS = ["agentSpawn", "userPromptSubmit", "preToolUse", "postToolUse", "stop"]
RULE = "use pnpm here, not npm"


def read(path):
    return json.loads(path.read_bytes())


def add_agent(sandbox, name, base=None):
    folder = (base or sandbox.project) / ".kiro/agents"
    folder.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(AGENTS[0].with_name(f"{name}.json"), folder))


def pretend_kiro(sandbox, version):
    program = sandbox.tools / "kiro-cli"
    program.write_text(f"#!/bin/sh\necho kiro-cli {version}\n")
    program.chmod(0o755)


def set_chat(sandbox, name, value):
    (sandbox.user / ".kiro/settings").mkdir(parents=True, exist_ok=True)
    (sandbox.user / ".kiro/settings/cli.json").write_text(json.dumps({f"chat.{name}": value}))


def as_list(hooks):
    """Hooks in the shape that Kiro 3 gives an older agent's."""
    if isinstance(hooks, list):
        return hooks
    return [
        {"name": f"{event}-{n}", "trigger": event, "action": {"type": "command", "command": entry["command"]}}
        for event, entries in hooks.items()
        for n, entry in enumerate(entries)
    ]


def ours(path, *triggers):
    entries = [
        each for each in as_list(read(path)["hooks"]) if "recall-hook" in each["action"].get("command", "")
    ]
    return {
        each["trigger"]: each["action"]["command"]
        for each in entries
        if not triggers or each["trigger"] in triggers
    }


@pytest.mark.parametrize(
    ("version", "setting", "flags", "written"),
    [
        (None, None, [], {"hooks/recall.json", "settings/mcp.json"}),
        ("3.6.2", None, [], {"hooks/recall.json", "settings/mcp.json"}),
        ("2.21.0", None, [], {"agents/recall.json"}),
        ("3.6.2", "v2", [], {"agents/recall.json"}),
        ("3.6.2", None, ["--engine", "classic"], {"agents/recall.json"}),
        ("2.21.0", None, ["--engine", "v3"], {"hooks/recall.json", "settings/mcp.json"}),
    ],
)
def test_the_engine_decides_what_is_written(sandbox, version, setting, flags, written):
    if version:
        pretend_kiro(sandbox, version)
    if setting:
        set_chat(sandbox, "agentEngine", setting)
    before = sandbox.files()

    said = sandbox.recall("kiro", "setup", *flags).stdout

    folder = sandbox.project / ".kiro"
    assert {str(path.relative_to(folder)) for path in folder.rglob("*.json")} == written
    assert ("fresh conversation" in said, "trust the workspace" in said) == (True, True)
    assert ("--agent recall" in said) == ("agents/recall.json" in written)
    sandbox.recall("kiro", "doctor")
    sandbox.recall("kiro", "uninstall")
    assert sandbox.files() == before


@pytest.mark.parametrize(("version", "has_compaction"), [("3.0.0", False), ("3.1.0", True)])
def test_the_hooks_file_has_only_triggers_that_this_kiro_knows(sandbox, version, has_compaction):
    pretend_kiro(sandbox, version)

    sandbox.recall("kiro", "setup", "--global", env={"KIRO_HOME": str(sandbox.root / "kiro")})

    file = sandbox.root / "kiro/hooks/recall.json"
    assert (read(file)["version"], "PostCompact" in ours(file)) == ("v1", has_compaction)
    assert {tuple(entry) for entry in read(file)["hooks"]} == {("name", "trigger", "action", "timeout")}


@pytest.mark.parametrize("source", AGENTS, ids=lambda path: path.stem)
def test_merging_keeps_all_else_and_uninstall_restores_it(sandbox, source):
    file, original = add_agent(sandbox, source.stem), read(source)

    sandbox.recall("kiro", "setup", "--merge-into")

    agent, content = read(file), file.read_bytes()
    assert sorted(ours(file)) == sorted(AGENT_EVENTS)
    assert type(agent["hooks"]) is type(original.get("hooks", {}))
    assert agent["mcpServers"]["recall"] == {"command": str(BIN / "recall"), "args": ["mcp", "start"]}
    assert agent["tools"] == (
        ["*"] if original.get("tools") == ["*"] else [*original.get("tools", []), "@recall"]
    )
    assert "recall/search_memory" in json.dumps([agent.get("allowedTools"), agent.get("permissions")])
    assert "store_memory" not in content.decode()
    changed = {key for key in agent if agent[key] != original.get(key)}
    assert changed <= {"hooks", "mcpServers", "tools", "allowedTools", "permissions"}
    assert all(entry in as_list(agent["hooks"]) for entry in as_list(original.get("hooks", {})))
    assert source.read_bytes() in [backup.read_bytes() for backup in sandbox.home.rglob("*.bak")]
    sandbox.recall("kiro", "setup", "--merge-into", source.stem)
    assert file.read_bytes() == content
    sandbox.recall("kiro", "uninstall")
    assert file.read_bytes() == source.read_bytes()


def rewritten(agent):
    """As Kiro 3 upgrades an agent at launch."""
    allowed = [tool.removeprefix("@") for tool in agent.get("allowedTools", []) if tool.startswith("@")]
    rules = agent.get("permissions", {}).get("rules") or [
        {"capability": "mcp", "match": allowed, "effect": "allow"}
    ]
    upgrade = {
        "hooks": as_list(agent.get("hooks", {})),
        "permissions": {"rules": [each for each in rules if each["match"]]},
    }
    return agent | upgrade | {"kiroUpgrade": {"revision": 2}}


@pytest.mark.parametrize("source", AGENTS, ids=lambda path: path.stem)
def test_setup_and_uninstall_after_kiro_has_rewritten_the_agent(sandbox, source):
    file = add_agent(sandbox, source.stem)
    sandbox.recall("kiro", "setup", f"--merge-into={source.stem}")
    file.write_text(json.dumps(rewritten(read(file)), indent=2))

    assert "nothing to change" in sandbox.recall("kiro", "setup", "--merge-into", "--engine", "v2").stdout
    sandbox.recall("kiro", "uninstall")

    def filled(agent):
        return {key: value for key, value in agent.items() if value not in ([], {}, {"rules": []})}

    assert filled(read(file)) == filled(rewritten(read(source)))


def test_our_own_agent_goes_even_after_a_rewrite_and_a_users_of_that_name_stays(sandbox):
    file = sandbox.project / ".kiro/agents/recall.json"
    sandbox.recall("kiro", "setup", "--engine", "v2")
    file.write_text(json.dumps(rewritten(read(file))))
    copy = file.with_name("mine.json")
    copy.write_text(json.dumps(read(file) | {"name": "mine"}))
    sandbox.recall("kiro", "uninstall")
    assert (file.exists(), read(copy)["name"], "hooks" in read(copy)) == (False, "mine", False)

    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text('{"name": "recall"}')
    assert "--merge-into recall" in sandbox.error("kiro", "setup", "--engine", "v2")


def test_without_a_name_it_takes_the_default_agent_or_lists_the_choices(sandbox):
    assert "no JSON agent of yours" in sandbox.error("kiro", "setup", "--merge-into")
    add_agent(sandbox, "minimal")
    default = add_agent(sandbox, "backend-v2", sandbox.user)
    original = default.read_bytes()
    assert "one of: minimal, backend-v2" in sandbox.error("kiro", "setup", "--merge-into", "--dry-run")
    assert "no JSON agent named ../x" in sandbox.error("kiro", "setup", "--merge-into", "../x")

    set_chat(sandbox, "defaultAgent", "backend-v2")
    assert "--agent backend-v2" in sandbox.recall("kiro", "setup", "--merge-into").stdout

    sandbox.recall("kiro", "uninstall", cwd=sandbox.repository("other"))
    assert ours(default)
    sandbox.recall("kiro", "uninstall")
    assert default.read_bytes() == original


def test_a_projects_uninstall_leaves_a_global_merge(sandbox):
    file = add_agent(sandbox, "minimal", sandbox.user)
    sandbox.recall("kiro", "setup", "--global", "--merge-into")

    assert "nothing to change" in sandbox.recall("kiro", "setup", "--merge-into").stdout
    assert "--global" in sandbox.recall("kiro", "uninstall").stdout
    assert ours(file)


def test_an_agent_that_does_not_parse_is_refused_by_line(sandbox):
    add_agent(sandbox, "minimal").write_text('{\n"tools": [,]}')

    assert "line 2" in sandbox.error("kiro", "setup", "--merge-into", "minimal")
    file = add_agent(sandbox, "backend-v2")
    sandbox.recall("kiro", "setup", "--merge-into", "backend-v2")
    file.write_text(file.read_text() + ",")
    assert "backend-v2.json is not valid JSON" in sandbox.error("kiro", "uninstall")


def test_each_event_is_handled_once_whichever_mix_is_installed(sandbox):
    agent = add_agent(sandbox, "backend-v2")
    for flags in ([], ["--global"], ["--merge-into"]):
        sandbox.recall("kiro", "setup", *flags)
    sandbox.install_plugin("strict", "@hookimpl\ndef before_tool(): return Reply(stop='not that')")
    sandbox.remember("an older rule")
    sandbox.recall("kiro", "doctor")
    files = [sandbox.project / ".kiro/hooks/recall.json", sandbox.user / ".kiro/hooks/recall.json", agent]
    commands = [next(iter(ours(file).values())) for file in files]

    def fire(event, running=commands, **fields):
        payload = {"hook_event_name": event, "session_id": "sess_1", "cwd": str(sandbox.project), **fields}
        with ThreadPoolExecutor() as pool:
            runs = pool.map(
                lambda each: sandbox.run(["sh", "-c", each], stdin=json.dumps(payload).encode()), running
            )
            return sorted(
                (done.returncode, done.stdout.count(b"an older rule"), done.stderr) for done in runs
            )

    quiet = (0, 0, b"")
    assert fire("SessionStart") == [quiet, quiet, (0, 1, b"")]
    for _ in range(2):  # A real repeat is not a duplicate.
        fire("UserPromptSubmit", prompt=RULE)
        assert fire("PreToolUse", tool_name="shell") == [quiet, quiet, (2, 0, b"not that")]
    assert fire("PreToolUse", commands[1:2], tool_name="shell") == [(2, 0, b"not that")]
    assert sandbox.everything()[0]["times_taught"] == 2


@pytest.mark.parametrize("script", [None, "#!/bin/sh\nexit 1\n"], ids=["removed", "broken"])
def test_a_lost_installation_neither_blocks_nor_keeps_the_agent_going(sandbox, script):
    sandbox.recall("kiro", "setup")
    [command] = ours(sandbox.project / ".kiro/hooks/recall.json", "Stop").values()
    lost = sandbox.root / "recall-hook"
    if script:
        lost.write_text(script)
        lost.chmod(0o755)

    done = sandbox.run(["sh", "-c", command.replace(str(BIN / "recall-hook"), str(lost))])

    assert (done.returncode, done.stdout) == (0, b"")


def test_doctor_tells_wired_from_fired_here(sandbox):
    def here():
        [check] = [each for each in sandbox.json("kiro", "doctor") if each["subject"] == "kiro here"]
        return check

    sandbox.recall("kiro", "setup", "--global")
    sandbox.send("kiro", {"hook_event_name": "SessionStart", "cwd": str(sandbox.repository("other"))})
    assert here()["status"] == "warning"
    assert all(
        words in here()["detail"] for words in ("never fired", "fresh conversation", "trust the workspace")
    )

    sandbox.send("kiro", {"hook_event_name": "SessionStart", "cwd": str(sandbox.project)})

    assert "really fired" in here()["detail"]


def test_a_wiring_that_has_stopped_firing_does_not_silence_the_next(sandbox, monkeypatch):
    state = SessionState(sandbox.open().home, "kiro", "classic")
    assert [state.is_duplicate("start", wiring) for wiring in ("old", "old", "new")] == [False, False, True]

    later = time.time() + 60
    monkeypatch.setattr(time, "time", lambda: later)

    assert not state.is_duplicate("start", "new")


def test_doctor_notices_a_hook_that_is_turned_off(sandbox):
    sandbox.recall("kiro", "setup")
    file = sandbox.project / ".kiro/hooks/recall.json"
    file.write_text(file.read_text().replace('"trigger": "Stop"', '"trigger": "Stop", "enabled": false'))

    assert "turned off: stop" in sandbox.recall("kiro", "doctor", exits=1).stdout
