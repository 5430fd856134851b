"""`recall NAME setup`, `doctor` and `uninstall`, the same for every host."""

from typing import Annotated

import typer

from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.base.runtime import Runtime
from recall_core.contexts import console
from recall_core.contexts.console import DryRunFlag, JsonFlag, opened
from recall_core.hosts import places
from recall_core.hosts.clients.entry import ContextEntry
from recall_core.hosts.diagnosis import host_checks, plugin_checks_about
from recall_core.hosts.installer import Installer, target_for
from recall_core.hosts.wiring.plan import Plan, apply, plan_setup, plan_uninstall

GlobalFlag = Annotated[bool, typer.Option("--global", help="For every project, not only this one.")]


def host_commands(runtime: Runtime, own: typer.Typer | None = None) -> typer.Typer:
    """Build what an adapter returns from `register_commands`. Its `own` commands join or replace these."""
    group = typer.Typer(
        help=f"Wire {runtime.title} to Recall, check it, or take Recall out.", no_args_is_help=True
    )

    @group.command(help=f"Wire {runtime.title} to Recall.")
    def setup(ctx: typer.Context, is_global: GlobalFlag = False, dry_run: DryRunFlag = False) -> None:
        set_up_host(opened(ctx), runtime, is_global=is_global, is_dry_run=dry_run)

    @group.command(help=f"Check that {runtime.title} reaches Recall.")
    def doctor(ctx: typer.Context, as_json: JsonFlag = False) -> None:
        recall = opened(ctx)
        checks = host_checks(recall, runtime, must_be_wired=True)
        console.report([*checks, *plugin_checks_about(recall, [runtime])], as_json)

    @group.command(help="Undo what setup and connect did. Memories are kept.")
    def uninstall(ctx: typer.Context, is_global: GlobalFlag = False, dry_run: DryRunFlag = False) -> None:
        _uninstall(opened(ctx), runtime, is_global, dry_run)

    if own:
        group.add_typer(own)
    commands = typer.Typer()
    commands.add_typer(group, name=runtime.name, rich_help_panel=console.SETUP_PANEL)
    return commands


def set_up_host(
    recall: Recall, runtime: Runtime, installer: Installer | None = None, *, is_global: bool, is_dry_run: bool
) -> bool:
    """Do what `setup` does, and return whether there was anything to change.

    An adapter whose `setup` has more options calls this.
    """
    installer, target = installer or _installer(runtime), target_for(recall, runtime, is_global=is_global)
    plan = plan_setup(installer.edits(target))
    _apply_and_report(recall, runtime, plan, is_dry_run)
    if not (is_dry_run or is_global):
        places.record(recall.home, target.project)
    if plan.steps and not is_dry_run and (next_step := installer.next_step(target)):
        console.say(next_step)
    return bool(plan.steps)


def _uninstall(recall: Recall, runtime: Runtime, is_global: bool, dry_run: bool) -> None:
    installer, target = _installer(runtime), target_for(recall, runtime, is_global=is_global)
    config = installer.mcp_config(target)
    removals = [*installer.removals(target), *(ContextEntry(config).removals() if config else ())]
    _apply_and_report(recall, runtime, plan_uninstall(recall.home, removals), dry_run)
    if not dry_run and installer.hook_commands(target):
        other = f"recall {runtime.name} uninstall{'' if is_global else ' --global'}"
        console.say(f"Recall is still wired here at another scope; `{other}` takes that out.")


def _apply_and_report(recall: Recall, runtime: Runtime, plan: Plan, dry_run: bool) -> None:
    if not dry_run:
        recall.require_user("change an agent's configuration")
        apply(recall.home, plan)
    if not plan.steps:
        state = "is already set up" if plan.is_setup else "has nothing of Recall's at this scope"
        console.say(f"{runtime.title} {state}; nothing to change.")
    done, to_do = ("Added", "Would add") if plan.is_setup else ("Removed", "Would remove")
    for step in plan.steps:
        console.say(f"{to_do if dry_run else done} {step.summary}: {step.path}")
    for warning in plan.warnings:
        console.warn(warning)


def _installer(runtime: Runtime) -> Installer:
    if installer := runtime.installer():
        return installer
    raise RecallError(
        f"The adapter for {runtime.title} has no installer. Wire `recall-hook {runtime.name}` by hand."
    )
