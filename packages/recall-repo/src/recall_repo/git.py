"""Asking git, in a way that runs nothing that the repository names."""

import os
import subprocess

from recall_core import RecallError

TIMEOUT_SECONDS = 60
_KEPT_VARIABLES = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH")
# A partial clone would fetch what it lacks, through a command that its config may give.
_NO_FETCHING = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}


def run_git(
    worktree: str, *arguments: str, settings: dict[str, str] | None = None, seconds: float = TIMEOUT_SECONDS
) -> bytes:
    """The output of a git command that only reads: no monitor, hook, fetch or write to the index."""
    environ = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name in _KEPT_VARIABLES
    }
    overrides = {"core.fsmonitor": "", "core.hooksPath": os.devnull, **(settings or {})}
    for number, (name, value) in enumerate(overrides.items()):
        environ |= {f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": value}
    environ |= {"GIT_CONFIG_COUNT": str(len(overrides)), "GIT_OPTIONAL_LOCKS": "0", **_NO_FETCHING}
    try:
        done = subprocess.run(
            ["git", "--no-pager", "-C", worktree, f"--work-tree={worktree}", *arguments],
            env=environ,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=seconds,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise RecallError(f"Could not run git {arguments[0]}: {error}") from error
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise RecallError(f"git {arguments[0]} failed in {worktree}: {reason}")
    return done.stdout


def ask_git(worktree: str, *arguments: str, seconds: float = TIMEOUT_SECONDS) -> str | None:
    """None where git says no, as it does before the first commit."""
    try:
        return run_git(worktree, *arguments, seconds=seconds).decode(errors="replace")
    except RecallError:
        return None
