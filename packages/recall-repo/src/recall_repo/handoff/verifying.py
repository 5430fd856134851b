"""Trying this installation end to end, through its own commands in processes of their own."""

import asyncio
import contextlib
import json
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters

from recall_core import Check, Project, Recall, RecallError, Selection, redact
from recall_repo.graph.index import opened
from recall_repo.handoff import DEFAULT_BUDGET, records
from recall_repo.handoff.fitting import fitted
from recall_repo.handoff.gathering import Request, gather

OBJECTIVE = "Verify this installation"


def verify(recall: Recall, project: Project, seconds: float) -> list[Check]:
    """`recall` must be read-only. Each subprocess has `seconds` to answer."""
    checks: list[Check] = []
    for subject, step in (("install", _doctor), ("code graph", _graph), ("handoff", _round_trip)):
        try:
            checks += step(recall, project, seconds)
        except Exception as error:  # noqa: BLE001 - whatever goes wrong is the finding
            checks.append(Check(subject=subject, status="fault", detail=_described(error, seconds)))
    return checks


def _doctor(recall: Recall, project: Project, seconds: float) -> Iterator[Check]:
    done = subprocess.run(
        [_program(), "doctor", "--json"],
        cwd=project.worktree,
        env=recall.environ,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=seconds,
    )
    if not done.stdout:
        raise RecallError(f"`recall doctor` failed: {done.stderr.decode(errors='replace')[-300:]}")
    found = [Check.from_dict(row) for row in json.loads(done.stdout)]
    yield from (check for check in found if check.status != "ok")
    if not done.returncode:
        yield Check(subject="install", status="ok", detail="`recall doctor` finds no fault.")


def _graph(recall: Recall, project: Project, _seconds: float) -> Iterator[Check]:
    if project.git_dir:  # any other folder may be a whole home
        with opened(recall, project) as graph:
            yield Check(subject="code graph", status="ok", detail=f"Files indexed: {len(graph.files()):,}.")


def _round_trip(recall: Recall, project: Project, seconds: float) -> Iterator[Check]:
    with recall.read() as store:
        count = store.count(Selection(project=project))
        yield Check(subject="store", status="ok", detail=f"Active memories here: {count:,}, in {store.path}.")
        if store.is_paused(project):
            yield Check(subject="handoff", status="warning", detail="Not tried: Recall is paused here.")
            return
    request = Request(objective=OBJECTIVE, sender=records.VERIFIER)
    expected = fitted(gather(recall, project, request), DEFAULT_BUDGET).fingerprint
    server = StdioServerParameters(
        command=_program(),
        args=["mcp", "server", "--root", project.worktree, "--sqlite", str(store.path.absolute())],
        env={**recall.environ, "RECALL_AUTO_CLEANUP": "false"},  # a trial must stop no other server
    )
    try:
        sent, received = asyncio.run(_through(server, seconds))
    finally:
        with contextlib.suppress(OSError):
            records.remove_trials(recall.home.path, project)
    if sent["fingerprint"] != expected:
        raise RecallError(
            f"The MCP server's fingerprint is {sent['fingerprint']}, not {expected}. "
            "If files or memories changed meanwhile, try again."
        )
    if received["status"] != "ready":
        raise RecallError(f"A new handoff was not ready: {received['reasons'][0]['detail']}")
    detail = f"`recall mcp server` made the same one, {expected}, and received it as ready."
    yield Check(subject="handoff", status="ok", detail=detail)


async def _through(server: StdioServerParameters, seconds: float) -> tuple[dict[str, Any], dict[str, Any]]:
    async with asyncio.timeout(seconds), Client(server) as client:
        sent = await _call(client, "context.pack", objective=OBJECTIVE, sender=records.VERIFIER)
        return sent, await _call(client, "context.receive", fingerprint=sent["fingerprint"])


async def _call(client: Client, tool: str, **arguments: str) -> dict[str, Any]:
    result = await client.call_tool(tool, arguments)
    text = "".join(block.text for block in result.content if block.type == "text")
    if result.is_error:
        raise RecallError(text)
    return dict(json.loads(text))


def _program() -> str:
    """This installation's own, whatever comes first on PATH."""
    for folder in (Path(sys.argv[0]).resolve().parent, sysconfig.get_path("scripts")):
        if found := shutil.which("recall", path=folder):
            return found
    raise RecallError("This installation has no recall script. Install Recall again.")


def _described(error: BaseException, seconds: float) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, TimeoutError | subprocess.TimeoutExpired):
        return f"No answer within {seconds:g} s. See `recall log`, or raise --timeout."
    return redact(str(error) if isinstance(error, RecallError) else f"{type(error).__name__}: {error}")
