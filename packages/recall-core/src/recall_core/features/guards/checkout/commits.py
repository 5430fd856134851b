"""Commits and their diffs, as the changes that guards read. Only git's plumbing runs, and it only reads."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from recall_core.base.git import run_git
from recall_core.features.guards.kinds.text import MAX_LENGTH
from recall_core.shell.action import Access

MAX_SECONDS = 20
#: Of one diff, texts are read for this many files, and for this many bytes in all.
MAX_TEXTS = 200
MAX_BYTES = 4 * 1024 * 1024
#: The options with which `git diff-tree` or `git diff-index` prints what `diffs_in` takes.
RAW = ("-r", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff", "--ignore-submodules=all")

_ACCESS: Mapping[str, Access] = {"A": "create", "D": "delete"}
_REGULAR_FILE = "100"


class Commit(NamedTuple):
    id: str
    #: Empty for the first commit, and for the oldest that a shallow clone has.
    parents: Sequence[str]
    #: The name and address.
    author: str
    message: str


class ChangedFile:
    """One file of a diff. A file that was renamed is two: a deleted one and a new one."""

    def __init__(self, path: str, access: Access, blobs: Sequence[str]) -> None:
        #: From the repository's root.
        self.path, self.access = path, access
        #: git's names for its content before and after. Either is empty if there is no regular file.
        self.blobs = blobs
        #: `read_texts` sets these, unless the file is binary or too large. None stands for no file.
        self.before: str | None = None
        self.after: str | None = None
        #: For a new file, the deleted one that it was renamed from, if renames were looked for.
        self.origin: ChangedFile | None = None

    @cached_property
    def added(self) -> str:
        """The lines that the file did not have."""
        old = set((self.before or "").split("\n"))
        return "\n".join(line for line in (self.after or "").split("\n") if line not in old)


def commits_in(worktree: str, revisions: str, limit: int) -> list[Commit]:
    """Return the newest commits of a revision or range, without merges. Raises `RecallError`."""
    options = ("--no-merges", f"--max-count={limit}", "--encoding=UTF-8", "--end-of-options")
    form = "--format=%x00%H%x00%P%x00%an <%ae>%x00%B%x00"
    output = run_git(worktree, "rev-list", form, *options, revisions, "--", seconds=MAX_SECONDS)
    fields = output.decode(errors="replace").split("\0")
    return [
        Commit(fields[at], fields[at + 1].split(), fields[at + 2], fields[at + 3][:MAX_LENGTH].strip())
        for at in range(1, len(fields), 5)
    ]


def changes_of(worktree: str, commits: Sequence[Commit]) -> dict[str, list[ChangedFile]]:
    """Return the files that each commit changed, by its id, with no texts yet. Raises `RecallError`."""
    names = "".join(f"{commit.id}\n" for commit in commits).encode()
    return diffs_in(run_git(worktree, "diff-tree", "--stdin", *RAW, stdin=names, seconds=MAX_SECONDS))


def diffs_in(output: bytes) -> dict[str, list[ChangedFile]]:
    """Read git's raw listing, by commit. A diff that names no commit is under ""."""
    diffs: dict[str, list[ChangedFile]] = {}
    fields, commit = iter(os.fsdecode(output).split("\0")[:-1]), ""
    for field in fields:
        if not field.startswith(":"):
            commit = field
            continue
        old_mode, new_mode, old, new, status = field[1:].split()
        blobs = [
            blob if mode.startswith(_REGULAR_FILE) else ""
            for mode, blob in ((old_mode, old), (new_mode, new))
        ]
        diffs.setdefault(commit, []).append(ChangedFile(next(fields), _ACCESS.get(status, "edit"), blobs))
    return diffs


def read_texts(worktree: str, diffs: Sequence[Sequence[ChangedFile]], max_bytes: int) -> None:
    """Give files their texts, as far as the limits allow. Raises `RecallError`."""
    names = list({blob for files in diffs for file in files[:MAX_TEXTS] for blob in file.blobs if blob})
    sizes = sizes_of(worktree, names)
    chosen, wanted = [], set[str]()
    for files in diffs:
        room = MAX_BYTES
        for file in files[:MAX_TEXTS]:
            own = {blob: sizes.get(blob, MAX_LENGTH + 1) for blob in file.blobs if blob}
            size = sum(size for blob, size in own.items() if blob not in wanted)
            if max(own.values(), default=0) <= MAX_LENGTH and size <= min(room, max_bytes):
                room, max_bytes = room - size, max_bytes - size
                chosen.append(file)
                wanted.update(own)
    texts = dict(zip(names := list(wanted), texts_of(worktree, names), strict=True))
    for file in chosen:
        if all(texts[blob] is not None for blob in file.blobs if blob):
            file.before, file.after = map(texts.get, file.blobs)


def sizes_of(worktree: str, names: Sequence[str]) -> dict[str, int]:
    """Return the size of each of these blobs that the repository has."""
    listing = _cat_file(worktree, "--batch-check=%(objectsize)", names).splitlines()
    return {name: int(size) for name, size in zip(names, listing, strict=True) if size.isdigit()}


def texts_of(worktree: str, names: Sequence[str]) -> Iterator[str | None]:
    """Yield the text of each blob or `COMMIT:PATH`, or None if it is missing or binary."""
    for content in contents_of(worktree, names):
        yield None if content is None or b"\0" in content else content.decode("utf-8-sig", "replace")


def contents_of(worktree: str, names: Sequence[str], seconds: float = MAX_SECONDS) -> Iterator[bytes | None]:
    """Yield the bytes of each blob or `COMMIT:PATH`, or None if it is missing."""
    output, position = _cat_file(worktree, "--batch=%(objectsize)", names, seconds), 0
    for _ in names:
        end = output.index(b"\n", position)
        size, position, content = output[position:end], end + 1, None
        if size.isdigit():
            content, position = output[position : position + int(size)], position + int(size) + 1
        yield content


def _cat_file(worktree: str, option: str, names: Sequence[str], seconds: float = MAX_SECONDS) -> bytes:
    stdin = b"".join(os.fsencode(f"{name}\n") for name in names)
    return run_git(worktree, "cat-file", option, stdin=stdin, seconds=seconds) if names else b""
