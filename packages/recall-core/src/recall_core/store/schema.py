"""Core's tables. Add a migration at the end and raise `reader.SCHEMA_VERSION`; never edit a released one."""

from sqlite_utils import Database, Migrations

from recall_core.store.older_rows import upgraded

migrations = Migrations("core")

#: The first migration also creates tables that features have since adopted, and that are not listed here.
TABLES = (
    "projects", "project_aliases", "memories", "memory_terms", "history", "derived", "lookup", "tool_calls",
    "deliveries", "tallies", "daily_totals", "applied_entries", "purged", "model_calls", "taught_in",
    "pauses",
)  # fmt: skip


@migrations()
def create_tables(db: Database) -> None:
    script = """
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
            multivalued INTEGER NOT NULL,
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
            guard_mode TEXT NOT NULL,
            guards TEXT,
            overrides INTEGER NOT NULL,
            priority INTEGER NOT NULL,
            wording TEXT NOT NULL
        );
        CREATE INDEX memories_by_priority
            ON memories (project_id, state, priority, updated_at DESC, seq DESC);
        -- It has every column that a listing or a chart filters by, so that neither reads the rows.
        CREATE INDEX memories_by_age
            ON memories (created_at, seq, project_id, state, type, origin, approved_at, subject);
        CREATE INDEX memories_awaiting_review
            ON memories (seq, project_id, id, state, deletion_requested_at, overrides)
            WHERE state = 'proposed' OR deletion_requested_at IS NOT NULL OR overrides > 0;
        CREATE INDEX memories_by_wording ON memories (wording, project_id);
        CREATE INDEX memories_by_key ON memories (key) WHERE key IS NOT NULL;
        CREATE INDEX memories_by_subject
            ON memories (subject COLLATE NOCASE, predicate COLLATE NOCASE, object) WHERE subject IS NOT NULL;
        CREATE INDEX memories_by_object ON memories (object COLLATE NOCASE) WHERE object IS NOT NULL;
        CREATE INDEX memories_from_repo ON memories (project_id, origin) WHERE origin = 'repo';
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
        CREATE INDEX history_of_repeats
            ON history (at) WHERE actor = 'user' AND action IN ('reinforced', 'inherited');
        CREATE INDEX history_by_refined_words
            ON history (json_extract(before, '$.text')) WHERE action = 'refined';

        -- What a feature has worked out from each active memory, and the keys that hooks find it by.
        CREATE TABLE derived (
            kind TEXT NOT NULL,
            memory_seq INTEGER NOT NULL,
            version INTEGER NOT NULL,
            source TEXT NOT NULL,  -- a checksum of what it was worked out from
            data TEXT NOT NULL,
            from_model TEXT,
            awaits_model INTEGER NOT NULL,
            keys TEXT NOT NULL,
            PRIMARY KEY (kind, memory_seq)
        ) WITHOUT ROWID;
        CREATE INDEX derived_awaiting_model ON derived (kind, memory_seq) WHERE awaits_model;
        CREATE TABLE lookup (
            kind TEXT NOT NULL,
            project_id TEXT NOT NULL,  -- empty for a universal memory
            key TEXT NOT NULL,
            memory_seq INTEGER NOT NULL,
            PRIMARY KEY (kind, project_id, key, memory_seq)
        ) WITHOUT ROWID;

        CREATE TABLE tool_calls (
            seq INTEGER PRIMARY KEY,
            at TEXT NOT NULL,
            project_id TEXT NOT NULL,
            worktree TEXT NOT NULL,
            cwd TEXT NOT NULL,
            call TEXT NOT NULL
        );
        CREATE INDEX tool_calls_by_project ON tool_calls (project_id, seq);
        CREATE TABLE deliveries (
            seq INTEGER PRIMARY KEY,
            at TEXT NOT NULL,
            memory_id TEXT NOT NULL,
            project_id TEXT NOT NULL,
            runtime TEXT NOT NULL,
            session TEXT NOT NULL,
            how TEXT NOT NULL,
            call_mark TEXT,
            outcome TEXT
        );
        CREATE INDEX deliveries_unresolved ON deliveries (session, call_mark) WHERE outcome IS NULL;
        CREATE INDEX deliveries_by_memory ON deliveries (memory_id);
        -- Totals that outlive the rows of `deliveries`: one for each way of delivery, and each outcome.
        CREATE TABLE tallies (
            memory_id TEXT NOT NULL,
            name TEXT NOT NULL,
            count INTEGER NOT NULL,
            last_at TEXT NOT NULL,
            PRIMARY KEY (memory_id, name)
        ) WITHOUT ROWID;
        CREATE TABLE daily_totals (
            day TEXT NOT NULL,
            project_id TEXT NOT NULL,  -- empty if all share it, or a folder that had no project yet
            name TEXT NOT NULL,
            count INTEGER NOT NULL,
            PRIMARY KEY (day, project_id, name)
        ) WITHOUT ROWID;

        CREATE TABLE outcomes (
            seq INTEGER PRIMARY KEY,
            at TEXT NOT NULL,
            project_id TEXT NOT NULL,
            session TEXT NOT NULL,
            subagent TEXT NOT NULL,
            kind TEXT NOT NULL,
            action TEXT NOT NULL,
            verdict TEXT NOT NULL,
            error TEXT NOT NULL,
            cause TEXT NOT NULL,
            signature TEXT NOT NULL,
            exit_code INTEGER
        );
        CREATE INDEX outcomes_by_session ON outcomes (session, seq);
        CREATE TABLE episodes (
            session TEXT PRIMARY KEY,
            project_id TEXT NOT NULL,
            runtime TEXT NOT NULL,
            started_at TEXT NOT NULL,
            at TEXT NOT NULL,
            last_outcome INTEGER NOT NULL,
            actions INTEGER NOT NULL,
            failures INTEGER NOT NULL,
            test_cycles INTEGER NOT NULL,
            re_asks INTEGER NOT NULL,
            result TEXT NOT NULL
        );
        -- A failure with its fix. It becomes a memory when it is promoted.
        CREATE TABLE lessons (
            project_id TEXT NOT NULL,
            signature TEXT NOT NULL,
            change TEXT NOT NULL,
            at TEXT NOT NULL,
            failed TEXT NOT NULL,
            error TEXT NOT NULL,
            cause TEXT NOT NULL,
            fix TEXT NOT NULL,
            sessions INTEGER NOT NULL,
            last_session TEXT NOT NULL,
            memory_id TEXT,
            PRIMARY KEY (project_id, signature, change)
        );

        CREATE TABLE checkpoints (
            project_id TEXT NOT NULL REFERENCES projects (id),
            worktree TEXT NOT NULL,
            session TEXT NOT NULL,  -- empty for the manual one
            completed TEXT NOT NULL,
            remaining TEXT NOT NULL,
            blockers TEXT NOT NULL,
            notes TEXT NOT NULL,
            updated_at TEXT NOT NULL,
            confirmed INTEGER NOT NULL,
            may_be_running INTEGER NOT NULL,
            quotable INTEGER NOT NULL,
            taken_over INTEGER NOT NULL DEFAULT 0,  -- by a later session, and so no longer shown
            PRIMARY KEY (project_id, worktree, session)
        );
        -- What each session's automatic checkpoint is made from.
        CREATE TABLE progress (
            session TEXT PRIMARY KEY,
            worktree TEXT NOT NULL,
            at TEXT NOT NULL,
            tasks TEXT NOT NULL,
            uses_todo_tool INTEGER NOT NULL,
            has_worked INTEGER NOT NULL,
            has_ended INTEGER NOT NULL,
            judged_finished INTEGER NOT NULL,
            asked_at TEXT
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

        -- A hash of each row and project id that has come from claude-recall, and where it went.
        CREATE TABLE imported (mark TEXT PRIMARY KEY, project_id TEXT) WITHOUT ROWID;

        -- A hash of each purged fact that a repository would propose again.
        CREATE TABLE purged (project_id TEXT NOT NULL, mark TEXT NOT NULL, PRIMARY KEY (project_id, mark));

        CREATE TABLE model_calls (
            seq INTEGER PRIMARY KEY,
            at TEXT NOT NULL,
            backend TEXT NOT NULL,
            purpose TEXT NOT NULL,
            outcome TEXT NOT NULL,
            detail TEXT NOT NULL
        );
        CREATE INDEX model_calls_by_time ON model_calls (at);
    """
    for statement in script.split(";\n"):  # `executescript` takes quadratic time to split it
        db.execute(statement)


@migrations()
def add_places(db: Database) -> None:
    """Record where each memory was taught, where it holds, which of its guards are held, and its worth."""
    db.execute("""
        CREATE TABLE taught_in (
            memory_id TEXT NOT NULL,
            place TEXT NOT NULL,  -- the alias of a checkout or a folder; empty if that is not known
            PRIMARY KEY (memory_id, place)
        ) WITHOUT ROWID
    """)
    db.execute("""
        CREATE TABLE pauses (
            project_id TEXT NOT NULL,
            since TEXT NOT NULL,  -- empty if that is not known
            until TEXT NOT NULL,
            PRIMARY KEY (project_id, until)
        )
    """)
    for column in ("folder", "branch", "until", "held_guards", "taught_at"):
        db.execute(f"ALTER TABLE memories ADD COLUMN {column} TEXT")
    db.execute("ALTER TABLE memories ADD COLUMN worth INTEGER")
    briefed = "state = 'active' AND priority < 12"  # as `ranking` asks for them
    db.execute(
        "CREATE INDEX memories_by_worth ON memories "
        f"(project_id, worth DESC, priority, updated_at DESC, seq DESC, folder, state) WHERE {briefed}"
    )
    db.execute(
        "CREATE INDEX memories_by_teaching ON memories (project_id, taught_at, seq, folder) "
        f"WHERE taught_at IS NOT NULL AND {briefed}"
    )
    db.execute("CREATE INDEX memories_unweighed ON memories (seq) WHERE worth IS NULL")
    db.execute(
        "CREATE INDEX memories_with_scope ON memories (project_id, state, folder, branch, until) "
        "WHERE coalesce(folder, branch, until) IS NOT NULL"
    )
    db.execute("CREATE INDEX memories_with_held_guards ON memories (seq) WHERE held_guards IS NOT NULL")
    # Every row is written, since recovery knows a stray row by its number of columns.
    rows = list(db.query("SELECT seq, text, type, origin, fix, subject, updated_at FROM memories"))
    db.conn.executemany(
        "UPDATE memories SET folder = :folder, branch = :branch, until = :until WHERE seq = :seq",
        map(upgraded, rows),
    )
