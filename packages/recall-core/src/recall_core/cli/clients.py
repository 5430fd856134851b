"""`recall connect|disconnect` and `recall mcp install|uninstall`."""

import json
import shlex
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any

import typer

from recall_core.base.errors import RecallError
from recall_core.base.records import Record
from recall_core.contexts.console import SETUP_PANEL, DryRunFlag
from recall_core.hosts.clients.known import client_named
from recall_core.hosts.clients.plan import plan_for
from recall_core.hosts.commands import GlobalFlag
from recall_core.scope import Scope, scoped

_CLIENT_HELP = "Such as claude-code, codex or cursor."
_PAST_TENSE = {"create": "Created", "edit": "Edited", "delete": "Deleted"}
_SIGNS = {"add": "+", "remove": "-", "replace": "~"}

ApplyFlag = Annotated[bool, typer.Option("--apply", help="Make the changes; needs --confirm.")]
ConfirmOption = Annotated[
    str | None, typer.Option(metavar="FINGERPRINT", help="From --dry-run. Exits 2 if the plan has changed.")
]
YesFlag = Annotated[bool, typer.Option("--yes", "-y", help="Make the changes without a fingerprint.")]

commands, mcp_commands = typer.Typer(), typer.Typer()


class _Approval(Record):
    writes: bool
    fingerprint: str | None


def _command(*, is_setup: bool, with_hooks: bool) -> Callable[..., None]:
    """Make one of the four commands. `connect` and `disconnect` take the client as an argument."""
    client_parameter = typer.Argument(help=_CLIENT_HELP) if with_hooks else typer.Option(help=_CLIENT_HELP)

    def command(
        scope: Scope,
        client: Annotated[str, client_parameter],
        is_global: GlobalFlag = False,
        dry_run: DryRunFlag = False,
        apply: ApplyFlag = False,
        confirm: ConfirmOption = None,
        yes: YesFlag = False,
    ) -> None:
        approval = _approval(dry_run=dry_run, apply=apply, confirm=confirm, yes=yes)
        _run(scope, client, approval, is_global=is_global, is_setup=is_setup, with_hooks=with_hooks)

    return scoped(command)


commands.command(
    "connect",
    help="Give an MCP client the read-only server, and all of setup if it has an adapter.",
    rich_help_panel=SETUP_PANEL,
)(_command(is_setup=True, with_hooks=True))
commands.command(
    "disconnect", help="Take Recall out of an MCP client. Memories are kept.", rich_help_panel=SETUP_PANEL
)(_command(is_setup=False, with_hooks=True))
mcp_commands.command("install", help="Give an MCP client the read-only server, and nothing else.")(
    _command(is_setup=True, with_hooks=False)
)
mcp_commands.command("uninstall", help="Take the read-only server out of an MCP client.")(
    _command(is_setup=False, with_hooks=False)
)


def _approval(*, dry_run: bool, apply: bool, confirm: str | None, yes: bool) -> _Approval:
    if dry_run and (apply or yes):
        raise typer.BadParameter("it changes nothing, so leave out --apply and --yes", param_hint="--dry-run")
    if apply and confirm is None and not yes:
        raise typer.BadParameter("it needs --confirm with the fingerprint of --dry-run", param_hint="--apply")
    if confirm is not None and not (apply or yes):
        raise typer.BadParameter("it needs --apply", param_hint="--confirm")
    return _Approval(writes=apply or yes, fingerprint=confirm)


def _run(
    scope: Scope, name: str, approval: _Approval, *, is_global: bool, is_setup: bool, with_hooks: bool
) -> None:
    recall, client = scope.recall, client_named(scope.recall, name)
    if approval.writes:
        recall.require_user("change an agent's configuration")
        if recall.read_only:
            raise RecallError("--read-only forbids changing a client's files. Nothing was changed.")
    try:
        planned = plan_for(recall, client, is_global=is_global, is_setup=is_setup, with_hooks=with_hooks)
    except RecallError as error:
        if approval.fingerprint is None:
            raise
        raise typer.BadParameter(f"there is no such plan now. {error}", param_hint="--confirm") from None
    fingerprint = planned.fingerprint
    if approval.fingerprint is not None and approval.fingerprint.strip().lower() != fingerprint:
        raise typer.BadParameter(
            "the plan is not the one with that fingerprint, so nothing was written. Run --dry-run again",
            param_hint="--confirm",
        )
    report = planned.as_report() | {"fingerprint": fingerprint, "applied": approval.writes}
    if approval.writes:
        planned.apply()
    for warning in planned.plan.warnings:
        scope.warn(warning)
    installer = client.installer if with_hooks and is_setup else None
    next_step = installer.next_step(planned.target) if installer and approval.writes else ""
    next_step = next_step or f"Start a new {name} session for it to take effect."
    scope.report(report, _summary(report, next_step, is_setup=is_setup))


def _summary(report: Mapping[str, Any], next_step: str, *, is_setup: bool) -> Iterator[str]:
    yield f"Client: {report['client']}, {report['scope']} scope"
    was = "was" if report["applied"] and report["files"] else "is"
    if report["applied"] and not is_setup and report["status"] != "absent":
        yield f"Entry: {report['server']} was removed from {report['config']}"
    else:
        yield f"Entry: {report['server']} {was} {report['status']} in {report['config']}"
    if is_setup:
        yield f"Command: {shlex.join(report['command'])}"
    for file in report["files"]:
        if report["applied"]:
            yield f"{_PAST_TENSE[file['change']]} {file['path']}: {file['summary']}"
            continue
        yield f"Would {file['change']} {file['path']}: {file['summary']}"
        for each in file["diff"]:
            value = f" = {json.dumps(each['value'], ensure_ascii=False)}" if "value" in each else ""
            yield f"  {_SIGNS[each['op']]} {each['path']}{value}"
    if not report["applied"]:
        yield f"Fingerprint: {report['fingerprint']}"
    if not report["files"]:
        yield "Nothing to change."
    elif report["applied"]:
        yield next_step
    else:
        yield f"Nothing was changed. To make these changes: --apply --confirm {report['fingerprint']}"
