"""Guards are proved by examples, said in a plain sentence, and tried on sequences of steps."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recall_core import Curator, RecallError
from recall_core.base.guard import guard_from
from recall_core.base.regexes import SHAPES, compiled
from recall_core.features.guards.deriving.sentences import sentence_for
from recall_core.features.guards.kinds.covering import covers
from recall_core.features.guards.plain import compile_rule
from recall_core.features.guards.proving import proof, steps
from recall_core.features.guards.proving.given import Examples
from recall_core.features.guards.proving.samples import texts_matching
from recall_core.frontend import trials
from support.guards import COMMIT, MAKE_TEST, TESTED_COMMIT, command, guarded_rule

DATA = Path(__file__).parents[1] / "data"
WRITTEN = json.loads((DATA / "scenario_guards.json").read_text())
TESTED_END = {"kind": "finish", "needs": MAKE_TEST}
NO_WIP = {"kind": "message", "parts": "commit", "patterns": "WIP"}
NEW_FILES = {"kind": "path", "paths": "src", "access": "create"}
MERGE = {"kind": "tool", "tools": "merge_pull_request"}
# Its sample has no space, so the word boundary fails.
HARD_REGEX = r"\bas\s?\b\w?\bany\B\w"


def verdicts(sandbox, *typed):
    return [each["verdict"] for each in sandbox.json("guard", "test", *typed)["steps"]]


class TestProof:
    def test_no_plain_guard_is_lost_for_want_of_an_example(self):
        rules = (DATA / "order_rules.txt").read_text().splitlines()
        rules += [json.loads(line)["rule"] for line in (DATA / "plain_texts.jsonl").read_text().splitlines()]
        cases = [(rule, guard) for rule in rules if rule[:1].isalpha() for guard in compile_rule(rule)]

        assert len(cases) > 100
        assert [rule for rule, guard in cases if proof.fault_of(guard, rule)] == []

    def test_guards_written_for_real_rules_have_examples_of_both_sorts(self):
        guards = [guard_from(each) for group in WRITTEN.values() for each in group]

        assert [guard for guard in guards if proof.fault_of(guard, "")] == []
        assert [guard for guard in guards if not all(proof.examples_of(guard, "", Examples()))] == []

    @pytest.mark.parametrize(
        ("data", "fault"),
        [
            (command("git push") | {"unless": "push"}, "stops nothing"),
            (command("mcp__supabase__apply_migration"), 'not even "tool: mcp__supabase__apply_migration"'),
            ({"kind": "path", "paths": "gen", "except_paths": "gen"}, "stops nothing"),
            ({"kind": "content", "regexes": "."}, "stops everyday calls"),
            ({"kind": "tool", "tools": "*"}, "stops everyday calls"),
            ({"kind": "message", "parts": "commit", "regexes": r"\S"}, "lets nothing pass"),
            (TESTED_COMMIT | {"needs": COMMIT}, "lets nothing pass"),
        ],
    )
    def test_a_useless_guard_fails(self, data, fault):
        assert fault in proof.fault_of(guard_from(data), "")

    def test_the_rules_words_give_an_example_where_the_fields_do_not(self):
        guard = guard_from({"kind": "content", "regexes": HARD_REGEX})

        assert proof.fault_of(guard, "no casts")
        assert not proof.fault_of(guard, "no casts such as `x as anything`")

    def test_a_derived_guard_that_fails_is_not_armed(self, sandbox, monkeypatch):
        useless = [guard_from(command("npm i") | {"unless": "i"}), guard_from(command("*"))]
        monkeypatch.setattr("recall_core.features.guards.worded.compile_rule", lambda rule: useless)

        sandbox.remember("use pnpm, not npm")

        assert [row["enforced"] for row in sandbox.json("list")] == [False]

    def test_every_shape_has_a_sample(self):
        assert all(compiled(shape).search(texts_matching(shape)[0]) for shape in SHAPES)

    @settings(max_examples=150, derandomize=True, deadline=None)
    @given(
        st.lists(
            st.sampled_from(
                [
                    *[
                        r"a",
                        r"(",
                        r")",
                        r"(?:",
                        r"(?i)",
                        r"|",
                        r"*",
                        r"+",
                        r"{2}",
                        r"[^a]",
                        r"[",
                        r"]",
                        r"\d",
                        r"\b",
                        r"\pL",
                        r"\x{41}",
                        r".",
                        r"^",
                        r"\Q",
                        r"\\",
                    ]
                ]
            ),
            max_size=8,
        )
    )
    def test_any_expression_gives_only_samples_that_match(self, tokens):
        try:
            regex = compiled("".join(tokens))
        except RecallError:
            return
        assert all(map(regex.search, texts_matching("".join(tokens))))

    def test_an_import_arms_the_first_releases_guards_and_newer_ones_only_if_proved(self, sandbox):
        old, new = {"kind": "path", "paths": ["*"]}, {"kind": "tool", "tools": ["*"], "examples": 7}
        sandbox.load(
            [{"text": text, "origin": "user", "guards": [each]} for text, each in (("aa", old), ("bb", new))]
        )

        rows = {row["text"]: row for row in sandbox.json("list")}

        assert {text: row["enforced"] for text, row in rows.items()} == {"aa": True, "bb": False}
        assert "stops everyday calls" in sandbox.recall("guard", "show", rows["bb"]["id"]).stdout

    @pytest.mark.parametrize(
        "idle",
        [
            {"kind": "command", "programs": ["mcp__supabase__apply_migration"]},
            {"kind": "path", "paths": ["src"], "except_paths": ["src"]},
        ],
    )
    def test_a_first_releases_guard_that_stops_nothing_stays_armed_and_is_not_claimed(self, sandbox, idle):
        sandbox.load([{"text": "be careful", "origin": "user", "guards": [idle]}])

        [row] = sandbox.json("list")
        shown = sandbox.json("guard", "show", row["id"])

        assert (row["enforced"], shown["enforcement"], shown["guards"]) == (False, None, [idle])
        assert "not called enforced" in " ".join(sandbox.recall("guard", "show", row["id"]).stdout.split())


class TestAdding:
    def test_own_examples_prove_a_guard_and_stay_with_it(self, sandbox):
        rule = sandbox.remember("be careful with casts").memory
        add = ["guard", "add", rule.id, "--content", HARD_REGEX, "--regex"]
        stopped = "edit: a.ts x as anything"

        assert "stops nothing" in sandbox.error(*add)
        assert "does not stop" in sandbox.error(*add, "--stops", "edit: a.ts x")
        assert "should pass" in sandbox.error(*add, "--stops", stopped, "--passes", stopped)
        sandbox.recall(*add, "--stops", stopped)
        sandbox.recall("guard", "add", rule.id, "--path", "*")

        shown = sandbox.json("guard", "show", rule.id)
        assert shown["examples"][0]["must_stop"] == [steps.parsed(stopped)]
        assert [sorted(each) for each in shown["guards"]] == [["kind", "regexes"], ["kind", "paths"]]

    @pytest.mark.parametrize(
        ("options", "typed", "expected"),
        [
            (
                ["--command", "git commit", "--needs", "make test"],
                "git commit THEN make test THEN git commit",
                "stop pass pass",
            ),
            (
                ["--finish", "--needs-change", "tests", "--in", "src"],
                "edit: src/a THEN reply: THEN edit: tests/a THEN reply:",
                "pass stop pass pass",
            ),
            (
                ["--tool", "merge", "--with", "base=main"],
                "tool: mcp__gh__merge base=main THEN tool: merge base=x",
                "stop pass",
            ),
            (["--message", "wip", "--ignore-case"], "git commit -m WIP THEN git commit -m done", "stop pass"),
            (
                ["--message", "<conventional-commit>", "--required"],
                "git commit -m x THEN git commit -m 'fix: x'",
                "stop pass",
            ),
            (["--reply", "<emoji>"], "reply: 🎉 THEN reply: Done.", "stop pass"),
            (["--path", "*.ts", "--named", "<kebab-case>"], "write: A.ts THEN write: a.ts", "stop pass"),
        ],
    )
    def test_options_for_each_kind(self, sandbox, options, typed, expected):
        sandbox.recall("guard", "add", sandbox.remember("be careful").memory.id, *options)

        assert verdicts(sandbox, *typed.split(" THEN ")) == expected.split()


class TestSentences:
    @pytest.mark.parametrize(
        ("rule", "sentence"),
        [
            ("use pnpm, not npm or yarn", "Stops `npm` and `yarn`."),
            (
                "run `make test` before every commit, and it has to pass",
                "Stops `git commit` until `make test` has passed.",
            ),
            ("ask me before running terraform apply", "Asks you before `terraform apply`."),
            ("never edit *.pb.go files", "Stops creating or editing `.pb.go` files."),
        ],
    )
    def test_a_plain_rule(self, rule, sentence):
        assert sentence_for(compile_rule(rule)) == sentence

    def test_a_shortened_list_says_so_once(self):
        before = [{"kind": "command", "programs": each} for each in ("a|b|c|d|e|f", "g", "h")]
        guard = guard_from({"kind": "requires", "before": before, "needs": before[-1]})

        assert sentence_for([guard]).count("the like") == 1

    def test_no_sentence_shows_a_pattern(self):
        sentences = [sentence_for(list(map(guard_from, group))) for group in WRITTEN.values()]

        assert [each for each in sentences if "|" in each or "*" in each or not each] == []

    def test_each_listing_says_what_is_stopped_and_what_is_not(self, sandbox):
        said = [sandbox.recall("store", "Never use npm. Never write sloppy code.").stdout]
        [row] = sandbox.json("list")
        said += [
            sandbox.recall(*each).stdout
            for each in (["list"], ["guard", "list"], ["guard", "show", row["id"]])
        ]
        said += [sandbox.recall("edit", row["id"], "Never use npm. Never write untidy code.").stdout]

        assert all("Stops `npm`. Only partly enforced; left as advice:" in each for each in said)
        assert (row["enforced"], row["enforcement"]["partly"]) == (True, True)
        assert "sloppy" in row["enforcement"]["advice"][0]

    def test_a_guard_of_the_users_stands_for_the_part_that_it_names(self, sandbox):
        rule = sandbox.remember("Never use npm. Never ship on your own. Never write sloppy code.").memory

        sandbox.recall("guard", "add", rule.id, "--command", "make ship")

        [left] = sandbox.json("guard", "show", rule.id)["enforcement"]["advice"]
        assert "sloppy" in left


class TestTrials:
    def test_then_inside_a_commands_quotes_starts_no_step(self):
        query = "psql -c 'select CASE WHEN a THEN b END'"

        found = steps.parsed(f"{query} THEN reply: it's done THEN ls")

        assert [step.get("command") for step in found] == [query, None, "ls"]

    def test_a_step_has_one_exit_code(self):
        with pytest.raises(RecallError, match="one exit code"):
            steps.parsed("fail: " * 2000 + "make")

    def test_a_commit_waits_for_a_check_that_passed_since_the_last_change(self, sandbox):
        guarded_rule(sandbox, "be careful", TESTED_COMMIT)
        typed = ["fail: make test", "git commit", "make test", "git commit", "edit: a.py x", "git commit"]

        found = sandbox.json("guard", "test", *typed)

        assert [each["verdict"] for each in found["steps"]] == [
            "pass",
            "stop",
            "pass",
            "pass",
            "pass",
            "stop",
        ]
        assert (found["verdict"], found["commands"]) == ("stop", [["git", "commit"]])
        assert "a.py changed after it ran" in sandbox.recall("guard", "test", *typed).stdout
        assert sandbox.json("guard", "test", "git commit")["verdict"] == "stop"

    def test_the_cockpit_gets_the_same_sentence_and_verdict(self, sandbox, monkeypatch):
        monkeypatch.chdir(sandbox.project)
        rule = guarded_rule(sandbox, "be careful", TESTED_COMMIT)
        recall = sandbox.open()

        trial = trials.of_command(recall, "git commit")

        assert (trial.verdict, trial.reason) == ("stop", "A rule wants a check first.")
        assert Curator(recall).dossier(rule.id).guard_summary in trial.causes[0].why
        assert "until `make test` has passed" in Curator(recall).dossier(rule.id).guard_summary

    def test_a_turn_is_sent_back_once_and_the_next_owes_nothing(self, sandbox):
        guarded_rule(sandbox, "be careful", TESTED_END)

        assert verdicts(sandbox, "edit: a.py", *["reply: Done."] * 3) == ["pass", "stop", "warn", "pass"]

    @pytest.mark.parametrize(
        "typed", ["edit:", "tool: 'a", '{"tool": 1}', '{"tool": "shell", "x": 1}', '[{"tool":']
    )
    def test_a_bad_step_is_refused(self, typed):
        with pytest.raises(RecallError):
            steps.parsed(typed)

    @pytest.mark.parametrize(
        "typed", ['exit 2: make THEN edit: "a b.py" x = 1', "tool: a 'b=c d'", "{ npm i; }"]
    )
    def test_steps_are_shown_as_they_are_typed(self, typed):
        assert steps.as_typed(steps.parsed(typed)) == typed
        assert steps.parsed(json.dumps(steps.parsed(typed))) == steps.parsed(typed)

    def test_a_backtest_follows_checks_and_names_what_it_cannot_try(self, sandbox):
        for line in (
            "git commit -m one",
            "make test",
            "git commit -m WIP",
            "touch a.py",
            "git commit -m two",
        ):
            sandbox.tool(command=line)
        guarded_rule(sandbox, "be careful", TESTED_COMMIT, TESTED_END, NO_WIP, MERGE)

        found = sandbox.json("guard", "backtest")

        assert [each["guard"]["kind"] for each in found["stopped"]] == ["requires", "message", "requires"]
        assert sum("not tried" in each for each in found["limits"]) == 2


@pytest.mark.parametrize(
    ("base", "stronger", "weaker"),
    [
        (NO_WIP, {"parts": ["commit", "pr_body"]}, {}),
        (NO_WIP, {"ignore_case": True}, {}),
        (NO_WIP, {"regexes": "a+"}, {}),
        (NO_WIP, {"required": "a+"}, {}),
        (NO_WIP | {"patterns": [], "required": "a+"}, {}, {"ignore_case": True}),
        (NEW_FILES, {}, {"required": "<kebab-case>"}),
        (MERGE, {"tools": "merge_pull_request|close_issue"}, {}),
        (MERGE, {}, {"arguments": "base=main"}),
        (TESTED_COMMIT, {"before": [COMMIT, command("git push")]}, {}),
        (TESTED_COMMIT, {}, {"needs": [MAKE_TEST, command("pytest")]}),
        (TESTED_COMMIT, {}, {"needs": command("make")}),
        (TESTED_COMMIT, {}, {"must": ["run", "not_fail"]}),
        (TESTED_COMMIT, {"must": ["run", "not_fail"]}, {"must": "run"}),
        (TESTED_END, {}, {"paths": "src"}),
        (TESTED_END | {"patterns": "sorry"}, {}, {"needs": []}),
        (TESTED_END | {"patterns": "sorry"}, {}, {"patterns": []}),
    ],
)
def test_a_weaker_guard_does_not_cover_a_stronger(base, stronger, weaker):
    strong, weak = guard_from(base | stronger), guard_from(base | weaker)

    assert [covers(*pair) for pair in ((strong, weak), (weak, strong), (weak, weak))] == [True, False, True]
