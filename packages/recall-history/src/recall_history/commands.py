"""The `recall history` group."""

import typer

from recall_history.asking import commands as asking
from recall_history.indexing import commands as indexing

history = typer.Typer(callback=asking.latest, invoke_without_command=True)
commands = typer.Typer()
commands.add_typer(history, name="history", rich_help_panel="What has happened")
history.add_typer(asking.commands)
history.add_typer(indexing.commands)
