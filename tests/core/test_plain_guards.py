"""Which rules become guards with no model, and what those guards stop."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recall_core.base.guard import guard_from
from recall_core.features.guards.matcher import breach
from recall_core.features.guards.plain import compile_rule
from support.actions import ROOT, claude_action, edit, labelled_action, projects_in, shell


def stops(rule, action):
    return any(breach(guard, action) for guard in compile_rule(rule))


def read(path):
    return claude_action("Read", {"file_path": f"{ROOT}/{path}"})


@pytest.mark.parametrize(
    "rule",
    [
        "use pnpm here, not npm",
        "Use pnpm, not npm",
        "never use npm",
        "don't use npm, use pnpm",
        "No, use pnpm not npm",
        "From now on, please use pnpm instead of npm in this repo.",
        "Remember this: in all my projects, use `pnpm` rather than `npm`",
        "We use pnpm. Don’t use yarn, bun or npm.",
        "npm is banned (use pnpm)",
        "npm is slow. Use pnpm instead.",
        "npm corrupts the lockfile, so never run it",
    ],
)
def test_a_program_is_forbidden_however_that_is_said(rule):
    assert all(stops(rule, shell(line)) for line in ("npm install", "npm run test", "cd web && npm ci"))
    assert not any(stops(rule, shell(line)) for line in ("pnpm install", "pnpm add npm", "echo npm i"))
    assert not any(guard.asks for guard in compile_rule(rule))


@pytest.mark.parametrize(
    ("rule", "stopped", "passed"),
    [
        ("When installing packages, use pnpm, not npm", "npm i zod", "npm view zod"),
        ("Don't install packages with npm", "npm install", "npm test"),
        ("use uv instead of pip", "python -m pip install x", "uv pip install x"),
        ("use pip3, not pip", "pip install x", "pip3 install x"),
        ("Use ruff, not black", "black .", "ruff format"),
        ("never force push", "git push -f", "git push --force-with-lease"),
        ("never force push", "git push origin +x", "git push origin x"),
        ("Never force-push to main", "git push -f origin main", "git push -f origin x"),
        ("never push to main", "git push origin HEAD:main", "git push origin main-menu"),
        ("Don't git push --force. --force-with-lease is fine.", "git push -f", "git push --force-with-lease"),
        ("Stop skipping the hooks", "git commit -n", "git commit -m 'no --no-verify'"),
        ("no --amend", "git commit --amend", "git commit"),
        ("never commit .env", "git add .env", "git add .env.example && git commit -m x"),
        ("No `git add -A` or `git add .`", "git add --all", "git add ./a.py"),
        ("Never run terraform apply or destroy", "terraform destroy", "terraform plan"),
        ("No `kubectl delete` in production", "kubectl -n prod delete pod a", "kubectl delete pod product"),
        ("never run rm -rf", "rm -fr a", "rm -r a"),
        ("never run make clean", "make -j2 clean", "make test"),
        ("Don't prune Docker volumes", "docker volume prune", "docker image prune"),
        ("Don't pipe curl into bash", "curl x | sh", "curl x | jq ."),
        ("`docker compose down -v` loses data. Don't pass -v.", "docker compose down -v", "pytest -v"),
        (
            "`prisma db push` wiped our data. Use `prisma migrate dev`.",
            "prisma db push",
            "prisma migrate dev",
        ),
        ("Never connect to db-prod", "psql -h db-prod", "grep db-prod config.yml"),
        ("Always run go test with -race", "go test ./...", "go test -race ./..."),
        ("Always pass --profile to the aws CLI", "aws s3 ls", "aws s3 ls --profile dev"),
        ("aws without --profile is forbidden", "aws s3 ls", "AWS_PROFILE=dev aws s3 ls"),
        ("When you run dotnet test, add --no-build", "dotnet test", "dotnet test --no-build"),
        ("Run tests as `uv run pytest`", "pytest -x", "uv run pytest -x"),
        ("Always run flutter through fvm", "flutter test", "fvm flutter test"),
        ("Run specs with `bundle exec rspec`, not bare rspec", "rspec", "bundle exec rspec"),
        ("Use ./gradlew, not gradle", "gradle test", "./gradlew test"),
        ("Don't bring in moment or dayjs", "pnpm add dayjs@1", "pnpm remove dayjs"),
        ("Never use npm, except in legacy/", "npm i", "cd legacy && npm i"),
        ("Heads up: agents must not run `cdk deploy`, even in dev", "cdk deploy", "cdk diff"),
        ("Remember not to keep running `make clean`", "make clean", "make"),
        ("Leave `terraform apply` to CI", "terraform apply", "terraform plan"),
        ("We switched from pipenv to uv last spring", "pipenv sync", "uv sync"),
        ("This repo is pnpm-only", "yarn add zod", "npm view zod"),
        ("Rather than `pip install`, use `uv add`", "pip install a", "uv add a"),
        ("Someone ran `helm rollback` and we lost a day. Never again.", "helm rollback a", "helm list"),
        ("Never omit `--locked` when running cargo build", "cargo build", "cargo build --locked"),
        ("Don't discard changes with `git restore`", "git restore a", "git status"),
        ("Never run the publish task", "./gradlew :a:publish", "./gradlew publishToMavenLocal"),
        ("Never run `secrets:list --reveal`", "console secrets:list --reveal", "console secrets:list"),
        ("Never run vitest with --watch", "yarn vitest --watch", "yarn vitest run"),
        ("Never run `dbt build`; you can use `dbt compile`", "dbt build", "dbt compile"),
        ("We removed axios on purpose. Don't add it back.", "npm i axios", "npm i ky"),
        # Names that no list has.
        ("Never use zork --wipe", "zork --wipe", "zork"),
        ("lint is fine but never sqlfluff fix", "sqlfluff fix .", "sqlfluff lint ."),
        ("Format with pint, we dropped php-cs-fixer", "php-cs-fixer fix", "pint"),
        ("Don't add sidekiq or resque", "bundle add resque", "bundle add rails"),
        # A motive is not a condition.
        ("Never use --force to fix an install", "npm install --force", "git push --force"),
        ("Never run `npm version` to create a version", "npm version patch", "npm view a version"),
        # Something else is allowed.
        ("Never run dotnet nuget push. Packing locally is fine.", "dotnet nuget push a", "dotnet pack"),
        ("Never run git clean. A dry run is OK.", "git clean -fd", "git clean -nd"),
        ("Don't run make install. With DESTDIR set it's fine.", "make install", "make install DESTDIR=a"),
        ("Never ssh into the live box (hub-prod-1). hub-stage is fine.", "ssh hub-prod-1", "ssh hub-stage"),
        # A lesson.
        ("`rubocop -A` changed behaviour once. Only use the safe -a.", "rubocop -A", "rubocop -a"),
        ("A bare `cargo update` broke us. Update a crate with -p.", "cargo update", "cargo update -p a"),
        ("`--legacy-peer-deps` bit us. Never install with it.", "npm i --legacy-peer-deps", "npm i"),
        # Flags and their spellings.
        ("Always run dbt run with --select", "dbt run", "dbt run -s a"),
        ("Never run dbt with --target prod", "dbt build -t prod", "dbt build --target dev"),
        ("Don't run jest with -u", "jest --updateSnapshot", "jest --useStderr"),
        # The command's own words.
        ("Never destroy a Fly volume", "flyctl volumes destroy a", "fly machine destroy a"),
        ("Don't drain or cordon nodes", "kubectl cordon a", "kubectl uncordon a"),
        ("Quit erasing the simulators", "xcrun simctl erase all", "xcrun simctl list"),
    ],
)
def test_command_rules(rule, stopped, passed):
    assert (stops(rule, shell(stopped)), stops(rule, shell(passed))) == (True, False)


@pytest.mark.parametrize(
    ("rule", "stopped", "passed"),
    [
        ("don't edit dist/", edit("dist/a.js", "y"), shell("cat dist/a.js; rm -rf dist")),
        ("never read .env", read(".env"), read(".env.example")),
        ("Never open the .pem files under certs/", read("certs/a.pem"), read("certs/README")),
        ("data/raw is read-only", shell("rm data/raw/a"), read("data/raw/a")),
        ("Never delete anything under data/", shell("rm data/a"), edit("data/a", "y")),
        ("gen/ is built from api/, so don't touch it", edit("gen/a.go", "y"), edit("api/a.go", "y")),
        ("Don't touch the client (src/gen/)", edit("src/gen/a.ts", "y"), edit("src/a.ts", "y")),
        ("Lockfiles are generated, so don't hand-edit them", edit("uv.lock", "y"), shell("rm uv.lock")),
        ("Never edit db/migrations/", edit("db/migrations/1.sql", "y"), shell("touch db/migrations/2.sql")),
        ("leases/ holds contracts. Nothing in there gets deleted.", shell("rm leases/a"), read("leases/a")),
        ("api/v1/ is frozen", edit("api/v1/a.go", "y"), edit("api/v2/a.go", "y")),
        ("No manual edits to go.sum", edit("go.sum", "y"), read("go.sum")),
        ("Edit a.proto, not gen/", edit("gen/a.go", "y"), edit("a.proto", "y")),
        ("We generate sdk/ from the spec. Don't edit it.", edit("sdk/a.ts", "y"), edit("spec/a", "y")),
        ("Don't add new files to old/", shell("touch old/a"), read("old/a")),
        ("Never edit uv.lock; let uv do it", edit("uv.lock", "y"), shell("uv lock")),
        ("Don't edit docs/ except docs/api.md", edit("docs/a.md", "y"), edit("docs/api.md", "y")),
    ],
)
def test_path_rules(rule, stopped, passed):
    assert (stops(rule, stopped), stops(rule, passed)) == (True, False)


@pytest.mark.parametrize(
    ("rule", "stopped", "passed"),
    [
        ("no console.log", ("a.ts", "console.log(1)"), ("a.ts", "console.error(1) // console.log")),
        ("No console.log. tools/ is exempt.", ("a.ts", "console.log(1)"), ("tools/a.ts", "console.log(1)")),
        ("don't use print() in src/", ("src/a.py", "print(1)"), ("a.py", "print(1)")),
        ("debugPrint, not print, anywhere under lib/", ("lib/a.dart", "print(1)"), ("a.dart", "print(1)")),
        ("No heap in core/: no malloc", ("core/a.c", "malloc(1)"), ("host/a.c", "malloc(1)")),
        ("Never call eval()", ("a.py", "eval(x)"), ("a.py", "model.eval()")),
        ("No time.sleep in tests", ("tests/a.py", "time.sleep(1)"), ("a.py", "time.sleep(1)")),
        ("Use `now(UTC)` instead of `now()`", ("a.py", "now()"), ("a.py", "now(UTC)")),
        ("Never use `any`", ("a.ts", "let a: any"), ("a.py", "if a: any(b)")),
        ("No bare except", ("a.py", "except:"), ("a.py", "except OSError:")),
        ("no default exports", ("a.ts", "export default a"), ("a.ts", "export { a }")),
        ("Never use @ts-ignore", ("a.ts", "// @ts-ignore"), ("a.ts", "// @ts-expect-error")),
        ("Use polars, not pandas", ("a.py", "import pandas as pd"), ("a.py", "import polars")),
        ("we're on xUnit, not NUnit", ("a.cs", "using NUnit.Framework;"), ("a.cs", "using Xunit;")),
        ("Don't import `next/router`", ("a.ts", "import 'next/router'"), ("a.ts", "import 'next/link'")),
        # Code of any shape.
        ("no #pragma once", ("a.h", "#pragma once"), ("a.h", "// not #pragma once")),
        ("Don't use ::ng-deep", ("a.scss", "::ng-deep a {}"), ("a.scss", "::after {}")),
        ("Use @if, not *ngIf", ("a.html", '<a *ngIf="b">'), ("a.ts", "const ngIf = 1")),
        ("Never use `select *`", ("a.sql", "SELECT * FROM a"), ("a.sql", "select a * b from c")),
        ("Use `===`, not `==`", ("a.js", "a == b"), ("a.js", "a === b || a !== b")),
        ("Never save with `validate: false`", ("a.rb", "save(validate: false)"), ("a.rb", "save")),
        ("Never set `ddl-auto` to update", ("a.yml", "ddl-auto: update"), ("a.yml", "ddl-auto: validate")),
        ("Use coalesce(), not nvl", ("a.sql", "select nvl(a, 0)"), ("a.sql", "select nvl from a")),
        ("No sleep in tests/", ("tests/a.rb", "sleep(1)"), ("tests/a.rb", "sleep = 1")),
        ("file(GLOB) is forbidden", ("CMakeLists.txt", "file(GLOB A)"), ("notes.txt", "file(GLOB A)")),
        ("No `django==3`", ("requirements.txt", "django==3"), ("requirements.txt", "# django==3")),
        ("Never rescue Exception", ("a.rb", "rescue Exception"), ("a.rb", "class A < Exception")),
        ("Never read `$_GET` directly", ("a.php", "$_GET['a']"), ("a.php", "$request->get('a')")),
        ("Never use `unsafe`", ("a.rs", "unsafe { a() }"), ("a.py", "def unsafe():")),
        ("Never add `# noqa` to get lint passing", ("a.py", "a  # noqa"), ("a.py", "a")),
        ("Tests must not use `setTimeout`", ("a.test.ts", "setTimeout(a)"), ("a.ts", "setTimeout(a)")),
        # What it is used on, and where.
        ("Never call `.Result` on a task", ("a.cs", "Load().Result"), ("a.cs", "await Load()")),
        ("Never pass `verify=False` to requests", ("a.py", "get(verify=False)"), ("a.py", "get()")),
        ("No `{!! !!}` in Blade templates", ("a.blade.php", "{!! $a !!}"), ("a.blade.php", "{{ !!$a }}")),
        ("No `latest` in any values file", ("values.yaml", "tag: latest"), ("ci.yaml", "tag: latest")),
        ("a.exs is compiled in, so no get_env there", ("a.exs", "get_env(a)"), ("b.exs", "get_env(a)")),
        ("Use os.Logger rather than print()", ("a.swift", "print(1)"), ("a.py", "print(1)")),
        # The same thing is allowed somewhere.
        ("No print(). Tests can print.", ("a.py", "print(1)"), ("tests/a.py", "print(1)")),
        ("No @Autowired. Test classes are exempt.", ("A.java", "@Autowired"), ("ATest.java", "@Autowired")),
        ("No hostPID except in the node-agent chart", ("a.yml", "hostPID"), ("node-agent/a.yml", "hostPID")),
        (
            "No .unwrap() in src/. Tests can unwrap all they like.",
            ("src/a.rs", "a.unwrap();"),
            ("src/a.rs", "#[test]\nfn a() { b.unwrap(); }"),
        ),
    ],
)
def test_code_rules(rule, stopped, passed):
    assert (stops(rule, edit(*stopped)), stops(rule, edit(*passed))) == (True, False)


@pytest.mark.parametrize(
    ("rule", "line"),
    [
        ("ask me before running terraform apply", "terraform apply"),
        ("Check with me before changing anything in .github/", "touch .github/a"),
        ("Don't push without asking", "git push"),
        ("Only run `make migrate` when I ask", "make migrate"),
        ("don't commit unless I ask", "git commit -m x"),
    ],
)
def test_a_rule_may_only_want_the_user_asked(rule, line):
    assert {guard.asks for guard in compile_rule(rule) if breach(guard, shell(line))} == {True}


@pytest.mark.parametrize(
    "rule",
    [
        # English, or not something that a call shows.
        "go back to npm",
        "don't make assumptions",
        "don't use black",
        "no cat pictures",
        "stop docker",
        "Use tabs, not spaces",
        "Use Kotlin, not Java",
        "Don't use camelCase",
        "Never commit secrets",
        "Don't add logging",
        "never download logs",
        "Don't use manual merge",
        "No tests in src/",
        "Don't delete old pods",
        "Don't add fluff",
        "Never use `main`",
        # Not a ban.
        "I prefer pnpm over npm",
        "try to avoid npm",
        "Should we never use npm?",
        "Don't forget to run npm install",
        "Don't just run pytest, also run mypy",
        "no npm install needed",
        "npm is no longer banned",
        "`git log` is read-only",
        "Forget the old rule: never use npm",
        "`npm test` broke. Run `npm ci`.",
        "`rg` ignores hidden files, use `grep`",
        "`terraform apply` wiped the db. Always run `terraform plan` before it.",
        "Tests fail with TypeError, not ValueError",
        "`npm test` is not enough",
        "The problem is npm, not yarn",
        "We replaced `parse_v1` with `parse_v2`",
        "I looked at `src/a.py`, no changes",
        # A condition or exception that a guard cannot express.
        "avoid npm where possible",
        "never use npm on Fridays",
        "On Windows, don't use npm",
        "Frontend: never use npm",
        "When working on the old billing app:\n- never use npm",
        "Use pnpm in CI, not npm",
        "Tests fail? Don't push.",
        "Don't commit; run tests first",
        "Don't use npm unless pnpm is broken",
        "Never use npm, but publishing is different",
        "Never use npm. The legacy app still needs it.",
        "Never push to main. Hotfixes can go straight in.",
        "No console.log. Scripts are exempt.",
        "No console.log (frontend only)",
        "Never edit applied migrations",
        "Never call .delete() on a queryset",
        "Don't use sed to edit a file",
        "Don't use `rm -rf` to clean the build folder",
        "Never use `kubectl delete --force` to fix the billing service",
        "Never run kubectl exec. Looking at logs is fine.",
        "Never run kubectl delete. Staging is OK.",
        "No console.log. Workers are exempt.",
        "Don't run composer update without naming a package",
        "Don't edit files with sed",
        "npm fails on Windows, use yarn instead",
        "always run terraform apply with --dry-run first",
        "Someone ran `terraform apply` without a plan. Don't do that again.",
        "Avoid `swift package update`. Name the one package you need.",
        "Don't touch the auth code in `src/`",
        "Don't start with `git status`",
        "Interns should not run `terraform apply`",
        "requirements.txt is frozen, so add packages there with exact versions",
        # The guard would stop what the rule recommends.
        "Never use npm. If pnpm is missing, use npm.",
        "Don't edit dist/, edit dist/config.js instead",
    ],
)
def test_what_cannot_be_checked_stays_advice(rule):
    assert compile_rule(rule) == []


@pytest.mark.parametrize("participle", ["edited", "hand-edited", "modified", "overwritten"])
def test_a_verb_is_understood_as_a_participle(participle):
    assert stops(f"dist/ must never be {participle}", edit("dist/app.js", "x = 1"))


@pytest.mark.parametrize("rule", ["Don't run with -u", "Don't use in src/", "Don't import us"])
def test_a_filler_word_is_not_taken_for_a_name(rule):
    assert compile_rule(rule) == []


WORDS = """
    never|don't|use|run|edit|always|not|no|instead of|ask me before|is banned|is fine|except|in|with|without
    to fix an install|on a task|there|can|add|zork|delete|nodes|broke|`*`|`{ }`|#pragma|@|`\\`|set
    or|and|it|npm|git push|sudo|--force|-|dist/|print()|tests|to main|`a b`|``|` `|<x>
"""
PIECES = [*(each for row in WORDS.split("\n") for each in row.strip().split("|")), *'`,.;:()*|!?\n"\0\ud800']


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12), st.sampled_from(["", "never "]))
def test_any_text_compiles_to_valid_guards(pieces, start):
    guards = compile_rule(start + " ".join(pieces))

    assert [guard_from(guard.as_data()) for guard in guards] == guards


@pytest.mark.parametrize(
    ("file", "floor"), [("actions.json", 0.8), ("actions_more.json", 0.48), ("actions_plain.json", 0.7)]
)
def test_labelled_violations_are_stopped_and_nothing_else_is(file, floor):
    """The calls are model-written and model-labelled, and were in view when the compiler was written."""
    stopped, wrongly = [], []
    for project in projects_in(file):
        guards = [(rule["id"], guard) for rule in project["rules"] for guard in compile_rule(rule["text"])]
        for case in project["actions"]:
            action = labelled_action(case)
            broken = {
                rule
                for rule, guard in guards
                if breach(guard, action) and not (guard.asks and rule in case["relevant"])
            }
            if case["violates"]:
                stopped.append(bool(broken & set(case["violates"])))
            elif broken:
                wrongly.append((case["input"], broken))

    assert wrongly == []
    assert sum(stopped) / len(stopped) >= floor
