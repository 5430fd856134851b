"""The files that differ between a commit and the worktree, the index or HEAD. Git only reads."""

from __future__ import annotations

import contextlib
import hashlib
import os
import stat
from collections.abc import Mapping, Sequence
from typing import Literal

from recall_core.base.errors import RecallError
from recall_core.base.git import started_git
from recall_core.base.project import Project
from recall_core.base.text import decode_text, shorten
from recall_core.features.guards.checking.renames import pair_renames
from recall_core.features.guards.checkout import commits
from recall_core.features.guards.checkout.commits import ChangedFile

MAX_FILE_BYTES = 8 * 2**20
MAX_TOTAL_BYTES = 256 * 2**20
#: As for git, a null character this early makes a file binary.
BINARY_PROBE = 8000

Side = Literal["worktree", "index", "HEAD"]

# A submodule changes when it points at another commit. Its files are another repository's.
_SUBMODULES = "--ignore-submodules=dirty"
_SHALLOW = "This clone is shallow: run `git fetch --unshallow`, or set `fetch-depth: 0` in GitHub Actions."


class Changes:
    """What one side of a checkout changes. Each method raises `RecallError` if git cannot tell."""

    def __init__(self, project: Project, side: Side, environ: Mapping[str, str]) -> None:
        self._project, self._side, self._root = project, side, project.worktree
        # In its hooks, `git commit -a` or `git commit PATH` names an index with what it is about to commit.
        self._index = environ.get("GIT_INDEX_FILE")
        #: The changed files whose text is too large to read.
        self.too_large: set[str] = set()

    def git(self, *arguments: str) -> str:
        with started_git(self._root, *arguments, index=self._index) as output:
            return os.fsdecode(output())

    def commit_of(self, name: str) -> str | None:
        with contextlib.suppress(RecallError):
            return self.git("rev-parse", "--verify", "-q", "--end-of-options", f"{name}^{{commit}}").strip()
        return None

    def parents(self) -> list[str]:
        """Return what the next commit will follow: HEAD and whatever is being merged, or the empty tree."""
        if not (head := self.commit_of("HEAD")):
            return [self.git("hash-object", "-t", "tree", "--stdin").strip()]
        merged = _bytes_of(os.path.join(self._project.own_git_dir, "MERGE_HEAD")) or b""
        return [head, *os.fsdecode(merged).split()]

    def fork_point(self, name: str) -> tuple[str, str]:
        """Return the commit that `name` stands for, and its merge base with HEAD."""
        is_shallow = self.git("rev-parse", "--is-shallow-repository").strip() == "true"
        shown = f"'{shorten(name, 80)}'"
        if not self.commit_of("HEAD"):
            raise RecallError(f"This branch has no commit yet, so there is nothing since {shown}.")
        if not (name and (commit := self.commit_of(name))):
            advice = _SHALLOW if is_shallow else "Check the name, or fetch it."
            raise RecallError(f"git knows no commit {shown} here. {advice}")
        # Where history is cut off, git would take an older merge base, or miss commits.
        if is_shallow and self.git("rev-list", "--max-parents=0", f"{commit}..HEAD", "--"):
            raise RecallError(f"The commits since {shown} are not all here. {_SHALLOW}")
        with contextlib.suppress(RecallError):
            return commit, self.git("merge-base", commit, "HEAD").strip()
        raise RecallError(f"{shown} and HEAD have no commit in common. {_SHALLOW if is_shallow else ''}")

    def content(self, path: str, base: str | None = None) -> bytes | None:
        """Return a regular file as this side has it, or as `base` does. None if there is no such file."""
        if base is None and self._side == "worktree":
            return _bytes_of(os.path.join(self._root, path))
        if base is None and self._side == "index":
            mode, blob, *_ = self.git("ls-files", "--stage", "--", f":(literal){path}").split() or ("", "")
        else:
            mode, _, blob, *_ = self.git("ls-tree", base or "HEAD", "--", path).split() or ("", "", "")
        return self._contents([blob])[blob] if mode.startswith("100") else None

    def files(self, base: str, *, with_texts: bool) -> list[ChangedFile]:
        """Return the files that differ from those of `base`, in order of path."""
        if self._side == "HEAD":
            files = self._listed("diff-tree", base, "HEAD")
        elif self._side == "index":
            if self.git("ls-files", "--unmerged"):
                raise RecallError("Some files still have conflicts. Resolve them, and `git add` them.")
            files = self._listed("diff-index", "--cached", "--ita-invisible-in-index", base)
        else:
            files = self._in_worktree(base)
        files = self._read(sorted(files, key=lambda each: each.path), with_texts)
        pair_renames(files)
        return files

    def _listed(self, command: str, *arguments: str) -> list[ChangedFile]:
        output = self.git(command, *commits.RAW, _SUBMODULES, *arguments, "--")
        return commits.diffs_in(os.fsencode(output)).get("", [])

    def _in_worktree(self, base: str) -> list[ChangedFile]:
        # `diff-index` also lists a file that was only touched, which `status` looks into.
        listing = self.git(
            "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", _SUBMODULES
        )
        entries = [(each[:2], each[3:].rstrip("/")) for each in listing.split("\0")[:-1]]
        changed = {path for _, path in entries} | {
            each.path for each in self._listed("diff-index", "--cached", base)
        }
        files = {each.path: each for each in self._listed("diff-index", base) if each.path in changed}
        unknown = "0" * len(base)
        for path in (path for status, path in entries if status == "??"):
            old = files.get(path)  # after `git rm --cached`
            blobs = [old.blobs[0] if old else "", unknown if _size_of(f"{self._root}/{path}") >= 0 else ""]
            files[path] = ChangedFile(path, "edit" if old else "create", blobs)
        return list(files.values())

    def _read(self, files: Sequence[ChangedFile], with_texts: bool) -> list[ChangedFile]:
        """Give the files their texts, and return those that do differ."""
        # A rename is known by its content, as is a file whose staged change has been undone.
        has_deletion = any(each.access == "delete" for each in files)
        wanted = [
            each
            for each in files
            if with_texts or (_is_unhashed(each.blobs[1]) if each.access == "edit" else has_deletion)
        ]
        names = list({blob for each in wanted for blob in each.blobs if blob and not _is_unhashed(blob)})
        sizes, room, chosen = self._sizes(names), MAX_TOTAL_BYTES, []
        for each in wanted:
            own = [sizes[b] if b in sizes else _size_of(f"{self._root}/{each.path}") for b in each.blobs if b]
            if max(own, default=0) <= MAX_FILE_BYTES and sum(own) <= room:
                room -= sum(own)
                chosen.append(each)
            elif each.blobs[1]:
                self.too_large.add(each.path)
        contents = self._contents(list({blob for each in chosen for blob in each.blobs if blob in sizes}))
        same = set()
        for each in chosen:
            old, new = each.blobs
            before, after = contents.get(old), contents.get(new)
            if _is_unhashed(new):
                after = _bytes_of(f"{self._root}/{each.path}") or b""
                each.blobs = [old, _blob_name(after, len(new))]
                if before == after:
                    same.add(each)
            each.before, each.after = _text(before), _text(after)
        return [each for each in files if each not in same]

    def _sizes(self, blobs: Sequence[str]) -> dict[str, int]:
        with contextlib.suppress(RecallError):  # some versions of git fail on a blob that they may not fetch
            if len(sizes := commits.sizes_of(self._root, blobs)) == len(blobs):
                return sizes
        raise RecallError(
            "git lacks the content of some changed files. In a partial clone, `git diff` on the same commits "
            "fetches it."
        )

    def _contents(self, blobs: Sequence[str]) -> dict[str, bytes | None]:
        return dict(zip(blobs, commits.contents_of(self._root, blobs), strict=True))


def _is_unhashed(blob: str) -> bool:
    """True for the zeros by which git names a file of the worktree that it has not read."""
    return bool(blob) and not blob.strip("0")


def _blob_name(content: bytes, length: int) -> str:
    algorithm = "sha1" if length == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


def _size_of(path: str) -> int:
    """Return the size of a regular file, or -1 for a link, a pipe, a folder or nothing."""
    with contextlib.suppress(FileNotFoundError, NotADirectoryError):
        if stat.S_ISREG((status := os.lstat(path)).st_mode):
            return status.st_size
    return -1


def _bytes_of(path: str) -> bytes | None:
    try:
        if _size_of(path) < 0:
            return None
        with open(path, "rb") as file:
            return file.read(MAX_FILE_BYTES)
    except OSError as error:
        raise RecallError(f"{path} cannot be read ({error.strerror}).") from None


def _text(content: bytes | None) -> str | None:
    if content is None or "\0" in decode_text(content[:BINARY_PROBE], "replace"):
        return None
    return decode_text(content, "replace").replace("\r\n", "\n")
