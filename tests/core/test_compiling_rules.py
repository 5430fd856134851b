"""The question that has a model write guards, and what becomes of its answers."""

import json
import re
import shlex
import shutil

import pytest

from recall_core.features.guards.compiling import answers, context
from recall_core.features.guards.compiling.compiler import compile_rules
from recall_core.features.guards.compiling.question import GuardedRule, GuardedRules, question_for
from recall_core.features.guards.deriving.derivation import GuardDerivation
from recall_core.features.guards.proving import steps
from recall_core.features.guards.proving.proof import fault_of, proven
from recall_core.features.relevance.question import NAME_TRIGGERS
from recall_core.llm.answers import parse
from recall_core.llm.json_values import values_in
from recall_core.llm.model import model_for_command
from recall_core.store import derived

# Only the shell's own commands: the sandbox's PATH has no others. With no reply left, it fails.
SCRIPT = """
    cd {folder}; n=0; while [ -e $n.question ]; do n=$((n + 1)); done
    printf %s "$(</dev/stdin)" >$n.question; [ -e $n.reply ] && printf %s "$(<$n.reply)"
"""
SHIP = {"kind": "command", "programs": ["ship"], "unless": ["--staging"]}
GOOD = {"guards": [SHIP], "must_stop": ["ship it"], "must_pass": ["ship --staging"]}
TOO_WIDE = GOOD | {"guards": [{"kind": "command", "programs": ["ship"]}]}


def reply(*entries):
    return json.dumps({"guarded": [{"number": n, **each} for n, each in enumerate(entries, 1)]})


class Compiling:
    """Compiles rules with a model that gives these replies in turn."""

    def __init__(self, sandbox, *replies, command=None):
        self.sandbox, self.folder = sandbox, sandbox.root / f"model{len(list(sandbox.root.iterdir()))}"
        self.folder.mkdir()
        for number, text in enumerate(replies):
            (self.folder / f"{number}.reply").write_text(text)
        script = command or SCRIPT.format(folder=shlex.quote(str(self.folder)))
        self.recall = sandbox.open(RECALL_LLM="command", RECALL_LLM_COMMAND=f"bash -c {shlex.quote(script)}")

    def of(self, *rules, folder=None):
        """Return each rule's answer, or "waits"."""
        project = self.recall.project(folder or self.sandbox.project)
        found = compile_rules(model_for_command(self.recall, None), project, rules)
        return [found.get(rule.id, "waits") for rule in rules]

    def arm(self, rule):
        keep(self.recall, rule, *self.of(rule))

    @property
    def questions(self):
        return [path.read_text() for path in sorted(self.folder.glob("*.question"))]

    @property
    def inputs(self):
        return [json.loads(each.splitlines()[-1]) for each in self.questions]


def keep(recall, rule, answer):
    with recall.write() as transaction:
        derived.keep_answer(transaction, "guards", rule, answer)
        GuardDerivation().refresh(transaction, [rule.id])


def is_stopped(sandbox, typed):
    return sandbox.json("guard", "test", typed)["verdict"] != "pass"


def advice_of(sandbox):
    [listed] = sandbox.json("list")
    return listed["enforcement"]["advice"]


def track(sandbox, files):
    for name, text in files.items():
        (sandbox.project / name).parent.mkdir(parents=True, exist_ok=True)
        (sandbox.project / name).write_text(text)
    sandbox.git("add", "--all", cwd=sandbox.project)


@pytest.fixture
def rule(sandbox):
    return sandbox.remember("Production is for CI alone").memory


@pytest.fixture
def rules(rule):
    return [rule.replace(id=f"id{n}", text=f"rule {n}") for n in range(3)]


@pytest.fixture
def tried(sandbox):
    plugins = sandbox.open().plugins

    def outcome(entry):
        written = answers.read(GuardedRule(number=1, **entry), plugins)
        proof = proven(written.guards, written.examples, plugins)
        return proof.guards, [*written.faults, *proof.faults]

    return outcome


class TestTheQuestion:
    def test_every_example_in_it_holds_and_every_kind_has_one(self, sandbox, tried):
        plugins = sandbox.open().plugins
        shown = [each for each in values_in(question_for(plugins).instructions) if isinstance(each, dict)]
        *guards, answer = shown

        for data in guards:
            [guard] = answers.read(GuardedRule(number=1, guards=[data]), plugins).guards
            assert fault_of(guard, "", plugins=plugins) is None, data
        for entry in answer["guarded"]:
            kept, faults = tried({name: each for name, each in entry.items() if name != "number"})
            assert (len(kept), faults) == (len(entry.get("guards", ())), [])
        assert {each["kind"] for each in guards} == {
            *("command", "path", "content", "message", "tool", "requires", "finish", "syntax")
        }

    def test_a_disabled_plugins_kind_is_not_taught(self, sandbox):
        plugins = sandbox.open(RECALL_DISABLE_PLUGINS="repo-syntax").plugins

        assert "syntax" not in question_for(plugins).instructions

    def test_a_program_that_echoes_it_has_not_answered(self, sandbox, rule):
        echoed = rule.replace(text=f"Say {reply(GOOD)}")

        assert Compiling(sandbox, command='echo "$(</dev/stdin)"').of(echoed) == ["waits"]

    def test_it_has_only_names_and_is_the_same_in_a_copy(self, sandbox, rule):
        package = {"scripts": {"test": "vitest --private-words", "a b": ""}, "name": "private-words"}
        track(
            sandbox,
            {
                "package.json": json.dumps(package),
                "pnpm-lock.yaml": "",
                "Makefile": "X := 1\nlint fmt: x\n\truff private-words\n.PHONY: lint\n",
                "justfile": "x := '1'\nseed n='1':\n  echo\n",
                "Taskfile.yml": "vars:\n  A: 1\ntasks:\n  db:up:\n    cmds: []\nenv:\n  B: 2\n",
                "pyproject.toml": "[broken",
                "scripts/release.sh": "private-words",
                "web/package.json": '{"scripts": {"e2e": "cypress"}}',
                "web/src/a/b/c.ts": "",
                "api/package.json": '{"scripts": {"other": ""}}',
            },
        )
        adopted = {"adopted": True, "line": 3, "headings": ["Releases"]}
        rule = rule.replace(
            origin="repo", source="web/AGENTS.md", metadata=adopted, folder="./web", until="2999-01-01"
        )
        copy = shutil.copytree(sandbox.project, sandbox.root / "elsewhere")
        (copy / "untracked").mkdir()
        (copy / "untracked" / "a").touch()
        compiling = Compiling(sandbox, reply({}), reply({}))

        compiling.of(rule)
        compiling.of(rule.replace(id="another", created_at="2001-01-01T00:00:00Z"), folder=copy)

        assert compiling.questions[0] == compiling.questions[1]
        assert compiling.inputs[0] == {
            "repository": {
                "folders": ["api", "scripts", "web", "web/src", "web/src/a"],
                "scripts": {
                    "Makefile": ["fmt", "lint"],
                    "Taskfile.yml": ["db:up"],
                    "justfile": ["seed"],
                    "package.json": ["test"],
                    "scripts/": ["release.sh"],
                    "web/package.json": ["e2e"],
                },
                "tools": ["just", "make", "pnpm", "ruff", "vitest"],
            },
            "stored": [
                {
                    "number": 1,
                    "rule": rule.text,
                    "file": "web/AGENTS.md",
                    "headings": ["Releases"],
                    "scope": "in ./web, until a set day",
                }
            ],
        }

    def test_the_names_are_bounded_and_no_link_is_followed_out(self, sandbox, rule):
        (sandbox.root / "outside").write_text("private: x")
        (sandbox.project / "justfile").symlink_to(sandbox.root / "outside")
        scripts = {"scripts": {f"s{n}": "" for n in range(200)}}
        files = {f"a/{n}/x": "" for n in range(100)} | {"z/x": "", "Makefile": "all:"}
        track(sandbox, files | {"package.json": json.dumps(scripts)})

        told = context.about_repository(sandbox.open().project(sandbox.project), [rule])

        assert (len(told["folders"]), told["folders"][-1]) == (context.MAX_FOLDERS, "z")
        assert {name: len(each) for name, each in told["scripts"].items()} == {
            "Makefile": 1,
            "package.json": context.MAX_SCRIPTS - 1,
        }

    def test_a_universal_rule_is_asked_about_with_no_names(self, sandbox, rules):
        track(sandbox, {"src/a.py": ""})
        compiling = Compiling(sandbox, reply({}), reply({}))

        compiling.of(rules[1])
        compiling.of(rules[0].replace(project_id=None, source="/home/me/rules.md"))

        assert compiling.inputs == [
            {"repository": {"folders": ["src"]}, "stored": [{"number": 1, "rule": "rule 1"}]},
            {"stored": [{"number": 1, "rule": "rule 0"}]},
        ]


# Each is a guard as a careless model writes it, a call that it must stop, and one that it must pass.
CARELESS = [
    ({"kind": "command", "programs": "pytest", "unless": "uv run"}, "pytest", "uv run pytest"),
    (
        {"kind": "mcp", "tools": "sql", "arguments": "q=*drop it*"},
        "tool: sql q=don't drop it n=1",
        "tool: sql q='a b'",
    ),
    ({"Kind": "Bash", "program": "git stash", "flags": None, "reason": "x"}, "bash: git stash", "git status"),
    ({"kind": "command", "programs": ["./gradlew"], "subcommand": "a b"}, "./gradlew a b", "./gradlew a"),
    (json.dumps(SHIP), {"tool": "Bash", "command": "ship", "path": ""}, {"command": "ship --staging"}),
    ({"kind": "file", "path": "*.{a,b}", "access": "write", "asks": "true"}, "Create: x.b", "delete: x.b"),
    (
        {"kind": "content", "regex": "\bxit\\(", "lookIn": "comment"},
        "edit: a.js // xit()",
        "edit: a.js xit()",
    ),
    (
        {"kind": "finish", "needs": "cargo check"},
        "edit: a.rs x",
        ["edit: a.rs x", "cargo check -q", "reply:"],
    ),
    (
        {"kind": "requires", "before": "gh pr create", "needs": "npm run test"},
        "tool: mcp__github__create_pull_request",
        "npm test THEN gh pr create",
    ),
    (
        {"kind": "requires", "before": {"kind": "shell", "programs": "ship"}, "needs": ["<test>"]},
        "fail: pytest THEN ship THEN ls",
        "go test ./... && ship",
    ),
    (
        {"kind": "syntax", "patterns": "eval($A)", "paths": "*.{py,js}"},
        "write: a.py eval(x)",
        "write: a.py x",
    ),
]
BAD = [
    (TOO_WIDE, 'stops "ship --staging" of must_pass'),
    (GOOD | {"must_stop": ["sail"]}, "stops no example"),
    (GOOD | {"must_pass": []}, "need examples in must_pass"),
    (GOOD | {"must_pass": ["ls", "edit:"]}, "Item 2 of must_pass"),
    (GOOD | {"guards": [SHIP | {"programs": "*"}]}, "everyday"),
    (GOOD | {"guards": [{"kind": "command", "programs": "ship", "except": "--staging"}]}, "has no except"),
    (GOOD | {"guards": [{"kind": "content", "regexes": "a(?!b)"}]}, "no lookaround"),
    (GOOD | {"guards": [{"kind": "finish", "needs": "make a && make b"}]}, "its own guard"),
    (GOOD | {"guards": [{"kind": "requires", "before": ["<push>", " "], "needs": "make"}]}, "one plain"),
    (GOOD | {"guards": [{"kind": "path", "paths": "{a,b}" * 30}]}, "at most 40"),
    (GOOD | {"guards": [{"kind": "lines"}, 5, "ship"]}, "No enabled plugin"),
    ({"must_stop": ["ship"], "checks": [SHIP]}, "has no guards"),
]


class TestAnswers:
    def test_harmless_slips_are_accepted(self, tried):
        for guard, stopped, passed in CARELESS:
            kept, faults = tried({"guards": [guard], "must_stop": [stopped], "must_pass": [passed]})

            assert (len(kept), faults) == (1, []), guard

    def test_a_bad_guard_is_refused_with_its_fault(self, tried):
        for entry, fault in BAD:
            kept, faults = tried(entry)

            assert (list(kept), fault in " ".join(faults)) == ([], True), (entry, faults)

    def test_no_slip_of_punctuation_changes_a_guard_or_costs_another_rule(self, tried):
        narrow = {"kind": "content", "patterns": ['f("a")'], "paths": ["*.py"], "except_paths": ["old"]}
        # These examples would prove a wider guard too.
        entry = {"guards": [narrow], "must_stop": ['edit: a.py f("a")'], "must_pass": ["ls"]}
        text = reply(GOOD, entry)
        start, meant = text.index('"patterns"'), [tried(GOOD)[0], tried(entry)[0]]

        for mark in re.compile(r'[][{}",:\\]').finditer(text, start, text.rindex('"must_stop"')):
            for slip in ("", f"}}{mark[0]}", f"]{mark[0]}") if mark[0] == "," else ("",):
                garbled = text[: mark.start()] + slip + text[mark.end() :]
                entries = parse(garbled, GuardedRules).guarded
                kept = [list(tried(each.model_dump(exclude={"number"}))[0]) for each in entries]

                assert [each for each in kept if each] in (meant, meant[:1]), garbled

    def test_a_limit_beside_the_guards_applies_to_them(self, tried):
        [guard], faults = tried(GOOD | {"Asks": True})

        assert (guard.asks, faults) == (True, [])

    @pytest.mark.parametrize("numbers", [(0, 1, 2), (1, 2, 3, 4)])
    def test_a_reply_that_miscounts_gives_no_rule_anothers_guard(self, sandbox, rules, numbers):
        miscounted = json.dumps({"guarded": [GOOD | {"number": each} for each in numbers]})

        assert Compiling(sandbox, miscounted).of(*rules) == ["waits"] * 3

    def test_a_cut_reply_settles_only_the_rules_that_it_finished(self, sandbox, rules):
        whole = reply(GOOD, {}, {"must_stop": ["ship it"], "must_pass": ["ls"], "guards": [SHIP]})
        compiling = Compiling(sandbox, whole[: whole.rindex(', "unless"')])

        first, *others = compiling.of(*rules)

        assert (first["guards"], others, len(compiling.questions)) == ([SHIP], [None, "waits"], 1)

    def test_a_rule_that_a_whole_reply_leaves_out_has_no_guard(self, sandbox, rules):
        assert Compiling(sandbox, reply({"guards": "none"})).of(*rules) == [None] * 3

    def test_only_the_failed_rules_are_asked_about_again_with_their_faults(self, sandbox, rules):
        compiling = Compiling(sandbox, reply(GOOD, TOO_WIDE, TOO_WIDE), reply(GOOD, TOO_WIDE), reply(GOOD))

        found = compiling.of(*rules)

        assert [each and each["guards"] for each in found] == [[SHIP], [SHIP], None]
        [_, repair] = compiling.inputs
        assert [each["rule"] for each in repair["stored"]] == ["rule 1", "rule 2"]
        assert list(repair["stored"][0]["previous"].values()) == list(TOO_WIDE.values())
        assert 'stops "ship --staging" of must_pass' in repair["stored"][0]["faults"][0]

    @pytest.mark.parametrize(("repairs", "left"), [((), "waits"), (("no",), None), ((reply({}),), None)])
    def test_a_rule_waits_if_its_repair_could_not_be_asked(self, sandbox, rule, repairs, left):
        assert Compiling(sandbox, reply(TOO_WIDE), *repairs).of(rule) == [left]

    def test_a_credential_in_an_example_proves_a_guard_and_is_not_stored(self, sandbox, rule):
        key = "ghp_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0dF2hJ4"
        guard = {"kind": "content", "regexes": ["ghp_[A-Za-z0-9]{36}"], "look_in": ["strings"]}
        entry = {"guards": [guard], "must_stop": [f'edit: a.py x = "{key}"'], "must_pass": [f"echo {key}"]}

        [answer] = Compiling(sandbox, reply(entry)).of(rule)

        assert (answer["guards"], key in json.dumps(answer)) == ([guard], False)


class TestInForce:
    def test_the_sound_guards_are_kept_and_the_rest_is_listed_as_advice(self, sandbox, rule):
        entry = GOOD | {
            "guards": [SHIP, {"kind": "tool", "tool_name": "promote"}],
            "must_stop": ["ship it", "tool: promote"],
            "unenforced": "the dashboard",
        }

        Compiling(sandbox, reply(entry), reply(TOO_WIDE)).arm(rule)

        assert (is_stopped(sandbox, "ship now"), advice_of(sandbox)) == (
            True,
            ["the dashboard", "tool: promote"],
        )

    def test_a_part_that_a_plain_guard_enforces_is_not_advice(self, sandbox):
        rule = sandbox.remember("Production is for CI alone. Never force push. Be kind.").memory

        Compiling(sandbox, reply(GOOD | {"unenforced": ["Never force push", "Be kind"]})).arm(rule)

        assert (is_stopped(sandbox, "git push -f"), advice_of(sandbox)) == (True, ["Be kind"])

    @pytest.mark.parametrize(("check", "is_kept"), [("make test", True), ("./check", False)])
    def test_a_plain_guard_goes_if_it_stops_a_sequence_that_must_pass(self, sandbox, check, is_kept):
        rule = sandbox.remember("run `make test` before every commit").memory
        entry = GOOD | {"must_pass": [f"edit: a.py x THEN {check} THEN git commit -m x"]}

        Compiling(sandbox, reply(entry)).arm(rule)

        assert is_stopped(sandbox, "git commit -m x") is is_kept

    def test_an_answer_of_the_first_release_is_still_read(self, sandbox):
        rule = sandbox.remember("never run `terraform apply`").memory
        call = {"tool": "shell", "command": "terraform apply x", "path": "", "added": "", "removed": ""}

        keep(sandbox.open(), rule, {"guards": [SHIP], "must_pass": [call]})

        assert [is_stopped(sandbox, each) for each in ("ship it", "terraform apply")] == [True, False]

    def test_a_rule_that_the_first_question_gave_nothing_waits_again_once(self, sandbox, rule):
        recall, guarded = sandbox.open(), sandbox.remember("Fridays are quiet").memory

        def waiting():
            GuardDerivation().catch_up(recall)
            with recall.read() as store:
                return [row.awaits_model for row in derived.rows_of(store, "guards", [rule.id, guarded.id])]

        keep(recall, rule, None)
        keep(recall, guarded, {"guards": [SHIP], "must_pass": []})
        with recall.write() as transaction:
            transaction.db.execute("UPDATE derived SET version = 1")
        assert waiting() == [True, False]

        keep(recall, rule, None)
        assert waiting() == [False, False]


@pytest.mark.parametrize(
    ("backend", "program", "option"),
    [("claude-code", "claude", "--json-schema"), ("codex", "codex", "--output-schema")],
)
def test_a_host_enforces_the_schema_of_other_questions_only(sandbox, rule, backend, program, option):
    arguments = sandbox.root / "arguments"
    (sandbox.tools / program).write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" >{shlex.quote(str(arguments))}\n')
    (sandbox.tools / program).chmod(0o700)
    recall = sandbox.open(RECALL_LLM=backend)
    model = model_for_command(recall, None)

    compile_rules(model, recall.project(sandbox.project), [rule])
    for_guards = arguments.read_text().splitlines()
    model.ask(NAME_TRIGGERS, {})

    assert (option in for_guards, option in arguments.read_text().splitlines()) == (False, True)


def test_a_models_examples_are_shown_and_stay_with_its_guard(sandbox, rule):
    casts = {"kind": "content", "regexes": [r"\bas\s?\b\w?\bany\B\w"]}
    stopped, passed = "edit: a.ts x as anything", "edit: a.ts x as any"
    Compiling(sandbox, reply({"guards": [casts], "must_stop": [stopped], "must_pass": [passed]})).arm(rule)
    [before] = sandbox.json("guard", "show", rule.id)["examples"]

    sandbox.recall("guard", "add", rule.id, "--command", "ship")

    assert (before["must_stop"][0], before["must_pass"][0]) == (steps.parsed(stopped), steps.parsed(passed))
    assert sandbox.json("guard", "show", rule.id)["examples"][0] == before
    assert is_stopped(sandbox, stopped)
