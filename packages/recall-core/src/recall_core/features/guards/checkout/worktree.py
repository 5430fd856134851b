"""What git sees in a checkout, and what has changed there since an earlier look."""

from __future__ import annotations

import contextlib
import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from recall_core.base.errors import RecallError
from recall_core.base.git import run_git, started_git
from recall_core.shell.action import Access

MAX_SECONDS = 0.7
MAX_FILES = 1000
#: A larger file is known by its size and time.
MAX_READ_BYTES = 256 * 1024

_NO_COMMIT = "(initial)"
_MISSING = ""
_OWN_COMMITS = (b"commit:", b"commit (amend):", b"commit (initial):")
_LISTING = ("-z", "--no-renames", "--ignore-submodules=all")
# How many fields come before the path in each kind of line of `git status`.
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10}


class Tree(NamedTuple):
    """The state of a checkout: a commit, and the files that differ from it. It holds none of their text."""

    head: str
    #: A mark of each one's content, by its path from the root.
    marks: dict[str, str]
    #: Those that the commit does not have.
    new: list[str]


def look_at(worktree: str) -> Tree:
    """Return the checkout's state. Raises `RecallError` if git fails, is too slow, or lists too much."""
    with looking_at(worktree) as tree:
        return tree()


@contextlib.contextmanager
def looking_at(worktree: str) -> Iterator[Callable[[], Tree]]:
    """Like `look_at`, but git runs beside the block, which gets a function that waits for the state."""
    # One `git status` would look for untracked files only after it had compared the tracked ones.
    others = ("ls-files", "--others", "--exclude-standard", "-z")
    status = ("status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--untracked-files=no", *_LISTING)
    with (
        started_git(worktree, *others, seconds=MAX_SECONDS) as untracked,
        started_git(worktree, *status, seconds=MAX_SECONDS) as tracked,
    ):
        yield lambda: _tree_from(worktree, _entries(tracked()), _entries(untracked()))


def _tree_from(worktree: str, status: list[str], others: list[str]) -> Tree:
    untracked = [path for path in others if not path.endswith("/")]  # not another checkout
    head, paths, new = _NO_COMMIT, [], []
    for line in status:
        if line.startswith("# branch.oid "):
            head = line.split()[-1]
        elif count := _FIELDS_BEFORE_PATH.get(line[0]):
            paths.append(line.split(" ", count)[-1])
            if line.startswith(("1 A", "1 .A")):
                new.append(paths[-1])
    paths, new = paths + untracked, new + untracked
    if len(paths) > MAX_FILES:
        raise RecallError(f"More than {MAX_FILES:,} files are uncommitted in {worktree}.")
    return Tree(head, {path: _mark(worktree, path) for path in paths}, new)


def changes_between(worktree: str, earlier: Tree, now: Tree) -> dict[str, Access]:
    """Return how each file has changed, by its path. Staging or committing a file does not change it."""
    committed: dict[str, str] = {}
    if earlier.head == _NO_COMMIT != now.head:
        committed = dict.fromkeys(_ask(worktree, "ls-tree", "-r", "--name-only", "-z", now.head), "A")
    elif earlier.head != now.head:
        listing = _ask(worktree, "diff-tree", "-r", "--name-status", *_LISTING, earlier.head, now.head)
        committed = dict(zip(listing[1::2], listing[::2], strict=True))
    # After `git reset --soft`, a file differs from the new commit and is still as the earlier one had it.
    reset = [path for path in now.marks if committed.get(path, "A") != "A" and path not in earlier.marks]
    texts = committed_texts(worktree, earlier.head, reset) if reset else {}
    earlier = earlier._replace(marks=earlier.marks | {path: _mark_of(texts[path].encode()) for path in texts})
    changes: dict[str, Access] = {}
    for path in dict.fromkeys((*now.marks, *earlier.marks, *committed)):
        if path in earlier.marks:
            is_new = earlier.marks[path] == _MISSING
            if earlier.marks[path] == (now.marks.get(path) or _mark(worktree, path)):
                continue
        else:
            is_new = committed[path] == "A" if path in committed else path in now.new
        if os.path.lexists(os.path.join(worktree, path)):
            changes[path] = "create" if is_new else "edit"
        elif not is_new:
            changes[path] = "delete"
    return changes


def restored(earlier: Tree, now: Tree) -> set[str]:
    """Return the files whose uncommitted changes were taken back, as by `git restore` or `git stash`."""
    return earlier.marks.keys() - now.marks.keys() - set(earlier.new) if earlier.head == now.head else set()


def uncommitted(tree: Tree) -> dict[str, Access]:
    """Return how each file differs from the last commit."""
    new = set(tree.new)
    return {
        path: "delete" if mark == _MISSING else "create" if path in new else "edit"
        for path, mark in tree.marks.items()
    }


def ignored_among(worktree: str, paths: Iterable[str]) -> set[str]:
    """Return the paths that git ignores."""
    # What is not there may be a folder, and a pattern such as `build/` matches only those.
    names = (path if os.path.lexists(os.path.join(worktree, path)) else f"{path}/" for path in paths)
    try:
        ignored = _ask(worktree, "check-ignore", "-z", "--stdin", stdin=b"\0".join(map(os.fsencode, names)))
    except RecallError:  # it exits 1 if there is none
        return set()
    return {name.removesuffix("/") for name in ignored}


def committed_texts(worktree: str, head: str, paths: Sequence[str]) -> dict[str, str]:
    """Return the start of each of these files that the commit has."""
    from recall_core.features.guards.checkout.commits import contents_of  # most looks need no text

    paths = [path for path in paths if "\n" not in path]
    contents = contents_of(worktree, [f"{head}:{path}" for path in paths], MAX_SECONDS)
    return {
        path: content[:MAX_READ_BYTES].decode("utf-8-sig", "replace")
        for path, content in zip(paths, contents, strict=True)
        if content is not None
    }


def has_brought_in_work(git_folder: str, reflog_size: int) -> bool:
    """True if git has brought in other work since its reflog had this size, as a pull or a switch does."""
    if any(os.path.exists(os.path.join(git_folder, name)) for name in ("MERGE_HEAD", "CHERRY_PICK_HEAD")):
        return True
    try:
        with open(_reflog(git_folder), "rb") as file:
            file.seek(reflog_size)
            entries = [line.partition(b"\t") for line in file]
    except OSError:
        return False
    # An entry starts with the commits before and after. A new branch or a stash leaves them the same.
    causes = (cause for start, _, cause in entries if len(set(start.split()[:2])) > 1)
    return not all(cause.startswith(_OWN_COMMITS) for cause in causes)


def reflog_size(git_folder: str) -> int:
    return os.path.getsize(_reflog(git_folder)) if os.path.isfile(_reflog(git_folder)) else 0


def stash_count(git_folder: str) -> int:
    try:
        with open(os.path.join(git_folder, "logs", "refs", "stash"), "rb") as file:
            return len(file.readlines())
    except OSError:
        return 0


def _reflog(git_folder: str) -> str:
    return os.path.join(git_folder, "logs", "HEAD")


def _ask(worktree: str, *arguments: str, stdin: bytes = b"") -> list[str]:
    return _entries(run_git(worktree, *arguments, stdin=stdin, seconds=MAX_SECONDS))


def _entries(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def _mark(worktree: str, path: str) -> str:
    path = os.path.join(worktree, path)
    try:
        status = os.lstat(path)
        if status.st_size > MAX_READ_BYTES or os.path.islink(path) or not os.path.isfile(path):
            return "folder" if os.path.isdir(path) else f"{status.st_size} at {status.st_mtime_ns}"
        with open(path, "rb") as file:
            return _mark_of(file.read())
    except OSError:
        return _MISSING


def _mark_of(content: bytes) -> str:
    return f"{len(content)} {zlib.crc32(content):08x}"
