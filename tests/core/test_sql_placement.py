"""SQL stays with the owner of its table: core's in store/, and a feature's in that feature."""

import ast
import re
from contextlib import closing
from pathlib import Path

import pytest
from sqlite_utils import Database, Migrations

from recall_core.store import schema

PACKAGES = Path(__file__).parents[2] / "packages"
CORE = PACKAGES / "recall-core/src/recall_core"
#: It reads claude-recall's database, which has a `memories` table of its own.
FOREIGN = CORE / "compat/importing/source.py"
#: The released migration created features' tables too, and is never edited.
RELEASED = CORE / "store/schema.py"


def tables_used(source):
    """The tables named in SQL or given to `db.table`. `Store.where` counts as SQL on `memories`."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Constant(str(text)):
                for names in re.findall(
                    r"\b(?:FROM|JOIN|INTO|TABLE|UPDATE(?: OR \w+)?)\s+(\w+(?:, \w+)*)", text
                ):
                    yield from names.split(", ")
            case ast.Call(ast.Attribute(attr="table"), [ast.Constant(str(name))]):
                yield name
            case ast.Call(ast.Attribute(attr="where")):
                yield "memories"


@pytest.mark.parametrize(
    "source",
    [
        "store.query(f'SELECT {columns} FROM lessons, memories')",
        "db.execute('UPDATE OR IGNORE memories SET text = ?')",
        "db.table('memories').delete(1)",
        "store.where(condition)",
    ],
)
def test_each_way_of_using_a_table_is_noticed(source):
    assert "memories" in tables_used(source)


def test_no_sql_names_a_table_outside_its_owner(sandbox):
    owners = dict.fromkeys(schema.TABLES, CORE / "store")
    plugins = sandbox.open().plugins
    folders = {plugin.name: Path(plugin.file).parent for plugin in plugins.load_all() if plugin.file}
    for plugin, migrations in plugins.ask("register_migrations", Migrations):
        with closing(Database(memory=True)) as db:
            migrations.apply(db)
            owners |= dict.fromkeys(db.table_names(), folders[plugin])

    misplaced = {
        f"{path.relative_to(PACKAGES)}: {table}"
        for path in set(PACKAGES.glob("*/src/**/*.py")) - {FOREIGN, RELEASED}
        for table in tables_used(path.read_text(encoding="utf-8"))
        if table in owners and not path.is_relative_to(owners[table])
    }

    assert sorted(misplaced) == []
