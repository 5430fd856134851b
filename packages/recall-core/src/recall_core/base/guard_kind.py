"""What a plugin supplies to add a kind of guard."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from recall_core.base.public import public
from recall_core.base.records import Record

if TYPE_CHECKING:
    from recall_core.base.events import ToolCall

#: The line on which each match starts, counted from 1, and its text.
Matches = Sequence[tuple[int, str]]


class FileChange(Record):
    """A file's text before and after a change."""

    #: From the project's root, with `/` between names. It is absolute if the file is outside the project.
    path: str
    #: None for a new file.
    before: str | None
    #: None for a deleted file.
    after: str | None
    #: False if the texts are only those parts of the file that Recall knows, which may be none.
    is_whole: bool = True


@public("name", "needs_changes", "usage", "validate", "describe", "judge", "locate", "examples")
class GuardKind(ABC):
    """A kind of guard. Its methods are given a guard's own `fields`, as JSON data.

    Those leave out `kind`, `paths`, `except_paths`, `asks` and `examples`, which are Recall's.
    """

    #: The guards' `kind`: lower-case letters, digits, `-` and `_`.
    name: str
    #: Set it to False to judge calls that change no file too. Every tool call then imports the plugin.
    needs_changes: bool = True
    #: Teaches a model to write such guards: what they stop, their fields, and an example in JSON.
    #: A model is not told of a kind that has none.
    usage: str = ""

    @abstractmethod
    def validate(self, fields: Mapping[str, Any]) -> None:
        """Raise `RecallError` with the cause if these are not the fields of such a guard."""

    @abstractmethod
    def describe(self, fields: Mapping[str, Any]) -> str:
        """Say what the guard stops, in words that follow "do not", such as "add a file of over 1 MB"."""

    @abstractmethod
    def judge(
        self, fields: Mapping[str, Any], call: ToolCall | None, changes: Sequence[FileChange]
    ) -> str | None:
        """Say in a few words how the call breaks the guard, or return None to let it pass.

        At the end of a turn `call` is None, and `changes` are those that git shows.
        """

    def locate(self, fields: Mapping[str, Any], change: FileChange) -> tuple[Matches, Matches] | None:
        """Return what the guard matches in a file before a change, and after it, for a `Diff` to give lines.

        Recall works out which matches are new. Both may be left empty if the change cannot affect any.
        A kind that returns None is asked to `judge` instead.
        """
        return None

    def examples(self, fields: Mapping[str, Any]) -> Iterable[Mapping[str, Any]]:
        """Return calls that the guard should stop, such as `{"tool": "write", "path": "a.py", "added": "x"}`.

        Recall moves each file into the guard's `paths`. Without any, the user has to give one with `--stops`.
        """
        return ()
