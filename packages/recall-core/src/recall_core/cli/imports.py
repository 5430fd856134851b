"""`recall import`. It is here because it joins the readers of `features.transfer` to those of `compat`."""

from pathlib import Path
from typing import Annotated

import typer

from recall_core.base.errors import RecallError
from recall_core.contexts import console
from recall_core.contexts.console import MEMORY_PANEL, DryRunFlag, JsonFlag, ProjectOption, opened

commands = typer.Typer()


@commands.command("import", rich_help_panel=MEMORY_PANEL)
def import_file(
    ctx: typer.Context,
    file: Annotated[
        Path | None,
        typer.Argument(
            help="An export, a backup, or a list of rules. Without it, claude-recall's database.",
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
    """Add the memories in a file, from Recall, claude-recall or a list of rules. Duplicates are skipped."""
    # These load pydantic.
    from recall_core.compat.importing import source as claude_recall
    from recall_core.compat.importing.importer import import_export
    from recall_core.compat.importing.places import place
    from recall_core.features.transfer import loader, run
    from recall_core.features.transfer.document import Document
    from recall_core.features.transfer.importer import import_document
    from recall_core.features.transfer.rule_files import RuleFile, import_rules

    recall = opened(ctx)
    console.require_plugin(recall, "transfer")
    if not dry_run:
        recall.require_user("import memories")
    if all_here and project:
        raise RecallError("Give either --here or --project.")
    path = file or claude_recall.existing_database(recall.environ)
    source = loader.read(path, recall.plugins, claude_recall.FORMAT)
    with run.importing(recall, project, all_here=all_here, review=review, dry_run=dry_run) as intake:
        if isinstance(source, Document):
            import_document(intake, source, place)
        elif isinstance(source, RuleFile):
            import_rules(intake, source)
        else:
            folders = claude_recall.registered_folders(path, recall.environ, intake.report.warnings)
            import_export(intake, source, folders)
    run.show(intake, dry_run=dry_run, as_json=as_json)
