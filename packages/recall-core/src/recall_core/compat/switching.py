"""Switching from claude-recall: the offers that `recall setup` makes, and doctor's warning."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

import typer

from recall_core.app import Recall
from recall_core.base.checks import Check
from recall_core.base.runtime import Runtime
from recall_core.compat import installation
from recall_core.contexts import console
from recall_core.contexts.console import opened
from recall_core.contexts.subcommands import run_command
from recall_core.hosts.diagnosis import is_wired
from recall_core.hosts.installer import target_for
from recall_core.hosts.wiring.edits import Edit
from recall_core.hosts.wiring.plan import apply, plan_setup


def offer_switch(ctx: typer.Context, runtimes: Sequence[Runtime], *, may_ask: bool) -> None:
    """Offer to import claude-recall's memories and to remove its wiring, each with its own question.

    If a step is declined or may not be asked about, say how to take it later.
    """
    if database := installation.database(opened(ctx)):
        console.say(f"Found claude-recall's memories: {database}")
        if not (may_ask and _offer_import(ctx, database)):
            console.say(f"`recall import {shlex.quote(str(database))}` brings them in, and only reads it.")
    _offer_removal(opened(ctx), runtimes, may_ask)


def _offer_import(ctx: typer.Context, database: Path) -> bool:
    """Run `recall import` if the user agrees. Return whether it ran."""
    if "transfer" in opened(ctx).settings.disabled_plugins:
        return False
    if not console.confirm("Import them? The file is only read."):
        return False
    run_command(ctx, "import", str(database))
    return True


def _offer_removal(recall: Recall, runtimes: Sequence[Runtime], may_ask: bool) -> None:
    edits: list[Edit] = []
    reaches_other_projects = False
    for runtime in runtimes:
        if not (installer := runtime.installer()):
            continue
        for target in target_for(recall, runtime).both_scopes:
            found = installation.removals(installer, target)
            edits += found
            if found and target.is_global:
                reaches_other_projects = True
            for path in installation.shared_commands(installer, target):
                console.warn(
                    f"A hook in {path} runs claude-recall among other things. Edit that one yourself."
                )
    plan = plan_setup(edits)
    if not plan.steps:
        return
    for step in plan.steps:
        console.say(f"claude-recall is still wired in {step.path}")
    if reaches_other_projects:
        console.say("Some of that is for every project; `recall setup --global` puts Recall in its place.")
    if may_ask:
        for warning in plan.warnings:
            console.warn(warning)
    if may_ask and console.confirm("Take out its hooks and MCP server, so that nothing fires twice?"):
        apply(recall.home, plan)
        console.say(
            f"Took claude-recall out. The files as they were are in {recall.home.backups / 'config'}."
        )
    else:
        console.say("To take it out, so that nothing fires twice, run `recall setup` and answer yes.")


def double_wiring_checks(recall: Recall) -> Iterator[Check]:
    """Warn of each file that wires claude-recall to a host that Recall is wired to as well."""
    for runtime in recall.runtimes.values():
        with recall.plugins.isolated(runtime.name, "doctor"):  # a fault here is the adapter's
            for path, advice in _double_wirings(recall, runtime).items():
                detail = f"It is wired too, in {path}, so both act on each event. {advice}"
                yield Check(subject=f"{runtime.name} claude-recall", status="warning", detail=detail)


def _double_wirings(recall: Recall, runtime: Runtime) -> dict[Path, str]:
    advice: dict[Path, str] = {}
    if is_wired(recall, runtime) and (installer := runtime.installer()):
        for target in target_for(recall, runtime).both_scopes:
            advice |= dict.fromkeys(installation.shared_commands(installer, target), "Take it out by hand.")
            for edit in installation.removals(installer, target):
                advice[edit.path] = "`recall setup` offers to take it out."
    return advice
