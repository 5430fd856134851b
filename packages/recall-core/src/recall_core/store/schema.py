"""Core's tables. Add a migration at the end and raise `reader.SCHEMA_VERSION`; never edit a released one."""

from sqlite_utils import Database, Migrations

migrations = Migrations("core")


@migrations()
def create_tables(db: Database) -> None:
    db.executescript("""
        CREATE TABLE projects (
            id TEXT PRIMARY KEY,
            root TEXT NOT NULL,
            paused_at TEXT,
            resumed_at TEXT
        );
        CREATE TABLE project_aliases (
            alias TEXT NOT NULL,
            project_id TEXT NOT NULL REFERENCES projects (id),
            checkout TEXT NOT NULL,  -- the one that has this alias now; empty if that is not known
            PRIMARY KEY (alias, checkout)
        );

        CREATE TABLE memories (
            seq INTEGER PRIMARY KEY,
            id TEXT NOT NULL UNIQUE,
            project_id TEXT REFERENCES projects (id),
            text TEXT NOT NULL,
            type TEXT NOT NULL,
            state TEXT NOT NULL,
            origin TEXT NOT NULL,
            fix TEXT,
            key TEXT,
            override INTEGER NOT NULL,
            runtime TEXT,
            session TEXT,
            quote TEXT,
            source TEXT,
            source_hash TEXT,
            subject TEXT,
            predicate TEXT,
            object TEXT,
            metadata TEXT,
            created_at TEXT NOT NULL,
            updated_at TEXT NOT NULL,
            valid_from TEXT NOT NULL,
            valid_until TEXT,
            superseded_by TEXT,
            conflicts_with TEXT,
            vague INTEGER NOT NULL,
            approved_at TEXT,
            deletion_requested_at TEXT,
            times_taught INTEGER NOT NULL,
            doubt TEXT,
            priority INTEGER NOT NULL,
            wording TEXT NOT NULL
        );
        CREATE INDEX memories_by_priority
            ON memories (project_id, state, priority, updated_at DESC, seq DESC);
        CREATE INDEX memories_by_wording ON memories (wording, project_id);
        CREATE INDEX memories_by_key ON memories (key) WHERE key IS NOT NULL;
        CREATE INDEX memories_by_successor ON memories (superseded_by) WHERE superseded_by IS NOT NULL;
        CREATE INDEX memories_in_conflict ON memories (conflicts_with) WHERE conflicts_with IS NOT NULL;

        -- Holds what `terms.index_terms` makes of each memory, under the memory's seq.
        CREATE VIRTUAL TABLE memory_terms USING fts5 (terms, tokenize = "porter ascii tokenchars '+#'");

        CREATE TABLE history (
            seq INTEGER PRIMARY KEY AUTOINCREMENT,
            memory_id TEXT NOT NULL,
            at TEXT NOT NULL,
            action TEXT NOT NULL,
            actor TEXT NOT NULL,
            before TEXT NOT NULL
        );
        CREATE INDEX history_by_memory ON history (memory_id);
        CREATE INDEX history_by_refined_words
            ON history (json_extract(before, '$.text')) WHERE action = 'refined';

        CREATE TABLE checkpoints (
            project_id TEXT NOT NULL REFERENCES projects (id),
            worktree TEXT NOT NULL,
            completed TEXT NOT NULL,
            remaining TEXT NOT NULL,
            blockers TEXT NOT NULL,
            notes TEXT NOT NULL,
            updated_at TEXT NOT NULL,
            PRIMARY KEY (project_id, worktree)
        );

        CREATE TABLE applied_entries (name TEXT PRIMARY KEY);

        -- A checksum of each message that has been examined, and how far each transcript has been read.
        CREATE TABLE heard (
            mark TEXT PRIMARY KEY,
            at TEXT NOT NULL,
            covers_until TEXT NOT NULL,  -- the same words with a later date were said again
            was_swept INTEGER NOT NULL
        );
        CREATE TABLE transcripts (mark TEXT PRIMARY KEY, at TEXT NOT NULL, position INTEGER NOT NULL);

        CREATE TABLE model_calls (
            seq INTEGER PRIMARY KEY,
            at TEXT NOT NULL,
            backend TEXT NOT NULL,
            purpose TEXT NOT NULL,
            outcome TEXT NOT NULL,
            detail TEXT NOT NULL
        );
        CREATE INDEX model_calls_by_time ON model_calls (at);
    """)
