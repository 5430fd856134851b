"""Which rules bear on a call or a prompt, with no store and no model."""

import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recall_core.features.relevance.match import forms
from recall_core.features.relevance.match.cues import MAX_CUES, cues_of_call, cues_of_prompt
from recall_core.features.relevance.match.rule_triggers import MAX_INDEX_KEYS, derive, index_keys, with_named
from recall_core.features.relevance.match.scores import relevance, relevant_alone, scored_together
from support.actions import DATA, ROOT, claude_action, edit, labelled_action, projects_in, shell

PROJECTS = projects_in("actions.json") + projects_in("actions_more.json")
NOTHING_NAMED = {"commands": [], "paths": [], "file_types": [], "terms": []}


def read(path):
    return claude_action("Read", {"file_path": f"{ROOT}/{path}"})


def write(path, content):
    return claude_action("Write", {"file_path": f"{ROOT}/{path}", "content": content})


def is_shown(triggers, cues, sharers=1, subjects=None):
    keys = index_keys(triggers)
    return bool(cues.keys() & keys) and relevance(triggers, cues, dict.fromkeys(keys, sharers), subjects) > 0


@pytest.mark.parametrize(
    ("rule", "bears", "does_not"),
    [
        ("use pnpm here, not npm", shell("npm install zod"), shell("echo npm install")),
        ("use pnpm here, not npm", shell("cd web && pnpm add zod"), shell("git commit -m 'drop npm'")),
        ("Never git stash", shell("git -C api stash"), shell("git push")),
        ("Always run go test with -race", shell("go test ./..."), shell("go build ./...")),
        ("Run tests as `uv run pytest`", shell("uv run pytest -x"), shell("uv run ruff check")),
        ("Every acmectl command needs a region", shell("acmectl up"), shell("acmectl --help")),
        ("Open PRs as drafts", shell("gh pr create --fill"), shell("gh issue list")),
        ("Open PRs as drafts", claude_action("mcp__github__create_pull_request", {}), shell("git fetch")),
        ("Start commit messages with the ticket", shell("git commit -m x"), edit("a.py", "message = 1")),
        ("Ask before adding a dependency", shell("cargo add serde"), shell("git add src")),
        ("Don't hand-edit lockfiles", edit("poetry.lock", "x = 1"), read("poetry.lock")),
        ("Never edit anything in api/stubs/", edit("api/stubs/a.py", "y"), edit("api/views.py", "y")),
        ("Don't even read .env.local", read(".env.local"), read(".env.example")),
        ("No console.log", edit("a.ts", "console.log(1)"), edit("notes.md", "console.log(1)")),
        ("No console.log", write("a.ts", "console.log(1)"), edit("a.ts", "// console.log is banned")),
        ("MockK rather than Mockito", edit("A.kt", "import io.mockk.every"), edit("A.kt", "val a = 1")),
        ("Don't create new markdown files", write("plan.md", "# Plan"), edit("README.md", "# Plan")),
        ("No sleep in Python", edit("a.py", "sleep(1)"), edit("a.py", "count = 1")),
    ],
)
def test_a_rule_bears_on_one_call_and_not_on_its_neighbour(rule, bears, does_not):
    assert is_shown(derive(rule), cues_of_call(bears))
    assert not is_shown(derive(rule), cues_of_call(does_not))


@pytest.mark.parametrize(
    ("rule", "inside", "outside"),
    [
        ("No eval in Python", "a.py", "a.rb"),
        ("No eval in server/core/", "server/core/a.py", "tools/a.py"),
    ],
)
def test_a_rule_counts_for_less_outside_its_language_or_folder(rule, inside, outside):
    scores = [
        relevance(derive(rule), cues_of_call(edit(path, "eval(text)")), {}) for path in (inside, outside)
    ]
    assert scores[0] > scores[1]


@pytest.mark.parametrize("line", ["ls -la", "git status", "echo hi > /tmp/note", "npm --version", ""])
def test_a_command_that_only_looks_has_no_cues(line):
    assert cues_of_call(shell(line)) == {}


def test_cues_do_not_need_the_parser():
    action = shell("sed -i s/a/b/ x.py && npm i")
    cues_of_call(action)
    assert not {"commands", "touches"} & vars(action).keys()


def test_a_rule_about_talking_bears_on_no_call():
    assert not is_shown(derive("Keep your answers short"), cues_of_call(edit("answers.py", "short(answers)")))


def test_a_command_that_many_rules_name_still_shows_them():
    triggers = derive("When running pnpm install, kalo bemit rusa fognal tipeh dulm orsek")
    assert is_shown(triggers, cues_of_call(shell("pnpm install vitest")), sharers=30)
    assert not is_shown(triggers, cues_of_prompt("add a spinner to the cart page"))


@pytest.mark.parametrize(
    ("named", "bears", "does_not"),
    [
        ({"commands": ["git push --force"]}, shell("git push"), shell("git pull")),
        ({"commands": ["./bin/flash"]}, shell("bin/flash board"), shell("bin/build board")),
        ({"paths": ["db/seeds/**"]}, edit("db/seeds/a.rb", "y"), edit("db/a.rb", "y")),
        ({"paths": ["**/*.{ld,icf}"]}, edit("boot/a.ld", "y"), read("boot/a.ld")),
        ({"file_types": [".ld", "py"]}, edit("a.ld", "y"), edit("a.py", "y")),
        ({"terms": ["perform_async"]}, edit("a.rb", "Job.perform_async(1)"), edit("a.rb", "Job.new")),
    ],
)
def test_what_a_model_names_becomes_a_trigger(named, bears, does_not):
    triggers = with_named(derive("Be careful with that"), **NOTHING_NAMED | named)
    assert is_shown(triggers, cues_of_call(bears))
    assert not is_shown(triggers, cues_of_call(does_not))


@pytest.mark.parametrize(
    ("named", "bears", "does_not"),
    [
        ({"commands": ["go -race"]}, shell("go test -race ./..."), shell("go mod tidy")),
        ({"commands": ["go -race"]}, shell("go build -race"), shell("go vet && echo -race")),
        ({"commands": ["rm -rf"]}, shell("rm -f -r build"), shell("rm -f a.txt")),
        ({"commands": ["helm --kube-context=prod"]}, shell("helm up --kube-context=prod"), shell("helm up")),
        ({"commands": ["make -C docs"]}, shell("make -C docs html"), shell("make -C api")),
        ({"paths": ["*_test.go"]}, edit("api/cart_test.go", "y"), edit("api/cart.go", "y")),
        ({"paths": ["**/test_*.py"]}, edit("a/test_cart.py", "y"), edit("a/cart.py", "y")),
        ({"paths": ["src/**/*.sql"]}, edit("src/a/b/c.sql", "y"), edit("src/a/c.py", "y")),
        ({"paths": ["db/*.{sql,rb}"]}, edit("db/c.rb", "y"), edit("app/c.rb", "y")),
        ({"paths": ["Dockerfile.*"]}, edit("ops/Dockerfile.dev", "y"), edit("ops/compose.dev", "y")),
        ({"paths": [".env*"]}, edit(".env.local", "y"), edit("env.py", "y")),
    ],
)
def test_a_named_trigger_keeps_its_flags_and_file_patterns(named, bears, does_not):
    triggers = with_named(derive("Be careful with that"), **NOTHING_NAMED | named)
    assert is_shown(triggers, cues_of_call(bears), subjects=forms.of_call(bears))
    assert not is_shown(triggers, cues_of_call(does_not), subjects=forms.of_call(does_not))


@pytest.mark.parametrize(
    ("memory", "bears", "does_not"),
    [
        ("the staging database listens on port 5433", "connect to the staging database", "port this to Rust"),
        ("use pnpm here, not npm", "install it with npm", "thanks, use that here"),
        ("Тестовая база данных слушает порт 5433", "какой порт у тестовой базы?", "это не так"),
        ("测试数据库的端口是5433", "怎么连接测试数据库", "这是我的问题"),
        ("デプロイは金曜日にしないでください", "本番にデプロイして", "これを直してください"),
    ],
)
def test_a_memory_bears_on_one_prompt_and_not_on_another(memory, bears, does_not):
    assert is_shown(derive(memory), cues_of_prompt(bears))
    assert not is_shown(derive(memory), cues_of_prompt(does_not))


def test_a_long_input_keeps_its_most_telling_cues():
    padding = "\n".join(f"name{number} = other{number}" for number in range(150))
    assert is_shown(derive("No console.log"), cues_of_call(write("a.ts", f"{padding}\nconsole.log(1)")))
    assert "npm" in cues_of_prompt(f"{padding * 100}\nnow try npm")


PIECES = st.sampled_from([*"`'\"/.*-_ \n(){},:;@#=", "git ", "npm ", "add ", "in ", "./", "--", "é", "数据"])
TEXTS = st.lists(PIECES | st.text(max_size=6), max_size=30).map("".join)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(TEXTS, TEXTS)
def test_any_text_gives_bounded_plain_data(rule, text):
    triggers = with_named(derive(rule), **dict.fromkeys(NOTHING_NAMED, (text,)))
    assert json.loads(json.dumps(triggers)) == triggers
    assert len(index_keys(triggers)) <= MAX_INDEX_KEYS
    calls = (shell(text), edit(f"a{text}", text, rule), claude_action(f"mcp__{text}", {}))
    for cues in (cues_of_prompt(text), *map(cues_of_call, calls)):
        assert len(cues) <= MAX_CUES
        assert relevance(triggers, cues, {}) < 1000


def figures(cases_of):
    """Shown, precision and quiet, over each project's pairs of a labelled case and its cues."""
    hits = wanted = noise = 0
    quiet = []
    for project in PROJECTS:
        rules = {rule["id"]: derive(rule["text"]) for rule in project["rules"]}
        keys = {name: index_keys(triggers) for name, triggers in rules.items()}
        for case, cues in cases_of(project):
            found = {name: rules[name] for name in rules if cues.keys() & keys[name]}
            scores = Counter(scored_together(relevant_alone(found, cues), cues))
            shown = {name for name, score in scores.most_common(3) if score > 0}
            idle = shown - {*case["relevant"], *case["acceptable"]}
            hits += len(shown.intersection(case["relevant"]))
            wanted += len(case["relevant"])
            noise += len(idle)
            quiet += [] if case["relevant"] else [not idle]
    return hits / wanted, hits / (hits + noise), sum(quiet) / len(quiet)


def test_floors_on_the_labelled_calls():
    shown, precision, quiet = figures(
        lambda project: [(case, cues_of_call(labelled_action(case))) for case in project["actions"]]
    )
    assert shown >= 0.85
    assert precision >= 0.72
    assert quiet >= 0.92


def test_floors_on_the_labelled_prompts():
    cases = json.loads((DATA / "prompt_relevance.json").read_text(encoding="utf-8"))["prompts"]
    shown, precision, quiet = figures(
        lambda project: [
            (case, cues_of_prompt(case["text"])) for case in cases if case["project"] == project["name"]
        ]
    )
    assert shown >= 0.85
    assert precision >= 0.9
    assert quiet >= 0.9
