"""Finding wiring that points at a missing or different installation, or at a project's old folder."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from recall_core.hosts.bridge.extension import Extension
from recall_core.hosts.installer import Installer, Target, executable
from recall_core.hosts.mcp_entry import McpEntry
from recall_core.hosts.wiring import documents, json_text
from recall_core.hosts.wiring.documents import Document
from recall_core.hosts.wiring.edits import Edit, JsonEdit, OwnFile
from recall_core.hosts.wiring.rewrites import mentions, rewrite_of, text_of, would_change

_SUMMARY = "the path to Recall"
_SERVERS = McpEntry([])


def repairs(installer: Installer, target: Target, former_roots: Sequence[str]) -> list[Edit]:
    """Return the edits that repair the wiring at the target's scope."""
    wanted = installer.edits(target)
    moves = [] if target.is_global else [_moves(installer, target, wanted, root) for root in former_roots]
    repointed = [
        rewrite_of(path, _SUMMARY, partial(_repoint, keys=keys, target=target))
        for path, keys in installer.config_files(target)
        if mentions(path, "recall-hook", '"recall"', ".recall")  # another file may not even parse
    ]
    return [
        *(edit for edits in moves for edit in edits),
        *filter(would_change, repointed),
        *(edit for edit in wanted if _runs_another_hook(edit, target) or _is_stale_extension(edit)),
    ]


def is_wired_at(installer: Installer, target: Target) -> bool:
    """True if the config files of this scope, not counting the other, have anything of Recall's."""
    files = {path for path, _ in installer.config_files(target)}
    texts = ((edit, text_of(edit.path)) for edit in installer.removals(target) if edit.path in files)
    return any(text and edit.removed(text) != text for edit, text in texts)


def _repoint(document: Document, keys: Sequence[str], target: Target) -> None:
    part = documents.find(document, *keys)
    for _, holder in _nested_objects(documents.find(part, "hooks")):
        for field, value in holder.items():  # Hosts differ in what they call the command.
            parsed = target.parse_hook_command(value) if isinstance(value, str) else None
            if parsed and not is_same_program(parsed.program, target.hook_program, target):
                old, new = f'"{parsed.program}"', f'"{target.hook_program.as_posix()}"'
                for other, text in holder.items():  # The command may be given for another shell too.
                    holder[other] = text.replace(old, new) if isinstance(text, str) else text
                holder[field] = target.hook_command(parsed.wiring)
    # Look only one level down: the servers below that belong to other projects.
    for servers in part.values() if isinstance(part, dict) else ():
        program = _SERVERS.command_in(servers)
        if program and not is_same_program(program, executable("recall"), target):
            _SERVERS.install(servers)


def is_same_program(program: str, ours: Path, target: Target) -> bool:
    found = shutil.which(program, path=target.environ.get("PATH"))
    return found is not None and os.path.samefile(found, ours)


def _runs_another_hook(edit: Edit, target: Target) -> bool:
    """True if a file that is wholly Recall's, such as an extension, names another installation's hook."""
    text = text_of(edit.path) if isinstance(edit, OwnFile) else ""
    spellings = (json.dumps(str(target.hook_program)), target.hook_command())
    is_stale = any(ours in edit.installed(None) and ours not in text for ours in spellings if text)
    return is_stale and OwnFile.MARK in text


def _is_stale_extension(edit: Edit) -> bool:
    """True if the installed file is Recall's, but its code is not this release's."""
    text = text_of(edit.path) if isinstance(edit, Extension) else ""
    return OwnFile.MARK in text and text != edit.installed(None)


def _moves(installer: Installer, target: Target, wanted: Sequence[Edit], root: str) -> Iterator[Edit]:
    """Yield an edit for each file that still names the project's old `root`.

    Files inside the project have moved with it, so these are the ones outside.
    """
    former = target.replace(project=target.project.replace(root=root, worktree=root))
    for old in installer.removals(former):
        text = text_of(old.path)
        for new in wanted:
            is_pair = new.path == old.path and isinstance(old, JsonEdit)
            if is_pair and text and old.removed(text) != text:
                yield _Move(old, new)


class _Move(Edit):
    def __init__(self, old: Edit, new: Edit) -> None:
        super().__init__(new.path, "the project's path")
        self._old, self._new = old, new

    def installed(self, text: str | None) -> str:
        """Move the entries, with whatever the user has added to the server's, such as `env`."""
        both = self._new.installed(text)
        moved = self._old.removed(both)
        document = json.loads(json_text.as_strict(moved))
        before = _server_entries(json.loads(json_text.as_strict(text or "{}")))
        after = _server_entries(document)
        for lost in before.keys() - after.keys():
            for gained in after.keys() - before.keys():
                after[gained].update(before[lost] | after[gained])
        return json_text.rewrite(moved, document)

    def removed(self, text: str) -> str:
        return text


def _server_entries(document: Document) -> dict[tuple[Any, ...], Any]:
    objects = _nested_objects(document)
    return {keys: servers["recall"] for keys, servers in objects if _SERVERS.command_in(servers)}


def _nested_objects(value: Any, keys: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Document]]:
    """Yield each object at any depth, with the keys that lead to it."""
    if isinstance(value, dict):
        yield keys, value
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _nested_objects(item, (*keys, key))
