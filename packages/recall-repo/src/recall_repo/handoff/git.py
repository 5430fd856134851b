"""Where a worktree stands in git's history."""

import re

from recall_core import Project
from recall_repo.git import ask_git


def branch(project: Project) -> str | None:
    return _answer(project, "symbolic-ref", "--quiet", "--short", "HEAD")


def commit(project: Project) -> str | None:
    return _answer(project, "rev-parse", "--quiet", "--verify", "HEAD")


def committed_paths(project: Project) -> set[str]:
    return set((_answer(project, "ls-tree", "-r", "-z", "--name-only", "HEAD") or "").split("\0"))


def knows(project: Project, sha: str) -> bool:
    return _is_sha(sha) and _answer(project, "cat-file", "-t", sha) == "commit"


def has_checked_out(project: Project, sha: str) -> bool:
    """Whether it is the current commit or an ancestor."""
    return _is_sha(sha) and _answer(project, "merge-base", "--is-ancestor", sha, "HEAD") is not None


def _is_sha(text: str) -> bool:
    """It may come from a file, and must not pass for an option."""
    return bool(re.fullmatch("[0-9a-f]{40,64}", text))


def _answer(project: Project, *arguments: str) -> str | None:
    """None outside git, and where git says no."""
    answer = ask_git(project.worktree, *arguments) if project.git_dir else None
    return answer and answer.removesuffix("\n")
