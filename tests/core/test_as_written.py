"""What the user is told of a rule that is stored as written."""

import pytest

from recall_core import Draft
from support.cockpit import Client, words
from support.models import Session

EVERYWHERE = "in all my projects, never use eval"


@pytest.mark.parametrize(
    ("text", "fields", "expected"),
    [
        (EVERYWHERE, {}, ["speaks of all projects"]),
        (EVERYWHERE, {"universal": True}, []),
        ("never use eval here, not in all my projects", {}, []),
        ("never edit it", {}, ["does not name"]),
        ("Never touch that file, in any of my repos.", {}, ["speaks of all projects", "does not name"]),
        ("dist/ is generated. Never edit it.", {}, []),
        ("keep it simple", {}, []),
    ],
)
def test_words_that_will_not_do_what_they_say_are_warned_of(sandbox, text, fields, expected):
    recall = sandbox.open()

    recall.remember(Draft(text=text, origin="user", **fields), recall.project(sandbox.project))

    assert len(recall.warnings) == len(expected)
    assert all(part in line for part, line in zip(expected, recall.warnings, strict=True))


def test_the_command_in_the_warning_widens_the_rule(sandbox):
    warning = sandbox.recall("store", EVERYWHERE).stderr

    assert sandbox.recall(*warning.partition(": recall ")[2].split()).stderr == ""

    assert sandbox.texts(cwd=sandbox.repository("other")) == [EVERYWHERE]


def test_the_cockpit_warns_of_a_new_rule_and_of_an_edit(sandbox):
    client, rule = Client(sandbox, RECALL_LLM="off"), sandbox.remember("keep commits small").memory

    added = client.post("/memory/new", text=EVERYWHERE, holds_for="here")
    edited = client.post(f"/memory/{rule.id}/edit", version=client.version(rule), text="keep those small")

    assert "speaks of all projects" in words(added)
    assert "does not name" in words(edited)


def test_a_rule_from_a_prompt_needs_no_warning(sandbox):
    session = Session(sandbox)

    session.say(EVERYWHERE)

    [notice] = session.notices()
    assert notice.startswith("Recall learned for all projects")
