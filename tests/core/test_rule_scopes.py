"""Rules that hold in a folder, on a branch or until a date."""

import json
import sqlite3
from contextlib import closing
from datetime import date, datetime, timedelta
from uuid import uuid4
from zoneinfo import ZoneInfo

import pytest
from sqlite_utils import Database

from recall_core import Recall
from recall_core.base import clock
from recall_core.features.delivery.tools import load_rules
from recall_core.features.library.tools import search_memory
from recall_core.memories import curation, places
from recall_core.store import schema
from support.agent import Agent

WIDE = "use pnpm, not npm"
NARROW = "in apps/legacy use npm, not pnpm"


@pytest.fixture(autouse=True)
def project(sandbox):
    sandbox.env["RECALL_LLM"] = "off"
    for folder in ("apps/legacy/src", "apps/web"):
        (sandbox.project / folder).mkdir(parents=True)
    sandbox.git("branch", "-M", "main")


@pytest.fixture
def on_day(monkeypatch):
    return lambda day: monkeypatch.setattr(clock, "today", lambda: date.fromisoformat(day))


def stopped(sandbox, *commands, folder="."):
    cwd = str(sandbox.project / folder)
    return [each for each in commands if Agent(sandbox, session=uuid4().hex).tries(each, cwd=cwd).stop]


def allowed(sandbox, folder="."):
    tools = {f"{tool} install": tool for tool in ("npm", "pnpm", "yarn")}
    refused = stopped(sandbox, *tools, folder=folder)
    return [tool for command, tool in tools.items() if command not in refused]


def briefing(sandbox, folder=".", host="claude-code"):
    return Agent(sandbox, host).starts(cwd=str(sandbox.project / folder)).context


def teach(sandbox, how, text):
    if how == "stored":
        sandbox.remember(text)
    else:
        (agent := Agent(sandbox, session="teaching")).hears(text)
        agent.settle()


@pytest.mark.parametrize("how", ["typed", "stored"])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("narrow", [NARROW, "use npm in legacy/, not pnpm"])
def test_the_narrower_rule_wins_in_its_folder_and_nowhere_else(sandbox, how, order, narrow):
    for text in [WIDE, narrow][::order]:
        teach(sandbox, how, text)

    assert allowed(sandbox) == allowed(sandbox, "apps/web") == ["pnpm", "yarn"]
    assert allowed(sandbox, "apps/legacy") == allowed(sandbox, "apps/legacy/src") == ["npm", "yarn"]
    assert [(each["state"], each["conflicts_with"]) for each in sandbox.everything()] == [
        ("active", None)
    ] * 2
    outside, inside = briefing(sandbox, "apps/web"), briefing(sandbox, "apps/legacy")
    assert (WIDE in outside, narrow in outside, WIDE in inside, narrow in inside) == (
        True,
        False,
        False,
        True,
    )


def test_each_command_of_a_line_is_judged_where_it_runs(sandbox):
    sandbox.remember(WIDE), sandbox.remember(NARROW)
    wrong = [
        "cd apps/legacy && pnpm install",
        "pnpm -C apps/legacy install",
        "(cd apps/legacy && npm ci) && npm ci",
        "cd apps/legacy && npm ci && cd ../web && npm ci",
        "npm install legacy",
    ]
    right = [
        "cd apps/legacy && npm ci",
        "npm --prefix apps/legacy ci",
        "pnpm install && cd apps/legacy && npm ci",
        "cd apps/legacy && cd ../web && pnpm install",
    ]

    assert stopped(sandbox, *wrong, *right) == wrong


@pytest.mark.parametrize("exception", ["in apps/legacy use npm", "npm is fine in apps/legacy"])
def test_an_exception_need_not_ban_anything(sandbox, exception):
    sandbox.remember(exception), sandbox.remember("never use npm")

    assert "npm" in allowed(sandbox, "apps/legacy")
    assert "npm" not in allowed(sandbox)


def test_naming_a_folder_among_others_does_not_put_a_command_in_it(sandbox):
    sandbox.remember(WIDE), sandbox.remember(NARROW)
    sandbox.remember("never run `rm -rf`", folder="apps/legacy")
    (sandbox.project / "src").mkdir()
    wrong = [
        "pnpm exec eslint apps/legacy",
        "pnpm add @types/node --filter ./apps/legacy",
        "cd apps/legacy && pnpm exec eslint ../web",
        "npm exec eslint src apps/web",
        "rm -rf src apps/legacy",
    ]
    right = [
        "pnpm exec eslint src apps/legacy",
        "pnpm exec eslint . apps/legacy",
        "pnpm exec prettier 'src/**/*.ts' 'apps/legacy/**/*.js'",
        "npm run src -w apps/legacy",
        "rm -rf src",
    ]

    assert stopped(sandbox, *wrong, *right) == wrong


def test_deleting_the_whole_checkout_meets_its_path_guards(sandbox):
    sandbox.remember("never delete data/raw")
    wrong = ["rm -rf .", f"cd /tmp && rm -r {sandbox.project}", "cd apps && rm -rf ../"]
    right = ["cd apps && rm -rf .", "rm -rf ../other", 'cd "$SCRATCH" && rm -rf .', "find . -name a -delete"]

    assert stopped(sandbox, *wrong, *right) == wrong
    assert [each["part"] for each in sandbox.json("guard", "test", "rm -rf ..")["rules"]] == [
        f"delete {sandbox.project.parent}"
    ]


def test_only_the_guard_that_stops_the_narrower_choice_gives_way(sandbox):
    sandbox.remember("use pnpm, not npm or yarn"), sandbox.remember(NARROW)

    assert allowed(sandbox, "apps/legacy") == ["npm"]


def test_the_deeper_folder_wins_and_between_equals_the_newer(sandbox):
    sandbox.remember(NARROW), sandbox.remember(WIDE, folder="apps")
    assert allowed(sandbox, "apps/legacy") == ["npm", "yarn"]

    sandbox.remember(WIDE, folder="apps/legacy|apps/web")
    assert allowed(sandbox, "apps/legacy") == ["pnpm", "yarn"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_projects_rule_beats_a_universal_one_in_that_project(sandbox, order):
    for text, universal in [(WIDE, True), ("use npm, not pnpm", False)][::order]:
        sandbox.remember(text, universal=universal)
    other = sandbox.repository("other")

    assert allowed(sandbox) == ["npm", "yarn"]
    assert sandbox.json("guard", "test", "npm install", cwd=other)["verdict"] == "stop"
    assert sandbox.json("review", "list") == []
    assert WIDE not in Agent(sandbox).tries("npm install").context.partition("bear on")[2]


def test_the_wider_rule_holds_again_once_the_narrower_is_deleted_or_reworded(sandbox):
    sandbox.remember(WIDE)
    narrow = sandbox.remember(NARROW).memory.id

    sandbox.recall("delete", narrow)
    assert allowed(sandbox, "apps/legacy") == ["pnpm", "yarn"]
    sandbox.recall("restore", narrow)
    assert allowed(sandbox, "apps/legacy") == ["npm", "yarn"]
    sandbox.recall("edit", narrow, "in apps/legacy never use yarn")
    assert allowed(sandbox, "apps/legacy") == ["pnpm"]


def test_rules_of_one_scope_still_replace_each_other(sandbox):
    older = sandbox.remember(NARROW).memory

    newer = sandbox.remember(WIDE, folder="./apps/legacy")

    assert [each.id for each in newer.superseded] == [older.id]


def test_an_agent_at_the_root_hears_of_a_folders_rule_once_when_it_works_there(sandbox):
    rule = sandbox.remember("write comments in French", folder="apps/legacy").memory.text
    file = str(sandbox.project / "apps/legacy/src/a.js")
    reader, asked = Agent(sandbox), Agent(sandbox, session="two")

    assert rule not in reader.starts().context + reader.tries("ls apps/web").context
    assert rule not in reader.hears("write the comments in French for apps/web").context
    assert f"(only in apps/legacy; beats wider notes) {rule}" in reader.uses("Read", file_path=file).context
    assert rule not in reader.uses("Read", file_path=file).context
    assert rule in reader.tries(f"cat {file}", agent_id="helper").context
    asked.starts()
    assert asked.hears("fix the build of `apps/legacy`.").context.count(rule) == 1


def test_an_agent_that_leaves_the_folder_hears_of_the_wider_rule(sandbox):
    sandbox.remember(WIDE), sandbox.remember(NARROW)
    agent, inside = Agent(sandbox), {"cwd": str(sandbox.project / "apps/legacy")}

    assert WIDE not in agent.starts(**inside).context + agent.tries("npm install", **inside).context
    assert WIDE in agent.tries("cd ../web && ls", **inside).context


def test_a_host_that_takes_no_advice_on_calls_is_briefed_on_every_folder(sandbox):
    sandbox.remember(WIDE), sandbox.remember(NARROW)
    [host, *_] = (
        n for n, each in sandbox.open().runtimes.items() if not each.capabilities.advises_tool_calls
    )

    sent = briefing(sandbox, host=host)

    assert WIDE in sent
    assert f"(only in apps/legacy; beats wider notes) {NARROW}" in sent


def test_load_rules_names_the_folders_that_have_rules_and_gives_them_on_request(sandbox):
    sandbox.remember(WIDE), sandbox.remember(NARROW)
    recall = Recall(sandbox.env, folder=sandbox.project)

    at_root, there = load_rules(recall), load_rules(recall, folder="apps/legacy")

    assert (NARROW in at_root["rules"], at_root["counts"]["dropped"]) == (False, 0)
    assert "Other rules hold in apps/legacy" in at_root["summary"]
    assert (NARROW in there["rules"], WIDE in there["rules"]) == (True, False)
    assert "(only in apps/legacy" in search_memory(recall, "npm")["results"]


def test_a_folder_limits_guards_on_files(sandbox):
    sandbox.remember("never use console.log", folder="apps/web")
    sandbox.remember("never delete *.db files", folder="apps/legacy")
    agent = Agent(sandbox)
    paths = ["apps/web/a.js", "apps/legacy/a.js", "apps/website/a.js"]

    replies = [agent.uses("Write", file_path=each, content="console.log(1)") for each in paths]

    assert [bool(reply.stop) for reply in replies] == [True, False, False]
    assert "it holds only in apps/web" in replies[0].stop
    assert stopped(sandbox, "rm apps/legacy/a.db", "rm apps/web/a.db apps/legacy/a.txt") == [
        "rm apps/legacy/a.db"
    ]


def test_a_branch_rule_follows_switches_within_a_line(sandbox):
    assert sandbox.remember("on main, never commit").memory.branch == "main"
    sandbox.remember("on release/* branches, never force push")
    (sandbox.project / "notes.txt").touch()
    on_main = ["git commit -m x", "git checkout notes.txt && git commit -m x", "git push -f origin release/1"]
    on_release = ["git push --force", "git switch main && git commit -m x"]

    assert stopped(sandbox, *on_main, "git checkout -b fix && git commit -m x", "git push -f") == on_main
    sandbox.git("switch", "-c", "release/2.0")
    assert stopped(sandbox, *on_release, "git commit -m x", "git push -f origin mine") == on_release


def test_a_branch_rule_goes_by_the_worktree_that_a_call_acts_in(sandbox):
    sandbox.remember("on main, never commit"), sandbox.remember("on main, never edit src/")
    sandbox.git("worktree", "add", "../topic"), sandbox.git("worktree", "add", "trees/fix")
    wrong = ["git commit", "git -C ../topic switch -c other && git commit", "touch src/a"]
    right = [
        "cd ../topic && git commit",
        "git -C trees/fix commit",
        "git worktree add ../new && cd ../new && git commit",
        'cd "$CHECKOUT" && git commit',
        "touch trees/fix/src/a",
    ]

    assert stopped(sandbox, *wrong, *right) == wrong
    assert stopped(sandbox, f"git -C {sandbox.project} commit", "git commit", folder="../topic") == [
        f"git -C {sandbox.project} commit"
    ]


@pytest.mark.parametrize("folder", ["apps//web", "apps/./web", "apps/web/."])
def test_a_folder_is_stored_in_the_form_that_matches(sandbox, folder):
    assert sandbox.remember("never run helm", folder=folder).memory.folder == "apps/web"


def test_a_switch_of_branch_in_a_session_brings_and_ends_its_rules(sandbox):
    rule = sandbox.remember("make only small fixes", branch="release/*").memory.text
    agent = Agent(sandbox)
    assert rule not in agent.starts().context

    sandbox.git("switch", "-c", "release/2.0")
    finished = {"hook_event_name": "PostToolUse", "tool_response": {"stdout": ""}}
    assert rule in agent.tries("git switch -c release/2.0", **finished).context
    assert agent.hears("go on").context == ""

    sandbox.git("switch", "main")
    ended = agent.hears("go on").context
    assert "no longer apply" in ended
    assert rule in ended
    assert agent.hears("go on").context == ""


def test_this_branch_is_the_one_that_is_checked_out(sandbox):
    sandbox.git("switch", "-c", "spike/cache")

    assert sandbox.remember("on this branch, never use npm").memory.branch == "spike/cache"
    assert "npm" not in allowed(sandbox)


@pytest.mark.parametrize("how", ["typed", "stored"])
def test_a_rule_holds_on_its_last_day_and_is_then_gone(sandbox, on_day, how):
    on_day("2026-12-10")
    teach(sandbox, how, dated := "until 2026-12-20 use npm, not pnpm")
    teach(sandbox, how, WIDE)
    agent = Agent(sandbox, session="long")

    on_day("2026-12-20")
    assert allowed(sandbox) == ["npm", "yarn"]
    assert [text in agent.starts().context for text in (dated, WIDE)] == [True, False]

    on_day("2026-12-26")
    assert allowed(sandbox) == ["pnpm", "yarn"]
    assert [text in briefing(sandbox) for text in (dated, WIDE)] == [False, True]
    assert dated not in Agent(sandbox).hears("install it with npm or pnpm").context
    assert dated not in load_rules(Recall(sandbox.env, folder=sandbox.project))["rules"]
    ended, _, arrived = agent.hears("go on").context.partition("\n\n")
    assert ("no longer apply" in ended, dated in ended, WIDE in arrived) == (True, True, True)


def test_a_relative_day_is_fixed_when_it_is_said(sandbox, on_day):
    on_day("2026-12-08")
    teach(sandbox, "typed", text := "don't run terraform apply until Friday")
    assert stopped(sandbox, "terraform apply")

    on_day("2026-12-15")
    assert not stopped(sandbox, "terraform apply")
    assert sandbox.remember(text).memory.until == "2026-12-18"


def test_the_last_day_ends_in_the_local_zone(sandbox):
    west, east = "Etc/GMT+12", "Etc/GMT-14"  # 26 hours apart, so never on the same day
    sandbox.remember(WIDE, until=(datetime.now(ZoneInfo(west)) + timedelta(minutes=5)).date().isoformat())

    assert [WIDE in sandbox.briefing(env={"TZ": zone}) for zone in (west, east)] == [True, False]


def test_options_set_change_and_clear_a_scope(sandbox):
    here = sandbox.project / "apps/web"
    stored = sandbox.json(
        "store", WIDE, "--folder", ".", "--branch", "main", "--until", "2999-01-01", cwd=here
    )

    assert (stored["folder"], stored["branch"], stored["until"]) == ("./apps/web", "main", "2999-01-01")
    for command in (["list"], ["search", "pnpm"], ["show", stored["id"]], ["guard", "list"]):
        assert "in ./apps/web, on main" in sandbox.recall(*command, env={"COLUMNS": "200"}).stdout
    assert "has passed" in sandbox.recall("edit", stored["id"], "--until", "2020-01-01").stdout
    assert sandbox.json("list")[0]["enforced"] is False
    sandbox.recall("edit", stored["id"], "never use npm", "--no-until", "--no-branch")
    assert (allowed(sandbox), allowed(sandbox, "apps/web")) == (["npm", "pnpm", "yarn"], ["pnpm", "yarn"])
    sandbox.recall("edit", stored["id"], "--no-folder")
    assert allowed(sandbox) == ["pnpm", "yarn"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--until", "soon"], "soon is not a day"),
        (["--until", "2026-02-30"], "not a day"),
        (["--folder", "../elsewhere"], "not a folder inside"),
        (["--folder", "a/../../b"], "not a folder inside"),
        (["--branch", "two words"], "not a branch"),
    ],
)
def test_an_unusable_scope_is_refused(sandbox, options, cause):
    rule = sandbox.remember(WIDE).memory

    assert cause in sandbox.error("store", "use tabs", *options)
    assert cause in sandbox.error("edit", rule.id, *options)
    assert [(each["text"], each["updated_at"]) for each in sandbox.json("list")] == [(WIDE, rule.updated_at)]


def test_a_rule_moves_between_a_project_and_all_projects(sandbox):
    rule, other = sandbox.remember(WIDE).memory.id, sandbox.repository("other")

    def verdicts():
        return [
            sandbox.json("guard", "test", "npm i", cwd=each)["verdict"] for each in (sandbox.project, other)
        ]

    sandbox.recall("edit", rule, "--global")
    assert verdicts() == ["stop", "stop"]
    sandbox.recall("edit", rule, "--here", cwd=other)
    assert verdicts() == ["pass", "stop"]


def test_an_export_keeps_scopes_and_their_absence(sandbox):
    sandbox.remember(WIDE), sandbox.remember("use npm, not pnpm", folder="apps/legacy", until="2999-01-01")
    sandbox.remember("in apps/web never use yarn", folder="")
    before = sandbox.json("list")
    (file := sandbox.root / "export.json").write_text(json.dumps(sandbox.json("export")))
    markdown = sandbox.recall("export", "--format", "markdown").stdout

    sandbox.recall("clear", "--force")
    sandbox.recall("import", file)

    assert sandbox.json("list") == before
    assert allowed(sandbox, "apps/legacy") == ["npm"]
    assert "- In apps/legacy/, until 2999-01-01: use npm, not pnpm" in markdown


def test_a_file_without_scopes_gets_them_from_its_words(sandbox):
    sandbox.load([{"text": "until Friday, never deploy", "created_at": "2020-03-04T12:00Z"}])

    assert sandbox.json("list")[0]["until"] == "2020-03-06"


@pytest.mark.parametrize("is_damaged", [False, True])
def test_rules_of_a_store_of_version_1_get_their_scopes(sandbox, is_damaged):
    for text in (WIDE, NARROW, expired := "until 2020-12-20 never use yarn"):
        sandbox.remember(text)
    database = sandbox.home / "recall.db"
    with closing(sqlite3.connect(database)) as db:
        db.executescript("""
            CREATE TABLE kept AS SELECT * FROM memories;
            DROP TABLE memories;
            DELETE FROM derived WHERE kind = 'rivals';
            UPDATE derived SET version = 2;
            DELETE FROM _sqlite_migrations WHERE name = 'add_places';
            DROP TABLE taught_in;
            DROP TABLE pauses;
            PRAGMA user_version = 1;
        """)
        schema.create_tables(old := Database(memory=True))
        for [sql] in old.execute(
            "SELECT sql FROM sqlite_master WHERE tbl_name = 'memories' AND sql NOT NULL"
        ):
            db.execute(sql)
        columns = ", ".join(old.table("memories").columns_dict)
        db.executescript(f"INSERT INTO memories SELECT {columns} FROM kept; DROP TABLE kept; VACUUM")
        old.close()

    if is_damaged:
        with database.open("r+b") as file:
            file.seek(100)
            file.write(bytes(3996))  # the definitions of the tables
        sandbox.recall("doctor", "--fix")
    assert [text in briefing(sandbox) for text in (WIDE, NARROW, expired)] == [True, False, False]
    (agent := Agent(sandbox)).hears("go on"), agent.settle()

    assert allowed(sandbox) == ["pnpm", "yarn"]
    assert allowed(sandbox, "apps/legacy") == ["npm", "yarn"]
    assert [each["until"] for each in sandbox.json("list")] == ["2020-12-20", None, None]


def guarded(sandbox, guard, **scope):
    rule = sandbox.remember("keep to the check", **scope).memory
    with sandbox.open().write() as transaction:
        curation.set_guards(transaction, rule, [guard])


def writes(sandbox, agent, path):
    (file := sandbox.project / path).write_text("changed")
    call = {"tool_name": "Write", "tool_input": {"file_path": str(file), "content": "changed"}}
    agent.tries("", **call, hook_event_name="PostToolUse", tool_response={})


def test_a_folder_limits_which_changes_call_for_a_check(sandbox):
    check = {"kind": "command", "programs": "make", "subcommand": "test"}
    commit = {"kind": "command", "programs": "git", "subcommand": "commit"}
    guarded(sandbox, {"kind": "finish", "needs": [check]}, folder="apps/web")
    guarded(
        sandbox, {"kind": "requires", "before": [commit], "needs": [check]}, folder="apps/web", branch="main"
    )
    agent = Agent(sandbox)

    def is_held():
        ending = agent.send({"hook_event_name": "Stop", "session_id": "one", "cwd": str(sandbox.project)})
        return bool(ending.stop), bool(agent.tries("git commit -m x").stop)

    agent.hears("go on"), writes(sandbox, agent, "apps/legacy/a.js")
    assert is_held() == (False, False)
    agent.hears("go on"), writes(sandbox, agent, "apps/web/a.js")
    assert is_held() == (True, True)
    agent.hears("go on"), agent.runs("make test"), writes(sandbox, agent, "apps/legacy/b.js")
    assert is_held() == (False, False)


@pytest.mark.parametrize(("path", "is_sent_back"), [("apps/web/a.js", True), ("apps/legacy/a.js", False)])
def test_a_folder_limits_what_a_script_is_blamed_for(sandbox, path, is_sent_back):
    sandbox.remember("never use console.log", folder="apps/web")
    agent = Agent(sandbox)

    agent.hears("go on"), agent.runs("./script.sh")
    (sandbox.project / path).write_text("console.log(1)")

    ending = agent.send({"hook_event_name": "Stop", "session_id": "one", "cwd": str(sandbox.project)})
    assert bool(ending.stop) == is_sent_back


def test_only_the_start_of_a_huge_prompt_is_searched_for_paths(sandbox):
    text = f"look at `web/app.js` {'word ' * places.MAX_CHARACTERS_READ} and api/main.py"

    place = places.of_prompt(sandbox.open().project(sandbox.project), str(sandbox.project), text)

    assert place.names == [[], ["web", "app.js"]]
