"""What `recall adopt` does: find the files, show the screen, ask, adopt and compile; or stop."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import typer

from recall_core import apply
from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.base.project import Project
from recall_core.base.text import counted
from recall_core.contexts import console
from recall_core.features.guards.adopting.adoption import Adoption
from recall_core.features.guards.compiling import command as compiling
from recall_core.features.guards.followed import tables
from recall_core.features.guards.reporting import adopt_outcome, adopt_screen
from recall_core.features.guards.reporting.adopt_screen import Report
from recall_core.rule_files import finding


def run(
    recall: Recall, paths: Sequence[Path], *, yes: bool, stop: bool, dry_run: bool, as_json: bool
) -> None:
    if not dry_run:
        recall.require_user("adopt rule files")
        apply.apply_waiting_events(recall)
    project = recall.project() if dry_run else console.chosen_project(recall, None)
    given = [_from_root(path, project) for path in paths]
    if stop:
        _stop(recall, project, given, dry_run=dry_run, as_json=as_json)
    else:
        _adopt(recall, project, given, yes=yes, dry_run=dry_run, as_json=as_json)


def _adopt(
    recall: Recall, project: Project, given: Sequence[str], *, yes: bool, dry_run: bool, as_json: bool
) -> None:
    everywhere = finding.find(project.worktree)
    found = [path for each in given for path in _files_at(each, everywhere, project)] if given else everywhere
    with recall.read() as store:
        followed = tables.files(store, store.project_id(project))
        paths = list(dict.fromkeys([*followed, *found]))
        if not (found if given else paths):
            where = ", ".join(filter(None, given)) or project.worktree
            raise RecallError(f"Found no rule file, such as AGENTS.md, in {where}. Give the path of yours.")
        adoption = Adoption(recall, store, project, paths, chosen=found if given else paths)
        report = adopt_screen.report_on(recall, store, project, adoption)
        if store.is_paused(project):
            console.warn("Recall is paused here, and stops nothing until `recall resume`.")
    for file in (each for each in adoption.files if each.fault):
        console.warn(f"{file.path} is left out: {file.fault}.")
    if len(adoption.files) == finding.MAX_FILES:
        console.warn(f"Only the first {finding.MAX_FILES} files are read.")
    if not as_json:
        adopt_screen.show(recall, report, is_whole=dry_run)
    may_ask = sys.stdin.isatty() and not as_json
    is_adopted = not dry_run and (yes or (may_ask and console.confirm("Adopt these files?")))
    compiled = None
    if is_adopted:
        with recall.write() as transaction:
            adoption.apply(transaction)
            left_out = (tables.left_out(path) for path in everywhere if path not in paths)
            tables.put(transaction, transaction.project_id(project), left_out)
        if not as_json:
            console.say("Adopted. Edit the files as usual, and the guards follow.")
            if report["model"]["backend"] and may_ask:
                console.say("The model may take minutes. You can work meanwhile, or put it off with Ctrl-C.")
        compiled = compiling.compile_waiting(recall, project) if report["model"]["backend"] else None
    elif not as_json:
        console.say("Nothing was changed. `recall adopt --yes` adopts them without asking.")
    if as_json:
        console.print_json(report | {"dry_run": dry_run, "adopted": is_adopted, "compiled": compiled})
    elif is_adopted:
        _say_outcome(recall, project, adoption, report, compiled)


def _say_outcome(
    recall: Recall, project: Project, adoption: Adoption, report: Report, compiled: Report | None
) -> None:
    """The files are adopted whatever became of the model, so its failure is only a warning."""
    stopped = compiled and compiled["stopped"]
    if compiled:
        compiling.summarize(recall, compiled)
    if stopped and stopped != compiling.INTERRUPTED:
        console.warn(f"{stopped}.")
    is_answered = compiled and len(compiled["waiting"]) < compiled["rules"]
    lacks_model = report["model"]["rules"] and not is_answered and stopped != compiling.INTERRUPTED
    adopt_outcome.show(recall, project, adoption.lines, lacks_model=bool(lacks_model))
    if stopped == compiling.INTERRUPTED:
        raise typer.Exit(130)


def _stop(recall: Recall, project: Project, given: Sequence[str], *, dry_run: bool, as_json: bool) -> None:
    with recall.read() as store:
        followed = tables.files(store, store.project_id(project))
        stopped = [path for each in given or [""] for path in _followed_at(each, followed, project)]
        adoption = Adoption(recall, store, project, [path for path in followed if path not in stopped])
    if stopped and not dry_run:
        with recall.write() as transaction:
            project_id = transaction.project_id(project) or ""
            # Or another checkout's reading of these files would keep their rules in force.
            tables.drop_readings(transaction, project_id, tables.readings(transaction, project_id))
            adoption.apply(transaction)
            tables.put(transaction, project_id, map(tables.left_out, stopped))
    if as_json:
        report = {"stopped": stopped, "ended": len(adoption.gone), "following": adoption.paths}
        console.print_json(report | {"dry_run": dry_run})
    elif stopped:
        verb = "Would stop" if dry_run else "Stopped"
        console.say(
            f"{verb} following {', '.join(stopped)}, which ends {counted(len(adoption.gone), 'guard')}."
        )
        if adoption.paths:
            console.say(f"Still followed, with their imports: {', '.join(adoption.paths)}.")
    else:
        console.say("No file is adopted here.")


def _from_root(path: Path, project: Project) -> str:
    """Return a given path from the repository's root, which is itself "". A link keeps its own name."""
    whole = Path(os.path.realpath(path)) if path.is_dir() else Path(os.path.realpath(path.parent), path.name)
    if not whole.is_relative_to(project.worktree):
        raise RecallError(
            f"{path} is outside {project.worktree}. `recall import` takes a file from anywhere."
        )
    return "/".join(whole.relative_to(project.worktree).parts)


def _files_at(path: str, everywhere: Sequence[str], project: Project) -> list[str]:
    """Return the rule files in a folder, or else the one file, which has to be readable."""
    root = project.worktree
    if os.path.isdir(os.path.join(root, path)):
        return [each for each in everywhere if Path(each).is_relative_to(path)]
    if not os.path.isfile(os.path.join(root, path)):
        raise RecallError(f"There is no file or folder {path}. Check the path.")
    if fault := finding.read(root, path).fault:
        raise RecallError(f"{path} cannot be adopted: {fault}.")
    return [path]


def _followed_at(path: str, followed: Sequence[str], project: Project) -> list[str]:
    """Return the followed files that are at a path, under it, or links to it."""
    root = project.worktree
    found = [
        each for each in followed if Path(each).is_relative_to(path) or finding.read(root, each).path == path
    ]
    if path and not found:
        raise RecallError(f"{path} was not adopted by itself. Followed: {', '.join(followed) or 'nothing'}.")
    return found
