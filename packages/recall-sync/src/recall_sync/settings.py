"""What the user has chosen: the remote, and the projects that are left out.

They are not among Recall's settings, since a variable overrides those, and a repository can set variables
through its agent's config or through direnv.
"""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from recall_core import Project, Recall, RecallError, write_atomically
from recall_sync import places

VERSION = 1


class SyncOffError(RecallError):
    """No remote has been set up."""


@dataclass(frozen=True)
class SyncSettings:
    """The content of `sync/settings.json`."""

    #: Empty while sync is off.
    url: str = ""
    #: Kept by their aliases and not by id, since one may have no id yet, and a merge changes ids.
    left_out: tuple[Project, ...] = ()

    @classmethod
    def load(cls, home: Path) -> SyncSettings:
        """Read them. A file that cannot be read stops the sync, or it might send what was left out."""
        path = places.settings(home)
        try:
            data = json.loads(path.read_bytes())
            if data["version"] != VERSION:
                raise RecallError(f"{path} is from a newer Recall. Upgrade this one to sync.")
            return cls(_text(data["url"]), tuple(map(_project, data["left_out"])))
        except FileNotFoundError:
            return cls()
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            raise RecallError(
                f"{path} cannot be read, so nothing is synced. Delete it, and run `recall sync setup` again "
                "with any projects to leave out."
            ) from None

    def save(self, home: Path) -> None:
        """Write them, or remove the file if nothing is left to say."""
        if self == SyncSettings():
            places.settings(home).unlink(missing_ok=True)
            return
        left_out = [{"root": each.root, "aliases": each.aliases} for each in self.left_out]
        data = {"version": VERSION, "url": self.url, "left_out": left_out}
        write_atomically(places.settings(home), json.dumps(data, indent=2).encode(), durable=True)


def require_on(recall: Recall) -> SyncSettings:
    """Return the settings. Raises `SyncOffError` if there is no remote."""
    settings = SyncSettings.load(recall.home.path)
    if not settings.url:
        raise SyncOffError("Sync is off. Turn it on with `recall sync setup URL`.")
    return settings


def _project(data: Any) -> Project:
    if not isinstance(data["aliases"], list):
        raise TypeError
    root = _text(data["root"])
    return Project(root=root, worktree=root, aliases=tuple(map(_text, data["aliases"])))


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value
