"""Rounds that each kill one kind of process at a seeded point, and check what must have survived."""

import json
import os
import random
import signal
import sqlite3
import subprocess
from collections import Counter
from contextlib import closing

from recall_core import Selection, journal
from recall_core.apply import flush, lock
from recall_core.base.home import Home
from recall_core.journal import wake
from recall_core.store.recovery import soundness
from support import fated, warm_start
from support.sandbox import BIN, eventually

WORKER = "recall_core.worker"
#: About how many steps each takes in a small store. `swap` is the end of a recovery, which is mostly copying.
STEPS = {
    "hook": 70, "resident": 60, "worker": 400, "import": 165, "migration": 265, "recovery": 900, "swap": 60,
}  # fmt: skip
NEVER = 10**9
MIGRATING = """
import pathlib
from sqlite_utils import Migrations

@hookimpl
def register_migrations():
    migrations = Migrations("growing")
    for name in pathlib.Path({path!r}).read_text().split():
        @migrations(name=name)
        def step(db, name=name):
            db.execute("CREATE TABLE IF NOT EXISTS steps (name TEXT)")
            db.execute("INSERT INTO steps VALUES (?)", [name])
    return migrations
"""


def run_fated(sandbox, *argv, stdin=b"", **variables):
    environ = sandbox.env | {name: str(value) for name, value in variables.items()}
    return warm_start.run([fated.__file__, *argv], sandbox.project, environ, stdin)


def prompt_payload(sandbox, text):
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "one", "cwd": str(sandbox.project)}
    return json.dumps(payload | {"prompt": text}).encode()


def no_worker(sandbox):
    """Within it, entries stay in the journal."""
    return lock(wake.worker_lock(Home(sandbox.home)), 60)


class Killing:
    def __init__(self, sandbox, seed):
        self._sandbox, self._random = sandbox, random.Random(seed)
        self._acknowledged, self._rules_made, self._migrations = set(), 0, []
        self._migrations_file = sandbox.root / "migrations"
        self._migrations_file.touch()
        #: By kind, how many did not finish before their step came.
        self.killed = Counter()
        self.steps, self._tally = dict(STEPS), sandbox.root / "steps"
        sandbox.env["RECALL_LLM"] = "off"
        sandbox.install_plugin("growing", MIGRATING.format(path=str(self._migrations_file)))
        sandbox.recall("store", "use pnpm here, not npm")

    def round(self, kind):
        self.killed[kind] += getattr(self, f"_{kind}")(self._random.randint(1, self.steps[kind]))
        self._check()

    def measure(self, kind):
        """Let one finish, so that later kills are spread over all of its steps."""
        self._tally.write_bytes(b"")
        assert not getattr(self, f"_{kind}")(NEVER)
        self.steps[kind] = self._tally.stat().st_size
        self._check()

    def _rule(self):
        self._rules_made += 1
        return f"From now on use helper{self._rules_made}x for module m{self._rules_made}x"

    def _teach(self):
        self._sandbox.prompt(rule := self._rule())
        self._acknowledged.add(rule)

    def _was_killed(self, step, *argv, **options):
        done = run_fated(self._sandbox, *argv, KILL_AT=step, STEPS_TO=self._tally, **options)
        assert done.returncode in (0, 256 - signal.SIGKILL), done.stderr
        return bool(done.returncode)

    def _hook(self, step):
        payload = prompt_payload(self._sandbox, rule := self._rule())
        if not (was_killed := self._was_killed(step, BIN / "recall-hook", "claude-code", stdin=payload)):
            self._acknowledged.add(rule)
        return was_killed

    def _resident(self, step):
        sandbox, sockets = self._sandbox, self._sandbox.home / "state/hooks"
        argv, earlier = (
            [BIN / "python", "-P", fated.__file__, "recall_core.hook.resident"],
            {*sockets.glob("*")},
        )
        environ = sandbox.env | {"KILL_AT": str(step), "COUNT_FROM": "_accept", "STEPS_TO": str(self._tally)}
        with subprocess.Popen(argv, env=environ, stdin=subprocess.PIPE) as resident:
            eventually(lambda: {*sockets.glob("[!.]*")} - earlier)
            self._teach()
        return bool(resident.returncode)

    def _worker(self, step):
        with no_worker(self._sandbox):
            for _ in range(2):
                self._teach()
        if self._random.random() < 0.3:
            (self._sandbox.home / "state/upkeep").unlink(missing_ok=True)
        return self._was_killed(step, WORKER)

    def _import(self, step):
        rules, file = [self._rule() for _ in range(5)], self._sandbox.root / "rules.json"
        file.write_text(
            json.dumps({"format": "recall", "version": 1, "memories": [{"text": r} for r in rules]})
        )
        was_killed = self._was_killed(step, BIN / "recall", "import", file)
        assert len(self._stored().keys() & rules) in ((0, 5) if was_killed else (5,))
        return was_killed

    def _migration(self, step):
        self._migrations.append(f"step{len(self._migrations)}")
        self._migrations_file.write_text(" ".join(self._migrations))
        if not (was_killed := self._was_killed(step, BIN / "recall", "store", rule := self._rule())):
            self._acknowledged.add(rule)
        else:
            self._sandbox.recall("store", rule := self._rule())
            self._acknowledged.add(rule)
        return was_killed

    def _swap(self, step):
        return self._recovery(step, COUNT_FROM="_set_aside")

    def _recovery(self, step, **options):
        eventually(lambda: not self._sandbox.processes())
        with (self._sandbox.home / "recall.db").open("r+b") as file:
            file.write(os.urandom(16))
        for log in self._sandbox.home.glob("recall.db-wal"):
            assert not log.stat().st_size
        with no_worker(self._sandbox):
            self._teach()
        was_killed = self._was_killed(step, BIN / "recall", "doctor", "--fix", **options)
        self._sandbox.recall("doctor", "--fix")
        return was_killed

    def _stored(self):
        with self._sandbox.open().read() as store:
            memories = store.memories(Selection(state=None))
        assert len({memory.text for memory in memories}) == len(memories)
        return {memory.text: memory for memory in memories}

    def _check(self):
        sandbox, home = self._sandbox, Home(self._sandbox.home)
        assert sandbox.tool(command="npm install", session=os.urandom(4).hex()).decision == "deny"
        flush(sandbox.open())
        stored = self._stored()
        assert self._acknowledged <= stored.keys()
        self._acknowledged = set(stored)
        assert {(memory.state, memory.times_taught) for memory in stored.values()} == {("active", 1)}
        assert not soundness.is_damaged(home.database)
        assert journal.pending(home) + journal.failed(home) == []
        if self._migrations:
            with closing(sqlite3.connect(home.database)) as db:
                assert [name for [name] in db.execute("SELECT name FROM steps")] == self._migrations
