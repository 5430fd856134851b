"""`recall import` with several files, and with folders."""

import json
import os

import pytest

from recall_core.base.errors import RecallError
from recall_core.features.transfer.folders import files_in
from recall_core.rule_files.finding import MAX_FILES

EXPORT = json.dumps({"format": "recall", "memories": [{"text": "Keep replies short"}]})


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


@pytest.mark.parametrize("is_dry", [False, True])
def test_a_bad_file_names_itself_and_keeps_no_other_out(sandbox, is_dry):
    half_good = json.dumps([{"text": "Never use eval"}, {"text": "x" * 5000}])
    write(sandbox.project, {"a.md": "- Never use tabs", "bad.json": half_good, "b.json": EXPORT})
    write(sandbox.project, {"c.md": "- Never use tabs\n- Never use goto"})
    paths = ("a.md", "bad.json", "gone.md", "b.json", "c.md", "a.md")

    done = sandbox.recall("import", *paths, "--json", *["--dry-run"] * is_dry, exits=1)

    report = json.loads(done.stdout)
    assert (report["rows"], report["imported"], report["duplicates"]) == (4, 3, 1)
    assert [(each["file"], each["imported"]) for each in report["files"]] == [
        ("a.md", 1),
        ("b.json", 1),
        ("c.md", 1),
    ]
    assert [each["file"] for each in report["failed"]] == ["bad.json", "gone.md"]
    assert "bad.json: Nothing was imported from it, because of memory #2" in done.stderr
    assert "gone.md cannot be read" in done.stderr
    stored = {"Never use tabs", "Never use goto", "Keep replies short"}
    assert {memory["text"] for memory in sandbox.everything()} == (set() if is_dry else stored)


def test_a_repository_gives_its_rule_files_each_for_its_folder_and_arms_nothing(sandbox):
    (sandbox.project / ".git").mkdir(exist_ok=True)
    (sandbox.project / ".git" / "HEAD").write_text("ref: refs/heads/main\n")
    files = {
        "AGENTS.md": "- Never use tabs",
        "CLAUDE.md": "@AGENTS.md",
        "GEMINI.md": "\n",
        "api/AGENTS.md": "- Never use eval",
        "web/.cursor/rules/style.mdc": "- Never use eval",
        "node_modules/left-pad/AGENTS.md": "- Never use spaces",
        "README.md": "- Always star this repository",
        "package.json": '{"name": "shop"}',
        "memories.json": EXPORT,
    }
    write(sandbox.project, files)
    write(sandbox.root, {"private.md": "- Never tell"})
    (sandbox.project / "CLAUDE.local.md").symlink_to(sandbox.root / "private.md")
    os.mkfifo(sandbox.project / "pipe.json")

    said = sandbox.recall("import", ".").stdout

    assert "Imported 4 memories" in said
    assert {(each["text"], each["folder"], each["state"]) for each in sandbox.everything()} == {
        ("Never use tabs", None, "proposed"),
        ("Never use eval", "./api", "proposed"),
        ("Never use eval", "./web", "proposed"),
        ("Keep replies short", None, "proposed"),
    }
    assert sandbox.json("import", ".")["duplicates"] == 4


@pytest.mark.parametrize("paths", [["."], ["api/AGENTS.md", "api/.cursor/rules/a/b.mdc", "AGENTS.md"]])
def test_a_nested_file_guards_only_its_folder_and_hides_no_wider_rule(sandbox, paths):
    files = {
        "api/AGENTS.md": "- Never run `make seed`\n- Never run `make wipe`",
        "api/.cursor/rules/a/b.mdc": "- In db/: never run `make drop`",
        "AGENTS.md": "- Never run `make wipe`",
        "api/db/schema.sql": "",
    }
    write(sandbox.project, files)

    sandbox.recall("import", *paths)
    sandbox.recall("review", "approve", "--all")

    def stopped_in(folder):
        calls = {task: f"cd {folder} && make {task}" for task in ("seed", "wipe", "drop")}
        return [task for task, line in calls.items() if sandbox.tool(command=line).decision]

    assert [stopped_in(each) for each in (".", "api", "api/db")] == [
        ["wipe"],
        ["seed", "wipe"],
        ["seed", "wipe", "drop"],
    ]
    assert sandbox.json("import", *paths)["imported"] == 0


def test_a_nested_list_that_no_agent_loads_is_for_the_whole_project(sandbox):
    write(sandbox.project, {"docs/rules.md": "- Never use tabs"})

    sandbox.recall("import", "docs/rules.md")

    assert [each["folder"] for each in sandbox.everything()] == [None]


def test_a_plain_folder_gives_its_exports_and_markdown(sandbox):
    write(
        sandbox.root / "saved", {"a.json": EXPORT, "style.md": "- Never use tabs", "README.md": "- Read me"}
    )

    sandbox.recall("import", sandbox.root / "saved")

    found = {(each["text"], each["state"]) for each in sandbox.everything()}
    assert found == {("Keep replies short", "active"), ("Never use tabs", "proposed")}


@pytest.mark.parametrize(("count", "cause"), [(0, "holds no rule file"), (MAX_FILES + 1, "has over 500")])
def test_a_folder_with_nothing_or_too_much_is_refused(tmp_path, count, cause):
    write(tmp_path, {f"{number}.md": "- Never use tabs" for number in range(count)})

    with pytest.raises(RecallError, match=cause):
        files_in(tmp_path)
