"""Everything that a handoff could hold, before it is cut to a budget."""

import contextlib
import os
import re
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from recall_core import Project, Recall, RecallError, redact
from recall_repo.changes import changed_files, relative_path
from recall_repo.graph.index import Impact, Symbol, opened
from recall_repo.handoff import files, git
from recall_repo.handoff.notes import add_notes
from recall_repo.handoff.pack import ChangedFile, Pack, Read
from recall_repo.handoff.wording import cleaned

MAX_TEXT_LENGTH = 4000
MAX_NAME_LENGTH = 100
MAX_QUOTED_LENGTH = 200
# No sensible budget has room for more, so the rest are only counted.
MAX_ENTRIES = 500
# A file that everything imports would otherwise fill the budget with names.
MAX_POINTERS = 8
SEARCH_HITS = 3
INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md")


@dataclass(frozen=True)
class Request:
    objective: str | None = None
    step: str | None = None
    sender: str | None = None
    target: str | None = None
    #: In place of git's changed files.
    changed: Sequence[str] = ()


def gather(recall: Recall, project: Project, request: Request) -> Pack:
    branch = git.branch(project)
    pack = Pack(
        objective=_typed(request.objective, "objective", MAX_TEXT_LENGTH),
        step=_typed(request.step, "step", MAX_TEXT_LENGTH),
        sender=_typed(request.sender, "sender's name", MAX_NAME_LENGTH) or None,
        target=_typed(request.target, "target's name", MAX_NAME_LENGTH) or None,
        branch=branch and cleaned(branch),
        commit=git.commit(project),
    )
    changed = _changed_paths(pack, recall, project, request.changed)
    with recall.read() as store:
        is_paused = store.is_paused(project)
        if checkpoint := None if is_paused else store.checkpoint(project):
            if checkpoint.quotable:
                pack.checkpoint = {part: cleaned(text) for part, text in checkpoint.parts.items() if text}
            else:
                pack.caveats.append("The checkpoint, which reads like planted instructions.")
        topic = " ".join([pack.objective, pack.step, pack.checkpoint.get("remaining", "")]).strip()
        if is_paused:
            pack.caveats.append("Rules, facts and the checkpoint: the user has paused Recall here.")
        else:
            add_notes(pack, recall, store, project, " ".join([topic, *changed[:20]]))
    _add_files(pack, recall, project, changed, topic)
    _fill_in_aims(pack)
    return pack


def _typed(text: str | None, what: str, limit: int) -> str:
    if len(text or "") > limit:
        raise RecallError(f"The {what} is over {limit:,} characters. Shorten it.")
    return cleaned(text or "")


def _fill_in_aims(pack: Pack) -> None:
    if remaining := pack.checkpoint.get("remaining"):
        first = re.split(r"; | (?:-|\d+[.)]) |(?<=\w\w[.!?]) ", remaining)[0]
        objective = f"Finish what the checkpoint says remains: {_quoted(remaining)}"
        step = f"From the checkpoint: {_quoted(first)}"
    else:
        objective = "None was given. Ask the user, unless the changes make it plain."
        step = "Open the required reads, and say where the work stands."
    pack.objective, pack.step = pack.objective or objective, pack.step or step


def _quoted(text: str) -> str:
    return text if len(text) <= MAX_QUOTED_LENGTH else text[:MAX_QUOTED_LENGTH] + "…"


def _changed_paths(pack: Pack, recall: Recall, project: Project, given: Sequence[str]) -> list[str]:
    named = [relative_path(project, path) for path in given]
    folders = [path for path in named if os.path.isdir(Path(project.worktree, path))]
    found: list[str] = []
    if folders or not named:
        try:
            found = [path for path in changed_files(project) if not _is_ours(recall, project, path)]
        except RecallError:
            pack.caveats.append("Changed files: git could not list them. See `git status`.")
        if not project.git_dir:
            pack.caveats.append("Changed files: this is not a git repository. Name them with --changed.")
    if named:
        found = [path for path in found if any(map(Path(path).is_relative_to, folders))]
    return sorted({*found, *named} - {*folders})


def _is_ours(recall: Recall, project: Project, path: str) -> bool:
    """Making a handoff changes Recall's home, and the file of `recall handoff > FILE`."""
    full = os.path.join(project.worktree, path)
    with contextlib.suppress(OSError):
        if os.path.samestat(os.lstat(full), os.fstat(1)):
            return True
    return full.startswith(f"{recall.home.cache.parent}{os.sep}")


def _add_files(pack: Pack, recall: Recall, project: Project, changed: list[str], topic: str) -> None:
    impact, hits = _ask_graph(pack, recall, project, changed, topic)
    covered, committed = set(impact.covered), git.committed_paths(project) if changed else set()
    ranked = sorted(changed, key=lambda path: (path not in committed, path not in covered))
    reads: list[Read | str] = []
    for path in _first(pack, "changed_files", ranked, MAX_ENTRIES):
        reads.append(read := files.examine(project.worktree, path))
        is_there = os.path.lexists(Path(project.worktree, path))
        if path in committed:
            status = "modified" if is_there else "deleted"
        elif read == files.ABSENT and not is_there:
            status = "missing"
        else:
            status = "added" if project.git_dir else "modified"
        skipped = read if isinstance(read, str) and status not in ("deleted", "missing") else None
        pack.changed_files.append(ChangedFile(redact(path), status, path in covered, skipped))
    others = [files.examine(project.worktree, path) for path in [*_named_in(topic), *INSTRUCTION_FILES]]
    # CLAUDE.md is often a link to AGENTS.md.
    distinct = {read.sha256: read for read in reversed(others) if isinstance(read, Read)}
    reads = [*reversed(distinct.values()), *reads, *(files.examine(project.worktree, path) for path in hits)]
    pack.required_reads = list(dict.fromkeys(read for read in reads if isinstance(read, Read)))
    affected = _located(impact.affected_symbols, topic)
    pointed_to = {each.rpartition(":")[0] for each in affected[:MAX_POINTERS]}
    for section, names in {
        "changed_symbols": _located(impact.changed_symbols, topic),
        "affected_symbols": affected,
        "affected_files": [path for path in impact.affected_files if path not in pointed_to],
        "tests": impact.tests,
    }.items():
        setattr(pack, section, [redact(name) for name in _first(pack, section, names, MAX_POINTERS)])


def _ask_graph(
    pack: Pack, recall: Recall, project: Project, changed: list[str], topic: str
) -> tuple[Impact, list[str]]:
    """What the changes affect. With no changes, the files that best match the topic."""
    nothing = Impact([], changed, [], [], [], [])
    if not changed and not (topic and project.git_dir):
        return nothing, []
    try:
        with opened(recall, project) as graph:
            if changed:
                return graph.impact(changed), []
            return nothing, [symbol.path for symbol in graph.search(topic[:MAX_QUOTED_LENGTH], SEARCH_HITS)]
    except (RecallError, OSError, sqlite3.Error):
        pack.caveats.append("Symbols and tests: the code graph could not be read. See `recall graph stats`.")
        return nothing, []


def _named_in(text: str) -> list[str]:
    words = (word.rstrip(".") for word in re.findall(r"[\w./@+-]+", text))
    paths = (os.path.normpath(word) for word in words if "." in word or "/" in word)
    return list(dict.fromkeys(paths))[:MAX_ENTRIES]


def _located(symbols: Iterable[Symbol], topic: str) -> list[str]:
    """Those that the topic names come first."""
    words = set(re.findall(r"\w+", topic))
    ranked = sorted(symbols, key=lambda each: words.isdisjoint(each.name.split(".")))
    return [f"{each.path}:{each.line} {each.name}" for each in ranked if each.name != "<module>"]


def _first(pack: Pack, section: str, entries: list[str], limit: int) -> list[str]:
    if len(entries) > limit:
        pack.left_out[section] = len(entries) - limit
    return entries[:limit]
