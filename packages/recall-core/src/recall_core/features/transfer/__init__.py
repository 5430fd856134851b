"""Moving memories between stores.

`recall export` is here. `recall import` is in `cli.imports`, which joins these readers to `compat`'s.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from recall_core.hookspecs import hookimpl

if TYPE_CHECKING:
    from typer import Typer


@hookimpl
def register_commands() -> Typer:
    from recall_core.features.transfer.commands import commands

    return commands
