"""`recall setup`: wire every agent that is installed."""

import contextlib
import sys
from collections.abc import Mapping
from typing import Annotated

import typer

from recall_core.app import Recall
from recall_core.base.errors import RecallError, StoreError
from recall_core.base.runtime import Runtime
from recall_core.base.text import counted
from recall_core.compat.switching import offer_switch
from recall_core.contexts import console
from recall_core.contexts.console import EVERYDAY_PANEL, opened
from recall_core.contexts.subcommands import has_command, run_command
from recall_core.hosts.commands import GlobalFlag, set_up_host
from recall_core.hosts.installer import target_for
from recall_core.memories import enforcement
from recall_core.rule_files import finding

commands = typer.Typer()


@commands.command(rich_help_panel=EVERYDAY_PANEL)
def setup(
    ctx: typer.Context,
    install: Annotated[bool, typer.Option("--install", "--yes", help="Do not ask.")] = False,
    is_global: GlobalFlag = False,
) -> None:
    """Find your agents, show what wiring them to Recall would change, and ask."""
    from recall_core.cli import line_servers  # It imports psutil.

    recall = opened(ctx)
    line_servers.end_outdated(recall.home)
    found = _installed_hosts(recall)
    is_wired = _wire(recall, found, is_global=is_global, ask=not install)
    offer_switch(ctx, found, may_ask=is_wired and not install and not recall.agent)
    may_ask = is_wired and not install and not recall.agent and sys.stdin.isatty()
    _offer_adoption(ctx, may_ask=may_ask)
    if may_ask:
        _make_plugins_offers(ctx)


def _make_plugins_offers(ctx: typer.Context) -> None:
    """Ask each question that a plugin has for a new user, and run its command on a yes."""
    recall = opened(ctx)
    for _, offers in recall.plugins.ask("offer_in_setup", Mapping, recall=recall):  # type: ignore[type-abstract]
        for line, question in offers.items():
            name, _, arguments = str(line).partition(" ")
            if has_command(ctx, name) and console.confirm(str(question)):
                run_command(ctx, name, *arguments.split())


def _offer_adoption(ctx: typer.Context, *, may_ask: bool) -> None:
    """If the repository has rule files and none is adopted, run `recall adopt`, which asks, or name it."""
    recall = opened(ctx)
    project = recall.project()
    if not (has_command(ctx, "adopt") and project.git_dir and (files := finding.find(project.worktree))):
        return
    with contextlib.suppress(StoreError), recall.read() as store:
        if enforcement.has_adopted_files(store, project):
            return
    more = f" and {counted(len(files) - 1, 'other rule file')}" if files[1:] else ""
    console.say(f"Found {files[0]}{more}. `recall adopt` enforces the rules that can be checked.")
    if may_ask:
        run_command(ctx, "adopt")


def _wire(recall: Recall, found: list[Runtime], *, is_global: bool, ask: bool) -> bool:
    """Wire each host. Return False if the user declines."""
    if ask:
        changes = [set_up_host(recall, runtime, is_global=is_global, is_dry_run=True) for runtime in found]
        if not any(changes):
            return True
        if recall.agent or not console.confirm("Make these changes?"):
            console.say("Nothing was changed. `recall setup --install` makes them without asking.")
            return False
    for runtime in found:  # plan again: the files may have changed during the question
        set_up_host(recall, runtime, is_global=is_global, is_dry_run=False)
    return True


def _installed_hosts(recall: Recall) -> list[Runtime]:
    if not recall.runtimes:
        raise RecallError("No adapter is installed. Install one from Recall's packages folder.")
    found, missing = [], []
    for runtime in recall.runtimes.values():
        installer = runtime.installer()
        if installer and installer.is_present(target_for(recall, runtime)):
            console.say(f"Found {runtime.title}.")
            found.append(runtime)
        elif installer:
            missing.append(runtime)
    if missing:
        titles = ", ".join(runtime.title for runtime in missing)
        console.say(f"Did not find {titles}. To wire one anyway: `recall {missing[0].name} setup`.")
    return found
