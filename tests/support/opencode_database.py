"""OpenCode's database, with the columns that Recall reads and rows in the shape that 1.19.5 writes."""

import json
import sqlite3
import time
from contextlib import closing
from itertools import count

SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE session (id, parent_id, directory, permission, time_updated);
    CREATE TABLE message (id, session_id, time_created, data);
    CREATE TABLE part (id, message_id, session_id, time_created, data);
    CREATE TABLE credential (value);
"""
HEADLESS = '[{"permission":"question","pattern":"*","action":"deny"}]'


class Database:
    """What is said and run goes into the session that was begun last."""

    def __init__(self, sandbox):
        self.path = sandbox.user / ".local/share/opencode/opencode.db"
        self._folder, self._clock = str(sandbox.project), count(int(time.time() - 3600) * 1000, 1000)
        self.path.parent.mkdir(parents=True)
        with closing(sqlite3.connect(self.path)) as db:
            db.executescript(SCHEMA)

    def execute(self, sql, *values):
        with closing(sqlite3.connect(self.path)) as db, db:
            db.execute("PRAGMA synchronous = OFF")
            db.execute(sql, values)

    def begin(self, session, parent=None, permission=None):
        self._session = session
        self.execute("INSERT INTO session VALUES (?, ?, ?, ?, 0)", session, parent, self._folder, permission)
        return f"{self.path}/{session}"

    def add(self, role, part, **fields):
        now = next(self._clock)
        message = {"role": role, "time": {"created": now}, "path": {"cwd": self._folder}} | fields
        self.execute("INSERT INTO message VALUES (?1, ?2, ?1, ?3)", now, self._session, json.dumps(message))
        self.execute("INSERT INTO part VALUES (?1, ?1, ?2, ?1, ?3)", now, self._session, json.dumps(part))
        self.execute("UPDATE session SET time_updated = ? WHERE id = ?", now, self._session)

    def say(self, role, text, **fields):
        self.add(role, {"type": "text", "text": text} | fields)

    def run(self, command, output, exit_code):
        state = {"status": "completed", "input": {"command": command}, "output": output}
        state["metadata"] = {"exit": exit_code}
        self.add("assistant", {"type": "tool", "tool": "bash", "callID": command, "state": state})
