"""The table that says which stored rule stands for which entry, and whether the user has trusted it."""

from sqlite_utils import Database, Migrations

migrations = Migrations("team")


@migrations()
def create_team_entries(db: Database) -> None:
    # Core keeps `memory_id` and `project_id` in step, so trust goes when its rule is erased.
    db.execute("""
        CREATE TABLE team_entries (
            memory_id TEXT PRIMARY KEY,
            project_id TEXT NOT NULL,
            fingerprint TEXT NOT NULL,
            is_trusted INTEGER NOT NULL  -- 0 if it was stored only for sessions that have the variable
        )
    """)
    db.execute("CREATE INDEX team_entries_by_project ON team_entries (project_id)")
    # Which entry each of the user's rules was shared as. See `sharing`.
    db.execute("""
        CREATE TABLE team_shares (
            memory_id TEXT PRIMARY KEY,
            project_id TEXT NOT NULL,
            name TEXT NOT NULL,
            marks TEXT NOT NULL
        )
    """)
