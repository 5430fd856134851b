"""`recall export`."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.base.home import write_atomically
from recall_core.base.project import Project
from recall_core.base.text import counted, shorten
from recall_core.contexts import console
from recall_core.contexts.console import (
    MEMORY_PANEL,
    EveryProjectFlag,
    JsonFlag,
    opened,
)
from recall_core.features.transfer import exporter
from recall_core.features.transfer.markdown_writer import as_markdown
from recall_core.rule_files.export_format import TITLE, UNIVERSAL_TITLE
from recall_core.store.reader import Selection

commands = typer.Typer()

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


def _as_json(recall: Recall, project: Project | None) -> tuple[int, str]:
    with recall.read() as store:
        document = exporter.export(store, project)
    return len(document["memories"]), json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def _as_markdown(recall: Recall, project: Project | None) -> tuple[int, str]:
    with recall.read() as store:
        active = store.memories(Selection(project=project, adopted=False))
        # In a rule file, an agent's note would pass for the user's own words.
        rules = [memory for memory in reversed(active) if memory.trusted]
        content = as_markdown(store, rules, by_project=project is None)
    if notes := len(active) - len(rules):
        console.warn(f"Left out {counted(notes, 'note')} that you have not confirmed.")
    if universal := sum(rule.project_id is None for rule in rules):
        console.warn(
            f'Put {counted(universal, "universal rule")} of yours under "{UNIVERSAL_TITLE}". '
            "Remove that section before you share the file."
        )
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
    """True if the new content has every line of the file. People add to Markdown that was exported."""
    own_titles = (f"## {title}".encode() for title in (TITLE, f"{TITLE}: all projects"))
    return set(file.read_bytes().splitlines()) <= {b"", *own_titles, *content.splitlines()}
