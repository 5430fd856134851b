"""Recall's SQL uses nothing newer than the oldest SQLite that it accepts, and an older one is refused."""

import ast
import re
import sqlite3
import sys
from contextlib import closing
from itertools import product
from pathlib import Path

import pytest

from recall_core import StoreError
from recall_core.store import faults, review_queue
from recall_core.store.reader import Selection
from support.imports import ROOT

#: What came after SQLite 3.26, each with an example.
NEWER = {
    r"\bVACUUM\b.*\bINTO\b": "VACUUM INTO 'copy'",
    r"\bEXCLUDE (CURRENT|GROUP|TIES|NO)\b|\bGROUPS BETWEEN\b": "OVER (ROWS 1 PRECEDING EXCLUDE TIES)",
    r"\bNULLS (FIRST|LAST)\b": "ORDER BY a NULLS LAST",
    r"\bFILTER ?\( ?WHERE\b": "SELECT count(*) FILTER (WHERE a)",
    r"\bGENERATED ALWAYS\b|\) (STORED|VIRTUAL)\b": "b AS (a + 1) STORED",
    r"'\$[^']*\[#": "json_insert(a, '$[#]', 1)",
    r"\bsqlite_(temp_)?schema\b|(PRAGMA |pragma_)table_list\b": "SELECT name FROM sqlite_schema",
    r"\bUPDATE\b[^;]*\bSET\b(?:(?!SELECT)[^;])*\bFROM\b": "UPDATE a SET x = b.x FROM b",
    r"\btrigram\b|\bcontentless_(delete|unindexed)\b|'secure-delete'": "USING fts5(a, tokenize = trigram)",
    # A forced index had to be partial, or to serve a condition on its first column or the order.
    r"(?s)\bINDEXED BY \w+\b(?!\s+WHERE \w+ (>= ''|IS NOT NULL)|.*(ORDER BY|LIMIT))": "FROM a INDEXED BY b",
    r"\bRETURNING\b": "DELETE FROM a RETURNING *",
    r"\bON CONFLICT\s+DO UPDATE\b": "INSERT INTO a VALUES (1) ON CONFLICT DO UPDATE SET b = 1",
    r"\bON CONFLICT\b[^;]*\bDO\b[^;]*\bON CONFLICT\b": "ON CONFLICT (a) DO NOTHING ON CONFLICT DO NOTHING",
    r"\bDROP COLUMN\b": "ALTER TABLE a DROP COLUMN b",
    r"\bMATERIALIZED\b": "WITH a AS MATERIALIZED (SELECT 1)",
    r"[),] ?STRICT\b": "CREATE TABLE a (b TEXT) STRICT",
    r"->>|-> ?'\$": "SELECT a ->> 'b'",
    r"\b(RIGHT|FULL) (OUTER )?JOIN\b|\bDISTINCT FROM\b": "FROM a RIGHT JOIN b",
    (
        r"(?<![\w.])(iif|if|unixepoch|timediff|format|unhex|octet_length|concat|concat_ws|string_agg|substring"
        r"|sign|ceil|ceiling|floor|trunc|ln|log|log2|log10|exp|pow|power|sqrt|mod|unistr|jsonb\w*|json_pretty"
        r"|json_error_position)\("
    ): "SELECT iif(a, 1, 2)",
}
# SQL is written with its keywords in capitals, which tells it from prose.
SQL = re.compile(
    r"\b(SELECT|INSERT|UPDATE|DELETE|CREATE|ALTER|PRAGMA|VACUUM|WHERE|FROM|JOIN|ORDER BY|ON CONFLICT"
    r"|RETURNING|AND|OR|AS|OVER|USING)\b|\bjson_\w+\("
)
PRETEND_TO_BE_OLD = "import sqlite3 as s; s.sqlite_version, s.sqlite_version_info = '3.22.0', (3, 22, 0)"


def too_new(source):
    """The newer constructs in the SQL of a module. An f-string counts as one text."""
    nodes = list(ast.walk(ast.parse(source)))
    pieces = {part for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
    for node in nodes:
        match node:
            case ast.Constant(str(text)) if node not in pieces:
                pass
            case ast.JoinedStr(parts):
                text = "".join(part.value if isinstance(part, ast.Constant) else "x" for part in parts)
            case _:
                continue
        if SQL.search(text):
            yield from (found[0] for pattern in NEWER if (found := re.search(pattern, text)))


@pytest.mark.parametrize("example", NEWER.values())
def test_each_newer_construct_is_noticed(example):
    assert list(too_new(f"db.execute(f{example!r})"))


def test_no_package_has_sql_that_the_oldest_sqlite_lacks():
    found = {
        f"{path.relative_to(ROOT)}: {construct}"
        for path in ROOT.glob("packages/*/src/**/*.py")
        for construct in too_new(path.read_text(encoding="utf-8"))
    }

    assert (faults.OLDEST_SQLITE, sorted(found)) == ((3, 26), [])


def test_every_selection_can_use_the_index_that_its_query_forces(sandbox):
    """The oldest library's planner is the strictest, so this says most under `scripts/test_old_sqlite`."""
    sandbox.remember("use pnpm here, not npm")
    recall = sandbox.open()
    projects = (None, recall.project(sandbox.project))
    choices = (
        projects,
        (None, "active"),
        (None, "devops"),
        (None, "user"),
        (False, True),
        (None, False, True),
        (None, False, True),
        (None, False, True),
        ((), ("an id",)),
    )

    with recall.read() as store:
        for values in product(*choices):
            selection = Selection(**dict(zip(Selection.field_names, values, strict=True)))
            assert store.count(selection) == len(store.memories(selection))
        assert [review_queue.ids(store, project) for project in projects] == [[], []]


def test_an_older_library_is_refused_by_commands_doctor_and_hooks(sandbox):
    sandbox.remember("use pnpm here, not npm")

    def run(door, *arguments, stdin=b""):
        script = f"{PRETEND_TO_BE_OLD}; from recall_core.{door} import main; main()"
        done = sandbox.run([sys.executable, "-c", script, *arguments], stdin=stdin)
        said = " ".join((done.stdout + done.stderr).decode().split())
        return done.returncode, "needs SQLite 3.26 or later" in said and "3.22.0 is too old" in said

    for command in (["list"], ["store", "never use eval"], ["doctor"], ["doctor", "--fix"]):
        assert run("cli", *command) == (1, True), command
    assert run("hook", "claude-code", stdin=b'{"hook_event_name": "SessionStart"}') == (0, True)


def test_a_library_without_an_extension_is_not_taken_for_a_bad_entry():
    with (
        closing(sqlite3.connect(":memory:")) as db,
        pytest.raises(StoreError, match="with FTS5 and JSON1"),
        faults.as_store_errors(Path("recall.db")),
    ):
        db.execute("SELECT json_function_that_this_library_lacks()")
