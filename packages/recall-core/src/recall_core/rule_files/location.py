"""The folder that a rule file speaks for, and that each of its rules holds in."""

from datetime import date
from itertools import takewhile
from pathlib import PurePosixPath

from recall_core.language.scope import read_scope

#: A file in one of these speaks for the folder above it.
_HOST_FOLDERS = (".cursor", ".github", ".claude", ".kiro", ".codex", ".gemini", ".agents", ".pi")


def folder_of(path_from_root: str) -> str | None:
    """Return the folder as `Memory.folder` says it, or None for the whole project or a file outside it."""
    path = PurePosixPath(path_from_root)
    if path.is_absolute() or ".." in path.parts:
        return None
    names = list(takewhile(lambda name: name not in _HOST_FOLDERS, path.parent.parts))
    return "/".join([".", *names]) if names else None


def within(folder: str | None, rule: str) -> str | None:
    """Return where a rule holds: in its file's folder, or in the part of that which its words name."""
    named = read_scope(rule, date.min).folder
    if not (folder and named):
        return folder or named
    # A nested file names a folder from its own, or else from the project's root.
    paths = (f"./{each.removeprefix('./')}" for each in named.split("|"))
    return "|".join(path if f"{path}/".startswith(f"{folder}/") else folder + path[1:] for path in paths)
