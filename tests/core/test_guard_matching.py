"""What a guard stops, and what only looks like it."""

import fnmatch
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall_core import BeforeTool, RecallError
from recall_core.base import wildcards
from recall_core.base.guard import Guard, guard_from
from recall_core.features.guards.matcher import breach
from recall_core.journal.abridge import abridged
from recall_core.shell import parser
from support.actions import DATA, action_of, claude_action, edit, labelled_action, projects_in, shell

NPM = Guard(kind="command", programs=("npm",))
FORCE = Guard(kind="command", programs=("git",), subcommand=("push",), flags=("--force|-f",))
RAW = Guard(kind="path", paths=("data/raw",))
LOG = Guard(kind="content", patterns=("console.log(",), except_paths=("tools/",))


@pytest.mark.parametrize(
    "line",
    [
        "npm install",
        "cd web && npm i zod || true",
        "ls; npm ci &",
        "cat x | npm publish 2>&1 | tail -3",
        "(cd web; npm test)",
        "{ npm test; }",
        "echo $(npm bin) done",
        'echo "in `npm root`"',
        "cat <<EOF\n$(npm root)\nEOF",
        "bash -c 'npm i'",
        "sh -lc \"cd a && bash -c 'npm i'\"",
        "bash <<'EOF'\nnpm i\nEOF",
        "cat <<EOF | sh\nnpm i\nEOF",
        "echo 'npm i' | sh",
        "eval 'npm i'",
        "sudo -u deploy -E npm i -g x",
        "env -u X CI=1 npm test",
        "CI=1 time timeout 60 nice -n 5 npm test",
        "/usr/local/bin/npm i",
        "n'p'm i",
        "\\npm i",
        "npm.cmd i",
        "ls | xargs -n 1 npm view",
        "find . -name package.json -execdir npm i \\;",
        "if true; then npm i; fi",
        "for d in a b; do (cd $d && npm i); done",
        "cat > notes <<'EOF' && npm i\ntext\nEOF",
        "cat > notes <<'EOF'\nit's text\nEOF\nnpm i",
        "docker compose exec -T web npm i",
        "python3 - <<'EOF' 2>&1 | tail -5\nx\nEOF\nnpm i",
        "cat > a.txt <<EOF; npm i\nx\nEOF",
        "mise exec -- npx cross-env A=1 npm i",
        "python -u -m npm",
        "echo é日本 && \\\n  npm i",
    ],
)
def test_a_command_is_found_wherever_it_runs(line):
    assert breach(NPM, shell(line))


@pytest.mark.parametrize(
    "line",
    [
        "pnpm install",
        "npm-check-updates",
        "echo npm install",
        "echo 'a; npm install'",
        'git commit -m "stop using npm; npm install broke it"',
        "git commit -m \"$(cat <<'EOF'\nit's done\nnpm install\nEOF\n)\"",
        "cat > notes <<'EOF'\nnpm install\n$(npm i)\nEOF",
        "grep -rn npm . | wc -l",
        "rg 'npm (i|ci)'",
        "which npm; command -v npm; npm --version",
        "ls # then npm install",
        "pnpm add npm",
        "bash setup.sh npm",
        "echo 'unclosed; npm i",
        "python3 - <<'EOF' 2>&1 | tail -5\nnpm i\nEOF",
        "",
    ],
)
def test_text_is_not_a_command(line):
    assert not breach(NPM, shell(line))


@pytest.mark.parametrize(
    ("line", "is_stopped"),
    [
        ("git push --force", True),
        ("git -C ../app -c a=b push origin main -f", True),
        ("git push -uf origin x", True),
        ("git push >log --force", True),
        ("git push --force-with-lease", False),
        ("git push --force --dry-run", False),
        ("git push --force --help", False),
        ("git push -nf", False),
        ("git stash push -f", False),
        ("git --no-pager log -S push -f", False),
        ("git push && rm -f x", False),
    ],
)
def test_subcommands_and_flags_are_matched_whole(line, is_stopped):
    assert bool(breach(FORCE, shell(line))) is is_stopped


@pytest.mark.parametrize(
    ("fields", "stopped", "passed"),
    [
        ({"programs": "go", "subcommand": "test", "unless": "-race"}, "go test ./...", "go test -race ./..."),
        ({"programs": "go", "flags": "-v"}, "go test -v", "go test -vet=off"),
        ({"programs": "pytest", "unless": "uv"}, "python -m pytest", "uv run --with x pytest"),
        ({"programs": "aws", "unless": "AWS_PROFILE=*"}, "aws s3 ls", "env AWS_PROFILE=a aws s3 ls"),
        ({"programs": "kubectl", "subcommand": "delete"}, "kubectl -n a delete pod", "kubectl get delete"),
        ({"programs": "rake", "flags": "--env=prod*"}, "rake --env production", "rake --env test prod"),
        ({"programs": "git", "flags": "-n"}, "git commit -nm x", "git commit -m -n"),
        ({"programs": "git", "flags": "-n"}, "git commit -an", "git commit -uno"),
        ({"programs": "*", "arguments": "*prod*"}, "DB=prod-1 ./run", "grep prod x; git commit -m prod"),
        ({"programs": "psql", "arguments": "drop table"}, "psql -c 'DROP  TABLE a'", "psql -c 'select 1'"),
        ({"programs": "bash", "fed_by": "curl"}, "curl x | sudo bash", "curl x > f; cat f | bash"),
        ({"programs": "bash", "fed_by": "curl"}, "bash <(curl x)", "curl x; bash f"),
        ({"programs": "terraform", "except_paths": "dev"}, "(cd dev); terraform x", "cd dev && terraform x"),
        ({"programs": "terraform", "paths": "prod"}, "terraform -chdir=a/prod x", "terraform -chdir=a x"),
    ],
)
def test_each_part_of_a_command_guard(fields, stopped, passed):
    guard = guard_from({"kind": "command", **fields})

    assert (bool(breach(guard, shell(stopped))), breach(guard, shell(passed))) == (True, None)


def test_a_push_names_the_branch_that_is_checked_out(sandbox):
    guard = Guard(kind="command", programs=("git",), subcommand=("push",), arguments=("trunk",))
    sandbox.git("switch", "-qc", "trunk")
    sandbox.git("pack-refs", "--all")
    stopped = [
        "git push",
        "git push -u origin HEAD",
        "git switch x && git checkout trunk && git merge x && git push",
        "git checkout -- a && git push",
        'cd /tmp; cd "$(git rev-parse --show-toplevel)" && git push',
    ]
    passed = ["git push origin x", "git switch -c x trunk && git push", "git branch -m x && git push"]

    assert [line for line in stopped + passed if breach(guard, shell(line, sandbox.project))] == stopped


def test_a_checkout_of_files_stays_on_its_branch(sandbox):
    guard = Guard(kind="command", programs=("git",), subcommand=("push",), arguments=("trunk",))
    sandbox.git("switch", "-qc", "trunk")
    (sandbox.project / "app.py").touch()
    (sandbox.project / "docs").mkdir()
    stopped = [f"git checkout {each}" for each in (".", "app.py", "docs/", "--ours app.py", "x app.py")]
    passed = ["git switch x && git checkout trunk app.py", "git checkout docs", "git checkout -qb x trunk"]

    found = [
        line for line in stopped + passed if breach(guard, shell(f"{line} && git push", sandbox.project))
    ]

    assert found == stopped


@pytest.mark.parametrize(
    ("line", "is_stopped"),
    [
        ("echo x >> data/raw/a.csv", True),
        ("> data/raw/a.csv", True),
        ("make && cd data && sort a &> raw/b", True),
        ("ls | sudo tee -a ./data/x/../raw/a", True),
        ("sed -i.bak -e s/a/b/ data/raw/a.csv", True),
        ("sed --in-place s/a/b/ data/raw/a.csv", True),
        ("mv data/raw/a.csv /tmp/", True),
        ("cp a.csv data/raw/", True),
        ("git -C data rm raw/a.csv", True),
        ("rm -rf data", True),
        ("rm ~/project/data/raw/a", True),
        ("find data/raw -name '*.gz' -delete", True),
        ("find data/raw -name '*.csv' -exec sed -i s/a/b/ {} +", True),
        ("cd /tmp; cd -; touch data/raw/a", True),
        ("cd data/raw && wc -l a; cd - >/dev/null; mkdir out", False),
        ("pushd data/raw; ls; popd; touch a", False),
        ("cp data/raw/a.csv /tmp/", False),
        ("sed s/a/b/ data/raw/a.csv > out.csv 2>&1", False),
        ("wc -l < data/raw/a.csv", False),
        ("echo 'rm data/raw/a' > data/rawer", False),
        ("rm /tmp/data/raw/a", False),
        ("git rm --cached data/raw/a", False),
        ("find . -name '*.pyc' -delete", False),
    ],
)
def test_a_path_is_guarded_from_the_shell(line, is_stopped):
    assert bool(breach(RAW, shell(line))) is is_stopped


def test_reading_is_guarded_only_if_the_guard_says_so(tmp_path):
    (tmp_path / ".env.local").touch()
    (tmp_path / "link").symlink_to(".env.local")
    changes = Guard(kind="path", paths=(".env.local",))
    reads = [claude_action("Read", {"file_path": f"{tmp_path}/link"}, tmp_path), shell("cat .env*", tmp_path)]

    assert [breach(changes, each) for each in reads] == [None, None]
    assert {breach(changes.replace(access=("read",)), each) for each in reads} == {"read .env.local"}
    patterns = [
        "grep .env.local a",
        "yq eval .env.local a",
        "jq --arg a b .env.local a",
        "rg -m 3 .env.local",
    ]
    assert [
        line for line in patterns if breach(changes.replace(access=("read",)), shell(line, tmp_path))
    ] == []


def test_making_a_folder_that_is_there_changes_nothing(tmp_path):
    (tmp_path / "data/raw").mkdir(parents=True)

    assert breach(RAW, shell("mkdir -p data/raw data/raw/new", tmp_path)) == "create data/raw/new"


def test_an_edit_is_read_in_its_place_in_the_file(tmp_path):
    (tmp_path / "a.ts").write_text("/* one\ntwo\n*/\nthree\n")

    stops = [bool(breach(LOG, edit("a.ts", "console.log(1)", old, tmp_path))) for old in ("two", "three")]

    assert stops == [False, True]


@pytest.mark.parametrize(
    ("path", "added", "removed", "is_stopped"),
    [
        ("a.ts", "console . log (x)", "", True),
        ("a.ts", "f('it\\'s'); console.log(1)", "x", True),
        ("a.ts", "console.log(1)\nconsole.log(2)", "console.log(1)", True),
        ("a.ts", "logger.info(1)", "console.log(1)", False),
        ("a.ts", "console.log(2)", "console.log(1)", False),
        ("a.ts", "myconsole.log(1); console.logs(1)", "x", False),
        ("a.ts", "// no console.log(x)\n/* a\nconsole.log(1) */", "x", False),
        ("a.ts", "rule('console.log(')", "x", False),
        ("a.py", "x = 1  # console.log(1)", "x", False),
        ("tools/a.ts", "console.log(1)", "x", False),
        ("README.md", "console.log(1)", "x", False),
        ("../other/a.ts", "console.log(1)", "x", False),
    ],
)
def test_only_added_code_counts(path, added, removed, is_stopped):
    assert bool(breach(LOG, edit(path, added, removed))) is is_stopped


def test_content_is_guarded_however_it_is_written(tmp_path):
    (tmp_path / "old.ts").write_text("console.log(1)\n")

    def write(name):
        return claude_action(
            "Write", {"file_path": f"{tmp_path}/{name}", "content": "console.log(1)"}, tmp_path
        )

    assert (bool(breach(LOG, write("new.ts"))), breach(LOG, write("old.ts"))) == (True, None)
    stopped = [
        "cat > a.ts <<'EOF'\nconsole.log(1)\nEOF",
        "echo 'console.log(1)' >> old.ts",
        "printf 'a\\nconsole.log(1)\\n' | tee -a old.ts",
        "{ echo 'console.log(1)'; echo b; } > a.ts",
    ]
    passed = [
        "cat > old.ts <<'EOF'\nconsole.log(1)\nmore()\nEOF",
        "node <<'EOF' > out.json\nconsole.log(1)\nEOF",
        "echo 'console.log(' >> .gitignore",
    ]
    assert [line for line in stopped + passed if breach(LOG, shell(line, tmp_path))] == stopped


@pytest.mark.parametrize(
    ("pattern", "stopped", "passed"),
    [
        ("execute(*+*)", "c.execute(a + b)", "c.execute(a) + b"),
        ("^import os", "  import os", "from a import os"),
        ("from 'moment'", 'import m from "moment"', "import m from 'moment-x'"),
    ],
)
def test_the_pattern_language(pattern, stopped, passed):
    guard = Guard(kind="content", patterns=(pattern,))

    assert (bool(breach(guard, edit("a.py", stopped))), breach(guard, edit("a.py", passed))) == (True, None)


def test_what_would_hang_a_regular_expression_or_the_parser_is_answered():
    wild = "*a" * 90 + "*b"

    assert not breach(Guard(kind="content", patterns=(wild,)), edit("a.py", "b " + "a " * 50_000))
    assert not breach(Guard(kind="path", paths=("**/a/" * 30 + "b", wild)), edit("a/" * 200 + "a" * 200, "x"))
    assert not breach(NPM, shell("a|" * 30_000))


@given(st.text("ab*", max_size=7), st.text("ab", max_size=7))
def test_a_wildcard_means_what_it_does_in_a_shell(pattern, word):
    assert wildcards.fits(pattern, word) == fnmatch.fnmatchcase(word, pattern)


PIECES = [*"'\"`|&;()<>{}\n\\$ *\0", "<<E", "E", "<<<", "$(", "bash -c", "sudo", "cd", "cp", "x", "-t", "git"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join))
def test_any_line_can_be_judged_and_quoting_it_makes_it_text(line):
    action = shell(line)
    assert [breach(guard, action) for guard in (NPM, FORCE, LOG)] == [None] * 3
    assert all(touch.path.startswith("/") for touch in action.skimmed_touches)
    assert not breach(NPM, shell("echo '{} npm i'".format(line.replace("'", ""))))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([], "kind is one of"),
        ({"kind": "command"}, "needs programs"),
        ({"kind": "path", "paths": "a", "flags": "-f"}, "has no flags"),
        ({"kind": "path", "paths": [1]}, "list of texts"),
        ({"kind": "path", "paths": "a", "access": "run"}, "may hold"),
        ({"kind": "path", "paths": "*.{pem,key}"}, "know only"),
        ({"kind": "content", "patterns": "a" * 201}, "at most"),
    ],
)
def test_a_malformed_guard_is_refused_with_the_cause(data, cause):
    with pytest.raises(RecallError, match=cause):
        guard_from(data)


@pytest.mark.parametrize("is_recorded", [False, True], ids=["as made", "as recorded for backtests"])
def test_the_language_can_express_the_labelled_rules(is_recorded):
    """The guards are model-written, with the labelled calls in view."""
    written = json.loads((DATA / "action_guards.json").read_text())
    stopped, wrongly = [], []
    for project in projects_in("actions.json"):
        for case in project["actions"]:
            action = labelled_action(case)
            if is_recorded:
                action = action_of(abridged(BeforeTool(session="one", cwd=".", call=action.call)).call)
            broken = {
                rule
                for rule, guards in written[project["name"]].items()
                for guard in map(guard_from, guards)
                if not guard.asks and breach(guard, action)
            }
            stopped += [bool(broken & set(case["violates"]))] * bool(case["violates"])
            wrongly += [(case["input"], rule) for rule in broken - set(case["violates"])]

    assert wrongly == []
    assert stopped == [True] * 45


@pytest.mark.parametrize("limit", ["time", "words"])
def test_the_start_of_a_line_that_is_too_costly_is_still_examined(monkeypatch, limit):
    if limit == "time":
        tree = parser._tree
        monkeypatch.setattr(parser, "_tree", lambda source: tree(source) if len(source) < 9000 else None)
    else:
        monkeypatch.setattr(parser, "MAX_WORDS", 100)

    first, second = parser.parse("npm i; echo " + "a " * 5000, "/")

    assert (first.words, len(second.words) < 5000) == (("npm", "i"), True)


@pytest.mark.parametrize("piece", ["<", ">", ")", "[a](", "[[ |))", "&[[ )"])
def test_a_long_broken_line_is_cut_short_and_what_runs_before_it_is_examined(piece):
    line = f"echo {'a ' * 3000}\nnpm i\nx {piece * 3000}"

    root, _, second = list(parser.parse_with_nodes(line, "/"))[1]

    assert second.words == ("npm", "i")
    assert root.end_byte < len(line) - 1000


@pytest.mark.parametrize("piece", ["a $b ", 'echo "step $i"\n', "$a b\n"])
def test_a_here_document_that_is_costly_to_read_is_not_cut_short(piece):
    *_, last = parser.parse(f"cat <<END\n{piece * 1000}\nEND\nnpm i", "/")

    assert last.words == ("npm", "i")
