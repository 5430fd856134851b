"""What a newly taught rule does to the ones before it."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recall_core.memories import automatic, curation
from recall_core.store import review_queue
from support.models import Session
from support.sandbox import Sandbox

NPM, PNPM = "use npm here, not pnpm", "use pnpm here, not npm"
COMPOUND, PART = "use pnpm, not npm, and never commit .env files", "use npm, not pnpm"


def states(sandbox):
    return Session(sandbox).states()


def test_a_restatement_takes_over_the_old_wordings_count_and_priority(sandbox):
    for _ in range(2):
        old = sandbox.remember("no emoji in commit messages", type="correction").memory

    result = sandbox.remember("stop putting emojis in the commit messages")

    assert (result.action, result.memory.times_taught, result.memory.type) == ("superseded", 3, "correction")
    assert [(each.id, each.superseded_by) for each in result.superseded] == [(old.id, result.memory.id)]


def test_a_reversal_is_announced_and_can_be_undone_or_reversed_again(sandbox):
    old = sandbox.remember(NPM).memory

    said = sandbox.recall("store", PNPM).stdout
    assert f"It replaces: {NPM} (undo: recall restore {old.short_id})" in said
    assert NPM not in sandbox.briefing()
    sandbox.remember(NPM)

    assert states(sandbox) == [(NPM, "active"), (PNPM, "superseded")]


def test_rules_about_two_services_both_stay(sandbox):
    rules = [f"Deploy {name} to staging before production" for name in ("shipping", "support")]
    for rule in rules:
        sandbox.remember(rule)

    assert states(sandbox) == [(rule, "active") for rule in rules]


@pytest.mark.parametrize("rule", [PNPM, "we use pnpm here not npm"])
def test_going_back_counts_only_where_there_is_a_rule_to_go_back_on(sandbox, rule):
    session = Session(sandbox)
    session.say("actually, go back to npm")
    assert session.states() == []
    session.say(rule)

    session.say("actually, go back to npm")

    assert [state for _, state in session.states()] == ["superseded", "active"]
    assert f'in place of "{rule}"' in " ".join(session.notices())


@pytest.mark.parametrize(
    "again", ["no emoji in commit messages", "stop putting emojis in the commit messages"]
)
def test_teaching_a_demoted_rule_again_revives_it(sandbox, again):
    memory = sandbox.remember("no emoji in commit messages").memory
    with sandbox.open().write() as transaction:
        automatic.demote(transaction, memory, "agent")

    revived = sandbox.remember(again).memory

    assert (revived.state, revived.times_taught) == ("active", 2)
    assert "demoted" not in dict(states(sandbox)).values()


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ({"origin": "agent"}, {"origin": "user"}, ["superseded", "active"]),
        ({"origin": "agent"}, {"origin": "agent"}, ["superseded", "active"]),
        ({"origin": "user"}, {"origin": "agent"}, ["active", "proposed"]),
        ({"origin": "user"}, {"origin": "observed"}, ["active", "active"]),
        ({"origin": "user"}, {"doubt": "unsure"}, ["active", "proposed"]),
        ({"universal": True}, {}, ["active", "active"]),
        ({}, {"universal": True}, ["active", "active"]),
        ({"universal": True}, {"universal": True}, ["superseded", "active"]),
    ],
)
def test_only_an_equal_in_trust_and_scope_supersedes(sandbox, first, second, expected):
    sandbox.remember(NPM, **first)
    sandbox.remember(PNPM, **second)

    assert [state for _, state in states(sandbox)] == expected


def test_another_projects_rule_is_left_alone(sandbox):
    sandbox.remember(NPM, cwd=sandbox.repository("other"))

    assert sandbox.remember(PNPM).action == "created"


def test_an_approved_proposal_supersedes_what_it_reverses(sandbox):
    sandbox.remember(NPM)
    proposal = sandbox.remember(PNPM, origin="agent").memory

    assert "It replaces" in sandbox.recall("review", "approve", proposal.id).stdout
    assert states(sandbox) == [(NPM, "superseded"), (PNPM, "active")]


@pytest.mark.parametrize(("decision", "older"), [("approve", "superseded"), ("reject", "active")])
def test_when_unsure_both_stay_the_newer_first_until_the_user_decides(sandbox, decision, older):
    sandbox.remember(COMPOUND, type="correction")
    newer = sandbox.remember(PART, type="project-knowledge").memory

    briefing = sandbox.briefing()
    assert briefing.index(f"] {PART}") < briefing.index(COMPOUND)
    assert COMPOUND in sandbox.recall("review", "list").stdout
    sandbox.recall("review", decision, newer.id)
    sandbox.remember(PART)

    assert states(sandbox) == [(COMPOUND, older), (PART, "active")]
    assert sandbox.json("review") == []


def test_a_conflict_ends_with_either_of_its_rules(sandbox):
    older = sandbox.remember(COMPOUND).memory
    sandbox.remember(PART)

    with sandbox.open().write() as transaction:
        assert len(review_queue.memories(transaction, None)) == 1
        curation.delete(transaction, older, "user")
        assert review_queue.memories(transaction, None) == []


RULES = st.builds(
    "{} {} {}".format,
    st.sampled_from(["always use", "never use", "don't use", "prefer", "stop using"]),
    st.sampled_from(["npm", "pnpm", "tabs", "spaces", "mocks"]),
    st.sampled_from(["", "in tests", "in the frontend"]),
).map(str.strip)


@settings(max_examples=12)
@given(st.lists(RULES, min_size=2, max_size=8))
def test_nothing_acknowledged_is_dropped(texts):
    """Each is in force, or leads to one that is; and the last word always stands."""
    with tempfile.TemporaryDirectory() as folder:
        sandbox = Sandbox(Path(folder))
        acknowledged = [sandbox.remember(text).memory for text in texts]
        stored = {memory.id: memory for memory in Session(sandbox).memories()}

    assert stored[acknowledged[-1].id].state == "active"
    for text, memory in zip(texts, (stored[each.id] for each in acknowledged), strict=True):
        assert memory.text == text
        for _ in texts:
            memory = stored.get(memory.superseded_by, memory)
        assert memory.state == "active"
