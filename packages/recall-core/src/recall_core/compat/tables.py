"""The table that remembers what has been imported from claude-recall."""

from sqlite_utils import Database, Migrations

migrations = Migrations("compat")


@migrations()
def adopt_tables(db: Database) -> None:
    """Declare the table, which core's first migration has created already.

    It has a hash of each imported row, and of each imported project id with the project that it went to.
    A purge leaves the hashes, which hold no words, so that importing again does not undo it.
    """
    db.execute("CREATE TABLE IF NOT EXISTS imported (mark TEXT PRIMARY KEY, project_id TEXT) WITHOUT ROWID")
