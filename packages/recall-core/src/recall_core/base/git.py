"""Asking git, in a way that runs nothing that the repository names."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Mapping

from recall_core.base.errors import RecallError

_KEPT_VARIABLES = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH")
# A partial clone would fetch what it lacks, through a command that its config may give.
_NO_FETCHING = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
# To see whether a file has changed, these would pipe it through its filter, which is any command.
_COMPARING = ("status", "diff", "diff-index", "diff-files")


def run_git(
    worktree: str,
    *arguments: str,
    settings: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    seconds: float = 60,
) -> bytes:
    """Return the output of a git command that only reads. Raises `RecallError` if it fails or takes longer.

    It runs no monitor, hook, filter or fetch, and does not write the index.
    """
    overrides = {"core.fsmonitor": "", "core.hooksPath": os.devnull, **(settings or {})}
    if arguments[0] in _COMPARING:
        overrides |= _without_filters(worktree, seconds)
    try:
        done = subprocess.run(
            ["git", "--no-pager", "-C", worktree, f"--work-tree={worktree}", *arguments],
            env=_environment(overrides),
            input=stdin,
            capture_output=True,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        raise RecallError(f"git {arguments[0]} took more than {seconds:g} s in {worktree}.") from None
    except OSError as error:
        raise RecallError(f"Could not run git {arguments[0]}: {error}") from error
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise RecallError(f"git {arguments[0]} failed in {worktree}: {reason}")
    return done.stdout


def _environment(settings: Mapping[str, str]) -> dict[str, str]:
    environ = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name in _KEPT_VARIABLES
    }
    for number, (name, value) in enumerate(settings.items()):
        environ |= {f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": value}
    return environ | {"GIT_CONFIG_COUNT": str(len(settings)), "GIT_OPTIONAL_LOCKS": "0", **_NO_FETCHING}


def _without_filters(worktree: str, seconds: float) -> dict[str, str]:
    names = os.fsdecode(run_git(worktree, "config", "--list", "--name-only", "-z", seconds=seconds))
    filters = {name.rpartition(".")[0] for name in names.split("\0") if name.startswith("filter.")}
    blank = {"clean": "", "smudge": "", "process": "", "required": "false"}
    return {f"{each}.{key}": value for each in filters for key, value in blank.items()}
