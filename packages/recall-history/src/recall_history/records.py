"""What the history holds: sessions, and the entries of each."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

Kind = Literal["user", "agent", "command", "change"]

_UNSET = datetime.fromtimestamp(0, UTC)


@dataclass(frozen=True, kw_only=True, slots=True)
class Entry:
    """Something that the user or the agent said, a command that ran, or a path that was changed."""

    kind: Kind
    #: The words, the command line or the path.
    text: str
    #: It is kept to the second, and read back in UTC.
    at: datetime
    #: How a command ended, in a word or two. Empty if that is not known.
    outcome: str = ""
    #: A line of a command's error.
    error: str = ""
    #: Its place in the session, from 1. The database sets it.
    number: int = 0

    @property
    def searched(self) -> str:
        """The text that a search looks in."""
        return f"{self.text}\n{self.error}" if self.error else self.text


@dataclass(frozen=True, kw_only=True, slots=True)
class Session:
    """One conversation with one host. `host` and `id` together name it."""

    host: str
    #: The host's own id for it.
    id: str
    #: The key of its project.
    project: str
    #: The folder that it ran in.
    folder: str = ""
    #: Where the paths of its changes start from: the top of its worktree, or by default its folder.
    root: str = ""
    #: What it was about. If none is given, it is read back as the start of the first prompt.
    title: str = ""
    #: The database sets the rest from the entries: their earliest and latest times, and their number.
    started: datetime = _UNSET
    ended: datetime = _UNSET
    entries: int = 0
