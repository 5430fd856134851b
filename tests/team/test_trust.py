"""A clone's recall.toml is inert until it is trusted, and then follows the checkout."""

import json

import pytest

from recall_core import Curator, RecallError, Selection
from recall_team import readings, trusting
from support.team import PNPM, agent, ban, stopped, trusted, write


def test_a_clones_file_is_inert_and_announced_once_until_it_is_trusted(sandbox):
    write(sandbox, ban("zebra", "grunt", "Zebras gave up on grunt."), PNPM)
    session = agent(sandbox)

    first = [session.starts(), session.hears("build it with grunt"), session.tries("grunt build")]
    session.settle()

    assert "2 team rules" in first[0].notice
    assert "recall trust" in first[0].notice
    assert not any(word in repr(first).lower() for word in ("zebra", "pnpm"))
    assert not (first[1].notice)
    assert not (first[2].stop)
    assert not (agent(sandbox).starts().notice)
    assert b"Zebra" not in sandbox.bytes_on_disk()
    assert sandbox.json("status")["backlogs"][0]["count"] == 2

    shown = sandbox.recall("trust", exits=1).stdout
    assert "Zebras gave up" in shown
    assert "do not run grunt" in shown
    assert "do not run npm" in shown
    assert stopped(sandbox, "grunt") == []

    sandbox.recall("trust", stdin=b"y\n")

    assert "(team rule) Use pnpm, not npm." in session.hears("go on").context
    assert "Zebras" in agent(sandbox).starts().context
    stop = session.tries("grunt build").stop
    assert "because of the team's rule" in stop
    assert "recall.toml:3)" in stop
    assert stopped(sandbox, "npm i", "pnpm i") == ["npm i"]


def test_after_a_pull_new_and_changed_entries_wait_and_the_rest_go_on(sandbox):
    trusted(sandbox, ban("a", "grunt"), ban("b", "gulp"))
    session = agent(sandbox)
    session.starts()

    write(sandbox, ban("new", "bower"), "# a comment", ban("renamed", "grunt"), ban("b", "gulp", "No more."))
    told = session.runs("git pull")[1]

    assert "2 new or changed rules" in told.notice
    assert "no longer apply" in told.context
    assert "gulp" in told.context
    assert "bower" not in told.context
    assert stopped(sandbox, "grunt", "gulp", "bower") == ["grunt"]
    assert "recall.toml:12)" in session.tries("grunt").stop
    assert not session.hears("go on").notice

    assert "Was:     We gave up on gulp" in sandbox.recall("trust", "b", "--yes").stdout
    assert stopped(sandbox, "grunt", "gulp", "bower") == ["grunt", "gulp"]
    assert not session.hears("go on").notice


def test_rules_follow_the_branch_and_each_worktree_with_no_worker(sandbox):
    def commit(branch, entry):
        sandbox.git("switch", "-qc", branch)
        trusted(sandbox, entry)
        sandbox.git("add", ".")
        sandbox.git("commit", "-qm", branch)

    sandbox.git("branch", "bare")
    commit("one", ban("a", "grunt"))
    commit("two", ban("a", "gulp"))
    other = sandbox.root / "work" / "other"
    sandbox.git("worktree", "add", "-q", other, "one")

    assert stopped(sandbox, "grunt", "gulp") == ["gulp"]
    assert [bool(agent(sandbox).tries(each, cwd=str(other)).stop) for each in ("grunt", "gulp")] == [1, 0]
    assert sandbox.texts() == ["We gave up on gulp last spring."]
    assert (sandbox.json("search", "grunt"), sandbox.json("status")["active"]) == ([], 1)
    sandbox.git("switch", "-q", "bare")
    assert stopped(sandbox, "grunt", "gulp") == []
    assert agent(sandbox).starts().context == ""


def test_trust_is_by_project(sandbox):
    trusted(sandbox, PNPM)
    write(sandbox, PNPM, root=(other := sandbox.repository("other")))

    assert not agent(sandbox).tries("npm i", cwd=str(other)).stop


@pytest.mark.parametrize("has_cache", [True, False])
@pytest.mark.parametrize("damage", ["<<<<<<< HEAD", "zebra = = 1", "[rules.b]\nzebra = 1"])
def test_a_broken_file_leaves_the_last_trusted_rules_in_force(sandbox, damage, has_cache):
    trusted(sandbox, ban("a", "gulp"))
    trusted(sandbox, ban("a", "grunt"))
    for file in () if has_cache else (sandbox.home / "cache/team").iterdir():
        file.unlink()
    write(sandbox, damage)
    line = f"recall.toml:{3 + damage.count(chr(10))}"

    start = agent(sandbox).starts()

    assert f"{line} has a mistake" in start.notice
    assert "zebra" not in start.notice
    assert "grunt" in start.context
    assert stopped(sandbox, "grunt", "gulp") == ["grunt"]
    assert not agent(sandbox).starts().notice
    if has_cache:
        assert line in sandbox.error("trust", "--yes")


def test_an_unchanged_file_is_not_parsed_again_and_any_change_is_seen(sandbox, monkeypatch):
    monkeypatch.setattr(readings, "SETTLING_SECONDS", 0)
    trusted(sandbox, ban("a", "grunt"))
    with monkeypatch.context() as patch:
        patch.delattr(readings, "entries_in")
        assert stopped(sandbox, "grunt") == ["grunt"]

    write(sandbox, ban("a", "grant"))

    assert stopped(sandbox, "grunt") == []


def test_only_what_was_shown_is_trusted(sandbox):
    write(sandbox, ban("a", "grunt"))
    recall = sandbox.open()
    project = recall.project(sandbox.project)
    with recall.read() as store:
        shown = trusting.offers(store, project, readings.entries_in(project.worktree))

    write(sandbox, ban("a", "gulp"))
    trusting.accept(recall, project, shown)

    assert stopped(sandbox, "gulp", "grunt") == []


def test_trust_reveals_hidden_characters_screens_and_proves(sandbox):
    key = "ghp_" + "a1B2c3D4e5F6" * 3
    write(
        sandbox,
        ban("hidden", "grunt", r"Be kind.\u202e\U000E0041\u001b[2K\ufe01"),
        ban("key", "gulp", f"Deploy with {key} only."),
        ban("idle", "bower").replace("bower go", "ls"),
    )

    done = sandbox.recall("trust", "--yes", exits=1)

    assert "Be kind.<U+202E><U+E0041><U+001B>[2K<U+FE01>" in done.stdout
    assert "Careful" in done.stdout
    assert "recall.toml:22" in done.stderr  # the line of the guard
    assert "does not stop" in done.stderr
    assert key not in done.stdout
    assert key.encode() not in sandbox.bytes_on_disk()
    assert stopped(sandbox, "grunt", "gulp", "bower") == ["grunt", "gulp"]


def test_no_model_is_asked_about_a_teams_rule(sandbox):
    trusted(sandbox, ban("a", "grunt"), '[rules.b]\ntext = "Keep the handlers thin."')

    with sandbox.open().read() as store:
        assert store.query("SELECT max(awaits_model) AS awaits FROM derived") == [{"awaits": 0}]


def test_a_rule_that_is_off_stays_off_when_it_changes(sandbox):
    trusted(sandbox, ban("a", "grunt"), ban("b", "gulp"))
    sandbox.recall("trust", "--off", "a")
    trusted(sandbox, ban("a", "grunt", "Reworded."), ban("b", "gulp"))

    assert stopped(sandbox, "grunt", "gulp") == ["gulp"]
    assert "Reworded" not in agent(sandbox).starts().context
    assert [row["state"] for row in sandbox.json("trust", "--status")] == ["off", "trusted"]

    sandbox.recall("trust", "--on", "a")
    assert stopped(sandbox, "grunt", "gulp") == ["grunt", "gulp"]

    sandbox.recall("trust", "--revoke", "a")
    assert stopped(sandbox, "grunt", "gulp") == ["gulp"]
    assert "no rule named" in sandbox.error("trust", "--off", "a")


def test_delete_turns_one_off_and_edit_points_to_the_file(sandbox):
    trusted(sandbox, ban("a", "grunt"))
    curator = Curator(sandbox.open())
    [entry] = curator.find(Selection(), "", limit=9, offset=0)
    rule = entry.memory.id

    with pytest.raises(RecallError, match=r"Change it in recall\.toml"):
        curator.edit(rule, entry.version, text="Other words.")
    assert "Change it in recall.toml" in sandbox.error("guard", "reset", rule)
    assert "off for you alone" in curator.delete(rule, entry.version).warnings[0]
    assert stopped(sandbox, "grunt") == []

    sandbox.recall("restore", rule)
    assert stopped(sandbox, "grunt") == ["grunt"]


def test_trust_is_neither_exported_nor_brought_back_by_an_import(sandbox):
    trusted(sandbox, ban("a", "grunt"))
    sandbox.recall("export", export := sandbox.root / "export.json")
    assert json.loads(export.read_text())["memories"] == []

    backup = sandbox.recall("clear", "--force").stdout.split()[-1]
    sandbox.recall("import", backup)

    assert (stopped(sandbox, "grunt"), sandbox.texts()) == ([], [])
    assert [row["state"] for row in sandbox.json("trust", "--status")] == ["waiting"]


def test_without_the_plugin_no_team_rule_holds(sandbox):
    trusted(sandbox, ban("a", "grunt"))
    off = {"RECALL_DISABLE_PLUGINS": "team"}

    assert (stopped(sandbox, "grunt", **off), agent(sandbox, **off).starts().context) == ([], "")


def test_a_long_file_leaves_room_for_the_users_own_rules(sandbox):
    sandbox.remember("Answer in British English.")
    trusted(sandbox, *(f'[rules.r{n}]\ntext = "Module m{n} has an owner."\nguards = []' for n in range(30)))

    briefing = agent(sandbox, RECALL_LOAD_BUDGET_TOKENS="250").starts().context

    assert "British" in briefing
    assert "m0 " in briefing
    assert f"{30 - briefing.count('Module')} more notes left out" in briefing


def test_a_host_that_shows_no_notice_has_its_agent_say_that_the_file_is_there(sandbox):
    write(sandbox, PNPM)
    session = agent(sandbox, "kiro")
    session.starts()

    told = session.hears("hello").context

    assert "Tell the user" in told
    assert "recall trust" in told
    assert "pnpm" not in told
    assert session.hears("again").context == ""


def test_a_guards_examples_are_stored_as_written_but_for_a_credential(sandbox):
    examples = 'examples.must_pass = ["pnpm i", "mysql -u root -pS3cr3tXy9"]'
    guard = f'[[rules.a.guards]]\nkind = "command"\nprograms = ["npm"]\n{examples}'

    trusted(sandbox, f'[rules.a]\ntext = "Use pnpm, not npm."\n{guard}')

    [rule] = sandbox.json("list")
    assert rule["guards"][0]["examples"]["must_pass"] == ["pnpm i", "mysql -u root -p[redacted]"]
