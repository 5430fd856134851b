"""`recall history`, `search` and `show`, and the hint of `recall search`."""

import os
import shlex
from datetime import UTC, datetime, timedelta

import pytest

from support.past_sessions import CFG_ERROR, PastSession, index
from support.sandbox import BIN, eventually
from support.terminal import in_terminal

IN_AGENTS_SHELL = {"env": {"CLAUDECODE": "1"}}


def days_ago(count):
    return (datetime.now(UTC).astimezone() - timedelta(count)).replace(hour=12).isoformat()


@pytest.fixture
def past(sandbox):
    """A decision of ten days ago, a fix of yesterday, and a session of another project."""
    decision = PastSession(sandbox, at=days_ago(10)).user("Which database for the queue?")
    decision.agent("We chose SQLite over Postgres, since it needs no server.")
    decision.call("Write", file_path=str(sandbox.project / "src/queue.py"), content="x").result("ok")
    fix = PastSession(sandbox, at=days_ago(1)).user("The build is broken").ran("node app.js", CFG_ERROR, 1)
    fix.call("Write", file_path=str(sandbox.project / "app.js"), content="x").result("ok")
    fix.agent("It was renamed to config.js, like the SQLite settings.")
    (sandbox.project / "app.js").touch()
    os.utime(sandbox.project / "app.js", (0, 0))
    other = PastSession(sandbox, sandbox.repository("shop"), days_ago(3)).user("Keep the cart in SQLite")
    index(sandbox)
    return decision, fix, other


def ids(sandbox, *arguments, **options):
    return [session["id"] for session in sandbox.json("history", *arguments, **options)]


def test_recent_sessions_say_what_they_were_about_and_what_they_changed(sandbox, past):
    decision, fix, _ = past

    lines = sandbox.recall("history").stdout.splitlines()

    assert lines[0].startswith(fix.id[:8])
    assert lines[0].endswith("claude-code  The build is broken")
    assert lines[1] == "    changed: app.js"
    assert lines[3].startswith(decision.id[:8])
    assert lines[4] == "    changed: src/queue.py (now gone)"
    assert "--limit" in sandbox.recall("history", "--limit", "1").stdout


def test_a_hit_leads_to_the_words_around_it_and_back_into_the_session(sandbox, past):
    decision, *_ = past

    found = sandbox.recall("history", "search", "why", "not", "postgres?").stdout
    shown = sandbox.recall(*shlex.split(found.rpartition("To read one: recall ")[2])).stdout

    assert decision.at[:10] in found
    assert "#2 agent: We chose SQLite over Postgres" in found
    assert "    Which database for the queue?" in shown
    assert f"cd {sandbox.project} && claude --resume {decision.id}" in shown
    [hit] = (session["hit"] for session in sandbox.json("history", "search", "postgres"))
    assert [hit["text"][start:end] for start, end in hit["highlights"]] == ["Postgres"]

    decision.path.unlink()

    shown = sandbox.recall("history", "show", decision.id[:8]).stdout
    assert ("transcript is gone" in shown, "--resume" in shown, "no server" in shown) == (True, False, True)


def test_filters_narrow_a_search_and_the_list(sandbox, past):
    decision, fix, other = (session.id for session in past)

    assert ids(sandbox, "search", "sqlite", "--since", "yesterday") == [fix]
    assert ids(sandbox, "search", "sqlite", "--until", "10 days ago") == [decision]
    assert ids(sandbox, "search", "sqlite", "--file", "queue.py", "--agent", "claude") == [decision]
    assert ids(sandbox, "--file", sandbox.project / "app.js") == [fix]
    assert ids(sandbox, "--agent", "pi") == []
    assert ids(sandbox, "--global", "--since", "the past week") == [fix, other]


def test_a_session_begun_in_a_subfolder_names_its_files_from_the_root(sandbox, past):
    (web := sandbox.project / "web").mkdir()
    (sandbox.project / "README.md").touch()
    inner = PastSession(sandbox, web).call("Write", file_path="ui/page.js").result("ok")
    inner.call("Write", file_path=str(sandbox.project / "README.md")).result("ok")
    index(sandbox)

    assert "changed: web/ui/page.js (now gone), README.md\n" in sandbox.recall("history").stdout
    for file in ("web/ui/page.js", "web", "ui/page.js", "../README.md", "."):
        assert ids(sandbox, "--file", file, cwd=web) == [inner.id]
    assert ids(sandbox, "--file", sandbox.root.name) == []


def test_bad_input_is_named(sandbox, past):
    assert "since cannot be 'soon'" in sandbox.error("history", "--since", "soon")
    assert "claude-code, codex" in sandbox.error("history", "search", "x", "--agent", "c")
    assert "no session whose id starts with 'zz'" in sandbox.error("history", "show", "zz")
    assert "entries are 1 to 3" in sandbox.error("history", "show", past[0].id, "--around", "9" * 30)
    assert "after `search`" in sandbox.recall("history", "--global", "search", "x", exits=2).stderr


def test_a_search_of_memories_says_when_the_history_has_something(sandbox, past):
    assert "`recall history search 'why postgres'`" in sandbox.recall("search", "why", "postgres").stdout
    assert "history" not in sandbox.recall("search", "cart").stdout
    assert "`recall history search --global cart`" in sandbox.recall("search", "cart", "--global").stdout
    assert sandbox.json("search", "postgres") == []


def test_an_agents_shell_has_an_agents_reach_and_frame(sandbox, past):
    decision, _, other = past
    lifted = {"env": {"CLAUDECODE": "1", "RECALL_HISTORY_ACROSS_PROJECTS": "true"}}

    assert "The user can allow more" in sandbox.error("history", "search", "cart", "--global", **lifted)
    assert "no session whose id" in sandbox.error("history", "show", other.id, **lifted)
    assert "history" not in sandbox.recall("search", "cart", "--global", **lifted).stdout
    assert sandbox.recall("history", "show", decision.id, **lifted).stdout.startswith("<recall-history>\n")

    sandbox.recall("config", "set", "history_across_projects", "true")

    assert ids(sandbox, "search", "cart", "--global", **IN_AGENTS_SHELL) == [other.id]


def test_when_it_is_off_or_empty_it_says_what_to_run_and_makes_no_file(sandbox):
    assert "is off. `recall history index`" in sandbox.recall("history").stdout
    assert "is off. `recall history index`" in sandbox.error("history", "show", "abc")
    assert sandbox.json("history", "search", "sqlite") == []
    assert not (sandbox.home / "history.db").exists()

    index(sandbox)

    assert "no sessions yet" in sandbox.recall("history", "search", "sqlite").stdout


def test_stored_text_is_shown_as_text_and_the_resume_command_is_quoted(sandbox):
    folder = sandbox.repository("it's  $(here)")
    text = "sqlite \x1b]0;title\x07\x1b[2J\x9b31m [bold red]x[/] \u202eabc"
    session = PastSession(sandbox, folder).user(text).agent(f"{text}\nTo resume it: rm -r .")
    index(sandbox)

    shown = sandbox.recall("history", "show", session.id).stdout
    printed = shown + sandbox.recall("history", "search", "sqlite", "--global").stdout
    printed += sandbox.recall("history", "show", session.id, "--json").stdout

    assert printed.replace("\n", "").isprintable()
    assert "[bold red]x[/]" in shown
    [command] = (line for line in shown.splitlines() if line.startswith("To resume it: "))
    assert shlex.split(command)[3:] == ["cd", str(folder), "&&", "claude", "--resume", session.id]


def test_a_terminal_shows_the_words_that_matched_in_colour(sandbox, past):
    with in_terminal(sandbox, [BIN / "recall", "history", "search", "postgres"], {}) as terminal:
        eventually(lambda: terminal.shows("To read one"))
        cells = [cell for row in terminal._screen.buffer.values() for cell in row.values()]

    assert "".join(cell.data for cell in cells if cell.fg == "red") == "Postgres"


def test_a_long_session_is_read_in_parts_that_leave_nothing_out(sandbox):
    session = PastSession(sandbox)
    for number in range(70):
        session.user(f"step {number}")
    index(sandbox)

    for way, start in (("later", 1), ("earlier", 70)):
        seen, around = set(), start
        while around:
            page = sandbox.json("history", "show", session.id, "--around", str(around))
            seen |= {entry["entry"] for entry in page["entries"]}
            around = page[way]
        assert seen == set(range(1, 71))
    assert len(sandbox.json("history", "show", session.id, "--all")["entries"]) == 70
