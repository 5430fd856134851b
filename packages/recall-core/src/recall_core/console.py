"""What commands share: their handle on Recall, common options, and printing. Stored text stays text."""

from __future__ import annotations

import json
import shutil
import sys
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, cast

import typer

from recall_core.app import Recall
from recall_core.checks import Check
from recall_core.claiming import claim_if_waiting
from recall_core.project import Project
from recall_core.text import one_line, visible

EVERYDAY_PANEL = "Everyday"
MEMORY_PANEL = "Managing memories"
SETUP_PANEL = "Setup and health"

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]
EveryProjectFlag = Annotated[bool, typer.Option("--global", help="Cover every project.")]
ProjectOption = Annotated[
    str | None, typer.Option("--project", metavar="ID", help="Another project's id, path or folder name.")
]
DryRunFlag = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")]

_STYLES = {"ok": "green", "warning": "yellow", "fault": "bold red"}


def opened(ctx: typer.Context) -> Recall:
    return cast(Recall, ctx.obj)


def chosen_project(recall: Recall, name: str | None, *, may_be_new: bool = False) -> Project:
    """The project that `--project` names, or else the current one."""
    if name is None:
        return claim_if_waiting(recall, recall.project())
    from recall_core.tool_arguments import command_project

    return command_project(recall, name, may_be_new=may_be_new)


def say(line: str = "") -> None:
    print(visible(line))


def warn(line: str) -> None:
    print(f"Warning: {one_line(line)}", file=sys.stderr)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, ensure_ascii=False))


def width() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else 1_000_000


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """The last column wraps in a terminal. In a pipe, each row is one line."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    screen = Console(width=width(), highlight=False)
    grid = Table(box=None, pad_edge=False, show_header=any(headings), header_style="bold")
    for heading in headings[:-1]:
        grid.add_column(heading, no_wrap=True)
    grid.add_column(headings[-1], overflow="fold")
    for row in rows:
        cells = [one_line(str(cell)) for cell in row]
        grid.add_row(*(Text(cell, style=_STYLES.get(cell, "")) for cell in cells))
    with screen.capture() as captured:
        screen.print(grid)
    for line in captured.get().splitlines():
        print(line.rstrip())


def details(pairs: Iterable[tuple[str, object]]) -> None:
    """Labels and values, leaving out the empty ones."""
    table(("", ""), [(label, value) for label, value in pairs if value not in (None, "")])


def report(checks: Sequence[Check], as_json: bool) -> None:
    """Print checks, and exit non-zero if one is a fault."""
    if as_json:
        print_json([check.as_dict() for check in checks])
    else:
        table(("", "", ""), [(check.status, check.subject, check.detail) for check in checks])
    if any(check.status == "fault" for check in checks):
        raise typer.Exit(1)


def confirm(question: str) -> bool:
    """No answer, as when stdin is closed, is a no."""
    try:
        return typer.confirm(visible(question))
    except typer.Abort:
        print()
        return False
