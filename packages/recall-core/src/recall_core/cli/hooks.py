"""`recall hooks`."""

import typer

from recall_core import console
from recall_core.checks import Check
from recall_core.console import SETUP_PANEL, JsonFlag, opened

hooks = typer.Typer(help="Check the hooks that your agents run.", no_args_is_help=True)
commands = typer.Typer()
commands.add_typer(hooks, name="hooks", rich_help_panel=SETUP_PANEL)


@hooks.command("test-enforcement")
def prove_enforcement(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """Prove that each wired hook can stop a call, with a test rule in a throwaway home."""
    from recall_core.hosts.diagnosis import enforcement_checks

    recall = opened(ctx)
    checks = [check for runtime in recall.runtimes.values() for check in enforcement_checks(recall, runtime)]
    with recall.read() as store:
        is_paused, setting = store.is_paused(recall.project()), recall.settings.guards
    faults = {
        "No agent is wired here. Run `recall setup`.": not checks,
        "Recall is paused here, so nothing is stopped. Run `recall resume`.": is_paused,
        f"The guards setting is {setting}, so nothing is stopped.": setting != "on",
    }
    checks += [
        Check(subject="guards", status="fault", detail=detail) for detail, is_so in faults.items() if is_so
    ]
    console.report(checks, as_json)
