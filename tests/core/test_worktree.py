"""Reading a checkout's state, with the real git."""

import os
import random
import shutil

import psutil
import pytest

from recall_core.base.git import started_git
from recall_core.features.guards.checkout import worktree

NAMES = ("a", "b c", "é", "d/e", "d/f", "a/inner", "out.log", "build/g")
GIT_STEPS = ("add -A", "add -N .", "rm -q -r -f --cached --ignore-unmatch d", "commit -q --allow-empty -m x")


def remove(path):
    if path.is_dir():
        shutil.rmtree(path)
    elif path.exists():
        path.unlink()


@pytest.mark.parametrize("seed", range(3))
def test_the_state_has_the_files_that_one_git_status_lists(sandbox, seed):
    rng, root = random.Random(seed), sandbox.project
    (root / ".gitignore").write_text("*.log\nbuild/\n")
    sandbox.git("add", "-A")
    for step in range(15):
        path = root / rng.choice(NAMES)
        remove(path)
        if rng.random() < 0.8:
            if path.parent.is_file():
                path.parent.unlink()
            path.parent.mkdir(exist_ok=True)
            path.write_text("x" * step)
        if rng.random() < 0.5:
            sandbox.git(*rng.choice(GIT_STEPS).split())
        listed = sandbox.git("status", "--porcelain", "-z", "--no-renames", "-uall").split("\0")[:-1]

        tree = worktree.look_at(str(root))

        assert set(tree.marks) == {line[3:] for line in listed}
        assert set(tree.new) == {line[3:] for line in listed if line.startswith(("??", "A", " A"))}


def test_another_checkout_inside_is_left_out(sandbox):
    sandbox.git("init", "-q", "inner")
    (sandbox.project / "inner/a").write_text("a")

    assert worktree.look_at(str(sandbox.project)).marks == {}


def test_a_git_that_is_not_waited_for_is_ended(tmp_path, monkeypatch):
    (tmp_path / "git").write_text(f"#!/bin/sh\nexec {shutil.which('sleep')} 60\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    before = set(psutil.Process().children())

    with started_git(str(tmp_path), "ls-files"):
        [git] = set(psutil.Process().children()) - before

    assert not git.is_running()
