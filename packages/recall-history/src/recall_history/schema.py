"""The tables of the history file. `PRAGMA user_version` counts the migrations that a file has had."""

#: Each migration is a list of statements. Never change one that has been released.
MIGRATIONS = (
    (
        # `length` is the place of the next entry, and `checksum` covers the terms indexed so far.
        """CREATE TABLE sessions (
            key INTEGER PRIMARY KEY,
            host TEXT NOT NULL,
            id TEXT NOT NULL,
            project TEXT NOT NULL,
            started INTEGER NOT NULL,
            ended INTEGER NOT NULL,
            entries INTEGER NOT NULL DEFAULT 0,
            length INTEGER NOT NULL DEFAULT 0,
            checksum INTEGER NOT NULL DEFAULT 0,
            folder TEXT NOT NULL DEFAULT '',
            root TEXT NOT NULL DEFAULT '',
            title TEXT NOT NULL DEFAULT '',
            UNIQUE (id, host)
        )""",
        # `places.py` explains `place`. A long `text` is a blob, compressed with zlib.
        """CREATE TABLE entries (
            place INTEGER PRIMARY KEY,
            number INTEGER NOT NULL,
            at INTEGER NOT NULL,
            kind TEXT NOT NULL,
            outcome TEXT NOT NULL,  -- ok, failed, exit N, interrupted or empty
            error TEXT NOT NULL,
            text NOT NULL
        )""",
        """CREATE TABLE changed_paths (
            session INTEGER NOT NULL,
            path TEXT NOT NULL,
            PRIMARY KEY (session, path)
        ) WITHOUT ROWID""",
        # For each term, the places that have it, and nothing else.
        """CREATE VIRTUAL TABLE pieces USING fts5 (
            terms, content = '', detail = none, columnsize = 0, tokenize = "porter ascii tokenchars '+#'"
        )""",
        "CREATE VIRTUAL TABLE piece_counts USING fts5vocab (pieces, 'row')",
        # It has a row from an erasure's commit until the file has been rewritten.
        "CREATE TABLE rewrite_due (due INTEGER PRIMARY KEY)",
        # `indexing/positions.py` explains these. They outlast their sessions, and hold nothing that was said.
        """CREATE TABLE positions (
            key INTEGER PRIMARY KEY,
            host TEXT NOT NULL,
            session TEXT NOT NULL,
            checkout TEXT NOT NULL,
            aliases TEXT NOT NULL,
            position TEXT NOT NULL
        )""",
        "CREATE INDEX positions_by_session ON positions (session, host)",
        "CREATE INDEX positions_by_checkout ON positions (checkout)",
        # A hash of each entry that has been read, whether it was kept or not.
        "CREATE TABLE marks (mark INTEGER PRIMARY KEY)",
        "CREATE TABLE forgotten_sessions (host TEXT NOT NULL, id TEXT NOT NULL, PRIMARY KEY (host, id))",
        # Nothing from before `until` is indexed. An empty `project` is every one.
        "CREATE TABLE forgotten_times (project TEXT NOT NULL, until REAL NOT NULL)",
        # When the last look for transcripts was.
        "CREATE TABLE times (name TEXT PRIMARY KEY, at REAL NOT NULL)",
    ),
)
