"""A rule that is softened, taken back or reworded stops only what the user now means."""

import json
import os

import pytest

from recall_core.features.capture.classifier import find_retractions
from recall_core.features.guards.deriving.derivation import GuardDerivation
from recall_core.language.compare import compare
from recall_core.memories import history
from support.models import Session

BAN, ASK = "never run terraform apply", "ask me before running terraform apply"


def stopped(sandbox, *commands):
    replies = {each: sandbox.tool(session=os.urandom(4).hex(), command=each) for each in commands}
    return [command for command, reply in replies.items() if reply.decision == "deny"]


def upgraded_after_edit(sandbox, old, command, new):
    """Give a rule a guard, edit it as the first release did, and run the upgrade's upkeep twice."""
    rule, recall = sandbox.remember(old).memory, sandbox.open()
    sandbox.recall("guard", "add", rule.id, "--command", command)
    with recall.write() as transaction:
        history.change(transaction, transaction.get(rule.id), "edited", "user", text=new)
    for _ in range(2):
        with recall.write() as transaction:
            transaction.db.execute("UPDATE derived SET version = 1")
        GuardDerivation().catch_up(recall)


@pytest.mark.parametrize(
    "new", ["make publish is fine now; never run make release", "never run make release"]
)
@pytest.mark.parametrize("decision", ["approve", "reject"])
def test_a_guard_that_outlived_its_words_waits_in_review(sandbox, new, decision):
    upgraded_after_edit(sandbox, "never run make publish", "make publish", new)

    assert [each["text"] for each in sandbox.json("review")] == ["never run make publish"]
    assert "its old guard is off" in sandbox.hook("SessionStart", "new").notice
    assert stopped(sandbox, "make publish", "make release") == ["make release"]
    sandbox.recall("review", decision, "--all")
    assert bool(stopped(sandbox, "make publish")) == (decision == "approve")


@pytest.mark.parametrize("new", ["do not ever run `make deploy`", "never deploy, since that is Ana's job"])
def test_a_guard_that_still_fits_its_words_stays_in_force(sandbox, new):
    upgraded_after_edit(sandbox, "never run make deploy", "make deploy", new)

    assert sandbox.json("review") == []
    assert stopped(sandbox, "make deploy") == ["make deploy"]


def test_asking_first_replaces_a_ban_and_the_user_hears_of_it(sandbox):
    sandbox.remember(BAN)

    done = sandbox.recall("store", ASK)

    assert sandbox.texts() == [ASK]
    assert "now asks you, in place of its guard against `terraform apply`" in done.stderr


def test_asking_first_softens_one_ban_of_several(sandbox):
    sandbox.remember("never run terraform apply or terraform destroy")

    done = sandbox.recall("store", ASK)

    assert "terraform apply" in done.stderr
    assert len(sandbox.json("review")) == 1
    assert sandbox.tool(command="terraform apply").decision == "ask"
    assert stopped(sandbox, "terraform destroy") == ["terraform destroy"]


@pytest.mark.parametrize(
    ("ban", "asking"),
    [
        (BAN, ASK),
        (BAN, "never run terraform apply without asking me first"),
        ("never push to main", "check with me before you push to main"),
        ("never push to main", "don't push to main unless I say so"),
        ("never push to main", "only push to main after asking me"),
        ("don't add dependencies", "adding dependencies needs my approval"),
    ],
)
def test_a_ban_and_asking_first_reverse_each_other(ban, asking):
    assert compare(ban, asking) == compare(asking, ban) == "reverses"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (BAN, "ask me before running terraform plan"),
        (BAN, "ask me before running terraform"),
        (BAN, "never run terraform"),
        ("never force push", "ask me before pushing"),
        ("never push to main", "ask me before pushing"),
        ("never deploy", "ask me before deploying on fridays"),
        ("never run make publish", "never run make release"),
        ("Migrate users to the new schema", "Migrate customers to the new schema."),
        ("never email users", "customers must never be emailed"),
        ("Cancel the jobs before a deploy", "Cancel the tasks before a deploy"),
        ("never delete pages", "never delete screens"),
        ("Migrate records in batches", "Migrate rows in batches"),
    ],
)
def test_a_rule_about_another_act_or_object_retires_nothing(old, new):
    assert {compare(old, new), compare(new, old)} <= {"independent", "unsure"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("never delete the db", "never delete the database"),
        ("never update deps", "never update dependencies"),
        ("leave deployments to me", "never deploy"),
    ],
)
def test_another_wording_of_the_same_act_restates(old, new):
    assert compare(old, new) == "restates"


@pytest.mark.parametrize("old", ["leave deployments to me", "always deploy"])
def test_a_new_permission_restates_no_demand(old):
    assert compare(old, "make deploy is fine now; never run make release") != "restates"


@pytest.mark.parametrize(
    "prompt", ["Actually, revert to npm.", "let's return to npm", "roll back to npm", "bring back npm"]
)
def test_going_back_to_a_tool_reverses_the_rule(sandbox, prompt):
    session = Session(sandbox)
    session.say("we use pnpm here not npm")

    session.say(prompt)

    assert len(sandbox.texts()) == 1
    assert stopped(sandbox, "npm install") == []


@pytest.mark.parametrize(
    "prompt", ["revert to the previous commit", "revert to a1b2c3d", "return to npm just this once"]
)
def test_going_back_in_the_work_retracts_nothing(prompt):
    assert find_retractions(prompt) == []


def test_an_import_reports_no_loss_for_a_rule_that_was_never_in_force(sandbox):
    file = sandbox.root / "rules.json"
    file.write_text(json.dumps([{"text": "use jest, not vitest"}, {"text": "use vitest, not jest"}]))

    done = sandbox.recall("import", file)

    assert "1 waiting" in done.stdout
    assert done.stderr == ""
