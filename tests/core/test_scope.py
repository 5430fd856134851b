"""The options that the commands for facts, the graph and handoffs share."""

import json
import sqlite3
from contextlib import closing

import pytest

PLUGIN = """
import typer
from recall_core import Draft, scoped
group, app = typer.Typer(), typer.Typer()
app.add_typer(group, name="mcp")

@group.command()
@scoped
def note(scope, text: str):
    scope.recall.remember(Draft(text=text, origin="user"))
    scope.report({"project": scope.project.name}, [f"Noted in {scope.project.name}"])

@hookimpl
def register_commands(): return app
"""


@pytest.fixture
def noting(sandbox):
    sandbox.install_plugin("noting", PLUGIN)
    return sandbox


def test_a_separate_store_is_warned_of_and_kept_out_of_git_and_of_the_usual_store(noting):
    other = noting.repository("other")

    done = noting.recall("mcp", "note", "one", "--root", other, "--sqlite", ".local/m.db", "--format", "json")

    assert json.loads(done.stdout) == {"project": "other"}
    assert "Hooks do not read it" in done.stderr
    assert (other / ".local/m.db").exists()
    assert noting.run(["git", "status", "--porcelain"], cwd=other).stdout == b""
    assert noting.everything() == []


def test_read_only_a_missing_root_and_a_strangers_database_are_refused(noting):
    theirs = noting.root / "theirs.db"
    with closing(sqlite3.connect(theirs)) as db:
        db.execute("CREATE TABLE facts (text)")
    before = theirs.read_bytes()

    assert "read-only" in noting.error("mcp", "note", "one", "--read-only")
    assert "not a folder" in noting.error("mcp", "note", "one", "--root", "nowhere")
    assert "not a store of Recall's" in noting.error("mcp", "note", "one", "--sqlite", theirs)
    assert theirs.read_bytes() == before
    assert noting.recall("mcp", "note", "one").stdout == "Noted in app\n"
