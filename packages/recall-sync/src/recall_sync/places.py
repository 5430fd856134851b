"""Where sync keeps its files in a home."""

from pathlib import Path

from recall_sync import SETTINGS_FILE


def settings(home: Path) -> Path:
    """The user's choices."""
    return home / SETTINGS_FILE


def status(home: Path) -> Path:
    """How the latest syncs went."""
    return home / "sync" / "status.json"


def mirror(home: Path) -> Path:
    """The copy of the remote's branch."""
    return home / "sync" / "mirror.git"


def lock(home: Path, name: str) -> Path:
    """A lock file."""
    return home / "sync" / f"{name}.lock"
