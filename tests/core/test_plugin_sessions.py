"""What an outside plugin needs to keep past sessions: two answers, a part of the skill and a setting."""

import pytest

from recall_core import Inspector, RecallError

DIARY = """
@hookimpl(tryfirst=True)
def find_sessions(query, filters, project, limit):
    found = [{"id": "day-one", "title": f"{project.name} {filters} {limit}"}] if "sqlite" in query else []
    return {"sessions": found, "note": "", "command": f"recall diary {query}"}

@hookimpl(tryfirst=True)
def show_session(session, around):
    return {"id": session, "around": around} if session == "day-one" else None
"""


def test_a_search_that_finds_no_memory_points_to_a_plugins_sessions(sandbox):
    sandbox.install_plugin("diary", DIARY)
    sandbox.remember("use sqlite in tests")

    assert "`recall diary why sqlite`" in sandbox.recall("search", "why sqlite", "--type", "devops").stdout
    assert "diary" not in sandbox.recall("search", "sqlite").stdout
    assert "diary" not in sandbox.recall("search", "postgres").stdout
    assert sandbox.json("search", "sqlite", "--type", "devops") == []


def test_a_plugin_that_fails_to_find_sessions_does_not_fail_the_search(sandbox):
    sandbox.install_plugin("diary", "@hookimpl(tryfirst=True)\ndef find_sessions(): return {'sessions': [1]}")

    assert sandbox.recall("search", "sqlite").stdout.startswith("Nothing matches.")


def test_a_front_end_gets_a_plugins_sessions(sandbox, monkeypatch):
    sandbox.install_plugin("diary", DIARY)
    monkeypatch.syspath_prepend(sandbox.root / "site")
    recall = sandbox.open(RECALL_DISABLE_PLUGINS="history")
    inspector = Inspector(recall)

    found = inspector.sessions(recall.project(sandbox.project), "sqlite", {"agent": "pi"}, limit=3)

    assert found["sessions"] == [{"id": "day-one", "title": "app {'agent': 'pi'} 3"}]
    assert inspector.session("day-one", around=4) == {"id": "day-one", "around": 4}
    with pytest.raises(RecallError, match="no such session"):
        inspector.session("day-two")
    assert inspector.has_sessions()
    assert not Inspector(sandbox.open(RECALL_DISABLE_PLUGINS="history,diary")).has_sessions()


def test_a_plugin_adds_to_the_skill_with_each_hosts_names_for_its_tools(sandbox):
    section = "## Diary\\n\\nCall `{prefix}open_diary`."
    sandbox.install_plugin("diary", f"@hookimpl\ndef register_skill_section(): return '{section}'")

    for host in ("claude-code", "codex", "pi"):
        sandbox.recall(host, "setup")

    skills = [path.read_text() for path in sandbox.root.rglob("recall-memory/SKILL.md")]
    calls = sorted(skill.partition("\n\n## Diary\n\n")[2].partition("\n")[0] for skill in skills)
    assert calls == ["Call `open_diary`.", "Call `open_diary`.", "Call `recall_open_diary`."]


def test_no_variable_changes_a_setting_that_is_for_the_file_only(sandbox):
    setting = "Setting(name='diary_open', default=False, help='Open.', file_only=True)"
    sandbox.install_plugin("diary", f"@hookimpl\ndef register_settings(): return [{setting}]")

    assert sandbox.json("config", "get", "diary_open", env={"RECALL_DIARY_OPEN": "1"}) is False
    sandbox.recall("config", "set", "diary_open", "true")
    assert sandbox.json("config", "get", "diary_open", env={"RECALL_DIARY_OPEN": "0"}) is True
