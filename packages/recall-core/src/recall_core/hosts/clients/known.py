"""The clients that adapters and other plugins describe."""

from __future__ import annotations

from collections.abc import Callable

from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.base.records import Record
from recall_core.hosts.installer import Installer, McpClient, McpConfig, Target, target_for, target_named


class Client(Record):
    name: str
    #: For the current project.
    target: Target
    mcp_config: Callable[[Target], McpConfig | None]
    #: None if it has no adapter.
    installer: Installer | None = None


def known_clients(recall: Recall) -> dict[str, Client]:
    """Return the clients by name. If an adapter and another plugin describe one, the adapter wins."""
    found: dict[str, Client] = {}
    for name, runtime in recall.runtimes.items():
        with recall.plugins.isolated(name, "installer"):
            target = target_for(recall, runtime)
            if (installer := runtime.installer()) and installer.mcp_config(target):
                found[name] = Client(
                    name=name, target=target, mcp_config=installer.mcp_config, installer=installer
                )
    for plugin, clients in recall.plugins.ask_for_many("register_mcp_clients", McpClient):
        for each in clients:
            with recall.plugins.isolated(plugin, "register_mcp_clients"):
                target = target_named(recall, each.name)
                if not all(isinstance(each.mcp_config(scope), McpConfig) for scope in target.both_scopes):
                    raise TypeError(f"the client {each.name} gave no McpConfig")
                found.setdefault(each.name, Client(name=each.name, target=target, mcp_config=each.mcp_config))
    return found


def client_named(recall: Recall, name: str) -> Client:
    clients = known_clients(recall)
    if name in clients:
        return clients[name]
    if runtime := recall.runtimes.get(name):
        raise RecallError(
            f"The adapter for {runtime.title} names no place for MCP servers. Use `recall {name} setup`."
        )
    raise RecallError(
        f"No adapter or plugin for the client {name!r} is loaded. Install it from Recall's packages folder, "
        f"or see `recall plugins`. Known clients: {', '.join(sorted(clients)) or 'none'}."
    )
