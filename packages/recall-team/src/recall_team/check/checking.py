"""Choosing the diff and the rules to check, and putting the findings in terms of `recall.toml`."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from recall_core import Diff, Findings, Memory, Project, Recall, RecallError, Violation, resolve_scope
from recall_team import FILE_NAME, entries, sources
from recall_team.check.message_file import message_lines
from recall_team.entries import Entry

# CI checks out a commit, and names its branch in one of these. Those of a pull request come first.
_BRANCH_VARIABLES = ("GITHUB_HEAD_REF", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_BRANCH")


class Remark(NamedTuple):
    """One line of the result. Its fields are those of `--format json`."""

    message: str
    #: The rule's name and words.
    rule: str | None = None
    text: str | None = None
    path: str | None = None
    line: int | None = None
    commit: str | None = None


class Result(NamedTuple):
    violations: Sequence[Remark] = ()
    warnings: Sequence[Remark] = ()
    #: What could not be checked and should have been.
    errors: Sequence[Remark] = ()
    #: None for a message.
    files: int | None = None
    #: Names of rules.
    checked: Sequence[str] = ()
    unchecked: Sequence[str] = ()


def check(
    recall: Recall,
    staged: bool,
    since: str | None,
    message: Path | None,
    branch: str | None,
    skipped: Sequence[str],
) -> Result:
    """Check a diff, or the message for what is staged. Raises `RecallError` if that cannot be done."""
    project, is_staged = recall.project(), staged or message is not None
    diff = Diff(recall, staged=is_staged, since=since, branch=branch)
    diff.branch = diff.branch or _branch_in_ci(recall.environ)
    data = diff.content(FILE_NAME) if is_staged or since is not None else None
    if data is None:  # it may be a link, or not added yet
        data = entries.read(project.worktree)
    current = entries.parse(data) if data is not None else []
    rules = [_as_rule(each, project) for each in current if each.name not in skipped]
    findings = _in_message(diff, rules, message, recall) if message else diff.check(rules)
    failed = {rule.id: cause for rule, cause in findings.failed}
    names = {each.name for each in current}
    warnings = [
        *([Remark(f"This repository has no {FILE_NAME}, so no rule was checked.")] if data is None else ()),
        *(Remark(f"--skip names no rule of {FILE_NAME}: {name}") for name in skipped if name not in names),
        *map(_about_lapse, sources.lapsed(current, project.worktree)),
        *(_remark(each, "needs approval") for each in findings.violations if each.asks),
        *([] if message else _of_dropped_rules(diff, current, skipped, findings, project)),
        *(Remark("It is too large, so its text was not checked.", path=path) for path in findings.too_large),
    ]
    by_branch = [rule.id for rule in rules if rule.branch and not diff.branch and not rule.has_expired]
    if by_branch:
        said = f"No branch is checked out, so these rules were left out: {', '.join(by_branch)}."
        warnings.append(Remark(f"{said} Give --branch NAME."))
    return Result(
        violations=[_remark(each) for each in findings.violations if not each.asks],
        warnings=warnings,
        errors=[_failure(each, failed[each.name]) for each in current if each.name in failed],
        files=findings.files,
        checked=[rule.id for rule in findings.checked if rule.id not in failed],
        unchecked=[rule.id for rule in findings.unchecked],
    )


def _as_rule(entry: Entry, project: Project) -> Memory:
    return resolve_scope(entry.as_memory(), project).replace(id=entry.name)


def _branch_in_ci(environ: Mapping[str, str]) -> str | None:
    pushed = environ.get("GITHUB_REF_NAME") if environ.get("GITHUB_REF_TYPE") == "branch" else None
    return next(filter(None, map(environ.get, _BRANCH_VARIABLES)), pushed)


def _in_message(diff: Diff, rules: Sequence[Memory], path: Path, recall: Recall) -> Findings:
    lines = message_lines(path, recall)
    findings, numbers = diff.check_message(rules, "\n".join(lines.values())), list(lines)
    placed = [
        each.replace(path=str(path), line=numbers[(each.line or 1) - 1]) for each in findings.violations
    ]
    return findings.replace(violations=placed)


def _of_dropped_rules(
    diff: Diff, current: Sequence[Entry], skipped: Sequence[str], findings: Findings, project: Project
) -> Iterator[Remark]:
    """Yield what passes only because the same change removes or loosens a rule."""
    earlier: list[Entry] = []
    with contextlib.suppress(RecallError):  # the change may be the one that repairs the file
        data = diff.content(FILE_NAME, before=True)
        earlier = entries.parse(data) if data and data != diff.content(FILE_NAME) else []
    kept = {each.fingerprint for each in current}
    dropped = [each for each in earlier if each.fingerprint not in kept and each.name not in skipped]
    told = {(each.rule.id, each.path, each.line, each.commit) for each in findings.violations}
    for each in diff.check([_as_rule(each, project) for each in dropped]).violations if dropped else ():
        if (each.rule.id, each.path, each.line, each.commit) not in told:
            yield _remark(each, "passes only because this change removes or alters the rule")


def _remark(violation: Violation, note: str = "") -> Remark:
    rule, message = violation.rule, "; ".join(filter(None, (violation.act, note)))
    return Remark(message, rule.id, rule.text, violation.path, violation.line, violation.commit)


def _about_lapse(entry: Entry) -> Remark:
    message = f"{entry.source} no longer has this rule. `recall share --adopted` takes it out."
    return Remark(message, entry.name, entry.text, FILE_NAME, entry.line)


def _failure(entry: Entry, cause: str) -> Remark:
    advice = " Install recall-repo." if cause.endswith("kind syntax.") else ""
    return Remark(f"It could not be checked. {cause}{advice}", entry.name, entry.text, FILE_NAME, entry.line)
