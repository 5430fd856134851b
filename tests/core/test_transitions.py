"""Every way of changing a rule reconciles it, keeps its guards true to its words, and says what is lost."""

import contextlib
import os
import random
import shlex
from itertools import combinations
from typing import get_args

import pytest

from recall_core import Curator, Draft, Recall, RecallError, SessionEnd, ToolCall
from recall_core.features.guards.deriving import conflicts
from recall_core.features.guards.deriving.derivation import GuardDerivation
from recall_core.features.guards.reporting.trials import verdict_on
from recall_core.features.transfer import run
from recall_core.features.transfer.document import Document
from recall_core.features.transfer.importer import import_document
from recall_core.language.words import words_of
from recall_core.memories import automatic, curation, history
from recall_core.memories.derivation import BATCH
from recall_core.store import backups, memory_rows
from support.models import ScriptedCommand, Session
from support.sandbox import Sandbox

UV, PIP = "use uv, not pip", "use pip, not uv"
JEST, VITEST = "use jest, not vitest", "use vitest, not jest"
PNPM = "Use `pnpm`, not npm or yarn"


def stopped(sandbox, *commands):
    """Those of the commands that the real hook refuses."""
    return [
        each
        for each in commands
        if sandbox.tool(session=os.urandom(4).hex(), command=each).decision == "deny"
    ]


def states(sandbox):
    return dict(Session(sandbox).states())


@pytest.fixture
def other_home(tmp_path):
    return Sandbox(tmp_path / "other")


def carry(source, target, *options):
    source.recall("export", file := source.root / "export.json")
    return target.recall("import", file, *options)


def test_an_edit_is_reconciled_as_if_it_had_been_stored(sandbox):
    held = sandbox.remember(UV).memory
    other = sandbox.remember("keep functions short").memory

    done = sandbox.recall("edit", other.id, PIP)

    assert states(sandbox) == {UV: "superseded", PIP: "active"}
    assert stopped(sandbox, "uv sync", "pip install x") == ["uv sync"]
    assert f"It replaces: {UV} (undo: recall restore {held.short_id})" in done.stdout
    assert f"Rule {held.short_id} no longer enforces its guard against `pip` and `pip3`." in done.stderr


def test_an_edit_opens_and_closes_conflicts(sandbox):
    compound = sandbox.remember("use uv, not pip, and never commit .env files").memory
    other = sandbox.remember("keep functions short").memory

    assert "recall review" in sandbox.recall("edit", other.id, PIP).stdout
    assert [each["id"] for each in sandbox.json("review")] == [other.id]
    sandbox.recall("edit", compound.id, "never commit .env files")

    assert sandbox.json("review") == []


def test_an_imported_reversal_waits_in_review_until_it_replaces_the_rule(sandbox, other_home):
    held = sandbox.remember(JEST).memory
    imported = other_home.remember(VITEST).memory

    assert "1 waiting in `recall review`" in carry(other_home, sandbox, "--here").stdout

    assert stopped(sandbox, "jest", "vitest") == ["vitest"]
    assert [each["id"] for each in sandbox.json("review")] == [imported.id]
    assert f"replace {held.short_id}" in sandbox.recall("review", "list").stdout
    sandbox.recall("review", "approve", imported.id)
    assert stopped(sandbox, "jest", "vitest") == ["jest"]
    assert states(sandbox) == {JEST: "superseded", VITEST: "active"}


@pytest.mark.parametrize(("decision", "in_force"), [("approve", "there"), ("reject", "here")])
@pytest.mark.parametrize(
    "texts",
    [{"here": JEST, "there": VITEST}, {"here": "keep functions short", "there": "name tests for behaviour"}],
)
def test_one_memory_edited_in_two_homes_waits_in_review(sandbox, other_home, texts, decision, in_force):
    rule = sandbox.remember("write good code").memory
    carry(sandbox, other_home, "--here")
    sandbox.recall("edit", rule.id, texts["here"])
    other_home.recall("edit", rule.id, texts["there"])

    carry(other_home, sandbox, "--here")

    assert states(sandbox) == {texts["here"]: "active", texts["there"]: "proposed"}
    sandbox.recall("review", decision, "--all")
    assert "skipped 1 duplicate" in carry(other_home, sandbox, "--here").stdout
    assert sandbox.texts() == [texts[in_force]]


def test_of_two_opposite_rules_in_one_file_the_later_is_in_force(sandbox):
    sandbox.load([{"text": VITEST, "created_at": "2026-02-01"}, {"text": JEST, "created_at": "2026-01-01"}])

    assert states(sandbox) == {VITEST: "active", JEST: "proposed"}


def test_look_alikes_in_one_file_all_stay(sandbox):
    sandbox.load([{"text": f"the cache holds {n} entries"} for n in range(5)])

    assert len(sandbox.texts()) == 5


def test_an_import_does_not_reopen_what_the_user_settled(sandbox, other_home):
    jest = other_home.remember(JEST).memory
    other_home.remember(VITEST)
    other_home.recall("restore", jest.id)
    other_home.recall("review", "reject", "--all")

    carry(other_home, sandbox, "--here")

    assert (states(sandbox), sandbox.json("review")) == ({JEST: "active", VITEST: "active"}, [])


def test_a_large_import_is_reconciled_by_the_worker(sandbox):
    sandbox.remember("indent with tabs")
    filler = [{"text": f"service{n} listens on its own port"} for n in range(BATCH)]

    sandbox.load([{"text": JEST}, *filler, {"text": "indent with spaces"}, {"text": VITEST}])
    sandbox.recall("flush")

    assert {each["text"] for each in sandbox.json("review")} == {JEST, "indent with spaces"}


def test_what_an_import_had_no_time_for_is_reconciled_at_the_end_of_a_turn(sandbox, monkeypatch):
    monkeypatch.setattr(run, "RECONCILE_SECONDS", 0)
    monkeypatch.setattr(run, "bring_upkeep_forward", lambda *_: None)
    session = Session(sandbox)
    session.say(JEST)
    import_texts(session.recall, sandbox, [VITEST])
    assert states(sandbox)[VITEST] == "active"

    session.record(SessionEnd, reason="turn")

    assert states(sandbox)[VITEST] == "proposed"
    assert "recall review" in " ".join(session.notices())


def test_a_handwritten_guard_ends_when_its_rule_comes_to_say_something_else(sandbox):
    rule = sandbox.remember("leave deployments to me").memory
    sandbox.recall("guard", "add", rule.id, "--command", "make deploy")

    done = sandbox.recall("edit", rule.id, "make deploy is fine now; never run make release")

    assert stopped(sandbox, "make deploy", "make release") == ["make release"]
    assert "no longer enforces its guard against `make deploy`" in done.stderr


def test_a_handwritten_guard_outlives_a_rewording_that_says_the_same(sandbox):
    rule = sandbox.remember("never deploy on fridays").memory
    sandbox.recall("guard", "add", rule.id, "--command", "make deploy")

    done = sandbox.recall("edit", rule.id, "Don't deploy on Fridays.")

    assert (stopped(sandbox, "make deploy"), done.stderr) == (["make deploy"], "")


def test_a_stop_does_not_quote_words_that_the_user_has_replaced(sandbox):
    rule = sandbox.remember("never run make deploy", quote="please, don't ever run make deploy").memory
    assert "first said as" in sandbox.tool(command="make deploy").reason

    sandbox.recall("edit", rule.id, "never run make release")

    reason = sandbox.tool(command="make release").reason
    assert ("never run make release" in reason, "deploy" in reason) == (True, False)


def test_a_restatement_never_drops_a_ban(sandbox):
    sandbox.remember(PNPM)

    for wording in ("Install packages with `pnpm install`", "always use pnpm"):
        assert sandbox.recall("store", wording).stderr == ""
        assert stopped(sandbox, "npm install", "yarn test", "pnpm install") == ["npm install", "yarn test"]
    assert states(sandbox)[PNPM] == "superseded"


def test_a_restatement_with_an_exception_does_not_stop_what_it_allows(sandbox):
    sandbox.remember("use pnpm, not npm")

    done = sandbox.recall("store", "use pnpm, not npm, except npm view")

    assert stopped(sandbox, "npm view react") == []
    assert "no longer enforces" in done.stderr


def test_a_restatement_keeps_the_guard_that_a_model_wrote(sandbox):
    model = ScriptedCommand(sandbox)
    guard = {"kind": "command", "programs": ["ship"]}
    proof = {
        "must_stop": [{"tool": "shell", "command": line} for line in ("ship it", "ship")],
        "must_pass": [{"tool": "shell", "command": line} for line in ("ls", "echo ship")],
    }
    model.answers(guarded=[{"number": 1, "guards": [guard], **proof}])
    sandbox.recall("store", "never deploy on fridays", env=model.variables)
    sandbox.recall("flush")
    assert stopped(sandbox, "ship it")

    assert sandbox.remember("don't deploy on Fridays").action == "superseded"

    assert stopped(sandbox, "ship it")


def test_an_inherited_ban_ends_when_the_new_wording_is_edited_into_another_rule(sandbox):
    sandbox.remember(PNPM)
    rule = sandbox.remember("Install packages with `pnpm install`").memory

    done = sandbox.recall("edit", rule.id, "keep functions short")

    assert stopped(sandbox, "npm install") == []
    assert "It is only advice now." in done.stderr


@pytest.mark.parametrize("options", [(), ("--purge",)])
def test_an_inherited_ban_ends_with_the_wording_that_it_came_from(sandbox, options):
    first = sandbox.remember(PNPM).memory
    sandbox.remember("Install packages with `pnpm install`")
    backups.before_migration(sandbox.open().home, "test")

    done = sandbox.recall("delete", first.id, *options)

    assert (b"yarn" in sandbox.bytes_on_disk()) == (not options)
    assert (stopped(sandbox, "yarn add x"), "no longer enforces" in done.stderr) == ([], True)


def test_a_restatement_inherits_no_ban_from_a_proposal(sandbox):
    sandbox.remember(PNPM, doubt="unsure")

    assert sandbox.remember("Install packages with `pnpm install`").action == "superseded"

    assert stopped(sandbox, "yarn add x") == []


@pytest.mark.parametrize("edited", [JEST, VITEST])
def test_approving_an_import_spares_a_rule_that_no_longer_conflicts(sandbox, edited):
    sandbox.remember(JEST)
    sandbox.load([{"text": VITEST}])
    ids = {each.text: each.id for each in Session(sandbox).memories()}

    sandbox.recall("edit", ids[edited], "never run git push --force")
    sandbox.recall("review", "approve", ids[VITEST])

    assert list(states(sandbox).values()) == ["active", "active"]


def test_an_import_does_not_disarm_a_guard_or_outrank_later_rules(sandbox):
    sandbox.remember("Use pnpm, not npm. Never run git push --force.")

    texts = "Use npm, not pnpm, and always run the tests", "use uv, not pip, and never commit .env"
    sandbox.load([{"text": text, "updated_at": "2999-01-01"} for text in texts])
    sandbox.remember(PIP)

    assert stopped(sandbox, "npm test", "pnpm test", "pip list", "uv sync") == ["npm test", "uv sync"]


def test_the_rules_of_merged_projects_are_reconciled(sandbox):
    remote = "https://example.test/team/app.git"
    sandbox.remember(UV, cwd=sandbox.clone("clone", remote))
    newer = sandbox.remember(PIP).memory

    sandbox.git("remote", "add", "origin", remote)
    sandbox.remember("keep functions short")

    assert [each["id"] for each in sandbox.json("review")] == [newer.id]
    assert stopped(sandbox, "pip list", "uv sync") == ["uv sync"]


def test_an_upgrade_puts_a_conflict_that_was_let_in_unseen_in_review(sandbox, monkeypatch):
    monkeypatch.setattr(conflicts, "MAX_CHECKED", 2)
    sandbox.remember(UV)
    session, newer = Session(sandbox), sandbox.remember("never run make").memory
    for name in ("alpha", "beta", "gamma"):
        sandbox.remember(f"never run `{name} deploy`")
    with session.recall.write() as transaction:  # as an edit in the first release left it
        transaction.db.execute("UPDATE memories SET text = ? WHERE id = ?", [PIP, newer.id])
        transaction.db.execute("UPDATE derived SET version = 1")
        memory_rows.overwrite(transaction, transaction.get(newer.id), [])

    GuardDerivation().catch_up(session.recall)

    assert [each["id"] for each in sandbox.json("review")] == [newer.id]
    assert stopped(sandbox, "pip list", "uv sync") == ["uv sync"]


def test_rules_about_different_things_both_stay(sandbox):
    texts = [f"Deploy {name} to staging before production" for name in ("shipping", "support")]
    for text in texts:
        sandbox.remember(text)

    assert states(sandbox) == dict.fromkeys(texts, "active")


@pytest.mark.parametrize(
    "command",
    [
        "edit ID 'use pnpm, not npm, except npm view'",
        "edit ID --type solution",
        "delete ID",
        "delete ID --purge",
        "clear --force",
        "guard set ID off",
        "guard add ID --replace --command 'npm publish'",
        "store 'use npm, not pnpm'",
        "store 'use npm, not pnpm' --json",
    ],
)
def test_a_command_says_when_it_ends_or_weakens_a_guard(sandbox, command):
    rule = sandbox.remember("use pnpm, not npm").memory

    done = sandbox.recall(*shlex.split(command.replace("ID", rule.id)))

    assert f"Rule {rule.short_id} no longer enforces its guard against `npm`" in done.stderr
    assert stopped(sandbox, "npm view react") == []


def test_a_command_says_when_a_guard_can_be_overridden_and_nothing_when_it_grows(sandbox):
    rule = sandbox.remember("never run npm publish").memory

    assert sandbox.recall("guard", "set", rule.id, "always").stderr == ""
    assert sandbox.recall("edit", rule.id, "never use npm").stderr == ""
    assert "can now be overridden" in sandbox.recall("guard", "set", rule.id, "ask").stderr


def test_a_prompt_that_ends_a_guard_says_so(sandbox):
    session = Session(sandbox)
    session.say("we use pnpm here not npm")

    session.say("actually, go back to npm")

    assert "no longer enforces its guard against `npm`" in " ".join(session.notices())


def test_an_edit_is_not_undone_into_a_conflict_with_a_later_rule(sandbox):
    rule, curator = sandbox.remember(UV).memory, Curator(sandbox.open())
    receipt = curator.edit(rule.id, curator.dossier(rule.id).version, text="keep functions short")
    sandbox.remember(PIP)

    with pytest.raises(RecallError, match="nothing was undone"):
        curator.undo(receipt)


def test_an_older_rule_gives_way_only_on_the_choice_and_only_while_the_newer_holds(sandbox):
    older = sandbox.remember("use pnpm, not npm, and never run git push --force").memory
    commands = "npm test", "pnpm test", "git push --force"

    done = sandbox.recall("store", "use npm, not pnpm")

    assert stopped(sandbox, *commands) == ["pnpm test", "git push --force"]
    assert f"Rule {older.short_id} no longer enforces its guard against `npm`" in done.stderr
    sandbox.recall("delete", sandbox.json("review")[0]["id"])
    assert stopped(sandbox, *commands) == ["npm test", "git push --force"]


def test_a_narrower_ban_stands_beside_a_newer_choice(sandbox):
    sandbox.remember("use pnpm, not npm. Never run npm publish")
    sandbox.remember("use npm, not pnpm")

    assert stopped(sandbox, "npm test", "npm publish") == ["npm publish"]


def test_an_upgrade_derives_guards_again_without_waiting_a_day(sandbox):
    session = Session(sandbox)
    session.say(JEST)
    with session.recall.write() as transaction:
        transaction.db.execute("UPDATE derived SET version = 1, data = '[]' WHERE kind = 'guards'")
    session.say("add a spinner")
    assert stopped(sandbox, "vitest") == []
    (sandbox.home / "state/upkeep").write_bytes(b"")  # as the first release leaves it

    session.say("add a spinner")

    assert stopped(sandbox, "vitest") == ["vitest"]


CHOICES = {
    "npm": "npm install", "pnpm": "pnpm install", "yarn": "yarn install",
    "pip": "pip install x", "uv": "uv add x", "jest": "jest", "vitest": "vitest",
}  # fmt: skip
RIVALS = [("npm", "pnpm", "yarn"), ("pip", "uv"), ("jest", "vitest")]
WORDINGS = [
    "use {0}, not {1}",
    "we use {0} here not {1}",
    "use {0} instead of {1}",
    "use {0}, not {1}, and never commit .env files",
    "never run git push --force. Use {0}, not {1}",
    "keep functions short",
]


def import_texts(recall, sandbox, texts):
    rows = [{"text": text, "project": str(sandbox.project)} for text in texts]
    with run.importing(recall, None, all_here=False, review=False) as intake:
        import_document(
            intake, Document.model_validate({"format": "recall", "version": 1, "memories": rows}), None
        )


def random_transition(rng, sandbox, session):
    def text():
        return rng.choice(WORDINGS).format(*rng.sample(rng.choice(RIVALS[: rng.choice([1, 3])]), 2))

    recall, memories = session.recall, session.memories()
    kind = rng.choice(["store", "store", "import", *["change"] * 4] if memories else ["store"])
    if kind == "store":
        recall.remember(Draft(text=text(), origin=rng.choice(["user", "user", "agent"])), session.project)
    elif kind == "import":
        import_texts(recall, sandbox, [text(), text()])
    else:
        transitions = [
            lambda t, m: curation.edit(t, m, text(), None),
            lambda t, m: curation.delete(t, m, "user"),
            lambda t, m: curation.purge(t, [m]),
            lambda t, m: curation.set_guard_mode(t, m, rng.choice(["ask", "always", "off"])),
            lambda t, m: automatic.demote(t, m, "agent") if m.state == "active" else curation.restore(t, m),
            *[curation.restore, curation.approve, curation.reject] * 2,
        ]
        with contextlib.suppress(RecallError), recall.write() as transaction:
            rng.choice(transitions)(transaction, rng.choice(memories))


def rewound(memory, steps):
    for step in reversed(steps):
        memory = memory.replace(**step.before)
    return memory


@pytest.mark.parametrize("seed", range(6))
def test_no_sequence_of_transitions_stops_both_sides_or_escapes_history(sandbox, seed):
    rng, session, seen = random.Random(seed), Session(sandbox), []
    recall = Recall(sandbox.env, folder=sandbox.project)

    for _ in range(30):
        random_transition(rng, sandbox, session)
        calls = {name: ToolCall(kind="shell", name="", command=line) for name, line in CHOICES.items()}
        banned = {
            name
            for name, call in calls.items()
            if verdict_on(recall, call, str(sandbox.project))["verdict"] == "stop"
        }
        rules = [each for each in session.memories() if each.state == "active" and each.trusted]
        for pair in (pair for rivals in RIVALS for pair in combinations(rivals, 2)):
            # Both may be banned in favour of a third, but not while the latest word chooses one of them.
            latest = max(
                (
                    each
                    for each in rules
                    if each.guard_mode != "off" and any(name in words_of(each.text) for name in pair)
                ),
                key=lambda each: each.updated_at,
                default=None,
            )
            if latest and set(pair) <= set(words_of(latest.text)):
                assert not set(pair) <= banned, [each.text for each in rules]
        with recall.read() as store:
            seen += [(each, len(store.history(each.id))) for each in session.memories()]

    with recall.read() as store:
        for was, count in (each for each in seen if store.with_ids([each[0].id])):
            steps = store.history(was.id)
            assert rewound(store.get(was.id), steps[count:]) == was
            assert {step.action for step in steps} <= set(get_args(history.Action))
    assert recall.plugins.failures == session.recall.plugins.failures == []


def test_a_restored_rule_wins_at_once_and_review_asks_about_the_one_that_replaced_it(sandbox):
    older, newer = (sandbox.remember(text).memory for text in ("use npm, not pnpm", "use pnpm, not npm"))

    said = sandbox.recall("restore", older.id).stdout

    assert f"It may conflict with {newer.short_id}: {newer.text}\nIt wins where they differ" in said
    assert stopped(sandbox, "npm i", "pnpm i") == ["pnpm i"]


@pytest.mark.parametrize("later", [["ship on Fridays"], ["ship on Fridays", "the train leaves monthly"]])
def test_a_restored_rule_is_flagged_against_a_successor_whose_words_show_no_conflict(sandbox, later):
    older, *_, newest = (
        sandbox.remember(text, key="cadence", override=True).memory for text in ("release daily", *later)
    )

    with sandbox.open().write() as transaction:
        restored = curation.restore(transaction, transaction.get(older.id))

    assert (restored.state, restored.conflicts_with) == ("active", newest.id)
