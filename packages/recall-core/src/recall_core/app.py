"""The handle through which a command, a tool or the worker reaches Recall."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from recall_core.base.errors import RecallError
from recall_core.base.home import Home
from recall_core.base.memory import Draft, Remembered
from recall_core.base.project import Project, locate
from recall_core.base.public import public
from recall_core.base.runtime import Runtime
from recall_core.base.settings import Settings
from recall_core.base.tool import Tool
from recall_core.journal import outage_reports
from recall_core.log import Log
from recall_core.plugin import snapshot
from recall_core.plugin.manager import PluginFailure, Plugins
from recall_core.store.reader import OutdatedStoreError, Store

if TYPE_CHECKING:
    from recall_core.memories.transaction import Transaction


@public(
    "environ",
    "home",
    "read_only",
    "settings",
    "plugins",
    "runtimes",
    "reopened",
    "require_user",
    "project",
    "read",
    "write",
    "remember",
)
class Recall:
    """Recall as one environment sees it: its home, its settings, its plugins and its store."""

    def __init__(
        self,
        environ: Mapping[str, str] | None = None,
        *,
        folder: Path | None = None,
        store: Path | None = None,
        read_only: bool = False,
        may_lag: bool = False,
    ) -> None:
        """`folder` replaces the current folder. `store` names a separate database, which no hook reads.

        With `may_lag`, the settings and plugins may be from before their latest change; see `snapshot.load`.
        """
        self.environ: Mapping[str, str] = dict(os.environ if environ is None else environ)
        self.home = Home.locate(self.environ)
        self.log = Log(self.home)
        loaded = snapshot.load(self.home, self.environ, may_lag=may_lag)
        self.snapshot = loaded
        self._folder, self._store, self.read_only = folder, store, read_only
        if store:
            self.home = self.home.for_store(store)
        self.settings = loaded.settings
        #: A message for each setting that was ignored because it is invalid.
        self.problems = loaded.problems
        #: The warnings of its transactions, for the user. A command prints them as it ends.
        self.warnings: list[str] = []
        #: The memories that its transactions have changed, until `defer_from_command` takes them.
        self.changed_ids: list[str] = []
        self._installed = loaded.plugins
        self._plugin_sets: dict[tuple[frozenset[str], bool], Plugins] = {}

    @cached_property
    def plugins(self) -> Plugins:
        """The plugins that the settings leave enabled."""
        return self.plugins_under(self.settings)

    def reuse_plugins_of(self, earlier: Recall) -> None:
        """Share an earlier handle's loaded plugins, which saves a third of a resident hook's time.

        Nothing is shared if the home or the installed plugins differ, or if a plugin has failed.
        """
        is_same_installation = earlier.home.path == self.home.path and earlier._installed == self._installed
        has_failures = any(plugins.failures for plugins in earlier._plugin_sets.values())
        if is_same_installation and not has_failures:
            self._plugin_sets = earlier._plugin_sets

    def reopened(self, *, read_only: bool = False, folder: Path | None = None) -> Recall:
        """Return a new handle, with the settings as they now are. A read-only handle stays read-only.

        With `folder`, it works there, as a command that was run there would.
        """
        read_only = read_only or self.read_only
        return Recall(self.environ, folder=folder or self._folder, store=self._store, read_only=read_only)

    def plugins_under(self, settings: Settings) -> Plugins:
        """Return the plugins that these settings leave enabled, cached for a worker's many entries."""
        if (key := (settings.disabled_plugins, settings.trace)) not in self._plugin_sets:
            self._plugin_sets[key] = Plugins(
                self._installed,
                settings.disabled_plugins,
                on_failure=self._on_plugin_failure,
                trace=(lambda line: self.log.info("trace", line)) if settings.trace else None,
            )
        return self._plugin_sets[key]

    @cached_property
    def runtimes(self) -> Mapping[str, Runtime]:
        """Every host that has an adapter, by name."""
        found: dict[str, Runtime] = {}
        for plugin, runtime in self.plugins.ask("register_runtime", Runtime):  # type: ignore[type-abstract]
            with self.plugins.isolated(plugin, "register_runtime"):
                if found.setdefault(runtime.name, runtime) is not runtime:
                    raise RecallError(f"another plugin already has a runtime named {runtime.name}")
        return found

    def runtime(self, name: str) -> Runtime:
        """Return the host with this name. Raises `RecallError` if no adapter for it is loaded."""
        # The snapshot says which plugin has this runtime, so a hook need not load the other adapters.
        for owner in (plugin.name for plugin in self._installed if plugin.runtime == name):
            for _, runtime in self.plugins.ask("register_runtime", Runtime, owner):  # type: ignore[type-abstract]
                return runtime
        if name not in self.runtimes:
            raise RecallError(f"No adapter for {name!r} is loaded. See `recall plugins`.")
        return self.runtimes[name]

    @cached_property
    def tools(self) -> Mapping[str, Tool]:
        """The agent's tools, by name."""
        return self._tools_from("register_tools")

    @cached_property
    def context_tools(self) -> Mapping[str, Tool]:
        """The read-only tools of `recall mcp server`, by name."""
        return self._tools_from("register_context_tools")

    @property
    def agent(self) -> Runtime | None:
        """The host whose agent started this process, if one did."""
        return next((runtime for runtime in self.runtimes.values() if self._agent_variable(runtime)), None)

    def require_user(self, action: str) -> None:
        """Raise `RecallError` in an agent's shell. `action` is what is refused, as in "delete memories"."""
        if agent := self.agent:
            raise RecallError(
                f"Only the user can {action}, and this is {agent.title}'s shell "
                f"({self._agent_variable(agent)} is set). Ask the user to run it in a terminal of their own."
            )

    def project(self, folder: str | Path | None = None) -> Project:
        """Return the project of a folder, by default the current one."""
        try:
            return locate(folder or self._folder or os.getcwd(), self.settings.project_id, self.environ)
        except FileNotFoundError:
            raise RecallError("The current folder no longer exists. Change to one that does.") from None

    @property
    def folder(self) -> str:
        """The real path of the folder that this handle works in."""
        return os.path.realpath(self._folder or os.getcwd())

    def read(self) -> Store:
        """Open the store for reading, migrating it first if it is outdated. Use it in a `with` block."""
        try:
            store = Store.open(self.home.database, self.plugins)
        except OutdatedStoreError:
            with self.write():  # Opening it for writing runs the migrations.
                pass
            store = Store.open(self.home.database, self.plugins)
        store.settings_and_cache = (self.settings, self.home.cache)
        return store

    @contextlib.contextmanager
    def write(self) -> Iterator[Transaction]:
        """Open a transaction, which commits all of the block's writes or none. Never use it in a hook."""
        from recall_core.memories.transaction import Transaction
        from recall_core.store import database

        if self.read_only:
            raise RecallError("This would change the store, which was opened read-only. Nothing was changed.")
        with database.transaction(self.home, self.plugins, Transaction) as transaction:
            yield transaction
        self.warnings += transaction.warnings
        self.changed_ids += (change.memory_id for change in transaction.changes)

    def remember(self, draft: Draft, project: Project | None = None) -> Remembered:
        """Store a draft, after redacting it, screening it, applying trust and reconciling it.

        In an agent's shell, a draft that claims to be the user's is stored as the agent's.
        """
        from recall_core.memories.remember import remember

        if agent := self.agent:
            draft = draft.replace(
                origin="agent" if draft.origin == "user" else draft.origin,
                runtime=draft.runtime or agent.name,
                session=draft.session or self.environ.get(agent.session_variable or ""),
            )
        with self.write() as transaction:
            return remember(transaction, draft, project or self.project(), self.settings)

    def _on_plugin_failure(self, failure: PluginFailure) -> None:
        self.log.error("plugins", str(failure))
        if self.plugins.is_outage(failure):
            outage_reports.record_daily(self.home, failure.subject, failure.alert)

    def _tools_from(self, hook: str) -> Mapping[str, Tool]:
        found: dict[str, Tool] = {}
        for plugin, tools in self.plugins.ask_for_many(hook, Tool):
            for tool in tools:
                with self.plugins.isolated(plugin, hook):
                    if found.setdefault(tool.name, tool) is not tool:
                        raise RecallError(f"the tool name {tool.name} is taken")
        return found

    def _agent_variable(self, runtime: Runtime) -> str | None:
        """Return the variable that shows this process to be in the host's agent's shell, if one is set."""
        return next((name for name in runtime.agent_variables if self.environ.get(name)), None)
