"""How far a model's answer may reword, join, type, scope or retract what the user said."""

import json
from datetime import timedelta

import pytest

from recall_core import Prompt, SessionEnd
from recall_core.base import clock
from recall_core.base.memory import Rule
from recall_core.features.capture import model_answers
from recall_core.features.capture.model_comparison import SMALL_PROJECT
from support.models import ScriptedCommand, Session, found


@pytest.fixture
def model(sandbox):
    return ScriptedCommand(sandbox)


@pytest.fixture
def session(sandbox, model):
    return Session(sandbox, **model.variables)


def active(session):
    return [memory for memory in session.memories() if memory.state == "active"]


@pytest.mark.parametrize(
    "prompt",
    [
        "Remember this: the staging box is called kestrel",
        "Remember this: the staging box is called kestrel. Use pnpm here, not npm.",
        "Remember this:\n- the staging box is called kestrel\n- never deploy on Fridays",
        "Fix the header. From now on, keep replies short.",
        "New rule. Squash before merging.",
        "# the staging box is called kestrel",
        "In all my projects, use tabs in Makefiles",
        "A partir de ahora usa pnpm",
    ],
)
def test_an_empty_answer_retracts_nothing_that_was_said_to_last(session, prompt):
    session.record(Prompt, text=prompt)
    before = session.states()

    session.run_jobs()

    assert "answered" in session.outcomes()
    assert session.states() == before
    assert {state for _, state in before} == {"active"}


def test_a_mark_protects_only_its_own_line(session):
    session.say("Remember this: the staging box is called kestrel.\nUse pnpm here, not npm.")

    assert [state for _, state in session.states()] == ["active", "demoted"]


def test_a_rule_replaces_every_fragment_that_it_quotes_and_keeps_their_guards(sandbox, session, model):
    prompt = "Never run `terraform destroy`. Never run `git stash`."
    wording = "Steer clear of two things in all work: `terraform destroy`, and also `git stash`"
    model.finds(found(prompt, wording))
    session.record(Prompt, text=prompt)
    assert len(active(session)) == 2

    session.run_jobs()

    assert [memory.text for memory in active(session)] == [wording]
    assert [each for each in model.inputs if "older" in each] == []  # its own parts are no rivals
    assert [notice.startswith("Recall learned") for notice in session.notices()] == [True]
    shown = sandbox.recall("guard", "show", active(session)[0].short_id).stdout
    assert "terraform destroy" in shown
    assert "git stash" in shown


def test_a_fragment_that_the_wording_leaves_out_stays(session, model):
    prompt = "Never run `terraform destroy`. Never run `git stash`."
    model.finds(found(prompt, "Do not run `terraform destroy`"))

    session.say(prompt)

    assert [each.text for each in active(session)] == [
        "Do not run `terraform destroy`",
        "Never run `git stash`.",
    ]


@pytest.mark.parametrize(
    ("words", "wording"),
    [
        ("Never force push unless the branch is yours", "Never force push a branch"),
        ("Always run the tests before you commit", "Always run the tests and commit"),
        ("Never deploy to production without asking me", "Never deploy to production without care"),
        ("Never force push a branch", "Never force push a branch unless it is yours"),
        ("Never use the moment library", "In apps/web, never use the moment library"),
        ("Never use the moment library", "Until Friday, never use the moment library"),
    ],
)
def test_a_wording_that_would_make_another_guard_is_not_taken(session, model, words, wording):
    model.finds(found(words, wording))

    session.say(words)

    assert [(memory.text, memory.scope) for memory in active(session)] == [(words, "")]


def test_a_model_sets_type_and_scope_and_the_wider_rule_comes_back(sandbox, session, model):
    (sandbox.project / "apps" / "frontend").mkdir(parents=True)
    sandbox.remember("Always use npm, not pnpm")
    words = "From now on use pnpm, not npm, for anything you do in the frontend"
    model.finds(found(words, type="devops", folder="frontend"))

    session.say(words)

    assert [(each.type, each.folder) for each in active(session)] == [
        ("preference", None),
        ("devops", "frontend"),
    ]


@pytest.mark.parametrize(
    ("words", "given", "is_kept"),
    [
        ("When you touch anything in the frontend, use tabs", {"folder": "frontend"}, True),
        ("We indent with tabs in tools/gen/ these days", {"folder": "tools/gen/"}, True),
        ("Dentro de frontend usa siempre tabuladores", {"folder": "frontend"}, True),
        ("When you touch anything in the backend, use tabs", {"folder": "backend"}, False),
        ("Always use tabs", {"folder": "frontend"}, False),
        ("Never edit frontend/", {"folder": "frontend"}, False),
        ("Always put components in frontend/", {"folder": "frontend"}, False),
        ("Always use tabs except in frontend/", {"folder": "frontend"}, False),
        ("Use tabs in frontend/ and spaces elsewhere", {"folder": "frontend"}, False),
        ("Always use tabs in frontend-old/", {"folder": "frontend"}, False),
        ("Always use tabs in ../frontend", {"folder": "../frontend"}, False),
        ("Never use tabs, especially in frontend", {"folder": "frontend"}, False),
        ("Never use tabs, for example in frontend", {"folder": "frontend"}, False),
        ("Never use tabs like you did in frontend", {"folder": "frontend"}, False),
        ("Never use tabs. You just used them in frontend.", {"folder": "frontend"}, False),
        ("Never use tabs in frontend or docs", {"folder": "frontend"}, False),
        ("If you need colours in frontend, use the theme", {"folder": "frontend"}, True),
        ("The freeze ends Friday, so no deploys", {"until": "Friday"}, True),
        ("Always send the report before Friday", {"until": "Friday"}, False),
        ("Lint is optional as long as we are on the spike branch", {"branch": "spike"}, True),
        ("Never push to main", {"branch": "main"}, False),
        ("Never commit on main", {"branch": "main"}, False),
        ("Never run migrations on staging", {"branch": "staging"}, False),
        ("The freeze ends tomorrow, so no deploys", {"until": "tomorrow"}, True),
        ("The freeze ends tomorrow, so no deploys", {"until": "2099-01-01"}, False),
        ("Starting tomorrow, no deploys", {"until": "tomorrow"}, False),
        ("Every week, no deploys until Friday", {"until": "Friday"}, False),
        ("No deploys until the audit is done", {"until": "the audit is done"}, False),
    ],
)
def test_a_scope_is_kept_only_if_the_users_words_bear_it_out(sandbox, words, given, is_kept):
    (sandbox.project / "frontend").mkdir()
    project = sandbox.open().project(sandbox.project)

    [rule] = model_answers.grounded([Rule(text=words, **given)], words, project)

    assert [name for name in ("folder", "branch", "until") if getattr(rule, name)] == list(given) * is_kept


def test_a_day_is_worked_out_here_from_the_users_words(session, model):
    words = "Remember this: the freeze ends tomorrow, so no deploys"
    model.finds(found(words, until="tomorrow"))

    session.say(words)

    assert [each.until for each in active(session)] == [(clock.today() + timedelta(1)).isoformat()]


def test_a_small_projects_new_rule_is_compared_with_all_its_rules(sandbox, session, model):
    older = [f"Topic{letter} matters" for letter in "ABCDEFGHIJKL"] + ["Write to me in German"]
    sandbox.load([{"text": text} for text in reversed(older)])
    model.finds(found("Always answer using plain English"))
    model.judges(*["independent"] * 12, "reverses")

    session.say("Always answer using plain English")

    assert [each["rule"] for each in model.inputs[1]["older"]] == older
    assert dict(session.states())["Write to me in German"] == "superseded"


def test_a_model_is_not_asked_to_compare_a_rule_with_an_adopted_one(sandbox, session, model):
    (sandbox.project / "AGENTS.md").write_text("- Never run `make wipe`")
    sandbox.recall("adopt", "--yes", env={"RECALL_LLM": "off"})
    sandbox.load([{"text": "Topics matter"}])
    model.finds(found("Always keep the data"))
    model.judges("independent")

    session.say("Always keep the data")

    assert [each["rule"] for each in model.inputs[1]["older"]] == ["Topics matter"]


def test_a_large_projects_new_rule_is_compared_with_the_nearest(sandbox, session, model):
    others = [{"text": f"Topic{number} matters"} for number in range(SMALL_PROJECT)]
    sandbox.load([*others, {"text": "The changelog is in German"}])
    model.finds(found("Always date the changelog"))

    session.say("Always date the changelog")

    assert [each["rule"] for each in model.inputs[1]["older"]] == ["The changelog is in German"]


def test_the_questions_do_not_depend_on_place_time_or_order(sandbox):
    def asked(name, rules):
        (folder := sandbox.root / name).mkdir()
        model = ScriptedCommand(sandbox, f"model-{name}")
        model.finds(found("Always date the changelog"))
        for rule in rules:
            sandbox.recall("store", rule, cwd=folder)
        session = Session(sandbox, name, **model.variables)
        session.project = session.recall.project(folder)
        said = {"content": [{"type": "text", "text": f"I edited {folder}/CHANGELOG.md"}]}
        row = {"type": "assistant", "timestamp": clock.now(), "message": said}
        session.transcript.write_text(json.dumps(row) + "\n")
        session.say("Always date the changelog")
        session.record(SessionEnd, reason="turn")
        session.run_jobs()
        requests = (model.folder / "requests").read_text().split("\0")
        marks = ('"previous":', '"older":', '"triggers":')
        return [next(each for each in requests if mark in each) for mark in marks]

    rules = ["Keep replies short", "The staging box is called kestrel"]
    assert asked("first", rules) == asked("second", rules[::-1])
