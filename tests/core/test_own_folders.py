"""A call's own folder, its deletions and its moves are read as `cd`, `rm` and `mv` are."""

import pytest

from recall_core import BeforeTool, FileAccess, Outcome, ToolCall, files_in_patch
from recall_core.features.guards.backtesting.calls import Calls
from recall_core.features.guards.other_projects import parts_elsewhere
from recall_core.journal.abridge import shell_line
from support.actions import ROOT, action_of, shell
from support.models import Session


def in_folder(folder, command="rm 1.sql"):
    return ToolCall(kind="shell", name="shell", command=command, folder=folder)


@pytest.mark.parametrize(
    ("folder", "cd"),
    [
        ("db", "cd db && "),
        ("./db/", "cd db && "),
        (f"{ROOT}/db", "cd db && "),
        ("it's $x; a", """cd 'it'"'"'s $x; a' && """),
        ("../other", "cd /home/dev/other && "),
        ("~/my db", "cd ~/'my db' && "),
        ("~", "cd ~ && "),
        (".", ""),
        (ROOT, ""),
        ("", ""),
    ],
)
def test_a_folder_is_a_cd(folder, cd):
    line = shell_line(BeforeTool(session="one", cwd=ROOT, call=in_folder(folder)))

    assert line == f"{cd}rm 1.sql"
    assert action_of(in_folder(folder)).touches == shell(line).touches


def test_another_project_sees_a_relative_folder_once(sandbox):
    other = sandbox.repository("other")

    [part] = parts_elsewhere(action_of(in_folder("../other/db"), sandbox.project))

    assert (part.folder, [touch.relative for touch in part.touches]) == (str(other / "db"), ["db/1.sql"])


@pytest.mark.parametrize(
    ("patch", "line"),
    [
        ("*** Delete File: a.sql", "rm a.sql"),
        ("*** Add File: new.sql", "touch new.sql"),
        ("*** Update File: a.sql\n*** Move to: new.sql", "mv a.sql new.sql"),
        ("*** Update File: a.sql\n*** Move to: new.sql\n-x\n+y", "mv a.sql new.sql"),
        ("*** Update File: a.sql\n*** Move to: b.sql", "mv a.sql b.sql"),
    ],
)
def test_a_patch_deletes_and_moves_as_the_shell_does(tmp_path, patch, line):
    for name in ("a.sql", "b.sql"):
        (tmp_path / name).write_text("x\n")
    call = ToolCall(kind="edit", name="apply_patch", files=files_in_patch(patch, str(tmp_path)))

    touches = [touch.replace(added="", removed="") for touch in action_of(call, tmp_path).touches]

    assert touches == shell(line, tmp_path).touches


def test_a_tool_that_writes_may_delete_too():
    call = ToolCall(kind="write", name="files", files=(FileAccess(path="a.sql", is_deleted=True),))

    assert action_of(call).touches == shell("rm a.sql").touches


def test_a_command_that_works_in_another_folder_is_a_lesson_and_a_backtest_goes_there_once(sandbox):
    session = Session(sandbox, RECALL_LLM="off")
    error = 'npm error Missing script: "test"'

    session.record(Outcome, call=in_folder("", "npm test"), status="failed", output=error, exit_code=1)
    session.record(Outcome, call=in_folder("web", "npm test"), status="ok", exit_code=0)
    session.record(BeforeTool, call=in_folder("db"))

    with session.recall.read() as store:
        assert [row["fix"] for row in store.query("SELECT fix FROM lessons")] == ["cd web && npm test"]
    [(_, action)] = Calls(session.recall, session.project).every
    assert [touch.relative for touch in action.touches] == ["db/1.sql"]
