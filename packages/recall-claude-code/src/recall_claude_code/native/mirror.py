"""Keeping a copy of the top rules in Claude Code's memory folder."""

from __future__ import annotations

import json
from itertools import islice
from pathlib import Path

from recall_claude_code.locations import memory_folder
from recall_claude_code.native.index import BEGIN, Index
from recall_claude_code.native.rules import inert, trusted_rules, wording
from recall_claude_code.native.sealed import SealedFile, searchable_text
from recall_claude_code.settings import MIRROR
from recall_core import Edit, Memory, SessionEnd, Withholding, WorkerContext, checksum, update_files

MAX_RULES = 30
MAX_HINT_LENGTH = 300

# Not `recall_*.md`, which claude-recall takes for its own and deletes.
_FILE_NAME = "recall-{}.md"
_SUMMARY = "a mirrored rule"
_ABOUT_THE_PROJECT = ("devops", "project-knowledge")


def update(event: SessionEnd, context: WorkerContext) -> None:
    # The worker's own CLAUDE_CONFIG_DIR and HOME are some other session's.
    projects_folder = Path(event.transcript or "").parent.parent
    if not (
        projects_folder.is_absolute() and projects_folder.name == "projects" and projects_folder.is_dir()
    ):
        return
    folder = memory_folder(projects_folder, context.project)
    files = [(rule, _file_for(rule, folder)) for rule in _top_rules(context)]
    links = {file: _link(rule, file.path) for rule, file in files if file.state != "foreign"}
    if not links:
        update_files(context.recall, remove=removals(folder))
        return
    index = Index(folder, list(links.values()))
    kept = {file.path for file in links}
    update_files(
        context.recall,
        # The index first, so that Claude Code has the least time to write it between our reading and writing.
        install=[index, *(file for file in links if not file.is_current)],
        remove=[file for file in _own_files(folder) if file.path not in kept],
    )


def removals(folder: Path) -> list[Edit]:
    """What there is of a mirror in a memory folder."""
    index = Index(folder)
    is_fenced = index.path.is_file() and BEGIN in searchable_text(index.path)
    files = _own_files(folder)
    return [index, *files] if is_fenced or files else []


def _top_rules(context: WorkerContext) -> list[Memory]:
    if not context.settings.value_of(MIRROR):
        return []
    store, project = context.transaction, context.project
    rules = trusted_rules(context.recall, store, project, Withholding(store, project, context.plugins))
    return list(islice(rules, MAX_RULES))


def _own_files(folder: Path) -> list[SealedFile]:
    pattern = _FILE_NAME.format("[0-9a-f]" * len(checksum("")))
    files = (SealedFile(path, _SUMMARY) for path in sorted(folder.glob(pattern)))
    return [file for file in files if file.state in ("intact", "edited")]


def _file_for(rule: Memory, folder: Path) -> SealedFile:
    path = folder / _FILE_NAME.format(checksum(rule.id))
    # A JSON string is a YAML one too. Three dashes may end front matter even inside quotes.
    description = json.dumps(_hint(rule), ensure_ascii=False).replace("---", r"-\x2d-")
    lines = [
        "---",
        f"name: {path.stem}",
        f"description: {description}",
        "metadata:",
        f"  type: {'project' if rule.type in _ABOUT_THE_PROJECT else 'feedback'}",
        "---",
        "",
        inert(wording(rule)),
        "",
        f"A copy of Recall's memory {rule.short_id}. Changes made here are overwritten.",
    ]
    return SealedFile(path, _SUMMARY, "\n".join(lines) + "\n\n")


def _link(rule: Memory, path: Path) -> str:
    # With the type in brackets, capture knows the line for one of Recall's own if it is pasted back.
    return f"- [{rule.type}]({path.name}) — {_hint(rule)}"


def _hint(rule: Memory) -> str:
    line = wording(rule)
    return inert(line if len(line) <= MAX_HINT_LENGTH else line[: MAX_HINT_LENGTH - 1] + "…")
