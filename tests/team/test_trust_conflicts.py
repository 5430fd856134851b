"""Where a team's rule and the user's own conflict, the team's holds and the user's is kept."""

import pytest

from recall_team import health
from support.team import NPM, PNPM, agent, stopped, trusted, write

BOTH = ("npm install", "pnpm install")


@pytest.mark.parametrize("universal", [False, True])
@pytest.mark.parametrize("is_later", [False, True])
def test_the_teams_rule_holds_until_it_goes(sandbox, universal, is_later):
    steps = [
        lambda: sandbox.remember("Use npm, not pnpm.", universal=universal),
        lambda: trusted(sandbox, PNPM),
    ]
    for step in steps[:: -1 if is_later else 1]:
        step()
    session = agent(sandbox)

    start = session.starts()

    assert "Use pnpm" in start.context
    assert "Use npm" not in start.context
    assert "Use npm, not pnpm." in start.notice
    assert "recall.toml:3" in start.notice
    assert not agent(sandbox).starts().notice
    assert stopped(sandbox, *BOTH) == ["npm install"]

    write(sandbox)

    assert stopped(sandbox, *BOTH) == ["pnpm install"]
    ended, arrived = session.hears("go on").context.split("\n\n")[:2]
    assert "Use pnpm" in ended
    assert "Use npm" in arrived


def test_a_rule_typed_in_a_session_gives_way_until_the_teams_is_turned_off(sandbox):
    trusted(sandbox, PNPM)
    session = agent(sandbox)
    session.starts()

    session.hears("From now on, always use npm, not pnpm.")
    session.settle()

    assert "holds here where it conflicts" in session.hears("go on").notice
    assert stopped(sandbox, *BOTH) == ["npm install"]
    assert "conflicts with" in sandbox.recall("doctor").stdout
    sandbox.recall("trust", "--off", "pnpm")
    assert stopped(sandbox, *BOTH) == ["pnpm install"]


def test_the_teams_rule_beats_a_narrower_one_and_holds_only_in_its_own_folder(sandbox):
    for name in ("web", "api"):
        (sandbox.project / name).mkdir()
    sandbox.remember("Use npm, not pnpm.", folder="web/old|api")
    trusted(sandbox, PNPM + 'folder = "web"')
    commands = [f"cd {folder} && {each}" for folder in ("web/old", "api") for each in BOTH]

    assert stopped(sandbox, *commands) == [commands[0], commands[3]]


@pytest.mark.parametrize("entries", [(PNPM, NPM), (NPM, PNPM)])
def test_two_of_the_teams_rules_never_stop_both_choices(sandbox, entries):
    trusted(sandbox, entries[0])
    trusted(sandbox, *entries)

    assert stopped(sandbox, *BOTH) == ["npm install"]
    assert "conflicts" in agent(sandbox).starts().notice


def test_a_rule_that_says_the_same_is_delivered_and_quoted_once(sandbox):
    sandbox.remember("use pnpm, not npm")
    trusted(sandbox, PNPM)
    session = agent(sandbox)

    start, stop = session.starts(), session.tries("npm install").stop

    listed = stop.partition("<recall-notes>")[2]
    assert (start.context.count("pnpm, not"), listed.count("pnpm, not"), start.notice) == (1, 1, "")
    write(sandbox)
    assert "the user's rule" in agent(sandbox).tries("npm install").stop


def entry(text):
    return f'[rules.theirs]\ntext = "{text}"\n'


@pytest.mark.parametrize(
    ("own", "theirs", "is_conflict"),
    [
        ("In tests, never use time.sleep.", "Code changes must come with tests.", False),
        ("Use pnpm, not npm", "Integration tests rely on a local npm registry and other setup.", False),
        ("Always use npm, not pnpm.", "Always run `pnpm lint:fix` after making changes", True),
        ("Always use npm, not pnpm.", "Always run pnpm lint before committing.", True),
        ("Use npm, not pnpm. Never force push.", "Use pnpm, not npm. Never edit files in dist/.", True),
    ],
)
def test_sharing_a_subject_is_no_conflict(sandbox, own, theirs, is_conflict):
    sandbox.remember(own)
    recall = sandbox.open()
    trusted(sandbox, entry(theirs))

    assert bool(health.conflicts(recall, recall.project(sandbox.project))) == is_conflict


def test_a_reversed_rule_is_not_delivered_though_some_of_its_guards_stay(sandbox):
    sandbox.remember("Always use npm, not pnpm.")
    trusted(sandbox, entry("Always use pnpm, not npm."))
    session = agent(sandbox)

    assert "use npm" not in session.starts().context + repr(session.tries("npm install"))
    assert "(gives way to a team rule) Always use npm" in sandbox.recall("list").stdout


def test_the_sharer_sees_one_row_and_hears_of_a_conflict_within_the_file(sandbox):
    trusted(sandbox, PNPM)
    sandbox.remember("Use npm, not pnpm.")
    [own] = (row["id"] for row in sandbox.json("list") if row["origin"] == "user")

    assert "holds where it conflicts" in sandbox.recall("share", own).stderr
    listed = sandbox.recall("list").stdout
    assert listed.count("Use npm") == 1
    assert "(shared) Use npm" in listed


def test_a_handoff_marks_the_rule_that_gives_way(sandbox):
    sandbox.remember("Use npm, not pnpm.")
    trusted(sandbox, PNPM)

    handoff = sandbox.recall("handoff").stdout

    assert "] (gives way to a team rule) Use npm, not pnpm." in handoff
    assert "] Use pnpm, not npm." in handoff
    assert sandbox.recall("context", "receive").stdout.startswith("ready")
