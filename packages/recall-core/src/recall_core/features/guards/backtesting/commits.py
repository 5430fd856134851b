"""What a guard would have stopped in a repository's commits."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any

from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.base.guard import Guard
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.features.guards.checkout import commits as git
from recall_core.features.guards.checkout.commits import ChangedFile, Commit
from recall_core.features.guards.checkout.diffs import DiffCheck, reads_diffs, reads_texts
from recall_core.features.guards.kinds.content import start_of_file
from recall_core.redaction import mask_text, redact

RECENT = 100
#: Of a range that the user names.
MAX_COMMITS = 1000
MAX_FILES = 1000
MAX_BYTES = 128 * 1024 * 1024
#: A generator says so at the top of its file.
HEADER_LENGTH = 500

_BOT = re.compile(r"(?i)\bbot\b|dependabot|renovate|github.actions|actions?@github\.com")
_RELEASE = re.compile(
    r"(?i)\w+\(release\):"
    r"|(?:\w+(?:\(\w+\))?: )?(?:(?:prepare |bump )?(?:release|version)(?: to)?:? )?v?\d+\.\d+"
)
#: What a forge adds to the subject as it squashes a pull request.
_REQUEST_NUMBER = re.compile(r"\A(.*) \([#!]\d+\)(?=\n|\Z)")
_LOCKFILE = re.compile(r"[.-]lock(?:b|file|\.json|\.ya?ml)?$|(?:^|/)(?:go\.sum|Package\.resolved)$")
_GENERATED_NAME = re.compile(r"(?i)(?:^|[/._-])generated(?:[/._-]|$)|\.(?:min\.\w+|snap)$")
_GENERATED_HEADER = re.compile(
    r"(?i)@generated|do not (?:edit|modify)|auto-?generated|(?:code|file is|file was|automatically) generated"
)
_EXPECTS_A_PROGRAM = re.compile(r"(?i)\bhand\b|\bmanually\b|generat|\bcompiled\b|\bbuild output|\bre-?buil")


class Commits:
    """Some commits of a project. Git is asked when the first guard needs them."""

    def __init__(self, recall: Recall, project: Project, revisions: str | None = None) -> None:
        """`revisions` is a range, or the newest of 100 commits. The default is the last 100."""
        self._recall, self._project, self._revisions = recall, project, revisions
        #: What could not be read, in sentences.
        self.limits: list[str] = []
        self._is_generated = cache(self._looks_generated)  # every guard asks about the same files

    @cached_property
    def every(self) -> list[Commit]:
        """Newest first. Raises `RecallError` only for revisions that the user named."""
        if self._revisions is not None:
            limit = MAX_COMMITS if ".." in self._revisions else RECENT
            return git.commits_in(self._project.worktree, self._revisions, limit)
        with self._noting_failure("No commits were tried."):
            return git.commits_in(self._project.worktree, "HEAD", RECENT) if self._project.git_dir else []
        return []

    @cached_property
    def ordinary(self) -> list[Commit]:
        """Those that a person made in the course of their work."""
        return [
            each
            for each in self.every
            if each.parents and not (_BOT.search(each.author) or _RELEASE.match(each.message))
        ]

    def stopped_by(self, rule: Memory, guard: Guard) -> Iterator[dict[str, Any]]:
        """Yield an example for each ordinary commit that the guard would have stopped, the newest first."""
        if not reads_diffs(guard) or (guard.kind == "path" and _leaves_its_files_to_a_program(rule, guard)):
            return
        check = DiffCheck(rule, guard, self._project, self._recall, on_balance=True)
        for commit in self.ordinary:
            files = (self._with_texts if reads_texts(guard) else self._changes).get(commit.id, ())
            message = _REQUEST_NUMBER.sub(r"\1", commit.message)
            if fault := next(check.faults(files, message, self._is_generated), None):
                part = mask_text(fault.part, keeps_names=True)
                yield {"commit": commit.id, "path": redact(fault.path), "part": part}

    def had_rule(self, rule: Memory, commit_id: str) -> bool:
        """True if the file that a rule comes from had the rule's line by the time of this commit."""
        number, source = (rule.metadata or {}).get("line"), rule.source or ""
        if not isinstance(number, int) or "\n" in source:
            return False
        line = "".join(start_of_file(f"{self._project.worktree}/{source}").split("\n")[number - 1 : number])
        with contextlib.suppress(RecallError):
            [then] = git.texts_of(self._project.worktree, [f"{commit_id}^:{source}"])
            return bool(line.strip()) and line.strip() in (then or "")
        return False

    @cached_property
    def _changes(self) -> dict[str, list[ChangedFile]]:
        with self._noting_failure("The files that commits changed were not tried."):
            found = git.changes_of(self._project.worktree, self.ordinary)
            return {commit: files[:MAX_FILES] for commit, files in found.items()}
        return {}

    @cached_property
    def _with_texts(self) -> dict[str, list[ChangedFile]]:
        with self._noting_failure("The text that commits added was not tried."):
            git.read_texts(self._project.worktree, list(self._changes.values()), MAX_BYTES)
        return self._changes

    def _looks_generated(self, file: ChangedFile) -> bool:
        if _LOCKFILE.search(file.path) or _GENERATED_NAME.search(file.path):
            return True
        words = (file.after or file.before or "") if self._with_texts else ""
        return bool(_GENERATED_HEADER.search(words[:HEADER_LENGTH]))

    @contextlib.contextmanager
    def _noting_failure(self, outcome: str) -> Iterator[None]:
        try:
            yield
        except RecallError as error:
            self.limits.append(f"{outcome} {error}")


def _leaves_its_files_to_a_program(rule: Memory, guard: Guard) -> bool:
    """True if the rule is against writing files by hand, and itself names each place that the guard does."""
    globs = [each for alternatives in guard.paths for each in alternatives.split("|")]
    names = [re.sub(r"^[./*]*/|/[/*]*$", "", glob).lower() for glob in globs]
    # `src` is not named by "src/gen/", and `gen` is.
    is_named = (re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-]|/\w)", rule.text.lower()) for name in names)
    return bool(_EXPECTS_A_PROGRAM.search(rule.text)) and all(is_named)
