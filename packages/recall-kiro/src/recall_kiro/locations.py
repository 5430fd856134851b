"""Where Kiro keeps its files, and what they and `kiro-cli` say about it."""

from __future__ import annotations

import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

from recall_core import JsonEdit, Target


def folder(target: Target) -> Path:
    if target.is_global:
        return Path(target.environ.get("KIRO_HOME") or target.user_folder / ".kiro")
    return Path(target.project.worktree, ".kiro")


def program(target: Target) -> str | None:
    return shutil.which("kiro-cli", path=target.environ.get("PATH", ""))  # plain `kiro` can be the IDE


def chat_setting(target: Target, name: str) -> str:
    settings = JsonEdit.read(folder(target.replace(is_global=True)) / "settings" / "cli.json")
    return str(settings.get(f"chat.{name}") or JsonEdit.find(settings, "chat", name) or "")


def version(target: Target) -> tuple[int, int] | None:
    """None if Kiro is not installed or will not say."""
    kiro = program(target)
    return _ask_version(kiro, frozenset(target.environ.items())) if kiro else None


@cache  # one setup needs it at several points
def _ask_version(kiro: str, environ: frozenset[tuple[str, str]]) -> tuple[int, int] | None:
    try:
        done = subprocess.run(
            [kiro, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=5, env=dict(environ)
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(rb"(\d+)\.(\d+)", done.stdout)
    return (int(found[1]), int(found[2])) if found else None
