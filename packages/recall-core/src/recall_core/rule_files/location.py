"""The folder that a rule file speaks for."""

from itertools import takewhile
from pathlib import PurePosixPath

#: A file in one of these speaks for the folder above it.
_HOST_FOLDERS = (".cursor", ".github", ".claude", ".kiro", ".codex", ".gemini", ".agents", ".pi")


def folder_of(path_from_root: str) -> str | None:
    """Return the folder as `Memory.folder` says it, or None for the whole project or a file outside it."""
    path = PurePosixPath(path_from_root)
    if path.is_absolute() or ".." in path.parts:
        return None
    names = list(takewhile(lambda name: name not in _HOST_FOLDERS, path.parent.parts))
    return "/".join([".", *names]) if names else None
