"""Pairing a success with the failed attempts that it fixed."""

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
# An edit to the project does not fix these.
_MACHINE_CAUSES = (
    *(causes.NO_PROGRAM, causes.NO_DISPLAY, causes.MEMORY, causes.DENIED, causes.USAGE, causes.PORT_TAKEN),
    causes.CERTIFICATE,
)


def pair(earlier: Sequence[Run | Edit], success: Run) -> Pairing | None:
    """Return the success with the failures that it fixed, or None if it fixed none.

    `earlier` is the session's latest steps, oldest first.
    """
    if success.verdict != "ok" or not _is_short_line(success):
        return None
    failures = [
        (at, step, diff)
        for at, step in enumerate(earlier)
        if isinstance(step, Run) and step.verdict == "failed" and _is_short_line(step)
        if (diff := difference(step.command, success.command))
    ]
    goal = goal_words(success.command)
    for at, failure, diff in failures:
        since = earlier[at + 1 :]
        is_fixed = goal & goal_words(failure.command) and fixes.is_fix(failure, diff)
        if is_fixed and _is_unresolved(failure, since) and _explains_success(failure, diff, since, success):
            # Leave out typos, but keep attempts that tried another way and met the same error.
            runs = [
                run
                for position, run, other in failures
                if position >= at and not fixes.is_typo(other) and _is_attempt(run, other, failure)
                if _is_unresolved(run, earlier[position + 1 :])
            ]
            return _pairing(runs, success, diff)
    return None


def _is_short_line(run: Run) -> bool:
    return len(run.command) <= MAX_COMMAND_LENGTH and "\n" not in run.command.replace("\\\n", " ").strip()


def _is_unresolved(failure: Run, since: Sequence[Run | Edit]) -> bool:
    """True if no step since the failure has already repeated, corrected or fixed it with success."""
    return not any(
        isinstance(step, Run) and _is_short_line(step) and _resolves(step, failure) for step in since
    )


def _resolves(later: Run, failure: Run) -> bool:
    diff = difference(failure.command, later.command) if later.verdict == "ok" else None
    if diff is None or _hides_failure(failure, later):
        return False
    return diff.is_empty or fixes.is_typo(diff) or fixes.is_fix(failure, diff)


def _hides_failure(failure: Run, success: Run) -> bool:
    """True if the later command only hides its exit code or its findings, as with `|| true`."""
    patterns = [_HIDES_EXIT_CODE]
    if failure.cause in causes.IN_THE_CODE:
        patterns.append(_HIDES_FINDINGS)
    return any(re.search(each, success.command) and not re.search(each, failure.command) for each in patterns)


def _explains_success(failure: Run, diff: Difference, between: Sequence[Run | Edit], success: Run) -> bool:
    """True if the changed command is why it worked, and not something else that happened in between."""
    if _hides_failure(failure, success):
        return False
    for at, step in enumerate(between):
        if isinstance(step, Run) and step.verdict == "failed" and _is_same_command(step, success):
            # The changed command failed too. It still taught something if it got as far as the code.
            if step.cause not in causes.IN_THE_CODE or failure.cause in causes.IN_THE_CODE:
                return False
            between = between[:at]
            break
    if not any(map(_changes_project, between)) or failure.cause in _MACHINE_CAUSES:
        return True
    if failure.cause in causes.IN_THE_CODE:
        return False
    if failure.cause == causes.NO_MODULE and diff.gained:
        return True
    new_words = (*diff.gained, *(each.option or each.value for each in diff.added))
    return any(fixes.error_mentions(failure, word) for word in new_words)


def _is_same_command(run: Run, other: Run) -> bool:
    diff = difference(run.command, other.command)
    return diff is not None and diff.is_empty


def _changes_project(step: Run | Edit) -> bool:
    """True if the step edited code or installed something."""
    if isinstance(step, Edit):
        return not step.path.endswith((".md", ".rst"))
    return step.verdict == "ok" and any(
        fixes.edits_files(each.words) or fixes.INSTALLS.intersection(each.operands[:1]) - {"get"}
        for each in working_commands(step.command)
    )


def _is_attempt(run: Run, diff: Difference, first: Run) -> bool:
    """True if the run was another try at the problem that `first` met."""
    is_same_error = run.signature == first.signature or run.cause == first.cause == causes.NO_PACKAGE
    return (is_same_error and not diff.is_empty) or fixes.is_fix(run, diff)


def _pairing(runs: list[Run], success: Run, diff: Difference) -> Pairing:
    distinct: list[Run] = []
    for run in runs:
        if not any(_is_same_command(run, seen) for seen in distinct):
            distinct.append(run)
    repeats = max(Counter(run.signature for run in runs).values())
    is_fatal = any(run.cause in (causes.MEMORY, causes.CRASH) for run in runs)
    is_severe = is_fatal or repeats >= SEVERE_REPEATS
    return Pairing(failures=tuple(distinct), fix=success, change=diff.describe(), is_severe=is_severe)
