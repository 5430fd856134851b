"""Judging a command, and pairing failures with their fix. The sequences in tests/data are model-written."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recall_core.features.outcomes.analysis import causes
from recall_core.features.outcomes.analysis.pairs import pair
from recall_core.features.outcomes.analysis.runs import Edit, Run
from recall_core.features.outcomes.analysis.verdicts import goal_words, is_test_run, judge

RED = "FAILED tests/test_a.py::test_b - assert 1 == 2\n1 failed, 3 passed in 0.2s"
NO_MODULE = "ModuleNotFoundError: No module named 'polars'"
ODD = "error: it went wrong"


def failed(command: str, output: str = ODD, exit_code: int = 1) -> Run:
    return judge(command, output, "failed", exit_code)


def passed(command: str, output: str = "") -> Run:
    return judge(command, output, "ok", 0)


@pytest.mark.parametrize(
    ("command", "output", "exit_code", "verdict"),
    [
        ("pytest | tail -3", RED, 0, "failed"),
        ("mvn test", "Tests run: 9, Failures: 2, Errors: 0", 0, "failed"),
        ("make || true", "a.c:3:1: error: expected ';'", 0, "failed"),
        ("sed -i s/a/b/ x", "sed: bad flag", 1, "failed"),
        ("cargo test | tail", "test result: ok. 30 passed; 0 failed", 0, "ok"),
        ("ctest | tail", "100% tests passed, 0 tests failed out of 4", 0, "ok"),
        ("dotnet test", "Passed!  - Failed: 0, Passed: 5", 0, "ok"),
        ("npm test | tail", "Error: expected by the test\n4 passing", 0, "ok"),
        ("pytest -v", "tests/test_a.py::test_retry[3 failures] PASSED\n1 passed", 0, "ok"),
        ("cat ci.log | tail", RED, 0, "ok"),
        ("git log | head", "Fix 2 failed tests", 0, "ok"),
        ("kubectl logs api | tail", ODD, 0, "ok"),
        ("pytest", "", 130, "neutral"),
        ("python a.py", "KeyboardInterrupt", 1, "neutral"),
        ("make", "The user doesn't want to proceed with this tool use.", 1, "neutral"),
        ("pip list | grep polars", "", 1, "neutral"),
        ("diff a b", "< a", 1, "neutral"),
        ("sudo ls /nowhere", "No such file or directory", 2, "neutral"),
    ],
)
def test_verdict(command: str, output: str, exit_code: int, verdict: str) -> None:
    assert judge(command, output, "failed" if exit_code else "ok", exit_code).verdict == verdict


def test_unknown_status_needs_a_sign() -> None:
    assert judge("pytest", "", "unknown", None).verdict == "neutral"
    assert judge("pytest", RED, "unknown", None).verdict == "failed"


def test_the_telling_line_is_kept_without_colour() -> None:
    run = failed(
        "make", "cc a.c\n\x1b[31ma.c:1: fatal error: z.h: No such file\x1b[0m\nmake: *** [a] Error 1"
    )
    assert (run.error, run.cause) == ("a.c:1: fatal error: z.h: No such file", causes.NO_LIBRARY)


def test_signature_ignores_only_what_varies() -> None:
    first = failed("make", "error: /home/a/x.c:12 broke after 1.5s in /tmp/k3j (9f8e7d6c)")
    assert (
        failed("make", "error: /srv/x.c:40 broke after 20s in /tmp/zz (0a1b2c3d)").signature
        == first.signature
    )
    assert (
        failed("make", "error: /srv/y.c:40 broke after 20s in /tmp/zz (0a1b2c3d)").signature
        != first.signature
    )
    assert failed("make a", "").signature != failed("make b", "").signature


def test_purpose_of_a_command() -> None:
    assert all(map(is_test_run, ["uv run pytest", "npm run test:unit", "cd a && go test ./...", "./test.sh"]))
    assert not any(map(is_test_run, ["test -f a", "pip install pytest", "mkdir test", "ruff check tests"]))
    assert not goal_words("cd a && git status | head")


@pytest.mark.parametrize(
    ("command", "output", "fix", "change"),
    [
        ("terraform init", ODD, "terraform init -upgrade 2>&1 | tail", "add `-upgrade`"),
        ("terraform init", ODD, "terraform init -upgrade && terraform plan", "add `-upgrade`"),
        ("pytest tests/a.py", NO_MODULE, "uv run pytest -q tests/a.py", "start with `uv run`"),
        ("pytest", NO_MODULE, "python -m pytest", "start with `python -m`"),
        ("pytest", RED, "TZ=UTC pytest", "start with `TZ=UTC`"),
        ("npx jest", RED, "npx jest --runInBand", "add `--runInBand`"),
        ("go test ./...", "--- FAIL: TestA", "go test -p 1 ./...", "add `-p 1`"),
        ("cargo test", "error[E0432]: no", "cargo test --features tls", "add `--features tls`"),
        ("cargo run", "could not determine which binary", "cargo run --bin api", "add `--bin api`"),
        ("mvn test", "error: no POM here", "mvn -f api/pom.xml test", "add `-f api/pom.xml`"),
        ("npm test", ODD, "cd web && npm test", "start with `cd web &&`"),
        ("npm run build", ODD, "npm run gen && npm run build", "start with `npm run gen &&`"),
        ("./a.sh", "Permission denied", "chmod +x a.sh && ./a.sh", "start with `chmod +x a.sh &&`"),
        ("./a.sh", "Permission denied", "bash a.sh", "start with `bash`"),
        ("python a.py", "command not found", "python3 a.py", "use `python3` instead of `python`"),
        ("node a.ts", ODD, "npx tsx a.ts", "use `npx tsx` instead of `node`"),
        ("npm ci", ODD, "yarn", "use `yarn` instead of `npm ci`"),
        ("npm i node-sass", ODD, "npm i sass", "use `sass` instead of `node-sass`"),
        ("vite --port 80", "EACCES", "vite --port 81", "use `--port 81` instead of `--port 80`"),
        ("git push", "fatal: no upstream", "git push -u origin a", "add `-u origin a`"),
        ("git pull", "fatal: divergent branches", "git pull --rebase", "add `--rebase`"),
        ("tar --sort=name -cf a b", "unknown option", "tar -cf a b", "drop `--sort=name`"),
        (
            "rspec spec/a.rb",
            "cannot load such file",
            "bundle exec rspec spec/a.rb",
            "start with `bundle exec`",
        ),
        ("aws s3 ls", "AccessDenied", "aws s3 ls --profile dev", "add `--profile dev`"),
        ("psql app", ODD, "docker compose exec db psql app", "start with `docker compose exec db`"),
    ],
)
def test_a_changed_command_is_a_fix(command: str, output: str, fix: str, change: str) -> None:
    found = pair([failed(command, output), passed("ls")], passed(fix))
    assert found is not None
    assert found.change == change


@pytest.mark.parametrize(
    ("command", "output", "later"),
    [
        ("pyhton a.py", "command not found", "python a.py"),
        ("npm i expres", "npm error E404", "npm i express"),
        ("cargo build --relase", "unexpected argument", "cargo build --release"),
        ("pytest", RED, "pytest -xvv --tb=short"),
        ("pytest", RED, "pytest -k fast"),
        ("pytest", RED, "DEBUG=1 pytest"),
        ("pytest", RED, "python -m pytest"),
        ("pytest", NO_MODULE, "pytest tests/unit"),
        ("pytest", NO_MODULE, "pytest -x tests/unit"),
        ("pytest", NO_MODULE, "pytest --ignore tests/io"),
        ("pytest", RED, "sed -i s/1/2/ a.py && pytest"),
        ("npx jest", RED, "npx jest -u"),
        ("ruff check .", "a.py:1:1: F401 unused", "ruff check --fix ."),
        ("prettier --check .", "[warn] a.ts", "prettier --write ."),
        ("cargo build", "error[E0308]: mismatched types", "cargo build --release"),
        ("cargo build", ODD, "cargo build -p core"),
        ("make", ODD, "make"),
        ("make", ODD, "make clean"),
        ("make", ODD, "make -j4 V=1 || true"),
        ("make", ODD, "make -n"),
        ("npm ci", "ECONNRESET", "npm ci --no-audit"),
        ("npm i left-pad", ODD, "npm i lodash"),
        ("npm run lint && npm run build", ODD, "npm run build"),
        ("python a.py", ODD, "black a.py"),
        ("python a.py", NO_MODULE, "python other.py"),
        ("python a.py", "No such file", "python src/a.py"),
        ("python -c 'import a'", NO_MODULE, "python -c 'import os'"),
        ("psql -c 'select nme from a'", ODD, "psql -c 'select id, title from a'"),
        ("curl -f localhost/api/a", ODD, "curl -f localhost/health"),
        ("cd a && make", ODD, "cd b && make"),
        ("helm install a .", ODD, "helm install a . --dry-run"),
        ("kubectl apply -f a.yaml", ODD, "kubectl apply -f other.yaml"),
        ("docker compose up -d", ODD, "docker compose up -d db"),
        ("mvn package", RED, "mvn package -DskipTests"),
        ("git commit -m a", ODD, "git commit -m a --no-verify"),
        ("git commit -m first", ODD, "git commit -m second"),
        ("git push", ODD, "git push -f"),
        ("curl https://a.test", "bad certificate", "curl -fsSLk https://a.test"),
        ("npm ci", "bad certificate", "NODE_TLS_REJECT_UNAUTHORIZED=0 npm ci"),
        ("make", ODD, "export A=1\nmake"),
        ("make", ODD, f"A={'a' * 500} make"),
    ],
)
def test_teaches_nothing(command: str, output: str, later: str) -> None:
    assert pair([failed(command, output)], passed(later)) is None


@pytest.mark.parametrize(
    ("command", "later"),
    [
        ("git pull", "git reset --hard && git pull"),
        ("git pull", "git clean -fd && git pull"),
        ("git merge main", "git merge -X theirs main"),
        ("git rebase --continue", "git rebase --abort"),
        ("prisma db push", "prisma db push --force-reset"),
        ("docker compose up", "docker compose down -v && docker compose up"),
        ("npm run dev", "kill -9 4377 && npm run dev"),
        ("rm -rf build", "sudo rm -rf build"),
        ("kubectl apply -f a.yaml --context staging", "kubectl apply -f a.yaml --context dev"),
        ("kubectl apply -f a.yaml -n staging", "kubectl apply -f a.yaml -n production"),
    ],
)
def test_discarding_work_giving_up_or_aiming_elsewhere_is_no_fix(command: str, later: str) -> None:
    assert pair([failed(command)], passed(later)) is None


def test_a_failure_is_closed_by_its_first_success() -> None:
    assert pair([failed("make"), passed("make")], passed("CC=clang make")) is None
    assert pair([failed("make"), passed("CC=clang make")], passed("CC=clang make")) is None


def test_an_edit_in_between_leaves_only_what_no_edit_explains() -> None:
    edit = Edit(path="a.py")
    assert pair([failed("pytest", RED), edit], passed("TZ=UTC pytest")) is None
    assert pair([failed("pytest", "command not found"), edit], passed("uv run pytest"))


def test_failures_are_distinct_and_repeats_are_severe() -> None:
    first, second = failed("make"), failed("CC=gcc make")
    found = pair([failed("mkae", "command not found"), first, first, second], passed("CC=clang make"))
    assert found is not None
    assert (found.failures, found.is_severe) == ((first, second), True)


@pytest.mark.parametrize(("exit_code", "is_severe"), [(137, True), (2, False)])
def test_a_kill_is_severe(exit_code: int, is_severe: bool) -> None:
    found = pair([failed("make", "", exit_code)], passed("make -j1"))
    assert found is not None
    assert found.is_severe is is_severe


PIECES = ["make", "pip install", "uv run", "bash -c", "cd", "-p", "--", "a=b", "''", "&&", "|", ">", "+", "²"]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=7).map(" ".join)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(texts, texts, texts, texts)
def test_any_text_can_be_judged_and_paired(command: str, before: str, after: str, output: str) -> None:
    failure, success = failed(command, output), passed(f"{before} {command} {after}", output)
    assert len(failure.error) <= 300
    assert pair([failure], success) is None or goal_words(command) & goal_words(success.command)


@pytest.mark.parametrize("name", ["outcomes.json", "outcomes_more.json"])
def test_floors_on_the_development_sets(name: str) -> None:
    offered, invented = [], []
    for case in json.loads((Path(__file__).parents[1] / "data" / name).read_text("utf-8"))["sequences"]:
        runs = [
            judge(step["command"], step["output"], "failed" if step["exit_code"] else "ok", step["exit_code"])
            for step in case["steps"]
        ]
        found = [each for at, run in enumerate(runs) if (each := pair(runs[:at], run))]
        if case["expect"] == "nothing":
            invented.append(bool(found))
        else:
            offered.append(
                any(case["fix_contains"] in p.fix.command and runs[0] in p.failures for p in found)
            )
    assert sum(offered) / len(offered) >= 0.9
    assert sum(invented) / len(invented) <= 0.03
