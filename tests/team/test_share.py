"""`recall share` and `recall unshare`, for the user's own rules."""

import platform

import pytest

from recall_core import Inspector, RecallError
from recall_team import sharing
from recall_team.entries import parse
from recall_team.offers import Offers
from recall_team.privacy import Privacy
from recall_team.sharing import Sharing
from recall_team.wording import tidied
from support import team
from support.sandbox import BIN, Sandbox
from support.terminal import in_terminal

RULE = "use pnpm, not npm"


@pytest.fixture(autouse=True)
def no_model(sandbox):
    sandbox.env["RECALL_LLM"] = "off"


def file_of(sandbox):
    return sandbox.project / "recall.toml"


def written(sandbox):
    return {each.name: each for each in parse(file_of(sandbox).read_bytes())}


def stored(sandbox, text, **fields):
    return sandbox.remember(text, **fields).memory.id


def share(sandbox, memory_id, wording="", **variables):
    """What the command does with one rule, in this process."""
    recall = sandbox.open(**variables)
    project = recall.project(sandbox.project)
    with recall.read() as store:
        offers, memory = Offers(recall, store, project), store.get(memory_id)
        offers.require_shareable(memory)
        update = Sharing(store, project).update_for(offers.of(memory, wording), is_reworded=bool(wording))
    assert sharing.save(recall, project, [update]) == []
    return update


def edit(sandbox, old, new):
    text = file_of(sandbox).read_text()
    assert old in text
    file_of(sandbox).write_text(text.replace(old, new, 1))


def test_a_shared_rule_stops_a_teammate_and_carries_nothing_of_the_sharer(sandbox, tmp_path):
    rule = stored(sandbox, RULE, quote="ugh, I said pnpm", session="5e551011", runtime="claude-code")
    sandbox.recall("guard", "set", rule, "always")

    shown = sandbox.recall("share", rule[:8]).stdout

    assert f"Rule:    {RULE}\n  Guard:   do not run npm" in shown
    [entry] = written(sandbox).values()
    assert (entry.text, entry.mode) == (RULE, "always")
    assert all(entry.guards[0]["examples"].values())
    for private in ("ugh", "5e551011", "claude", rule[:8], str(sandbox.root)):
        assert private not in file_of(sandbox).read_text()
    assert sandbox.git("status", "--porcelain") == "?? recall.toml\n"
    teammate = Sandbox(tmp_path / "teammate")
    file_of(teammate).write_bytes(file_of(sandbox).read_bytes())
    assert team.stopped(teammate, "npm i") == []
    teammate.recall("trust", "--yes")
    assert team.stopped(teammate, "npm i", "pnpm i") == ["npm i"]


@pytest.mark.parametrize("wording", ["", "Our lockfile belongs to pnpm, and CI fails on any other."])
def test_the_sharer_hears_one_copy_and_keeps_their_own_after_unsharing(sandbox, wording):
    rule = stored(sandbox, RULE)

    share(sandbox, rule, wording)

    started, stop = team.agent(sandbox).starts(), team.agent(sandbox).tries("npm i").stop
    assert (started.notice, started.context.count("pnpm")) == ("", 1)
    assert (wording or RULE) in stop
    assert stop.partition("<recall-notes>")[2].count("pnpm") == 1
    assert sandbox.json("unshare", rule[:8])["removed"]
    assert written(sandbox) == {}
    assert RULE in team.agent(sandbox).starts().context
    assert "the user's rule" in team.agent(sandbox).tries("npm i").stop


def test_two_shared_rules_are_not_said_to_overrule_each_others_originals(sandbox):
    for text in ("code changes come with tests", "in tests, never use time.sleep"):
        share(sandbox, stored(sandbox, text))

    assert team.agent(sandbox).starts().notice == ""


def test_sharing_again_updates_the_entry_and_keeps_edits_by_hand(sandbox):
    rule = stored(sandbox, RULE)
    name = share(sandbox, rule, "Install with pnpm only.").new.name
    edit(sandbox, 'only."\n', 'only."  # agreed in May\nbranch = "main"\n')
    before = file_of(sandbox).read_bytes()

    assert (share(sandbox, rule).action, file_of(sandbox).read_bytes()) == ("unchanged", before)

    sandbox.recall("edit", rule, "use pnpm, not npm or yarn")
    update = share(sandbox, rule)

    [entry] = written(sandbox).values()
    assert (entry.name, entry.text, entry.branch) == (name, "use pnpm, not npm or yarn", "main")
    assert "yarn" in str(entry.guards)
    assert "# agreed in May" in file_of(sandbox).read_text()
    assert not update.is_trusted  # someone else may have made that edit


def test_an_entry_from_another_branch_is_not_taken_for_an_edit(sandbox):
    share(sandbox, rule := stored(sandbox, RULE))
    earlier = file_of(sandbox).read_bytes()
    sandbox.recall("guard", "set", rule, "always")
    share(sandbox, rule)
    file_of(sandbox).write_bytes(earlier)

    assert share(sandbox, rule).new.mode == "always"


def test_a_rule_takes_the_entry_of_the_one_that_it_replaced(sandbox):
    share(sandbox, stored(sandbox, RULE))

    share(sandbox, stored(sandbox, "use npm, not pnpm"))

    assert [each.text for each in written(sandbox).values()] == ["use npm, not pnpm"]
    assert team.stopped(sandbox, "npm i", "pnpm i") == ["pnpm i"]


def test_a_teammates_entry_in_the_same_words_keeps_its_guard(sandbox):
    team.trusted(sandbox, team.ban("gulp", "gulp"))
    before = file_of(sandbox).read_bytes()

    update = share(sandbox, stored(sandbox, "we gave up on gulp last spring"))

    assert (update.action, file_of(sandbox).read_bytes()) == ("unchanged", before)


def test_scope_goes_with_a_rule_and_the_same_words_elsewhere_are_another(sandbox):
    for scope in ({"folder": "web", "until": "2999-01-02"}, {"branch": "release/*"}):
        share(sandbox, stored(sandbox, RULE, **scope))
    share(sandbox, stored(sandbox, "in docs/, never run make", folder=""))

    assert {name: (it.folder, it.branch, it.until) for name, it in written(sandbox).items()} == {
        "docs-make": ("", None, None),
        "pnpm-npm": ("web", None, "2999-01-02"),
        "pnpm-npm-2": (None, "release/*", None),
    }


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"universal": True}, "it is universal"),
        ({"doubt": "unsure"}, "recall review approve"),
        ({"origin": "agent"}, "recall review approve"),
        ({"until": "2020-01-01"}, "expired on 2020-01-01"),
        ({"type": "failure", "fix": "pnpm i"}, "only rules are shared"),
    ],
)
def test_only_a_rule_of_the_users_that_holds_here_is_shared(sandbox, fields, reason):
    with pytest.raises(RecallError, match=reason):
        share(sandbox, stored(sandbox, RULE, **fields))


def test_one_refusal_writes_nothing_and_nor_does_an_agent_or_a_dry_run(sandbox):
    rule, other = stored(sandbox, RULE), stored(sandbox, "never run make", cwd=sandbox.repository("other"))

    assert "another project" in sandbox.error("share", rule, other)
    assert sandbox.json("share", rule, "--dry-run")["added"] == ["pnpm-npm"]
    for command in ("share", "unshare"):
        assert "Only the user" in sandbox.error(command, rule, env={"CLAUDECODE": "1"})
    assert "no rule named pnpm" in sandbox.error("unshare", "pnpm")
    assert not file_of(sandbox).exists()


def test_a_broken_file_is_left_as_it_is(sandbox):
    file_of(sandbox).write_text(broken := "version = 1\n<<<<<<< HEAD\n")

    assert "recall.toml:2" in sandbox.error("share", stored(sandbox, RULE))
    assert file_of(sandbox).read_text() == broken


def test_a_change_made_while_the_user_decides_is_kept(sandbox):
    recall, rule = sandbox.open(), stored(sandbox, RULE)
    project = recall.project(sandbox.project)
    with recall.read() as store:
        update = Sharing(store, project).update_for(Offers(recall, store, project).of(store.get(rule)))

    team.write(sandbox, team.ban("pnpm-npm", "gulp"))
    with pytest.raises(RecallError, match="just been changed"):
        sharing.save(recall, project, [update])
    team.write(sandbox, team.ban("gulp", "gulp"))
    sharing.save(recall, project, [update])

    assert list(written(sandbox)) == ["gulp", "pnpm-npm"]
    assert team.stopped(sandbox, "gulp go") == []  # sharing one rule trusts no other


def test_guards_that_are_off_do_not_come_back_through_the_words(sandbox):
    sandbox.recall("guard", "set", rule := stored(sandbox, RULE), "off")

    assert share(sandbox, rule).new.content == {"text": RULE, "guards": []}
    assert share(sandbox, stored(sandbox, "keep functions short")).new.guards is None
    assert team.stopped(sandbox, "npm i") == []


def test_paths_inside_the_repository_become_relative_and_others_are_left_out(sandbox):
    root, rule = sandbox.project, stored(sandbox, f"leave {sandbox.project}/gen to the build")
    examples = ("--stops", f"cd /home/alice/x; make -C {root}/gen", "--stops", f"make -C {root}/gen")
    sandbox.recall("guard", "add", rule, "--command", "make", "--replace", *examples)
    sandbox.recall("guard", "add", rule, "--command", "cat /home/alice/notes")

    update = share(sandbox, rule)

    [guard] = update.new.guards
    assert (update.new.text, guard["examples"]["must_stop"][0]) == ("leave gen to the build", "make -C gen")
    assert update.offer.notes == ["A command guard is left out. It has the absolute path /home/alice/notes."]
    assert "alice" not in file_of(sandbox).read_text()


@pytest.fixture
def privacy(sandbox, monkeypatch):
    monkeypatch.setattr(platform, "node", lambda: "tern-x1.example.test")
    sandbox.git("config", "user.name", "Mark Okafor")
    sandbox.git("config", "user.email", "mo@example.test")
    recall = sandbox.open(USER="mokafor", LOGNAME="root")
    return Privacy(recall, recall.project(sandbox.project))


def test_what_is_private_is_found_and_what_looks_like_it_is_not(privacy):
    private = [
        "never touch /Users/pat/notes",
        "logs go to `/var/log/shop`",
        "echo x >/home/pat/a",
        "see file:///home/pat/a.md",
        r"never touch C:\Users\pat\notes",
        r"builds go to \\files\builds",
        "ask Mark before deploying",
        "Mark Okafor owns the schema",
        "mail mo@example.test",
        "branches start with mokafor/",
        "mokafor owns the schema",
        "never deploy from tern-x1",
        "as in session 0a1b2c3d-4e5f",
        "use ghp_" + "a1B2c3D4e5F6" * 3,
    ]
    harmless = [
        "Mark slow tests, and mark them well",
        "no new files in the root",
        "never run rm -rf / or write to /tmp",
        "redirect to /dev/null",
        "routes go under /api/v1/users",
        "never read ~/.ssh/id_rsa or $HOME/var/x",
        "see https://example.test/home/docs",
        "never edit src/var/x or **/tmp/y",
        r"TODO:\s+\w+ or a:\d or \\bfoo\\b",
    ]

    assert [
        each for each in private + harmless if privacy.fault_in([{"a": each}], "0a1b2c3d-4e5f")
    ] == private


def test_only_a_whole_name_of_the_repository_is_made_relative(sandbox, privacy):
    root = sandbox.project
    data = {"paths": [f"{root}/dist"], "text": f"in {root}, not {root}-old/a or {root}/.git or {root}/"}

    assert privacy.relative(data) == {"paths": ["./dist"], "text": f"in ., not {root}-old/a or .git or ./"}


@pytest.mark.parametrize(
    ("typed", "neat"),
    [
        ("no, use pnpm here!!", "Use pnpm here."),
        ("ok so from now on never push to main please", "Never push to main."),
        ("btw don't edit dist/, thanks", "Don't edit dist/"),
        ("no console.log", "No console.log"),
        ("pnpm only", "pnpm only"),
        ("never run git add .", "Never run git add ."),
        ("Stop using npm.", "Stop using npm."),
        ("okta calls go through the proxy", "okta calls go through the proxy"),
        ("please stop", "please stop"),
    ],
)
def test_tidying_drops_only_the_conversation(typed, neat):
    assert tidied(typed) == tidied(neat) == neat


def test_a_terminal_is_offered_a_tidier_wording_and_another_for_a_private_one(sandbox):
    texts = ("btw never force push please!!", "never run /home/pat/bin/deploy", "keep functions short")
    ids = [stored(sandbox, each) for each in texts]

    with in_terminal(sandbox, [BIN / "recall", "share", *ids], {}) as terminal:
        terminal.wait_for("Tidied: Never force push.")
        terminal.press("\r")
        terminal.wait_for("Reword it?")
        terminal.press("e\rLeave deploys to CI.\r")
        terminal.wait_for("Rule: Leave deploys to CI.")
        terminal.press("y\r")
        terminal.wait_for("Tidied: Keep functions short.")
        assert not file_of(sandbox).exists()
        terminal.press("n\r")
        terminal.wait_for("2 added")

    assert [each.text for each in written(sandbox).values()] == ["Never force push.", "Leave deploys to CI."]
    assert set(texts) <= set(sandbox.texts())


def test_a_shared_rule_is_told_once_in_the_overview_and_in_a_handoff(sandbox):
    rule = stored(sandbox, RULE)
    share(sandbox, rule)

    overview, handoff = sandbox.recall().stdout, sandbox.recall("handoff").stdout

    assert "1 of 1 memory" in overview
    assert sandbox.json("status")["active"] == 1
    assert sum(day.learned for day in Inspector(sandbox.open()).days(None, 2)) == 1
    assert (overview.count(RULE), rule[:8] in overview) == (1, True)
    assert (handoff.count(RULE), "Left out" in handoff) == (1, False)
    sandbox.recall("delete", rule)
    assert RULE in sandbox.recall("handoff").stdout
    file_of(sandbox).unlink()
    handoff = sandbox.recall("handoff").stdout
    assert (RULE in handoff, "Left out" in handoff) == (False, False)
