"""The list of stops, and changing a guard from one of them."""

import re

import pytest

from recall_core import Curator, RecallError, RuleGuards
from recall_core.memories import holds
from support import team
from support.agent import Agent
from support.cockpit import Client, field, words
from support.guards import TESTED_COMMIT, command

pytestmark = pytest.mark.usefixtures("no_model")


@pytest.fixture
def no_model(sandbox):
    sandbox.env["RECALL_LLM"] = "off"


def guarded(sandbox, text, *guards):
    rule, curator = sandbox.remember(text).memory, Curator(sandbox.open())
    return curator.edit(rule.id, curator.dossier(rule.id).version, guards=guards).memories[0]


def stop(sandbox, *lines, **options):
    agent = Agent(sandbox, **options)
    assert all(agent.tries(line).stop for line in lines)


def latest(sandbox):
    """The latest stop's number, with its rule's guards."""
    [found] = Curator(recall := sandbox.open()).stops(None, limit=1)
    return found.number, RuleGuards(recall, found.memory)


def address(client):
    return re.search(r'href="(/stops/\w+/\d+)"', client.get("/stops"))[1]


def verdicts(effect):
    return {case.text: case.is_stopped for case in effect.cases if case.times}


def test_from_the_chart_to_a_stop_and_a_narrower_guard(sandbox, tab):
    sandbox.remember("use pnpm, not npm")
    stop(sandbox, "npm install '<b id=made>'", "npm view react")

    page = tab.open("/health")
    tab.follow("figure:has-text('Mistakes stopped') a")
    assert "npm view react Rule: use pnpm, not npm Claude Code just now" in tab.text()
    assert ("<b id=made>" in tab.text(), page.locator("#made").count()) == (True, 0)
    tab.follow("text=npm view react")
    tab.follow("button:has-text('Pass with view')")

    assert "This would pass." in tab.text("#effect")
    assert "npm view react stopped 1 time" in tab.text(".passing")
    assert "npm install '<b id=made>' stopped 1 time" in tab.text(".stopped")
    assert "example" in tab.text(".stopped")
    assert Agent(sandbox, session="before").tries("npm view vue").stop
    tab.follow("#effect button")
    assert team.stopped(sandbox, "npm view vue", "npm ci") == ["npm ci"]
    tab.follow("button:text('Undo')")
    assert team.stopped(sandbox, "npm view vue") == ["npm view vue"]


def test_from_a_rule_to_its_stops_and_turning_its_guard_off(sandbox, tab):
    rule = sandbox.remember("never force push").memory
    sandbox.remember("use pnpm, not npm")
    stop(sandbox, "git push -f", "npm ci")

    tab.open(f"/memory/{rule.id}")
    tab.follow("text=All stops by this rule")
    assert "npm ci" not in tab.text()
    tab.follow("text=Wrong stop?")
    tab.follow("button:has-text('guards off')")
    assert "git push -f" in tab.text(".passing")
    assert "still be stopped" not in tab.text("#effect")
    tab.follow("#effect button")

    assert "nothing to narrow" in tab.text()
    assert team.stopped(sandbox, "git push -f", "npm ci") == ["npm ci"]


def test_the_list_is_paged_and_keeps_to_the_chosen_project(sandbox):
    sandbox.remember("use pnpm, not npm", universal=True)
    other = sandbox.remember("be brief", cwd=sandbox.repository("other")).memory.project_id
    stop(sandbox, "npm install first")
    client = Client(sandbox)
    assert "npm install first" in client.get("/stops")
    with client.recall.write() as transaction:
        [row] = transaction.query("SELECT * FROM stops")
        transaction.db.table("stops").insert_all(
            row | {"seq": None, "call": f"npm i p{n}"} for n in range(25)
        )

    assert "npm install first" not in client.get("/stops")
    assert "npm install first" in client.get("/stops?page=2")
    assert "No stop is on record" in client.get(f"/stops?project={other}")
    assert "npm i p24" in client.get("/stops?project=all")
    for missing in ("/stops/none", f"/stops/{row['memory_id']}/999", f"/stops/{row['memory_id']}/x"):
        client.get(missing, 404)


def test_a_file_is_excused_by_its_folder_and_a_command_by_where_it_ran(sandbox):
    sandbox.remember("no console.log")
    agent = Agent(sandbox)
    for path in ("src/a.js", "scripts/b.js"):
        assert agent.uses("Write", file_path=str(sandbox.project / path), content="x\nconsole.log(1)").stop
    number, guards = latest(sandbox)
    assert guards.options(number).suggestions == [("except_in", "./scripts/b.js"), ("except_in", "./scripts")]
    for way, value in (("except_in", "./scripts"), ("only_in", "src")):
        assert list(verdicts(guards.effect(number, way, value)).values()) == [False, True]

    sandbox.remember("use pnpm, not npm")
    (folder := sandbox.project / "legacy").mkdir()
    assert agent.tries("npm install").stop
    assert agent.tries("npm ci", cwd=str(folder)).stop
    number, guards = latest(sandbox)
    assert ("except_in", "./legacy") in guards.options(number).suggestions
    assert verdicts(guards.effect(number, "except_in", "./legacy")) == {"npm ci": False, "npm install": True}


def test_every_guard_that_stops_the_call_changes_and_no_other(sandbox):
    rule = guarded(sandbox, "be careful", command("make"), command("make deploy"), command("rm"))
    other = sandbox.remember("never run `make deploy staging`").memory
    stop(sandbox, "rm a", "make deploy preview")
    number, guards = latest(sandbox)

    for way in ("unless", "drop"):
        effect = guards.effect(number, way, "preview")
        assert (verdicts(effect), effect.others) == ({"make deploy preview": False, "rm a": True}, [])
    assert guards.effect(number, "unless", "other").cases[0].is_stopped
    stop(sandbox, "make deploy staging")
    [found, *_] = Curator(sandbox.open()).stops(None, rule.id, limit=1)
    assert [each.id for each in guards.effect(found.number, "off").others] == [other.id]


def test_a_check_gets_its_exception_and_what_is_not_on_record_is_not_guessed(sandbox):
    guarded(sandbox, "test first", TESTED_COMMIT)
    stop(sandbox, "git commit -m one", "git commit --allow-empty -m two")
    number, guards = latest(sandbox)
    assert list(verdicts(guards.effect(number, "unless", "--allow-empty")).values()) == [False, True]
    assert list(verdicts(guards.effect(number, "except_in", "docs")).values()) == [None, None]

    guarded(sandbox, "no merging", {"kind": "tool", "tools": "merge_pull_request"})
    assert Agent(sandbox).uses("mcp__github__merge_pull_request", base="dev").stop
    number, guards = latest(sandbox)
    assert guards.effect(number, "unless", "base=dev").cases[0].is_stopped is None
    assert guards.effect(number, "off").cases[0].is_stopped is False
    with pytest.raises(RecallError, match="in that way"):
        guards.effect(number, "except_in", "docs")


def test_a_reply_gets_its_exception_though_the_turn_cannot_be_played_again(sandbox):
    guarded(sandbox, "no flattery", {"kind": "finish", "patterns": "great question"})
    sandbox.hook("Stop", last_assistant_message="A great question")
    number, guards = latest(sandbox)

    effect = guards.effect(number, "unless", "quoted")

    assert (effect.cases[0].is_stopped, "(except with `quoted`)" in effect.sentence) == (None, True)


def test_dropping_a_guard_arms_none_that_only_warns(sandbox):
    rule = guarded(sandbox, "be careful", command("make"), command("rm"), command("tar"))
    [*_, tar] = rule.guards
    with sandbox.open().write() as transaction:
        holds.update(
            transaction, rule, [{"guard": tar, "description": "", "state": "waiting", "examples": []}]
        )
    stop(sandbox, "make all")
    client = Client(sandbox)

    assert ("Only warns" in (page := client.get(f"/memory/{rule.id}")), "and approve" in page) == (
        True,
        False,
    )
    client.post(address(client), way="drop", version=client.version(rule), confirmed="yes")

    assert team.stopped(sandbox, "make all", "rm a", "tar x") == ["rm a"]


def test_a_change_that_cannot_be_made_says_why_and_changes_nothing(sandbox):
    rule = sandbox.remember("use pnpm, not npm").memory
    stop(sandbox, "npm view react")
    client = Client(sandbox)
    path, stale = address(client), client.version(rule)
    client.post(f"/memory/{rule.id}/edit", version=stale, type="devops")
    refusals = {
        ("unless", " "): "Give the word",
        ("unless", "*"): "Turn it off instead",
        ("unless", "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"): "credential",
        ("except_in", "a?"): "globs know only",
        ("drop", ""): "in that way",
        ("widen", "x"): "Choose how",
        ("unless", "view"): "changed after it was shown",
    }

    for (way, value), cause in refusals.items():
        assert cause in client.post(path, 409, way=way, value=value, version=stale, confirmed="yes")
    assert Curator(client.recall).dossier(rule.id).memory.guards is None


def test_a_stop_by_a_replaced_rule_leads_to_the_newer(sandbox):
    sandbox.remember("use pnpm, not npm")
    stop(sandbox, "npm ci")
    newer, client = sandbox.remember("use npm, not pnpm").memory, Client(sandbox)

    assert f'{newer.id}">A newer rule' in client.get(address(client))


def test_a_teams_guard_can_only_be_turned_off(sandbox):
    team.trusted(sandbox, team.PNPM)
    stop(sandbox, "npm view react")
    client = Client(sandbox)
    page = client.get(path := address(client))

    assert "change recall.toml" in words(page)
    assert "Pass with" not in page
    client.post(path, 409, way="unless", value="view")
    client.post(path, way="off", version=field(client.post(path, choice="off"), "version"), confirmed="yes")
    assert team.stopped(sandbox, "npm ci") == []


def test_an_adopted_guard_is_narrowed_for_the_user_alone(sandbox):
    (file := sandbox.project / "AGENTS.md").write_text("- Use pnpm, not npm.\n")
    sandbox.recall("adopt", "--yes")
    stop(sandbox, "npm view react")
    client = Client(sandbox)
    preview = client.post(path := address(client), choice="unless view")

    assert "adopted from AGENTS.md" in words(preview)
    client.post(path, way="unless", value="view", version=field(preview, "version"), confirmed="yes")
    assert team.stopped(sandbox, "npm view vue", "npm ci") == ["npm ci"]
    assert file.read_text() == "- Use pnpm, not npm.\n"
    assert "Adopted from AGENTS.md" in words(client.get("/memory"))
