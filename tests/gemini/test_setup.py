import json

import pytest

from recall_core import JsonEdit
from recall_gemini import configuration
from support.sandbox import BIN

COMMENTED = """// mine
{
  "hooks": {
    // none yet
  },
  "ui": {"theme": "a//b"} /* dark */ // really
}
"""


def test_comments_survive_setup_connect_repair_and_uninstall(sandbox):
    file = configuration.settings_in(sandbox.project / ".gemini")
    file.parent.mkdir()
    file.write_text(COMMENTED)

    plan = sandbox.json("connect", "gemini", "--yes")
    file.write_text(file.read_text().replace(str(BIN), "/lost/bin"))
    sandbox.recall("repair", "--auto")

    assert "/mcpServers/recall-context" in json.dumps(plan["files"])
    assert "/lost" not in file.read_text()
    assert all(comment in file.read_text() for comment in ("// mine", "// none yet", "/* dark */ // really"))
    [group] = JsonEdit.read(file)["hooks"]["BeforeTool"]
    assert (group["hooks"][0]["name"], group["hooks"][0]["timeout"]) == ("recall", 5000)
    sandbox.recall("gemini", "uninstall")
    assert file.read_text() == COMMENTED


def test_setup_and_doctor_tell_of_trust_subfolders_and_hooks_that_are_off(sandbox):
    said = " ".join(sandbox.recall("gemini", "setup").stdout.split())
    assert ("trust the folder" in said, "top folder" in said) == (True, True)
    (sandbox.project / "web").mkdir()
    (sandbox.user / ".gemini").mkdir()
    (sandbox.user / ".gemini/settings.json").write_text('{"hooksConfig": {"disabled": ["recall"]}}')

    checks = sandbox.json("gemini", "doctor", cwd=sandbox.project / "web", exits=1)

    assert {check["subject"]: check["status"] for check in checks if check["status"] != "ok"} == {
        "gemini events": "fault",
        "gemini folder": "warning",
        "gemini here": "warning",
    }
    assert "trust the folder" in json.dumps(checks)


@pytest.mark.parametrize(
    ("value", "names"), [('"A.md"', ["A.md"]), ('["A.md", 7, " "] // c\n', ["A.md"]), ("7", []), ("{", [])]
)
def test_the_names_of_rule_files_are_read_from_the_settings(tmp_path, value, names):
    (tmp_path / ".gemini").mkdir()
    (tmp_path / ".gemini/settings.json").write_text(f'{{"context": {{"fileName": {value}}}}}')

    assert configuration.context_file_names("/work/app", {"HOME": str(tmp_path)}) == names


def test_no_two_skills_that_it_loads_have_one_name(sandbox):
    for words in (["gemini", "setup"], ["gemini", "setup", "--global"], ["codex", "setup"]):
        sandbox.recall(*words)

    names = [path.read_text().splitlines()[1] for path in sandbox.root.rglob("SKILL.md")]

    assert sorted(names) == [f"name: recall-memory{end}" for end in ("", "-project", "-user")]
