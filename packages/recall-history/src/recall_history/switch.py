"""Whether the history is on. The worker asks at every turn, so this imports nothing heavy."""

from pathlib import Path

from recall_core import Setting

FILE_NAME = "history.db"
#: The file of `PurgedTexts`. It is there from the first purge, since the history may be turned on later.
PURGED_NAME = "history.purged"
FOLLOW_TASK = "history-follow"

DAYS = Setting(
    name="history_days",
    default=0,
    minimum=0,
    help="Erase a session from the history this many days after it ended; 0 keeps it.",
)
SHARED = Setting(
    name="history_across_projects",
    default=False,
    file_only=True,
    help="Let agents search the history of your other projects too. No variable sets it.",
)


def exists(home: Path) -> bool:
    return (home / FILE_NAME).exists()


def is_on(home: Path) -> bool:
    """True once the user has made the history, until they turn it off."""
    return exists(home) and not off_mark(home).exists()


def off_mark(home: Path) -> Path:
    return home / "history.off"
