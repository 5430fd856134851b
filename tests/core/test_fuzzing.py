"""No damaged input makes a parser raise anything but `RecallError`, hang, or let a credential through.

For a long run: FUZZ_TIMES=50 FUZZ_SEED=1 .venv/bin/pytest tests/core/test_fuzzing.py
"""

import json
import os
import random
import re
import signal
import sqlite3
import traceback
from contextlib import closing, suppress
from pathlib import Path

import pytest
import tomlkit

from recall_core import Payload, RecallError
from recall_core.base.guard import guard_from
from recall_core.features.guards.plain import compile_rule
from recall_core.redaction import redact, redact_data
from support import fake_credentials, mutation, parsers
from support.actions import DATA, projects_in
from support.mutation import TELLTALE, as_bytes, as_json, of_data, of_text, planted
from support.opencode_database import Database
from support.parsers import HOSTS

TESTS = Path(__file__).parents[1]
TIMES, SEED = int(os.environ.get("FUZZ_TIMES", 1)), os.environ.get("FUZZ_SEED", "0")
#: Of the processor's time, so that a busy machine does not count. It only ends a case that has failed.
HANG_SECONDS = 10

PROJECTS = projects_in("actions.json") + projects_in("actions_plain.json")
RULES = [rule["text"] for project in PROJECTS for rule in project["rules"]]
LINES = [line for each in PROJECTS for call in each["actions"] if (line := call["input"].get("command"))]
# The host's names for a session and its files. They are kept exactly, and so are not redacted.
NAMES = {"cwd", "session_id", "sessionId", "agent_id", "transcript_path", "sessionFile", "model"}
NAMES |= {"agentId", "parent_agent_id", "transcriptPath"}  # Copilot's
INNER_NAMES = {"sessionID", "parentID", "directory"}  # OpenCode's, which are not at the top


class Hang(BaseException):
    pass


def _give_up(*_):
    raise Hang


def fuzz(case, count):
    """`case` takes a generator of random numbers, and may return what would be stored or shown."""
    faults, accepted = {}, 0
    signal.signal(signal.SIGVTALRM, _give_up)
    for number in range(count):
        signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
        try:
            kept = case(random.Random(f"{SEED} {number}")) or ""
            at = kept.find(TELLTALE)
            assert at < 0, f"leaked: {kept[max(0, at - 100) : at]!a}"
            accepted += 1
        except RecallError:
            pass
        except (Exception, Hang) as error:  # noqa: BLE001 - one example of each fault is reported below
            frames = traceback.extract_tb(error.__traceback__)
            places = [
                f"{Path(each.filename).name}:{each.lineno}" for each in frames if "/src/" in each.filename
            ]
            kind = (type(error), *places[-1:], "" if places else str(error)[:50])
            faults.setdefault(kind, f"case {number}, {' '.join(places[-4:])}: {ascii(error)[:300]}")
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    assert not faults, "\n".join(faults.values())
    assert accepted > count / 10, "nearly every case was refused, so little was tried"


def folder_of(host):
    return TESTS / host.replace("-", "_")


def rows_in(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.fixture
def recall(sandbox, monkeypatch):
    monkeypatch.chdir(sandbox.project)
    sandbox.remember("use pnpm here, not npm")
    return sandbox.open(RECALL_LLM="off")


@pytest.mark.parametrize("host", HOSTS)
def test_payloads(sandbox, recall, host):
    texts = [path.read_text(encoding="utf-8") for path in sorted(folder_of(host).glob("payloads/*.json"))]
    samples = [json.loads(re.sub("/home/dev/(project|shop)", str(sandbox.project), text)) for text in texts]

    def case(rng):
        payload = of_data(rng, rng.choice(samples))
        if isinstance(payload, dict) and rng.random() < 0.5:
            payload |= planted(
                rng, {name: payload[name] for name in sorted(payload.keys() - NAMES)}, INNER_NAMES
            )
        parsers.run_hook(recall, host, as_json(rng, payload))

    fuzz(case, 200 * TIMES)

    assert TELLTALE.encode() not in sandbox.bytes_on_disk()
    sandbox.recall("flush", env={"RECALL_LLM": "off"})
    assert TELLTALE.encode() not in sandbox.bytes_on_disk()
    assert not list(sandbox.home.glob("journal/failed/*"))


KIRO_ROWS = [
    {"timestamp": "2026-01-01T10:00:00Z", "payload": {"type": "user", "content": "never use npm"}},
    {"payload": {"type": "tool_call", "toolName": "shell", "args": {"command": "npm i"}}},
    {"kind": "Prompt", "data": {"content": [{"kind": "text", "data": "never use npm"}]}},
]


@pytest.mark.parametrize("host", [host for host in HOSTS if host != "opencode"])
def test_transcripts(sandbox, recall, host):
    rows = [row for path in folder_of(host).glob("*.jsonl") for row in rows_in(path)] or KIRO_ROWS
    file = sandbox.root / "transcript.jsonl"

    def case(rng):
        start = rng.randrange(len(rows))
        lines = [json.dumps(of_data(rng, row)) for row in rows[start : start + 3]]
        lines[0] = of_text(rng, lines[0]) if rng.random() < 0.2 else lines[0]
        file.write_bytes(as_bytes(rng, "\n".join(lines)))
        assert all(isinstance(each.text, str) for each in parsers.read_transcript(recall, host, file))

    fuzz(case, 200 * TIMES)


def test_sessions_in_a_database(sandbox, recall):
    database, runtime = Database(sandbox), recall.runtime("opencode")
    path = database.begin("ses_1")
    database.say("user", "never use npm", metadata={"recall": {"typed": "never use npm"}})
    database.run("npm i", "Error: no", 1)
    database.say("assistant", "It fails.", time={"start": 1, "end": 2})
    with closing(sqlite3.connect(database.path, isolation_level=None)) as db:
        db.execute("PRAGMA synchronous = off")
        rows = [
            (name, *row) for name in ("message", "part") for row in db.execute(f"SELECT id, data FROM {name}")
        ]

        def case(rng):
            table, key, data = rng.choice(rows)
            update = f"UPDATE {table} SET data = CAST(? AS TEXT) WHERE id = ?"
            db.execute(update, [as_json(rng, of_data(rng, json.loads(data))), key])
            # `Transcript` would take any error of the adapter's for a session that is gone.
            found = list(runtime.read_transcript(path, map(Payload, runtime.transcript_rows(path))))
            db.execute(update, [data, key])
            assert len(found) >= 2
            assert all(isinstance(each.text, str) for each in found)

        fuzz(case, 100 * TIMES)


def test_exports(sandbox, recall):
    sandbox.recall("checkpoint", "save", "--completed", "the parser", "--remaining", "its tests")
    sandbox.recall("store", "use yarn here, not pnpm")
    ours = json.loads(sandbox.recall("export").stdout)
    theirs = json.loads((DATA / "claude-recall/export-migrate-all.json").read_bytes())
    file = sandbox.root / "export.json"

    def case(rng):
        sample = rng.choice([ours, theirs | {"memories": rng.sample(theirs["memories"], 2)}])
        data = of_data(rng, sample)
        file.write_bytes(as_json(rng, planted(rng, data) if rng.random() < 0.4 else data))
        return parsers.try_import(recall, file)

    fuzz(case, 200 * TIMES)


def test_databases(sandbox, recall):
    file, original = sandbox.root / "theirs.db", (DATA / "claude-recall/claude-recall.db").read_bytes()
    file.write_bytes(original)
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.executescript("PRAGMA journal_mode = off; DELETE FROM memories WHERE rowid % 12; VACUUM")
        columns = [row[1] for row in database.execute("PRAGMA table_info(memories)")]
    small = file.read_bytes()

    def case(rng):
        file.write_bytes(small)
        with closing(sqlite3.connect(file, isolation_level=None)) as database:
            database.executescript("PRAGMA journal_mode = off; PRAGMA synchronous = off")
            value = rng.choice([*mutation.VALUES, *mutation.FRAGMENTS, b"\xff\0"])
            try:
                database.execute(f"UPDATE OR IGNORE memories SET {rng.choice(columns)} = ?", [value])
                content = bytearray(file.read_bytes())
            except (sqlite3.Error, OverflowError, UnicodeError):  # SQLite cannot hold it: damage the bytes
                content = bytearray(small)
                for _ in range(40):
                    content[rng.randrange(16, len(content))] = rng.randrange(256)
        file.write_bytes(content)
        return parsers.try_import(recall, file)

    fuzz(case, 50 * TIMES)


def test_rule_files(sandbox, recall):
    lines = (DATA / "rule-file.md").read_text(encoding="utf-8").splitlines(keepends=True)

    def case(rng):
        start, file = rng.randrange(len(lines)), sandbox.root / rng.choice(("rules.md", "rules.txt"))
        file.write_bytes(as_bytes(rng, planted(rng, of_text(rng, "".join(lines[start : start + 8])))))
        return parsers.try_import(recall, file)

    fuzz(case, 200 * TIMES)


def test_shell_lines_and_edits():
    def case(rng):
        line = rng.choice((" && ", " | ", "\n")).join(rng.sample(LINES, rng.randint(1, 2)))
        parsers.match_line(of_text(rng, line))
        parsers.match_edit(of_text(rng, "src/data/raw/app.ts"), of_text(rng, "console.log(user)\n"))

    fuzz(case, 200 * TIMES)


def test_guards_as_data():
    by_project = json.loads((DATA / "action_guards.json").read_bytes())
    guards = [guard for rules in by_project.values() for each in rules.values() for guard in each]

    def case(rng):
        guard = guard_from(of_data(rng, rng.choice(guards)))
        parsers.match_line(rng.choice(LINES), [guard])
        parsers.match_edit("src/app.ts", "console.log(user)", [guard])

    fuzz(case, 200 * TIMES)


def test_plain_rules():
    def case(rng):
        parsers.match_line(rng.choice(LINES), compile_rule(of_text(rng, rng.choice(RULES))))

    fuzz(case, 200 * TIMES)


def test_queries(recall):
    with recall.read() as store:

        def case(rng):
            try:
                parsers.search(store, of_text(rng, rng.choice(RULES + LINES)))
            except RecallError as error:
                raise AssertionError(f"no query is a syntax error: {error}") from error

        fuzz(case, 200 * TIMES)


def test_redaction():
    samples = [each["text"] for each in fake_credentials.cases(0)]

    def case(rng):
        text = planted(rng, of_text(rng, rng.choice(samples)))
        return (
            redact(text)
            + repr(redact_data(of_data(rng, {"env": [{"name": "A", "value": "b"}]})))
            + repr(redact_data({"arguments": [text], text: None}))
        )

    fuzz(case, 200 * TIMES)


@pytest.mark.parametrize("piece", ["~", "[", "[a](", "<!--", "\r", " "])
def test_a_long_run_does_not_hang_a_parser(sandbox, recall, piece):
    """Each of these once took minutes. `benchmarks.growth` measures many more."""
    file, run = sandbox.root / "rules.txt", piece * (200_000 // len(piece))

    def case(_):
        parsers.match_line("cat <<E" + "\n" * 15_000 + "x")
        for text in (f"[{run} x", f"-{run} x", f"never {run} x"):
            file.write_text(text)
            with suppress(RecallError):
                parsers.try_import(recall, file)

    fuzz(case, 1)


@pytest.mark.parametrize("host", HOSTS)
def test_config_files(sandbox, recall, host):
    sandbox.recall(host, "setup", "--global")
    changes = parsers.config_files(recall, host)
    wired = {change: change.read(change.path) for change in changes}
    others = [json.loads(path.read_bytes()) for path in sorted(TESTS.glob("kiro/agents/*.json"))]

    def case(rng):
        change = rng.choice(changes)
        data = of_data(rng, rng.choice([{}, *others]) | (wired[change] if rng.random() < 0.8 else {"a": 1}))
        if change.path.suffix == ".json":
            return parsers.edit_config(recall, change, as_json(rng, data))
        try:
            text = tomlkit.dumps(data)
        except (TypeError, ValueError):  # TOML has no null
            text = tomlkit.dumps(wired[change])
        return parsers.edit_config(recall, change, as_bytes(rng, rng.choice([text, of_text(rng, text)])))

    fuzz(case, 50 * TIMES)
