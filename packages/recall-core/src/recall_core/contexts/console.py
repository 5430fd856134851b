"""What commands share: their handle on Recall, common options, and printing that treats text as text."""

from __future__ import annotations

import json
import os
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, cast

import typer

from recall_core.app import Recall
from recall_core.base.checks import Check
from recall_core.base.errors import RecallError
from recall_core.base.project import Project
from recall_core.base.text import one_line, without_invisible
from recall_core.contexts.project_claims import settle_project

EVERYDAY_PANEL = "Everyday"
MEMORY_PANEL = "Managing memories"
SETUP_PANEL = "Setup and health"

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]
EveryProjectFlag = Annotated[bool, typer.Option("--global", help="Cover every project.")]
ProjectOption = Annotated[
    str | None, typer.Option("--project", metavar="ID", help="Another project's id, path or folder name.")
]
DryRunFlag = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")]

_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}
_GAP = 2
_NARROWEST_COLUMN = 20


def opened(ctx: typer.Context) -> Recall:
    """Return the handle that the CLI opened for this command."""
    return cast(Recall, ctx.obj)


def require_plugin(recall: Recall, name: str) -> None:
    """Refuse a command that works on a plugin's behalf if that plugin is turned off."""
    if name in recall.settings.disabled_plugins:
        raise RecallError(f"This command needs the {name} plugin, which disable_plugins turns off.")


def chosen_project(recall: Recall, name: str | None, *, may_be_new: bool = False) -> Project:
    """Return the project that `--project` names, or else the current one."""
    if name is None:
        return settle_project(recall, recall.project())
    from recall_core.contexts.project_names import command_project

    return command_project(recall, name, may_be_new=may_be_new)


def say(line: str = "") -> None:
    """Print a line, without any characters that could drive the terminal."""
    print(without_invisible(line))


def warn(line: str) -> None:
    """Print a warning on stderr."""
    print(f"Warning: {one_line(line)}", file=sys.stderr)


def print_json(value: Any) -> None:
    """Print a value as JSON. Unless stdout is UTF-8, which a Windows pipe is not, escape all but ASCII."""
    print(json.dumps(value, indent=2, ensure_ascii=sys.stdout.encoding.lower() != "utf-8"))


def width() -> int:
    """Return the terminal's width. A pipe's is as good as unlimited."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else 1_000_000


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print rows in columns. In a terminal the last column wraps, and in a pipe each row is one line."""
    # Not rich's table, which takes longer to import and lay out than a listing takes to find.
    from rich.cells import cell_len, chop_cells

    body = [[one_line(str(cell)) for cell in row] for row in rows]
    lines = [list(headings), *body] if any(headings) else body
    sizes = [max(map(cell_len, column)) + _GAP for column in zip(*lines, strict=True)][:-1]
    room = max(width() - sum(sizes), _NARROWEST_COLUMN)
    for *cells, last in lines:
        is_heading = [*cells, last] == list(headings)
        padded = (
            _styled(cell, is_heading) + " " * (size - cell_len(cell))
            for cell, size in zip(cells, sizes, strict=True)
        )
        wrapped = [last] if cell_len(last) <= room else textwrap.wrap(last, room, break_on_hyphens=False)
        parts = (_styled(part, is_heading) for line in wrapped for part in chop_cells(line, room))
        print(("".join(padded) + ("\n" + " " * sum(sizes)).join(parts)).rstrip())


def _styled(cell: str, is_heading: bool) -> str:
    is_wanted = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    if not (is_wanted and (is_heading or cell in _COLOURS)):
        return cell
    return typer.style(cell, fg=_COLOURS.get(cell), bold=is_heading or None)


def details(pairs: Iterable[tuple[str, object]]) -> None:
    """Print labels and values in two columns, leaving out empty values."""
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
    """Ask a yes-or-no question. No answer, as when stdin is closed, counts as no."""
    try:
        return typer.confirm(without_invisible(question))
    except typer.Abort:
        print()
        return False
