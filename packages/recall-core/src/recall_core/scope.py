"""The `@scoped` decorator, for commands that take `--root`, `--sqlite`, `--read-only` and `--format`."""

import inspect
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.base.project import Project
from recall_core.base.public import public
from recall_core.base.records import Record
from recall_core.contexts import console
from recall_core.contexts.project_claims import settle_project
from recall_core.hosts.wiring.plan import exclude_from_git
from recall_core.store.connection import is_ours_or_empty


@public("report", "warn")
class Scope(Record):
    """The store and project that a `@scoped` command works on, and the format that it prints."""

    recall: Recall
    project: Project
    as_json: bool

    def report(self, data: object, summary: Iterable[str]) -> None:
        """Print `data` as JSON, or else the lines of `summary`, with control characters made visible."""
        if self.as_json:
            console.print_json(data)
            return
        for line in summary:
            console.say(line)

    def warn(self, line: str) -> None:
        """Print a warning on stderr."""
        console.warn(line)


def scoped(command: Callable[..., None]) -> Callable[..., None]:
    """Add the shared options to a command. Its first parameter receives the `Scope`."""

    def run(
        *,
        ctx: typer.Context,
        root: Annotated[Path | None, typer.Option(help="A folder of the repository.")] = None,
        sqlite: Annotated[
            Path | None, typer.Option(help="A separate store, which hooks do not read.")
        ] = None,
        read_only: Annotated[bool, typer.Option("--read-only", help="Refuse to change anything.")] = False,
        format: Annotated[Literal["summary", "json"], typer.Option(help="How to print.")] = "summary",
        as_json: Annotated[bool, typer.Option("--json", help="The same as --format json.")] = False,
        **own: Any,
    ) -> None:
        default = console.opened(ctx)
        folder = _checked_folder(root) if root else None
        store = _separate_store(default, sqlite, folder) if sqlite else None
        recall = Recall(default.environ, folder=folder, store=store, read_only=read_only)
        recall.log.is_echoed, recall.warnings = default.log.is_echoed, default.warnings
        if not (store or folder):  # `main` starts the model's work on these, in the default handle's project
            recall.changed_ids = default.changed_ids
        is_new = store and not store.exists()
        try:
            project = settle_project(recall, recall.project())
            command(Scope(recall=recall, project=project, as_json=as_json or format == "json"), **own)
        finally:
            if store and is_new and store.exists():
                _keep_out_of_git(default, store)

    # Typer reads the signature, so give `run` the command's own parameters and then the shared ones.
    own = list(inspect.signature(command, eval_str=True).parameters.values())[1:]
    ctx, *shared, _ = inspect.signature(run).parameters.values()
    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (ctx, *own, *shared)]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    run.__name__, run.__doc__ = command.__name__, command.__doc__  # With `wraps`, Typer would unwrap it.
    return run


def _checked_folder(root: Path) -> Path:
    if not root.is_dir():
        raise RecallError(f"--root {root} is not a folder.")
    return root.resolve()


def _separate_store(default: Recall, given: Path, folder: Path | None) -> Path | None:
    """Return the path that `--sqlite` names, or None for the default store. It is relative to `--root`."""
    path = Path(os.path.realpath((folder or Path()) / given.expanduser()))
    if path == Path(os.path.realpath(default.home.database)):
        return None
    if path.exists() and not is_ours_or_empty(path):
        raise RecallError(f"{path} is not a store of Recall's, so it was left alone. Name a new file.")
    console.warn(f"{path} is a separate store. Hooks do not read it; leave out --sqlite to use theirs.")
    return path


def _keep_out_of_git(recall: Recall, store: Path) -> None:
    exclude_from_git(recall.home, [Path(f"{store}{ending}") for ending in ("", "-wal", "-shm")])
