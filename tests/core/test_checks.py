"""`requires` and `finish` guards in the hook, with a real checkout, and the check of the working tree."""

import json
import os
import shutil

import pytest

from recall_core import Reply
from support.agent import Agent
from support.guards import TESTED_COMMIT, command, guarded_rule

TYPECHECK = {"kind": "finish", "paths": "*.ts", "needs": command("tsc")}


@pytest.fixture
def checkout(sandbox):
    files = {"a.ts": "a\n", "old.ts": "console.log(1)\n", "dist/app.js": "b\n", ".gitignore": "*.tmp\n"}
    for name, text in files.items():
        (sandbox.project / name).parent.mkdir(exist_ok=True)
        (sandbox.project / name).write_text(text)
    commit(sandbox)
    return sandbox.project


@pytest.fixture
def agent(sandbox, checkout):
    return at_work(sandbox, "one")


def at_work(sandbox, session, **variables):
    agent = Agent(sandbox, session=session, **variables)
    agent.hears("go on with the ticket")
    return agent


def commit(sandbox):
    sandbox.git("add", "--all")
    sandbox.git("commit", "--message", "Work")


def writes(agent, path, text):
    """Write a file with the agent's own tool."""
    call = {"tool_name": "Write", "tool_input": {"file_path": str(path), "content": text}}
    assert not agent.tries("", **call).stop
    path.write_text(text)
    agent.tries("", **call, hook_event_name="PostToolUse", tool_response={})


def runs_script(agent, change):
    """Run a command whose words do not show what it changes."""
    assert not agent.tries("python fix.py").stop
    change()
    agent.tries("python fix.py", hook_event_name="PostToolUse", tool_response={"stdout": ""})


class TestRequires:
    @pytest.fixture(autouse=True)
    def rule(self, sandbox):
        return guarded_rule(sandbox, "be careful", TESTED_COMMIT)

    def test_a_commit_waits_for_the_tests_and_the_agent_is_told_what_is_wanting(self, agent, checkout):
        assert "First: Run make test." in agent.tries("git commit").stop
        agent.runs("make test", exit_code=2)
        assert "it failed the last time" in agent.tries("git commit").stop
        agent.runs("make test")
        writes(agent, checkout / "a.ts", "b\n")
        assert "a.ts changed after it ran" in agent.tries("git commit").stop
        agent.runs("make test | tail")
        assert "exit code shows" in agent.tries("git commit").stop

        agent.runs("make test")

        reply = agent.tries("git commit")
        assert (reply.stop, reply.ask) == ("", "")

    def test_a_change_that_no_hook_saw_calls_for_another_run(self, agent, checkout):
        (checkout / "a.ts").write_text("b\n")
        agent.runs("make test")

        (checkout / "a.ts").write_text("c\n")

        assert agent.tries("git commit").stop

    def test_committing_and_ignored_files_change_nothing(self, sandbox, agent, checkout):
        writes(agent, checkout / "new.ts", "b\n")
        (checkout / "old.ts").unlink()
        agent.runs("make test")

        commit(sandbox)
        writes(agent, checkout / "notes.tmp", "b\n")

        assert not agent.tries("git commit").stop

    def test_an_earlier_sessions_run_counts_until_something_changes(self, sandbox, agent, checkout):
        agent.runs("make test")
        assert not at_work(sandbox, "two").tries("git commit").stop

        (checkout / "a.ts").write_text("b\n")
        commit(sandbox)

        assert "a.ts changed" in at_work(sandbox, "three").tries("git commit").stop

    @pytest.mark.parametrize(
        ("fields", "is_stopped"),
        [
            ({"agent_id": "helper"}, False),
            ({"tool_input": {"command": "make test", "run_in_background": True}}, True),
            ({"hook_event_name": "PostToolUseFailure", "error": "", "is_interrupt": True}, True),
        ],
        ids=["by a sub-agent", "in the background", "interrupted"],
    )
    def test_which_runs_count(self, agent, fields, is_stopped):
        agent.tries("make test", **{"hook_event_name": "PostToolUse", "tool_response": {}} | fields)

        assert bool(agent.tries("git commit").stop) == is_stopped

    def test_trying_to_read_a_file_that_is_missing_is_enough(self, sandbox, agent, checkout):
        needs = {"kind": "path", "paths": "GUIDE.md", "access": "read"}
        guarded_rule(sandbox, "be informed", TESTED_COMMIT | {"before": command("ship"), "needs": needs})
        assert agent.tries("ship").stop
        read = {"tool_name": "Read", "tool_input": {"file_path": str(checkout / "GUIDE.md")}}

        agent.tries("", **read, hook_event_name="PostToolUseFailure", error="File does not exist.")

        reply = agent.tries("ship")
        assert (reply.stop, reply.ask) == ("", "")

    def test_every_check_of_a_rule_is_named_at_once(self, sandbox, agent):
        guarded_rule(sandbox, "be tidy", *(TESTED_COMMIT | {"needs": command(each)} for each in ("a1", "b2")))

        assert "Run a1. Run b2." in agent.tries("git commit").stop

    def test_the_user_can_allow_the_commit_all_the_same(self, sandbox, checkout):
        codex = Agent(sandbox, "codex")
        assert codex.tries("git commit").stop

        codex.hears("yes")

        assert not codex.tries("git commit").stop

    def test_an_agent_in_the_parent_folder_is_held_to_it(self, sandbox, checkout):
        agent, fields = Agent(sandbox), {"cwd": str(checkout.parent)}
        assert agent.tries(f"git -C {checkout.name} commit", **fields).stop

        agent.tries(f"cd {checkout.name} && make test", hook_event_name="PostToolUse", **fields)

        assert not agent.tries(f"git -C {checkout.name} commit", **fields).stop

    def test_outside_git_the_edits_that_hooks_saw_decide(self, sandbox, agent, checkout):
        guarded = sandbox.remember("be slow", universal=True).memory
        sandbox.recall(
            "guard", "add", guarded.id, "--data", json.dumps(TESTED_COMMIT | {"before": command("ship")})
        )
        shutil.rmtree(checkout / ".git")
        agent.runs("make test")
        assert not agent.tries("ship").stop

        writes(agent, checkout / "a.ts", "b\n")

        assert agent.tries("ship").stop


class TestFinish:
    def test_the_agent_is_sent_back_once_and_then_the_user_is_told(self, sandbox, agent, checkout):
        guarded_rule(sandbox, "be careful", TYPECHECK)
        writes(agent, checkout / "a.ts", "b\n")

        first, second = agent.stops("Done."), agent.stops("Done.", stop_hook_active=True)

        assert ("You changed a.ts. Run tsc." in first.stop, "be careful" in first.stop) == (True, True)
        assert (second.stop, "still owed" in second.notice) == ("", True)
        agent.hears("what time is it?")
        assert agent.stops("Noon.") == Reply()

    def test_nothing_is_owed_once_the_check_has_passed(self, sandbox, agent, checkout):
        guarded_rule(sandbox, "be careful", TYPECHECK)
        runs_script(agent, lambda: (checkout / "a.ts").write_text("b\n"))
        assert agent.stops("Done.").stop

        agent.runs("npx tsc --noEmit")

        assert agent.stops("Done.", stop_hook_active=True) == Reply()

    def test_what_was_uncommitted_before_the_turn_calls_for_nothing(self, sandbox, agent, checkout):
        guarded_rule(sandbox, "be careful", TYPECHECK)
        (checkout / "a.ts").write_text("b\n")

        runs_script(agent, lambda: commit(sandbox))

        assert agent.stops("Done.") == Reply()

    @pytest.mark.parametrize(("name", "is_owed"), [("new.ts", True), ("a.ts", False)])
    def test_a_check_can_be_for_new_files_alone(self, sandbox, agent, checkout, name, is_owed):
        guarded_rule(sandbox, "be careful", TYPECHECK | {"access": "create"})

        writes(agent, checkout / name, "b\n")

        assert bool(agent.stops("Done.").stop) == is_owed

    def test_under_warn_only_the_user_is_told(self, sandbox, checkout):
        guarded_rule(sandbox, "be plain", {"kind": "finish", "patterns": "—"})

        reply = at_work(sandbox, "one", RECALL_GUARDS="warn").stops("a — b")

        assert (reply.stop, "be plain" in reply.notice) == ("", True)


class TestWorkingTree:
    @pytest.fixture(autouse=True)
    def rules(self, sandbox):
        for rule in ("don't edit dist/", "no console.log"):
            sandbox.remember(rule)

    @pytest.mark.parametrize("is_committed", [False, True])
    def test_what_a_script_changed_is_found(self, sandbox, agent, checkout, is_committed):
        def change():
            (checkout / "dist/app.js").write_text("c\n")
            (checkout / "a.ts").write_text("console.log(2)\n")
            if is_committed:
                commit(sandbox)

        runs_script(agent, change)

        stop = agent.stops("Done.").stop
        assert ("edit dist/app.js" in stop, "add console.log" in stop, "a.ts" in stop) == (True, True, True)

    @pytest.mark.parametrize(("line", "is_blamed"), [("b\n", False), ("console.log(3)\n", True)])
    def test_only_the_agents_own_lines_count_in_a_file_that_was_dirty(self, agent, checkout, line, is_blamed):
        (checkout / "dist/app.js").write_text("the user's\n")
        (checkout / "a.ts").write_text("console.log('zanzibar')\n")

        runs_script(agent, lambda: (checkout / "a.ts").write_text(f'console.log("zanzibar")\n{line}'))

        assert bool(agent.stops("Done.").stop) == is_blamed

    def test_no_text_of_a_dirty_file_is_kept(self, sandbox, agent, checkout):
        (checkout / "a.ts").write_text("zanzibar\n")

        agent.runs("python fix.py")

        assert [
            file for file in sandbox.home.rglob("*") if file.is_file() and b"zanzibar" in file.read_bytes()
        ] == []

    def test_moved_code_is_not_added(self, agent, checkout):
        runs_script(agent, lambda: (checkout / "old.ts").rename(checkout / "new name.ts"))

        assert agent.stops("Done.") == Reply()

    def test_work_that_git_brought_in_is_not_the_agents(self, sandbox, agent, checkout):
        sandbox.git("switch", "--create", "theirs")
        (checkout / "dist/app.js").write_text("c\n")
        commit(sandbox)
        sandbox.git("switch", "-")

        runs_script(agent, lambda: sandbox.git("merge", "theirs"))

        assert agent.stops("Done.") == Reply()

    def test_a_generator_may_write_what_must_not_be_edited_by_hand(self, sandbox, agent, checkout):
        sandbox.remember("never edit a.ts by hand")
        assert agent.tries("echo > a.ts").stop

        runs_script(agent, lambda: (checkout / "a.ts").write_text("b\n"))

        assert agent.stops("Done.") == Reply()

    def test_a_change_that_the_user_allowed_is_not_raised_again(self, agent, checkout):
        assert agent.tries("echo > dist/app.js").stop
        assert agent.tries("echo > dist/app.js").ask

        (checkout / "dist/app.js").write_text("\n")

        assert agent.stops("Done.") == Reply()

    def test_where_git_is_too_slow_the_check_is_skipped_and_the_user_is_told_once(
        self, sandbox, agent, checkout, tmp_path, monkeypatch
    ):
        (tmp_path / "git").write_text(f"#!/bin/sh\nexec {shutil.which('sleep')} 60\n")
        (tmp_path / "git").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

        runs_script(agent, lambda: (checkout / "dist/app.js").write_text("c\n"))

        reply = agent.stops("Done.")
        assert (reply.stop, "not checking" in reply.notice, "took more than" in reply.notice) == (
            "",
            True,
            True,
        )
        assert agent.stops("Done.") == Reply()

    def test_git_runs_no_filter_that_the_repository_names(self, sandbox, agent, checkout, tmp_path):
        (checkout / ".gitattributes").write_text("* filter=own\n")
        sandbox.git("config", "filter.own.clean", f"touch {tmp_path}/ran; cat")

        runs_script(agent, lambda: (checkout / "a.ts").write_text("b\n"))

        assert (agent.stops("Done."), (tmp_path / "ran").exists()) == (Reply(), False)
