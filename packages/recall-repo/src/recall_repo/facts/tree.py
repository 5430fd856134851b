"""A worktree's files, read with care. Hooks import this, so it parses nothing."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Iterable

MAX_FILE_BYTES = 256 * 1024
MAX_NAMES = 500


class UnreadableError(Exception):
    """A source that says nothing usable. The reason never quotes it."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.reason, self.detail = reason, detail

    @classmethod
    def unopened(cls) -> UnreadableError:
        return cls("unreadable", "it cannot be opened")


class Tree:
    """Each file is read once, so that all that is concluded from it is of one moment."""

    def __init__(self, root: str) -> None:
        self.root = os.path.realpath(root)
        self._contents: dict[str, bytes | None] = {}
        self._found: dict[str, bool] = {}

    def inside(self, path: str) -> str | None:
        """The real path, unless it leads out of the worktree."""
        real = os.path.realpath(os.path.join(self.root, path))
        return real if os.path.join(real, "").startswith(os.path.join(self.root, "")) else None

    def has(self, path: str) -> bool:
        if path not in self._found:
            # Only a regular file: opening a pipe would hang.
            self._found[path] = os.path.isfile(os.path.join(self.root, path)) and bool(self.inside(path))
        return self._found[path]

    def content(self, path: str) -> bytes | None:
        """At most one byte past the limit. None if there is no such file, or it cannot be opened."""
        if path not in self._contents:
            self._contents[path] = None
            if self.has(path):
                try:
                    with open(os.path.join(self.root, path), "rb") as file:
                        self._contents[path] = file.read(MAX_FILE_BYTES + 1)
                except OSError:
                    return None
        return self._contents[path]

    def names(self, folder: str) -> list[str]:
        real = self.inside(folder)
        try:
            return sorted(filter(str.isprintable, os.listdir(real)))[:MAX_NAMES] if real else []
        except OSError:
            return []

    def mark(self, read: Iterable[str], sought: Iterable[str]) -> int:
        """A number that changes with the content of the files `read`, or the presence of those `sought`."""
        contents = [self.content(path) for path in read]
        state = [None if each is None else zlib.crc32(each) for each in contents], list(map(self.has, sought))
        return zlib.crc32(repr(state).encode())


class Source:
    """A reader's view from one file. It notes which others the reader's answer depends on."""

    def __init__(self, tree: Tree, path: str, folder: str = "") -> None:
        self.path = path
        #: The part of the repository that the file describes; empty for the whole.
        self.folder = folder
        self.name = path.rpartition("/")[2]
        self.read: set[str] = set()
        self.sought = {path}
        self._tree = tree

    def has(self, name: str, *, or_at_root: bool = False) -> bool:
        paths = {self._path_of(name), *[name] * or_at_root}
        self.sought |= paths
        return any(map(self._tree.has, paths))

    def exists(self, name: str) -> bool:
        """True if there is such a file or folder beside this file or at the root. It is not watched."""
        return any(map(os.path.exists, filter(None, map(self._tree.inside, (self._path_of(name), name)))))

    def text(self, name: str | None = None) -> str:
        """Return the text of this file, or of another in its folder. Empty if that is not there."""
        path = self._path_of(name) if name else self.path
        self.read.add(path)
        if (data := self._tree.content(path)) is None:
            if self._tree.has(path):
                raise UnreadableError.unopened()
            return ""
        if len(data) > MAX_FILE_BYTES:
            raise UnreadableError("oversized", f"it is over {MAX_FILE_BYTES // 1024} KiB")
        text = data.decode(json.detect_encoding(data), "replace").replace("\N{NO-BREAK SPACE}", " ")
        if "\0" in text:
            raise UnreadableError("malformed", "it is not text")
        return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")

    def _path_of(self, name: str) -> str:
        return f"{self.folder}/{name}" if self.folder else name
