"""When a model is asked for guards: at once for a new rule, by turns for a backlog, and by the command."""

import contextlib
import json
import shlex
import signal
import subprocess
import sys
from functools import partial

import pytest

from recall_core import Curator, Draft, Prompt, SessionEnd
from recall_core.contexts import tool_calls
from recall_core.features.guards import backtesting
from recall_core.features.guards.compiling.queue import Queue
from recall_core.llm import ledger
from recall_core.llm.model import model_for_command
from support import guard_writer
from support.agent import Agent
from support.models import Session, found
from support.real_host import scripted_model
from support.sandbox import BIN, eventually
from support.terminal import in_terminal

TYPED = "always leave tool1 production deploys to CI"
REWORDED = "When deploying, always leave tool1 production deploys to CI"
COMPILE = ("guard", "compile")


class Writer:
    def __init__(self, sandbox):
        self.folder = sandbox.root / "writer"
        self.folder.mkdir()
        self.command = shlex.join([sys.executable, "-S", "-E", "-P", guard_writer.__file__, str(self.folder)])
        # The question about triggers would start a process for each rule.
        self.env = {"RECALL_LLM_COMMAND": self.command, "RECALL_DISABLE_PLUGINS": "relevance"}
        self.set(questions="", capture=json.dumps({"rules": [found(TYPED, REWORDED)]}))

    def set(self, **files):
        for name, text in files.items():
            (self.folder / name).write_text(text)

    @property
    def questions(self):
        return [json.loads(line) for line in (self.folder / "questions").read_text().split("\n")[:-1]]

    @property
    def batches(self):
        inputs = (json.loads(question.splitlines()[-1]) for question in self.questions)
        return [[each["rule"] for each in data["stored"]] for data in inputs]


@pytest.fixture
def writer(sandbox):
    return Writer(sandbox)


def rule(number):
    return f"Ticket {number}: tool{number} releases happen elsewhere"


def load(sandbox, numbers, **options):
    sandbox.load([{"text": rule(number)} for number in numbers], **options)


def spend(sandbox, purpose, calls, backend="other"):
    with sandbox.open().write() as transaction:
        for _ in range(calls):
            ledger.finish(
                transaction,
                ledger.begin(transaction, backend, purpose, ledger.Budget(1000))[0],
                "answered",
                "",
            )


def end_turn(session):
    session.record(SessionEnd, reason="turn")
    session.run_jobs()


def is_stopped(sandbox, number):
    return bool(Agent(sandbox, session=f"tries {number}").tries(f"tool{number} --prod").stop)


class TestANewRule:
    def test_its_guard_holds_within_the_turn_and_goes_before_a_backlog(self, sandbox, writer):
        load(sandbox, range(10, 17))

        sandbox.prompt(TYPED, env={"RECALL_LLM_COMMAND": writer.command})
        sandbox.recall("flush")
        answer = sandbox.tool(command="tool1 --prod")

        assert (answer.decision, writer.batches) == ("deny", [[REWORDED]])
        assert f'Recall now enforces "{REWORDED}", with a guard that a model wrote' in answer.notice

    def test_a_failed_capture_question_does_not_cost_the_guard(self, sandbox, writer):
        (writer.folder / "capture").unlink()
        session = Session(sandbox, **writer.env)

        session.say(TYPED)

        assert (session.outcomes(), is_stopped(sandbox, 1)) == (["failed", "answered"], True)

    def test_one_that_the_model_adds_shares_the_call(self, sandbox, writer):
        added = "tool2 production deploys are for CI"
        writer.set(capture=json.dumps({"rules": [found(TYPED, REWORDED), found(added)]}))

        Session(sandbox, **writer.env).say(f"{TYPED}. And {added}, by the way")

        assert writer.batches == [[REWORDED, added]]

    def test_a_backlog_makes_way_for_it(self, sandbox, writer):
        load(sandbox, range(10, 17))
        writer.set(hold="happen")
        sandbox.hook("Stop", env=writer.env)
        eventually(lambda: writer.batches)

        Session(sandbox, **writer.env).record(Prompt, text=TYPED)
        writer.set(hold="")
        sandbox.recall("flush")

        assert writer.batches[1:] == [[REWORDED]]

    def test_it_is_asked_about_after_each_way_of_changing_it(self, sandbox, writer):
        stored = sandbox.json("store", rule(1), env=writer.env)["id"]
        sandbox.recall("flush")
        sandbox.recall("edit", stored, rule(2), env=writer.env)
        sandbox.recall("flush")
        first, second = (sandbox.remember(rule(number), doubt="unsure").memory.id for number in (3, 4))
        sandbox.recall("review", "approve", first, env=writer.env)
        sandbox.recall("flush")
        curator = Curator(sandbox.open(**writer.env))
        curator.decide({second: curator.dossier(second).version}, is_approved=True)
        sandbox.recall("flush")

        assert writer.batches == [[rule(number)] for number in (1, 2, 3, 4)]
        assert [is_stopped(sandbox, number) for number in (1, 2, 3, 4)] == [False, True, True, True]

    def test_a_tool_has_a_users_rule_asked_about_and_never_the_agents_note(self, sandbox, writer):
        def teach(recall, content: str):  # as a plugin's tool might
            return recall.remember(
                Draft(text=content, origin="user"), recall.project(sandbox.project)
            ).memory.id

        recall = sandbox.open(**writer.env)
        own = recall.tools["store_memory"]

        tool_calls.call(recall, own, {"content": rule(2)})
        tool_calls.call(recall, own.replace(function=teach), {"content": rule(1)})
        sandbox.recall("flush")

        assert (writer.batches, is_stopped(sandbox, 1)) == ([[rule(1)]], True)


class TestTheBudget:
    @pytest.mark.parametrize("fault", ["the call", "the backtest"])
    def test_a_rule_that_always_fails_is_not_paid_for_without_end(self, sandbox, writer, monkeypatch, fault):
        sandbox.remember(rule(1))
        recall = sandbox.open(RECALL_LLM_COMMAND="exit 1" if fault == "the call" else writer.command)
        queue = Queue(recall, recall.project(sandbox.project))
        monkeypatch.setattr(backtesting.Evidence, "against_answer", lambda *_: 1 / 0)

        for _ in range(3):
            spend(sandbox, "capture", 1, backend="command")  # it works for other questions
            [batch] = queue.batches(queue.waiting())
            with contextlib.suppress(ZeroDivisionError):
                queue.compile(model_for_command(recall, None), batch)

        assert list(map(len, queue.unanswered())) == [0, 1]

    def test_a_busy_day_leaves_a_share_for_the_backlog(self, sandbox, writer):
        load(sandbox, range(10, 29))
        session = Session(sandbox, **writer.env, RECALL_LLM_DAILY_CAP="12")
        spend(sandbox, "capture", 9)

        session.say("no, not like that")
        for _ in range(3):
            end_turn(session)

        assert (session.outcomes("capture")[-1], session.outcomes("guards")) == (
            "over the cap",
            ["answered"] * 3,
        )

    def test_the_command_says_that_the_cap_is_too_low_and_leaves_a_share_for_capture(self, sandbox, writer):
        load(sandbox, range(10, 40))
        env = writer.env | {"RECALL_LLM_DAILY_CAP": "4"}

        done = sandbox.recall(*COMPILE, env=env, exits=1)
        session = Session(sandbox, **env)
        session.say(TYPED)

        assert "The daily cap leaves 3 calls for guards, which will not be enough" in done.stderr
        assert ("18 enforced" in done.stdout, "Waiting: 12 rules" in done.stdout) == (True, True)
        assert session.outcomes("capture") == ["answered"]

    def test_a_backlog_is_shown_only_where_there_is_a_model(self, sandbox, writer):
        load(sandbox, range(3))
        line = "3 rules waiting for a model (`recall guard compile`)"

        assert line in sandbox.recall("status", env=writer.env).stdout
        assert line in sandbox.recall("doctor", env=writer.env).stdout
        assert [each["count"] for each in sandbox.json("status", env=writer.env)["backlogs"]] == [3]
        assert sandbox.json("status")["backlogs"] == []


class TestTheCommand:
    def test_it_says_the_cost_and_then_what_came_of_each_rule(self, sandbox, writer):
        (sandbox.project / "Makefile").write_text("build:\n\ttool7 --prod\n")
        sandbox.git("add", ".")
        sandbox.git("commit", "-m", "Add a build target")
        texts = (*map(rule, range(7)), "Production mode is wrong for tool7", "Prefer small modules")
        sandbox.load([{"text": text} for text in texts])

        plan = sandbox.json(*COMPILE, "--dry-run", env=writer.env)
        assert (plan["calls"]["needed"], len(plan["waiting"]), writer.batches) == (2, 9, [])
        done = sandbox.recall(*COMPILE, env=writer.env)

        assert done.stderr.startswith(
            "Asking a model (backend: command) about 9 rules takes 2 calls, or at most 4 with repairs."
        )
        assert "After 2 calls: 7 enforced, 1 only warning, 1 left as advice." in done.stdout
        assert (is_stopped(sandbox, 0), is_stopped(sandbox, 7)) == (True, False)
        assert "No rule waits for a model." in sandbox.recall(*COMPILE, env=writer.env).stdout
        assert len(writer.batches) == 2
        assert (list(sandbox.home.glob("state/compiling/*")), sandbox.processes()) == ([], [])

    def test_the_questions_depend_on_the_words_alone(self, sandbox, writer):
        asked = []
        for place, numbers in enumerate((range(7), reversed(range(7)))):
            env = {"RECALL_HOME": str(sandbox.root / f"home{place}")}
            load(sandbox, numbers, env=env)
            writer.set(questions="")
            sandbox.recall(*COMPILE, env=env | writer.env)
            asked.append(sorted(writer.questions))

        assert (len(asked[0]), asked[0]) == (2, asked[1])

    def test_after_ctrl_c_nothing_runs_and_it_resumes(self, sandbox, writer):
        load(sandbox, range(10, 35))
        writer.set(hold=" ".join(f"tool{number}" for number in range(16, 35)))
        argv, env = [BIN / "recall", *COMPILE], sandbox.env | writer.env
        heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
        with subprocess.Popen(
            argv, cwd=sandbox.project, env=env, stdout=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c
        ) as command:
            try:
                eventually(lambda: len(writer.batches) == 5)  # the first, and then four at once
                command.send_signal(signal.SIGINT)
                assert "After 5 calls: 6 enforced" in command.communicate(timeout=60)[0]
            finally:
                command.kill()
        assert (command.returncode, sandbox.processes()) == (130, [])
        writer.set(hold="", questions="")

        report = sandbox.json(*COMPILE, env=writer.env)

        assert (report["calls"]["made"], len(report["enforced"]), report["waiting"]) == (4, 19, [])

    def test_a_terminal_shows_progress_and_no_other_process_asks_about_the_same_rules(self, sandbox, writer):
        load(sandbox, range(3))
        writer.set(hold="tool")
        with in_terminal(sandbox, [BIN / "recall", *COMPILE], writer.env) as terminal:
            terminal.wait_for("Compiling")
            eventually(lambda: writer.batches)
            end_turn(Session(sandbox, **writer.env))
            writer.set(hold="")
            terminal.wait_for("3 enforced")

        assert len(writer.batches) == 1

    def test_it_ignores_the_back_off_and_gives_up_on_a_backend_that_keeps_failing(self, sandbox, writer):
        load(sandbox, range(48))
        broken = {"RECALL_LLM_COMMAND": "echo overloaded >&2; exit 1"}

        done = sandbox.recall(*COMPILE, "--json", env=broken, exits=1)

        assert "command keeps failing (failed: it exited with code 1: overloaded)" in done.stderr
        assert 3 <= json.loads(done.stdout)["calls"]["made"] <= 6  # some were under way
        assert sandbox.json(*COMPILE, "--dry-run", env=broken)["calls"]["needed"] == 8
        first = sandbox.json("search", "tool5")[0]
        assert sandbox.json(*COMPILE, first["id"], env=writer.env)["enforced"][0]["text"] == first["text"]

    def test_a_rule_that_spoils_its_replies_is_set_aside_alone_and_can_be_retried(self, sandbox, writer):
        load(sandbox, range(6))
        writer.set(garble="tool4")
        session = Session(sandbox, **writer.env)

        for _ in range(5):
            end_turn(session)
        assert sorted(map(len, writer.batches)) == [1, 1, 1, 3, 3, 6]
        [backlog] = sandbox.json("status", env=writer.env)["backlogs"]
        assert (backlog["count"], backlog["command"]) == (1, "recall guard compile --retry")
        assert sandbox.json(*COMPILE, env=writer.env)["calls"]["made"] == 0
        writer.set(garble="")

        assert [each["text"] for each in sandbox.json(*COMPILE, "--retry", env=writer.env)["enforced"]] == [
            rule(4)
        ]

    def test_it_asks_again_about_given_rules_only(self, sandbox, writer):
        given, _ = (sandbox.remember(rule(number)).memory for number in (1, 2))
        proposal = sandbox.remember(rule(3), doubt="unsure").memory
        sandbox.recall(*COMPILE, env=writer.env)

        sandbox.recall(*COMPILE, given.short_id, env=writer.env)

        assert writer.batches == [[rule(1), rule(2)], [rule(1)]]
        assert "No model is asked about" in sandbox.error(*COMPILE, proposal.id, env=writer.env)

    def test_it_moves_on_from_a_host_that_is_signed_out(self, sandbox, writer):
        load(sandbox, range(10, 22))
        as_question = """{ echo '"guarded"'; echo "$(</dev/stdin)"; }"""
        for name, body in (
            ("claude", "echo Not logged in >&2; exit 1"),
            ("pi", f"{as_question} | {writer.command}"),
        ):
            (sandbox.tools / name).write_text(f"#!{sandbox.tools / 'bash'}\n{body}\n")
            (sandbox.tools / name).chmod(0o755)

        done = sandbox.recall(*COMPILE)

        assert done.stderr.splitlines()[1] == "claude-code is signed out. Asking pi instead."
        assert "After 3 calls: 12 enforced" in done.stdout
        load(sandbox, [1])
        assert sandbox.json(*COMPILE, "--dry-run")["backend"] == "pi"
        assert "Sign in to claude-code" in sandbox.recall(*COMPILE, "--model", "claude-code", exits=1).stderr

    def test_it_needs_a_model_and_the_user(self, sandbox, writer):
        load(sandbox, [1])

        assert "There is no model to ask" in sandbox.error(*COMPILE)
        assert "llm is off" in sandbox.error(
            *COMPILE, "--model", "command", env=writer.env | {"RECALL_LLM": "off"}
        )
        assert "Only the user can" in sandbox.error(*COMPILE, env=writer.env | {"CLAUDECODE": "1"})
        assert Agent(sandbox).tries("recall guard compile").stop
        assert writer.batches == []


class TestTheApi:
    def session(self, sandbox, url, **variables):
        key = {"ANTHROPIC_API_KEY": "dummy-key", "ANTHROPIC_BASE_URL": url, "RECALL_PREFER_API_KEY": "1"}
        return Session(sandbox, **key, RECALL_DISABLE_PLUGINS="relevance", **variables)

    @pytest.mark.parametrize(("reason", "outcome"), [("max_tokens", "cut off"), ("refusal", "refused")])
    def test_an_unfinished_reply_is_known_and_its_whole_rules_are_used(self, sandbox, reason, outcome):
        load(sandbox, (1, 2))
        whole = json.dumps({"guarded": [guard_writer.entry(number, rule(number)) for number in (1, 2)]})

        with scripted_model(sandbox, [{"text": whole[:-30], "stop_reason": reason}]) as (url, requests):
            end_turn(session := self.session(sandbox, url))
            assert json.loads(requests()[0])["max_tokens"] >= 16_000

        assert (session.outcomes(), is_stopped(sandbox, 1)) == ([outcome], True)
        assert [each["text"] for each in sandbox.json(*COMPILE, "--dry-run")["waiting"]] == [rule(2)]

    def test_a_slow_reply_is_abandoned_at_the_limit(self, sandbox):
        load(sandbox, [1])

        with scripted_model(sandbox, [{"text": "late", "delay": 0.8}]) as (url, _):
            end_turn(session := self.session(sandbox, url, RECALL_LLM_TIMEOUT_MS="100"))

        assert session.outcomes() == ["timed out"]
