"""Reading the patches of `apply_patch`, the tool with which OpenAI's models edit files in any host."""

from __future__ import annotations

import os

from recall_core.base.events import FileAccess

_FILE_HEADERS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


def files_in_patch(patch: str, cwd: str) -> tuple[FileAccess, ...]:
    """Return the files that a patch changes.

    A file that is moved is listed under both names, with its changes under the new one.
    """
    files: list[tuple[str, list[str], list[str]]] = []
    gone: set[str] = set()
    new: set[str] = set()
    for line in patch.replace("\r\n", "\n").split("\n"):
        if line.startswith(_FILE_HEADERS):
            files.append((os.path.join(cwd, line.partition(":")[2].strip()), [], []))
            if line.startswith(("*** Delete", "*** Move")):
                gone.add(files[-2 if line.startswith("*** Move") and files[1:] else -1][0])
            if line.startswith(("*** Add", "*** Move")):
                new.add(files[-1][0])
        elif files and line.startswith(("+", "-")):
            _, added, removed = files[-1]
            (added if line[0] == "+" else removed).append(line[1:])
    return tuple(
        FileAccess(
            path=path,
            added="\n".join(added),
            removed="\n".join(removed),
            is_deleted=path in gone,
            may_be_new=path in new,
        )
        for path, added, removed in files
    )
