"""The `recall history` group."""

import typer

from recall_history.indexing import commands as indexing

history = typer.Typer(help="Search what was said and done in past sessions.")
commands = typer.Typer()
commands.add_typer(history, name="history", rich_help_panel="What has happened")
history.add_typer(indexing.commands)
