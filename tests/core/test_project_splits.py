"""Projects merge only with evidence, and part again with the memories taught in each."""

import json
import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from recall_core import Draft, Recall
from recall_core.base.project import repository_of
from recall_core.contexts import tool_calls
from recall_core.store import derived
from support.agent import Agent
from support.sandbox import Sandbox

STARTER, SHOP, BLOG = "git@h:acme/starter", "git@h:me/shop", "git@h:me/blog"
PNPM, NPM = "use pnpm, not npm", "use npm, not pnpm"


@pytest.fixture(autouse=True)
def no_model(sandbox):
    sandbox.env["RECALL_LLM"] = "off"


@pytest.fixture
def shop(sandbox):
    return sandbox.clone("shop", STARTER)


@pytest.fixture
def blog(sandbox):
    return sandbox.clone("blog", STARTER)


def point(sandbox, folder, remote):
    sandbox.git("remote", "set-url", "origin", remote, cwd=folder)


def held(sandbox, *folders):
    return [sorted(sandbox.texts(cwd=folder)) for folder in folders]


def stopped(sandbox, folder, *lines):
    return [line for line in lines if sandbox.tool(os.urandom(4).hex(), line, cwd=folder).decision]


def start(sandbox, folder):
    return sandbox.hook("SessionStart", os.urandom(4).hex(), source="startup", cwd=folder)


def as_in_the_first_release(sandbox):
    """Remove what that version did not record."""
    sandbox.recall("flush")
    with closing(sqlite3.connect(sandbox.home / "recall.db")) as db:
        db.executescript("""
            DELETE FROM taught_in;
            DELETE FROM project_aliases WHERE alias GLOB 'folder:*';
        """)


@pytest.mark.parametrize("name", ["origin", "template"])
def test_a_templates_remote_and_commits_do_not_merge_two_projects(sandbox, shop, blog, name):
    for folder, rule in ((shop, PNPM), (blog, NPM)):
        sandbox.git("remote", "remove", "origin", cwd=folder)
        sandbox.remember(rule, cwd=folder)
    said = []
    for folder in (shop, blog, blog):
        sandbox.git("config", f"remote.{name}.url", STARTER, cwd=folder)
        said.append(sandbox.recall("project", "register", cwd=folder).stderr)

    assert ["memories stay apart" in each for each in said] == [False, True, False]
    assert held(sandbox, shop, blog) == [[PNPM], [NPM]]

    sandbox.recall("project", "merge", shop, cwd=blog)
    assert held(sandbox, shop, blog) == [[NPM, PNPM]] * 2
    assert len(sandbox.json("review", cwd=shop)) == 1


@pytest.mark.parametrize("is_paused", [False, True])
def test_a_session_is_told_of_a_merge(sandbox, is_paused):
    clone = sandbox.clone("clone", SHOP)
    sandbox.remember("there", cwd=clone)
    if is_paused:
        sandbox.recall("pause", cwd=clone)
    sandbox.remember("here")
    sandbox.git("remote", "add", "origin", SHOP)

    sandbox.hook("SessionStart", source="startup")
    sandbox.recall("flush")

    notice = sandbox.tool().notice
    assert ("one project now" in notice, "recall resume" in notice) == (True, is_paused)
    assert held(sandbox, clone) == [["here", "there"]]


def test_a_pause_spreads_only_with_evidence_and_a_word_to_the_user(sandbox, shop, blog):
    sandbox.remember(PNPM, cwd=shop)
    sandbox.git("remote", "remove", "origin", cwd=blog)
    said = []
    for folder in (blog, sandbox.project):  # only the second has made a commit that the shop has
        sandbox.recall("pause", cwd=folder)
        sandbox.git("remote", "add", "origin", STARTER, cwd=folder)
        assert stopped(sandbox, shop, "npm i")
        said.append(sandbox.recall("project", "register", cwd=folder).stderr)

    assert "memories stay apart" in said[0]
    assert "both are until `recall resume`" in said[1]


def test_the_advice_after_a_split_joins_the_checkouts_again(sandbox, shop, blog):
    sandbox.remember(PNPM, cwd=blog)
    sandbox.recall("project", "register", cwd=shop)
    point(sandbox, shop, SHOP)
    assert "give them the same remote" in sandbox.recall("list", cwd=shop).stderr

    point(sandbox, blog, SHOP)
    sandbox.recall("project", "merge", blog, cwd=shop)

    assert held(sandbox, shop, blog) == [[PNPM]] * 2


def test_a_split_that_a_tool_causes_is_told_to_the_next_session(sandbox, shop, blog):
    sandbox.remember(PNPM, cwd=shop)
    sandbox.remember("keep functions short", cwd=blog)
    point(sandbox, blog, BLOG)
    recall = Recall(sandbox.env, folder=blog)

    assert PNPM not in tool_calls.call(recall, recall.tools["load_rules"], {})
    assert "separate projects now" in start(sandbox, blog).notice


def test_projects_without_a_shared_remote_cannot_be_merged(sandbox, shop):
    sandbox.remember("there", cwd=shop)

    assert "share no remote" in sandbox.error("project", "merge", shop)
    assert held(sandbox, sandbox.project, shop) == [[], ["there"]]


@pytest.mark.parametrize("change", [("set-url", "origin", BLOG), ("remove", "origin")])
def test_checkouts_whose_remotes_part_get_their_own_rules_back(sandbox, shop, blog, change):
    sandbox.remember(PNPM, cwd=shop)
    assert sandbox.remember(NPM, cwd=blog).superseded
    for folder in (shop, blog):
        sandbox.remember("never force push", cwd=folder)
        sandbox.recall("checkpoint", "save", "--completed", "a", "--remaining", folder.name, cwd=folder)
    sandbox.git("remote", *change, cwd=blog)

    sandbox.hook("SessionStart", source="startup", cwd=shop)
    sandbox.recall("flush")

    assert "separate projects now" in sandbox.tool(cwd=shop).notice
    lines = ("npm i", "pnpm i", "git push -f")
    assert stopped(sandbox, shop, *lines) == ["npm i", "git push -f"]
    assert stopped(sandbox, blog, *lines) == ["pnpm i", "git push -f"]
    for folder in (shop, blog):
        assert sandbox.json("checkpoint", "load", cwd=folder)["remaining"] == folder.name
    assert held(sandbox, sandbox.clone("third", STARTER)) == [["never force push", PNPM]]


def test_a_rule_taught_just_after_parting_supersedes_nothing_of_the_other(sandbox, shop, blog):
    sandbox.recall("project", "register", cwd=blog)
    sandbox.remember(PNPM, cwd=shop)
    point(sandbox, blog, BLOG)

    assert not sandbox.remember(NPM, cwd=blog).superseded
    assert held(sandbox, shop, blog) == [[PNPM], [NPM]]


def test_a_remote_that_was_left_unseen_ties_no_new_clone(sandbox, shop, blog):
    sandbox.remember(PNPM, cwd=shop)
    point(sandbox, shop, SHOP)

    assert sandbox.briefing(cwd=blog) == ""


def test_a_folders_rules_survive_git_init_with_a_known_remote(sandbox, shop):
    plain = sandbox.root / "plain"
    plain.mkdir()
    sandbox.remember(PNPM, cwd=shop)
    sandbox.remember(NPM, cwd=plain)
    sandbox.git("init", "-q", cwd=plain)
    sandbox.git("remote", "add", "origin", STARTER, cwd=plain)

    assert held(sandbox, plain, shop) == [[NPM], [PNPM]]


def test_a_fork_and_a_renamed_repository_lose_nothing(sandbox, shop, blog):
    sandbox.remember("from a clone that is gone", cwd=blog)
    fork = sandbox.clone("fork", STARTER)
    sandbox.remember("from the fork", cwd=fork)
    shutil.rmtree(blog)
    sandbox.remember("from the shop", cwd=shop)
    sandbox.git("remote", "rename", "origin", "upstream", cwd=fork)
    sandbox.git("remote", "add", "origin", "git@h:me/starter", cwd=fork)
    everything = ["from a clone that is gone", "from the fork", "from the shop"]
    assert held(sandbox, fork, shop) == [everything] * 2

    shutil.rmtree(fork)
    point(sandbox, shop, SHOP)
    assert held(sandbox, shop) == [everything]


def test_a_split_lasts_although_the_remote_is_the_same_and_a_merge_undoes_it(sandbox, shop, blog, tmp_path):
    sandbox.remember(PNPM, cwd=shop)
    sandbox.remember("keep functions short", cwd=blog)
    sandbox.remember("never force push", cwd=(gone := sandbox.clone("gone", STARTER)))
    shutil.rmtree(gone)
    assert "Would split into 2" in sandbox.recall("project", "split", "--dry-run", cwd=shop).stdout
    assert len(sandbox.texts(cwd=shop)) == 3

    assert "1 memory taught there, and 1 whose" in sandbox.recall("project", "split", cwd=shop).stdout
    for folder in (shop, blog, sandbox.clone("third", STARTER)):
        sandbox.recall("project", "register", cwd=folder)

    apart = [["never force push", PNPM], ["keep functions short", "never force push"]]
    assert held(sandbox, shop, blog) == apart
    sandbox.recall("export", tmp_path / "all.json", "--global")
    second = Sandbox(tmp_path / "second")
    second.recall("import", tmp_path / "all.json")
    assert held(second, shop, blog) == apart

    sandbox.recall("project", "merge", blog, cwd=shop)
    assert held(sandbox, blog) == [["keep functions short", "never force push", PNPM]]


def test_a_chain_of_supersessions_is_undone_across_checkouts_only(sandbox, shop, blog):
    texts = [f"indent with {width} spaces" for width in (2, 4, 8)]
    for folder, text in zip((shop, blog, shop), texts, strict=True):
        sandbox.remember(text, cwd=folder, key="indent", override=True)

    assert sandbox.recall("project", "split", cwd=blog).stdout.count(": 1 memory taught there") == 2

    assert held(sandbox, shop, blog) == [[texts[2]], [texts[1]]]


def test_a_copy_keeps_the_guard_that_a_model_wrote(sandbox, shop, blog):
    for folder in (shop, blog):
        rule = sandbox.remember("releases are the build server's job", cwd=folder).memory
    answer = {"guards": [{"kind": "command", "programs": ["twine"]}], "must_pass": []}
    with sandbox.open().write() as transaction:
        derived.keep_answer(transaction, "guards", rule, answer)
    sandbox.recall("guard", "set", rule.id, "always", cwd=shop)

    sandbox.recall("project", "split", cwd=shop)

    assert [stopped(sandbox, each, "twine upload") for each in (shop, blog)] == [["twine upload"]] * 2


def test_the_first_releases_memories_are_placed_by_their_sessions(sandbox, shop, blog):
    for folder, rule in ((shop, PNPM), (blog, NPM)):
        sandbox.prompt(rule, folder.name, cwd=folder)
        sandbox.recall("flush")
    sandbox.remember("by a command", cwd=shop)
    as_in_the_first_release(sandbox)
    shutil.rmtree(sandbox.home / "sessions")
    point(sandbox, shop, SHOP)

    assert held(sandbox, blog, shop) == [["by a command", NPM], ["by a command", PNPM]]


@pytest.mark.parametrize("trace", ["scratch", "transcript"])
def test_what_the_first_release_kept_under_the_home_repository_stays_reachable(sandbox, trace):
    client, thesis = sandbox.user / "clientA", sandbox.user / "thesis"
    for folder in (client, thesis):
        folder.mkdir()
    sandbox.git("init", "-q", cwd=sandbox.user)
    if trace == "scratch":
        sandbox.prompt("hello", "old", cwd=client)
    else:
        (transcripts := sandbox.user / ".claude/projects/clientA").mkdir(parents=True)
        (transcripts / "old.jsonl").write_text(json.dumps({"cwd": str(client)}) + "\n")
    recall, rule = sandbox.open(), "never run make clean"
    recall.remember(
        Draft(text=rule, origin="user", runtime="claude-code", session="old"), repository_of(client)
    )
    unplaced = recall.remember(Draft(text="cite in APA", origin="user"), repository_of(thesis)).memory
    as_in_the_first_release(sandbox)

    told = [sandbox.prompt("go on", "old", cwd=client).notice, start(sandbox, client).notice]
    assert ["recall project split ~" in each for each in told] == [True, False]
    assert "recall project split ~" in " ".join(
        sandbox.run(["recall", "doctor"], cwd=client).stdout.decode().split()
    )
    assert len(sandbox.texts("--project", sandbox.user, cwd=client)) == 2

    sandbox.recall("project", "split", cwd=client)
    assert held(sandbox, client, thesis, sandbox.user) == [[rule], [], ["cite in APA"]]
    assert [stopped(sandbox, each, "make clean") for each in (client, sandbox.user)] == [["make clean"], []]
    assert start(sandbox, thesis).notice == ""

    sandbox.recall("project", "split", "--here", unplaced.short_id, cwd=thesis)
    assert held(sandbox, thesis, sandbox.user) == [["cite in APA"], []]


def test_a_host_that_shows_no_notice_has_the_agent_tell_of_the_home_repository(sandbox):
    (client := sandbox.user / "clientA").mkdir()
    sandbox.git("init", "-q", cwd=sandbox.user)
    sandbox.open().remember(Draft(text=PNPM, origin="user"), repository_of(client))
    as_in_the_first_release(sandbox)
    agent = Agent(sandbox, "kiro")

    agent.starts(cwd=str(client))

    assert "recall project split ~" in agent.hears("hello", cwd=str(client)).context


@pytest.mark.parametrize("command", [["split"], ["merge", "shop"]])
def test_an_agent_can_neither_split_nor_merge(sandbox, command):
    assert "Only the user" in sandbox.error("project", *command, env={"CLAUDECODE": "1"})
    assert sandbox.tool(command=" ".join(["recall project", *command])).decision == "deny"


def test_one_checkout_has_nothing_to_split(sandbox):
    sandbox.remember(PNPM)

    assert "Nothing to split" in sandbox.recall("project", "split").stdout
    assert "No memory has the id" in sandbox.error("project", "split", "--here", "abcdef")
