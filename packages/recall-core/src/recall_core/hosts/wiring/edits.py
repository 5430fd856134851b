"""The kinds of change that setup makes to a file. Each knows how to take itself out again."""

from __future__ import annotations

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path

from recall_core.base.errors import RecallError
from recall_core.base.public import public
from recall_core.base.text import decode_text
from recall_core.hosts.wiring import documents, json_text
from recall_core.hosts.wiring.documents import Document

_UNCHANGED = "Nothing was changed; fix it and try again."


@public("__init__", "is_backed_up", "stays_when_empty", "path", "summary", "installed", "removed")
class Edit(ABC):
    """A change to a file's text, where None is a missing file. Applying it again must change nothing."""

    #: False for a file that holds memories: `delete --purge` does not reach its backups.
    is_backed_up = True
    #: Keep the file when removing Recall's part leaves nothing in it.
    stays_when_empty = False

    def __init__(self, path: Path, summary: str) -> None:
        self.path = path
        #: What it puts there, such as "hooks".
        self.summary = summary

    @abstractmethod
    def installed(self, text: str | None) -> str:
        """Return the text with Recall's part in it."""

    @abstractmethod
    def removed(self, text: str) -> str:
        """Return the text without Recall's part, or an empty string if nothing else is left."""


class Chain(Edit):
    """Several edits of one file as a single edit, since a plan has one step for each file."""

    def __init__(self, parts: Sequence[Edit]) -> None:
        super().__init__(parts[0].path, " and ".join(dict.fromkeys(part.summary for part in parts)))
        self.parts = parts
        self.is_backed_up = all(part.is_backed_up for part in parts)
        self.stays_when_empty = any(part.stays_when_empty for part in parts)

    def installed(self, text: str | None) -> str:
        for part in self.parts:
            text = part.installed(text)
        return text or ""

    def removed(self, text: str) -> str:
        for part in reversed(self.parts):
            text = part.removed(text)
        return text


@public("MARK")
class OwnFile(Edit):
    """A file that is wholly Recall's. Its text holds `MARK`, which a user's file of that name lacks."""

    MARK = "Managed by Recall"

    def __init__(self, path: Path, summary: str, text: str) -> None:
        super().__init__(path, summary)
        self._text = text

    def installed(self, text: str | None) -> str:
        if text and self.MARK not in text:
            raise RecallError(f"{self.path} is not Recall's. Nothing was changed; move it and try again.")
        return self._text

    def removed(self, text: str) -> str:
        return "" if self.MARK in text else text


@public("array", "find", "discard", "read")
class DocumentEdit(Edit):
    """`install` and `remove` change the parsed file in place; the rest keeps its formatting."""

    # Helpers for an adapter's `install` and `remove`.
    array = staticmethod(documents.array)
    find = staticmethod(documents.find)
    discard = staticmethod(documents.discard)

    def __init__(
        self,
        path: Path,
        summary: str,
        install: Callable[[Document], None],
        remove: Callable[[Document], None],
    ) -> None:
        super().__init__(path, summary)
        self._install, self._remove = install, remove

    @classmethod
    def read(cls, path: Path) -> Document:
        """Parse a config file. A missing one is empty, and an unreadable one raises `RecallError`."""
        try:
            return cls._parse(path, decode_text(path.read_bytes()))
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except (OSError, UnicodeDecodeError) as error:
            raise RecallError(f"{path} cannot be read ({error}). Fix it and try again.") from None

    def installed(self, text: str | None) -> str:
        return self._changed(self._install, text or "")

    def removed(self, text: str) -> str:
        return self._changed(self._remove, text)

    def _changed(self, change: Callable[[Document], None], text: str) -> str:
        document = self._parse(self.path, text)
        try:
            change(document)
            return text if document == self._parse(self.path, text) else self._serialise(document, text)
        except RecallError as error:
            raise RecallError(f"{self.path}: {error} {_UNCHANGED}") from None

    @staticmethod
    @abstractmethod
    def _parse(path: Path, text: str) -> Document: ...

    @staticmethod
    @abstractmethod
    def _serialise(document: Document, original: str) -> str: ...


@public()
class JsoncPath(type(Path())):  # type: ignore[misc]  # `Path` cannot be subclassed before Python 3.12
    """The path of a JSON file that may have comments and trailing commas, though it is not named `.jsonc`."""


class JsonEdit(DocumentEdit):
    @staticmethod
    def _parse(path: Path, text: str) -> Document:
        is_jsonc = path.suffix == ".jsonc" or isinstance(path, JsoncPath)
        try:
            bare = json_text.as_strict(text) if is_jsonc else text
            document = json.loads(bare) if text.strip() else {}
        except (ValueError, RecursionError) as error:
            cause = _describe_json_error(error) if isinstance(error, json.JSONDecodeError) else error
            raise RecallError(f"{path} is not valid JSON ({cause}). {_UNCHANGED}") from None
        if not isinstance(document, dict):
            raise RecallError(f"{path} does not hold a JSON object. {_UNCHANGED}")
        return document

    @staticmethod
    def _serialise(document: Document, original: str) -> str:
        if not document and json_text.without_comments(original) == original:
            return ""
        return json_text.rewrite(original if original.strip() else "{}\n", document)


def _describe_json_error(error: json.JSONDecodeError) -> str:
    """Describe the error, naming the two commonest slips, which Python's own message does not."""
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if rest.startswith(("//", "/*", "#")):
        return f"line {error.lineno}: JSON allows no comments"
    if before.endswith(",") and rest.startswith(("}", "]")):
        return f"line {error.lineno}: JSON allows no comma before {rest[0]}"
    return f"line {error.lineno}: {error.msg}"


class TomlEdit(DocumentEdit):
    @staticmethod
    def _parse(path: Path, text: str) -> Document:
        import tomllib  # every command loads this module, and few edit TOML

        try:
            return tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise RecallError(f"{path} is not valid TOML ({error}). {_UNCHANGED}") from None

    @staticmethod
    def _serialise(document: Document, original: str) -> str:
        from recall_core.hosts.wiring import toml_text

        text = toml_text.rewrite(original, document)
        return text if text.strip() else ""


class GitExclude(Edit):
    """Keeps files out of `git status` without touching a tracked `.gitignore`."""

    _MARK = "# Recall"

    def __init__(self, path: Path, relative_paths: Sequence[str]) -> None:
        super().__init__(path, "ignore rules for Recall's files")
        self._patterns = ["/" + re.sub(r"([][*?\\])", r"\\\1", each) for each in relative_paths]

    def installed(self, text: str | None) -> str:
        text = text or ""
        newline = "\r\n" if "\r\n" in text else "\n"
        for pattern in self._patterns:
            if pattern not in text.splitlines():
                if text and not text.endswith("\n"):
                    text += newline
                text += f"{self._MARK}{newline}{pattern}{newline}"
        return text

    def removed(self, text: str) -> str:
        for pattern in self._patterns:
            text = re.sub(rf"(?m)^{self._MARK}\r?\n{re.escape(pattern)}\r?$\n?", "", text)
        return text
