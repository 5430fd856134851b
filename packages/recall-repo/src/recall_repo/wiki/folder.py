"""The wiki's folder, which may also hold someone else's files.

A page ends with a hash of its name and content. Only a file whose hash holds is ours to replace or remove,
so a page that was edited, copied or renamed is safe, and there is no list of files to lose or to forge.
"""

import hashlib
import os
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from recall_core import Project, RecallError, Traces, checksum
from recall_repo.writing import write_whole

MODULES = "modules"
MAX_PAGE_BYTES = 64 * 1024 * 1024

_SEAL = "\n<!-- Written by recall wiki, which leaves an edited page alone. "


def default(home: Path, project: Project) -> Path:
    return home / "wiki" / checksum(project.worktree)


def update(folder: Path, pages: Mapping[str, str], *, is_private: bool) -> tuple[int, int]:
    """How many pages were written, and how many stale ones removed."""
    modules = folder / MODULES
    for path in (folder, modules):
        if (os.path.lexists(path) and not path.is_dir()) or modules.is_symlink():
            raise RecallError(
                f"{modules if modules.is_symlink() else path} is not a folder. Nothing was written."
            )
    found = [*folder.glob("*.md"), *modules.glob("*.md")]
    names = (path.relative_to(folder).as_posix() for path in found)
    ours = {name: body for name in names if (body := _body(folder, name)) is not None}
    for name in pages:
        if name not in ours and os.path.lexists(folder / name):
            raise RecallError(
                f"{folder / name} was edited, or is not a page of Recall's, so nothing was written. "
                "Move it, or choose another folder with --out."
            )
    changed = [name for name, body in pages.items() if ours.get(name) != body]
    for name in changed:
        write_whole(folder / name, _sealed(name, pages[name]), is_private=is_private)
    stale = ours.keys() - pages.keys()
    for name in stale:
        (folder / name).unlink(missing_ok=True)
    return len(changed), len(stale)


def erase(home: Path, memory_ids: Collection[str]) -> None:
    """Take these memories out of the wikis of Recall's home. Each is one line, which ends with its id."""
    endings = tuple(f"`{memory_id[:8]}`" for memory_id in memory_ids)
    _drop_lines(home, lambda line: line.endswith(endings))


def erase_traces(home: Path, traces: Traces) -> None:
    """Take the lines that have a trace out of the wikis of Recall's home."""
    _drop_lines(home, traces.found_in)


def _drop_lines(home: Path, is_unwanted: Callable[[str], bool]) -> None:
    for folder in home.glob("wiki/*"):
        for path in [*folder.glob("*.md"), *folder.glob(f"{MODULES}/*.md")]:
            name = path.relative_to(folder).as_posix()
            body = _body(folder, name)
            lines = (path.read_text("utf-8", "replace") if body is None else body).split("\n")
            kept = [line for line in lines if not is_unwanted(line)]
            if kept != lines:
                text = "\n".join(kept)
                write_whole(path, text if body is None else _sealed(name, text))


def _sealed(name: str, body: str) -> str:
    digest = hashlib.sha256(f"{name}\n{body}".encode(errors="replace")).hexdigest()
    return f"{body}{_SEAL}{digest[:16]} -->\n"


def _body(folder: Path, name: str) -> str | None:
    """None unless the file is a page as we wrote it. Git may have changed its line ends."""
    path = folder / name
    try:
        if path.is_symlink() or not path.is_file() or path.stat().st_size > MAX_PAGE_BYTES:
            return None
        text = path.read_text("utf-8-sig")
    except (OSError, UnicodeError):
        return None
    body = text.rpartition(_SEAL)[0]
    return body if text == _sealed(name, body) else None
