"""The syncs that sessions start."""

import shutil

import pytest

from recall_core import SessionEnd, SessionStart
from recall_sync import running
from recall_sync.settings import SyncSettings
from recall_sync.status import Status
from support.models import ScriptedCommand, Session, found
from support.sandbox import eventually
from support.sync_homes import another_machine, empty_remote, with_remote

RULE = "use pnpm here, not npm"


@pytest.fixture
def remote(sandbox):
    bare = empty_remote(with_remote(sandbox))
    SyncSettings(str(bare)).save(sandbox.home)
    return bare


def happens(sandbox, kind, **fields):
    """Returns what the user is then told."""
    session = Session(sandbox)
    session.record(kind, **fields)
    session.run_jobs()
    return session.notices()


def second_machine(sandbox, remote):
    other = another_machine(sandbox, "other")
    SyncSettings(str(remote)).save(other.home)
    return other


def test_a_session_starts_no_worker_where_sync_is_not_set_up(sandbox):
    sandbox.briefing()
    assert not list(sandbox.home.glob("sessions/*/lane.lock"))
    assert not (sandbox.home / "sync").exists()


def test_what_a_model_finds_just_before_the_exit_is_in_that_sync(sandbox, remote):
    model, wish = ScriptedCommand(sandbox), "I would rather you always kept the changelog short"
    model.finds(found(wish, "Keep the changelog short"))
    model.hold()
    env = model.variables | {"RECALL_LLM": "command"}

    sandbox.prompt(wish, env=env)
    sandbox.hook("SessionEnd", reason="prompt_input_exit", env=env)
    model.release()
    sandbox.recall("flush")
    other = second_machine(sandbox, remote)
    other.briefing()
    other.recall("flush")

    assert "Keep the changelog short" in other.prompt("go on").context


def test_a_slow_remote_does_not_hold_up_learning(sandbox, remote):
    hold, pushes = sandbox.root / "hold", sandbox.root / "pushes"
    (hook := remote / "hooks/pre-receive").write_text(
        f'#!/bin/sh\necho "$SSH_AUTH_SOCK" >> {pushes}\n'
        f"while [ -e {hold} ]; do {shutil.which('sleep')} 0.05; done\n"
    )
    hook.chmod(0o755)
    hold.touch()
    sandbox.remember(RULE)

    sandbox.briefing(env={"SSH_AUTH_SOCK": "first"})
    eventually(pushes.exists)
    sandbox.prompt("never commit to main", "two")
    eventually(lambda: len(sandbox.texts()) == 2)
    hold.unlink()
    sandbox.recall("flush")

    assert set(pushes.read_text().split()) == {"first"}


def test_of_the_sessions_that_end_during_a_sync_one_waits_and_sends_for_all(sandbox, remote):
    with running.only_sync(sandbox.home):
        for session, rule in enumerate((RULE, "never commit to main")):
            sandbox.prompt(rule, str(session))
            sandbox.hook("SessionEnd", str(session), reason="prompt_input_exit")
        eventually(lambda: len(sandbox.texts()) == 2 and not list(sandbox.home.glob("jobs/*")))
        assert sandbox.git("for-each-ref", cwd=remote) == ""
    sandbox.recall("flush")

    sent = sandbox.git("log", "--all", "--patch", cwd=remote)
    assert (RULE in sent, "never commit to main" in sent) == (True, True)


def test_a_turns_end_syncs_only_after_a_change_or_a_long_time(sandbox, remote):
    def syncs(kind, **fields):
        before = Status.load(sandbox.home).tried_at
        happens(sandbox, kind, **fields)
        return Status.load(sandbox.home).tried_at != before

    assert syncs(SessionStart)
    assert not syncs(SessionEnd, reason="turn")
    assert not syncs(SessionStart, reason="subagent")
    sandbox.remember(RULE)
    assert syncs(SessionEnd, reason="turn")
    assert not syncs(SessionEnd, reason="turn")
    status = Status.load(sandbox.home)
    status.tried_at -= 3600
    status.save(sandbox.home)
    assert syncs(SessionEnd, reason="turn")


def test_a_lasting_failure_is_told_once_and_again_only_after_a_recovery(sandbox, remote):
    away = remote.with_name("away")
    for rule in (RULE, "never commit to main"):
        sandbox.remember(rule)
        remote.rename(away)
        told = [happens(sandbox, SessionStart) for _ in range(5)]
        assert [len(lines) for lines in told] == [0, 0, 1, 0, 0]
        assert f"Could not reach {remote}" in told[2][0]
        away.rename(remote)
        assert happens(sandbox, SessionStart) == []
        assert rule in sandbox.git("log", "--all", "--patch", cwd=remote)


def test_a_refusal_at_the_exit_is_told_to_the_next_session(sandbox, remote):
    (hook := remote / "hooks/pre-receive").write_text("#!/bin/sh\necho Protected >&2; exit 1\n")
    hook.chmod(0o755)
    sandbox.remember(RULE)

    assert happens(sandbox, SessionEnd, reason="exit") == []
    [line] = happens(sandbox, SessionStart)

    assert "refused the push" in line
    [check] = [each for each in sandbox.json("doctor", exits=1) if each["subject"] == "sync"]
    assert "Protected" in check["detail"]


def test_a_remote_that_is_made_anew_is_filled_again(sandbox, remote):
    sandbox.remember(RULE)
    happens(sandbox, SessionStart)
    shutil.rmtree(remote)
    empty_remote(sandbox)

    assert happens(sandbox, SessionStart) == []

    assert RULE in sandbox.git("log", "--all", "--patch", cwd=remote)


def test_a_conflict_is_told_once(sandbox, remote):
    other = second_machine(sandbox, remote)
    other.remember("use npm here, not pnpm")
    happens(other, SessionStart)
    sandbox.remember(RULE)

    assert happens(sandbox, SessionEnd, reason="exit") == []
    [line] = happens(sandbox, SessionStart)

    assert "recall review" in line
    assert happens(sandbox, SessionStart) == []


def test_a_purge_from_elsewhere_is_carried_out_in_the_background(sandbox, remote):
    other = second_machine(sandbox, remote)
    memory = sandbox.remember("the launch is codenamed zanzibar").memory
    happens(sandbox, SessionStart)
    happens(other, SessionStart)
    assert b"zanzibar" in other.bytes_on_disk()
    sandbox.recall("delete", "--purge", "--yes", memory.id)
    happens(sandbox, SessionEnd, reason="turn")

    other.hook("SessionEnd", reason="prompt_input_exit")
    other.recall("flush")

    assert b"zanzibar" not in other.bytes_on_disk()
