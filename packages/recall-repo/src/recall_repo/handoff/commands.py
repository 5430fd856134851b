"""`recall handoff`, `context handoff|receive`, `token-saver` and `verify`."""

import sys
from typing import Annotated

import typer

from recall_core import RecallError, Scope, as_text, scoped
from recall_repo import PANEL
from recall_repo.handoff import DEFAULT_BUDGET

EXIT_CODES = {"ready": 0, "review": 3, "blocked": 4}

Objective = Annotated[str | None, typer.Option(help="The aim. Default: from the checkpoint.")]
Step = Annotated[str | None, typer.Option(help="What to do next. Default: from the checkpoint.")]
Changed = Annotated[
    list[str] | None,
    typer.Option(metavar="PATH", help="A changed file or folder, in place of git's. Can be repeated."),
]
Budget = Annotated[int, typer.Option(min=1, metavar="TOKENS", help="The most that the handoff may cost.")]

context = typer.Typer(help="Hand work to the next agent, or take it over.", no_args_is_help=True)
commands = typer.Typer()
commands.add_typer(context, name="context", rich_help_panel=PANEL)


@commands.command(rich_help_panel=PANEL)
@context.command()
@scoped
def handoff(
    scope: Scope,
    objective: Objective = None,
    step: Step = None,
    changed: Changed = None,
    sender: Annotated[str | None, typer.Option("--from", help="The agent that hands over.")] = None,
    target: Annotated[str | None, typer.Option(help="The agent that takes over.")] = None,
    budget: Budget = DEFAULT_BUDGET,
    write: Annotated[bool, typer.Option("--write", help="Save the prompt too, and say where.")] = False,
    pin: Annotated[bool, typer.Option("--pin", help="Keep its record when old ones are removed.")] = False,
) -> None:
    """Print a prompt for the next agent: rules, facts, what the changes affect, and the files to read."""
    from recall_repo.handoff import records
    from recall_repo.handoff.fitting import fitted
    from recall_repo.handoff.gathering import Request, gather
    from recall_repo.handoff.wording import prompt_of

    request = Request(objective, step, sender, target, changed or ())
    pack = fitted(gather(scope.recall, scope.project, request), budget)
    prompt = prompt_of(pack)
    try:
        record = records.save(scope.recall.home.path, scope.project, pack, is_pinned=pin)
        if write:
            print(f"Saved {records.save_prompt(record, prompt)} and {record}", file=sys.stderr)
    except OSError as error:
        if write or pin:
            raise RecallError(f"The handoff could not be saved: {error}") from None
        scope.warn(f"The handoff was not recorded, so it can be received only from its JSON: {error}")
    scope.report(pack.as_json(), prompt.split("\n"))


@context.command()
@scoped
def receive(
    scope: Scope,
    given: Annotated[
        str | None, typer.Argument(metavar="[FINGERPRINT|FILE]", help="Default: this project's latest.")
    ] = None,
) -> None:
    """Check a handoff against this worktree. Exits 0 if ready, 3 for review and 4 if blocked."""
    from recall_repo.handoff import finding, receiving

    document = finding.named(scope.recall.home.path, scope.project, given)
    answer = receiving.receive(scope.recall, scope.project, document)
    lines = [f"{answer['status']}: handoff {answer['fingerprint']}"]
    lines += [f"- {reason['detail']}" for reason in answer["reasons"]]
    scope.report(answer, lines + (["", *answer["prompt"].split("\n")] if answer["prompt"] else []))
    raise typer.Exit(EXIT_CODES[answer["status"]])


@commands.command("token-saver", rich_help_panel=PANEL)
@scoped
def token_saver(
    scope: Scope,
    objective: Objective = None,
    step: Step = None,
    changed: Changed = None,
    budget: Budget = DEFAULT_BUDGET,
) -> None:
    """Compare a handoff and its required reads with pasting the notes and the changed files."""
    from recall_repo.handoff.comparing import compare, summary_of
    from recall_repo.handoff.fitting import fitted
    from recall_repo.handoff.gathering import Request, gather

    whole = gather(scope.recall, scope.project, Request(objective, step, changed=changed or ()))
    report = compare(scope.project, whole, fitted(whole, budget))
    scope.report(report, summary_of(report))


@commands.command(rich_help_panel=PANEL)
@scoped
def verify(
    scope: Scope,
    timeout: Annotated[
        float, typer.Option(min=0, max=3600, metavar="SECONDS", help="How long to wait for each subprocess.")
    ] = 60,
) -> None:
    """Try this installation end to end, with a handoff through a real MCP server. Exits 1 on a fault."""
    from recall_repo.handoff import verifying

    checks = verifying.verify(scope.recall.reopened(read_only=True), scope.project, timeout)
    lines = [f"{check.status:<7}  {as_text(check.subject)}: {as_text(check.detail)}" for check in checks]
    scope.report([check.as_dict() for check in checks], lines)
    if any(check.status == "fault" for check in checks):
        raise typer.Exit(1)
