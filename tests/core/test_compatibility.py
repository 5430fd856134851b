"""What a user of claude-recall types, and sets, works under `recall`."""

import io
import json
import os
import shlex
import stat

import pytest

from recall_core.base.home import Home
from recall_core.cli.root import build
from support.agent import Agent

# Every command line in claude-recall's README, with each of its flags, and a part of the answer.
# The checks come before setup, since proving a wired hook takes seconds and has tests of its own.
DOCUMENTED = """
    kiro doctor                                                | fault
    hooks check                                                | fault
    hooks test-enforcement                                     | fault
    setup                                                      | Nothing was changed
    setup --install                                            | settings
    kiro setup                                                 | already set up
    kiro setup --global                                        | .kiro
    kiro setup --merge-into mine                               | mine.json
    repair                                                     | Nothing to repair
    repair --auto --scope user                                 | Nothing to repair
    repair --dry-run --scope project                           | Nothing to repair
    repair --reinstall-hooks --scope all                       | Nothing to repair
    upgrade --dry-run                                          | Would run
    store "logs are in UTC"                                    | Stored
    store "releases go out on Tuesdays" -t devops              | Stored
    status                                                     | 5 active
    stats                                                      | 1 devops
    stats --global                                             | 1 devops
    list                                                       | logs are in UTC
    list -t devops --all                                       | Tuesdays
    list --type devops --json --global                         | "type": "devops"
    search "logs"                                              | logs are in UTC
    search "logs" --global --json                              | "text": "logs are in UTC"
    search "logs" --project app                                | logs are in UTC
    failures                                                   | No failure
    failures --limit 5 --project app                           | No failure
    outcomes                                                   | Episodes
    outcomes --section lessons --limit 5                       | Lessons
    outcomes --section stats                                   | Stats
    monitor                                                    | recall search
    evolution                                                  | last 30 days
    evolution --days 7 --project app                           | last 7 days
    checkpoint save --completed a --remaining b                | saved
    checkpoint save --completed a --remaining tax --blockers c --notes d | saved
    checkpoint load                                            | tax
    checkpoint load --json                                     | "remaining": "tax"
    checkpoint clear                                           | Removed 1
    rules demote                                               | No rule is unused
    rules demote --dry-run --min-loads 20 --min-age-days 7     | No rule is unused
    rules promote de40                                         | active again
    rules dedup                                                | No two rules
    rules dedup --dry-run --threshold 0.8                      | No two rules
    janitor --dry-run                                          | othing
    janitor                                                    | othing
    janitor --status                                           | run
    compact --dry-run                                          | would go from
    compact                                                    | went from
    skills generate --dry-run                                  | recall-
    skills generate --force                                    | recall-
    skills list                                                | recall-
    skills clean --force                                       | Removed
    cleanup test-pollution --dry-run                           | Would delete
    cleanup test-pollution                                     | Deleted
    delete 01d0                                                | Deleted
    export mine.json                                           | Exported 6
    export all.json --global                                   | Exported 6
    clear --force                                              | Removed 6
    import all.json                                            | Imported 6
    clear --force --global                                     | Removed 6
    mcp status                                                 | No server
    mcp ps                                                     | No server
    mcp stop                                                   | No server
    mcp stop --force                                           | No server
    mcp restart                                                | No server
    mcp cleanup                                                | No server
    mcp cleanup --all                                          | No server
    project show                                               | app
    project list                                               | (here)
    project unregister                                         | Unregistered
    project register                                           | Registered
    project unregister app                                     | Unregistered
    project clean                                              | No listed project
    pause                                                      | Paused
    hook run correction-detector                               |
    hook run memory-stop                                       |
    hook run precompact-preserve                               |
    hook run memory-sync                                       |
    mcp start                                                  |
"""


def test_every_documented_command_line_runs(sandbox, monkeypatch, capfd):
    """In order, in this process. `pause` is ours: it keeps the hooks from starting workers."""
    for stand_in in ("claude", "kiro-cli", "uv"):
        (sandbox.tools / stand_in).write_text("#!/bin/sh\n")
        (sandbox.tools / stand_in).chmod(0o755)
    (sandbox.project / ".kiro/agents").mkdir(parents=True)
    (sandbox.project / ".kiro/agents/mine.json").write_text('{"name": "mine"}')
    sandbox.load(
        [
            {"text": "dates are ISO 8601", "id": "01d0" * 8},
            {"text": "prices are in cents"},
            {"text": "Test memory content"},
            {"text": "names are short", "id": "de40" * 8, "state": "demoted"},
        ]
    )
    sandbox.env["RECALL_LLM"] = "off"
    for name in list(os.environ):
        monkeypatch.delenv(name)
    for name, value in sandbox.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(sandbox.project)
    recall = sandbox.open()
    with_a_model = sandbox.open(RECALL_LLM="command", RECALL_LLM_COMMAND="""echo '{"actions": []}'""")
    command = build(recall)
    payload = json.dumps({"session_id": "one", "cwd": str(sandbox.project), "prompt": "hello"}).encode()

    wrong = {}
    for row in DOCUMENTED.strip().splitlines():
        line, expected = (part.strip() for part in row.split("|"))
        if line == "mcp start":  # it takes over the real stdin and stdout
            sandbox.recall(*line.split())
            continue
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(payload if "hook run" in line else b"")))
        opened = with_a_model if line.startswith("janitor") else recall
        exit_code = command.main(shlex.split(line), "recall", obj=opened, standalone_mode=False)
        out, err = capfd.readouterr()
        if bool(exit_code) != (expected == "fault") or expected not in out or (err and not expected):
            wrong[line] = out + err
    assert wrong == {}


def memories(sandbox, **variables):
    with sandbox.open(**variables).read() as store:
        return {memory.text: memory for memory in store.where("1")}


def test_store_keeps_confidence_and_metadata(sandbox):
    sandbox.recall("store", "logs are in UTC", "-c", "0.8", "-m", '{"category": "ops"}')

    assert "JSON object" in sandbox.error("store", "one", "-m", "[1]")
    assert "from 0 to 1" in sandbox.error("store", "two", "-c", "80")
    assert [each.metadata for each in memories(sandbox).values()] == [{"category": "ops", "confidence": 0.8}]


def test_an_imported_memory_answers_to_its_old_key(sandbox):
    key, export = "hook_preference_1775766122953_k3Jx9qz2a", sandbox.root / "export.json"
    row = {"key": key, "value": {"content": "logs are in UTC"}, "type": "preference", "is_active": False}
    export.write_text(json.dumps({"version": "0.2.0", "exportDate": "2026-01-01", "memories": [row]}))
    sandbox.recall("import", export, env={"RECALL_LLM": "off"})

    assert "active again" in sandbox.recall("rules", "promote", key).stdout
    assert "Deleted: logs are in UTC" in sandbox.recall("delete", key).stdout


def test_cleanup_deletes_only_plain_leftovers_and_can_be_undone(sandbox):
    leftovers = ["Test preference 1775766122953-0", "Memory with complex metadata"]
    guard = {"kind": "command", "programs": ["npm"]}
    sandbox.load(
        [{"text": text} for text in (*leftovers, "Test preference 2 before each release")]
        + [{"text": "Test memory content", "times_taught": 2}]
        + [{"text": "Session test preference 7", "guards": [guard]}]
    )

    def deleted():
        return [text for text, memory in memories(sandbox).items() if memory.state == "deleted"]

    assert sandbox.recall("cleanup", "test-pollution", "--dry-run").stdout.count("Would delete") == 2
    assert "Only the user" in sandbox.error("cleanup", "test-pollution", env={"CLAUDECODE": "1"})
    assert deleted() == []
    first, _ = sandbox.recall("cleanup", "test-pollution").stdout.splitlines()
    assert deleted() == leftovers
    sandbox.recall(*first.partition("(undo: recall ")[2].rstrip(")").split())
    assert "No memory" in sandbox.recall("cleanup", "test-pollution").stdout


@pytest.mark.parametrize(
    ("variables", "store"),
    [
        ({"CLAUDE_RECALL_DB_PATH": "/data/"}, "/data/recall.db"),
        ({"CLAUDE_RECALL_DB_PATH": "~/.claude-recall"}, "/user/.claude-recall/recall.db"),
        ({"CLAUDE_RECALL_DB_PATH": "/data", "RECALL_DB_PATH": "notes"}, "/user/notes/recall.db"),
        ({"CLAUDE_RECALL_DB_PATH": "/data", "RECALL_DB_PATH": ""}, "/data/recall.db"),
        ({"RECALL_DB_PATH": "/data", "RECALL_HOME": "/own"}, "/own/recall.db"),
        ({"RECALL_DB_PATH": "~"}, "/user/recall.db"),
    ],
)
def test_a_worker_finds_the_store_of_the_hook_whatever_its_own_variables(variables, store):
    home = Home.locate({"HOME": "/user"} | variables)
    of_worker = Home.locate({"HOME": "/other", "RECALL_DB_PATH": "/other", "RECALL_HOME": str(home.path)})

    assert (str(home.database), str(of_worker.database), of_worker.journal) == (store, store, home.journal)


def test_db_path_holds_the_store_and_leaves_the_folder_as_it_was(sandbox):
    folder = sandbox.user / ".claude-recall"
    theirs = [folder / "claude-recall.db", folder / "logs" / "info.log", folder / "config.toml"]
    for file in theirs:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("theirs")
    folder.chmod(0o755)
    variables = {"CLAUDE_RECALL_DB_PATH": str(folder), "RECALL_LLM": "off"}
    agent = Agent(sandbox, **variables)

    agent.hears("use pnpm here, not npm")
    agent.settle()

    assert len(sandbox.texts(env=variables)) == 1
    assert memories(sandbox) == {}
    added = {path.name.removesuffix("-wal").removesuffix("-shm") for path in folder.iterdir()}
    assert added - {"claude-recall.db", "logs", "config.toml"} == {"recall.db", "recall.db.d"}
    assert {file.read_text() for file in theirs} == {"theirs"}
    modes = [stat.S_IMODE((folder / name).stat().st_mode) for name in (".", "recall.db", "recall.db.d")]
    assert modes == [0o755, 0o600, 0o700]
    assert agent.tries(f"sqlite3 {folder}/recall.db 'delete from memories'").stop
    assert not agent.tries(f"cat {folder}/logs/info.log").stop


def test_an_agent_is_kept_from_the_commands_that_change_things(sandbox):
    stopped = [
        *("project register", "project unregister app", "project clean", "cleanup test-pollution", "learn"),
        *("mcp stop --force", "mcp restart", "mcp cleanup --all", "hook run memory-stop", "repair --auto"),
        *("upgrade", "--verbose delete abcd"),
    ]
    passed = ["project list", "project clean --dry-run", "mcp ps", "hooks check", "upgrade --dry-run"]
    agent = Agent(sandbox)

    assert [line for line in stopped + passed if agent.tries(f"recall {line}").stop] == stopped
