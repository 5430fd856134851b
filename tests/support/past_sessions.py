"""Transcripts as Claude Code writes them, and the history that is made of them, in this process."""

import json
import uuid
from datetime import UTC, datetime

from recall_history import database, search, switch
from recall_history.indexing.runs import index_all

CFG_ERROR = "Error: Cannot find module './cfg.js'"


class PastSession:
    """Each method appends rows, dated now unless `at` is set."""

    def __init__(self, sandbox, folder=None, at=None):
        self.sandbox, self.folder, self.at, self.id = (
            sandbox,
            folder or sandbox.project,
            at,
            str(uuid.uuid4()),
        )
        self.path = sandbox.user / ".claude/projects/any" / f"{self.id}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def row(self, kind, content, **fields):
        common = {"cwd": str(self.folder), "timestamp": self.at or datetime.now(UTC).isoformat()}
        with self.path.open("a") as file:
            file.write(json.dumps({"type": kind, "message": {"content": content}} | common | fields) + "\n")
        return self

    def user(self, text):
        return self.row("user", text, origin={"kind": "human"})

    def agent(self, text):
        return self.row("assistant", [{"type": "text", "text": text}])

    def call(self, name, **arguments):
        self._call_id = uuid.uuid4().hex
        return self.row(
            "assistant", [{"type": "tool_use", "id": self._call_id, "name": name, "input": arguments}]
        )

    def result(self, output, is_error=False):
        block = {"type": "tool_result", "tool_use_id": self._call_id, "content": output, "is_error": is_error}
        return self.row("user", [block], toolUseResult={"stdout": output})

    def ran(self, command, output="", code=0):
        return self.call("Bash", command=command).result(
            f"Exit code {code}\n{output}" if code else output, bool(code)
        )

    def ends_turn(self, **options):
        """Send the real hook its Stop, and wait for the worker."""
        self.sandbox.hook("Stop", self.id, cwd=self.folder, transcript_path=str(self.path), **options)
        self.sandbox.recall("flush")
        return self


def index(sandbox, **variables):
    with database.opened(sandbox.home / switch.FILE_NAME, write=True) as db:
        return index_all(sandbox.open(**variables), db)[0]


def sessions(sandbox):
    with database.opened(sandbox.home / switch.FILE_NAME) as db:
        return search.recent(db, search.Filters())


def entries(sandbox):
    """Every entry, those of the oldest session first."""
    with database.opened(sandbox.home / switch.FILE_NAME) as db:
        found = reversed(search.recent(db, search.Filters()))
        return [entry for session in found for entry in search.entries_around(db, session, 0, 0, 10**9)]


def texts(sandbox):
    return [entry.text for entry in entries(sandbox)]


def steps(sandbox):
    return [
        tuple(filter(None, (each.kind, each.text, each.outcome, each.error))) for each in entries(sandbox)
    ]


def found(sandbox, query):
    with database.opened(sandbox.home / switch.FILE_NAME) as db:
        return [hit.session.id for hit in search.search(db, query, search.Filters(), 10)]


def bytes_in_home(sandbox):
    return b"\0".join(path.read_bytes() for path in sandbox.home.rglob("*") if path.is_file()).lower()
