"""`recall upgrade`."""

import shlex
import subprocess
import sys
from pathlib import Path

import typer

from recall_core.base.errors import RecallError
from recall_core.base.interpreter import python_command
from recall_core.contexts import console
from recall_core.contexts.console import SETUP_PANEL, DryRunFlag, opened
from recall_core.redaction import redact

commands = typer.Typer()


@commands.command(rich_help_panel=SETUP_PANEL)
def upgrade(ctx: typer.Context, dry_run: DryRunFlag = False) -> None:
    """Install Recall again from where it came from, keeping your plugins. Pull a clone first."""
    from importlib_metadata import Distribution, distributions

    from recall_core.cli.installation import upgrade_command

    recall = opened(ctx)
    if not dry_run:
        recall.require_user("upgrade Recall")
    installed = (each for each in distributions() if isinstance(each, Distribution))
    command = upgrade_command(installed, Path(sys.prefix), recall.environ)
    console.say(f"{'Would run' if dry_run else 'Running'}: {redact(shlex.join(command))}")
    if dry_run:
        return
    sys.stdout.flush()
    # Not in the current folder, where a repository's uv.toml could choose the index.
    if exit_code := subprocess.run(command, cwd=sys.prefix, env=recall.environ).returncode:
        raise RecallError(f"The installer failed with exit code {exit_code}. See its output, and try again.")
    # In a new process, since this one has the old code.
    refresh = python_command("-m", "recall_core.cli.refresh_extensions")
    if subprocess.run(refresh, env=recall.environ, stderr=subprocess.DEVNULL).returncode:
        console.warn("An agent's extension may be out of date. `recall repair` replaces it.")
    console.say("Upgraded. `recall setup` refreshes the wiring; running agents keep their old MCP server.")
