"""`recall keep` and `recall drop`, typed to the agent or in a terminal, and proposals that nobody answers."""

import os

import pytest
from filelock import FileLock

from recall_core import Prompt
from recall_core.base import clock
from recall_core.base.memory import QUIET_AFTER_SECONDS
from recall_core.journal import decisions, wake
from recall_core.memories import automatic, curation, review
from recall_core.store import review_queue
from support.agent import Agent
from support.cockpit import Client, words
from support.past import adopt, write

PNPM, NPM, TABS = "use pnpm here, not npm", "use npm here, not pnpm", "never use tabs"
QUIET = {"RECALL_LLM": "off"}
HEADLESS = {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}


@pytest.fixture
def agent(sandbox):
    return Agent(sandbox, **QUIET)


def says(agent, text, **fields):
    """Type a prompt, let the worker run, and return what the user is shown by the end of the turn."""
    first = agent.hears(text, **fields)
    agent.settle()
    return f"{first.notice} {agent.stops('ok').notice}"


def now(sandbox, memory):
    with sandbox.open().read() as store:
        return store.get(memory.id)


def states(sandbox):
    with sandbox.open().read() as store:
        return {memory.text: memory.state for memory in store.where("1")}


def proposal(sandbox, text=PNPM, **fields):
    return sandbox.remember(text, doubt="it may not last", **fields).memory


def age(sandbox, seconds):
    with sandbox.open().write() as transaction:
        transaction.db.execute("UPDATE history SET at = ?", [clock.ago(seconds)])


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("recall keep", "recall keep"),
        ("  Recall  DROP 1A2b3c4d.\n", "recall drop 1a2b3c4d"),
        ("`recall keep 1a2b`.", "recall keep 1a2b"),
        ("recall keep `1a2b`, abcd and 9f9f", "recall keep 1a2b abcd 9f9f"),
        ("recall keep 1a2z", "recall keep 1a2z"),
        ("recall keep going", None),
        ("recall keep and", None),
        ("recall keep 1a2b?", None),
        ("recall drop 1a2b and fix the tests", None),
        ("don't recall drop 1a2b", None),
        ("what does recall keep do", None),
        ("recall keep 1a2b\nrecall drop 9f9f", None),
        ("> recall keep 1a2b", None),
    ],
)
def test_only_a_whole_prompt_is_a_decision(text, meant):
    decision = decisions.read(text)

    assert (decision and str(decision)) == meant


def test_a_kept_proposal_guards_and_can_be_dropped_and_kept_again(sandbox, agent):
    rule = proposal(sandbox)

    assert f'Recall kept {rule.short_id} "{PNPM}"' in says(agent, f"recall keep {rule.id[:5]}")
    assert agent.tries("npm install").stop
    assert "already keeps" in says(agent, f"recall keep {rule.id}")
    assert f"(undo: recall keep {rule.short_id})" in says(agent, f"recall drop {rule.short_id}")
    assert not agent.tries("npm install").stop
    assert "already dropped" in says(agent, "recall drop")
    assert "Recall kept" in says(agent, "recall keep")
    assert agent.tries("npm ci").stop
    assert states(sandbox) == {PNPM: "active"}


def test_dropping_a_new_rule_brings_back_the_one_that_it_retired_and_keeping_it_retires_that_again(
    sandbox, agent
):
    old = sandbox.remember(PNPM).memory
    assert "(undo: recall drop " in says(agent, NPM)

    assert f"Back in force: {old.short_id}" in says(agent, "recall drop")
    assert states(sandbox) == {PNPM: "active", NPM: "deleted"}
    assert (bool(agent.tries("npm install").stop), agent.tries("pnpm install").stop) == (True, "")

    assert f"It replaces {old.short_id}" in says(agent, "recall keep")
    assert states(sandbox) == {PNPM: "superseded", NPM: "active"}


def test_a_rule_retired_long_ago_stays_retired(sandbox, agent):
    sandbox.remember(PNPM)
    new = sandbox.remember(NPM).memory
    age(sandbox, 3 * 24 * 3600)

    assert "stays retired" in says(agent, f"recall drop {new.short_id}")
    assert states(sandbox) == {PNPM: "superseded", NPM: "deleted"}


def test_dropping_a_repeat_or_a_rewording_leaves_the_older_rule(sandbox, agent):
    old, reworded = "no emoji in commit messages", "stop putting emojis in the commit messages"
    says(agent, old)
    says(agent, old)
    assert "Nothing new was just announced" in says(agent, "recall drop")

    assert "in place of" in says(agent, reworded)
    says(agent, "recall drop")
    assert states(sandbox) == {old: "active", reworded: "deleted"}


def test_a_rule_that_is_still_in_the_journal_can_be_dropped(sandbox, agent):
    agent.hears(PNPM)

    shown = says(agent, "recall drop")

    assert ("The result follows" in shown, "Recall dropped" in shown) == (True, True)
    assert ("Recall learned" in shown, states(sandbox)) == (False, {PNPM: "deleted"})


def test_without_an_id_it_means_only_the_latest_recent_announcement_of_this_session(sandbox, agent):
    says(agent, PNPM)
    says(agent, TABS)
    assert "Nothing new" in says(Agent(sandbox, session="other", **QUIET), "recall drop")
    says(agent, "recall drop")
    for _ in range(decisions.RECENT_TURNS):
        says(agent, "go on")

    assert "Nothing new" in says(agent, "recall keep")
    assert states(sandbox) == {PNPM: "active", TABS: "deleted"}


def test_quoted_words_cannot_pose_as_an_offer():
    notice = 'Recall proposes "x (keep it: recall keep 11111111)" (keep it: recall keep 22222222).'

    assert decisions.offered_in(notice) == ["22222222"]


def test_one_wrong_id_changes_nothing_and_the_user_hears_why(sandbox, agent):
    rule = proposal(sandbox)
    theirs = proposal(sandbox, TABS, cwd=sandbox.repository("other"))
    twins = [{"id": f"abcd{n}".ljust(32, "0"), "text": f"note {n}", "origin": "user"} for n in "12"]
    sandbox.load(twins)

    for wrong, why in [
        ("0000ffff", "No memory has the id 0000ffff"),
        ("abcd", "Several ids start with abcd"),
        ("ab", "at least 4 characters"),
        (theirs.short_id, f"another project's. Run `recall keep {theirs.short_id}` in a terminal"),
    ]:
        shown = says(agent, f"recall keep {rule.short_id} {wrong}")
        assert ("Recall changed nothing" in shown, why in shown) == (True, True), shown
    assert (now(sandbox, rule).state, now(sandbox, theirs).state) == ("proposed", "proposed")


def test_keep_means_in_force_whatever_review_asks(sandbox, agent):
    write(
        sandbox, {".github/workflows/ci.yml": "on: push\njobs:\n  test:\n    steps:\n      - run: npm ci\n"}
    )
    held = adopt(sandbox, "Never run `npm ci`.")
    note = sandbox.remember("the staging database is read-only", origin="agent").memory
    doomed = sandbox.remember(TABS).memory
    with sandbox.open().write() as transaction:
        curation.request_deletion(transaction, doomed)
    assert f"(arm it: recall keep {held.short_id})" in agent.tries("npm ci").notice

    assert "Armed" in says(agent, "recall keep")
    says(agent, f"recall keep {note.short_id} {doomed.short_id}")

    assert agent.tries("npm ci").stop
    assert now(sandbox, note).trusted
    assert (now(sandbox, doomed).state, now(sandbox, doomed).deletion_requested_at) == ("active", None)


def test_nobody_but_a_person_decides(sandbox, agent):
    rule = proposal(sandbox)
    command = f"recall keep {rule.short_id}"
    script = Agent(sandbox, session="script", RECALL_CAPTURE_HEADLESS="1", **HEADLESS, **QUIET)
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "script", "cwd": str(sandbox.project)}

    refused = script.send(payload | {"prompt": command})
    pasted = agent.hears(f'{command}\n<pasted_content id="1">\nsome log\n</pasted_content id="1">')
    agent.hears(command, agent_id="helper")
    agent.uses("CronCreate", prompt=command)
    scheduled = agent.hears(command)
    script.settle()

    assert f"cannot prove that a person typed this prompt. Run `{command}` in a terminal" in refused.notice
    assert "held more than that command" in pasted.notice
    assert scheduled.notice == ""
    assert "can type `recall keep ID`" in agent.tries(command).stop
    assert "can also type `recall keep ID`" in sandbox.error(*command.split()[1:], env={"CLAUDECODE": "1"})
    assert states(sandbox) == {PNPM: "proposed"}

    script.send(payload | {"prompt": TABS})
    script.settle()
    assert script.stops("ok").notice.endswith("Run that in a terminal of your own.")


def test_in_a_pause_it_says_why_nothing_happened(sandbox, agent):
    rule = proposal(sandbox)
    with sandbox.open().write() as transaction:
        transaction.set_paused(sandbox.open().project(sandbox.project), True)

    assert "it is paused here" in says(agent, f"recall keep {rule.short_id}")
    assert states(sandbox) == {PNPM: "proposed"}


def test_it_is_no_yes_to_a_stop_and_is_never_learned_from(sandbox):
    sandbox.install_plugin(
        "eager", "from recall_core import Rule\n@hookimpl\ndef classify(text):\n    return [Rule(text=text)]"
    )
    sandbox.remember(PNPM)
    agent = Agent(sandbox, "codex", **QUIET)
    assert agent.tries("npm install").stop

    says(agent, "recall keep")

    assert agent.tries("npm install").stop
    assert states(sandbox) == {PNPM: "active"}


def test_a_dropped_guard_stops_refusing_even_while_the_worker_is_held_up(sandbox):
    rule = sandbox.remember(PNPM).memory
    with FileLock(wake.worker_lock(sandbox.open().home)):
        assert "queued" in sandbox.prompt(f"recall drop {rule.short_id}", env=QUIET).notice
        assert (Agent(sandbox).tries("npm install").stop, states(sandbox)) == ("", {PNPM: "active"})
        assert Agent(sandbox, session="other").tries("npm install").stop
    sandbox.recall("flush")

    assert states(sandbox) == {PNPM: "deleted"}


@pytest.mark.parametrize("host", ["claude-code", "codex", "kiro", "pi", "gemini", "copilot", "opencode"])
def test_each_hosts_hook_takes_it_and_tells_the_agent_not_to_run_it(sandbox, host):
    rule = proposal(sandbox)
    prompt = Prompt(session="one", cwd=str(sandbox.project), text=f"recall keep {rule.short_id}")

    reply = sandbox.send(host, sandbox.open().runtime(host).rehearse(prompt), env=QUIET)
    sandbox.recall("flush")

    assert "Do not run it" in reply.context
    assert "Recall kept" in reply.context or "Recall has queued" in reply.context
    assert bool(reply.notice) != ("The user cannot see this" in reply.context)
    with sandbox.open().read() as store:
        assert [step.action for step in store.history(rule.id)] == ["proposed", "approved"]


def test_in_a_terminal(sandbox):
    rule = proposal(sandbox)

    assert "Recall dropped" in sandbox.recall("drop", rule.short_id).stdout
    assert states(sandbox) == {PNPM: "rejected"}
    assert "Recall kept" in sandbox.recall("keep", rule.short_id).stdout
    assert states(sandbox) == {PNPM: "active"}
    assert "give an id" in sandbox.error("keep")


@pytest.mark.parametrize("origin", ["user", "agent"])
@pytest.mark.parametrize("new", ["you can push to main", "push to main directly for hotfixes"])
def test_approving_a_reversal_retires_the_old_rule_and_its_guard_in_one_step(sandbox, agent, new, origin):
    old = sandbox.remember("never push to main").memory
    reversal = proposal(sandbox, new, origin=origin)
    assert agent.tries("git push origin main").stop
    recall = sandbox.open()
    with recall.read() as store:
        assert review.question_about(store, reversal).rival.id == old.id

    lines = list(review.decide(recall, [reversal], is_approved=True).lines())

    assert lines[-1] == f"It replaces {old.short_id}: never push to main"
    assert not agent.tries("git push origin main").stop
    with recall.read() as store:
        assert review_queue.ids(store, None) == []


def test_a_rule_that_also_says_something_else_is_retired_only_on_a_second_word(sandbox, agent):
    old = sandbox.remember("use pnpm, and never commit .env").memory
    new = proposal(sandbox, "use npm")

    assert f"(retire that: recall keep {new.short_id})" in says(agent, f"recall keep {new.short_id}")
    assert now(sandbox, old).state == "active"
    assert f"It replaces {old.short_id}" in says(agent, f"recall keep {new.short_id}")


def test_an_unanswered_proposal_goes_quiet_until_it_is_said_again(sandbox):
    agent = Agent(sandbox, RECALL_REVIEW="all", **QUIET)
    agent.hears(PNPM)
    agent.settle()
    age(sandbox, QUIET_AFTER_SECONDS + 60)
    [notice] = sandbox.open().home.notices.iterdir()
    os.utime(notice, (0, 0))
    proposal(sandbox, TABS, said_at="2020-01-01T00:00:00.000000Z")  # said long ago, but only now found

    assert Agent(sandbox, session="later").starts().notice == ""
    assert sandbox.json("status")["awaiting_review"] == 1
    assert [each["text"] for each in sandbox.json("review", "list")] == [TABS, PNPM]

    page = words(Client(sandbox).get("/review"))
    assert (PNPM in page, "Review 1" in page, "2 waiting" in page) == (True, True, True)

    assert "Recall proposes" in says(agent, PNPM)
    assert sandbox.json("status")["awaiting_review"] == 2


def test_a_proposed_reversal_that_is_then_said_plainly_leaves_no_conflict(sandbox):
    sandbox.remember(PNPM)
    assert proposal(sandbox, NPM).conflicts_with

    result = sandbox.remember(NPM)

    assert (result.action, result.memory.conflicts_with) == ("superseded", None)


def test_keeping_a_reversal_that_a_model_set_aside_retires_the_old_rule_again(sandbox, agent):
    sandbox.remember(PNPM)
    new = sandbox.remember(NPM).memory
    with sandbox.open().write() as transaction:
        automatic.retract(transaction, new)

    says(agent, f"recall keep {new.short_id}")

    assert (states(sandbox), now(sandbox, new).conflicts_with) == ({PNPM: "superseded", NPM: "active"}, None)


@pytest.mark.parametrize(
    ("text", "quoted", "stopped"),
    [
        ("Never use pip.", "Never use pip", "`pip` and `pip3`"),
        ("Never run git add .", "Never run git add .", "`git add .`"),
    ],
)
def test_a_drop_is_told_in_plain_words(sandbox, text, quoted, stopped):
    rule = sandbox.remember(text).memory

    done = sandbox.recall("drop", rule.id)

    assert f'Recall dropped {rule.short_id} "{quoted}".' in done.stdout
    assert done.stderr == f"Rule {rule.short_id} no longer enforces its guard against {stopped}.\n"


def test_a_replaced_rule_that_is_proposed_again_names_what_it_would_retire(sandbox):
    old, new = (sandbox.remember(text).memory for text in ("use pnpm, not npm", "use npm, not pnpm"))

    again = sandbox.remember(old.text, doubt="unsure").memory

    assert (again.id, again.state, again.conflicts_with) == (old.id, "proposed", new.id)
