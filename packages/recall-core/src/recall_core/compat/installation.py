"""Finding claude-recall, which Recall replaces: its database, and its entries in a host's files."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.base.home import user_folder
from recall_core.base.settings import LEGACY_PREFIX
from recall_core.hosts.installer import Installer, Target
from recall_core.hosts.wiring import documents
from recall_core.hosts.wiring.documents import Document
from recall_core.hosts.wiring.edits import DocumentEdit, Edit
from recall_core.hosts.wiring.rewrites import mentions, rewrite_of, would_change

NAME = "claude-recall"

_PROGRAM = rf"(?:^|[\s/\\\"']){NAME}(?:@[\w.^~-]+|-cli\.js|\.cmd)?[\"']?"
_HOOK = re.compile(rf"{_PROGRAM}\s+hook\s+run\s|\.claude[/\\]hooks[/\\]search_enforcer\.py")
_SERVER = re.compile(rf"{_PROGRAM}\s+mcp\s+start\b")
_HARMLESS_ENDING = re.compile(r"(?:\s*\d?>\s*(?:/dev/null|&\d))*(?:\s*\|\|\s*true)?\s*$")


def usual_folder(environ: Mapping[str, str]) -> Path:
    return user_folder(environ) / f".{NAME}"


def database_path(environ: Mapping[str, str]) -> Path:
    folder = environ.get(f"{LEGACY_PREFIX}DB_PATH") or str(usual_folder(environ))
    start = user_folder(environ) / folder[2:] if folder.startswith("~/") else Path(folder).absolute()
    return start / (environ.get(f"{LEGACY_PREFIX}DB_NAME") or f"{NAME}.db")


def database(recall: Recall) -> Path | None:
    return path if (path := database_path(recall.environ)).is_file() else None


def removals(installer: Installer, target: Target) -> list[Edit]:
    """Return the edits that take claude-recall's entries out of the files at the target's scope."""
    edits = [
        rewrite_of(path, f"{NAME}'s entries", partial(_remove_entries, keys=keys))
        for path, keys in installer.config_files(target)
        if mentions(path, NAME, "search_enforcer.py")
    ]
    return [edit for edit in edits if _can_change(edit)]


def shared_commands(installer: Installer, target: Target) -> list[Path]:
    """Return the files in which one hook runs claude-recall and something else. The user must edit those."""
    return [
        path
        for path, keys in installer.config_files(target)
        if mentions(path, NAME, "search_enforcer.py")
        and _can_change(rewrite_of(path, "", partial(_remove_hooks, keys=keys, is_theirs=_runs_more)))
    ]


def _can_change(edit: DocumentEdit) -> bool:
    try:
        return would_change(edit)
    except RecallError:  # the host cannot read it either, so nothing in it fires
        return False


def _remove_entries(document: Document, keys: Sequence[str]) -> None:
    if _remove_hooks(document, keys, _is_hook):
        documents.discard(document, [*keys, "hooksVersion"])
    servers = documents.find(document, *keys, "mcpServers")
    for name, server in list(servers.items()) if isinstance(servers, dict) else ():
        if _is_server(server):
            del servers[name]
            for grants in ("tools", "allowedTools"):
                _remove_matching(document, [*keys, grants], rf"@{re.escape(name)}(/.*)?")
    _remove_matching(document, [*keys, "packages"], rf"npm:{NAME}(@.*)?")


def _remove_matching(document: Document, path: Sequence[str], pattern: str) -> None:
    if isinstance(items := documents.find(document, *path), list):
        items[:] = [
            item for item in items if not re.fullmatch(pattern, str(documents.find(item, "source") or item))
        ]


def _remove_hooks(document: Document, keys: Sequence[str], is_theirs: Callable[[str], bool]) -> bool:
    """Remove the hooks whose command `is_theirs`, and return whether there were any.

    Hosts keep hooks in a list or in a map by event, and singly or in groups.
    """

    def without(value: Any) -> Any:
        """Return the value without their hooks, or None if that leaves nothing."""
        command = documents.find(value, "command") or documents.find(value, "action", "command")
        if isinstance(command, str):
            return None if is_theirs(command) else value
        if isinstance(value, list) and value:
            return [kept for item in value if (kept := without(item)) is not None or item is None] or None
        if isinstance(value, dict) and value.get("hooks"):
            return (kept := without(value["hooks"])) and value | {"hooks": kept}
        if isinstance(value, dict) and value:
            pairs = ((key, item, without(item)) for key, item in value.items())
            return {key: kept for key, item, kept in pairs if kept is not None or item is None} or None
        return value

    hooks = documents.find(document, *keys, "hooks")
    if (remaining := without(hooks)) == hooks:
        return False
    documents.section(document, *keys)["hooks"] = remaining or type(hooks)()
    return True


def _is_hook(command: str) -> bool:
    return bool(_HOOK.search(command)) and not _runs_more(command)


def _runs_more(command: str) -> bool:
    """True if the command runs claude-recall's hook and another command too."""
    return bool(_HOOK.search(command) and re.search(r"[;&|\n]", _HARMLESS_ENDING.sub("", command)))


def _is_server(server: Any) -> bool:
    arguments = documents.find(server, "args")
    words = [documents.find(server, "command"), *(arguments if isinstance(arguments, list) else ())]
    return bool(_SERVER.search(" ".join(map(str, words))))
