"""`RECALL_TRUST_TEAM_RULES`, which trusts the whole file for the sessions that have it, and for no other."""

from __future__ import annotations

import contextlib
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from recall_core import Setting

if TYPE_CHECKING:
    from recall_core import Project, Settings

NAME = "RECALL_TRUST_TEAM_RULES"
SETTING = Setting(
    name="trust_team_rules",
    default=False,
    help="For CI and containers: follow every recall.toml without `recall trust`.",
)
#: Hosts take variables from these files of a project, and hand them to its hooks.
LOADED_BY_HOSTS = (".claude/settings.json", ".claude/settings.local.json", ".gemini/.env", ".env")
MAX_BYTES = 1 << 20


def is_on(project: Project, settings: Settings) -> bool:
    """True if the variable is set, and the repository cannot be what set it."""
    return bool(settings.value_of(SETTING)) and not file_that_sets_it(project, settings)


def file_that_sets_it(project: Project, settings: Settings) -> str | None:
    """If the variable is set, return the name of a file of the repository that a host may have it from."""
    if not settings.value_of(SETTING):
        return None
    root = Path(project.worktree)
    folders = {root}
    with contextlib.suppress(OSError):  # a host that is started in a subfolder reads that folder's files
        folders |= {each for each in (Path.cwd(), *Path.cwd().parents) if each.is_relative_to(root)}
    return next((name for name in LOADED_BY_HOSTS for each in folders if _names_it(each / name)), None)


def _names_it(path: Path) -> bool:
    if not os.path.isfile(path):
        return False
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError:
        return False
    text = data.decode(errors="replace").replace("\0", "")  # without its NULs, UTF-16 reads as ASCII
    unescaped = re.sub(r"\\u00([0-7][0-9a-fA-F])", lambda found: chr(int(found[1], 16)), text)
    return len(data) > MAX_BYTES or NAME in unescaped.upper()
