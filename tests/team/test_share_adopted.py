"""`recall share --adopted`: one person's model calls serve everyone."""

import shlex
import shutil
import sys
from pathlib import Path

import pytest

from recall_team.entries import parse
from support import guard_writer, team
from support.sandbox import Sandbox

NPM, TOOL = "Use pnpm, not npm.", "Leave production runs of tool1 to the release job."
AGENTS = f"# Rules\n\n- {NPM}\n- {TOOL}\n"
CALLS = ["npm i", "tool1 --prod"]


def with_model(box):
    (box.root / "questions").touch()
    command = shlex.join([sys.executable, guard_writer.__file__, str(box.root)])
    box.env |= {"RECALL_LLM": "command", "RECALL_LLM_COMMAND": command}
    return box


def entries_of(box):
    return {each.text: each for each in parse((box.project / "recall.toml").read_bytes())}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """Someone has adopted AGENTS.md with a model, and shared it. Tests only read this."""
    box = with_model(Sandbox(tmp_path_factory.mktemp("sharer")))
    (box.project / "AGENTS.md").write_text(AGENTS)
    (box.project / "CLAUDE.local.md").write_text("- Never run `make wipe`.\n")
    box.recall("adopt", "--yes")
    assert "CLAUDE.local.md is left out" in box.recall("share", "--adopted").stderr
    box.env["RECALL_LLM"] = "off"
    return box


@pytest.fixture
def teammate(sandbox, shared):
    for name in ("AGENTS.md", "recall.toml"):
        shutil.copy(shared.project / name, sandbox.project)
    sandbox.env["RECALL_LLM"] = "off"
    sandbox.recall("trust", "--yes")
    return sandbox


def test_guards_go_in_with_their_file_and_examples(shared):
    found = entries_of(shared)

    assert {text: each.source for text, each in found.items()} == {NPM: "AGENTS.md", TOOL: "AGENTS.md"}
    assert found[TOOL].guards[0]["examples"]["must_pass"][0] == "tool1 status"
    assert len(shared.json("share", "--adopted")["unchanged"]) == 2


def test_the_sharer_is_told_and_stopped_once(shared):
    assert team.agent(shared).starts().context.count(TOOL) == 1  # Claude Code loads CLAUDE.local.md instead
    assert TOOL not in team.agent(shared, "codex").starts().context
    assert team.agent(shared).tries("tool1 --prod").stop.count(f'- "{TOOL}') == 1


def test_a_teammate_has_the_guards_and_adopts_without_a_model_call(teammate):
    assert team.stopped(teammate, *CALLS, "tool1 status") == CALLS

    report = with_model(teammate).json("adopt", "--yes")
    teammate.recall("flush")

    assert (report["own_already"], (teammate.root / "questions").read_text()) == (2, "")
    assert team.agent(teammate).tries("npm i").stop.count(f'- "{NPM}') == 1
    assert teammate.json("share", "--adopted")["removed"] == []


def test_a_host_is_told_only_the_lines_that_it_does_not_load(teammate):
    session = team.agent(teammate, "codex")
    heard = [session.starts(), session.hears("add a package with pnpm or npm"), session.tries("tool1 status")]
    assert [each.context for each in heard] == ["", "", ""]

    (teammate.project / "CLAUDE.md").write_text(f"- {NPM}\n")
    briefing = team.agent(teammate).starts().context

    assert (briefing.count(NPM), briefing.count(TOOL)) == (0, 1)


def test_an_entry_lapses_with_its_line_and_the_next_share_drops_it(teammate):
    file = teammate.project / "AGENTS.md"
    file.write_text(AGENTS.replace(NPM, "Use npm, not pnpm."))

    assert "no longer has 1 of the lines" in team.agent(teammate).starts().notice
    assert team.agent(teammate).starts().notice == ""
    assert team.stopped(teammate, *CALLS) == ["tool1 --prod"]
    assert sorted(each["state"] for each in teammate.json("trust", "--status")) == ["lapsed", "trusted"]
    assert "AGENTS.md no longer has this rule" in teammate.recall("check", "--format", "json").stdout
    file.write_text(AGENTS.replace("- ", "* "))
    assert team.stopped(teammate, *CALLS) == CALLS

    file.write_text(AGENTS.replace(NPM, "Use npm, not pnpm."))
    teammate.recall("adopt", "--yes")
    teammate.recall("share", "--adopted")

    assert set(entries_of(teammate)) == {"Use npm, not pnpm.", TOOL}
    assert team.stopped(teammate, "npm i", "pnpm i") == ["pnpm i"]


def test_a_cached_reading_follows_the_rule_file(teammate, monkeypatch):
    monkeypatch.setattr("recall_team.readings.SETTLING_SECONDS", 0)
    assert team.stopped(teammate, *CALLS) == CALLS

    (teammate.project / "AGENTS.md").unlink()

    assert team.stopped(teammate, *CALLS) == []


def test_nested_and_imported_files_keep_their_scope_and_held_guards_stay_out(sandbox):
    files = {
        "web/AGENTS.md": f"- {NPM}\n",
        ".cursor/rules/ts.mdc": "---\nglobs: *.ts\n---\n@../../docs/ts.md\n",
        "docs/ts.md": "- No console.log.\n",
        "AGENTS.md": "- Never run `npm ci`.\n",
        ".github/workflows/ci.yml": "on: pull_request\njobs:\n  a:\n    steps:\n      - run: npm ci\n",
    }
    for name, text in files.items():
        (path := Path(sandbox.project, name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    sandbox.git("add", ".")
    sandbox.git("commit", "-qm", "Add rules")
    sandbox.env["RECALL_LLM"] = "off"
    assert "Run `recall adopt` first" in sandbox.error("share", "--adopted")
    assert len(sandbox.json("adopt", "--yes")["warns"]) == 1

    assert "AGENTS.md:1 is left out" in sandbox.recall("share", "--adopted").stderr

    found = {each.source: each.folder for each in entries_of(sandbox).values()}
    assert found == {"web/AGENTS.md": "./web", "docs/ts.md": None}
    assert {each["state"] for each in sandbox.json("trust", "--status")} == {"trusted"}
