"""The bare repository in which a home keeps its copy of the remote's branch. It is only a cache."""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from recall_core import write_atomically
from recall_sync.git import Git, GitError

BRANCH = "refs/heads/recall-sync"


def discard(folder: Path) -> None:
    """Delete a mirror, in whatever state it is."""
    if folder.is_dir() and not folder.is_symlink():
        if sys.platform == "win32":  # Git's objects are read-only, which there prevents deleting them.
            for path in folder.rglob("*"):
                path.chmod(0o700)
        shutil.rmtree(folder)
    else:
        folder.unlink(missing_ok=True)


class Mirror:
    """One branch, whose history is a straight line. A method raises `GitError` if the mirror is damaged."""

    def __init__(self, folder: Path, git: Git) -> None:
        self.folder, self._git = folder, git
        # Names the first commit of the only history whose objects are here.
        self._root_file = folder / "recall-root"

    def create(self, *, is_sha256: bool) -> None:
        """Replace whatever is there with an empty repository."""
        discard(self.folder)
        self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.mkdir(mode=0o700)
        object_format = ["--object-format=sha256"] if is_sha256 else []
        self._git.local(self.folder, "init", "--quiet", "--bare", "--template=", *object_format)

    def history(self) -> list[str]:
        """Return the branch's commits, newest first."""
        return self._git.local(self.folder, "rev-list", "--ignore-missing", BRANCH, "--").decode().split()

    def blobs(self, commit: str) -> dict[str, str]:
        """Return the id of each file in a commit, by its path."""
        found = {}
        for row in self._git.local(self.folder, "ls-tree", "-r", "-z", commit).split(b"\0")[:-1]:
            about, _, path = row.partition(b"\t")
            _, kind, blob = about.decode().split()
            if kind == "blob":
                found[os.fsdecode(path)] = blob
        return found

    def read(self, blobs: Sequence[str]) -> list[bytes]:
        """Return the content of each blob."""
        asked = "".join(f"{blob}\n" for blob in blobs).encode()
        output = self._git.local(self.folder, "cat-file", "--batch", "--buffer", stdin=asked)
        contents, start = [], 0
        for blob in blobs:  # Each is "ID blob SIZE", a line break, the content and another line break.
            end_of_header = output.find(b"\n", start)
            header = output[start:end_of_header].split()
            if header[:2] != [blob.encode(), b"blob"]:
                raise GitError(f"The object {blob} in {self.folder} cannot be read.")
            start = end_of_header + int(header[2]) + 2
            contents.append(output[end_of_header + 1 : start - 1])
        return contents

    def commit(self, base: str | None, changed: Mapping[str, bytes | None], *, has_parent: bool) -> str:
        """Move the branch to a new commit of `base`'s files with these changes, and return its id.

        None deletes a file. Without `has_parent`, the commit begins a new history.
        """
        # The random part keeps a new history from ever having the first commit of an old one.
        message = f"Sync\n\n{os.urandom(8).hex()}\n"
        header = (
            f"commit {BRANCH}\nmark :1\ncommitter Recall <sync@recall.invalid> {int(time.time())} +0000\n"
            f"data {len(message)}\n{message}"
        )
        if base and has_parent:
            header += f"from {base}\n"
        elif base:  # The empty path gives the new commit all of that tree.
            tree = self._git.local(self.folder, "rev-parse", f"{base}^{{tree}}").decode().strip()
            header += f'M 040000 {tree} ""\n'
        stream = [header.encode()]
        for path, content in changed.items():
            if content is None:
                stream.append(b"D %s\n" % _quoted(path))
            else:
                stream.append(b"M 100644 inline %s\ndata %d\n%s\n" % (_quoted(path), len(content), content))
        stream.append(b"\nget-mark :1\ndone\n")
        options = ("--quiet", "--force", "--done")
        return self._git.local(self.folder, "fast-import", *options, stdin=b"".join(stream)).decode().strip()

    def keep_only(self, root: str, *, is_new: bool = False) -> None:
        """Delete every object that the branch does not reach, if its history has begun again at `root`.

        `is_new` says that the mirror was just created, and so has no other objects.
        """
        with contextlib.suppress(OSError):
            if self._root_file.read_bytes() == root.encode():
                return
        if not is_new:
            self._git.local(self.folder, "repack", "-a", "-d", "-q", "-n", "--no-write-bitmap-index")
            self._git.local(self.folder, "prune", "--expire=now")
        write_atomically(self._root_file, root.encode())

    def is_sound(self) -> bool:
        """True if git can read every object."""
        try:
            self._git.local(self.folder, "fsck", "--no-dangling", "--no-progress")
        except GitError:
            return False
        return True


def _quoted(path: str) -> bytes:
    """Quote a path for `git fast-import`."""
    return b'"%s"' % os.fsencode(path).replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")
