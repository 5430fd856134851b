"""Checks beside what agents do all day: temporary files, stashes, branches and worktrees."""

import os
import subprocess

import pytest

from recall_core import Reply
from recall_core.features.guards.checkout.hidden_changes import MAX_TOTAL_LENGTH, line_marks
from recall_core.shell.action import Touch
from support.agent import Agent
from support.guards import TESTED_COMMIT, command, guarded_rule

CHECKED_TURN = {"kind": "finish", "needs": command("tsc")}


@pytest.fixture
def agent(sandbox):
    files = {"a.ts": "a\n", "README.md": "a\n", "dist/app.js": "b\n", ".gitignore": "cache/\n.worktrees/\n"}
    for name, text in (files | {"cache/a": ""}).items():
        (sandbox.project / name).parent.mkdir(exist_ok=True)
        (sandbox.project / name).write_text(text)
    sandbox.git("add", "--all")
    sandbox.git("commit", "--message", "Work")
    agent = Agent(sandbox)
    agent.hears("go on with the ticket")
    return agent


@pytest.fixture
def does(sandbox, agent):
    """Really run a line, between its two hooks. The hooks can be told another, as if it were a script's."""

    environ = sandbox.env | {"PATH": os.environ["PATH"]}
    environ |= {f"GIT_{who}_{what}": "a" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}

    def run(line, told=None, **fields):
        assert not agent.tries(told or line, **fields).stop
        folder = fields.get("cwd", sandbox.project)
        subprocess.run(["bash", "-ec", line], cwd=folder, env=environ, check=True)
        agent.tries(told or line, **fields, hook_event_name="PostToolUse", tool_response={"stdout": ""})

    return run


@pytest.mark.parametrize(
    "line",
    [
        "echo 1 > try.ts; rm try.ts",
        "rm -rf cache missing.ts",
        "git worktree add -q other",
    ],
)
def test_what_leaves_the_code_as_it_was_calls_for_no_check(sandbox, agent, does, line):
    guarded_rule(sandbox, "be careful", TESTED_COMMIT, CHECKED_TURN)
    agent.runs("make test")

    does(line)

    assert (agent.tries("git commit").stop, agent.stops("Done.").stop) == ("", "")


def test_a_script_that_was_written_run_and_removed_calls_for_no_check(sandbox, agent, does):
    guarded_rule(sandbox, "be careful", CHECKED_TURN)
    call = {"tool_name": "Write", "tool_input": {"file_path": str(sandbox.project / "try.sh"), "content": ""}}
    agent.tries("", **call)
    (sandbox.project / "try.sh").touch()
    agent.tries("", **call, hook_event_name="PostToolUse", tool_response={})

    does("bash try.sh && rm try.sh")

    assert agent.stops("Done.") == Reply()


@pytest.mark.parametrize("line", ["rm a.ts", "rm -r dist", "echo b > a.ts"])
def test_a_change_later_in_the_checks_own_line_calls_for_another(sandbox, agent, does, line):
    guarded_rule(sandbox, "be careful", TESTED_COMMIT)
    assert agent.tries(f"make test && {line} && git commit").stop

    does(line, told=f"make test && {line}")

    assert "changed after it ran" in agent.tries("git commit -a").stop


def test_a_line_may_clear_ignored_files_and_write_its_message_before_it_commits(sandbox, agent):
    guarded_rule(sandbox, "be careful", TESTED_COMMIT)
    lines = ["rm -rf cache .worktrees && git commit", "echo Fix > .git/MESSAGE && git commit -F .git/MESSAGE"]

    assert [agent.tries(f"make test && {line}").stop for line in lines] == ["", ""]


@pytest.mark.parametrize("mode", ["--soft", "--mixed", "--hard"])
def test_a_reset_calls_for_a_check_only_if_it_changes_files(sandbox, agent, does, mode):
    guarded_rule(sandbox, "be careful", TESTED_COMMIT)
    does("echo b > a.ts; echo b > new.ts; rm dist/app.js", told="python fix.py")
    sandbox.git("add", "--all")
    sandbox.git("commit", "--message", "More")
    agent.runs("make test")

    does(f"git reset {mode} HEAD~")

    assert bool(agent.tries("git commit").stop) == (mode == "--hard")


def test_no_word_that_only_looks_like_a_file_is_kept(sandbox, agent):
    guarded_rule(sandbox, "be careful", TESTED_COMMIT)

    agent.runs("base64 <<< me:zanzibar; sqlite3 db 'insert into keys values (zanzibar)'")

    kept = [file for file in (sandbox.home / "sessions").rglob("*") if file.is_file()]
    assert kept
    assert [file for file in kept if b"zanzibar" in file.read_bytes()] == []


def test_a_command_that_tries_to_read_a_missing_guide_is_enough(sandbox, agent):
    needs = {"kind": "path", "paths": "GUIDE.md", "access": "read"}
    guarded_rule(sandbox, "be informed", TESTED_COMMIT | {"needs": needs})

    agent.runs("cat GUIDE.md", exit_code=1)

    assert not agent.tries("git commit").stop


@pytest.mark.parametrize("place", [".worktrees/topic", "../topic"])
def test_each_worktree_has_checks_of_its_own(sandbox, agent, does, place):
    guarded_rule(sandbox, "be careful", TESTED_COMMIT)
    sandbox.git("worktree", "add", place)
    assert agent.tries(f"cd {place} && git commit").stop

    agent.runs(f"cd {place} && make test")

    assert not agent.tries(f"cd {place} && git commit").stop
    assert agent.tries("git commit -a").stop


class TestWorkingTree:
    @pytest.fixture(autouse=True)
    def rules(self, sandbox):
        for rule in ("don't edit dist/", "no console.log"):
            sandbox.remember(rule)

    @pytest.mark.parametrize("line", ["git checkout -b topic", "git stash; git stash pop", "git reset"])
    def test_git_that_brings_in_no_work_hides_nothing(self, agent, does, line):
        does(f"echo c > dist/app.js; {line}", told="python fix.py")

        assert "edit dist/app.js" in agent.stops("Done.").stop

    @pytest.mark.parametrize(
        ("told", "is_sent_back"),
        [
            ("npm run build 2>&1 | tail", False),
            ("pnpm install", False),
            ("make", False),
            ("uv run python scripts/codegen.py", False),
            ("uv run python fix.py", True),
            ("npm run lint:fix", True),
        ],
    )
    def test_what_a_build_writes_is_not_laid_to_the_agent(self, agent, does, told, is_sent_back):
        does("rm dist/app.js; echo 'console.log(1)' > dist/new.js", told=told)

        assert bool(agent.stops("Done.").stop) == is_sent_back

    def test_a_build_excuses_only_what_changed_while_it_ran(self, agent, does):
        does("echo 'console.log(1)' > b.ts; sleep 0.05", told="python fix.py")
        does("true", told="npm run build")
        does("sleep 0.05; echo c > dist/app.js", told="python fix.py")

        stop = agent.stops("Done.").stop

        assert ("add console.log" in stop, "edit dist/app.js" in stop) == (True, True)

    def test_a_build_does_not_excuse_an_edit_in_its_own_line(self, agent, does):
        does(line := "sed -i.md 's/a/console.log(1)/' a.ts", told=f"{line} && npm run build")

        assert "add console.log" in agent.stops("Done.").stop

    def test_a_build_in_the_background_writes_after_its_call(self, sandbox, agent, does):
        does("true", told="npm run build &")
        (sandbox.project / "dist/app.js").write_text("c\n")

        assert agent.stops("Done.") == Reply()

    def test_an_edit_in_place_is_found_when_it_is_the_turns_only_command(self, agent, does):
        does("sed -i.md 's/a/console.log(1)/' a.ts")

        assert "add console.log" in agent.stops("Done.").stop

    @pytest.mark.parametrize("line", ["git restore .", "git stash"])
    def test_putting_a_file_back_as_it_was_committed_is_no_fault(self, sandbox, agent, does, line):
        (sandbox.project / "dist/app.js").write_text("c\n")

        does(line)

        assert agent.stops("Done.") == Reply()

    def test_what_was_stashed_before_the_turn_is_not_the_agents(self, sandbox, agent, does):
        (sandbox.project / "dist/app.js").write_text("the user's\n")
        sandbox.git("stash")

        does("git stash pop")

        assert agent.stops("Done.") == Reply()

    def test_uncommitted_code_that_is_moved_is_not_added(self, sandbox, agent, does):
        (sandbox.project / "mine.ts").write_text("console.log(1)\n")

        does("mv mine.ts moved.ts")

        assert agent.stops("Done.") == Reply()

    def test_only_so_much_uncommitted_text_is_read_before_a_command(self, sandbox):
        paths = [sandbox.project / f"{number}.csv" for number in range(10)]
        for path in paths:
            path.write_text("a" * 250_000)

        marks = line_marks([Touch(path=str(each), relative=each.name, access="create") for each in paths])

        assert len(marks) == MAX_TOTAL_LENGTH // 250_000 < len(paths)

    def test_a_binary_file_has_no_text(self, agent, does):
        does(r"printf '\0\nconsole.log(1)' > a.wasm", told="python fix.py")

        assert agent.stops("Done.") == Reply()

    def test_a_repositorys_first_commit_hides_nothing(self, sandbox, agent, does):
        sandbox.git("switch", "--orphan", "empty")

        does("echo 'console.log(1)' > b.ts; git add b.ts", told="python fix.py")
        sandbox.git("commit", "--message", "First")

        assert "add console.log" in agent.stops("Done.").stop
