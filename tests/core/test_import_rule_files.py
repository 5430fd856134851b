import hashlib
from pathlib import Path

import pytest

from recall_core.rule_files.markdown import items_in
from support.sandbox import Sandbox

SAMPLE = (Path(__file__).parents[1] / "data" / "rule-file.md").read_text()
RULES = [
    "`dist/` is generated. Never edit it by hand, since the next build overwrites whatever is there. "
    "Ask first if you think you must.",
    "Use `pnpm`, not npm",
    "Style: 2-space indentation",
    "Keep `**/*.snap` files small, so that a reviewer can read them",
    "Never commit secrets",
    "Never force-push to main",
    "Don't use `any`",
    "Don't skip the hooks",
    "When editing migrations: Add a down step",
    "When editing migrations: Before a release: run the smoke tests",
]


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        (SAMPLE, RULES),
        (SAMPLE.replace("\n", "\r"), RULES),
        (SAMPLE.replace(" ", "\u00a0"), RULES),
        (
            "My rules\n\nuse pnpm\ntabs over spaces\n\n日本語で書く\n",
            ["use pnpm", "tabs over spaces", "日本語で書く"],
        ),
        ("Never:\npush to main\nsecrets in logs\n", ["Never push to main", "Never: secrets in logs"]),
        ("Rules:\n• use pnpm\n• keep it short", ["use pnpm", "keep it short"]),
        ("# Never\n- edit vendor/", ["Never edit vendor/"]),
        ("# A\n## Niemals\n- Geheimnisse einchecken", ["Niemals: Geheimnisse einchecken"]),
        ("# A\n## Do's and don'ts\n- Use tabs", ["Use tabs"]),
        ("# A\n**Avoid**\n- mocks\n\n**Do**\n- Use fakes", ["Avoid: mocks", "Use fakes"]),
        (
            '---\ninclusion: fileMatch\nfileMatchPattern: "ui/*.tsx"\n---\n- Use hooks',
            ["In ui/*.tsx: Use hooks"],
        ),
    ],
    ids=lambda value: "",
)
def test_an_item_keeps_what_it_needs_to_mean_the_same(text, rules):
    assert [item.text for item in items_in(text) if not item.left_out] == rules


def test_items_become_proposals_once(sandbox):
    file = sandbox.project / "CLAUDE.md"
    file.write_bytes(SAMPLE.replace("\n", "\r\n").encode("utf-16"))

    sandbox.recall("import", file)

    stored = sandbox.json("review", "list")
    assert [memory["text"] for memory in stored] == RULES
    assert {(each["state"], each["origin"], each["source"], each["source_hash"]) for each in stored} == {
        ("proposed", "repo", "CLAUDE.md", hashlib.sha256(file.read_bytes()).hexdigest())
    }
    sandbox.recall("edit", stored[0]["id"], "Leave dist/ alone")
    sandbox.recall("review", "reject", stored[1]["id"])
    again = sandbox.json("import", file)
    assert (again["imported"], again["duplicates"]) == (0, len(RULES))
    assert again["rows"] == len(RULES) + len(again["left_out"])


def test_exported_markdown_keeps_universal_rules_apart_and_says_so(sandbox, tmp_path):
    sandbox.remember("answer me in Dutch", universal=True)
    sandbox.remember("keep commits small")

    done = sandbox.recall("export", tmp_path / "team.md")

    project, personal = (tmp_path / "team.md").read_text().split("## Rules from Recall: personal")
    assert ("commits" in project, "Dutch" in project, "Dutch" in personal) == (True, False, True)
    assert "1 universal rule" in done.stderr


def test_exported_markdown_reads_back_as_the_same_rules(sandbox, tmp_path):
    rows = [
        {"text": "Release:\n1. bump **it**\n\n  - tag <v>\n```\nmake", "type": "devops"},
        {"text": "# is a comment:", "type": "project-knowledge"},
        {"text": "make fails", "type": "failure", "fix": "run\nmake clean"},
        {"text": "[docs](https://example.test)"},
    ]
    sandbox.load([*rows, {"text": "a guess", "origin": "agent"}])
    done = sandbox.recall("export", "--format", "markdown")
    (tmp_path / "AGENTS.md").write_text(f"# Mine\n\n{done.stdout}")
    second = Sandbox(tmp_path / "second")

    second.recall("import", tmp_path / "AGENTS.md")

    assert "1 note" in done.stderr
    assert {(each["text"], each["type"], each["fix"]) for each in second.json("review", "list")} == {
        (row["text"], row.get("type", "preference"), row.get("fix")) for row in rows
    }
    assert "would be lost" in second.error("export", tmp_path / "AGENTS.md")


def test_review_says_whether_a_list_came_from_the_repository(sandbox):
    for folder, text in ((sandbox.project, "Use pnpm"), (sandbox.root, "Use tabs")):
        (folder / "rules.md").write_text(f"- {text}")
        sandbox.recall("import", folder / "rules.md")

    assert {each["text"]: each["doubt"] for each in sandbox.json("list", "--state", "proposed")} == {
        "Use pnpm": "it was read from the repository",
        "Use tabs": "it was read from a file outside the repository",
    }
