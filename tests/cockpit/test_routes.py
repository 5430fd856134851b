"""The cockpit's routes, in this process."""

import sys

import pytest

from recall_cockpit.application import ROUTES
from recall_cockpit.rendering import excerpt, visible
from recall_core import Curator, Inspector, RecallError
from recall_core.contexts import tool_calls
from recall_core.store import activity, daily
from support.agent import Agent
from support.cockpit import Client, field, words
from support.models import ScriptedCommand, Session


@pytest.fixture
def client(sandbox):
    return Client(sandbox)


def rows(client, *tables):
    with client.recall.read() as store:
        return [store.query(f"SELECT * FROM {table} ORDER BY 1, 2") for table in tables]


def test_every_route_needs_the_token_and_the_right_host_origin_and_csrf_token(client):
    own, form = {"Origin": client.access.origin}, {"csrf": client.access.csrf}
    routes = [*((method, path) for method, path, _ in ROUTES), ("GET", "/static/base.css"), ("GET", "/none")]

    policy = client.http.get("/memory").headers["Content-Security-Policy"]
    assert (policy.startswith("default-src 'none'"), "unsafe" in policy) == (True, False)

    for method, path in routes:
        for wrong in ({"Host": "example.test:8765"}, {"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}):
            assert client.http.request(method, path, data=form, headers=own | wrong).status_code == 403
        if method == "POST":
            assert client.http.post(path, data=form).status_code == 403
            assert client.http.post(path, data={"csrf": "é"}, headers=own).status_code == 403
    client.get("/undo", 405)
    client.http.cookies.clear()
    for method, path in routes:
        refused = client.http.request(method, f"{path}?token=wrong", data=form, headers=own)
        assert refused.status_code == 401
        assert refused.headers["Content-Security-Policy"] == policy


def test_an_agent_cannot_open_it_and_other_commands_do_not_load_it(sandbox):
    assert "Only the user" in sandbox.error("ui", env={"CLAUDECODE": "1"})
    assert "Recall stopped" in Agent(sandbox).tries("env -i recall ui --no-open").stop
    script = (
        "import recall_core as r, recall_core.cli.root as c, sys; c.build(r.Recall()); print(*sys.modules)"
    )
    loaded = set(sandbox.run([sys.executable, "-c", script]).stdout.decode().split())
    assert "recall_cockpit.commands" in loaded
    assert loaded.isdisjoint({"starlette", "uvicorn", "jinja2"})


def test_listing_filters_and_pages(sandbox, client):
    assert "recall setup" in client.get("/memory?page=x&type=y")
    sandbox.load([{"text": f"note {n}."} for n in range(26)])
    sandbox.remember("the cache is shared", origin="agent", cwd=sandbox.repository("other"))

    assert "note 0." not in client.get("/memory")
    assert "note 0." in client.get("/memory?page=2")
    assert "note 0." in client.get("/memory?page=9999999")
    assert "Nothing matches" in client.get("/memory?origin=agent&page=2&q=%00")
    assert "1 memory in all projects" in words(client.get("/memory?origin=agent&project=all"))
    client.get("/memory/none", 404)


def test_hidden_characters_are_spelled_out_and_a_long_word_is_only_cut():
    for hidden in ("\xad", "\r", "\u200d", "\u202e", "\u3164", "\udce9", "\U000e0101"):
        assert visible(f"a{hidden}b") == f"a{hidden.encode('unicode_escape').decode()}b"
    for needed in ("❤\ufe0f\u200d🔥", "می\u200cخواهم", "1\ufe0f\u20e3", "a\r\n\tb"):
        assert visible(needed) == needed
    assert excerpt("see\n\nhttps://example.test/long", 12) == "see https:/…"


def test_deleting_restoring_and_a_guards_mode(sandbox, client):
    rule = sandbox.remember("use pnpm, not npm").memory

    def change(action, **form):
        return words(client.post(f"/memory/{rule.id}/{action}", version=client.version(rule), **form))

    assert "Nothing is remembered" in change("delete", back="//example.test")
    assert "Enforced" in change("restore")
    assert "Advisory" in change("guard", mode="off")
    assert "like that already" in change("edit", text=rule.text)


def test_the_list_says_when_only_part_of_a_rule_is_enforced(sandbox, client):
    sandbox.remember("never force push, and never write long functions")

    assert "Partly enforced" in words(client.get("/memory"))


def test_erasing_is_confirmed_takes_the_lineage_and_copies_and_names_what_is_left(sandbox, client):
    older = sandbox.remember("the host is zanzibar", key="host").memory
    rule = sandbox.remember("the host is timbuktu", key="host", override=True).memory
    Agent(sandbox, RECALL_LLM="off").runs("ping zanzibar")
    path, stale = f"/memory/{rule.id}/purge", client.version(rule)
    edited = client.post(f"/memory/{rule.id}/edit", version=stale, text="the host is timbuktu now")

    assert "changed after it was shown" in client.post(path, 409, version=stale, confirmed="yes")
    asked = client.post(path, version=client.version(rule))
    assert (older.text in asked, len(sandbox.texts("--state", "any"))) == (True, 2)
    assert "Erased 2 memories for good" in client.post(path, version=field(asked, "version"), confirmed="yes")
    assert [word for word in (b"anzibar", b"imbuktu") if word in sandbox.bytes_on_disk()] == []
    assert "timbuktu" not in client.get(f"/memory?done={field(edited, 'key')}")

    other = sandbox.remember("never mention atlantis").memory
    (sandbox.home / "mine.txt").write_text("atlantis")
    left = client.post(f"/memory/{other.id}/purge", 500, version=client.version(other), confirmed="yes")
    assert "mine.txt still holds the text" in left


def test_what_changed_after_it_was_shown_is_not_approved_edited_or_undone(sandbox, client):
    memory = sandbox.remember("keep commits small", doubt="unsure").memory
    shown, edit = client.version(memory), f"/memory/{memory.id}/edit"
    key = field(client.post(edit, version=shown, text="keep commits tiny"), "key")

    assert "changed after it was shown" in client.post("/review/approve", 409, one=f"{memory.id}:{shown}")
    assert "my draft" in client.post(edit, 409, version=shown, text="my draft")
    client.post(edit, version=client.version(memory), text="keep commits short")
    assert "has changed since" in client.post("/undo", 409, key=key)


def test_a_page_says_when_a_change_or_its_undoing_ends_a_guard(sandbox, client):
    rule = sandbox.remember("use pnpm, not npm").memory

    def edit(text):
        return client.post(f"/memory/{rule.id}/edit", version=client.version(rule), text=text)

    assert "no longer enforces its guard" in words(edit("use pnpm, not npm, except npm view"))
    done = edit("never use npm")
    assert "no longer enforces" not in words(done)
    assert "no longer enforces its guard" in words(client.post("/undo", key=field(done, "key")))


def test_undo_puts_back_what_an_approval_superseded(sandbox, client):
    older = sandbox.remember("no emoji in commit messages").memory
    newer = sandbox.remember("stop putting emojis in the commit messages", doubt="unsure").memory
    with client.recall.write() as transaction:
        activity.add_to_tally(transaction, older.id, "stopped", older.created_at, 2)
        transaction.db.execute("UPDATE derived SET from_model = '[]', awaits_model = 0 WHERE kind = 'guards'")
    tables = ("memories", "tallies", "derived", "lookup")
    before, shown = rows(client, *tables), f"{newer.id}:{client.version(newer)}"

    assert "This would be replaced" in client.post("/review/approve", one=shown)
    done = client.post("/review/approve", one=shown, **{f"replaces-{newer.id}": older.id})
    assert older.text in client.get(f"/memory/{newer.id}")
    client.post("/undo", key=field(done, "key"))
    assert rows(client, *tables) == before


def test_undo_of_a_facts_return_is_exact_and_never_leaves_two_values(sandbox, client):
    def store(value):
        return sandbox.remember(f"it uses {value}", subject="api", predicate="db", object=value).memory

    curator, first, second = Curator(client.recall), store("mysql"), store("sqlite")
    before = rows(client, "memories")
    assert "Its values over time" in client.get(f"/memory/{first.id}")

    curator.undo(curator.restore(first.id, client.version(first)))
    assert rows(client, "memories") == before
    receipt = curator.delete(second.id, client.version(second))
    store("postgres")
    with pytest.raises(RecallError, match="has come since"):
        curator.undo(receipt)


def test_the_days_count_what_happened_and_what_was_sent(sandbox, client):
    sandbox.remember("use pnpm, not npm")
    sandbox.remember("use pnpm, not npm")
    agent = Agent(sandbox)
    sent = agent.starts().context + agent.tries("npm install").stop
    agent.settle()
    returned = tool_calls.call(client.recall.reopened(read_only=True), client.recall.tools["load_rules"], {})

    def totals():
        days = Inspector(client.recall).days(client.recall.project(), 5)
        names = ("learned", "repeated", "stopped", "hook_tokens", "mcp_tokens")
        return [sum(getattr(day, name) for day in days) for name in names]

    expected = [1, 1, 1, round(len(sent) / 4), round(len(returned) / 4)]
    assert totals() == expected
    [file] = client.recall.home.logs.glob("*.sent")
    file.rename(file.with_stem(Inspector(client.recall).days(None, 3)[0].date))
    daily.import_tool_output(client.recall)
    assert (totals(), list(client.recall.home.logs.glob("*.sent"))) == (expected, [])
    assert "checks passed" in client.post("/health/check", back="/health")


def test_the_charts_show_overrides_and_the_model_calls_that_the_cap_allowed(sandbox):
    sandbox.remember("use pnpm, not npm")
    agent = Agent(sandbox)
    for command in ("npm i a", "npm i b"):
        agent.tries(command)
    agent.runs("npm i a")
    agent.settle()
    variables = ScriptedCommand(sandbox).variables | {"RECALL_LLM_DAILY_CAP": "1"}
    session = Session(sandbox, **variables)
    session.say("never use eval")  # the model finds no rule in it
    session.say("never log secrets")
    assert session.outcomes("capture") == ["answered", "over the cap"]
    elsewhere = sandbox.remember("deploy on Tuesdays", cwd=sandbox.repository("other")).memory.project_id
    client = Client(sandbox, **variables)

    here, there = (words(client.get(f"/health?project={each}")) for each in ("", elsewhere))
    for total in ("Rules learned 2", "Mistakes stopped 2", "Overrides 1", "Model calls 1", "Cap: 1"):
        assert f"{total} " in here
    assert ("Overrides 0 " in there, "Model calls 1 " in there) == (True, True)


def test_trying_says_why_and_leaves_no_trace(sandbox, client):
    sandbox.remember("use pnpm, not npm")
    sandbox.remember("never force push")
    before = rows(client, "memories", "history", "tallies"), sandbox.files()

    assert "meets its guard" in client.post("/try", text="touch made && npm i")
    assert "It would replace" in client.post("/try", kind="prompt", text="always use npm, not pnpm")
    assert '"force pushing"' in words(client.post("/try", kind="prompt", text="try force pushing it"))
    assert (rows(client, "memories", "history", "tallies"), sandbox.files()) == before
    unguarded = Client(sandbox, RECALL_DISABLE_PLUGINS="guards")
    assert "guards plugin is disabled" in unguarded.post("/try", text="npm i")
    assert [name for name in ("sessions", "journal") if (sandbox.home / name).exists()] == []


def test_a_rules_scope_is_shown(sandbox, client):
    rule = sandbox.remember("use tabs", folder="apps/web", until="2020-01-01").memory

    for page in ("/memory", f"/memory/{rule.id}"):
        assert "Only in apps/web, until 2020-01-01, expired" in words(client.get(page))
