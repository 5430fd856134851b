"""Adding a rule, the one form that changes it, and what its page says of it."""

import pytest

from recall_core import Curator, Selection
from support import team
from support.cockpit import Client, field, words
from support.guards import command
from support.past import answer
from support.sync_homes import empty_remote, with_remote


@pytest.fixture(autouse=True)
def no_model(sandbox):
    sandbox.env["RECALL_LLM"] = "off"


def stored(sandbox, memory):
    with sandbox.open().read() as store:
        return store.get(memory.id)


def rules(sandbox):
    with sandbox.open().read() as store:
        return store.memories(Selection(state=None))


def test_adding_a_rule_and_changing_its_scope(sandbox, tab):
    page = tab.open("/memory")
    tab.follow("text=Add a rule")
    page.fill("#text", "use pnpm, not npm")
    page.fill("[name=folder]", "apps/web")
    tab.follow("text=Add the rule")

    assert "Stops npm. Read from the rule's words" in tab.text("#guards")
    [rule] = rules(sandbox)
    assert (rule.folder, rule.origin, bool(rule.project_id)) == ("apps/web", "user", True)

    page.select_option("[name=holds_for]", label="All projects")
    for name, value in (("folder", ""), ("branch", "release/*"), ("until", "2999-01-31")):
        page.fill(f"[name={name}]", value)
    tab.follow("#edit button")
    assert (stored(sandbox, rule).project_id, stored(sandbox, rule).scope) == (
        None,
        "on release/*, until 2999-01-31",
    )
    page.select_option("[name=holds_for]", "here")
    tab.follow("#edit button")
    assert stored(sandbox, rule).project_id == rule.project_id


def test_one_form_saves_the_text_and_the_mode(sandbox, tab):
    rule = sandbox.remember("use pnpm, not npm").memory
    page = tab.open(f"/memory/{rule.id}")
    page.fill("#text", "use pnpm, not yarn")
    page.select_option("[name=mode]", "always")
    page.fill("[name=until]", "whenever")
    tab.follow("#edit button")
    assert "whenever is not a day" in tab.text()
    assert stored(sandbox, rule) == rule

    page.fill("[name=until]", "")
    tab.follow("#edit button")
    assert (stored(sandbox, rule).text, stored(sandbox, rule).guard_mode) == ("use pnpm, not yarn", "always")


def test_approving_with_the_edits_just_made_confirms_what_it_would_replace(sandbox, tab):
    older = sandbox.remember("use pnpm, not npm").memory
    proposal = sandbox.remember("keep commits small", doubt="unsure").memory
    page = tab.open("/review")
    tab.follow("article a:text-is('Edit')")
    page.fill("#text", "use npm, not pnpm")
    tab.follow("[name=approve]")
    assert "would replace: use pnpm, not npm" in tab.text("[role=alert]")
    assert stored(sandbox, proposal) == proposal

    tab.follow("[name=approve]")
    assert "Approved: use npm, not pnpm" in tab.text(".notice")
    assert [stored(sandbox, each).state for each in (proposal, older)] == ["active", "superseded"]
    tab.follow("button:text('Undo')")
    assert [stored(sandbox, each) for each in (proposal, older)] == [proposal, older]


def test_only_the_version_of_a_teams_rule_that_holds_is_listed(sandbox, tab):
    team.trusted(sandbox, team.ban("tool", "bower"))
    team.trusted(sandbox, team.ban("tool", "grunt"))

    for project in ("all", ""):
        tab.open(f"/memory?project={project}")
        assert "1 memory" in tab.text()
        assert ("grunt" in tab.text(), "bower" in tab.text()) == (True, False)
    assert "Team rule in recall.toml" in tab.text()
    tab.follow("text=gave up on grunt")
    assert "Stops grunt. From your team's file" in tab.text("#guards")
    assert tab.page.locator("#edit textarea").count() == 0
    tab.page.select_option("[name=mode]", "off")
    tab.follow("#edit button")
    assert team.stopped(sandbox, "grunt go") == []
    tab.open("/memory?state=any&q=bower")
    assert "Not in this checkout" in tab.text()


def test_a_page_says_who_wrote_each_guard_and_whether_the_rule_is_synced(sandbox, tab):
    rule = with_remote(sandbox).remember("never force push, and ship with care").memory
    answer(sandbox, rule, command("make deploy"))
    tab.open(f"/memory/{rule.id}")
    assert "Stops make deploy. Written by a model" in tab.text("#guards")
    assert "ynced" not in tab.text()

    sandbox.recall("sync", "setup", str(empty_remote(sandbox)))
    newer, client = sandbox.remember("log in JSON").memory, Client(sandbox)
    local = sandbox.remember("be brief", cwd=sandbox.repository("other")).memory

    tab.open(f"/memory/{rule.id}")
    assert "Synced: a change here reaches your other machines" in tab.text()
    assert "Not synced yet" in client.get(f"/memory/{newer.id}")
    assert "its project has no remote" in client.get(f"/memory/{local.id}")


def test_adding_is_refused_with_the_text_kept_and_can_be_undone(sandbox):
    client = Client(sandbox)
    other = sandbox.remember("be brief", cwd=sandbox.repository("other")).memory
    for wrong in ({"folder": "../x"}, {"branch": "a b"}, {"holds_for": "none"}):
        assert "Not added" in (page := client.post("/memory/new", 409, text="log in JSON", **wrong))
        assert ">log in JSON</textarea>" in page
    client.post("/memory/new", 409, text=" ")
    Client(sandbox, CLAUDECODE="1").post("/memory/new", 409, text="log in JSON")

    added = client.post("/memory/new", text="on main, never commit", holds_for=other.project_id, branch="")
    assert (rules(sandbox)[0].branch, rules(sandbox)[0].project_id) == ("main", other.project_id)
    client.post("/undo", key=field(added, "key"))
    assert rules(sandbox) == [other]
    assert "Known already" in client.post(f"/memory/new?project={other.project_id}", text="be brief")


def test_fields_that_were_left_alone_change_nothing(sandbox):
    rule, client = sandbox.remember("use pnpm, not npm").memory, Client(sandbox)
    form = {"type": rule.type, "mode": "ask", "holds_for": "here", "folder": "", "branch": "", "until": ""}

    def save(text):
        return client.post(f"/memory/{rule.id}/edit", version=client.version(rule), text=text, **form)

    assert "like that already" in save(rule.text)
    save("in apps/web, use pnpm, not npm")
    assert stored(sandbox, rule).folder == "apps/web"


def test_a_page_names_the_user_as_the_author_of_a_written_guard(sandbox):
    rule, curator = sandbox.remember("be careful").memory, Curator(sandbox.open())
    curator.edit(rule.id, curator.dossier(rule.id).version, guards=[command("make")])

    assert "Stops make . Written by you" in words(Client(sandbox).get(f"/memory/{rule.id}"))
