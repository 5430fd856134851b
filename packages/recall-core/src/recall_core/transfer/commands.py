"""`recall export` and `recall import`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from recall_core import console
from recall_core.console import MEMORY_PANEL, EveryProjectFlag, JsonFlag, opened
from recall_core.errors import RecallError
from recall_core.home import write_atomically
from recall_core.text import counted, shorten
from recall_core.transfer import exporting

commands = typer.Typer()


@commands.command(rich_help_panel=MEMORY_PANEL)
def export(
    ctx: typer.Context,
    file: Annotated[Path | None, typer.Argument(help="Without it, the export is printed.")] = None,
    every_project: EveryProjectFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Write this project's memories and the universal ones to a file, with their history."""
    recall = opened(ctx)
    with recall.read() as store:
        document = exporting.export(store, None if every_project else recall.project())
    if file is None or str(file) == "-":
        console.print_json(document)
        return
    _write(file, json.dumps(document, indent=2, ensure_ascii=False).encode() + b"\n")
    if as_json:
        console.print_json({"exported": len(document["memories"]), "file": str(file)})
    else:
        console.say(f"Exported {counted(len(document['memories']), 'memory', 'memories')} to {file}.")


@commands.command("import", rich_help_panel=MEMORY_PANEL)
def import_file(
    ctx: typer.Context,
    file: Annotated[Path, typer.Argument(help="An export, or one of Recall's backups.", readable=False)],
    all_here: Annotated[
        bool, typer.Option("--here", help="Put other projects' memories in this one.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Add the memories in a file: all of them or none, skipping exact duplicates."""
    from recall_core.jobs import DERIVE, Job
    from recall_core.lane import defer_from_command
    from recall_core.transfer.document import read
    from recall_core.transfer.importing import import_document

    recall = opened(ctx)
    recall.require_user("import memories")
    document = read(file)
    with recall.write() as transaction:
        report = import_document(transaction, document, recall.settings, recall.project(), all_here=all_here)
    if report.imported:
        defer_from_command(recall, recall.project(), Job(task=DERIVE))
    if report.unknown_fields:
        console.warn(f"Unknown fields were passed over: {shorten(', '.join(report.unknown_fields), 200)}.")
    if report.redacted:
        console.warn(f"Credentials were left out of {counted(report.redacted, 'memory', 'memories')}.")
    if as_json:
        console.print_json(
            {name: getattr(report, name) for name in ("imported", "proposed", "updated", "duplicates")}
        )
        return
    imported = counted(report.imported, "memory", "memories")
    console.say(f"Imported {imported}; skipped {counted(report.duplicates, 'duplicate')}.")
    for root, count in report.by_project.items():
        console.say(f"  {count:,} for {root or 'all projects'}")
    if report.updated:
        console.say(f"{report.updated:,} already here brought up to date.")
    if report.proposed:
        console.say(f"{report.proposed:,} waiting in `recall review`.")


def _write(file: Path, content: bytes) -> None:
    if not file.parent.is_dir():
        raise RecallError(f"There is no folder {file.parent}. Make it, or give another file.")
    try:
        if file.exists() and not file.is_file():  # a pipe or a device must not be replaced
            file.write_bytes(content)
        elif _may_replace(file):
            write_atomically(file.resolve(), content, durable=True)
        else:
            raise RecallError(f"{file} exists and is not an export. Remove it, or give another file.")
    except OSError as error:
        raise RecallError(f"{file} cannot be written ({error.strerror}). Give another file.") from None


def _may_replace(file: Path) -> bool:
    try:
        with file.open("rb") as existing:
            start = b"".join(existing.read(100).split())
    except FileNotFoundError:
        return True
    return not start or start.startswith(b'{"format":"recall"')
