"""The tables that keep a message from being learned twice."""

from sqlite_utils import Database, Migrations

migrations = Migrations("capture")


@migrations()
def adopt_tables(db: Database) -> None:
    """Declare the tables, which core's first migration has created already."""
    script = """
        -- A checksum of each message that has been examined, and how far each transcript has been read.
        CREATE TABLE IF NOT EXISTS heard (
            mark TEXT PRIMARY KEY,
            at TEXT NOT NULL,
            covers_until TEXT NOT NULL,  -- the same words with a later date were said again
            was_swept INTEGER NOT NULL
        );
        CREATE TABLE IF NOT EXISTS transcripts (
            mark TEXT PRIMARY KEY,
            at TEXT NOT NULL,
            position INTEGER NOT NULL
        );
    """
    for statement in script.split(";\n"):
        db.execute(statement)
