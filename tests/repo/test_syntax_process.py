"""The life of the process that runs ast-grep."""

import sys

import psutil
import pytest

from recall_core import FileChange, RecallError
from recall_core.base.errors import Overdue
from recall_core.plugin.alarm import interrupted_after
from recall_repo.syntax import searching
from support.sandbox import eventually


@pytest.fixture
def searchers(monkeypatch):
    """Gives the processes that this test has started and that still run."""
    monkeypatch.setattr(searching, "_searcher", searcher := searching.Searcher())
    before = set(psutil.Process().children())
    yield lambda: {each for each in set(psutil.Process().children()) - before if is_alive(each)}
    searcher.stop()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def gain(pattern, text, language="typescript"):
    [[found]] = searching.gains_in([pattern], [(FileChange(path="a", before=None, after=text), language)])
    return found


def test_one_process_serves_guard_after_guard(searchers):
    assert gain("a($$$)", "a(); b();\u2028b()\n") == 1
    [first] = searchers()

    assert (gain("b($$$)", "a(); b();\u2028b()\n"), gain("a($$$)", "c()")) == (2, 0)
    assert searchers() == {first}


def test_another_starts_after_an_abort(searchers):
    with pytest.raises(RecallError, match="ended with status"):
        gain("a: b", "".join(" " * depth + "a:\n" for depth in range(600)) + "b:", "yaml")

    assert gain("a()", "a()") == 1


def test_the_answer_to_an_interrupted_search_is_not_taken_for_the_next(searchers):
    with pytest.raises(Overdue), interrupted_after(0.05, Overdue("late")):
        gain("a()", "a();\n" * 200_000)

    assert (searchers(), gain("a()", "a()")) == (set(), 1)


def test_one_that_is_too_slow_is_ended(searchers, monkeypatch):
    monkeypatch.setattr(searching, "MAX_SECONDS", 0)

    with pytest.raises(RecallError, match="took over"):
        gain("a()", "a();\n" * 200_000)

    assert searchers() == set()


def test_it_ends_when_it_is_idle(searchers, monkeypatch):
    monkeypatch.setattr(searching, "IDLE_SECONDS", 1)
    gain("a()", "a()")

    eventually(lambda: not searchers())

    assert gain("a()", "a()") == 1


def test_it_ends_with_a_hook_that_exits_abruptly(sandbox):
    script = """
import os, psutil
from recall_repo.syntax import searching
searching.faults_of(["a()"], ["python"])
print(psutil.Process().children()[0].pid, flush=True)
os._exit(0)
"""
    pid = int(sandbox.run([sys.executable, "-c", script]).stdout)

    eventually(lambda: not any(is_alive(each) for each in psutil.process_iter() if each.pid == pid))
