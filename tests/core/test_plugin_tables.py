"""Purges, merges, moves and pruning reach the tables of plugins, Recall's own and outside ones."""

import re
import sqlite3
from contextlib import closing

import pytest
from sqlite_utils import Database, Migrations

from recall_core.store import backups, schema

RULE = "never deploy to zanzibar"
REMOTE = "git@example.test:team/shop"

TABLES = """
from sqlite_utils import Migrations
migrations = Migrations("notes")

@migrations()
def create(db):
    db.execute("CREATE TABLE linked (memory_id, project_id REFERENCES projects (id), text)")
    db.execute("CREATE TABLE loose (folder, text)")
    db.execute("CREATE TABLE counts (project_id PRIMARY KEY, n)")

@hookimpl
def register_migrations(): return migrations

@hookimpl
def on_memory_changed(changes, transaction):
    run = transaction.db.execute
    for memory in transaction.with_ids([each.memory_id for each in changes if each.action == "created"]):
        [project] = transaction.query("SELECT root FROM projects WHERE id = ?", [memory.project_id])
        run("INSERT INTO linked VALUES (?, ?, ?)", [memory.id, memory.project_id, memory.text])
        run("INSERT INTO loose VALUES (?, ?)", [project["root"], memory.text])
        count = "INSERT INTO counts VALUES (?, 1) ON CONFLICT (project_id) DO UPDATE SET n = n + 1"
        run(count, [memory.project_id])
"""
HOOKS = """
@hookimpl
def on_erase(memories, transaction, is_purge):
    if is_purge and transaction.db.table("loose").exists():
        for memory in memories:
            transaction.db.execute("DELETE FROM loose WHERE text = ?", [memory.text])

@hookimpl
def on_project_merged(old_id, new_id, transaction):
    total = "SELECT sum(n) FROM counts WHERE project_id IN (?1, ?2)"
    transaction.db.execute(f"UPDATE counts SET n = ({total}) WHERE project_id = ?1", [old_id, new_id])

@hookimpl
def on_project_moved(old_root, new_root, transaction):
    transaction.db.execute("UPDATE loose SET folder = ? WHERE folder = ?", [new_root, old_root])

@hookimpl
def on_forget(project, transaction):
    transaction.db.execute("DELETE FROM loose WHERE folder = ?", [project.root])

@hookimpl
def on_prune(transaction):
    return {"loose notes": transaction.db.execute("DELETE FROM loose").rowcount}
"""
WITHOUT_NOTES = {"RECALL_DISABLE_PLUGINS": "notes"}


@pytest.fixture(autouse=True)
def no_model(sandbox):
    sandbox.env["RECALL_LLM"] = "off"


def query(sandbox, sql, *parameters):
    with closing(sqlite3.connect(sandbox.home / "recall.db")) as db, db:
        return db.execute(sql, parameters).fetchall()


def store_and_back_up(sandbox):
    """Returns the id of a rule that is in a backup from before the plugin's tables, and one from after."""
    sandbox.recall("store", RULE, env=WITHOUT_NOTES)
    sandbox.recall("store", "use tabs")
    [(memory_id, project_id)] = query(sandbox, "SELECT id, project_id FROM memories WHERE text = ?", RULE)
    query(sandbox, "INSERT INTO linked VALUES (?, ?, ?)", memory_id, project_id, RULE)
    query(sandbox, "INSERT INTO loose VALUES ('', ?)", RULE)
    backups.daily(sandbox.open().home)
    assert len(backups.every(sandbox.open().home)) == 2
    return memory_id


def test_a_purge_reaches_a_plugins_tables_in_the_store_and_in_backups(sandbox):
    sandbox.install_plugin("notes", TABLES + HOOKS)

    sandbox.recall("delete", "--purge", store_and_back_up(sandbox))

    assert b"zanzibar" not in sandbox.bytes_on_disk()
    assert query(sandbox, "SELECT text FROM linked UNION ALL SELECT text FROM loose") == [("use tabs",)] * 2


def test_a_purge_names_what_a_disabled_plugin_still_holds(sandbox):
    sandbox.install_plugin("notes", TABLES + HOOKS)

    error = sandbox.error("delete", "--purge", store_and_back_up(sandbox), env=WITHOUT_NOTES)

    assert (error.count("table loose in"), error.count("table linked in")) == (2, 0)
    assert query(sandbox, "SELECT text FROM linked") == [("use tabs",)]
    assert sandbox.texts() == ["use tabs"]


def test_a_purge_goes_on_past_a_plugin_that_fails_and_names_it(sandbox):
    sandbox.install_plugin("notes", TABLES + HOOKS)
    sandbox.install_plugin("broken", "@hookimpl\ndef on_erase(): raise ValueError('boom')")

    error = sandbox.error("delete", "--purge", store_and_back_up(sandbox))

    assert error.count("Plugin broken failed in on_erase") == 1
    assert b"zanzibar" not in sandbox.bytes_on_disk()


def test_a_purge_reaches_the_tables_of_a_built_in_feature_that_is_disabled(sandbox):
    def run(event, command, **fields):
        sandbox.hook(event, tool_name="Bash", tool_input={"command": command}, **fields)

    run("PostToolUseFailure", "make zanzibar", error="Exit code 2\nmake: *** No rule to make target")
    run("PostToolUse", f"recall store '{RULE}'", tool_response={"stdout": ""})
    memory = sandbox.remember(RULE).memory
    sandbox.recall("flush")
    query(
        sandbox,
        "INSERT INTO lessons SELECT project_id, signature, '', at, action, error, cause, '', 1, '', ? "
        "FROM outcomes WHERE verdict = 'failed'",
        memory.id,
    )
    backups.daily(sandbox.open().home)
    assert query(sandbox, "SELECT count(*) FROM outcomes UNION ALL SELECT count(*) FROM lessons") == [
        (2,),
        (1,),
    ]

    sandbox.recall("delete", "--purge", memory.id, env={"RECALL_DISABLE_PLUGINS": "outcomes"})

    assert b"zanzibar" not in sandbox.bytes_on_disk()


@pytest.mark.parametrize(("env", "count"), [({}, 2), (WITHOUT_NOTES, 1)])
def test_a_merge_moves_a_plugins_rows_even_while_it_is_disabled(sandbox, env, count):
    sandbox.install_plugin("notes", TABLES + HOOKS)
    sandbox.recall("store", "use tabs", cwd=sandbox.clone("clone", REMOTE))
    sandbox.recall("store", RULE)
    sandbox.git("remote", "add", "origin", REMOTE)

    sandbox.recall("project", "register", env=env)

    [(merged,)] = query(sandbox, "SELECT id FROM projects")
    assert query(sandbox, "SELECT project_id FROM linked") == [(merged,)] * 2
    assert query(sandbox, "SELECT * FROM counts") == [(merged, count)]


def test_a_move_reaches_a_plugin_and_a_built_in_feature_that_is_disabled(sandbox):
    sandbox.install_plugin("notes", TABLES + HOOKS)
    sandbox.recall("store", RULE)
    sandbox.recall("checkpoint", "save", "--completed", "a", "--remaining", "b")
    moved = sandbox.project.rename(sandbox.root / "moved")

    sandbox.recall("project", "register", cwd=moved, env={"RECALL_DISABLE_PLUGINS": "checkpoints"})

    assert query(sandbox, "SELECT folder FROM loose") == [(str(moved),)]
    assert sandbox.json("checkpoint", "load", cwd=moved)["remaining"] == "b"


def test_clear_reaches_a_plugin_and_its_backup_holds_none_of_the_plugins_rows(sandbox):
    sandbox.install_plugin("notes", TABLES + HOOKS)
    sandbox.recall("store", RULE, cwd=sandbox.repository("other"))
    sandbox.recall("store", "use tabs")

    sandbox.recall("clear", "--force")

    assert query(sandbox, "SELECT text FROM linked UNION ALL SELECT text FROM loose") == [(RULE,)] * 2
    [backup] = backups.every(sandbox.open().home)
    assert b"zanzibar" not in backup.read_bytes()


def test_a_plugin_warns_before_clear_asks(sandbox):
    sandbox.install_plugin(
        "mirror", '@hookimpl\ndef warn_of_clear(memories): return [f"Also {len(memories)}."]'
    )
    sandbox.recall("store", RULE)

    assert sandbox.recall("clear", exits=1).stderr.startswith("Warning: Also 1.\n")
    assert sandbox.texts() == [RULE]


def test_compact_prunes_a_plugins_rows_and_a_dry_run_only_counts_them(sandbox):
    sandbox.install_plugin("notes", TABLES + HOOKS)
    sandbox.recall("store", RULE)

    said = [sandbox.recall("compact", *flags).stdout.lower() for flags in (["--dry-run"], [], [])]

    assert [bool(re.search(r"1 loose notes|loose notes\W+1", each)) for each in said] == [True, True, False]


def test_checkpoints_are_exported_and_imported_while_their_feature_is_disabled(sandbox):
    sandbox.recall("checkpoint", "save", "--completed", "a", "--remaining", "b")
    backup, file = backups.daily(sandbox.open().home), sandbox.root / "export.json"
    disabled = {"RECALL_DISABLE_PLUGINS": "checkpoints"}
    sandbox.recall("export", file, env=disabled)

    for source in (file, backup):
        sandbox.recall("checkpoint", "clear")
        sandbox.recall("import", "--dry-run", source, env=disabled)
        assert not sandbox.json("checkpoint", "load")["found"]
        sandbox.recall("import", source, env=disabled)
        assert sandbox.json("checkpoint", "load")["remaining"] == "b"


def test_a_plugin_keeps_imported_checkpoints_in_a_place_of_its_own(sandbox):
    sandbox.recall("checkpoint", "save", "--completed", "a", "--remaining", "the zanzibar port")
    sandbox.recall("export", sandbox.root / "export.json")
    sandbox.recall("checkpoint", "clear")
    sandbox.install_plugin(
        "elsewhere",
        f"""
        import json, pathlib
        file = pathlib.Path({str(sandbox.root / "kept.json")!r})

        @hookimpl(tryfirst=True)
        def save_checkpoint(checkpoint, project):
            return bool(file.write_text(json.dumps([project.worktree, checkpoint.as_dict()])))

        @hookimpl(tryfirst=True)
        def load_checkpoints():
            worktree, fields = json.loads(file.read_text())
            return {{worktree: [Checkpoint.from_dict(fields)]}}
        """,
    )

    sandbox.recall("import", sandbox.root / "export.json")

    assert query(sandbox, "SELECT * FROM checkpoints") == []
    assert sandbox.json("checkpoint", "load")["remaining"] == "the zanzibar port"


def test_a_plugins_rows_travel_in_an_export_and_are_named_where_no_plugin_reads_them(sandbox):
    sandbox.recall("store", RULE)
    sandbox.install_plugin(
        "notes",
        """
        @hookimpl
        def export_rows():
            return {"notes": [{"text": "a"}, {"text": "b"}]}

        @hookimpl
        def import_rows(rows):
            return {"notes": len(rows["notes"])}
        """,
    )
    file = sandbox.root / "export.json"
    sandbox.recall("export", file)

    assert "notes (2)" in sandbox.recall("import", file).stdout
    without = sandbox.recall("import", file, env={"RECALL_DISABLE_PLUGINS": "notes"})
    assert "notes were passed over" in without.stderr


def test_a_plugin_masks_a_purged_text_in_a_file_of_its_own(sandbox):
    sandbox.recall("store", RULE)
    (sandbox.home / "own.txt").write_text("ship to Zanzibar Quay today")
    sandbox.install_plugin(
        "own",
        """
        @hookimpl
        def on_purge(traces, home_path):
            file = home_path / "own.txt"
            file.write_text(traces.masked(file.read_text()))
        """,
    )

    sandbox.recall("delete", "--purge", "--text", "zanzibar quay", "--yes")

    assert (sandbox.home / "own.txt").read_text() == "ship to [erased] today"


def test_recovery_keeps_a_plugins_rows_and_makes_up_the_project_that_they_refer_to(sandbox):
    sandbox.install_plugin("notes", TABLES)
    sandbox.recall("store", RULE)
    query(sandbox, "INSERT INTO linked VALUES (NULL, 'lost', 'kept'), ('gone', NULL, 'dropped')")
    with (sandbox.home / "recall.db").open("r+b") as file:
        file.write(b"\xa5" * 100)

    sandbox.recall("doctor", "--fix")

    assert query(sandbox, "SELECT text FROM linked") == [(RULE,), ("kept",)]


def test_every_table_is_cores_or_is_declared_by_one_feature_as_it_was_released(sandbox):
    def shape(db):
        return {
            table.name: (table.columns, table.foreign_keys, table.indexes)
            for table in db.tables
            if not table.name.startswith(("_sqlite", "sqlite", "memory_terms"))
        }

    declared = {}
    for _, migrations in sandbox.open().plugins.ask("register_migrations", Migrations):
        with closing(Database(memory=True)) as db:
            migrations.apply(db)
            assert not declared.keys() & shape(db).keys()
            declared |= shape(db)

    with closing(Database(memory=True)) as db:
        schema.migrations.apply(db)
        adopted = {name: each for name, each in shape(db).items() if name not in schema.TABLES}
        assert adopted == {name: declared.get(name) for name in adopted}
