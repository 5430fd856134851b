import json
import os

import pytest

from recall_core.features.transfer.document import Row
from support.sandbox import Sandbox

ROWS = [{"text": "Größe prüfen", "type": "project-knowledge"}, {"text": "use pnpm"}]
CLEAN = json.dumps({"format": "recall", "version": 1, "memories": ROWS}, indent=2, ensure_ascii=False)


def test_the_round_trip_is_lossless(sandbox, tmp_path):
    other = sandbox.repository("other", "git@git.example.test:team/other.git")
    sandbox.prompt("No, use uv instead of pip.")
    sandbox.recall("flush")
    sandbox.remember("old", key="slot", metadata={"tags": ["a", 1]}, subject="s", predicate="p", object="o")
    sandbox.remember("new", key="slot", override=True)
    sandbox.remember("failed", type="failure", fix="retry", origin="observed", cwd=other)
    sandbox.remember("for all", origin="agent", universal=True)
    approved = sandbox.remember("fact", origin="repo", source="Makefile", source_hash="ab" * 32).memory
    sandbox.recall("review", "approve", approved.id)
    sandbox.recall("edit", approved.id, "new")
    sandbox.recall("delete", sandbox.remember("gone").memory.id)
    sandbox.recall("checkpoint", "save", "--completed", "a", "--remaining", "b")
    sandbox.recall("pause", cwd=other)
    sandbox.recall("export", tmp_path / "all.json", "--global")
    second = Sandbox(tmp_path / "second")

    second.recall("import", tmp_path / "all.json")

    exported = json.loads((tmp_path / "all.json").read_text())
    assert len(exported["memories"]) == 7
    assert second.json("export", "--global") == exported
    assert second.json("import", tmp_path / "all.json") == {
        "rows": 7,
        "imported": 0,
        "proposed": 0,
        "checkpoints": 0,
        "updated": 0,
        "duplicates": 7,
        "left_out": [],
    }
    assert second.texts(cwd=sandbox.project) == sandbox.texts()
    assert second.texts(cwd=second.repository("clone", "https://git.example.test/team/other")) == ["failed"]


def test_a_later_export_brings_edits_and_deletions_and_an_earlier_one_undoes_nothing(sandbox, tmp_path):
    edited, deleted = (sandbox.remember(text).memory for text in ("use npm", "old habit"))
    sandbox.recall("export", tmp_path / "earlier.json")
    sandbox.recall("edit", edited.id, "use pnpm")
    sandbox.recall("delete", deleted.id)
    sandbox.recall("export", tmp_path / "later.json")
    second = Sandbox(tmp_path / "second")

    for name in ("earlier", "later", "earlier"):
        second.recall("import", tmp_path / f"{name}.json")

    assert second.everything() == sandbox.everything()


def test_an_exported_rule_guards_a_clone_in_another_home(sandbox, tmp_path):
    sandbox.git("remote", "add", "origin", "git@git.example.test:team/app.git")
    sandbox.remember("Never edit files in dist/")
    sandbox.recall("export", tmp_path / "rules.json", "-f", "json")
    second = Sandbox(tmp_path / "second")
    second.recall("import", tmp_path / "rules.json")
    clone = second.repository("elsewhere/clone", "https://git.example.test/team/app")

    assert second.tool(command=f"echo x > {clone}/dist/a.js", cwd=clone).decision == "deny"


@pytest.mark.parametrize(
    "spelling", ["31 Jan 2024", "January 31, 2024", "31.01.2024", "1/31/2024", "2024/01/31", "20240131"]
)
def test_a_date_may_be_spelt_in_any_unambiguous_way(spelling):
    row = Row.model_validate({"text": "x", "Created At": spelling})

    assert row.as_dict()["created_at"] == "2024-01-31T00:00:00.000000Z"


def test_the_report_names_this_clone_and_not_the_exporters_folder(sandbox, tmp_path):
    sandbox.git("remote", "add", "origin", "git@git.example.test:team/app.git")
    entry = {"id": "a1", "root": "/gone/app", "aliases": ["remote:git.example.test/team/app"]}
    document = {"projects": [entry], "memories": [{"text": "use pnpm", "project_id": "a1"}]}
    (tmp_path / "rules.json").write_text(json.dumps(document))

    assert f"1 for {sandbox.project}" in sandbox.recall("import", tmp_path / "rules.json").stdout


def test_an_export_replaces_only_an_earlier_export(sandbox):
    sandbox.recall("config", "set", "review", "all")

    sandbox.recall("export", "mine.json")
    sandbox.recall("export", "mine.json")
    assert "not an export" in sandbox.error("export", sandbox.home / "config.toml")


def test_here_moves_an_export_into_this_project(sandbox):
    sandbox.load([{"text": "mine"}, {"text": "universal", "project": None}])
    sandbox.recall("pause")
    sandbox.recall("export", sandbox.root / "mine.json")
    other = sandbox.repository("other")

    for _ in range(2):
        sandbox.recall("import", sandbox.root / "mine.json", "--here", cwd=other)

    assert sorted(sandbox.texts(cwd=other)) == sorted(sandbox.texts()) == ["mine", "universal"]
    assert not sandbox.json("status", cwd=other)["paused"]


def test_only_exact_duplicates_are_skipped(sandbox):
    sandbox.remember("use pnpm")

    sandbox.load([{"text": "use pnpm"}, {"text": "Use pnpm."}, {"text": "new"}, {"text": "new"}])

    assert sandbox.texts() == ["new", "Use pnpm.", "use pnpm"]


def test_an_import_is_held_to_the_same_trust(sandbox):
    sandbox.load([{"text": "a", "origin": "agent", "project": None}, {"text": "b", "origin": "repo"}])

    assert [memory["state"] for memory in sandbox.everything()] == ["proposed", "proposed"]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        f"\n\n{CLEAN}\n\n".encode("utf-16-le"),
        json.dumps(ROWS).encode(),
        f"```json\n{CLEAN}\n```\n".encode(),
        f"My memories\n\n{CLEAN}".encode(),
        "\r\n\r\n".join(map(json.dumps, ROWS)).encode(),
        CLEAN.replace('"text"', '"Text"').replace("project-knowledge", "Project Knowledge").encode(),
    ],
    ids=[
        "bom",
        "utf-16 crlf",
        "no bom, blank lines",
        "array",
        "fenced",
        "title",
        "json lines",
        "letter case",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(sandbox, content):
    (sandbox.root / "file").write_bytes(content)

    sandbox.recall("import", sandbox.root / "file")

    stored = [(memory["text"], memory["type"]) for memory in sandbox.json("list")]
    assert stored == [("use pnpm", "preference"), ("Größe prüfen", "project-knowledge")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (CLEAN[40:].encode(), "not valid JSON"),
        (b"Export\n" + CLEAN[:-9].encode(), "not valid JSON"),
        (CLEAN[:-9].encode(), "line 1"),
        (CLEAN.encode("latin-1"), "not UTF-8 or UTF-16 (line 6)"),
        (b"[" * 100_000, "nested too deeply"),
        (b'{"format": "other", "memories": []}', "format"),
        (b'{"format": "recall", "version": 2, "memories": []}', "newer Recall"),
        (b'[{"text": "fine"}, {"type": "devops"}]', "memories #2 text"),
        (b'[{"text": "fine"}, {"text": "x", "type": "odd"}]', "memories #2 type"),
        (b'[{"text": "fine"}, {"text": "x", "created_at": "01/02/2024"}]', "memories #2 created_at"),
        (b'[{"text": "fine"}, {"text": "x", "project": "~nobody-here/shop"}]', "absolute path"),
        (b'[{"text": "fine"}, {"text": "%s"}]' % (b"x" * 4001), "memory #2. The text has 4,001"),
        (b"SQLite format 3\0" + b"x" * 200, "backup"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_names_the_cause_and_imports_nothing(sandbox, content, cause):
    (sandbox.root / "file").write_bytes(content)

    assert cause in sandbox.error("import", sandbox.root / "file")
    assert sandbox.texts("--global", "--state", "any") == []


def test_a_file_past_the_limit_is_refused_unread(sandbox):
    file = sandbox.root / "file"
    file.touch()
    os.truncate(file, 513 << 20)

    assert "512 MiB" in sandbox.error("import", file)
    assert "cannot be read" in sandbox.error("import", sandbox.root / "missing")
