"""`recall hooks`."""

import typer

from recall_core.base.checks import Check
from recall_core.contexts import console
from recall_core.contexts.console import SETUP_PANEL, JsonFlag, opened
from recall_core.hosts.diagnosis import enforcement_checks, host_checks, is_wired, plugin_checks_about

_NONE_WIRED = "No agent is wired here. Run `recall setup`."

hooks = typer.Typer(help="Check the hooks that your agents run.", no_args_is_help=True)
commands = typer.Typer()
commands.add_typer(hooks, name="hooks", rich_help_panel=SETUP_PANEL)


@hooks.command()
def check(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """Check each agent's wiring, as doctor does. Exits 1 on a fault, or if no agent is wired."""
    recall = opened(ctx)
    checks: list[Check] = []
    for runtime in recall.runtimes.values():
        checks += host_checks(recall, runtime, must_be_wired=False)
    checks += plugin_checks_about(recall, recall.runtimes.values())
    if not any(is_wired(recall, runtime) for runtime in recall.runtimes.values()):
        checks.append(Check(subject="hooks", status="fault", detail=_NONE_WIRED))
    console.report(checks, as_json)


@hooks.command("test-enforcement")
def prove_enforcement(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """Prove that each wired hook can stop a call, with a test rule in a throwaway home."""
    recall = opened(ctx)
    checks = [check for runtime in recall.runtimes.values() for check in enforcement_checks(recall, runtime)]
    with recall.read() as store:
        is_paused, setting = store.is_paused(recall.project()), recall.settings.guards
    faults = []
    if not checks:
        faults.append(_NONE_WIRED)
    if is_paused:
        faults.append("Recall is paused here, so nothing is stopped. Run `recall resume`.")
    if setting != "on":
        faults.append(f"The guards setting is {setting}, so nothing is stopped.")
    checks += [Check(subject="guards", status="fault", detail=detail) for detail in faults]
    console.report(checks, as_json)
