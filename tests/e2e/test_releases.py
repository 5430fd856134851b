"""What each release left on disk, as `scripts/release_fixture.py` recorded it, still opens whole."""

import gzip
import json
import runpy
import shutil
from pathlib import Path

import pytest

from recall_core import Memory, Selection, Store, journal
from recall_core.hosts.installer import target_for
from recall_core.hosts.rehearsal import reply_from
from recall_core.store.recovery import soundness
from recall_team import entries as team_file
from support import past_sessions
from support.machines import FilesInMemory, Machine
from support.sandbox import BIN, Sandbox

RELEASES = Path(__file__).parents[1] / "data/releases"


@pytest.fixture(params=sorted(path.name for path in RELEASES.iterdir()))
def release(request):
    return RELEASES / request.param


@pytest.fixture
def expected(sandbox, release):
    """The sandbox's project is a new clone of the recorded one."""
    recorded = json.loads((release / "expected.json").read_bytes())
    sandbox.env["RECALL_LLM"] = "off"
    sandbox.git("remote", "add", "origin", recorded["remote"])
    return recorded


def assert_holds(sandbox, memories):
    """A later version may add fields, but changes none."""
    with sandbox.open().read() as store:
        assert store.count(Selection(state=None)) == len(memories)
        for memory in memories:
            steps = [step.as_dict() for step in store.history(memory["id"])]
            history = [
                {name: now[name] for name in then} for now, then in zip(steps, memory["history"], strict=True)
            ]
            found = store.get(memory["id"]).as_dict() | {"history": history}
            assert {name: found[name] for name in memory} == memory


def assert_team_rules_hold(sandbox, release, team):
    """Its recall.toml reads the same, so that what the user trusted then is trusted still."""
    for file in release.glob("team/*.txt"):
        shutil.copy(file, sandbox.project / file.stem)
    found = team_file.parse(team_file.read(sandbox.project))

    assert {each.name: each.fingerprint for each in found} == team["fingerprints"]
    assert [each for each in team["stopped"] if "the team's" not in sandbox.tool(each, each).reason] == []


def test_its_home_opens_whole_and_its_hook_commands_answer(sandbox, release, expected):
    shutil.copytree(release / "home", sandbox.home)
    (sandbox.home / "recall.db").write_bytes(gzip.decompress((release / "recall.db.gz").read_bytes()))
    recall, entries = sandbox.open(), len(list(release.glob("home/journal/*")))

    with recall.write():  # which migrates it
        pass

    assert not soundness.is_damaged(recall.home.database)
    assert_holds(sandbox, expected["memories"])
    assert (recall.problems, len(journal.pending(recall.home))) == ((), entries)
    assert {name: sandbox.json("config", "get", name) for name in expected["settings"]} == expected[
        "settings"
    ]

    states = {memory["text"]: memory["state"] for memory in sandbox.everything()}
    assert states[expected["waiting"]] == "active"
    assert journal.pending(recall.home) + journal.failed(recall.home) == []
    assert [line.message for line in recall.log.lines() if line.level == "error"] == []
    assert {sandbox.tool(each, each).decision for each in expected["stopped"]} == {"deny"}
    assert expected["remaining"] in sandbox.recall("checkpoint", "load").stdout
    if team := expected.get("team"):  # first, since the handoff needs the AGENTS.md that this copies
        assert_team_rules_hold(sandbox, release, team)
    received = json.loads(sandbox.run([BIN / "recall", "context", "receive", "--json"]).stdout)
    assert (received["fingerprint"], bool(received["prompt"])) == (expected["handoff"], True)

    for hook in expected["hooks"]:
        runtime, command = recall.runtime(hook["host"]), hook["command"].replace("/nowhere/bin", str(BIN))
        payload = json.dumps(hook["payload"]).replace("/nowhere/work/shop", str(sandbox.project))
        assert target_for(recall, runtime).is_hook_command(command)  # or repair and uninstall would miss it
        assert (
            "use pnpm" in reply_from(runtime, sandbox.run(["sh", "-c", command], stdin=payload.encode())).stop
        )


def test_its_export_imports_whole(sandbox, release, expected):
    sandbox.recall("import", release / "export.json")

    # A team's rules travel in their file.
    assert_holds(sandbox, [each for each in expected["memories"] if each["source"] != "recall.toml"])
    assert sandbox.tool(command=expected["stopped"][-1]).decision == "deny"


def test_a_hook_reads_its_store_as_it_is_and_a_purge_reaches_its_backup(sandbox, release, expected):
    content = gzip.decompress((release / "recall.db.gz").read_bytes())
    (sandbox.home / "backups").mkdir(parents=True)
    database, backup = sandbox.home / "recall.db", sandbox.home / "backups/daily-20000101.db"
    database.write_bytes(content)
    backup.write_bytes(content)
    memory = next(each for each in expected["memories"] if each["state"] == "active")

    assert expected["remaining"] in sandbox.briefing()
    sandbox.recall("delete", "--purge", memory["id"])

    assert memory["text"].encode() in content
    if (release / "sync").exists():  # a store that has synced keeps the id, so that the purge can travel
        with Store.open_backup(backup) as store:
            assert (store.with_ids([memory["id"]]), store.history(memory["id"])) == ([], [])
    else:
        assert memory["id"].encode() not in backup.read_bytes()


def assert_history_opens(sandbox, content, recorded):
    sandbox.home.mkdir(exist_ok=True)
    (sandbox.home / "history.db").write_bytes(content)
    forgotten = past_sessions.PastSession(sandbox)
    forgotten.path = forgotten.path.with_stem(recorded["forgotten"])
    forgotten.user("it must not come back")

    past_sessions.index(sandbox)

    assert past_sessions.steps(sandbox) == list(map(tuple, recorded["steps"]))
    assert past_sessions.found(sandbox, recorded["query"]) == [recorded["session"]]
    sandbox.recall("history", "forget", recorded["session"])
    assert past_sessions.found(sandbox, recorded["query"]) == []


def test_each_history_opens_whole_and_so_will_this_versions(sandbox, tmp_path):
    script = runpy.run_path(str(RELEASES.parents[2] / "scripts/release_fixture.py"))
    recorded, copy = script["keep_history"](sandbox), tmp_path / "history.db"
    script["copy_history"](sandbox, copy, lambda text: text.replace(str(sandbox.root), script["PLACE"]))
    histories = [(copy.read_bytes(), recorded)] + [
        (
            gzip.decompress(path.read_bytes()),
            json.loads(path.with_name("expected.json").read_bytes())["history"],
        )
        for path in RELEASES.glob("*/history.db.gz")
    ]

    for number, (content, expected) in enumerate(histories):
        assert_history_opens(Sandbox(tmp_path / str(number)), content, expected)


def test_each_sync_remote_opens_whole_and_so_will_this_versions(sandbox, tmp_path):
    script = runpy.run_path(str(RELEASES.parents[2] / "scripts/release_fixture.py"))
    sandbox.git("remote", "add", "origin", script["REMOTE"])
    sandbox.remember(script["RULE"])
    sandbox.recall("checkpoint", "save", "--completed", "the cart", "--remaining", "the checkout page")
    written, settings = script["sync"](sandbox)
    remotes = [(written, json.loads(sandbox.recall("export", "--global").stdout)["memories"])]
    for folder in RELEASES.glob("*/sync"):
        files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.json*")}
        remotes.append((files, json.loads(folder.with_name("export.json").read_bytes())["memories"]))

    for text in (settings, *(path.read_text() for path in RELEASES.glob("*/sync-settings.json"))):
        (sandbox.home / "sync/settings.json").write_text(text)
        status = sandbox.json("sync", "status")
        assert status["remote"].endswith("remote.git")
        left_out = [each["known_as"] for each in status["projects"] if each["state"] == "left out"]
        assert left_out == ["git.example.test/client/site"]

    for number, (files, exported) in enumerate(remotes):
        (remote := FilesInMemory()).files = files
        machine = Machine(tmp_path / str(number), remote, origin=script["REMOTE"])
        summary = machine.sync()

        assert (summary.problems, summary.purges_received) == ([], 2)
        memories = [
            {name: each[name] for name in each.keys() & {*Memory.field_names, "history"} - {"project_id"}}
            for each in exported
            if not Memory.from_dict(each).belongs_to_checkout
        ]
        assert_holds(machine, memories)
        assert (script["RULE"] in machine.guarding(), machine.saved_work()[0]) == (True, "the checkout page")


def test_this_versions_team_file_will_open(sandbox, tmp_path):
    script = runpy.run_path(str(RELEASES.parents[2] / "scripts/release_fixture.py"))
    sandbox.env["RECALL_LLM"] = "off"
    recorded = script["share_rules"](sandbox)
    (tmp_path / "team").mkdir()
    for name in script["TEAM_FILES"]:
        (sandbox.project / name).rename(tmp_path / f"team/{name}.txt")

    assert_team_rules_hold(sandbox, tmp_path, recorded)
