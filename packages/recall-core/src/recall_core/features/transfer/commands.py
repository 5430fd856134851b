"""`recall export` and `recall import`."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.base.home import write_atomically
from recall_core.base.project import Project, pin_alias
from recall_core.base.text import counted, shorten
from recall_core.contexts import console
from recall_core.contexts.console import (
    MEMORY_PANEL,
    DryRunFlag,
    EveryProjectFlag,
    JsonFlag,
    ProjectOption,
    opened,
)
from recall_core.features.transfer import exporter
from recall_core.store import projects
from recall_core.store.reader import Selection

if TYPE_CHECKING:
    from recall_core.features.transfer.intake import Intake

commands = typer.Typer()

MAX_PREVIEWED = 200
_FORMATS = {"json": "json", "markdown": "markdown", "md": "markdown"}


@commands.command(rich_help_panel=MEMORY_PANEL)
def export(
    ctx: typer.Context,
    file: Annotated[Path | None, typer.Argument(help="Without it, the export is printed.")] = None,
    form: Annotated[
        str | None,
        typer.Option(
            "--format", "-f", help="json, or markdown for your active rules. A .md file implies it."
        ),
    ] = None,
    every_project: EveryProjectFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Write this project's memories and the universal ones to a file, with their history."""
    recall = opened(ctx)
    if form and form.lower() not in _FORMATS:
        raise RecallError(f"There is no format {shorten(form, 40)}. Give json or markdown.")
    is_markdown = _FORMATS.get((form or (file.suffix[1:] if file else "")).lower()) == "markdown"
    project = None if every_project else recall.project()
    count, content = _as_markdown(recall, project) if is_markdown else _as_json(recall, project)
    if file is None or str(file) == "-":
        sys.stdout.buffer.write(content.encode())  # as in a file, whatever the locale
        return
    _write(file, content.encode(), _loses_nothing if is_markdown else _is_an_export)
    if as_json:
        console.print_json({"exported": count, "file": str(file)})
    else:
        console.say(f"Exported {counted(count, 'memory', 'memories')} to {file}.")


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
    from recall_core.contexts.background import bring_upkeep_forward, defer_from_command
    from recall_core.features.transfer.claude_recall.importer import import_export
    from recall_core.features.transfer.claude_recall.source import registered_folders
    from recall_core.features.transfer.document import Document
    from recall_core.features.transfer.importer import import_document
    from recall_core.features.transfer.intake import Intake, rehearsal
    from recall_core.features.transfer.loader import read
    from recall_core.features.transfer.rule_files import RuleFile, import_rules
    from recall_core.hosts.claude_recall import database_path
    from recall_core.journal.jobs import DERIVE, Job
    from recall_core.memories.derivation import MAX_TRIGGERED_AT_ONCE

    recall = opened(ctx)
    if not dry_run:
        recall.require_user("import memories")
    if all_here and project:
        raise RecallError("Give either --here or --project.")
    path = file or database_path(recall.environ)
    if file is None and not path.exists():
        raise RecallError(f"claude-recall has no database at {path}. Give the file to import.")
    source, target = read(path), _target(recall, project)
    with rehearsal(recall) if dry_run else recall.write() as transaction:
        intake = Intake(transaction, recall.settings, target, all_here or bool(project), review)
        report = intake.report
        if isinstance(source, Document):
            import_document(intake, source)
        elif isinstance(source, RuleFile):
            import_rules(intake, source)
        else:
            import_export(intake, source, registered_folders(path, recall.environ, report.warnings))
    if len(intake.memories) + report.updated > MAX_TRIGGERED_AT_ONCE and not dry_run:
        bring_upkeep_forward(recall, recall.project())
    if report.by_state["active"] and not dry_run:
        defer_from_command(recall, recall.project(), Job(task=DERIVE))
    _show(intake, dry_run=dry_run, as_json=as_json)


def _show(intake: "Intake", *, dry_run: bool, as_json: bool) -> None:
    report = intake.report
    for warning in report.warnings:
        console.warn(warning)
    if report.redacted:
        console.warn(f"Credentials were left out of {counted(report.redacted, 'memory', 'memories')}.")
    if as_json:
        console.print_json(report.as_json())
        return
    if dry_run and intake.memories:
        rows = [
            (each.state, each.origin, shorten(each.text, 200) + f" ({each.doubt})" * bool(each.doubt))
            for each in intake.memories[:MAX_PREVIEWED]
        ]
        console.table(("State", "Origin", "Text"), rows)
        if len(intake.memories) > len(rows):
            console.say(f"… and {len(intake.memories) - len(rows):,} more.")
    for line in report.lines(dry_run=dry_run):
        console.say(line)


def _target(recall: Recall, name: str | None) -> Project:
    """A name that no project has yet is a folder's, as it was for claude-recall."""
    project = console.chosen_project(recall, name, may_be_new=True)
    if not name or project.aliases != (pin_alias(name),) or project == recall.project():
        return project
    with recall.read() as store:
        stored = projects.find(store, project)
        return project if stored and not projects.is_waiting(store, stored) else projects.waiting(name)


def _as_json(recall: Recall, project: Project | None) -> tuple[int, str]:
    with recall.read() as store:
        document = exporter.export(store, project)
    return len(document["memories"]), json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def _as_markdown(recall: Recall, project: Project | None) -> tuple[int, str]:
    from recall_core.features.transfer.markdown_writer import as_markdown

    with recall.read() as store:
        active = store.memories(Selection(project=project))
        # In a rule file, an agent's note would pass for the user's own words.
        rules = [memory for memory in reversed(active) if memory.trusted]
        content = as_markdown(store, rules, by_project=project is None)
    if notes := len(active) - len(rules):
        console.warn(f"Left out {counted(notes, 'note')} that you have not confirmed.")
    return len(rules), content


def _write(file: Path, content: bytes, may_replace: Callable[[Path, bytes], bool]) -> None:
    if not file.parent.is_dir():
        raise RecallError(f"There is no folder {file.parent}. Make it, or give another file.")
    try:
        if file.exists() and not file.is_file():  # a pipe or a device must not be replaced
            file.write_bytes(content)
        elif not file.exists() or may_replace(file, content):
            write_atomically(file.resolve(), content, durable=True)
        else:
            cause = "has lines that would be lost" if may_replace is _loses_nothing else "is not an export"
            raise RecallError(f"{file} exists and {cause}. Remove it, or give another file.")
    except OSError as error:
        raise RecallError(f"{file} cannot be written ({error.strerror}). Give another file.") from None


def _is_an_export(file: Path, content: bytes) -> bool:
    with file.open("rb") as existing:
        start = b"".join(existing.read(100).split())
    return not start or start.startswith(b'{"format":"recall"')


def _loses_nothing(file: Path, content: bytes) -> bool:
    """People add to a Markdown file, so having started as an export proves nothing."""
    return set(file.read_bytes().splitlines()) <= {b"", *content.splitlines()}
