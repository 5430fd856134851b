"""`recall repair`."""

from typing import Annotated, Literal

import typer

from recall_core.app import Recall
from recall_core.contexts import console
from recall_core.contexts.console import SETUP_PANEL, DryRunFlag, opened
from recall_core.hosts import places
from recall_core.hosts.clients.health import entry_repairs
from recall_core.hosts.installer import Installer, Target, target_for
from recall_core.hosts.repairs import is_wired_at, repairs
from recall_core.hosts.wiring.edits import Edit
from recall_core.hosts.wiring.plan import apply, plan_setup
from recall_core.hosts.wiring.rewrites import would_change

Scope = Literal["user", "project", "all"]

commands = typer.Typer()


@commands.command(rich_help_panel=SETUP_PANEL)
def repair(
    ctx: typer.Context,
    auto: Annotated[bool, typer.Option("--auto", help="Do not ask.")] = False,
    dry_run: DryRunFlag = False,
    scope: Annotated[Scope, typer.Option(help="Your own files, this project's, or both.")] = "all",
    reinstall: Annotated[
        bool, typer.Option("--reinstall-hooks", help="Also put back whatever is missing, without asking.")
    ] = False,
) -> None:
    """Point your agents at this installation again, after it or the project has moved."""
    recall = opened(ctx)
    if not dry_run:
        recall.require_user("change an agent's configuration")
    edits, next_steps = _find_repairs(recall, scope, reinstall)
    plan = plan_setup(edits)
    if not plan.steps:
        console.say("Nothing to repair.")
        return
    for warning in plan.warnings:
        console.warn(warning)
    if dry_run or not (auto or reinstall):
        for step in plan.steps:
            console.say(f"Would repair {step.summary}: {step.path}")
        if dry_run:
            return
        if not console.confirm("Make these changes?"):
            console.say("Nothing was changed. `recall repair --auto` makes them without asking.")
            return
    apply(recall.home, plan)
    if scope != "user":
        places.record(recall.home, recall.project())
    for step in plan.steps:
        console.say(f"Repaired {step.summary}: {step.path}")
    for next_step in next_steps:
        console.say(next_step)


def _find_repairs(recall: Recall, scope: Scope, reinstall: bool) -> tuple[list[Edit], list[str]]:
    """Return the edits, and what the user has to do after them."""
    moved_from = places.former_roots(recall.home, recall.project())
    edits: list[Edit] = []
    next_steps = []
    for runtime in recall.runtimes.values():
        if not (installer := runtime.installer()):
            continue
        targets = [each for each in target_for(recall, runtime).both_scopes if scope in (each.scope, "all")]
        found = [edit for target in targets for edit in repairs(installer, target, moved_from)]
        if reinstall:
            for target in _to_reinstall(installer, targets):
                found += filter(would_change, installer.edits(target))
        edits += found
        if found and (next_step := installer.next_step(targets[0])):
            next_steps.append(next_step)
    return [*edits, *entry_repairs(recall, scope, moved_from)], next_steps


def _to_reinstall(installer: Installer, targets: list[Target]) -> list[Target]:
    """Return the scopes that are wired. If none is and the host is installed, return the narrowest."""
    wired = [target for target in targets if is_wired_at(installer, target)]
    return wired or (targets[:1] if installer.is_present(targets[0]) else [])
