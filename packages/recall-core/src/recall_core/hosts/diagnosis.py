"""Doctor's checks of one host."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Iterator
from typing import Literal

from recall_core.app import Recall
from recall_core.base import clock
from recall_core.base.checks import Check
from recall_core.base.errors import RecallError
from recall_core.base.events import SessionStart
from recall_core.base.memory import Draft
from recall_core.base.runtime import Runtime
from recall_core.hosts.installer import Installer, target_for
from recall_core.hosts.rehearsal import can_rehearse, rehearsal


def host_checks(recall: Recall, runtime: Runtime, *, must_be_wired: bool) -> list[Check]:
    checks: list[Check] = []
    try:
        if installer := runtime.installer():
            checks.extend(_wiring_checks(recall, runtime, installer, must_be_wired))
    except RecallError as error:
        checks.append(Check(subject="wiring", status="fault", detail=str(error)))
    checks += _activity_checks(recall, runtime)
    return [check.replace(subject=f"{runtime.name} {check.subject}") for check in checks]


def plugin_checks_about(recall: Recall, runtimes: Iterable[Runtime]) -> list[Check]:
    """Return the plugins' `doctor_checks` whose subject starts with the name of one of these hosts."""
    prefixes = tuple(f"{runtime.name} " for runtime in runtimes)
    answers = recall.plugins.ask_for_many("doctor_checks", Check, recall=recall)
    return [check for _, checks in answers for check in checks if check.subject.startswith(prefixes)]


def is_wired(recall: Recall, runtime: Runtime) -> bool:
    installer = runtime.installer()
    try:
        return bool(installer and installer.hook_commands(target_for(recall, runtime)))
    except RecallError:  # the host cannot read that file either
        return False


def _wiring_checks(
    recall: Recall, runtime: Runtime, installer: Installer, must_be_wired: bool
) -> Iterator[Check]:
    target = target_for(recall, runtime)
    commands = {
        each: parsed
        for each in installer.hook_commands(target)
        if (parsed := target.parse_hook_command(each))
    }
    if not commands:
        if must_be_wired or installer.is_present(target):
            status: Literal["fault", "warning"] = "fault" if must_be_wired else "warning"
            yield Check(subject="hooks", status=status, detail=f"Not wired here. {target.setup_advice}")
        else:
            yield Check(
                subject="hooks", status="ok", detail=f"{runtime.title} was not found, and is not wired."
            )
        return
    if len(commands) > 1 and not all(parsed.wiring for parsed in commands.values()):
        detail = f"Wired {len(commands)} ways, so each fires. {target.setup_advice}"
        yield Check(subject="hooks", status="fault", detail=detail)
    for command, parsed in commands.items():
        if not shutil.which(parsed.program, path=recall.environ.get("PATH")):
            yield Check(
                subject="hooks", status="fault", detail=f"{parsed.program} is gone. {target.setup_advice}"
            )
            continue
        yield Check(subject="hooks", status="ok", detail=f"Wired: {command}")
        if can_rehearse(runtime):
            yield _probe_delivery(recall, runtime, command)
    yield from installer.checks(target)
    for name, check in installer.guests(target).items():
        if name not in recall.runtimes:
            yield check.replace(status="warning") if recall.log.last_call(name) else check
    if fired := recall.log.last_call(runtime.name, target.project.root):
        yield Check(
            subject="here", status="ok", detail=f"Has really fired in this project, {clock.age(fired)}."
        )
    else:
        detail = f"Wired, but has never fired in this project. {installer.next_step(target)}"
        yield Check(subject="here", status="warning", detail=detail.strip())


def _probe_delivery(recall: Recall, runtime: Runtime, command: str) -> Check:
    """Store a rule in a throwaway home, and see it come back through the command that the host runs."""
    rule = f"probe {os.urandom(4).hex()}"
    with rehearsal(recall, runtime, command) as host:
        host.recall.remember(Draft(text=rule, origin="user"), host.recall.project(host.folder))
        reply = host.send(SessionStart(session="probe", cwd=str(host.folder)))
        failure = host.recall.log.last_failure(runtime.name)
    if failure:
        return Check(subject="probe", status="fault", detail=failure.message)
    if rule not in reply.context:
        detail = "A test rule did not come back through the hook. See `recall plugins`, or run setup again."
        return Check(subject="probe", status="fault", detail=detail)
    return Check(subject="probe", status="ok", detail="A test rule came back through the wired command.")


def enforcement_checks(recall: Recall, runtime: Runtime) -> list[Check]:
    """Check that each command that the host is wired to run here can stop a call."""
    installer, target = runtime.installer(), target_for(recall, runtime)
    commands = dict.fromkeys(installer.hook_commands(target) if installer else ())
    if commands and not (runtime.capabilities.stops_tool_calls and can_rehearse(runtime)):
        return [Check(subject=runtime.name, status="warning", detail="Its adapter cannot stop a call.")]
    return [_probe_guard(recall, runtime, command) for command in commands]


def _probe_guard(recall: Recall, runtime: Runtime, command: str) -> Check:
    from recall_core.apply import flush

    rule = "use pnpm, not npm"
    with rehearsal(recall, runtime, command) as host:
        host.recall.remember(Draft(text=rule, origin="user"), host.recall.project(host.folder))
        allowed, forbidden = (host.run("probe", line) for line in ("pnpm install", "npm install"))
        flush(host.recall)
    if rule in forbidden.stop and not allowed.stop:
        detail = "The wired hook stopped `npm install` under a test rule, and let `pnpm install` through."
        return Check(subject=runtime.name, status="ok", detail=detail)
    detail = f"The wired hook did not enforce a test rule. See `recall {runtime.name} doctor`."
    return Check(subject=runtime.name, status="fault", detail=detail)


def _activity_checks(recall: Recall, runtime: Runtime) -> list[Check]:
    called, failure = recall.log.last_call(runtime.name), recall.log.last_failure(runtime.name)
    failed = f"{clock.age(failure.at)}: {failure.message}" if failure else "never"
    return [
        Check(subject="last call", status="ok", detail=clock.age(called) if called else "never"),
        Check(subject="last failure", status="warning" if failure else "ok", detail=failed),
    ]
