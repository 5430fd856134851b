"""The plan for connecting or disconnecting a client, and the fingerprint by which a person confirms it."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.base.home import Home
from recall_core.base.records import Record
from recall_core.hosts import places
from recall_core.hosts.clients.differences import differences
from recall_core.hosts.clients.entry import NAME, ContextEntry, Status
from recall_core.hosts.clients.known import Client
from recall_core.hosts.installer import McpConfig, Target
from recall_core.hosts.wiring.plan import Plan, Step, apply, plan_setup, plan_uninstall
from recall_core.hosts.wiring.rewrites import text_of


class ClientPlan(Record):
    #: The usual home, even with a separate store: a later uninstall must find the receipts.
    home: Home
    target: Target
    config: McpConfig
    status: Status
    command: Sequence[str]
    plan: Plan

    @property
    def fingerprint(self) -> str:
        """A hash of the plan, which covers every byte that would be replaced or written."""
        steps = [(step.path, step.before, step.after) for step in self.plan.steps]
        whole = json.dumps(
            [self.as_report(), self.plan.is_setup, text_of(self.config.path), steps], default=repr
        )
        return hashlib.sha256(whole.encode()).hexdigest()

    def as_report(self) -> dict[str, Any]:
        return {
            "client": self.target.runtime_name,
            "scope": self.target.scope,
            "config": str(self.config.path),
            "server": NAME,
            "status": self.status,
            "command": list(self.command),
            "files": [self._file(step) for step in self.plan.steps],
        }

    def apply(self) -> None:
        apply(self.home, self.plan)
        if self.plan.is_setup and not self.target.is_global:
            places.record(self.home, self.target.project)

    def _file(self, step: Step) -> dict[str, Any]:
        return {
            "path": str(step.path),
            "change": _kind_of_change(step),
            "summary": step.summary,
            "diff": differences(step, with_values=self.plan.is_setup),
        }


def _kind_of_change(step: Step) -> str:
    if step.before is None:
        return "create"
    return "delete" if step.after is None else "edit"


def plan_for(
    recall: Recall, client: Client, *, is_global: bool, is_setup: bool, with_hooks: bool
) -> ClientPlan:
    """Plan the change to a client's files. `with_hooks` includes all that its adapter sets up."""
    target, home = client.target.replace(is_global=is_global), Home.locate(recall.environ)
    if not (config := client.mcp_config(target)):
        raise RecallError(f"{client.name} keeps no MCP servers at the {target.scope} scope.")
    entry = ContextEntry(config)
    command = entry.command(None if recall.home.database == home.database else str(recall.home.database))
    status = entry.status(command)
    installer = client.installer if with_hooks else None
    if is_setup:
        _refuse_users_folder(client, target, config)
        plan = plan_setup([*(installer.edits(target) if installer else ()), entry.installation(command)])
    else:
        plan = plan_uninstall(home, [*(installer.removals(target) if installer else ()), *entry.removals()])
    return ClientPlan(home=home, target=target, config=config, status=status, command=command, plan=plan)


def _refuse_users_folder(client: Client, target: Target, config: McpConfig) -> None:
    """Refuse a project's setup in the user's own folder.

    There the project's file is also the global one, so every project would be served this folder.
    """
    everywhere = None if target.is_global else client.mcp_config(target.replace(is_global=True))
    is_one_file = everywhere and everywhere.path.resolve() == config.path.resolve()
    if config.root and everywhere and is_one_file and everywhere.keys == config.keys:
        raise RecallError(f"{config.path} is for every project. Add --global, or run this in a project.")
