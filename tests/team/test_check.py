"""`recall check`, on real repositories."""

import os
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recall_core.base.guard import Guard
from recall_core.base.wildcards import covers
from recall_core.features.guards.checking import changes
from recall_core.features.guards.checking.sieve import Sieve
from recall_core.features.guards.checkout.commits import ChangedFile
from recall_core.features.guards.kinds import text
from support.checkout import Checkout, place_of, rule_file

PRINT = {"kind": "content", "patterns": ["print("]}
DIST = {"kind": "path", "paths": ["dist"]}
OPEN = {"kind": "syntax", "patterns": ["open($A)"], "language": "python"}
SHAPE = {"kind": "message", "parts": ["subject"], "required": ["<conventional-commit>"]}
WIP = {"kind": "message", "parts": ["commit"], "patterns": ["WIP"]}
BRANCH = {"kind": "message", "parts": ["branch"], "required": ["^feature/"]}
SCISSORS = "------------------------ >8 ------------------------"
BODY = "".join(f"line_{n} = {n}\n" for n in range(8))


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    return tmp_path_factory.mktemp("user")


@pytest.fixture
def repo(tmp_path, user, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("GIT_", "XDG_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(user))
    (path := tmp_path.resolve() / "app").mkdir()
    checkout = Checkout(path, {"HOME": str(user)})
    checkout.git("init", "-q", "-b", "main", "--template=")
    return checkout


def each_way(repo, files):
    """Return what the change breaks, which must be the same unstaged, staged and committed."""
    repo.write(files)
    found = repo.found()
    repo.stage({})
    assert repo.found("--staged") == found
    repo.commit({})
    assert repo.found("--since", "HEAD~1") == found
    return found


def test_every_violation_is_given_with_its_line(repo):
    header = {"kind": "content", "required": ["Copyright"], "paths": ["lib"]}
    repo.start({"dist/old.js": "a"}, prints=PRINT, dist=DIST, opens=OPEN, header=header)
    code = "print(1)\n# print(2)\nopen(\n  p\n)\nopen(p, 'rb')\nprint(3)\n"

    assert each_way(repo, {"a.py": code, "dist/old.js": None, "dist/new.js": "b", "lib/x.py": "x"}) == [
        *("a.py:1 prints", "a.py:3 opens", "a.py:7 prints"),
        *("dist/new.js dist", "dist/old.js dist", "lib/x.py header"),
    ]


def test_the_summary_names_the_place_and_the_rule_and_counts_what_no_diff_shows(repo):
    repo.start(
        dist="Never edit files in dist/",
        pnpm="Use pnpm here, not npm",
        kind="Be kind in reviews",
        secrets={"kind": "path", "paths": [".env"], "access": ["read"]},
        titles={"kind": "message", "parts": ["pr_title"], "patterns": ["WIP"]},
        logs="Never use console.log",
    )
    repo.write({"dist/a.txt": "", "a.js": "\nconsole.log(1)\n", ".env": "A=1"})

    assert repo.run(exits=1).stdout.splitlines() == [
        "a.js:2: [logs] Never use console.log (add console.log to a.js)",
        "dist/a.txt: [dist] Never edit files in dist/ (create dist/a.txt)",
        "Checked 3 changed files against 2 rules: 2 violations. 4 rules cannot be checked on a diff.",
    ]


@pytest.mark.parametrize(("guard", "bad"), [(PRINT, "print"), (OPEN, "open")])
def test_only_what_a_change_adds_counts(repo, guard, bad):
    old = f"a = 1\n{bad}('old')\n{BODY}"
    names = ("kept", "moved", "renamed", "edited", "doubled", "swapped")
    repo.start({f"{name}.py": f"{name} = 0\n{old.replace('old', name)}" for name in names}, rule=guard)

    def changed(name, before="", after=""):
        return f"{name} = 0\n{old.replace('old', name)}".replace(before, after)

    change = {
        "kept.py": "new = 1\n" + changed("kept"),
        "moved.py": changed("moved", f"{bad}('moved')\n"),
        "target.py": f'if x:\n    {bad}("moved")\n',
        "renamed.py": None,
        "sub/other.py": changed("renamed", "'renamed'", "'both'"),
        "edited.py": changed("edited", "'edited'", "'reworded'"),
        "doubled.py": f"{bad}('doubled')\n" + changed("doubled"),
        "swapped.py": changed("swapped", f"{bad}('swapped')\n") + f"{bad}('fresh')\n",
    }
    assert each_way(repo, change) == ["doubled.py:1 rule", "swapped.py:11 rule"]


def test_code_counts_when_it_leaves_a_comment_or_enters_the_guards_paths(repo):
    files = {"src/a.js": "/*\nprint(1)\n*/\n", "tools/b.js": "print(2)\n"}
    repo.start(files, rule=PRINT | {"paths": ["src"]})

    change = {"src/a.js": "print(1)\n", "tools/b.js": None, "src/b.js": "print(2)\n"}
    assert each_way(repo, change) == ["src/a.js:1 rule", "src/b.js:1 rule"]


def test_a_rename_counts_only_if_it_makes_a_new_fault(repo):
    repo.start(
        {"src/Old.py": "a", "src/good.py": "b", "src/Pic.png": b"\0c", "db/1.sql": BODY, "dist/x": "d"},
        names={"kind": "path", "paths": ["src"], "access": ["create"], "required": ["<snake_case>"]},
        header={"kind": "content", "paths": ["src"], "required": ["Copyright"]},
        db={"kind": "path", "paths": ["db"], "access": ["edit"]},
        dist=DIST,
    )
    gone = dict.fromkeys(["src/Old.py", "src/good.py", "src/Pic.png", "db/1.sql", "dist/x"])
    new = {"src/a/Old.py": "a", "src/Bad.py": "b", "src/a/Pic.png": b"\0c", "db/2.sql": BODY + "x", "x": "d"}

    assert each_way(repo, gone | new) == ["db/2.sql db", "dist/x dist", "src/Bad.py names"]


def test_files_of_every_encoding_and_name(repo):
    repo.start({"was_lf.py": "print(1)\n"}, rule=PRINT)
    code = "é = 1\nprint(2)\n"
    odd = [
        "-rf.py",
        "a b.py",
        'q"uote.py',
        "new\nline.py",
        "é/日本.py",
        ":(top)*.py",
        os.fsdecode(b"\xff.py"),
    ]
    encoded = {f"{name}.py": code.encode(name) for name in ("utf-16", "utf-8-sig", "latin-1")}
    files = dict.fromkeys(odd, code) | encoded | {"crlf.py": code.replace("\n", "\r\n")}

    found = each_way(repo, files | {"was_lf.py": "print(1)\r\n", "binary.py": b"\x89P\0\0\nprint(3)"})

    assert found == [f"{name}:2 rule" for name in sorted(files)]


def test_a_large_file_is_read_to_its_end_and_a_huge_one_is_named(repo, monkeypatch):
    monkeypatch.setattr(changes, "MAX_FILE_BYTES", 400_000)
    many = "".join(f"TODO_{n}\n" for n in range(600)) + f"# {'x' * 300_000}\n"
    repo.start({"large.py": many}, todo={"kind": "content", "regexes": [r"TODO_\d+"]}, opens=OPEN, dist=DIST)
    repo.write({"large.py": many + "TODO_0\n", "dist/huge.py": "TODO_1\n" * 60_000})

    data = repo.json()

    assert list(map(place_of, data["violations"])) == ["dist/huge.py dist", "large.py:602 todo"]
    assert list(map(place_of, data["warnings"])) == ["dist/huge.py", "large.py"]  # the second, for syntax


def test_links_and_submodules_are_paths_without_text(repo, tmp_path):
    (outside := tmp_path / "outside.py").write_text("print(1)\n")
    (inner := Checkout(repo.path / "dist/inner", {})).path.mkdir(parents=True)
    inner.git("init", "-q")
    inner.commit({})
    repo.start(prints=PRINT, dist=DIST)
    inner.write({"untracked.py": "print(1)\n"})
    assert repo.found() == []

    inner.commit({})
    for name in ("link.py", "dist/link.py"):
        (repo.path / name).symlink_to(outside)
    os.mkfifo(repo.path / "pipe.py")

    assert each_way(repo, {}) == ["dist/inner dist", "dist/link.py dist"]


def test_what_is_only_touched_ignored_or_changed_back_is_no_change(repo):
    repo.start({"dist/a": "1", "dist/b": "1", ".gitignore": "dist/c\n"}, dist=DIST)
    repo.stage({"dist/b": "2"})
    repo.write({"dist/b": "1", "dist/c": "1"})
    os.utime(repo.path / "dist/a", (1, 1))

    assert repo.json()["files"] == 0


def test_staged_reads_the_index_for_the_files_and_for_the_rules(repo):
    repo.start(rule=PRINT)
    repo.stage({"staged.py": "print(1)\n"})
    repo.write({"staged.py": "fixed\n", "later.py": "print(2)\n"})
    repo.git("add", "--intent-to-add", "later.py")
    assert (repo.found("--staged"), repo.found()) == (["staged.py:1 rule"], ["later.py:1 rule"])

    repo.write({"recall.toml": "broken"})
    assert repo.found("--staged") == ["staged.py:1 rule"]


def test_a_first_commit_with_rules_that_are_not_added_yet(repo):
    repo.stage({"a.py": "print(1)\n"})
    repo.write({"recall.toml": rule_file(rule={"guards": [PRINT], "branch": "main"})})

    assert repo.found() == repo.found("--staged") == ["a.py:1 rule"]
    assert "no commit yet" in repo.run("--since", "main", exits=2).stderr


def test_from_a_subfolder_of_a_linked_worktree_whatever_gits_settings(repo, tmp_path):
    repo.start({"sub/keep": "", "old.py": "print(0)\n", ".gitattributes": "*.py diff=x -text\n"}, rule=PRINT)
    settings = """diff.relative=true diff.noprefix=true diff.external=false diff.renames=copies
        color.ui=always diff.x.textconv=false status.showUntrackedFiles=no status.short=true
        status.branch=true status.relativePaths=true log.showSignature=true core.abbrev=5"""
    for each in settings.split():
        repo.git("config", *each.split("="))
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Checkout(tmp_path / "linked", repo.environ)
    linked.write({"a.py": "print(1)\n"})

    assert linked.found(folder="sub") == each_way(linked, {}) == ["a.py:1 rule"]


def test_in_a_merge_only_what_neither_side_has_counts(repo, tmp_path):
    repo.start({"a.py": "x\n"}, prints=PRINT, dist=DIST, shape=SHAPE)
    repo.git("switch", "-qc", "other")
    repo.commit({"a.py": "print('theirs')\n", "dist/theirs": ""})
    repo.git("switch", "-q", "main")
    repo.commit({"a.py": "print('ours')\n"})
    repo.git("merge", "other", check=False)
    assert repo.found() == []
    assert "conflicts" in repo.run("--staged", exits=2).stderr

    repo.stage({"a.py": "print('ours')\nprint('theirs')\nprint('new')\n"})
    (message := tmp_path / "message").write_text("Bring in the other branch\n")

    assert repo.found() == repo.found("--staged") == ["a.py:3 prints"]
    assert repo.found("--message", message) == []


def test_since_starts_at_the_merge_base_and_reads_messages_and_the_branch(repo):
    repo.start({"dist/a": "1"}, dist=DIST, shape=SHAPE, wip=WIP, name=BRANCH)
    repo.git("branch", "topic")
    repo.commit({"dist/a": "2"}, "WIP on main")
    repo.git("switch", "-q", "topic")
    shapeless = repo.commit({"a": ""}, "Add a")
    unfinished = repo.commit({}, "feat: b\n\nStill\nWIP")
    for message in ("fixup! WIP", 'Revert "WIP"\n\nThis reverts commit 1234.'):
        repo.commit({}, message)
    repo.write({"dist/uncommitted": ""})
    expected = [f"{shapeless}:1 shape", f"{unfinished}:4 wip"]
    assert repo.found("--since", "main") == [*expected, "name"]

    repo.git("merge", "-q", "-m", "WIP merge", "main")
    repo.git("branch", "-m", "feature/a")
    assert repo.found("--since", "main") == expected

    repo.git("switch", "-q", "main")
    assert "name" not in repo.found("--since", "HEAD~1")


def test_a_revision_that_cannot_be_reached_is_an_error(repo, tmp_path):
    repo.start(rule=PRINT)
    repo.git("branch", "base")
    repo.commit({"a.py": "print(1)\n"})
    repo.commit({})
    for name in ("nowhere", "", "0" * 40, "--all", "HEAD:recall.toml"):
        assert "git knows no commit" in repo.run(f"--since={name}", exits=2).stderr
    unrelated = repo.git("commit-tree", "-m", "x", "HEAD^{tree}")
    assert "no commit in common" in repo.run("--since", unrelated, exits=2).stderr

    repo.git("clone", "-q", "--depth=1", "--no-single-branch", repo.path.as_uri(), tmp_path / "shallow")
    shallow = Checkout(tmp_path / "shallow", repo.environ)
    for name in ("origin/base", "HEAD~1"):
        assert "fetch-depth: 0" in shallow.run("--since", name, exits=2).stderr
    shallow.commit({"b.py": "print(2)\n"})
    assert shallow.found("--since", "origin/main") == ["b.py:1 rule"]


def test_content_that_a_partial_clone_lacks_is_an_error(repo, tmp_path):
    repo.start({"a.py": "x\n"}, rule=PRINT)
    repo.commit({"a.py": "print(1)\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--filter=blob:none", repo.path.as_uri(), tmp_path / "partial")
    partial = Checkout(tmp_path / "partial", repo.environ)
    assert "partial clone" in partial.run("--since", "HEAD~1", exits=2).stderr

    partial.git("diff", "HEAD~1")
    assert partial.found("--since", "HEAD~1") == ["a.py:1 rule"]


def test_scopes_and_modes(repo):
    repo.start(
        web={"guards": [PRINT], "folder": "web"},
        said="In api/, never use print()",
        past={"guards": [PRINT], "until": "2020-01-01"},
        off={"guards": [PRINT], "mode": "off"},
        release={"guards": [PRINT], "branch": "release/*", "folder": "lib"},
    )
    repo.write({f"{folder}/a.py": "print(1)\n" for folder in ("api", "lib", "web", "other")})
    usual = ["api/a.py:1 said", "web/a.py:1 web"]
    assert repo.found() == usual
    assert repo.found("--skip", "said") == usual[1:]

    repo.git("switch", "-q", "--detach")
    [warning] = repo.json()["warnings"]
    assert "left out: release. Give --branch" in warning["message"]
    for found in (
        repo.found("--branch", "release/1"),
        repo.found(GITHUB_HEAD_REF="release/1", GITHUB_REF_NAME="7/merge", GITHUB_REF_TYPE="branch"),
        repo.found(GITHUB_HEAD_REF="", GITHUB_REF_NAME="release/1", GITHUB_REF_TYPE="branch"),
    ):
        assert found == sorted([*usual, "lib/a.py:1 release"])


def test_a_narrower_rule_makes_an_exception(repo):
    repo.start(ban="Never use console.log", leave={"text": "Use console.log", "folder": "scripts"})
    repo.write({"scripts/a.js": "console.log(1)\n", "src/a.js": "console.log(2)\n"})

    assert repo.found() == ["src/a.js:1 ban"]


def test_a_change_that_needs_another(repo):
    needs = [{"kind": "path", "paths": ["CHANGELOG.md"]}]
    repo.start(rule={"kind": "finish", "paths": ["src"], "needs": needs})
    repo.write({"src/a.py": ""})
    assert repo.found() == ["src/a.py rule"]

    repo.write({"CHANGELOG.md": "a"})
    assert repo.found() == []


def test_a_guard_that_only_asks_warns(repo):
    repo.start(rule=DIST | {"asks": True})
    repo.write({"dist/a": ""})

    assert "dist/a: [rule] The rule rule. (create dist/a; needs approval)" in repo.run(exits=0).stderr


def test_the_rule_file_does_not_break_its_own_rules(repo):
    guard = {"kind": "content", "patterns": ["HACK"], "look_in": ["code", "strings", "comments"]}
    repo.write({"recall.toml": rule_file(rule=guard), "other.toml": "a = 'HACK'"})

    assert repo.found() == ["other.toml:1 rule"]


@pytest.mark.parametrize("after", [None, rule_file(), rule_file(rule=PRINT | {"except_paths": ["a.py"]})])
def test_a_change_that_lifts_the_rule_it_breaks_passes_with_a_warning(repo, after):
    repo.start(rule=PRINT)
    repo.commit({"recall.toml": after, "a.py": "print(1)\n"})

    warning = repo.json("--since", "HEAD~1", exits=0)["warnings"][-1]

    assert place_of(warning) == "a.py:1 rule"
    assert "removes or alters the rule" in warning["message"]


def test_a_missing_or_broken_rule_file(repo):
    assert "has no recall.toml" in repo.run(exits=0).stderr

    repo.commit({"recall.toml": "version = 1\n\n[rules.a]\ntext = 3\n"})
    assert repo.run(exits=2).stderr.startswith("Error: recall.toml:4: ")
    assert repo.run("--format", "github", exits=2).stdout.startswith("::error file=recall.toml,line=4,")

    repo.write({"recall.toml": rule_file(rule=PRINT)})
    assert repo.found() == []


def test_wrong_use_is_an_error(repo):
    assert "only one of" in repo.run("--staged", "--since", "main", exits=2).stderr
    assert "cannot be read" in repo.run("--message", "nowhere", exits=2).stderr
    assert "names no rule" in repo.run("--skip", "nothing", exits=0).stderr
    shutil.rmtree(repo.path / ".git")
    assert "not in a git repository" in repo.run(exits=2).stderr


def test_a_guard_that_cannot_run_is_an_error(repo):
    repo.start(opens=OPEN)
    repo.write({"a.py": "open(p)\n"})
    without = {"RECALL_DISABLE_PLUGINS": "repo-syntax"}
    assert "Install recall-repo" in repo.run(exits=2, **without).stderr
    repo.run("--skip", "opens", exits=0, **without)

    repo.write({"recall.toml": rule_file(opens=OPEN | {"patterns": ["open(("]})})
    [error] = repo.json(exits=2)["errors"]
    assert (error["path"], "is not a pattern" in error["message"]) == ("recall.toml", True)


def test_an_outside_kind_that_only_judges_names_every_file_and_one_that_raises_is_an_error(sandbox):
    source = """
        class Long(GuardKind):
            name = "long"
            def validate(self, fields): pass
            def describe(self, fields): return "add a long file"
            def judge(self, fields, call, changes):
                return next((f"grow {c.path}" for c in changes if len(c.after) > fields["most"]), None)

        @hookimpl
        def register_guard_kinds(): return [Long()]
    """
    sandbox.install_plugin("long", source)
    rules = rule_file(long={"kind": "long", "most": 3}, faulty={"kind": "long"})
    Checkout(sandbox.project, {}).write({"recall.toml": rules, "a": "long", "b": "", "c": "long"})

    done = sandbox.recall("check", exits=1)

    assert [line.partition(":")[0] for line in done.stdout.splitlines()[:-1]] == ["a", "c"]
    assert "[faulty] The rule faulty. (It could not be checked." in done.stderr


@pytest.mark.parametrize(
    ("message", "config", "editor", "expected"),
    [
        ("\n# WIP\nfeat: a\n\n\n# b\nWIP\n", "", "vi", ["7 wip"]),
        ("# a\r\nAdd b\r\n", "", "vi", ["2 shape"]),
        (f"feat: a\n# {SCISSORS}\n+WIP\n", "", "vi", []),
        ("feat: a\n\n# WIP\n", "", ":", ["3 wip"]),
        ("feat: a\n\n# WIP\n", "commit.cleanup=strip", ":", []),
        (f"feat: a\n\n# WIP\n# {SCISSORS}\n", "commit.cleanup=scissors", "vi", ["3 wip"]),
        ("feat: a\n\n; WIP\n# WIP\n", "core.commentChar=;", "vi", ["4 wip"]),
        ("feat: a\n\n# WIP\n; WIP\n", "core.commentChar=auto", "vi", ["3 wip"]),
        ("\n# nothing but comments\n", "", "vi", []),
        ("Merge branch 'WIP'\n", "", "vi", []),
        ("squash! Add a\n\nWIP\n", "", "vi", ["3 wip"]),
    ],
)
def test_a_message_is_read_as_git_will_keep_it(repo, tmp_path, message, config, editor, expected):
    repo.write({"recall.toml": rule_file(shape=SHAPE, wip=WIP, dist=DIST), "dist/a": ""})
    if config:
        repo.git("config", *config.split("="))
    (file := tmp_path / "message").write_bytes(message.encode())

    assert repo.found("--message", file, GIT_EDITOR=editor) == [f"{file}:{each}" for each in expected]


def test_a_folders_rule_holds_for_the_messages_of_commits_that_change_it(repo, tmp_path):
    repo.start(rule={"guards": [WIP], "folder": "web"})
    (file := tmp_path / "message").write_text("WIP")
    repo.stage({"api/a": ""})
    assert repo.found("--message", file) == []
    repo.commit({}, "WIP")
    repo.stage({"web/a": ""})
    assert repo.found("--message", file) == [f"{file}:1 rule"]
    inside = repo.commit({}, "WIP")
    assert repo.found("--since", "HEAD~2") == [f"{inside}:1 rule"]


def test_names_and_words_stay_text_in_every_format(repo):
    words, name = "100% sure\n::stop-commands::x \x1b[2J\u202e", "a,b:\n::error::\x1b%.py"
    repo.start(rule={"text": words, "guards": [PRINT]})
    repo.write({name: "print(1)\n"})

    [violation] = repo.json()["violations"]
    [annotation, _], [line, _] = (
        repo.run("--format", each, exits=1).stdout.splitlines() for each in ("github", "summary")
    )

    assert (violation["path"], violation["text"]) == (name, words)
    assert annotation.startswith("::error file=a%2Cb%3A%0A%3A%3Aerror%3A%3A\\x1b%25.py,line=1,title=rule::")
    assert "100%25 sure" in annotation
    assert annotation.isprintable()
    assert line.isprintable()


@pytest.mark.parametrize("home", ["missing", "unwritable", "misconfigured"])
def test_the_command_needs_no_home_and_leaves_the_repository_alone(sandbox, home):
    Checkout(sandbox.project, {}).write({"recall.toml": rule_file(rule="Never edit dist/"), "dist/a": ""})
    (sandbox.root / "file").touch()  # no folder can be made under it, even by root
    if home == "misconfigured":
        sandbox.home.mkdir()
        (sandbox.home / "config.toml").write_text("llm = [")
    folder = {"missing": sandbox.root / "nowhere", "unwritable": sandbox.root / "file/home"}.get(home)
    before = sandbox.files()

    done = sandbox.recall("check", exits=1, env={"HOME": str(folder or sandbox.user)})

    assert (done.stdout.startswith("dist/a: [rule]"), done.stderr) == (True, "")
    assert sandbox.files() == before
    assert not list(sandbox.root.rglob("recall.db"))


def test_a_git_hook_sees_what_git_is_about_to_commit(repo, tmp_path):
    """`git commit -a` and `git commit PATH` each make an index of their own, and name it to the hook."""
    repo.start({"a.py": "", "b.py": ""}, rule=PRINT)
    repo.stage({"b.py": "print(2)\n"})
    repo.write({"a.py": "print(1)\n"})
    (hook := repo.path / ".git/hooks/pre-commit").parent.mkdir()
    hook.write_text(f'#!/bin/sh\ncp "$GIT_INDEX_FILE" "{tmp_path}/index"\nexit 1\n')
    hook.chmod(0o755)
    for arguments, expected in {"-a": ["a.py", "b.py"], "a.py": ["a.py"], "-q": ["b.py"]}.items():
        repo.git("commit", "-m", "x", arguments, check=False)
        found = repo.found("--staged", GIT_INDEX_FILE=str(tmp_path / "index"))
        assert found == [f"{name}:1 rule" for name in expected]


def words_from(*pieces, most):
    return st.lists(st.sampled_from(pieces), min_size=1, max_size=most).map("".join)


@settings(max_examples=200)
@given(
    words_from(*"aiIİéÉk(.'\"’*^ ", "\\*", most=4).filter(str.strip),
    words_from(*" \t\u00a0", most=2),
    words_from(*"ab_(\n", most=2),
    st.sampled_from([str, str.upper, str.lower, lambda each: each.replace("'", "’")]),
    st.booleans(),
)
def test_the_sieve_keeps_every_file_that_a_pattern_matches(pattern, space, around, varied, ignore_case):
    guard = Guard(kind="content", patterns=(pattern,), ignore_case=ignore_case)
    file = ChangedFile("a.py", "create", ())
    file.after = f"{around} {varied(pattern).replace(' ', space).replace('(', f'{space}(')} {around}"

    if text.is_in(pattern, text.examined(file.after), ignore_case):
        assert Sieve([file], [guard]).files_for(guard) == [file]


@settings(max_examples=200)
@given(words_from("a", "b", ".", "./", "/", "*", "**", "\\", most=5), words_from("a", "b", ".a", "/", most=5))
def test_the_sieve_keeps_every_file_that_a_glob_covers(glob, path):
    guard, file = Guard(kind="path", paths=(glob,)), ChangedFile(path, "create", ())

    if covers(glob, path):
        assert Sieve([file], [guard]).files_for(guard) == [file]
