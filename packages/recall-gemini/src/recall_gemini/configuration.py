"""Where Gemini CLI keeps its settings, and what they say."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from recall_core import JsoncPath, JsonEdit, RecallError


def user_folder(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("GEMINI_CLI_HOME") or environ.get("HOME") or Path.home(), ".gemini")


def settings_in(folder: Path) -> Path:
    return JsoncPath(folder, "settings.json")


def setting(cwd: str, environ: Mapping[str, str], *keys: str) -> Any:
    """Return a setting for a session that starts in `cwd`: that folder's, or else the user's, or None."""
    files = map(settings_in, (Path(cwd, ".gemini"), user_folder(environ)))
    values = (JsonEdit.find(JsonEdit.read(file), *keys) for file in files)
    return next((value for value in values if value is not None), None)


def context_file_names(cwd: str, environ: Mapping[str, str]) -> list[str]:
    """Return the names of the rule files that are loaded as well as GEMINI.md."""
    try:
        names = setting(cwd, environ, "context", "fileName")
    except RecallError:
        return []
    listed = names if isinstance(names, list) else [names]
    return [name.strip() for name in listed if isinstance(name, str) and name.strip()]
