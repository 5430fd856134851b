"""What the index takes from each host's transcripts, and that it takes each thing once."""

import json
import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from recall_core.base.turns import SEND_BACK_OPENING
from recall_history import database, switch
from recall_history.indexing import readers, reading
from support.past_sessions import CFG_ERROR, PastSession, entries, found, index, sessions, steps, texts

TESTS = Path(__file__).parents[1]
TOKEN = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5"
NODE_OUTPUT = (
    f"node:internal/modules/cjs/loader:1386\n  throw err;\n  ^\n\n{CFG_ERROR}\nRequire stack:\n- /app/a.js\n"
)


def place(sandbox, recording, where):
    path = sandbox.user / where
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text((TESTS / recording).read_text().replace("/home/dev/project", str(sandbox.project)))
    return path


def test_words_commands_errors_and_changes_are_kept_and_found(sandbox):
    past = PastSession(sandbox).user("start the app").ran("node app.js", NODE_OUTPUT, 1)
    past.call("Write", file_path=str(sandbox.project / "src/cfg.js"), content="file content").result("ok")
    past.call("Edit", file_path="/etc/other.js").result("<tool_use_error>No match</tool_use_error>", True)
    past.call("Read", file_path="README.md").result("read output").ran("ls", "listing output")
    past.ran("pytest | tail", "FAILED test_a.py::test_b - KeyError: 'user'\n1 failed")
    past.ran("cat gone.txt", "cat: gone.txt: No such file or directory", 1).ran("grep x a.txt", "", 1)
    past.row(
        "assistant",
        [{"type": "thinking", "thinking": "private"}, {"type": "text", "text": "[Note] done\nall"}],
    )

    index(sandbox)

    assert steps(sandbox) == [
        ("user", "start the app"),
        ("command", "node app.js", "exit 1", CFG_ERROR),
        ("change", "src/cfg.js"),
        ("command", "ls", "ok"),
        ("command", "pytest | tail", "failed", "FAILED test_a.py::test_b - KeyError: 'user'"),
        ("command", "cat gone.txt", "exit 1", "cat: gone.txt: No such file or directory"),
        ("command", "grep x a.txt", "exit 1"),
        ("agent", "[Note] done\nall"),
    ]
    assert found(sandbox, "Cannot find module './cfg.js'") == [past.id]
    assert (sandbox.home / switch.FILE_NAME).stat().st_mode & 0o777 == 0o600


def test_nothing_that_recall_or_the_host_injected_is_kept(sandbox):
    past = PastSession(sandbox).user(
        "<recall-notes>\n- a rule\n</recall-notes>hello<system-reminder>x</system-reminder>"
    )
    past.user(f"{SEND_BACK_OPENING}\nRun the tests.").user("<ide_selection>code</ide_selection>")
    past.row("user", "Summary: a rule", isCompactSummary=True).row(
        "assistant", "API Error", isApiErrorMessage=True
    )
    past.call("Bash", command="npm i").result(
        "Recall stopped `npm i`, because of the rule: no such file", True
    )
    past.call("mcp__recall__search_history", query="cfg").result(CFG_ERROR)
    past.ran("recall history search cfg | head", CFG_ERROR)
    past.ran("make", "<recall-notes>\n- error: cannot do that before\n</recall-notes>", 2)
    PastSession(sandbox, sandbox.home / "state/model").user("Classify this prompt.")

    index(sandbox)

    assert steps(sandbox) == [
        ("user", "hello"),
        ("command", "npm i", "interrupted"),
        ("command", "recall history search cfg | head", "ok"),
        ("command", "make", "exit 2"),
    ]


def test_a_pasted_error_and_a_slash_command_are_the_users_words(sandbox):
    past = PastSession(sandbox).user(
        "<command-message>fix</command-message>\n<command-name>/fix</command-name>\n"
        "<command-args>the login</command-args>"
    )
    past.user(f'<pasted_content id="b8">\n{CFG_ERROR}\n{TOKEN}\n</pasted_content id="b8">\nWhy?')
    past.user("<local-command-stdout>output</local-command-stdout>")

    index(sandbox)

    assert texts(sandbox) == ["/fix the login", f"{CFG_ERROR}\n[redacted]\n\nWhy?"]


def test_credentials_are_redacted_even_where_a_text_is_cut(sandbox):
    past = PastSession(sandbox).user(f"my token is {TOKEN}").agent("word " * 6550 + TOKEN + " word" * 9000)
    past.ran("mc alias set s3 https://s3.example.com admin Summer24x", "error: Summer24x was refused", 1)
    past.ran("echo plainword > .env").ran("make", "error: " + "and " * 70 + TOKEN, 1)

    index(sandbox)

    kept = " ".join(entry.searched for entry in entries(sandbox))
    assert [secret for secret in (TOKEN[:10], TOKEN[-10:], "Summer24x", "plainword") if secret in kept] == []
    assert "error: [redacted] was refused" in kept


def test_claude_codes_recording(sandbox):
    place(sandbox, "claude_code/transcript.jsonl", ".claude/projects/any/one.jsonl")

    index(sandbox)

    assert steps(sandbox)[:7] == [
        ("user", "Run the tests."),
        ("command", "python3 -m nosuchmodule", "exit 1", "/usr/bin/python3: No module named nosuchmodule"),
        ("agent", "ok"),
        ("user", "No, use uv instead of pip."),
        ("command", "touch notes.txt", "interrupted"),
        ("user", "never create notes files in the repo"),
        ("agent", "ok"),
    ]
    assert not any(word in " ".join(texts(sandbox)) for word in ("Rule:", "Summary", "<", "Never guess"))


def test_pis_recording(sandbox):
    place(sandbox, "pi/session.jsonl", ".pi/agent/sessions/any/one.jsonl")

    index(sandbox)

    assert steps(sandbox)[:5] == [
        ("user", "use pnpm here, not npm"),
        ("change", "a.txt"),
        ("change", "a.txt"),
        ("command", "sleep 5", "failed", "Command timed out after 1 seconds"),
        ("command", "nosuchcmd --version", "exit 127", "/bin/bash: line 1: nosuchcmd: command not found"),
    ]


def test_a_headless_codex_session_counts_and_may_be_archived(sandbox):
    path = place(sandbox, "codex/transcript.jsonl", ".codex/sessions/2026/one.jsonl")
    changes = {str(sandbox.project / "a.py"): {"type": "update", "move_path": str(sandbox.project / "b.py")}}
    item = {"type": "FileChange", "id": "f", "status": "completed", "changes": changes}
    path.write_text(
        path.read_text() + json.dumps({"payload": {"type": "item_completed", "item": item}}) + "\n"
    )
    index(sandbox)

    path.parent.parent.rename(sandbox.user / ".codex/archived_sessions")
    index(sandbox)

    command = ("command", "echo bad; exit 3", "exit 3")
    assert steps(sandbox) == [("user", "go"), command, ("change", "a.py"), ("change", "b.py")]


@pytest.mark.parametrize(
    ("recording", "where", "description"),
    [("v2", "cli/k1.jsonl", "k1.json"), ("v3", "any/k1/messages.jsonl", "session.json")],
)
def test_kiros_two_formats(sandbox, recording, where, description):
    path = place(sandbox, f"kiro/{recording}.jsonl", f".kiro/sessions/{where}")
    path.with_name(description).write_text(json.dumps({"cwd": str(sandbox.project)}))

    index(sandbox)

    assert steps(sandbox) == [
        ("user", "start the app"),
        ("command", "node app.js", "exit 1", CFG_ERROR),
        ("change", "cfg.js"),
        ("agent", "I added it."),
    ]
    assert [(each.id, str(each.ended.date())) for each in sessions(sandbox)] == [("k1", "2026-12-25")]


def test_an_adapter_written_for_the_first_release_has_its_conversations_indexed(sandbox):
    source = """
        import glob, os

        class Old(Runtime):
            name = title = "old"
            def decode(self, call): return []
            def encode(self, call, reply): return Response()
            def list_transcripts(self, environ):
                paths = glob.glob(environ["HOME"] + "/../work/*/chat.jsonl")
                return [(path, os.path.dirname(path)) for path in paths]
            def read_transcript(self, path, rows):
                return [Message(text=row["text"], author=row["by"]) for row in rows]

        @hookimpl
        def register_runtime(): return Old()
    """
    sandbox.install_plugin("old", source)
    rows = [
        {"by": "person", "text": "hello"},
        {"bad": 1},
        {"by": "agent", "text": "[sh] wandb login Summer24x"},
    ]
    for folder in (sandbox.project, sandbox.repository("other")):
        (folder / "chat.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))

    answer = sandbox.json("history", "index")

    assert texts(sandbox) == ["hello", "[sh] wandb login [redacted]"] * 2
    assert len({each.project for each in sessions(sandbox)}) == 2
    assert answer["skipped"] == {"had rows on which old failed": 2}


def test_a_subagents_calls_are_its_sessions_and_its_words_are_not(sandbox):
    past, helper = PastSession(sandbox).user("ask a helper"), PastSession(sandbox)
    helper.path = past.path.with_suffix("") / "subagents/agent-1.jsonl"
    helper.path.parent.mkdir(parents=True)
    helper.user("a model's prompt").ran("make").agent("a report")

    index(sandbox)

    assert (texts(sandbox), [each.id for each in sessions(sandbox)]) == (["ask a helper", "make"], [past.id])


def test_a_fork_has_only_what_is_new_in_it(sandbox):
    original, fork = PastSession(sandbox).user("choose a database").ran("make"), PastSession(sandbox)
    shutil.copy(original.path, fork.path)
    os.utime(original.path, (1e9, 1e9))
    fork.agent("SQLite it is")

    index(sandbox)

    assert (found(sandbox, "database"), found(sandbox, "SQLite")) == ([original.id], [fork.id])


def test_a_result_may_come_in_a_later_reading(sandbox):
    past = PastSession(sandbox).user("go").call("Bash", command="node app.js")
    index(sandbox)
    assert steps(sandbox)[1:] == [("command", "node app.js")]

    past.result(f"Exit code 1\n{NODE_OUTPUT}", True).call("Bash", command="ls")
    index(sandbox)
    past.result("a.js")
    index(sandbox)

    assert steps(sandbox)[1:] == [("command", "node app.js", "exit 1", CFG_ERROR), ("command", "ls", "ok")]
    assert found(sandbox, "cfg.js") == [past.id]


def test_only_what_is_new_is_read(sandbox, monkeypatch):
    past, lines, read_row = PastSession(sandbox).user("one").agent("two"), [], reading.read_session_row
    index(sandbox)
    monkeypatch.setattr(
        reading, "read_session_row", lambda *given: lines.append(given[2]) or read_row(*given)
    )

    index(sandbox)
    past.user("three")
    index(sandbox)

    assert lines == past.path.read_bytes().splitlines(keepends=True)[2:]


@pytest.mark.parametrize("seed", range(2))
def test_whatever_happens_to_a_transcript_each_message_is_kept_once(sandbox, monkeypatch, seed):
    monkeypatch.setattr(reading, "BATCH_BYTES", 500)
    monkeypatch.setattr("recall_core.hosts.transcript_file.SAMPLE_BYTES", 300)
    chance, past, lines, expected = random.Random(seed), PastSession(sandbox), [], set()

    def new_line():
        past.path.unlink(missing_ok=True)
        return past.user(f"message {chance.randrange(10**8):08}").path.read_bytes()

    for turn in range(25):
        past.path = past.path.with_suffix(".draft")
        change = chance.choice(["grow", "grow", "cut", "drop start", "same size", "rewrite"])
        if change == "cut":
            lines = lines[: len(lines) // 2]
        elif change == "same size" and lines:
            lines[len(lines) // 2] = new_line()
        else:
            kept = {"drop start": lines[1:], "rewrite": [new_line(), *lines]}.get(change, lines)
            lines = [*kept, new_line(), new_line()]
        half = new_line()[:60] if change == "grow" else b""
        past.path = past.path.with_suffix(".jsonl")
        past.path.write_bytes(b"".join(lines) + half)
        os.utime(past.path, (1e9 + turn, 1e9 + turn))
        expected |= {json.loads(line)["message"]["content"] for line in lines}
        index(sandbox)
    past.path.unlink()
    index(sandbox)

    assert sorted(texts(sandbox)) == sorted(expected)


def test_a_row_that_is_half_written_is_read_once_it_is_whole(sandbox):
    past = PastSession(sandbox).user("one").agent("two")
    whole = past.path.read_bytes()

    for length, expected in ((-20, ["one"]), (-1, ["one", "two"]), (None, ["one", "two"])):
        past.path.write_bytes(whole[:length])
        index(sandbox)
        assert texts(sandbox) == expected


def test_bad_rows_and_files_cost_only_themselves(sandbox, monkeypatch):
    monkeypatch.setattr(reading, "MAX_ROW_BYTES", 2000)
    past = PastSession(sandbox).user("one \ud83d\0").agent("long " * 2000)
    past.path.write_bytes(past.path.read_bytes() + b"\xff\xfe\n[1]\n" + b"[" * 1500 + b"\n")
    for past.at in ("yesterday", "0001-01-01T00:00:00Z", "9999-12-31T23:59:59.999999Z"):
        past.agent(f"said at {past.at}")
    os.mkfifo(past.path.with_name("pipe.jsonl"))

    index(sandbox)

    assert [text.split()[0] for text in texts(sandbox)] == ["one", "said", "said", "said"]


def test_an_index_that_was_cut_short_goes_on_and_two_may_run_at_once(sandbox, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_BYTES", 1000)
    past, add, calls = PastSession(sandbox), database.add, iter(range(3))
    for number in range(60):
        past.user(f"prompt {number}").ran(f"make part{'x' * number}")

    def add_until_killed(*given):
        add(*given)
        if next(calls, None) is None:
            raise KeyboardInterrupt

    monkeypatch.setattr(database, "add", add_until_killed)
    with pytest.raises(KeyboardInterrupt):
        index(sandbox)
    monkeypatch.setattr(database, "add", add)
    assert 0 < len(texts(sandbox)) < 120
    with ThreadPoolExecutor() as pool:
        list(pool.map(index, [sandbox] * 3))

    assert len(texts(sandbox)) == 120
    assert texts(sandbox)[::2] == [f"prompt {number}" for number in range(60)]


@pytest.mark.parametrize("has_python", [True, False])
def test_a_large_index_is_read_in_other_processes_or_else_here(sandbox, monkeypatch, has_python):
    for number in range(5):
        PastSession(sandbox).user(f"prompt {number}").ran("node app.js", NODE_OUTPUT, 1)
    read_here = []
    monkeypatch.setattr(readers, "READ_HERE_BYTES", 0)
    monkeypatch.setattr(
        readers, "read_batch", lambda *given: read_here.append(1) or reading.read_batch(*given)
    )
    if not has_python:
        monkeypatch.setattr("sys.executable", "/bin/false")

    index(sandbox)

    assert steps(sandbox)[1::2] == [("command", "node app.js", "exit 1", CFG_ERROR)] * 5
    assert len(read_here) == (0 if has_python else 5)
