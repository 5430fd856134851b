"""Asking git, in a way that runs nothing that the repository names."""

from __future__ import annotations

import contextlib
import os
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping

from recall_core.base.errors import RecallError

_KEPT_VARIABLES = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH")
# A partial clone would fetch what it lacks, through a command that its config may give.
_NO_FETCHING = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
# To see whether a file has changed, these would pipe it through its filter, which is any command.
_COMPARING = ("status", "diff", "diff-index", "diff-files")
# If the caller comes for the output late, git may have finished in time all the same.
_READING_SECONDS = 0.05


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
    with started_git(worktree, *arguments, settings=settings, stdin=stdin, seconds=seconds) as output:
        return output()


def listed_files(worktree: str, *options: str, seconds: float = 60) -> list[str]:
    """Return the paths that `git ls-files` lists, or none if it fails, as it does outside a repository."""
    try:
        return os.fsdecode(run_git(worktree, "ls-files", "-z", *options, seconds=seconds)).split("\0")[:-1]
    except RecallError:
        return []


@contextlib.contextmanager
def started_git(
    worktree: str,
    *arguments: str,
    settings: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    seconds: float = 60,
    index: str | None = None,
) -> Iterator[Callable[[], bytes]]:
    """Like `run_git`, but git runs beside the block, which gets a function that waits for the output.

    `index` names a file to read in place of the checkout's index.
    """
    overrides = {"core.fsmonitor": "", "core.hooksPath": os.devnull, **(settings or {})}
    if arguments[0] in _COMPARING:
        overrides |= _without_filters(worktree, seconds)
    deadline = time.monotonic() + seconds
    try:
        process = subprocess.Popen(
            ["git", "--no-pager", "-C", worktree, f"--work-tree={worktree}", *arguments],
            env=_environment(overrides) | ({"GIT_INDEX_FILE": index} if index else {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    except OSError as error:
        raise RecallError(f"Could not run git {arguments[0]}: {error}") from error

    def output() -> bytes:
        try:
            stdout, stderr = process.communicate(stdin, max(deadline - time.monotonic(), _READING_SECONDS))
        except subprocess.TimeoutExpired:
            raise RecallError(f"git {arguments[0]} took more than {seconds:g} s in {worktree}.") from None
        if process.returncode:
            reason = stderr.decode(errors="replace").strip().partition("\n")[0]
            raise RecallError(f"git {arguments[0]} failed in {worktree}: {reason}")
        return stdout

    with process:
        try:
            yield output
        finally:
            process.kill()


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
