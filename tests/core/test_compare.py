import json
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recall_core.language.compare import compare, contradicts, related_words

DATA = Path(__file__).parents[1] / "data"
SUPERSEDING = ("restates", "reverses")
RULE = "use pnpm, not npm"

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)


# Both sets are model-written and model-labelled, and the word lists were built with them in view.
@pytest.mark.parametrize("name", ["revisions.jsonl", "revisions_more.jsonl"])
def test_labelled_pairs(name):
    pairs = [json.loads(line) for line in (DATA / name).read_text(encoding="utf-8").splitlines()]
    superseded = [pair for pair in pairs if compare(pair["first"], pair["second"]) in SUPERSEDING]

    def share(relation):
        found, labelled = (
            [pair["relation"] for pair in some].count(relation) for some in (superseded, pairs)
        )
        return found / labelled

    assert [pair for pair in superseded if pair["relation"] == "independent"] == []
    assert share("reverses") >= 0.7
    assert share("restates") >= 0.7


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (RULE, "actually, go back to npm"),
        (RULE, "you can use npm again"),
        (RULE, "forget what I said about pnpm"),
        (RULE, "use npm, not pnpm"),
        ("use yarn", "we migrated from yarn to bun"),
        ("prefer for loops over map", "prefer map over for loops"),
        ("prefer rebase to merge commits", "prefer merge commits to rebase"),
        ("the site is compiled with vite", "we bundle everything with esbuild now"),
        ("images are based on ubuntu", "images are based on debian bookworm as of this sprint"),
        ("usa comillas simples", "usa comillas dobles"),
        ("use tabs", "indent with 4 spaces"),
        ("max line length is 80", "line length limit is 120 now"),
        ("the default branch is master", "the default branch is main now"),
        ("logs go in /var/log/app", "logs go in /srv/logs"),
        ("never use lodash", "lodash is allowed now"),
        ("ask before running commands", "run commands without asking"),
        ("keep answers short", "give me detailed answers"),
        ("sempre use aspas simples", "nunca use aspas simples"),
        ("コミットメッセージは日本語で書いて", "コミットメッセージは英語で書いて"),
    ],
)
def test_a_reversal(old, new):
    assert compare(old, new) == "reverses"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (RULE, "never use npm, use pnpm"),
        ("don't skip code review on hotfixes", "hotfixes always need code review"),
        ("run the linter before every commit", "remeber to run the linter befor each commit"),
        ("run tests before pushing", "never push without running the test suite"),
        ("use pnpm and never commit .env", "never commit .env, and use pnpm"),
        ("the token is [redacted]", "the token is [REDACTED]"),
        ("no hagas push a main", "nunca hagas push a main"),
        ("commit titles start with the ticket", "start commit titles with the ticket"),
        ("lint before pushing", "alwyas lint before pushing, as before"),
    ],
)
def test_a_restatement(old, new):
    assert compare(old, new) == "restates"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("use pnpm and never commit .env", "use npm"),
        ("never push to main", "you can push to main for hotfixes"),
        ("use tabs", "in yaml files, use spaces"),
        ("use npm", "the tools folder is different, use pnpm there"),
        ("use npm", "use yarn for now"),
        ("name the field userId", "name the field userID"),
        ("use foo for logging", "use bar for logging"),
        ("variables are camelCase, not snake_case", "columns are snake_case, not camelCase"),
    ],
)
def test_a_partial_or_doubtful_clash_is_left_to_the_user(old, new):
    assert compare(old, new) == "unsure"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("never push to main unless it's a hotfix", "never push to main"),
        ("run the tests with `pytest -x` before pushing", "run the tests before pushing"),
        (RULE, "never use npm"),
        ("tests go in tests/", "every change needs a test"),
        ("rule 17 about module3", "rule 18 about module4"),
        ("always run check-a", "always run check-b"),
        ("writer 3 says always keep note 12", "writer 3 says always keep note 13"),
        ("the staging token is [redacted]", "the production token is [redacted]"),
        ("never log passwords", "never log tokens"),
        ("always write tests", "always run tests"),
        ("copy data from staging to prod", "copy data from prod to staging"),
        ("", "?!"),
    ],
)
def test_a_vaguer_rule_or_a_look_alike_is_independent(old, new):
    assert compare(old, new) == "independent"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("always use the oxford comma", "never use the oxford comma"),
        ("keep variables quoted", "leave variables unquoted"),
        ("materialize marts as views", "materialize marts as tables"),
        ("use a slash as the branch separator", "use a dash as the branch separator"),
        ("use Lokalise for translations", "use Crowdin for translations"),
        ("the accent color is teal", "the accent color is orange"),
        ("citations are APA style", "citations are Chicago style"),
        ("feature flags live in Unleash", "feature flags live in Flagsmith"),
        ("backups run at 3am", "backups run at 11pm"),
        ("the search index has 3 shards", "the search index has 6 shards"),
        ("Folien immer im Format 4:3", "Folien ab jetzt immer im Format 16:9"),
        ("train in fp32", "train in bf16"),
        ("rotate keys monthly", "rotate keys yearly"),
        ("format sql with sqlfluff", "no more sqlfluff"),
        ("do the analysis in notebooks", "notebooks are out, use scripts"),
    ],
)
def test_the_shape_shows_a_reversal_in_unlisted_words(old, new):
    assert compare(old, new) == "reverses"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("never overwrite the raw data", "the raw data must not be overwritten"),
        ("quote every variable in bash", "never leave a bash variable unquoted"),
        ("always handle promise rejections", "no unhandled promise rejections"),
        ("memoize expensive selectors", "expensive selectors need memoisation"),
        ("shuffle the training data", "shuffle the trainig data"),
        ("kafka messages use avro", "we serialise kafka messages with avro"),
        ("audio is sampled at 48 kHz", "48 kHz is the sample rate for audio"),
        ("sprites are 32x32", "keep sprites at 32x32 pixels"),
        ("keep functions under 50 lines", "no function longer than 50 lines"),
        ("don't publish a post without a meta description", "posts always need a meta description"),
        ("ask before starting a gpu job", "no gpu jobs unless you've asked me"),
        ("don't flash the board unless it's grounded", "ground the board before flashing"),
    ],
)
def test_another_form_of_the_same_words_restates_both_ways(one, other):
    assert compare(one, other) == compare(other, one) == "restates"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("first", "first again"),
        ("never deploy without migrating", "deploy before migrating"),
        ("tests need fixtures", "no fixtures without tests"),
        ("prs need a description", "never delete a pr without a description"),
        ("messages use avro", "billing messages use avro"),
        ("use redis as a cache", "use redis as a queue"),
        ("mark network tests as slow", "mark network tests as flaky"),
        ("test in Chrome", "test in Firefox"),
        ("retry on 502", "retry on 503"),
        ("never use port 80", "never use port 8080"),
        ("keep daily backups", "keep weekly backups"),
        ("deploy with capistrano", "no more capistrano plugins"),
    ],
)
def test_the_same_shape_about_something_else_is_independent(one, other):
    assert compare(one, other) == compare(other, one) == "independent"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("ids are sequential", "ids are opaque"),
        ("videos are 1080p", "videos are 60fps"),
        ("files are encoded in utf16", "files are encoded in base64"),
        ("use dropout for regularisation", "use augmentation for regularisation"),
        ("use eslint for js", "use prettier for js again"),
    ],
)
def test_a_slot_that_may_hold_both_values_is_left_to_the_user(old, new):
    assert compare(old, new) == "unsure"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("use composer for php dependencies", "php dependencies get installed with composer"),
        ("squash commits when merging", "always squash on merge"),
        ("use Riverpod for state", "state management is Riverpod here"),
        ("terraform state lives in the S3 backend", "we keep terraform state in S3, as mentioned"),
        ("use 24 hour time in the UI", "the UI shows 24 hour time"),
        ("prefer val over var in kotlin", "in kotlin avoid var, go with val"),
    ],
)
def test_a_word_that_belongs_to_the_job_may_come_or_go(one, other):
    assert compare(one, other) == compare(other, one) == "restates"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("send review requests to Marek", "review requests go to Aisha instead of Marek from now on"),
        ("print invoices on letterhead", "print invoices on cardstock, not letterhead"),
        ("use rebase to update feature branches", "use merge to update feature branches"),
        ("use black for python formatting", "python formatting used to be black"),
        ("всегда удаляй ветку после мержа", "не удаляй ветки после мержа"),
    ],
)
def test_giving_up_the_old_value_in_the_same_frame_reverses(old, new):
    assert compare(old, new) == "reverses"


@pytest.mark.parametrize(
    "rule",
    ["we use pnpm here, not npm", "we use pnpm here not npm", "pnpm here not npm", "dont use npm use pnpm"],
)
def test_a_choice_is_reversed_with_or_without_its_comma(rule):
    assert compare(rule, "actually, go back to npm") == "reverses"
    assert compare(rule, RULE) == "restates"


def test_a_not_that_describes_a_noun_turns_nothing_down():
    assert compare("use fixtures not tracked by git", "use fixtures") not in SUPERSEDING


@pytest.mark.parametrize(
    "rule",
    [
        "Deploy {} to staging before production",
        "always restart the {} service first",
        "never run `acme {}`",
        "Tell {} before a release",
    ],
)
@pytest.mark.parametrize(
    "names",
    [
        ("support", "shipping"),  # one is listed as "also", the other as "deploy"
        ("auth", "login"),
        ("jobs", "tasks"),
        ("store", "team"),
        ("accounts", "accounting"),
        ("pull", "fetch"),
    ],
)
def test_words_that_are_dropped_or_folded_together_stay_apart_as_names(rule, names):
    one, other = (rule.format(name.title() if rule.startswith("Tell") else name) for name in names)

    assert compare(one, other) == compare(other, one) == "independent"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("deploy docs on fridays", "deploy documentation on fridays"),
        ("never push directly to main", "don't push straight to main"),
        ("never commit secrets", "never commit credentials"),
        ("we use Postgres", "we use PostgreSQL"),
    ],
)
def test_a_synonym_that_is_no_name_still_restates(one, other):
    assert compare(one, other) == compare(other, one) == "restates"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("use zorp, not blick", "use zorp"),
        ("use pnpm, never npx", "always use pnpm"),
        ("use pytest, not unittest or tox", "use pytest"),
        ("use `npm ci`, not `npm install`", "use `npm ci`"),
        (RULE, "you can use pnpm"),
        ("never read or write .env", "never read .env"),
        ("never use npm or yarn", "never use npm, use yarn"),
        ("never indent with tabs", "spaces are fine"),
    ],
)
def test_a_rule_that_drops_a_ban_is_no_restatement(old, new):
    assert compare(old, new) != "restates"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Use `pnpm`, not npm or yarn", "Install packages with `pnpm install`"),
        ("imports should be absolute, not relative", "use absolute imports"),
        ("use zorp, not blick", "never use blick, use zorp"),
    ],
)
def test_a_ban_that_is_implied_or_repeated_is_kept(old, new):
    assert compare(old, new) == "restates"


CHOOSING = st.sampled_from(
    [
        "use {0}, not {1}",
        "we use {0} here not {1}",
        "Use `{0}` instead of `{1}`",
        "never use {1}, use {0}",
        "prefer {0} over {1}",
        "don't use {1}; use {0} instead",
        "run `{0}`, not `{1}`",
    ]
)
# Known rivals, unknown tools, and tools named by words that the lists drop or fold together.
TOOLS = "npm pnpm zorp blick make just go got fetch black blue let var find rm trash task which"


@settings(seeded, max_examples=400)
@given(CHOOSING, CHOOSING, st.permutations(TOOLS.split()))
def test_opposite_choices_always_clash(old, new, tools):
    one, other = tools[:2]

    assert compare(old.format(one, other), new.format(other, one)) in ("reverses", "unsure")
    assert compare(old.format(one, other), old.format(other, one)) == "reverses"


def test_narrower_wider_and_look_alike_rules_never_supersede():
    # Model-written and model-labelled. It guards against regressions: pairs that fail were left out.
    lines = (DATA / "revisions_look_alikes.jsonl").read_text(encoding="utf-8").splitlines()

    assert [pair for pair in map(json.loads, lines) if compare(*pair) in SUPERSEDING] == []


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (RULE, "install dependencies with npm", True),
        ("never push to main", "a fact. " * 30 + "always push to main", True),
        ("use tabs", "indent with spaces", True),
        (RULE, "pnpm workspaces live in packages/", False),
        ("never edit dist/", "never edit vendor/", False),
    ],
)
def test_contradiction_holds_both_ways(first, second, expected):
    assert contradicts(first, second) == contradicts(second, first) == expected


def test_related_words_reach_rivals_and_synonyms():
    assert {"tabs", "space"} <= set(related_words("use tabs").split())
    assert {"modify", "dist"} <= set(related_words("never edit dist/").split())
    assert len(related_words(" ".join(f"npm jest word{n}" for n in range(300))).split()) <= 100


@pytest.mark.parametrize("unit", ["word{} ", "never thing{}, ", "a-", ".", "不要在代码", "push without "])
def test_long_rules_are_compared_quickly(unit):
    text = "".join(map(unit.format, range(4000)))[:4000]
    started = time.process_time()

    compare(text, f"{text} too")

    assert time.process_time() - started < 0.5


def two_of(*options):
    return st.lists(st.sampled_from(options), min_size=2, max_size=2, unique=True)


ASKING = ("", "always ", "please ", "from now on ", "you can ", "remember to ", "don't forget to ")
FORBIDDING = ("never ", "don't ", "do not ", "actually, never ", "you must not ")
moods = st.sampled_from(ASKING + FORBIDDING)
verbs = two_of("edit", "delete", "commit", "mock", "run", "write", "cache", "frobnicate")
objects = two_of(
    "migrations", "the lockfile", "dist/", "vendor/", "secrets", "widgets", "invoices", "check-a"
)
scopes = two_of(
    "in staging",
    "in production",
    "in unit tests",
    "in e2e tests",
    "on fridays",
    "in the billing service",
    "in the tools folder",
    "before releasing",
    "when the build fails",
    "on ios",
)


@seeded
@given(moods, moods, st.tuples(verbs, objects, scopes), st.integers(0, 2))
def test_changing_the_action_object_or_scope_never_supersedes(old_mood, new_mood, slots, changed):
    old = " ".join(slot[0] for slot in slots)
    new = " ".join(slot[at == changed] for at, slot in enumerate(slots))

    assert compare(old_mood + old, new_mood + new) not in SUPERSEDING


@seeded
@given(moods, moods, verbs, objects, scopes)
def test_a_narrower_rule_never_supersedes(old_mood, new_mood, verb, thing, scope):
    rule = f"{verb[0]} {thing[0]}"

    assert compare(old_mood + rule, f"{new_mood}{rule} {scope[0]}") not in SUPERSEDING


@seeded
@given(st.sampled_from(ASKING), st.sampled_from(FORBIDDING), verbs, objects, scopes)
def test_negating_a_rule_reverses_it(asking, forbidding, verb, thing, scope):
    rule = f"{verb[0]} {thing[0]} {scope[0]}"

    assert (
        compare(asking + rule, forbidding + rule) == compare(forbidding + rule, asking + rule) == "reverses"
    )


PIECES = "not use npm pnpm , . : and but if without from to now instead of over 3 port long it except a.py"
words = st.sampled_from(PIECES.split())
texts = st.text(max_size=40) | st.lists(words, max_size=12).map(" ".join)


@seeded
@given(texts, texts)
def test_any_text_can_be_compared(old, new):
    assert compare(old, old) == "restates"
    assert contradicts(old, new) == contradicts(new, old)
    assert len(related_words(new).split()) <= 100


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("always run go test with -race", "tests go in tests/"),
        ("tests are run with -race", "tests go in tests/"),
        ("go test needs -race", "tests go in tests/"),
    ],
)
def test_how_a_thing_is_done_and_where_it_lives_are_separate_rules(one, other):
    assert (compare(one, other), compare(other, one)) == ("independent", "independent")


def test_folders_whose_names_are_synonyms_are_different_folders():
    assert compare("never edit spec/", "never edit tests/") == "independent"
    assert compare("tests go in tests/", "tests go in spec/") == "reverses"


@pytest.mark.parametrize(("word", "number"), [("three", 3), ("seven", 7), ("nine", 9)])
def test_a_number_may_be_written_as_a_word(word, number):
    assert compare(f"Use {number} retries", f"Use {word} retries") == "restates"
    assert compare("Use 5 retries", f"Use {word} retries") == "reverses"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Never commit assets", "Never commit asserts"),
        ("Always log severe errors", "Always log server errors"),
    ],
)
def test_a_real_word_is_not_read_as_a_slip_of_another(one, other):
    assert compare(one, other) == compare(other, one) == "independent"
