"""A git diff, and what rules have against it. It needs no store and no model."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from recall_core.base.errors import RecallError
from recall_core.base.memory import Memory
from recall_core.base.project import checked_out_branch
from recall_core.base.public import public
from recall_core.base.records import Record
from recall_core.features.guards.checking.changes import Changes
from recall_core.features.guards.checking.rules import Applied, applied_guards, rivals_among
from recall_core.features.guards.checking.sieve import Sieve
from recall_core.features.guards.checkout import commits
from recall_core.features.guards.checkout.commits import ChangedFile
from recall_core.features.guards.checkout.diffs import DiffCheck, Fault, reads_texts
from recall_core.features.guards.kinds.message_texts import WRITTEN_BY_GIT
from recall_core.features.guards.kinds.text import MAX_LENGTH
from recall_core.memories.places import Place
from recall_core.plugin import guard_kinds
from recall_core.redaction import redact

if TYPE_CHECKING:
    from recall_core.app import Recall

_MAX_COMMITS = 1_000_000
_GITS_SUBJECT = re.compile(
    r"""\A(?:(?:fixup|squash|amend)! |(?:Revert|Reapply) "|Squashed commit of"""
    r"|Merge (?:(?:remote-tracking )?branch(?:es)?|tags?|commits?|pull request) ['#]).*"
)


class Violation(Record):
    """One place where a diff breaks a rule."""

    rule: Memory
    #: What breaks it, as in "edit dist/app.js".
    act: str
    #: From the repository's root. None for a message or the branch's name.
    path: str | None = None
    #: In the file or the message, counted from 1. None if it is about the whole.
    line: int | None = None
    #: The commit whose message it is in.
    commit: str | None = None
    #: The rule only wants the user to be asked first.
    asks: bool = False


class Findings(Record):
    """What came of checking a diff."""

    violations: Sequence[Violation]
    #: How many files the diff changes. None if only a message was checked.
    files: int | None = None
    #: The rules that were applied, and those in force that no diff can show to be broken.
    checked: Sequence[Memory]
    unchecked: Sequence[Memory]
    #: Each rule that should have been applied and could not be, with the cause.
    failed: Sequence[tuple[Memory, str]] = ()
    #: The files whose text some guard would have read, had it been smaller.
    too_large: Sequence[str] = ()


@public("__init__", "branch", "content", "check", "check_message")
class Diff:
    """A change to the repository of the current folder. Every method raises `RecallError` if git fails."""

    def __init__(
        self, recall: Recall, *, staged: bool = False, since: str | None = None, branch: str | None = None
    ) -> None:
        """By default it is all that is uncommitted. `since` is the commits of HEAD that a revision lacks."""
        self._recall, self._project, self._since = recall, recall.project(), since
        if not self._project.git_dir:
            raise RecallError(f"{self._project.worktree} is not in a git repository.")
        is_committed = since is not None
        self._changes = Changes(
            self._project, "HEAD" if is_committed else "index" if staged else "worktree", recall.environ
        )
        if since is None:
            self._start, self._bases = "", self._changes.parents()
        else:
            self._start, *self._bases = self._changes.fork_point(since)
        #: The branch that rules' scopes are compared with: the one given or checked out, or else None.
        self.branch = branch or checked_out_branch(self._project.worktree, even_if_empty=True)

    def content(self, path: str, *, before: bool = False) -> bytes | None:
        """Return a regular file as the change leaves it, or as it was. None if there is no such file."""
        return self._changes.content(path, self._bases[0] if before else None)

    def check(self, rules: Sequence[Memory]) -> Findings:
        """Apply the rules to what the change adds, and with `since` to its messages and the branch's name.

        The rules need not be stored or trusted. None looks at the text of the file that is its `source`.
        """
        parts = ("commit", "subject", "branch") if self._since is not None else ()
        guards, checks = self._checks(rules)
        of_files = [each for each in checks if each.guard.kind != "message"]
        with_texts = any(reads_texts(each.guard) for each in of_files)
        diffs = [self._changes.files(base, with_texts=with_texts) for base in self._bases]
        sieves = [Sieve(files, (each.guard for each in of_files)) for files in diffs]
        violations, failed, too_large = list[Violation](), [], set[str]()
        for each in of_files:
            try:
                faults = self._in_files(each, checks[each], sieves, too_large)
                violations += (_violation(each, fault) for fault in faults)
            except RecallError as error:
                failed.append((each.rule, str(error)))
        violations.sort(key=lambda each: (each.path or "", each.line or 0))
        of_texts = {each: check for each, check in checks.items() if set(each.guard.parts) & set(parts)}
        violations += self._in_history(of_texts, diffs[0])
        return self._findings(rules, guards, [*of_files, *of_texts], violations).replace(
            files=len(diffs[0]), failed=failed, too_large=sorted(too_large)
        )

    def check_message(self, rules: Sequence[Memory], message: str) -> Findings:
        """Apply the rules to the message that the change is about to be committed with."""
        guards, checks = self._checks(rules)
        own = [each for each in checks if {"commit", "subject"} & set(each.guard.parts)]
        files = self._changes.files(self._bases[0], with_texts=False) if _needs_files(own) else []
        violations = [
            _violation(each, fault)
            for each in own
            for fault in _in_message(checks[each], message, files, is_merge=len(self._bases) > 1)
        ]
        return self._findings(rules, guards, own, violations)

    def _checks(self, rules: Sequence[Memory]) -> tuple[list[Applied], dict[Applied, DiffCheck]]:
        """Return the guards that a diff can break, and a check for each whose rule holds on the branch."""
        guards, branch = list(applied_guards(rules)), self.branch or ""
        place, rivals = Place(self._project, (), branch), rivals_among(rules, guards)
        return guards, {
            each: DiffCheck(
                each.rule, each.guard, self._project, self._recall, branch=branch, rivals=rivals.get(each, ())
            )
            for each in guards
            if place.holds_somewhere(each.rule)
        }

    def _findings(
        self,
        rules: Sequence[Memory],
        guards: Sequence[Applied],
        applied: Sequence[Applied],
        violations: Sequence[Violation],
    ) -> Findings:
        checkable, checked = ({each.rule.id for each in group} for group in (guards, applied))
        in_force = (rule for rule in rules if not rule.has_expired and rule.guard_mode != "off")
        # Two guards of a rule may object to the same line. One that forbids it outweighs one that asks.
        distinct: dict[object, Violation] = {}
        for each in violations:
            key = (each.rule.id, each.path, each.line, each.commit)
            if key not in distinct or distinct[key].asks:
                distinct[key] = each
        return Findings(
            violations=list(distinct.values()),
            checked=[rule for rule in rules if rule.id in checked],
            unchecked=[rule for rule in in_force if rule.id not in checkable],
        )

    def _in_files(
        self, applied: Applied, check: DiffCheck, sieves: Sequence[Sieve], too_large: set[str]
    ) -> list[Fault]:
        """Return the guard's faults, and add to `too_large`. Raises `RecallError` if its plugin fails."""
        guard, plugins = applied.guard, self._recall.plugins
        if not guard_kinds.is_known(plugins, guard):
            raise RecallError(f"No enabled plugin adds guards of the kind {guard.kind}.")
        failures = len(plugins.failures)
        guard_kinds.validate(plugins, guard)
        unread = self._changes.too_large.copy() if reads_texts(guard) else set()

        def is_excused(file: ChangedFile) -> bool:
            if not guard.is_built_in and max(len(file.before or ""), len(file.after or "")) > MAX_LENGTH:
                unread.add(file.path)
                return True
            return reads_texts(guard) and file.path == applied.rule.source

        first, *others = [list(check.faults(each.files_for(guard), "", is_excused)) for each in sieves]
        if len(plugins.failures) > failures:
            raise RecallError(str(plugins.failures[-1]))
        too_large.update(path for path in unread if check.concerns(path, "edit"))
        # In a merge, what either side has already is not new.
        places = [{(fault.path, fault.line) for fault in faults} for faults in others]
        return [fault for fault in first if all((fault.path, fault.line) in each for each in places)]

    def _in_history(
        self, checks: dict[Applied, DiffCheck], files: Sequence[ChangedFile]
    ) -> Iterator[Violation]:
        if not checks:
            return
        root = self._project.worktree
        made = commits.commits_in(root, f"{self._start}..HEAD", _MAX_COMMITS)
        changed = commits.changes_of(root, made) if _needs_files(list(checks)) else {}
        for commit in reversed(made):
            for each, check in checks.items():
                for fault in _in_message(check, commit.message, changed.get(commit.id, ()), is_merge=False):
                    yield _violation(each, fault).replace(commit=commit.id)
        if self._new_branch:
            for each, check in checks.items():
                yield from (_violation(each, f) for f in check.in_branch_name(self._new_branch, files))

    @cached_property
    def _new_branch(self) -> str | None:
        """The branch, unless it is a main line, whose name was not chosen for this change."""
        main_lines = ["main", "master", self._since or ""]
        with contextlib.suppress(RecallError):
            main_lines.append(self._changes.git("symbolic-ref", "refs/remotes/origin/HEAD").strip())
        is_main = any(f"/{each}".endswith(f"/{self.branch}") for each in main_lines)
        return None if is_main else self.branch


def _in_message(
    check: DiffCheck, message: str, files: Sequence[ChangedFile], *, is_merge: bool
) -> Iterator[Fault]:
    """Leave out a subject that git wrote, and ask no shape of the rest."""
    own = _GITS_SUBJECT.sub("", message)
    has_shape = own == message and not message.startswith(WRITTEN_BY_GIT)
    return check.in_message(own, files, has_shape=has_shape) if own.strip() and not is_merge else iter(())


def _needs_files(guards: Sequence[Applied]) -> bool:
    return any(each.rule.folder for each in guards)


def _violation(applied: Applied, fault: Fault) -> Violation:
    return Violation(
        rule=applied.rule,
        act=fault.part if fault.path else redact(fault.part),  # it may quote the message
        path=fault.path or None,
        line=fault.line,
        asks=applied.guard.asks,
    )
