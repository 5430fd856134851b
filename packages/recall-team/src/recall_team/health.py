"""What `recall status` and `recall doctor` say of a team's rules. None of it quotes an entry that waits."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from recall_core import Check, TeamRules
from recall_team import FILE_NAME, stored, variable
from recall_team.in_force import RecallToml

if TYPE_CHECKING:
    from recall_core import Memory, Project, Recall

SUBJECT = "team rules"
MAX_RULE_LENGTH = 100


def backlogs(recall: Recall, project: Project) -> Iterator[dict[str, Any]]:
    if not _has_file(project):
        return
    with recall.read() as store:
        file = RecallToml(project, store, recall.settings, recall.home.cache)
        count, detail = len(file.waiting), f"waiting for your trust in {FILE_NAME}"
    if file.reading.error:
        count, detail = 1, f"mistake, at {file.reading.place_of_error}; the last trusted rules stay in force"
    if count:
        yield {"subject": SUBJECT, "count": count, "detail": f"{count:,} {detail}", "command": "recall trust"}


def checks(recall: Recall) -> Iterator[Check]:
    if not _has_file(project := recall.project()):
        return
    with recall.read() as store:
        file = RecallToml(project, store, recall.settings, recall.home.cache)
        lines = file.lines()
        states = [rule.state for rule in stored.rules(store, project) if rule.id in lines]
        holding = states.count("active") + len(file.unstored())
        detail = f"{holding:,} in force from {FILE_NAME}"
        if off := len(states) - states.count("active"):
            detail += f", {off:,} turned off"
        if file.trusts_all:
            detail += f", by {variable.NAME}"
        yield Check(subject=SUBJECT, status="ok", detail=detail)
    for detail in conflicts(recall, project).values():
        yield Check(subject=SUBJECT, status="warning", detail=detail)
    if path := variable.file_that_sets_it(project, recall.settings):
        detail = f"{variable.NAME} is ignored, because the repository's {path} names it"
        yield Check(subject=SUBJECT, status="warning", detail=detail)


def conflicts(recall: Recall, project: Project) -> dict[tuple[str, str], str]:
    """Return a sentence on each rule that gives way to a team's, by the ids of the two."""
    with recall.read() as store:
        pairs = TeamRules(store, project).overruled()
    return {(rule.id, winner.id): _about_conflict(rule, winner) for rule, winner in pairs}


def _about_conflict(rule: Memory, winner: Memory) -> str:
    place = f"{FILE_NAME}:{(winner.metadata or {})['line']}"
    own, theirs = (textwrap.shorten(each.text, MAX_RULE_LENGTH, placeholder="…") for each in (rule, winner))
    return f'The team\'s "{theirs}" ({place}) holds where it conflicts with {rule.short_id}, "{own}".'


def _has_file(project: Project) -> bool:
    return os.path.lexists(os.path.join(project.worktree, FILE_NAME))
