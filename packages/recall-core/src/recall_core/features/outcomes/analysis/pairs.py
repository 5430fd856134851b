"""Pairing a success with the failed attempts that it put right."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from recall_core.features.outcomes.analysis import causes, fixes
from recall_core.features.outcomes.analysis.differences import Difference, difference
from recall_core.features.outcomes.analysis.goals import goal_words, working_commands
from recall_core.features.outcomes.analysis.runs import Edit, Pairing, Run

MAX_COMMAND_LENGTH = 500
SEVERE_REPEATS = 3

_HIDES_EXIT_CODE = r"\|\||;\s*(echo|true|exit|:|cat|tail|head)(\s|$)|\|\s*(wc|grep -c)\b|set \+e|[^&]&\s*$"
_HIDES_FINDINGS = r"\|\s*(head|grep|rg|sed|awk)\b|/dev/null.*\|"
# An edit to the project does not put these right.
_OF_THE_MACHINE = (
    *(causes.NO_PROGRAM, causes.NO_DISPLAY, causes.MEMORY, causes.DENIED, causes.USAGE, causes.PORT_TAKEN),
    causes.CERTIFICATE,
)


def pair(earlier: Sequence[Run | Edit], success: Run) -> Pairing | None:
    """`earlier` is the session's latest steps, oldest first."""
    if success.verdict != "ok" or not _is_plain(success):
        return None
    failures = [
        (at, step, found)
        for at, step in enumerate(earlier)
        if isinstance(step, Run) and step.verdict == "failed" and _is_plain(step)
        if (found := difference(step.command, success.command))
    ]
    goal = goal_words(success.command)
    for at, failure, found in failures:
        since = earlier[at + 1 :]
        is_fixed = goal & goal_words(failure.command) and fixes.is_fix(failure, found)
        if is_fixed and _is_open(failure, since) and _explains_success(failure, found, since, success):
            # Without its typos, but with attempts that took another way and met the same error.
            runs = [
                run
                for position, run, other in failures
                if position >= at and not fixes.is_typo(other) and _is_attempt(run, other, failure)
                if _is_open(run, earlier[position + 1 :])
            ]
            return _pairing(runs, success, found)
    return None


def _is_plain(run: Run) -> bool:
    return len(run.command) <= MAX_COMMAND_LENGTH and "\n" not in run.command.replace("\\\n", " ").strip()


def _is_open(failure: Run, since: Sequence[Run | Edit]) -> bool:
    return not any(isinstance(step, Run) and _is_plain(step) and _closes(step, failure) for step in since)


def _closes(later: Run, failure: Run) -> bool:
    found = difference(failure.command, later.command) if later.verdict == "ok" else None
    if found is None or _hides(failure, later):
        return False
    return found.is_empty or fixes.is_typo(found) or fixes.is_fix(failure, found)


def _hides(failure: Run, success: Run) -> bool:
    patterns = [_HIDES_EXIT_CODE, *([_HIDES_FINDINGS] if failure.cause in causes.IN_THE_CODE else [])]
    return any(re.search(each, success.command) and not re.search(each, failure.command) for each in patterns)


def _explains_success(failure: Run, found: Difference, between: Sequence[Run | Edit], success: Run) -> bool:
    """Whether the changed command is why it worked, rather than something else that happened meanwhile."""
    if _hides(failure, success):
        return False
    for at, step in enumerate(between):
        if isinstance(step, Run) and step.verdict == "failed" and _is_same_command(step, success):
            # The changed command failed too. It still taught something if it got as far as the code.
            if step.cause not in causes.IN_THE_CODE or failure.cause in causes.IN_THE_CODE:
                return False
            between = between[:at]
            break
    if not any(map(_changes_project, between)) or failure.cause in _OF_THE_MACHINE:
        return True
    if failure.cause in causes.IN_THE_CODE:
        return False
    if failure.cause == causes.NO_MODULE and found.gained:
        return True
    new_words = (*found.gained, *(each.option or each.value for each in found.added))
    return any(fixes.is_named_by(failure, word) for word in new_words)


def _is_same_command(run: Run, other: Run) -> bool:
    found = difference(run.command, other.command)
    return found is not None and found.is_empty


def _changes_project(step: Run | Edit) -> bool:
    if isinstance(step, Edit):
        return not step.path.endswith((".md", ".rst"))
    return step.verdict == "ok" and any(
        fixes.edits_files(each.words) or fixes.INSTALLS.intersection(each.operands[:1]) - {"get"}
        for each in working_commands(step.command)
    )


def _is_attempt(run: Run, found: Difference, first: Run) -> bool:
    is_same_error = run.signature == first.signature or run.cause == first.cause == causes.NO_PACKAGE
    return (is_same_error and not found.is_empty) or fixes.is_fix(run, found)


def _pairing(runs: list[Run], success: Run, found: Difference) -> Pairing:
    distinct: list[Run] = []
    for run in runs:
        if not any(_is_same_command(run, seen) for seen in distinct):
            distinct.append(run)
    repeats = max(Counter(run.signature for run in runs).values())
    is_fatal = any(run.cause in (causes.MEMORY, causes.CRASH) for run in runs)
    is_severe = is_fatal or repeats >= SEVERE_REPEATS
    return Pairing(failures=tuple(distinct), fix=success, change=found.describe(), is_severe=is_severe)
