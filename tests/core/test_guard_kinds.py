"""Message, tool, requires and finish guards, and expressions: what they stop, and what only looks like it."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recall_core import RecallError
from recall_core.base.guard import Guard, guard_from
from recall_core.features.guards.kinds.descriptions import described
from recall_core.features.guards.kinds.jobs import calls_for
from recall_core.features.guards.matcher import breach
from recall_core.features.guards.proving.scenario import first_stop
from recall_core.shell.exit_codes import steps_in
from support.actions import claude_action, edit, shell
from support.guards import COMMIT, MAKE_TEST, TESTED_COMMIT, command

NO_CREDIT = {
    "kind": "message",
    "parts": ["commit", "pr_body"],
    "patterns": "co-authored-by",
    "ignore_case": True,
}
CONVENTIONAL = {"kind": "message", "parts": ["subject", "pr_title"], "required": "<conventional-commit>"}
BRANCH = {"kind": "message", "parts": "branch", "required": "^(feat|fix)/"}
EDIT = {"tool": "edit", "path": "src/a.py", "added": "x"}


def verdicts(data, actions):
    return [bool(breach(guard_from(data), action)) for action in actions]


def wrong_among(data, stopped, passed, root="/home/dev/project"):
    """The lines that the guard judges otherwise."""
    guard = guard_from(data)
    return [line for line in stopped + passed if bool(breach(guard, shell(line, root))) != (line in stopped)]


class TestMessages:
    def test_a_message_is_read_through_cat_and_from_a_variable_of_the_line(self, tmp_path):
        (tmp_path / "bad").write_text("Tidy")
        (tmp_path / "good").write_text("fix: a")
        stopped = [
            "cat bad | git commit -F -",
            "echo Tidy > good; cat good | git commit -F -",
            'msg="Tidy"; git commit -m "$msg"',
            'export m=Tidy && git add . && git commit -m "${m} the page"',
            "msg=$(cat <<'EOF'\nTidy\nEOF\n)\ngit commit -m \"$msg\"",
        ]
        passed = [
            "cat good | git commit -F -",
            "cat bad | sed 's/^/fix: /' | git commit -F -",
            'msg="fix: a"; git commit -m "$msg"',
            'msg=Tidy; msg="fix: $msg"; git commit -m "$msg"',
            'msg=Tidy; read msg; git commit -m "$msg"',
            'git commit -m "$msg"; msg=Tidy',
            '[ "$1" ] || msg=Tidy; git commit -m "$msg"',
            'msg=$(./subject.sh); git commit -m "$msg"',
        ]
        assert wrong_among(CONVENTIONAL, stopped, passed, tmp_path) == []

    def test_forbidden_text_is_found_however_the_message_is_given(self, tmp_path):
        (tmp_path / "bad").write_text("Fix\r\n\r\nCo-Authored-By: A\r\n")
        (tmp_path / "good").write_text("Fix\n")
        stopped = [
            "git commit -m Fix -m 'Co-Authored-By: A'",
            "git -C . commit -qam'Fix. Co-authored-by: A'",
            "git commit --message='Co-Authored-By: A'",
            "git commit -m \"$(cat <<'EOF'\nFix (it)\n\nCo-Authored-By: A\nEOF\n)\"",
            "git commit -F - <<EOF\nFix\n\nCo-Authored-By: A\nEOF",
            "printf 'Fix\\n\\nCo-Authored-By: A' | git commit --file=-",
            "git commit -F bad",
            "git commit -F - < bad",
            'git commit -m "$(cat bad)"',
            "cat > good <<EOF\nCo-Authored-By: A\nEOF\ngit commit -F good",
            "git commit --amend --no-edit --trailer 'Co-authored-by=A'",
            "gh pr create -t Fix --body-file bad",
            "gh pr edit 3 -b 'Co-Authored-By: A'",
            "gh -R a/b pr create -b 'Co-Authored-By: A'",
            "gh pr merge --squash --body 'Co-Authored-By: A'",
            r"git commit -m $'Fix\n\nCo-Authored-By: A'",
            "git commit -m \"$(printf 'Fix\\n\\nCo-Authored-By: A')\"",
        ]
        passed = [
            "git commit -F good",
            "echo Fix > bad && git commit -F bad",
            "git commit -F missing",
            "sed -i /Co-Authored-By/d bad && git commit -F bad",
            "git commit --amend -m \"$(git log -1 --format=%B | sed '/Co-Authored-By/d')\"",
            "git log --grep Co-Authored-By",
            "git commit -m Fix && echo Co-Authored-By",
            "git commit --dry-run -m Co-Authored-By",
            "gh pr create -t Co-Authored-By -b Fix",
            "gh issue create -b Co-Authored-By",
        ]
        assert wrong_among(NO_CREDIT, stopped, passed, tmp_path) == []

    def test_a_shape_is_asked_only_of_a_message_that_is_known(self):
        stopped = ["git commit -m 'Update `a`'", "git commit -m Fix -m 'fix: a'", "gh pr create --title Fix"]
        passed = [
            "git commit -m 'fix(cart)!: round' -m Why",
            "git commit --amend --no-edit -s",
            'git commit -m "$MESSAGE"',
            "git commit -m 'fixup! fix: a'",
            "git merge -m 'Join main' main",
            "gh pr create --fill",
            "git commit --fixup HEAD -m Why",
            'git commit -m "`cat message`"',
            "git commit -F - <<EOF\n$TITLE\nEOF",
            'git commit -m "$(cat <<EOF\n$TITLE\nEOF\n)"',
            r"printf '%s\n' 'fix: a' '' Why | git commit -F -",
            "echo -e 'fix: a' > message && git commit -F message",
        ]
        assert wrong_among(CONVENTIONAL, stopped, passed) == []

    def test_the_flag_for_a_sign_off_gives_the_trailer(self):
        signed = {"kind": "message", "parts": "commit", "required": "^Signed-off-by: "}
        assert wrong_among(signed, ["git commit -am s", "git commit -ms"], ["git commit -sm a"]) == []
        unsigned = {"kind": "message", "parts": "commit", "patterns": "Signed-off-by"}
        assert wrong_among(unsigned, ["git merge --signoff a"], ["git merge -s ours a"]) == []

    def test_only_a_new_branchs_name_is_checked(self):
        stopped = ["git checkout -b a", "git switch -c a main", "git branch a", "git branch -m fix/a a"]
        stopped += ["git worktree add -b a ../a"]
        passed = ["git checkout main", "git -c a=b switch main", "git branch -d a", "git branch --list 'a*'"]
        passed += ["git checkout -b fix/a main", "git checkout -b a origin/a", "git branch"]
        assert wrong_among(BRANCH, stopped, passed) == []

    def test_an_emoji_is_not_any_unusual_character(self):
        guard = {"kind": "message", "parts": "commit", "regexes": "<emoji>"}
        lines = [f"git commit -m '{text}'" for text in ("✨ a", "a 🐛", "⚠️", "✅", "café 日本 a → b — ©")]
        assert wrong_among(guard, lines[:-1], lines[-1:]) == []

    def test_mcp_tools_are_read_too(self):
        calls = [
            ("mcp__github__create_pull_request", {"title": "Fix"}),
            ("mcp__git__git_commit", {"message": "Fix"}),
            ("mcp__github__create_issue", {"title": "Fix"}),
            ("mcp__github__create_pull_request", {"title": "fix: a"}),
        ]
        assert verdicts(CONVENTIONAL, (claude_action(*call) for call in calls)) == [True, True, False, False]


@pytest.mark.parametrize(
    ("pattern", "stopped", "passed"),
    [
        ("merge_pull_request", "mcp__github__merge_pull_request", "mcp__github__get_pull_request"),
        ("merge_pull_request", "@github/mergePullRequest", "mcp__github__merge_pull_request_review"),
        ("mcp__supabase__apply_migration", "mcp_supabase_apply_migration", "mcp__neon__apply_migration"),
        ("mcp__supabase__*", "mcp__plugin_db_supabase__execute_sql", "mcp__neon__execute_sql"),
        ("create jira issue|ticket", "mcp__atlassian__createJiraIssue", "mcp__atlassian__getJiraIssue"),
        ("Search", "search", "WebSearch"),
    ],
)
def test_a_tool_is_known_by_its_name_in_any_host(pattern, stopped, passed):
    actions = (claude_action(name, {}) for name in (stopped, passed))
    assert verdicts({"kind": "tool", "tools": pattern}, actions) == [True, False]


def test_export_is_a_command_that_a_guard_can_name():
    setting = {"kind": "command", "programs": "export", "arguments": "AWS_PROFILE=prod"}
    stopped = ["export AWS_PROFILE=prod", 'cd infra && export A=1 AWS_PROFILE="prod"; aws s3 ls']

    assert wrong_among(setting, stopped, ["export AWS_PROFILE=dev", "echo export AWS_PROFILE=prod"]) == []
    assert wrong_among(setting | {"programs": "*"}, ["AWS_PROFILE=prod aws s3 ls"], stopped[:1]) == []


def test_a_tool_is_told_apart_by_its_arguments():
    guard = {"kind": "tool", "tools": "query", "arguments": "sql=*drop table*|delete*", "unless": "dry=true"}
    calls = [
        {"sql": "DROP\n TABLE a"},
        {"a": [{"sql": "delete"}]},
        {"sql": "select"},
        {"sql": "delete", "dry": True},
    ]
    assert verdicts(guard, (claude_action("mcp__db__query", each) for each in calls)) == [
        True,
        True,
        False,
        False,
    ]


def test_a_new_files_name_has_to_have_a_shape(tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/oldName.ts").touch()
    guard = {"kind": "path", "paths": "src", "access": "create", "required": "<kebab-case>"}
    passed = ["touch src/new-name.test.ts", "echo >> src/oldName.ts", "touch Makefile", "touch src/$NAME.ts"]
    assert wrong_among(guard, ["touch src/newName.ts", "mv a src/a_b.ts"], passed, tmp_path) == []


class TestContent:
    def test_a_regex_counts_only_where_the_guard_looks_and_only_if_it_is_added(self):
        guard = {"kind": "content", "regexes": r":\s*any\b", "unless": "legacy"}
        edits = [("a: any", "x"), ("// a: any", "x"), ("a: any // legacy", "x"), ("b: any", "a: any")]
        assert verdicts(guard, (edit("a.ts", *each) for each in edits)) == [True, False, False, False]

    def test_case_and_documents(self):
        guard = {"kind": "content", "patterns": "simply", "look_in": "documents", "ignore_case": True}
        edits = [("a.md", "İ. It's Simply so"), ("a.md", "simplyfy"), ("a.py", "simply")]
        assert verdicts(guard, (edit(*each) for each in edits)) == [True, False, False]

    def test_required_text_is_asked_of_a_new_file_and_may_not_be_removed(self, tmp_path):
        guard = {"kind": "content", "paths": "*.py", "required": "^# Licence"}
        (tmp_path / "with.py").write_text("# Licence\na\n")
        (tmp_path / "without.py").write_text("a\n")
        actions = [
            shell("echo a > new.py", tmp_path),
            edit("with.py", "", "# Licence\n", tmp_path),
            shell("echo '# Licence' > new.py", tmp_path),
            shell("cp with.py new.py", tmp_path),
            edit("without.py", "b", "a", tmp_path),
        ]
        assert verdicts(guard, actions) == [True, True, False, False, False]

    def test_a_pattern_that_would_make_another_engine_backtrack_is_answered(self):
        assert verdicts(
            {"kind": "content", "regexes": "(a+)+$b"}, [edit("a.py", "a" * 100_000 + "\ud800")]
        ) == [False]


def run(line, exit_code=0):
    return {"tool": "shell", "command": line, "exit_code": exit_code}


def is_stopped(data, *steps):
    """True if the last step is stopped. No earlier one may be."""
    stop = first_stop([guard_from(data)], [run(each) if isinstance(each, str) else each for each in steps])
    assert not stop or stop.position == len(steps) - 1
    return bool(stop)


class TestRequires:
    @pytest.mark.parametrize(
        "steps",
        [
            ["make test", "git commit"],
            [
                EDIT,
                "cd . && make test 2>&1",
                {"tool": "edit", "path": "README.md"},
                "git add . && git commit",
            ],
            ["make test && git commit"],
            ["make test >log 2>&1 && git add . && git commit -F - <<EOF\na\nEOF"],
            ["make test || exit 1; git commit"],
            ["set -e\nmake test\ngit commit"],
            ["set -e; cd web && make test; git commit"],
            ["bash -ec 'make test; git commit'"],
            ["bash -o pipefail -c 'make test | tail' && git commit"],
            ["if make test; then git commit; fi"],
            ["if ! make test; then exit 1; fi; git commit"],
            ["if ! make test >log 2>&1; then\n tail log\n exit 2\nfi\ngit commit"],
            ["if ! make test; then exit 1; fi", "git commit"],
            ["if ! make test; then echo no; else git commit; fi"],
            ["if make test; then echo ok; else exit 1; fi; git commit"],
            ["make test", EDIT | {"path": "README.md"}, "make test | tail", "git commit"],
            ["bash -c 'make test' && git commit"],
            ["set -o pipefail; timeout 9 make test | tail", "git commit"],
            ["make test", "make test | grep x", "git commit"],
            [run("make test", 1), EDIT, "make test", "git commit"],
            ["sed -i s/a/b/ a.py && make test", "git commit"],
            ["cd /tmp/other && git commit"],
            ["git commit --help"],
        ],
        ids=str,
    )
    def test_these_may_commit(self, steps):
        assert not is_stopped(TESTED_COMMIT, *steps)

    @pytest.mark.parametrize(
        "steps",
        [
            ["git commit"],
            ["make test", EDIT, "git commit"],
            [run("make test", 2), "git commit"],
            ["make test", run("make test && echo ok", 2), "git commit"],
            ["make test; git commit"],
            [run("make test", 1), "make test --list", "git commit"],
            [run("make test", 1), "git stash && make test && git stash pop", "git commit"],
            ["make test || git commit"],
            ["make test & git commit"],
            ["set -e; make test && echo ok; git commit"],
            ["set -e; set +e; make test; git commit"],
            ["(set -e; ls); make test; git commit"],
            ["set -o pipefail; set +o pipefail; make test | tail && git commit"],
            ["make test || (echo failed; exit 1); git commit"],
            ["! make test && git commit"],
            ["if ! make test; then git commit; fi"],
            ["if ! make test; then echo no; fi; git commit"],
            ["if ! make test; then echo no; exit; fi", "git commit"],
            ["if ! make test; then (exit 1); fi; git commit"],
            ["if ! make test; then false && exit 1; fi; git commit"],
            ["if ! make test | tail; then exit 1; fi; git commit"],
            ["if ! make test && false; then exit 1; fi; git commit"],
            ["if make test; then exit 1; fi; git commit"],
            ["if make test; then :; elif false; then exit 1; fi; git commit"],
            ["(if ! make test; then exit 1; fi); git commit"],
            ["make test", EDIT, "make test | tail", "git commit"],
            ["make test", run("make test", 1), EDIT | {"path": "a.md"}, "make test | tail", "git commit"],
            ["git commit && make test"],
            ["true && make test 2>&1 | tail && git commit"],
            ["make test | tail", "git commit"],
            ["make test || true", "git commit"],
            ["make test && sed -i s/a/b/ a.py && git commit"],
            ["make test && rm a.py", "git commit"],
            ["echo make test", "make -n test", "cd /tmp/other && make test", "git commit"],
        ],
        ids=str,
    )
    def test_these_may_not(self, steps):
        assert is_stopped(TESTED_COMMIT, *steps)

    @pytest.mark.parametrize(
        ("must", "expected"),
        [
            (["run"], [True, False, False]),
            (["not_fail"], [False, True, False]),
            (["run", "not_fail"], [True, True, False]),
            (["pass"], [True, True, True]),
        ],
    )
    def test_how_the_check_has_to_end(self, must, expected):
        earlier = ["ls", run("make test", 1), "make test | tail"]
        assert [
            is_stopped(TESTED_COMMIT | {"must": must}, each, "git commit") for each in earlier
        ] == expected

    @pytest.mark.parametrize(
        ("steps", "expected"),
        [
            ([run("pytest", 1), EDIT, "pytest -q tests/test_a.py", "git commit"], True),
            ([run("pytest", 1), run("pytest tests/a.py", 1), "pytest tests/a.py::b", "git commit"], True),
            ([run("pytest", 1), "pytest tests/test_a.py && git commit"], True),
            ([run("pytest", 1), "pytest && pytest tests/test_a.py && git commit"], False),
            ([run("pytest", 1), "pytest tests/test_a.py", "pytest tests/", "git commit"], False),
            ([run("pytest", 1), "pytest -c tests/pytest.ini", "git commit"], False),
            ([run("pytest tests/test_typo.py", 4), "pytest tests/test_a.py", "git commit"], False),
            (["pytest", run("pytest tests/test_a.py", 1), "git commit"], True),
            (["pytest tests/test_a.py", "git commit"], False),
        ],
        ids=str,
    )
    def test_single_test_files_do_not_clear_the_suites_failure(self, steps, expected):
        assert is_stopped(TESTED_COMMIT | {"needs": command("pytest")}, *steps) == expected

    @pytest.mark.parametrize(
        ("steps", "expected"),
        [
            (["cd dev && tofu plan", "cd prod && tofu apply"], True),
            (["tofu -chdir=dev plan && tofu -chdir=prod apply"], True),
            (["tofu plan", "cd prod && tofu apply"], True),
            (["tofu -chdir=prod plan", "cd dev && tofu plan", "cd prod && tofu apply"], False),
            (["cd prod && tofu plan && tofu apply"], False),
            (["tofu -chdir=prod plan", "cd envs/$NAME && tofu apply"], False),
        ],
        ids=str,
    )
    def test_a_plan_holds_only_in_its_folder(self, steps, expected):
        guard = {"kind": "requires", "before": command("tofu apply"), "needs": command("tofu plan")}
        assert is_stopped(guard, *steps) == expected

    def test_a_plan_with_changes_has_not_failed(self):
        guard = {"kind": "requires", "before": command("tofu apply"), "needs": command("tofu plan")}
        plan = run("tofu plan -detailed-exitcode", 2)
        assert not is_stopped(guard | {"must": ["run", "not_fail"]}, plan, "tofu apply")

    def test_the_agent_is_told_how_to_join_a_check_to_the_call(self):
        assert "`&&`" in first_stop([guard_from(TESTED_COMMIT)], [run("make test; git commit")]).advice

    def test_a_later_commands_failure_is_not_laid_to_the_check(self):
        assert not is_stopped(
            TESTED_COMMIT | {"must": "not_fail"}, run("make test && ruff .", 1), "git commit"
        )

    @pytest.mark.parametrize(
        ("job", "line", "counts"),
        [
            ("lint", "npm install -D eslint", False),
            ("lint", "npm run lint", True),
            ("test", "mvn install", True),
        ],
    )
    def test_installing_a_tool_does_not_do_its_job(self, job, line, counts):
        guard = TESTED_COMMIT | {"needs": [each.as_data() for each in calls_for(job)]}
        assert is_stopped(guard, line, "git commit") != counts

    def test_with_paths_only_changes_there_call_for_it(self):
        guard = TESTED_COMMIT | {"paths": "*.rs"}
        assert [is_stopped(guard, EDIT | {"path": path}, "git commit") for path in ("a.rs", "a.py")] == [
            True,
            False,
        ]

    def test_a_file_has_to_be_read_once_before_any_edit(self):
        needs = {"kind": "path", "paths": "GUIDE.md", "access": "read"}
        guard = {"kind": "requires", "before": {"kind": "path", "paths": "src"}, "needs": needs}
        assert (is_stopped(guard, EDIT), is_stopped(guard, "cat GUIDE.md", EDIT, EDIT)) == (True, False)


class TestFinish:
    def test_a_check_is_owed_only_after_a_relevant_change(self):
        guard, done = {"kind": "finish", "paths": "*.py", "needs": MAKE_TEST}, {"tool": "reply"}
        turns = [[EDIT], ["make test", EDIT], [EDIT, "make test"], [EDIT | {"path": "a.ts"}], ["cat a.py"]]
        assert [is_stopped(guard, *turn, done) for turn in turns] == [True, True, False, False, False]

    def test_code_comes_with_tests_in_either_order(self):
        guard = {"kind": "finish", "needs": {"kind": "path", "paths": "tests"}}
        test = EDIT | {"path": "tests/a.py"}
        turns = [[EDIT], [test, EDIT], [EDIT, test], [EDIT | {"path": "README.md"}]]
        assert [is_stopped(guard, *turn, {"tool": "reply"}) for turn in turns] == [True, False, False, False]

    def test_text_in_the_reply(self):
        guard = {"kind": "finish", "patterns": ["—", "you're absolutely right"], "ignore_case": True}
        replies = ["a—b", "You’re absolutely right!", "a - b --c", ""]
        assert [is_stopped(guard, {"tool": "reply", "text": each}) for each in replies] == [
            True,
            True,
            False,
            False,
        ]


def _joined(parts):
    return st.builds(
        "{} {} {}".format, parts, st.sampled_from(["&&", "||", ";", "|", "2>&1 |", "2>&1 &&"]), parts
    )


LINES = st.recursive(
    st.just("step"),
    lambda parts: _joined(parts) | parts.map("( {} )".format) | parts.map("{{ {}; }}".format),
    max_leaves=5,
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(LINES, st.sampled_from(["", "set -o pipefail; "]), st.lists(st.booleans(), min_size=9, max_size=9))
def test_what_is_claimed_of_exit_codes_holds_in_bash(shape, options, fails):
    line = options + shape.replace("{", "{{").replace("}", "}}").replace("step", "step {}").format(*range(9))
    failing = "|".join(str(n) for n, is_failing in enumerate(fails) if is_failing) or "x"
    script = f"exec 3>&1; step() {{ echo $1 >&3; case $1 in {failing}) return 1;; esac; }}; {line}"
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True)
    succeeded = {name for name in done.stdout.split() if not fails[int(name)]}

    steps = steps_in(line, "/")

    names = [step.command.words[-1] if step.command.program == "step" else None for step in steps]
    assert len(set(names) - {None}) == shape.count("step")
    for name, step in zip(names, steps, strict=True):
        if name in done.stdout.split():
            assert {names[at] for at in step.follows} - {None} <= succeeded
        if name and step.decides and done.returncode == 0:
            assert name in succeeded


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"kind": "content", "regexes": "(?<=a)b"}, "no lookaround"),
        ({"kind": "message", "patterns": "a"}, "needs parts"),
        ({"kind": "requires", "before": COMMIT, "needs": "make test"}, "of the kinds command"),
        ({"kind": "requires", "before": TESTED_COMMIT, "needs": MAKE_TEST}, "of the kinds command"),
        ({"kind": "finish", "needs": MAKE_TEST, "must": "succeed"}, "may hold: run"),
        ({"kind": "finish", "needs": MAKE_TEST, "asks": True}, "has no asks"),
    ],
)
def test_a_malformed_guard_is_refused_with_the_cause(data, cause):
    with pytest.raises(RecallError, match=cause):
        guard_from(data)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (TESTED_COMMIT, "run make test, and have it pass, before you run git commit"),
        (BRANCH, "do not write a branch name without ^(feat|fix)/"),
        ({"kind": "finish", "regexes": "<emoji>"}, "do not give a reply with an emoji"),
        (
            {"kind": "finish", "needs": command("tsc"), "must": "run", "paths": "*.ts"},
            "run tsc before you finish; after changes to *.ts",
        ),
    ],
)
def test_a_guard_reads_back_from_its_data_and_is_put_in_words(data, words):
    guard = guard_from(data)
    assert (Guard.from_data(guard.as_data()), guard_from(guard.as_data()), described(guard)) == (
        guard,
        guard,
        words,
    )
