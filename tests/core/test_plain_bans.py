"""No plain ban is lost: not for its particular object, its condition, its pronoun, or at the gate."""

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from recall_core.base.memory import Rule
from recall_core.features.capture import model_answers
from recall_core.features.capture.classifier import explain, find_rules, might_hold_rule
from recall_core.features.guards.plain import compile_rule
from support.agent import Agent
from support.models import ScriptedCommand, Session, found

seeded = settings(derandomize=True, max_examples=150, phases=[Phase.generate], deadline=None, database=None)

MINE = "The acceptance/ folder is mine. Never modify anything in it."


@pytest.mark.parametrize(
    "prompt",
    [
        "Don't read the .env file.",
        "do not edit the third_party/ directory",
        "You must not change the lockfile",
        "the fixtures/ folder is off limits",
        "don't say it's done until the linter passes",
        "don't deploy until the smoke tests pass",
        "don't bump the version unless I ask",
        "don't delete files before checking with me",
        "never touch the migrations that are already applied",
        "never delete the tests which are failing",
        "don't amend commits that have been pushed",
        MINE,
        "The acceptance/ folder is mine, never modify anything in it.",
        "The acceptance/ folder is mine. I wrote the tests by hand. Never modify anything in it.",
        "The acceptance/ folder is mine. Always ask for a review before changing it.",
        "I maintain CHANGELOG.md myself. Don't touch that file.",
        "lodash is huge. Never import it.",
        "Always use pnpm. Never upgrade it.",
        "do not hand-edit the OpenAPI client",
        "Keep your hands off package-lock.json.",
        "don't run terraform apply without showing me the plan",
        "do not add a dependency unless you have asked me",
        "no commits until ruff is clean",
        "do not mock modules which we own",
        "don't skip tests that are flaky, fix them",
        "never amend commits that have been pushed; revert them instead",
        "never rebase branches that other people have pulled",
        "I write the release notes. Leave them alone.",
        "There's a legacy/ folder. It's frozen. Don't modify anything there.",
        "config/prod.yaml has live settings. Do not change that one, ever.",
    ],
)
def test_a_lasting_ban_is_one_whole_rule(prompt):
    assert [(rule.text, rule.doubtful) for rule in find_rules(prompt)] == [(prompt, False)]


@pytest.mark.parametrize(
    "prompt",
    [
        "don't edit main.py",
        "don't read the .env file yet",
        "don't touch the docs/ folder, just fix the link",
        "Rename the helper. Don't touch the docs/ folder.",
        "don't merge until I've read it",
        "don't show the banner until the build is green",
        "never show the rows that are archived",
        "The docs/ folder is mine for now. Don't edit it.",
        "don't modify rows that are locked",
        "don't edit the csv by hand, write a script",
        "don't skip the tests that are flaky, fix them",
        "don't delete old rows, archive them",
    ],
)
def test_a_ban_for_the_work_in_hand_is_not_put_in_force(prompt):
    assert [rule for rule in find_rules(prompt) if not rule.doubtful] == []


def test_each_kind_of_ban_holds_through_the_hook(sandbox):
    agent = Agent(sandbox)
    for prompt in ("Don't read the .env file.", "don't say it's done until the linter passes", MINE):
        agent.hears(prompt)

    agent.settle()

    def stop(tool, path, **more):
        return agent.uses(tool, file_path=str(sandbox.project / path), **more).stop

    assert ".env" in stop("Read", ".env")
    assert MINE in stop("Write", "acceptance/test_a.py", content="a")
    assert not stop("Read", "acceptance/test_a.py")
    change = {
        "tool_name": "Write",
        "tool_input": {"file_path": str(sandbox.project / "a.py"), "content": "a"},
    }
    (sandbox.project / "a.py").write_text("a")
    agent.tries("", **change, hook_event_name="PostToolUse", tool_response={})
    assert "linter" in agent.stops("It's done.").stop
    agent.runs("ruff check")
    assert not agent.stops("It's done.").stop


def test_a_relative_clause_that_names_a_folder_guards_it():
    assert [guard.paths for guard in compile_rule("never edit the files that are in build/")] == [("build/",)]


@pytest.mark.parametrize(
    ("rule", "paths"),
    [
        ("I maintain CHANGELOG.md myself. Don't touch that file.", {"CHANGELOG.md"}),
        ("We update the locales/ folder by hand. Never edit it.", {"locales/"}),
        ("There's a legacy/ folder. Don't modify anything there.", {"legacy/"}),
        ("config/prod.yaml has live settings. Do not change that one.", {"config/prod.yaml"}),
        ("I generate the client from api.yaml myself. Don't touch it.", set()),
    ],
)
def test_a_pronoun_is_guarded_as_the_path_that_it_means(rule, paths):
    assert {path for guard in compile_rule(rule) for path in guard.paths} == paths


@pytest.mark.parametrize(
    "prompt",
    [
        "server is not running",
        "dev server is still not starting",
        "migrations are not applied",
        "logging is not enabled yet",
        "No server is running for this project.",
    ],
)
def test_a_status_report_is_not_proposed(prompt):
    assert find_rules(prompt) == []


@pytest.mark.parametrize(
    "prompt",
    ["migrations are not applied automatically in this repo", "Remember this: docker is not installed"],
)
def test_a_lasting_fact_is_no_status_report(prompt):
    assert find_rules(prompt)


ORDERS = st.builds(
    "{}{} {}{}".format,
    st.sampled_from(["", "From now on ", "please ", "In this repo, ", "Remember this: "]),
    st.sampled_from(["never", "don't", "always", "do not ever", "you must not"]),
    st.builds(
        str.format,
        st.sampled_from(
            ["edit {}", "modify anything in {}", "put secrets in {}", "ask me before deleting {}"]
        ),
        st.sampled_from(["it", "them", "that", "those", "there", "this one", "that folder", "these files"]),
    ),
    st.sampled_from(["", ".", " again", " without asking", " unless I say so.", ", ever"]),
)
REFERENTS = st.sampled_from(
    [
        "The zebra/ folder is mine. ",
        "zebra.sql is generated, ",
        "Why did you change zebra.py? ",
        "Fix the header. We keep the dumps in zebra/. They are large. ",
        "About `zebra`:\n- ",
        "Look at the zebra tables.\n",
    ]
)


@seeded
@given(before=REFERENTS | st.sampled_from(["", "No. ", "Thanks! ", "```\nlog\n```\n"]), order=ORDERS)
def test_a_statement_is_never_stored_without_what_its_pronoun_means(before, order):
    assert [rule.text for rule in find_rules(before + order) if "zebra" not in rule.text] == []


def test_a_models_wording_is_never_kept_without_what_its_pronoun_means(sandbox):
    project = sandbox.open().project(sandbox.project)

    @seeded
    @given(before=REFERENTS | st.just(""), order=ORDERS.filter(lambda order: "in this one" not in order))
    def check(before, order):  # "in this one" may mean this task
        rules = model_answers.grounded([Rule(text=order, quote=order)], before + order, project)
        assert ["zebra" in rule.text for rule in rules] == [True] * bool(before)

    check()


@pytest.mark.parametrize(
    "prompt",
    [
        "never use a library without checking it",
        "never force push, it breaks the mirrors",
        "from now on keep it short",
        "always make sure that the tests pass",
        "always add a test when there is a bug",
        "never use eval in this repo",
    ],
)
def test_a_pronoun_that_points_at_nothing_outside_needs_no_other_sentence(prompt):
    assert [rule.text for rule in find_rules(f"The header is fine. Remember this: {prompt}")] == [prompt]


def test_a_pronoun_that_only_the_conversation_explains_is_left_to_the_model(sandbox):
    prompt, resolved = "Never modify anything in it.", "Never modify anything in acceptance/."
    model = ScriptedCommand(sandbox)
    model.finds(found(prompt, resolved))
    session = Session(sandbox, **model.variables)

    session.say(prompt)

    assert session.states() == [(resolved, "active")]
    assert explain(prompt)[0].why == "the prompt does not say what 'it' refers to"


@settings(seeded, max_examples=400)
@given(
    before=st.sampled_from(
        [
            "",
            "ok ",
            "fix the tests ",
            "add a route and ",
            "Why is it slow? ",
            "for now ",
            "if it fails ",
            "1. ",
        ]
    ),
    ban=st.sampled_from(
        [
            *["don't {}", "dont {}", "DO NOT {}", "never {}", "you must not {}", "you shouldn't {}"],
            *["you mustn't {}", "you can't {}", "you are not allowed to {}", "try not to {}", "let's not {}"],
            *["I'd rather you didn't {}", "I don't want you to {}", "under no circumstances {}"],
            *["nobody may {}", "it is forbidden to {}", "could you not {}", "you may not {}"],
        ]
    ),
    verb=st.sampled_from(["read", "touch", "frobnicate", "show", "load", "look at", "work on", "get"]),
    thing=st.sampled_from(["the .env file", "it", "`a b`", "rows that were archived", "anything"]),
    after=st.sampled_from(["", ".", "?", " yet", " until it passes", " this time", " and so on" * 60]),
)
def test_every_prohibition_passes_the_gate(before, ban, verb, thing, after):
    assert might_hold_rule(before + ban.format(f"{verb} {thing}") + after)


@pytest.mark.parametrize(
    "prompt",
    ["leave the parser alone", "stay out of docs", "hands off the schema", "no peeking at the answers"],
)
def test_a_prohibition_without_a_negated_verb_passes_the_gate(prompt):
    assert might_hold_rule(prompt)


@pytest.mark.parametrize("prompt", ["the links don't work", "it doesn't compile", "the totals don't match"])
def test_a_complaint_costs_no_call(prompt):
    assert not might_hold_rule(prompt)
