"""A guard that would have stopped ordinary work warns, and waits in review until the user decides."""

import json

import pytest

from recall_core import Prompt, Reply
from recall_core.features.guards.deriving import derivation
from support.agent import Agent
from support.cockpit import Client, field, words
from support.guards import command
from support.models import ScriptedCommand, Session, found
from support.past import adopt, answer, commit, write

RULE = "Never run `npm ci`, and never force push."
CI = {".github/workflows/ci.yml": "on: push\njobs:\n  test:\n    steps:\n      - run: npm ci\n"}
EXAMPLE = ".github/workflows/ci.yml:5: npm ci"
NPM = {"kind": "command", "programs": ["npm"]}


@pytest.fixture
def rule(sandbox):
    write(sandbox, CI)
    return adopt(sandbox, RULE)


def verdict(sandbox, *steps):
    return sandbox.json("guard", "test", *steps)["verdict"]


def test_it_warns_once_while_the_rules_other_guard_stops(sandbox, rule):
    agent = Agent(sandbox)

    first, second = agent.tries("npm ci"), agent.tries("npm ci --silent")

    assert (first.stop, first.ask, second.stop, second.notice) == ("", "", "", "")
    assert "may go against the user's rule" in first.context
    assert "only warns until you decide in `recall review`" in first.notice
    assert "git push" in agent.tries("npm ci && git push --force").stop
    enforcement = sandbox.json("guard", "show", rule.id)["enforcement"]
    assert (enforcement["partly"], enforcement["advice"]) == (True, ["`npm ci`"])
    assert "npm" not in enforcement["sentence"]


def test_at_the_turns_end_nobody_is_sent_back(sandbox):
    for name in "ab":
        commit(sandbox, {f"src/{name}.py": "x"})
    guard = {"kind": "finish", "paths": ["src"], "needs": [{"kind": "path", "paths": ["tests"]}]}
    rule = answer(sandbox, sandbox.remember("Keep our coverage healthy.").memory, guard)
    agent = Agent(sandbox)
    agent.hears("Change it.")
    agent.runs("echo y > src/a.py")
    write(sandbox, {"src/a.py": "y"})

    ending = agent.stops("Done.")

    assert (ending.stop, rule.short_id in ending.notice) == ("", True)
    assert "may go against" in agent.hears("Thanks.").context
    assert "may go against" not in agent.hears("Go on.").context
    assert agent.stops("Done.") == Reply()
    assert verdict(sandbox, "edit: src/a.py", "reply: Done.") == "warn"
    assert [each["enforced"] for each in sandbox.json("list")] == [False]


def test_review_shows_the_examples_and_approving_everything_leaves_it(sandbox, rule):
    assert "Left waiting: 1 rule" in sandbox.recall("review", "approve", "--all").stdout
    assert verdict(sandbox, "npm ci") == "warn"
    for arguments in (["review", "list"], ["guard", "show", rule.id]):
        assert EXAMPLE in " ".join(sandbox.recall(*arguments).stdout.split())
    [waiting] = sandbox.json("review")
    assert waiting["held_guards"][0]["examples"][0]["line"] == 5

    assert EXAMPLE in sandbox.recall("review", stdin=b"a\n").stdout

    assert (verdict(sandbox, "npm ci"), sandbox.json("review")) == ("stop", [])


@pytest.mark.parametrize(("decision", "expected"), [("approve", "stop"), ("reject", "pass")])
def test_a_decision_outlasts_a_new_derivation_until_it_is_reset(sandbox, rule, decision, expected):
    assert sandbox.recall("review", decision, rule.id).stderr == ""

    answer(sandbox, rule, command("make deploy"))

    assert [verdict(sandbox, each) for each in ("npm ci", "git push -f")] == [expected, "stop"]
    assert sandbox.json("review") == []
    sandbox.recall("guard", "reset", rule.id)
    assert verdict(sandbox, "npm ci") == "warn"


def test_the_cockpit_shows_the_examples_and_can_undo_a_decision(sandbox, rule):
    client = Client(sandbox)
    page = client.get("/review?project=all")
    assert f"Would have stopped {EXAMPLE}" in words(page)

    page = client.post("/review/approve", one=field(page, "chosen"))
    assert verdict(sandbox, "npm ci") == "stop"

    client.post("/undo", key=field(page, "key"))
    assert verdict(sandbox, "npm ci") == "warn"


@pytest.mark.parametrize("is_typed_to_agent", [False, True])
def test_compiling_holds_a_models_guard_and_says_so(sandbox, is_typed_to_agent):
    write(sandbox, CI)
    model, text = ScriptedCommand(sandbox), "From now on, always stick to the team's package manager."
    model.answers(guarded=[{"number": 1, "guards": [NPM], "must_stop": ["npm i"], "must_pass": ["pnpm i"]}])
    model.finds(found(text))

    if is_typed_to_agent:
        session = Session(sandbox, **model.variables)
        session.record(Prompt, text=text)
        session.run_jobs()
        said = Agent(sandbox).hears("Go on.").notice
    else:
        sandbox.remember(text)
        said = sandbox.recall("guard", "compile", env=model.variables).stdout

    assert "only warns" in said
    assert "now enforces" not in said
    assert verdict(sandbox, "npm i") == "warn"


def test_adopting_with_a_model_holds_its_guard_too(sandbox):
    write(sandbox, CI | {"AGENTS.md": "- Always stick to the team's package manager.\n"})
    model = ScriptedCommand(sandbox)
    model.answers(guarded=[{"number": 1, "guards": [NPM], "must_stop": ["npm i"], "must_pass": ["pnpm i"]}])

    sandbox.recall("adopt", "--yes", env=model.variables)

    assert verdict(sandbox, "npm i") == "warn"


def test_a_restated_rule_keeps_its_hold(sandbox):
    write(sandbox, CI)
    older = answer(sandbox, sandbox.remember("Always stick to our package manager").memory, NPM)

    newer = sandbox.remember("You must stick to our package manager").memory
    answer(sandbox, newer, command("yarn"))

    assert newer.id != older.id
    assert [each["id"] for each in sandbox.json("review")] == [newer.id]
    assert verdict(sandbox, "npm i") == "warn"


def test_of_a_typed_rule_only_the_models_wider_guard_is_held(sandbox):
    write(sandbox, CI)

    rule = answer(sandbox, sandbox.remember("never run `npm ci`").memory, NPM)

    assert [each["guard"] for each in rule.waiting_guards] == [NPM]
    assert [verdict(sandbox, each) for each in ("npm ci", "npm test")] == ["stop", "warn"]


def test_a_guard_that_a_model_discards_waits_no_longer(sandbox, rule):
    answer(sandbox, rule, must_pass=[{"tool": "shell", "command": "npm ci"}])

    assert (verdict(sandbox, "npm ci"), sandbox.json("review")) == ("pass", [])


@pytest.mark.parametrize("is_derived_first", [False, True])
def test_a_guard_that_an_upgrade_reshapes_is_tried_again(sandbox, rule, monkeypatch, is_derived_first):
    [held], read, recall = rule.waiting_guards, derivation.worded.compile_rule, sandbox.open()
    monkeypatch.setattr(derivation.GuardDerivation, "version", derivation.GuardDerivation.version + 1)
    monkeypatch.setattr(
        derivation.worded, "compile_rule", lambda text: [each.replace(unless=("-n",)) for each in read(text)]
    )
    if is_derived_first:
        derivation.GuardDerivation().catch_up(recall)

    recall.plugins.tell("on_upkeep", recall=recall)

    [waiting] = sandbox.json("review")
    assert [each["guard"] for each in waiting["held_guards"]] == [held["guard"] | {"unless": ["-n"]}]
    assert [verdict(sandbox, each) for each in ("npm ci", "npm ci -n")] == ["warn", "pass"]


def test_typing_the_rule_arms_it(sandbox, rule):
    sandbox.remember(RULE)

    assert verdict(sandbox, "npm ci") == "stop"


def test_writing_a_guard_arms_that_one_alone(sandbox):
    write(sandbox, CI)
    rule = answer(sandbox, sandbox.remember("Stick to our tools.").memory, NPM)

    sandbox.recall("guard", "add", rule.id, "--command", "yarn")
    assert [verdict(sandbox, each) for each in ("npm ci", "yarn")] == ["warn", "stop"]

    sandbox.recall("guard", "add", rule.id, "--command", "npm")
    assert (verdict(sandbox, "npm ci"), sandbox.json("review")) == ("stop", [])


def test_an_export_keeps_it_and_a_garbled_one_is_refused(sandbox, rule):
    file = sandbox.root / "export.json"
    sandbox.recall("export", file)
    document, fresh = json.loads(file.read_text()), {"RECALL_HOME": str(sandbox.root / "fresh")}

    sandbox.recall("import", file, env=fresh)
    assert sandbox.json("guard", "show", rule.id, env=fresh)["held_guards"] == rule.held_guards

    document["memories"][0]["held_guards"][0]["examples"] = [{"at": "noon"}]
    file.write_text(json.dumps(document))
    done = sandbox.run(["recall", "import", file], env={"RECALL_HOME": str(sandbox.root / "other")})
    assert b"held_guards" in done.stdout + done.stderr
    assert b"Traceback" not in done.stderr


def test_a_recorded_call_is_shown_but_not_copied_into_the_rule(sandbox):
    agent = Agent(sandbox)
    for _ in range(3):
        agent.tries("npm ci --silent")
    agent.settle()

    rule = adopt(sandbox, RULE)

    assert "npm ci --silent" in sandbox.recall("guard", "show", rule.id).stdout
    assert "silent" not in json.dumps(rule.held_guards)


def test_the_command_replays_scripts_and_any_range_of_commits(sandbox, rule):
    for name in ("lib/a", "src/a", "src/b"):
        commit(sandbox, {name: "x"})
    paths = adopt(sandbox, "Never edit lib/, and never edit src/.", "CLAUDE.md")
    oldest = sandbox.git("rev-parse", "HEAD~2").strip()

    recent = sandbox.json("guard", "backtest")
    earlier = sandbox.json("guard", "backtest", "--commits", "HEAD~3..HEAD~2")

    def brief(rows):
        return [(row["id"], row["path"], row["state"]) for row in rows]

    assert brief(recent["scripts"]["stopped"]) == [(rule.id, *CI, "held")]
    assert brief(recent["commits"]["stopped"])[:2] == [(paths.id, f"src/{name}", "held") for name in "ba"]
    assert brief(earlier["commits"]["stopped"]) == [(paths.id, "lib/a", "armed")]
    assert earlier["commits"]["stopped"][0]["commit"] == earlier["commits"]["oldest"] == oldest
    assert "stopped 1 of 3 commits, and others match 2 more" in sandbox.recall("guard", "backtest").stdout
    assert "bad revision" in sandbox.recall("guard", "backtest", "--commits=--all", exits=1).stderr


def test_a_purged_text_goes_from_the_examples_and_the_guard_stays_held(sandbox):
    write(sandbox, {name: text.replace("npm ci", "npm ci --tag quokkaland") for name, text in CI.items()})
    rule = adopt(sandbox, RULE)
    assert "quokkaland" in sandbox.recall("review", "list").stdout

    sandbox.recall("delete", "--purge", "--text", "quokkaland", "--yes")

    assert b"quokkaland" not in (sandbox.home / "recall.db").read_bytes()
    assert [each["id"] for each in sandbox.json("review")] == [rule.id]
    assert verdict(sandbox, "npm ci") == "warn"
    assert "built with that text" in sandbox.error("delete", "--purge", "--text", "description", "--yes")
