"""Asking git something that it may have no answer to."""

from recall_core import RecallError, run_git


def ask_git(worktree: str, *arguments: str, seconds: float = 60) -> str | None:
    """Return git's output, or None where git says no, as it does before the first commit."""
    try:
        return run_git(worktree, *arguments, seconds=seconds).decode(errors="replace")
    except RecallError:
        return None
