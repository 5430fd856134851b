"""Finding adopted rules in a checkout's files, as those are now."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from recall_core.base.project import Project
from recall_core.base.text import checksum
from recall_core.features.guards.followed import tables
from recall_core.features.guards.followed.tables import Reading
from recall_core.rule_files import WrittenRule, finding, rules_in_file, words_of_rule
from recall_core.rule_files.finding import RuleFile
from recall_core.rule_files.location import folder_of
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.base.memory import Memory
    from recall_core.features.guards.lookup import Breach


class Line(NamedTuple):
    """A rule, and the file that has it."""

    path: str
    rule: WrittenRule


def lines_in(files: Iterable[RuleFile]) -> dict[str, list[Line]]:
    """Return the places of each rule by its fingerprint, which is the same wherever in its scope it moves."""
    found: dict[str, list[Line]] = {}
    for file in files:
        for rule in rules_in_file(file.read_as, file.inherited + file.text) if file.text else ():
            fingerprint = checksum(f"{rule.folder}\n{words_of_rule(rule.text)}")
            number = rule.line - file.inherited.count("\n")
            found.setdefault(fingerprint, []).append(Line(file.path, rule.replace(line=number)))
    return found


def checksums_of(files: Iterable[RuleFile]) -> dict[str, str]:
    """Return a checksum of each file's text and of the scopes that it is read in, which importers decide."""
    found: dict[str, str] = {}
    for file in files:
        scope = (folder_of(file.read_as), file.inherited)
        found[file.path] = checksum(f"{found.get(file.path)} {scope} {file.text}")
    return found


def reading_of(files: Sequence[RuleFile], lines: dict[str, list[Line]]) -> Reading:
    places = {key: [(each.path, each.rule.line) for each in found] for key, found in lines.items()}
    return Reading(checksums_of(files), places)


def have_changed(store: Store, project: Project) -> bool:
    """True if the followed files differ from the checkout's last reading."""
    paths, last = tables.files(store, store.project_id(project)), tables.reading(store, project)
    if not (paths and os.path.isdir(project.worktree)):  # a worker may come after the worktree has gone
        return False
    return not last or last.checksums != checksums_of(finding.with_imports(project.worktree, paths))


def places_now(store: Store, project: Project, rules: Collection[Memory]) -> dict[str, list[tuple[str, int]]]:
    """Return, by a rule's id, the paths and lines that have it. Only a file that has changed is parsed."""
    last = tables.reading(store, project) or Reading({}, {})
    paths = tables.files(store, store.project_id(project)) or [rule.source or "" for rule in rules]
    files = finding.with_imports(project.worktree, paths)
    same = {path for path, now in checksums_of(files).items() if last.checksums.get(path) == now}
    found = {
        rule.id: [(path, line) for path, line in last.places.get(rule.source_hash or "", ()) if path in same]
        for rule in rules
    }
    if missing := [rule for rule in rules if not found[rule.id]]:
        lines = lines_in(file for file in files if file.path not in same)
        for rule in missing:
            found[rule.id] = [(each.path, each.rule.line) for each in lines.get(rule.source_hash or "", ())]
    return found


def still_written(store: Store, project: Project, breaches: Sequence[Breach]) -> list[Breach]:
    """Drop the breaches of adopted rules that the checkout lacks, and give the rest their present line."""
    places: dict[str, list[tuple[str, int]]] = {}
    for elsewhere in {each.elsewhere for each in breaches if each.memory.is_adopted}:
        rules = [each.memory for each in breaches if each.memory.is_adopted and each.elsewhere == elsewhere]
        places |= places_now(store, elsewhere or project, rules)
    kept = []
    for breach in breaches:
        if not (rule := breach.memory).is_adopted:
            kept.append(breach)
        elif places[rule.id]:
            path, line = places[rule.id][0]
            metadata = {**(rule.metadata or {}), "line": line}
            kept.append(breach.replace(memory=rule.replace(source=path, metadata=metadata)))
    return kept
