"""Where each project was when it was set up, since some hosts file its wiring under its path."""

import contextlib
import json
import os
from pathlib import Path

from recall_core.base.home import Home, files_in, write_atomically
from recall_core.base.project import Project, locate
from recall_core.base.text import checksum


def record(home: Home, project: Project) -> None:
    with contextlib.suppress(OSError):  # without the record, only the repair after a move is lost
        place = {"root": project.root, "aliases": locate(project.root).aliases}
        write_atomically(_folder(home) / f"{checksum(project.root)}.json", json.dumps(place).encode())


def former_roots(home: Home, project: Project) -> list[str]:
    """Return the folders that this project has moved from.

    A folder that still exists is another clone, and keeps its own wiring.
    """
    aliases, roots = set(locate(project.root).aliases), []  # a pinned id may be that of many folders
    for file in files_in(_folder(home), ".json"):
        with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
            place = json.loads(file.read_bytes())
            if aliases.intersection(place["aliases"]) and not os.path.exists(place["root"]):
                roots.append(place["root"])
    return roots


def _folder(home: Home) -> Path:
    return home.backups / "config" / "places"
