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
from recall_core.log import Log
from recall_core.plugin import snapshot
from recall_core.plugin.manager import Plugins
from recall_core.store.reader import OutdatedStoreError, Store

if TYPE_CHECKING:
    from recall_core.memories.transaction import Transaction


@public(
    "environ",
    "home",
    "read_only",
    "settings",
    "plugins",
    "reopened",
    "require_user",
    "project",
    "read",
    "write",
    "remember",
)
class Recall:
    """Recall as one environment sees it: its home, its settings and its plugins."""

    def __init__(
        self,
        environ: Mapping[str, str] | None = None,
        *,
        folder: Path | None = None,
        store: Path | None = None,
        read_only: bool = False,
    ) -> None:
        """`folder` stands in for the current one, and `store` is a separate one that no hook reads."""
        self.environ: Mapping[str, str] = dict(os.environ if environ is None else environ)
        self.home = Home.locate(self.environ)
        self.log = Log(self.home)
        loaded = snapshot.load(self.home, self.environ)
        self._folder, self._store, self.read_only = folder, store, read_only
        if store:
            self.home = self.home.for_store(store)
        self.settings = loaded.settings
        #: Settings that were passed over because they are invalid.
        self.problems = loaded.problems
        #: What its transactions have had to tell the user. A command prints them as it ends.
        self.warnings: list[str] = []
        self._installed = loaded.plugins
        self._plugin_sets: dict[tuple[frozenset[str], bool], Plugins] = {}

    @cached_property
    def plugins(self) -> Plugins:
        return self.plugins_under(self.settings)

    def reuse_plugins_of(self, earlier: Recall) -> None:
        """Registering them again is a third of a resident hook's time. After a failure, all start afresh."""
        is_same = (earlier.home.path, earlier._installed) == (self.home.path, self._installed)
        if is_same and not any(plugins.failures for plugins in earlier._plugin_sets.values()):
            self._plugin_sets = earlier._plugin_sets

    def reopened(self, *, read_only: bool = False) -> Recall:
        """With the settings as they now are."""
        read_only = read_only or self.read_only
        return Recall(self.environ, folder=self._folder, store=self._store, read_only=read_only)

    def plugins_under(self, settings: Settings) -> Plugins:
        """Kept, since a worker asks for each journal entry."""
        if (key := (settings.disabled_plugins, settings.trace)) not in self._plugin_sets:
            self._plugin_sets[key] = Plugins(
                self._installed,
                settings.disabled_plugins,
                on_failure=lambda failure: self.log.error("plugins", str(failure)),
                trace=(lambda line: self.log.info("trace", line)) if settings.trace else None,
            )
        return self._plugin_sets[key]

    @cached_property
    def runtimes(self) -> Mapping[str, Runtime]:
        found: dict[str, Runtime] = {}
        for plugin, runtime in self.plugins.ask("register_runtime", Runtime):  # type: ignore[type-abstract]
            with self.plugins.isolated(plugin, "register_runtime"):
                if found.setdefault(runtime.name, runtime) is not runtime:
                    raise RecallError(f"another plugin already has a runtime named {runtime.name}")
        return found

    def runtime(self, name: str) -> Runtime:
        for known in (plugin.name for plugin in self._installed if plugin.runtime == name):
            for _, runtime in self.plugins.ask("register_runtime", Runtime, known):  # type: ignore[type-abstract]
                return runtime
        if name not in self.runtimes:
            raise RecallError(f"No adapter for {name!r} is loaded. See `recall plugins`.")
        return self.runtimes[name]

    @cached_property
    def tools(self) -> Mapping[str, Tool]:
        return self._tools_from("register_tools")

    @cached_property
    def context_tools(self) -> Mapping[str, Tool]:
        return self._tools_from("register_context_tools")

    @property
    def agent(self) -> Runtime | None:
        """The host whose agent started this process, if one did."""
        return next((runtime for runtime in self.runtimes.values() if self._sign_of(runtime)), None)

    def require_user(self, action: str) -> None:
        """Refuse what only a person may do, such as `"delete memories"`, in an agent's shell."""
        if agent := self.agent:
            raise RecallError(
                f"Only the user can {action}, and this is {agent.title}'s shell "
                f"({self._sign_of(agent)} is set). Ask the user to run it in a terminal of their own."
            )

    def project(self, folder: str | Path | None = None) -> Project:
        """The project of a folder, by default the current one."""
        try:
            return locate(folder or self._folder or os.getcwd(), self.settings.project_id)
        except FileNotFoundError:
            raise RecallError("The current folder no longer exists. Change to one that does.") from None

    def read(self) -> Store:
        """Use in a `with` block."""
        try:
            return Store.open(self.home.database, self.plugins)
        except OutdatedStoreError:
            with self.write():
                pass
            return Store.open(self.home.database, self.plugins)

    @contextlib.contextmanager
    def write(self) -> Iterator[Transaction]:
        """A transaction: all of the block's writes are committed, or none. Never use it in a hook."""
        from recall_core.memories.transaction import Transaction
        from recall_core.store import database

        if self.read_only:
            raise RecallError("This would change the store, which was opened read-only. Nothing was changed.")
        with database.transaction(self.home, self.plugins, Transaction) as transaction:
            yield transaction
        self.warnings += transaction.warnings

    def remember(self, draft: Draft, project: Project | None = None) -> Remembered:
        """Redact, screen, apply trust, reconcile and store. In an agent's shell, no draft is the user's."""
        from recall_core.memories.remember import remember

        if agent := self.agent:
            draft = draft.replace(
                origin="agent" if draft.origin == "user" else draft.origin,
                runtime=draft.runtime or agent.name,
                session=draft.session or self.environ.get(agent.session_variable or ""),
            )
        with self.write() as transaction:
            return remember(transaction, draft, project or self.project(), self.settings)

    def _tools_from(self, hook: str) -> Mapping[str, Tool]:
        found: dict[str, Tool] = {}
        for plugin, tools in self.plugins.ask_for_many(hook, Tool):
            for tool in tools:
                with self.plugins.isolated(plugin, hook):
                    if found.setdefault(tool.name, tool) is not tool:
                        raise RecallError(f"the tool name {tool.name} is taken")
        return found

    def _sign_of(self, runtime: Runtime) -> str | None:
        return next((name for name in runtime.agent_variables if self.environ.get(name)), None)
