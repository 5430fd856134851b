"""Telling an agent of the guarded rules in files that its host does not load, in the room that is left."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from recall_core.base.text import checksum
from recall_core.features.guards.followed import lines, tables
from recall_core.features.guards.lookup import KIND
from recall_core.memories import team
from recall_core.memories.briefing import BYTES_PER_TOKEN, SHORTEST_LABEL, listed
from recall_core.memories.places import Place
from recall_core.rule_files import finding
from recall_core.rule_files.finding import RuleFile
from recall_core.rule_files.location import folder_of
from recall_core.rule_files.presence import rules_still_in
from recall_core.store import derived
from recall_core.store.reader import Selection

if TYPE_CHECKING:
    from recall_core.base.memory import Memory
    from recall_core.base.runtime import Capabilities
    from recall_core.contexts.hook import HookContext

HEADING = "Rules from this repository's files, which Recall enforces. The user's own notes come first."
MAX_CONSIDERED = 200


def briefing(context: HookContext, cwd: str) -> str:
    """Return the list of the guarded rules that the host has not loaded by itself, or "" if it has all."""
    store, project = context.store, context.project
    room = min(context.bytes_left, context.settings.load_budget_tokens * BYTES_PER_TOKEN - context.bytes_used)
    paths, of_team = tables.files(store, store.project_id(project)), team.from_rule_files(store, project)
    if not (paths or of_team) or room < len(HEADING) + SHORTEST_LABEL:
        return ""
    sources = list(dict.fromkeys([*paths, *(rule.rule_file or "" for rule in of_team)]))
    files = finding.with_imports(project.worktree, sources)
    host = context.runtime.capabilities
    configured = context.runtime.configured_rule_files(cwd, context.environ)
    host = host.replace(rule_files=(*host.rule_files, *configured))
    loaded = _loaded_by_host(host, project.worktree, cwd, sources)
    # By content, so that a link or a copy counts as the file itself.
    checksums = {checksum(file.text) for file in loaded}
    known = {file.path for file in files if checksum(file.text) in checksums}
    if all(file.path in known or not file.text for file in files):
        return ""
    rules = store.memories(Selection(project=project, adopted=True))[::-1]
    places = lines.places_now(store, project, rules)
    adopted = [rule for rule in rules if places[rule.id] and known.isdisjoint(dict(places[rule.id]))]
    guarded = derived.with_ids(store, KIND, [rule.id for rule in _nearest_first(context, adopted)])
    of_team = [rule for rule in of_team if rule.rule_file not in known]
    for file in loaded if of_team else ():  # another file may have the same line
        repeated = rules_still_in(project.worktree, file.path, [rule.text for rule in of_team])
        of_team = [rule for rule in of_team if rule.text not in repeated]
    anywhere = Place(project, [cwd])
    anywhere.wants_every_folder = True
    unknown = _nearest_first(context, [*of_team, *(rule for rule in adopted if rule.id in guarded)])
    wanted = [rule for rule in unknown if rule.guard_mode != "off"]
    page = listed(HEADING, context.holding_at(anywhere, wanted), room)
    context.note_delivery(page.shown, "briefing")
    return page.text


def _nearest_first(context: HookContext, rules: list[Memory]) -> list[Memory]:
    return sorted(rules, key=lambda rule: not context.own_folder.holds(rule))[:MAX_CONSIDERED]


def _loaded_by_host(host: Capabilities, root: str, cwd: str, followed: Iterable[str]) -> list[RuleFile]:
    """Return the files that the host loads by itself."""
    here = Path(cwd).resolve()
    above = {Path(root), *(folder for folder in (here, *here.parents) if folder.is_relative_to(root))}
    nested = {Path(root, folder_of(path) or "") for path in followed}

    def in_folder(folder: Path, pattern: str) -> list[str]:
        if folder not in above and not pattern.startswith("**/"):
            return []
        names = pattern.removeprefix("**/").split("|")
        return next(filter(None, (finding.matching(root, folder, name) for name in names)), [])

    folders = above | nested
    patterns = dict.fromkeys(folders, host.rule_files)
    fixed = [pattern for pattern in host.rule_files if "*" not in pattern.removeprefix("**/")]
    with_own = {folder for folder in folders if any(in_folder(folder, pattern) for pattern in fixed)}
    if with_own.isdisjoint(above):
        patterns |= dict.fromkeys(folders - with_own, host.rule_files + host.fallback_rule_files)
    paths = [path for folder in folders for each in patterns[folder] for path in in_folder(folder, each)]
    files = [finding.read(root, path) for path in paths]
    if host.follows_imports:
        imported = finding.with_imports(root, paths)
        files += [file for file in imported if Path(root, file.path).is_relative_to(here)]
    return files
