"""The package's commands, gathered for the CLI."""

import typer

from recall_team import share_command, trust_command
from recall_team.check import command as check_command

commands = typer.Typer()
commands.add_typer(share_command.commands)
commands.add_typer(trust_command.commands)
commands.add_typer(check_command.commands)
