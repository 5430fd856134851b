"""Working out every change before making any, so that one unreadable file leaves all of them alone."""

from __future__ import annotations

import contextlib
import os
import stat
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from recall_core.base.errors import RecallError
from recall_core.base.home import Home, write_atomically
from recall_core.base.project import repository_of
from recall_core.base.records import Record
from recall_core.base.text import encoding_of
from recall_core.hosts.wiring.edits import Chain, Edit, GitExclude
from recall_core.hosts.wiring.receipts import Receipt

_BOM = "\ufeff"


class Step(Record):
    """One file's change. None is a missing file."""

    #: Symbolic links are resolved, so that writing does not replace them.
    path: Path
    summary: str
    before: bytes | None
    after: bytes | None
    is_backed_up: bool = True


class Plan(Record):
    steps: Sequence[Step]
    is_setup: bool
    warnings: Sequence[str] = ()


def plan_setup(edits: Sequence[Edit]) -> Plan:
    steps = _only_changes(map(_install, _by_file(edits)))
    # The excludes go first, so that a setup that fails half way leaves nothing showing in `git status`.
    steps[:0] = _only_changes(map(_install, _excludes(step.path for step in steps if step.before is None)))
    warnings = [
        f"{step.path} is tracked by git, so this change will show in `git status`."
        for step in steps
        if _is_tracked(step.path)
    ]
    return Plan(steps=steps, is_setup=True, warnings=warnings)


def plan_uninstall(home: Home, edits: Sequence[Edit]) -> Plan:
    removals = [_remove(home, edit) for edit in _by_file(edits)]
    excludes = _excludes(
        step.path for step in removals if step.after is None and not _is_in_another_worktree(step.path)
    )
    removals += [_remove(home, edit) for edit in _by_file(excludes)]
    return Plan(steps=_only_changes(removals), is_setup=False)


def exclude_from_git(home: Home, paths: Iterable[Path]) -> None:
    """Keep files that were written by other means out of `git status`."""
    apply(home, Plan(steps=_only_changes(map(_install, _excludes(paths))), is_setup=True))


def apply(home: Home, plan: Plan) -> None:
    for step in plan.steps:
        if _content(step.path) != step.before:
            raise RecallError(f"{step.path} changed just now, so nothing was written. Try again.")
    made_by_setup = []
    for step in plan.steps:
        receipt = Receipt(home, step.path)
        try:
            backup = receipt.back_up(step.before) if step.is_backed_up and step.before is not None else None
            new_folders = [folder for folder in step.path.parents if not folder.exists()]
            if plan.is_setup and (step.is_backed_up or new_folders):
                receipt.record_setup(backup, new_folders)
            _write(step)
        except OSError as error:
            raise RecallError(
                f"{step.path} could not be changed ({error}). Fix that and try again."
            ) from None
        made_by_setup += receipt.folders
    if plan.is_setup:
        return
    for folder in sorted(made_by_setup, reverse=True):
        with contextlib.suppress(OSError):  # it stays if anything else has been put there
            folder.rmdir()


def _by_file(edits: Iterable[Edit]) -> list[Chain]:
    grouped: dict[str, list[Edit]] = defaultdict(list)
    for edit in edits:
        grouped[os.path.realpath(edit.path)].append(edit)
    return [Chain(parts) for parts in grouped.values()]


def _only_changes(steps: Iterable[Step]) -> list[Step]:
    return [step for step in steps if step.after != step.before]


def _install(edit: Edit) -> Step:
    path = Path(os.path.realpath(edit.path))
    before = _content(path)
    return _step(edit, path, before, _change_text(edit.installed, path, before))


def _remove(home: Home, edit: Chain) -> Step:
    path = Path(os.path.realpath(edit.path))
    before = _content(path)
    if before is None:
        return _step(edit, path, None, None)
    start = _before_setup(edit, path, before, Receipt(home, path).originals())
    after = _without(edit, path, start)
    is_emptied = after != start and not _text(path, after).removeprefix(_BOM)
    return _step(edit, path, before, None if is_emptied and not edit.stays_when_empty else after)


def _before_setup(edit: Chain, path: Path, now: bytes, originals: Iterable[bytes]) -> bytes:
    """Return the file's exact bytes from before setup if nothing else has changed since, or else `now`."""
    rest = _without(edit, path, now)
    if rest == now:
        return now
    for original in originals:
        with contextlib.suppress(RecallError):
            redone = (_change_text(each.installed, path, original) for each in (edit, *edit.parts))
            is_clean = _without(edit, path, original) == original
            if is_clean and any(_without(edit, path, each) == rest for each in redone):
                return original
    return now


def _without(edit: Edit, path: Path, content: bytes) -> bytes:
    return _change_text(lambda text: edit.removed(text or ""), path, content)


def _step(edit: Edit, path: Path, before: bytes | None, after: bytes | None) -> Step:
    return Step(path=path, summary=edit.summary, before=before, after=after, is_backed_up=edit.is_backed_up)


def _change_text(change: Callable[[str | None], str], path: Path, content: bytes | None) -> bytes:
    """Change a file's text, keeping its encoding and byte order mark."""
    if content is None:
        return change(None).encode(errors="surrogateescape")
    text = _text(path, content)
    mark = _BOM if text.startswith(_BOM) else ""
    return (mark + change(text.removeprefix(mark))).encode(encoding_of(content), "surrogateescape")


def _text(path: Path, content: bytes) -> str:
    try:
        return content.decode(encoding_of(content), "surrogateescape")
    except UnicodeDecodeError as error:
        raise RecallError(
            f"{path} is not text ({error.reason}). Nothing was changed; fix it and try again."
        ) from None


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise RecallError(f"{path} cannot be read ({error.strerror}). Fix that and try again.") from None


def _write(step: Step) -> None:
    if step.after is None:
        step.path.unlink()
        return
    step.path.parent.mkdir(parents=True, exist_ok=True)
    mode = None if step.before is None else stat.S_IMODE(step.path.stat().st_mode)
    write_atomically(step.path, step.after, mode=mode, durable=True)


def _excludes(files: Iterable[Path]) -> list[Edit]:
    by_repository: dict[str, list[str]] = defaultdict(list)
    for file in files:
        project = repository_of(file.parent)
        if project.git_dir:
            by_repository[project.git_dir].append(Path(os.path.relpath(file, project.worktree)).as_posix())
    return [GitExclude(Path(git_dir, "info", "exclude"), paths) for git_dir, paths in by_repository.items()]


def _is_in_another_worktree(path: Path) -> bool:
    """True if another worktree has the same file. Worktrees share one list of excludes."""
    project = repository_of(path.parent)
    pointers = Path(project.git_dir).glob("worktrees/*/gitdir") if project.git_dir else ()
    worktrees = [
        Path(project.root),
        *(Path(os.fsdecode(each.read_bytes()).strip()).parent for each in pointers),
    ]
    copies = (worktree / os.path.relpath(path, project.worktree) for worktree in worktrees)
    return any(copy != path and os.path.exists(copy) for copy in copies)


def _is_tracked(path: Path) -> bool:
    if not repository_of(path.parent).git_dir:
        return False
    try:
        argv = ["git", "--literal-pathspecs", "ls-files", "--error-unmatch", "--", path.name]
        return subprocess.run(argv, cwd=path.parent, capture_output=True, timeout=10).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False
