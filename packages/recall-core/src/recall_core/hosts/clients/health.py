"""Checking and repairing the entries of the read-only server."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from recall_core.app import Recall
from recall_core.base.checks import Check
from recall_core.base.errors import RecallError
from recall_core.hosts.clients.entry import NAME, ContextEntry, is_ours
from recall_core.hosts.clients.known import Client, known_clients
from recall_core.hosts.installer import Target, executable
from recall_core.hosts.repairs import is_same_program
from recall_core.hosts.wiring import documents
from recall_core.hosts.wiring.documents import Document
from recall_core.hosts.wiring.edits import Edit
from recall_core.hosts.wiring.rewrites import rewrite_of, would_change


def entry_checks(recall: Recall) -> Iterator[Check]:
    """Yield a check for each entry that exists. Having none is no fault."""
    for client, target, entry in _entries(recall):
        subject, path = f"{client.name} {NAME}", entry.config.path
        try:
            found = entry.own_entry()
        except RecallError as error:
            yield Check(subject=subject, status="fault", detail=str(error))
            continue
        if found and (fault := _fault(found, entry, target)):
            yield Check(subject=subject, status="fault", detail=f"In {path}, {fault}. Run `recall repair`.")
        elif found:
            yield Check(subject=subject, status="ok", detail=f"{found['command']}, in {path}")


def entry_repairs(recall: Recall, scope: str, former_roots: Sequence[str]) -> Iterator[Edit]:
    for client, target, entry in _entries(recall):
        if scope not in (target.scope, "all"):
            continue
        roots = () if target.is_global else former_roots
        left_behind = [each for root in roots if (each := _left_behind(client, target, entry, root))]
        if left_behind or entry.own_entry():
            repair = partial(_repair, entry=entry, target=target, left_behind=left_behind, former_roots=roots)
            edit = rewrite_of(entry.config.path, f"the entry of {NAME}", repair)
            if would_change(edit):
                yield edit


def _entries(recall: Recall) -> Iterator[tuple[Client, Target, ContextEntry]]:
    for client in known_clients(recall).values():
        for target in client.target.both_scopes:
            if config := client.mcp_config(target):
                yield client, target, ContextEntry(config)


def _fault(found: Document, entry: ContextEntry, target: Target) -> str | None:
    if not shutil.which(found["command"], path=target.environ.get("PATH")):
        return f"{found['command']} is gone"
    if root := _wrong_root(found, entry):
        return f"it serves {root}, not this project"
    return None


def _wrong_root(found: Document, entry: ContextEntry) -> str | None:
    """Return the entry's `--root` if it is another folder, as after the project was moved or copied."""
    arguments, wanted = found["args"], entry.config.root
    root = str(arguments[arguments.index("--root") + 1]) if "--root" in arguments[:-1] else ""
    return root if wanted and os.path.isabs(wanted) and os.path.isabs(root) and root != wanted else None


def _left_behind(client: Client, target: Target, entry: ContextEntry, root: str) -> ContextEntry | None:
    """Return the entry that the client keeps under the project's old path, if there is one."""
    config = client.mcp_config(target.replace(project=target.project.replace(root=root, worktree=root)))
    old = ContextEntry(config) if config and config.path == entry.config.path else None
    return old if old and old.keys != entry.keys and old.own_entry() else None


def _repair(
    document: Document,
    entry: ContextEntry,
    target: Target,
    left_behind: Sequence[ContextEntry],
    former_roots: Sequence[str],
) -> None:
    for old in left_behind:
        if not documents.find(document, *entry.keys):
            documents.section(document, *entry.keys).update(documents.find(document, *old.keys))
        documents.discard(document, old.keys)
    if not is_ours(found := entry.found_in(document)):
        return
    if not is_same_program(found["command"], executable("recall"), target):
        found["command"] = str(executable("recall"))
    wrong_root = _wrong_root(found, entry)
    found["args"] = [
        entry.config.root
        if wrong_root and word == wrong_root
        else _moved(word, former_roots, target.project.root)
        for word in found["args"]
    ]
    entry.write(document, found)


def _moved(word: object, former_roots: Sequence[str], root: str) -> object:
    """Update an argument that is a path inside a former root, such as that of a separate store."""
    for former in former_roots:
        if isinstance(word, str) and Path(word).is_relative_to(former):
            return str(root / Path(word).relative_to(former))
    return word
