"""What a user of claude-recall types, and sets, works under `recall`."""

import stat

import pytest

from recall_core.home import Home
from support.agent import Agent


def memories(sandbox, **variables):
    with sandbox.open(**variables).read() as store:
        return {memory.text: memory for memory in store.where("1")}


def test_store_keeps_confidence_and_metadata(sandbox):
    sandbox.recall("store", "logs are in UTC", "-c", "0.8", "-m", '{"category": "ops"}')

    assert "JSON object" in sandbox.error("store", "one", "-m", "[1]")
    assert "from 0 to 1" in sandbox.error("store", "two", "-c", "80")
    assert [each.metadata for each in memories(sandbox).values()] == [{"category": "ops", "confidence": 0.8}]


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
