"""OpenCode's past sessions, for `recall learn` and the history."""

import pytest

from recall_core import Message, Payload
from recall_core.base.turns import SEND_BACK_OPENING
from recall_opencode.runtime import OpenCode
from support.opencode_database import HEADLESS, Database

RUNTIME = OpenCode()


def read(path):
    rows = map(Payload, RUNTIME.transcript_rows(path))
    parts = [part for row in rows for part in RUNTIME.read_session(path, row)]
    return [
        (part.author, part.text) if isinstance(part, Message) else (part.call.command, part.status)
        for part in parts
    ]


def test_learn_takes_only_what_a_person_may_have_typed(sandbox):
    database = Database(sandbox)
    database.begin("ses_terminal")
    database.say(
        "user", "never use pip. use pnpm, not npm", metadata={"recall": {"typed": "use pnpm, not npm"}}
    )
    database.say("user", "never commit to main")
    database.say("user", "always use tabs", synthetic=True)
    database.say("user", f"{SEND_BACK_OPENING}\nAlways run the linter.")
    database.begin("ses_child", parent="ses_terminal")
    database.say("user", "always use yarn")
    database.begin("ses_headless", permission=HEADLESS)
    database.say("user", "always use bun")
    before = sandbox.files()

    sandbox.recall("learn", env={"RECALL_LLM": "off"})

    origins = {each["text"]: each["origin"] for each in sandbox.everything()}
    assert origins == {"use pnpm, not npm": "user", "never commit to main": "agent"}
    assert sandbox.files() == before
    listed = [RUNTIME.session_id(path) for path, _ in RUNTIME.list_sessions(sandbox.env)]
    assert listed == ["ses_terminal", "ses_headless"]
    assert RUNTIME.subagent_transcripts(f"{database.path}/ses_terminal") == [f"{database.path}/ses_child"]


def test_what_is_unfinished_damaged_or_a_summary_is_left_out(sandbox):
    database = Database(sandbox)
    path = database.begin("ses_one")
    database.say("user", "damaged")
    database.execute("UPDATE part SET data = '[1'")
    database.add("assistant", {"type": "text", "text": "a summary"}, summary=True)
    database.add("user", {"type": "text", "text": "go"}, summary={"diffs": []}, time={"created": "soon"})
    database.add("assistant", {"type": "reasoning", "text": "a thought"})
    database.say("assistant", "whole", time={"start": 1, "end": 2})
    database.say("assistant", "half a sen", time={"start": 3})
    for status in ("pending", "running", "error"):
        state = {"status": status, "input": {"command": status}}
        database.add("assistant", {"type": "tool", "tool": "bash", "state": state})

    assert read(path) == [("unverified", "go"), ("agent", "whole"), ("running", None), ("error", "failed")]


def test_a_sessions_version_follows_it_until_it_is_deleted(sandbox):
    assert list(RUNTIME.list_sessions(sandbox.env)) == []
    database = Database(sandbox)
    path = database.begin("ses_one")
    empty = RUNTIME.transcript_version(path)

    database.say("user", "hello")

    assert RUNTIME.transcript_version(path) > empty
    database.execute("DELETE FROM session")
    with pytest.raises(FileNotFoundError):
        RUNTIME.transcript_version(path)
