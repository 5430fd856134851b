"""The package's commands, gathered for the CLI."""

import typer

from recall_team import trust_command

commands = typer.Typer()
commands.add_typer(trust_command.commands)
