"""`recall import`. It is here because it joins the readers of `features.transfer` to those of `compat`."""

import contextlib
import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from recall_core.app import Recall
from recall_core.base.errors import RecallError, StoreError
from recall_core.base.text import counted
from recall_core.contexts import console
from recall_core.contexts.console import MEMORY_PANEL, DryRunFlag, JsonFlag, ProjectOption, opened
from recall_core.redaction import redact
from recall_core.store.writer import Transaction

if TYPE_CHECKING:
    from recall_core.features.transfer.folders import Found
    from recall_core.features.transfer.intake import Intake

commands = typer.Typer()

# The readers load pydantic, so each function imports what it needs.


@commands.command("import", rich_help_panel=MEMORY_PANEL)
def import_files(
    ctx: typer.Context,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Exports, backups, lists of rules, or folders. Without any, claude-recall's database.",
            readable=False,
        ),
    ] = None,
    all_here: Annotated[
        bool, typer.Option("--here", help="Put other projects' memories in this one.")
    ] = False,
    project: ProjectOption = None,
    review: Annotated[bool, typer.Option("--review", help="Hold everything for `recall review`.")] = False,
    dry_run: DryRunFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Add the memories in files: Recall's, claude-recall's or lists of rules. Duplicates are skipped."""
    from recall_core.compat.importing.source import existing_database
    from recall_core.features.transfer import folders, run
    from recall_core.store.database import transaction_on_copy

    recall = opened(ctx)
    console.require_plugin(recall, "transfer")
    if not dry_run:
        recall.require_user("import memories")
    if all_here and project:
        raise RecallError("Give either --here or --project.")
    paths = paths or [existing_database(recall.environ)]
    on_copy = transaction_on_copy(recall.home, recall.plugins, Transaction)
    with on_copy if dry_run else contextlib.nullcontext() as copy:
        take = partial(_import_file, recall, project=project, all_here=all_here, review=review, copy=copy)
        if len(paths) == 1 and not os.path.isdir(paths[0]):
            run.show(take(folders.Found(paths[0])), dry_run=dry_run, as_json=as_json)
        else:
            _import_several(paths, take, dry_run=dry_run, as_json=as_json)


def _import_several(
    paths: Sequence[Path], take: Callable[["Found"], "Intake"], *, dry_run: bool, as_json: bool
) -> None:
    """Import each file on its own, so that a bad one keeps no other out."""
    from recall_core.features.transfer import folders, run
    from recall_core.features.transfer.rule_files import NoRulesError

    files, done, failed = [], [], []
    for path in paths:
        try:
            files += folders.files_in(path) if os.path.isdir(path) else [folders.Found(path)]
        except RecallError as error:
            failed.append((path, str(error)))
    for file in folders.each_once(files):
        try:
            done.append((file.path, take(file)))
        except StoreError:  # it is no fault of the file, and each further one would meet it too
            raise
        except RecallError as error:
            if isinstance(error, NoRulesError) and file.is_from_folder:
                continue  # such as a CLAUDE.md that only points to AGENTS.md
            cause = re.sub(r"Nothing was imported(?=\W)", "Nothing was imported from it", redact(str(error)))
            failed.append((file.path, cause if str(file.path) in cause else f"{file.path}: {cause}"))
    run.show_several(done, failed, dry_run=dry_run, as_json=as_json)
    for _, cause in failed:
        console.warn(cause)
    if failed:
        raise RecallError(f"{counted(len(failed), 'path')} could not be imported, as said above.")


def _import_file(
    recall: Recall,
    file: "Found",
    *,
    project: str | None,
    all_here: bool,
    review: bool,
    copy: Transaction | None,
) -> "Intake":
    from recall_core.compat.importing import source as claude_recall
    from recall_core.compat.importing.importer import import_export
    from recall_core.compat.importing.places import place
    from recall_core.features.transfer import loader, run
    from recall_core.features.transfer.document import Document
    from recall_core.features.transfer.importer import import_document
    from recall_core.features.transfer.rule_files import RuleFile, import_rules

    source = loader.read(file.path, recall.plugins, claude_recall.FORMAT)
    with run.importing(
        recall, project, all_here=all_here, review=review or file.needs_review, copy=copy
    ) as intake:
        if isinstance(source, Document):
            import_document(intake, source, place)
        elif isinstance(source, RuleFile):
            import_rules(intake, source)
        else:
            folders = claude_recall.registered_folders(file.path, recall.environ, intake.report.warnings)
            import_export(intake, source, folders)
    return intake
