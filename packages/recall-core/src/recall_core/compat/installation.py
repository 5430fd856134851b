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
    """An edit for each part of a file, at the target's scope, that has something of claude-recall's."""
    edits = [
        rewrite_of(path, f"{NAME}'s entries", partial(_take_out, keys=keys))
        for path, keys in installer.config_files(target)
        if mentions(path, NAME, "search_enforcer.py")
    ]
    return [edit for edit in edits if _can_change(edit)]


def shared_commands(installer: Installer, target: Target) -> list[Path]:
    """The files in which a hook runs claude-recall and something else too. Only the user can part those."""
    return [
        path
        for path, keys in installer.config_files(target)
        if mentions(path, NAME, "search_enforcer.py")
        and _can_change(rewrite_of(path, "", partial(_drop_hooks, keys=keys, is_theirs=_is_shared)))
    ]


def _can_change(edit: DocumentEdit) -> bool:
    try:
        return would_change(edit)
    except RecallError:  # the host cannot read it either, so nothing in it fires
        return False


def _take_out(document: Document, keys: Sequence[str]) -> None:
    if _drop_hooks(document, keys, _is_hook):
        documents.discard(document, [*keys, "hooksVersion"])
    servers = documents.find(document, *keys, "mcpServers")
    for name, server in list(servers.items()) if isinstance(servers, dict) else ():
        if _is_server(server):
            del servers[name]
            for grants in ("tools", "allowedTools"):
                _drop(document, [*keys, grants], rf"@{re.escape(name)}(/.*)?")
    _drop(document, [*keys, "packages"], rf"npm:{NAME}(@.*)?")


def _drop(document: Document, path: Sequence[str], pattern: str) -> None:
    if isinstance(items := documents.find(document, *path), list):
        items[:] = [
            item for item in items if not re.fullmatch(pattern, str(documents.find(item, "source") or item))
        ]


def _drop_hooks(document: Document, keys: Sequence[str], is_theirs: Callable[[str], bool]) -> bool:
    """In every shape: a list or a map by event, of hooks or of groups of them. True if any went."""

    def without(value: Any) -> Any:
        """None if it is theirs, or held nothing else."""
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
    return bool(_HOOK.search(command)) and not _is_shared(command)


def _is_shared(command: str) -> bool:
    return bool(_HOOK.search(command) and re.search(r"[;&|\n]", _HARMLESS_ENDING.sub("", command)))


def _is_server(server: Any) -> bool:
    arguments = documents.find(server, "args")
    words = [documents.find(server, "command"), *(arguments if isinstance(arguments, list) else ())]
    return bool(_SERVER.search(" ".join(map(str, words))))
