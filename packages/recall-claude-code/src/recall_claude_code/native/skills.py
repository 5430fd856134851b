"""A project's generated skills: what each should say, and what may be done with the file that is there."""

from __future__ import annotations

import contextlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from recall_claude_code.native.rules import inert, trusted_rules, wording
from recall_claude_code.native.sealed import SealedFile
from recall_claude_code.native.topics import TOPICS, Topic, topic_of
from recall_core import Memory, Recall, RecallError, Withholding, update_files

Status = Literal["missing", "current", "outdated", "edited", "foreign"]

# A skill is loaded whole.
MAX_RULES = 200


class TopicSkill:
    """With no rules, it is to be removed."""

    def __init__(self, recall: Recall, skills_folder: Path, topic: Topic, rules: Sequence[Memory]) -> None:
        self.topic, self.rules = topic, rules
        self.name = f"recall-{topic.name}"
        self.folder = skills_folder / self.name
        # A skill that a colleague generated and committed is not this installation's to replace.
        self.file = SealedFile(self.folder / "SKILL.md", "a skill", self._body(), str(recall.home.path))
        self.status = self._status()

    def may_change(self, force: bool) -> bool:
        return self.status != "foreign" and (force or self.status != "edited")

    def _status(self) -> Status:
        is_occupied = self.folder.is_file() or (self.folder.is_dir() and any(self.folder.iterdir()))
        if self.folder.is_symlink() or (self.file.state == "missing" and is_occupied):
            return "foreign"
        if self.file.state == "intact":
            return "current" if self.file.is_current else "outdated"
        return self.file.state

    def _body(self) -> str:
        left_out = len(self.rules[MAX_RULES:])
        lines = [
            "---",
            f"name: {self.name}",
            f"description: The user's notes on {self.topic.title}. Use when {self.topic.occasion}.",
            "---",
            "",
            f"# Notes on {self.topic.title}",
            "",
            "The user's stored notes, most important first. Follow them unless the user now says otherwise.",
            "Read an HTML character reference as the character that it stands for.",
            "",
            *(f"- [{rule.type}] {inert(wording(rule))}" for rule in self.rules[:MAX_RULES]),
            *(["", f"{left_out:,} more left out; find them with search_memory."] if left_out else []),
        ]
        return "\n".join(lines) + "\n\n"


def from_memories(recall: Recall) -> list[TopicSkill]:
    project, by_topic = recall.project(), defaultdict(list)
    with recall.read() as store:
        for rule in trusted_rules(recall, store, project, Withholding(store, project, recall.plugins)):
            by_topic[topic_of(rule)].append(rule)
    folder = _skills_folder(recall)
    return [TopicSkill(recall, folder, topic, by_topic[topic]) for topic in TOPICS]


def emptied(recall: Recall) -> list[TopicSkill]:
    folder = _skills_folder(recall)
    return [TopicSkill(recall, folder, topic, ()) for topic in TOPICS]


def write(recall: Recall, skills: Sequence[TopicSkill]) -> list[str]:
    """Returns warnings."""
    # One that is missing already may still be among git's excludes.
    unwanted = [skill for skill in skills if not skill.rules]
    warnings = update_files(
        recall,
        install=[skill.file for skill in skills if skill.rules and skill.status != "current"],
        remove=[skill.file for skill in unwanted],
    )
    for skill in unwanted:
        if skill.status != "missing":
            with contextlib.suppress(OSError):  # it stays if anything else has been put there
                skill.folder.rmdir()
    return warnings


def _skills_folder(recall: Recall) -> Path:
    # The main checkout's is the one that Claude Code also reads from a subfolder or a linked worktree.
    folder = Path(recall.project().root, ".claude", "skills")
    for path in (folder.parent, folder):
        if path.is_symlink():
            raise RecallError(
                f"{path} is a symbolic link, so other projects may share it. "
                "Nothing was changed; make it a folder to keep generated skills there."
            )
    return folder
