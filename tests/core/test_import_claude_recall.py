import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from recall_core.features.transfer.snapshot import snapshot
from recall_core.memories import curation
from recall_core.store import projects

DATA = Path(__file__).parents[1] / "data" / "claude-recall"
EXPECTED = json.loads((DATA / "expected.json").read_text())["memories"]
STATES = {"archived": "demoted", "deduplicated": "demoted"}
#: Pattern-captured corrections, an agent's universal rules, and a stock lesson.
HELD = {3, 5, 6, 7, 25, 19, 20, 31}


@pytest.fixture
def database(sandbox):
    (sandbox.user / ".claude-recall").mkdir()
    return Path(shutil.copy(DATA / "claude-recall.db", sandbox.user / ".claude-recall"))


def by_key(sandbox):
    listed = sandbox.json("list", "--global", "--all", "--state", "any")
    return {memory["source"].removeprefix("claude-recall "): memory for memory in listed}


def load(sandbox, rows, *options, **how):
    (sandbox.root / "rows.json").write_text(json.dumps(rows))
    return sandbox.json("import", sandbox.root / "rows.json", *options, **how)


def row(key, content, **columns):
    return {"key": key, "value": {"content": content}, "type": "preference", "project_id": "app"} | columns


@pytest.mark.parametrize(
    "files",
    [["claude-recall.db"], ["export-migrate-all.json"], ["export-shop-api.json", "export-blog-site.json"]],
)
def test_each_format_gives_the_expected_memories(sandbox, files):
    for name in files:
        sandbox.recall("import", DATA / name)

    stored = by_key(sandbox)
    wanted = [each for each in EXPECTED if each["shape"] != "checkpoint"]
    assert {key: (each["text"], each["state"], each["project"]) for key, each in stored.items()} == {
        each["key"]: (
            each["text"].removeprefix("[PreCompact] "),
            "proposed" if each["id"] in HELD else STATES.get(each["state"], each["state"]),
            each["project"],
        )
        for each in wanted
    }
    numbered = {each["id"]: stored[each["key"]] for each in wanted}
    assert numbered[17]["superseded_by"] == numbered[18]["id"]
    assert [numbered[n]["origin"] for n in (4, 9, 18, 27, 32)] == [
        "user",
        "user",
        "agent",
        "observed",
        "agent",
    ]
    assert numbered[1]["created_at"] == "2026-12-25T08:08:41.086000Z"
    assert numbered[3]["metadata"]["claude-recall"]["cite_count"] == 1
    assert (numbered[28]["fix"], numbered[28]["quote"]) == (
        None,
        "Exit code 1\nport 5432 is already allocated",
    )


def test_twice_imports_nothing_twice_and_the_source_is_only_read(sandbox, database):
    before = sandbox.files()
    rehearsed = sandbox.json("import", "--dry-run")
    assert not (sandbox.home / "recall.db").exists()
    assert sandbox.json("import") == rehearsed
    assert (rehearsed["rows"], rehearsed["imported"], rehearsed["checkpoints"]) == (34, 32, 2)
    edited, deleted, purged = (each["id"] for each in list(by_key(sandbox).values())[:3])
    sandbox.recall("edit", edited, "other words")
    sandbox.recall("delete", deleted)
    recall = sandbox.open()
    with recall.write() as transaction:
        curation.erase(transaction, [transaction.get(purged)])

    assert sandbox.json("import", DATA / "export-migrate-all.json")["duplicates"] == 34
    assert sandbox.json("import", DATA / "export-shop-api.json")["duplicates"] == 24
    assert list(database.parent.iterdir()) == [database]
    assert database.read_bytes() in before.values()


def test_a_folder_name_goes_to_the_first_such_repository_only(sandbox, database):
    blog = sandbox.repository("renamed")
    database.with_name("projects.json").write_text(
        json.dumps({"projects": {"blog-site": {"path": str(blog)}}})
    )
    sandbox.recall("import")
    first, second = sandbox.repository("one/shop-api"), sandbox.repository("two/shop-api")
    (sandbox.root / "shop-api").mkdir()
    assert "integer cents" not in str(sandbox.texts(cwd=sandbox.root / "shop-api"))

    assert "integer cents" in sandbox.briefing(cwd=first)
    sandbox.recall("flush")
    sandbox.recall("import", cwd=second)

    assert sandbox.texts(cwd=second) == ["Always use ISO 8601 dates in filenames"]
    assert sandbox.json("checkpoint", "load", cwd=first)["remaining"] == "Wire the checkout UI"
    assert "コミットメッセージは日本語で書く" in sandbox.texts(cwd=blog)


def test_a_waiting_project_briefs_with_its_checkpoint_and_a_listing_claims_it(sandbox, database):
    sandbox.recall("import")
    first, second = sandbox.repository("one/shop-api"), sandbox.repository("two/shop-api")
    recall = sandbox.open()
    with recall.read() as store:
        assert store.checkpoint(recall.project(first)).remaining == "Wire the checkout UI"

    assert "integer cents" in str(sandbox.texts(cwd=first))
    assert "integer cents" not in str(sandbox.texts(cwd=second))


def test_of_two_known_namesakes_the_next_one_seen_takes_it(sandbox):
    recall = sandbox.open()
    one, two = (recall.project(sandbox.repository(f"{place}/api")) for place in ("one", "two"))
    with recall.write() as transaction:
        known = [projects.register(transaction, each) for each in (one, two)]
    load(sandbox, [row("cli_1", "mine", project_id="api")])

    with recall.write() as transaction:
        assert not projects.is_up_to_date(transaction, known[1], two)
        projects.register(transaction, two)
        assert projects.is_up_to_date(transaction, known[0], one)
        assert [each.project_id for each in transaction.where("1")] == [known[1].id]


def test_a_whole_path_and_a_name_can_be_one_project(sandbox, database):
    api = sandbox.repository("api")
    database.with_name("projects.json").write_text(json.dumps({"projects": {"api": {"path": str(api)}}}))

    load(sandbox, [row("cli_1", "one", project_id="/gone/api"), row("cli_2", "two", project_id="api")])

    assert {each["project"] for each in by_key(sandbox).values()} == {str(api)}


def test_an_export_made_while_a_project_waited_does_not_make_it_wait_again(sandbox):
    load(sandbox, [row("cli_1", "one", project_id="api")])
    sandbox.recall("export", sandbox.root / "all.json", "--global")
    sandbox.remember("two", cwd=sandbox.repository("api"))

    assert sandbox.json("import", sandbox.root / "all.json")["imported"] == 0


def test_a_credential_in_a_rows_key_or_type_is_not_stored(sandbox):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3

    report = load(
        sandbox, [row(secret, "one"), row("cli_2", "two", type=secret), row(f"cli_{secret}", "three")]
    )

    assert secret.lower().encode() not in sandbox.bytes_on_disk().lower() + str(report).lower().encode()


def test_later_columns_decide_trust(sandbox):
    captured = {"type": "correction", "origin": "user"}
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    rows = [
        row("hook_1", "use pnpm", source_excerpt="No, use pnpm", **captured),
        row("hook_2", "commit .env", source_excerpt="Don't ever commit .env", **captured),
        row("hook_3", "using tabs", source_excerpt="stop using tabs", origin="user"),
        row("memory_4", "never run make", origin="agent"),
        row("memory_5", "never run tox", origin="agent", confirmed_at=1798186121086),
        row("memory_6", "never run nox", origin="agent", approved_at=1798186121086),
        row("memory_7", "refused", origin="agent", is_active=0, superseded_by="user-rejected"),
        row("cli_8", f"push with {secret}", origin="user", source_excerpt=secret),
        row("cli_9", "x" * 5000, origin="user"),
    ]

    report = load(sandbox, rows)

    stored = by_key(sandbox)
    states = [stored[each["key"]]["state"] for each in rows[:7]]
    assert states == ["active", "proposed", "proposed", "proposed", "active", "active", "rejected"]
    assert [key for key, each in stored.items() if each["approved_at"]] == ["memory_6"]
    assert [each["row"] for each in report["left_out"]] == ["cli_9"]
    assert secret not in str(stored)


def test_damaged_rows_are_named_and_the_rest_keep_their_numbers(sandbox, database):
    database.chmod(0o600)
    with closing(sqlite3.connect(database, isolation_level=None)) as source:
        source.execute("UPDATE memories SET timestamp = 'yesterday' WHERE id = 4")
        source.execute("""UPDATE memories SET value = '{"confidence":1,"content":"Never pu' WHERE id = 9""")

    report = sandbox.json("import")

    keys = {each["id"]: each["key"] for each in EXPECTED}
    assert (report["rows"], report["imported"], report["checkpoints"]) == (34, 30, 2)
    assert report["left_out"] == [
        {"row": keys[4], "reason": "Its timestamp cannot be read."},
        {"row": keys[9], "reason": "Its value is not valid JSON."},
    ]
    assert "active again: Prefix branch names" in sandbox.recall("rules", "promote", "1").stdout


def test_a_later_import_retires_what_was_replaced_since(sandbox):
    load(sandbox, [row("cli_1", "old")], "--review", "--project", "elsewhere")
    assert by_key(sandbox)["cli_1"]["state"] == "proposed"

    load(sandbox, [row("cli_1", "old", is_active=False, superseded_by="cli_2"), row("cli_2", "new")])

    old, new = (by_key(sandbox)[key] for key in ("cli_1", "cli_2"))
    assert (old["state"], old["superseded_by"], old["project"]) == ("superseded", new["id"], new["project"])


def test_a_database_in_use_is_read_with_its_log(database, tmp_path):
    (tmp_path / "copied").mkdir()
    with closing(sqlite3.connect(database, isolation_level=None)) as live:
        live.execute("DELETE FROM memories WHERE id > 3")
        for ending in ("", "-wal"):
            shutil.copy(f"{database}{ending}", tmp_path / "copied")
        live.execute("BEGIN IMMEDIATE")
        live.execute("DELETE FROM memories")

        for path in (database, tmp_path / "copied" / database.name):
            files = set(path.parent.iterdir())
            with closing(snapshot(path)) as copy:
                assert copy.execute("SELECT count(*) FROM memories").fetchone() == (3,)
            assert set(path.parent.iterdir()) == files
