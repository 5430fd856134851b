"""Which files of a worktree belong in the graph, and whether each may have changed."""

import contextlib
import os
import stat
import time
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from recall_core import Project, RecallError, run_git
from recall_repo.graph.languages import language_of

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

MAX_BYTES = 1024 * 1024
MAX_FILES = 200_000
#: The coarsest clock that a file system has.
TICK_NANOSECONDS = 2 * 10**9
_DEPENDENCIES = frozenset({"node_modules", "bower_components", "site-packages", "vendor", ".venv", ".yarn"})


class Listed(NamedTuple):
    #: While it stays the same, so does the content. Empty if that cannot be relied on yet.
    stamp: str
    skipped: str | None = None


def list_files(project: Project) -> dict[str, Listed]:
    root, now = project.worktree, time.time_ns()
    real_root = os.path.realpath(root)

    @cache
    def is_linked(folder: str) -> bool:
        """Git still lists the files of a folder that has been replaced by a link."""
        return bool(folder) and (os.path.islink(f"{root}/{folder}") or is_linked(folder.rpartition("/")[0]))

    files = {}
    for count, path in enumerate(_paths(project)):
        if count > MAX_FILES:
            raise RecallError(f"{root} has over {MAX_FILES:,} files. Name a smaller folder, or ignore some.")
        folder, _, name = path.rpartition("/")
        is_source = language_of(name)
        if not is_source and "." in name:  # one without an ending may be a link to a folder
            continue
        try:
            status = os.lstat(f"{root}/{path}")
        except OSError:
            continue
        if stat.S_ISLNK(status.st_mode) or is_linked(folder):
            is_inside = os.path.realpath(f"{root}/{path}").startswith(real_root + os.sep)
            files[_printable(path)] = Listed("", "symlink" if is_inside else "symlink_outside_root")
        elif is_source and stat.S_ISREG(status.st_mode):
            files[_printable(path)] = Listed(_stamp(status, now), _reason_to_skip(path, status))
    return files


def read_file(path: str) -> bytes:
    """It may have become a link or a pipe since it was listed."""
    flags = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    with open(path, "rb", opener=lambda name, usual: os.open(name, usual | flags)) as file:
        return file.read(MAX_BYTES) or b""


def _stamp(status: os.stat_result, now: int) -> str:
    # A file written within the last tick could be written again and keep its times.
    if any(abs(now - written) < TICK_NANOSECONDS for written in (status.st_mtime_ns, status.st_ctime_ns)):
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def _reason_to_skip(path: str, status: os.stat_result) -> str | None:
    if not _DEPENDENCIES.isdisjoint(path.split("/")):
        return "vendored"
    if _printable(path) != path:
        return "unreadable"
    return "huge" if status.st_size > MAX_BYTES else None


def _printable(path: str) -> str:
    return path if path.isascii() else os.fsencode(path).decode(errors="backslashreplace")


def _paths(project: Project) -> Iterator[str]:
    if project.git_dir:
        with contextlib.suppress(RecallError):  # git is missing, or does not trust this repository
            listing = run_git(
                project.worktree, "ls-files", "-z", "--cached", "--others", "--exclude-standard"
            )
            return filter(None, os.fsdecode(listing).split("\0"))
    return _walk(project.worktree)


def _walk(root: str) -> Iterator[str]:
    waiting: list[tuple[str, list[tuple[str, GitIgnoreSpec]]]] = [("", [])]
    while waiting:
        folder, rules = waiting.pop()
        try:
            entries = list(os.scandir(f"{root}/{folder}"))
        except OSError:
            continue
        if any(entry.name == ".gitignore" for entry in entries):
            rules = [(folder, _ignored_by(f"{root}/{folder}.gitignore")), *rules]
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            path = folder + entry.name + "/" * is_folder
            verdicts = (spec.check_file(path[len(base) :]).include for base, spec in rules)
            if next((verdict for verdict in verdicts if verdict is not None), False):
                continue
            if not is_folder:
                yield path
            elif entry.name not in (".git", ".hg", ".svn", "node_modules", "site-packages"):
                waiting.append((path, rules))


def _ignored_by(path: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    # Left to choose, it takes RE2, which raises on a name that is not UTF-8.
    spec = GitIgnoreSpec([], backend="simple")
    with contextlib.suppress(OSError):
        content = read_file(path)
        encoding = "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        for line in content.decode(encoding, errors="replace").splitlines():
            with contextlib.suppress(Exception):  # as git does, pass over a pattern that makes no sense
                spec += GitIgnoreSpec.from_lines([line], backend="simple")
    return spec
