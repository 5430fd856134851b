"""Learning from the transcript what no hook saw."""

import json
import os
import sqlite3
import threading
from contextlib import closing
from pathlib import Path
from unittest import mock

import pytest

from recall_core import Event, Prompt, Runtime, SessionEnd, StoreError, journal
from recall_core.apply import flush
from recall_core.base import clock
from recall_core.contexts.worker import WorkerContext
from recall_core.features.capture import transcript_sweep
from recall_core.hosts.transcripts import Transcript
from support.models import Session
from support.sandbox import eventually

RULE = "use pnpm here, not npm"
TESTS = Path(__file__).parents[1]


@pytest.fixture
def session(sandbox):
    return Session(sandbox)


def typed(text, seconds_ago=0):
    row = {"type": "user", "origin": {"kind": "human"}, "promptSource": "typed", "message": {"content": text}}
    return json.dumps(row | {"timestamp": clock.ago(seconds_ago)}) + "\n"


def sweep(session, *rows, reason="compact"):
    with session.transcript.open("a", newline="") as file:
        file.writelines(rows)
    session.record(SessionEnd, reason=reason)
    session.run_jobs()


def read(sandbox, runtime, path):
    messages = Transcript(sandbox.open().runtime(runtime), str(path)).messages(1 << 20)
    return [(message.author, message.text) for message in messages]


@pytest.mark.parametrize("reason", ["turn", "compact", "exit", "system"])
def test_a_message_that_no_hook_saw_is_learned_once(sandbox, session, reason):
    session.say("never use eval")
    rows = typed("never use eval"), typed(RULE)

    sweep(session, *rows, reason=reason)
    sweep(session)
    sweep(Session(sandbox, "a fork"), *rows)

    assert [(each.text, each.origin, each.times_taught) for each in session.memories()] == [
        ("never use eval", "user", 1),
        (RULE, "user", 1),
    ]


def test_a_sweep_that_overtakes_a_prompts_own_entry_does_not_count_it_twice(session, monkeypatch):
    before = clock.now()
    sweep(session, typed(RULE))
    with monkeypatch.context() as patched:
        patched.setattr("support.models.clock", type("Earlier", (), {"now": lambda: before}))
        session.record(Prompt, text=RULE)
    assert [memory.times_taught for memory in session.memories()] == [1]

    session.say(RULE)

    assert [memory.times_taught for memory in session.memories()] == [2]


def test_a_swept_message_does_not_undo_what_was_said_after_it(session):
    session.say(RULE)

    sweep(session, typed("use npm here, not pnpm", seconds_ago=60))

    assert session.states() == [(RULE, "active"), ("use npm here, not pnpm", "proposed")]


def test_swept_messages_supersede_each_other_in_their_order(session):
    sweep(session, typed("use npm here, not pnpm", seconds_ago=60), typed(RULE, seconds_ago=30))

    assert session.states() == [("use npm here, not pnpm", "superseded"), (RULE, "active")]


def test_what_was_typed_during_a_pause_or_long_ago_is_not_swept(session):
    sweep(session, typed("never use var", seconds_ago=100 * 24 * 3600))
    with session.recall.write() as transaction:
        transaction.set_paused(session.project, True)
    unheard = typed("never use eval")
    with session.recall.write() as transaction:
        transaction.set_paused(session.project, False)

    sweep(session, unheard, typed(RULE))

    assert session.states() == [(RULE, "active")]


def test_odd_rows_are_passed_over_and_a_row_still_being_written_is_read_later(session):
    whole = typed(RULE)
    odd = [
        "\ufeff" + typed("never use eval").replace("\n", "\r\n"),
        "\n",
        "[1]\n",
        "{torn\n",
        "[" * 100_000 + "\n",
    ]

    sweep(session, *odd, '{"type": "user", "origin": 7, "message": null}\n', whole[:40])
    assert session.states() == [("never use eval", "active")]
    sweep(session, whole[40:-1])

    assert session.states() == [("never use eval", "active"), (RULE, "active")]


def test_a_transcript_that_is_missing_or_no_file_is_passed_over(session):
    session.record(SessionEnd, reason="exit")
    os.mkfifo(session.transcript)
    session.record(SessionEnd, reason="exit")

    assert session.recall.log.lines() == []


def test_a_permission_prompts_words_count_only_if_the_transcript_confirms_them(sandbox):
    payload = json.loads(
        (TESTS / "claude_code/payloads/PostToolBatch.user-rejected-with-feedback.json").read_text()
    )
    result = {"type": "tool_result", "content": payload["tool_calls"][0]["tool_response"]}
    row = {"type": "user", "timestamp": clock.now(), "message": {"content": [result]}}
    transcript = sandbox.root / "transcript.jsonl"
    payload |= {"cwd": str(sandbox.project), "transcript_path": str(transcript)}

    transcript.write_text(json.dumps(row) + "\n")
    sandbox.send("claude-code", payload)
    assert sandbox.everything() == []
    with transcript.open("a") as file:
        file.write(json.dumps(row | {"userFeedback": "never create notes files in the repo"}) + "\n")
    sandbox.send("claude-code", payload)

    assert [(each["text"], each["state"]) for each in sandbox.everything()] == [
        ("never create notes files in the repo", "active")
    ]


def test_a_transcript_that_the_host_has_yet_to_write_is_waited_for(sandbox, tmp_path, monkeypatch):
    monkeypatch.setattr(transcript_sweep, "BUFFERED_SECONDS", 60)
    runtime = sandbox.open().runtime("claude-code")
    (transcript := tmp_path / "transcript.jsonl").touch()
    happened_at = clock.now()
    threading.Timer(0.1, os.utime, [transcript]).start()

    event = Event(session="", cwd="", transcript=str(transcript))
    transcript_sweep.wait_until_written(event, happened_at, runtime)

    assert clock.from_epoch(transcript.stat().st_mtime) > happened_at


def test_only_what_was_typed_is_the_users_in_a_claude_code_transcript(sandbox):
    messages = read(sandbox, "claude-code", TESTS / "claude_code/transcript.jsonl")

    assert [text for author, text in messages if author != "agent"] == [
        "Run the tests.",
        "No, use uv instead of pip.",
        "never create notes files in the repo",
        "Try again.",
        "And always run ruff first.",
        "Run the slow one.",
        "What does this mean?",
        "Ask a subagent.",
        "Check CI in a minute.",
    ]
    assert ("agent", "[Bash] touch notes.txt") in messages


def test_codex_and_pi_transcripts_are_read(sandbox):
    codex = read(sandbox, "codex", TESTS / "codex/transcript.jsonl")
    pi = read(sandbox, "pi", TESTS / "pi/session.jsonl")

    assert codex[:2] == [("unverified", "go"), ("agent", "[Bash] echo bad; exit 3")]
    assert (pi[:2], pi[-1]) == ([("unverified", RULE), ("agent", "[write] a.txt")], ("agent", "finished"))


@pytest.mark.parametrize(
    ("file", "row", "state"),
    [
        ("work/sess_1/messages.jsonl", {"payload": {"type": "user", "content": RULE}}, "active"),
        (
            "work/sess_1/messages.jsonl",
            {"payload": {"type": "user", "content": RULE, "source": "steer"}},
            "proposed",
        ),
        (
            "cli/sess_1.jsonl",
            {"kind": "Prompt", "data": {"content": [{"kind": "text", "data": RULE}]}},
            "proposed",
        ),
    ],
)
def test_kiros_session_file_is_found_by_its_id_and_swept(sandbox, file, row, state):
    path = sandbox.user / ".kiro/sessions" / file
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(row) + "\n")

    sandbox.send("kiro", {"hook_event_name": "Stop", "session_id": "sess_1", "cwd": str(sandbox.project)})

    assert [(each["text"], each["state"]) for each in sandbox.everything()] == [(RULE, state)]


def test_the_same_words_typed_again_later_count_again(session):
    sweep(session, typed(RULE, seconds_ago=60))
    session.say("use npm here, not pnpm")

    sweep(session, typed(RULE))

    assert session.states() == [(RULE, "active"), ("use npm here, not pnpm", "superseded")]


def test_a_move_of_the_repository_does_not_teach_its_past_again(sandbox, session):
    row = typed(RULE)
    sweep(session, row)
    sandbox.project = sandbox.project.rename(sandbox.project.with_name("moved"))

    sweep(Session(sandbox, "a fork"), row)

    assert [memory.times_taught for memory in session.memories()] == [1]


def test_the_store_can_be_written_while_a_transcript_is_read(sandbox, session, monkeypatch):
    def rows(_runtime, _path):
        with closing(sqlite3.connect(sandbox.open().home.database, timeout=0)) as other:
            other.execute("BEGIN IMMEDIATE")
        return [json.loads(typed(RULE))]

    monkeypatch.setattr(Runtime, "transcript_rows", rows)

    sweep(session)

    assert session.states() == [(RULE, "active")]


DYING_HOST = """
import os, pathlib, signal
from recall_core import Runtime

def transcript_rows(self, path):
    if (fate := pathlib.Path(path + ".dies")).exists():
        fate.unlink()
        os.kill(os.getpid(), signal.SIGKILL)

Runtime.transcript_rows = transcript_rows

@hookimpl
def on_session_end(event):
    with open(event.transcript + ".told", "a") as file:
        file.write("once")
"""


def test_a_reading_that_the_worker_dies_over_is_done_by_the_next_worker(sandbox):
    sandbox.install_plugin("dying", DYING_HOST)
    transcript = sandbox.root / "one.jsonl"
    transcript.write_text(typed(RULE))
    (fate := sandbox.root / "one.jsonl.dies").touch()

    sandbox.hook("SessionEnd", transcript_path=str(transcript), env={"RECALL_LLM": "off"})
    eventually(lambda: not fate.exists() and not sandbox.processes())
    sandbox.recall("flush")

    assert [(each["text"], each["times_taught"]) for each in sandbox.json("list")] == [(RULE, 1)]
    assert (sandbox.root / "one.jsonl.told").read_text() == "once"
    assert journal.pending(sandbox.open().home) == []


def test_a_reading_that_finds_the_store_locked_is_done_again(session):
    locked = mock.patch.object(WorkerContext, "write", side_effect=StoreError("It is locked."))
    with locked, pytest.raises(StoreError):
        sweep(session, typed(RULE))

    flush(session.recall)

    assert session.states() == [(RULE, "active")]
