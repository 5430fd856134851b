"""Recall's one interface to pluggy. It loads plugins when they are needed, and isolates their failures."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeVar

import pluggy

from recall_core import hookspecs
from recall_core.base.errors import Overdue, StoreError
from recall_core.base.records import Record
from recall_core.log import describe

if TYPE_CHECKING:
    from recall_core.store.writer import Transaction

Answer = TypeVar("Answer")
Cause = Literal["plugin", "deadline", "store"]


class PluginInfo(Record):
    """An installed plugin: its entry point, and what loading it has shown."""

    name: str
    #: The entry point's value: `module` or `module:attribute`.
    target: str
    distribution: str
    version: str
    #: The hooks that it implements, or None if it has not been loaded.
    hooks: Sequence[str] | None = None
    file: str | None = None
    #: The name of the runtime that it registers, so that a hook call loads no other adapter.
    runtime: str | None = None
    #: The kinds of guard that it adds, each with its `needs_changes`, so that only their guards load it.
    guard_kinds: Mapping[str, bool] | None = None
    #: The name of its `TeamFile`, so that only a checkout that has one loads it.
    team_file: str | None = None

    def __hash__(self) -> int:
        return hash((self.name, self.target, self.distribution))


class PluginFailure(Record):
    """An error in a plugin, which cost only that plugin's answer."""

    plugin: str
    #: A hook's name, or `load`.
    stage: str
    message: str
    cause: Cause = "plugin"

    @property
    def subject(self) -> str:
        """The subject under which it is an outage, and a finding of `recall doctor`."""
        return f"plugin {self.plugin}"

    @property
    def alert(self) -> str:
        """A line for the user. It leaves out the error, which may quote a memory or a credential."""
        what = "ran past the deadline" if self.cause == "deadline" else "failed"
        when = "to load" if (self.stage, what) == ("load", "failed") else f"in {self.stage}"
        return f"Recall's {self.plugin} plugin {what} {when}, so its work was not done. See `recall doctor`."

    def __str__(self) -> str:
        return f"Plugin {self.plugin} failed in {self.stage}: {self.message}"


class _Manager(pluggy.PluginManager):
    def parse_hookimpl_opts(self, plugin: object, name: str) -> pluggy.HookimplOpts | None:
        """Skip a module's classes and values at once. Pluggy's look at each is half the cost of loading."""
        if isinstance(plugin, ModuleType):
            value = vars(plugin).get(name)
            if not callable(value) or isinstance(value, type):
                return None
        return super().parse_hookimpl_opts(plugin, name)


class Plugins:
    """The installed plugins. Each is imported when one of its hooks is first called."""

    #: Wraps each call, given the plugin, the stage and whether it is an outside plugin. `watchdog` sets it.
    watch: ClassVar[Callable[[str, str, bool], contextlib.AbstractContextManager[None]] | None] = None

    def __init__(
        self,
        installed: Iterable[PluginInfo],
        disabled: Collection[str] = (),
        on_failure: Callable[[PluginFailure], None] = lambda failure: None,
        trace: Callable[[str], None] | None = None,
    ) -> None:
        self.installed = tuple(installed)
        self.failures: list[PluginFailure] = []
        self._on_failure = on_failure
        self._disabled = frozenset(disabled)
        self._with_own_enabled: Plugins | None = None
        self.enabled = tuple(plugin for plugin in self.installed if plugin.name not in disabled)
        #: The enabled plugins' kinds of guard, each with its `needs_changes`. This is from the snapshot.
        self.guard_kinds = {
            name: needs for plugin in self.enabled[::-1] for name, needs in (plugin.guard_kinds or {}).items()
        }
        #: By the name of each file of a team's rules, the enabled plugin that reads it.
        self.team_files = {each.team_file: each.name for each in self.enabled[::-1] if each.team_file}
        self._not_loaded = list(self.enabled)
        self._loaded: dict[PluginInfo, PluginInfo] = {}
        self._manager = _Manager(hookspecs.NAMESPACE)
        self._manager.add_hookspecs(hookspecs)
        self._manager.add_hookspecs(hookspecs.InternalHooks)
        if trace:
            self._manager.add_hookcall_monitoring(*_tracers(trace))

    def load_all(self) -> tuple[PluginInfo, ...]:
        """Load every enabled plugin. Return all the installed ones, with the hooks of those that loaded."""
        self._load(None)
        return tuple(
            self._loaded.get(_as_declared(plugin), _as_declared(plugin)) for plugin in self.installed
        )

    @property
    def outside(self) -> set[str]:
        """The names of the plugins that are not Recall's own. Recall's all have core's version."""
        own = {plugin.version for plugin in self.installed if plugin.distribution == "recall-core"}
        return {plugin.name for plugin in self.installed if plugin.version not in own}

    def with_own_enabled(self) -> Plugins:
        """Return these plugins and Recall's own disabled ones, whose tables must still be kept in step."""
        if not self._disabled:
            return self
        if self._with_own_enabled is None:
            built_in = {plugin.name for plugin in self.installed if plugin.distribution == "recall-core"}
            self._with_own_enabled = Plugins(self.installed, self._disabled - built_in, self._on_failure)
            self._with_own_enabled.failures = self.failures
        return self._with_own_enabled

    def team_files_in(self, worktree: str) -> list[str]:
        """Return the names of those `team_files` that a checkout has. It loads no plugin."""
        return [name for name in self.team_files if os.path.lexists(os.path.join(worktree, name))]

    def implements(self, hook: str) -> bool:
        """True if any plugin implements the hook. This reads the snapshot, and imports nothing."""
        return any(hook in (plugin.hooks or ()) for plugin in self.installed)

    def leading(self, hook: str) -> list[str]:
        """Return the names of core's `tryfirst` plugins for a hook, which come first. This loads no other."""
        built_in = [plugin.name for plugin in self.installed if plugin.distribution == "recall-core"]
        self._load(hook, built_in)
        found = [each for each in self._implementations(hook) if each.plugin_name in built_in]
        return [each.plugin_name for each in found if each.tryfirst]

    def in_order(self, hook: str) -> list[str]:
        """Load the plugins that implement a hook, and return their names in the order of calling."""
        self._load(hook)
        return list(dict.fromkeys(found.plugin_name for found in self._implementations(hook)))

    def ask(
        self, hook: str, kind: type[Answer], only: str | None = None, /, **arguments: Any
    ) -> Iterator[tuple[str, Answer]]:
        """Call a hook, and yield each plugin's name and answer. An answer that is no `kind` is a failure.

        Each plugin is called only when its answer is wanted. With `only`, no other plugin is loaded or
        called.
        """
        for plugin, call in self._callers(hook, only):
            answers = []
            with self.isolated(plugin, hook):
                answers = [_checked(answer, kind) for answer in call(arguments)]
            yield from ((plugin, answer) for answer in answers)

    def ask_for_many(
        self, hook: str, kind: type[Answer], /, **arguments: Any
    ) -> Iterator[tuple[str, list[Answer]]]:
        """Like `ask`, for a hook whose answer is a collection of `kind`."""
        for plugin, call in self._callers(hook):
            answers = []
            with self.isolated(plugin, hook):
                answers = [[_checked(item, kind) for item in answer] for answer in call(arguments)]
            yield from ((plugin, answer) for answer in answers)

    def tell(
        self, hook: str, within: Transaction | None = None, only: str | None = None, /, **arguments: Any
    ) -> None:
        """Call a hook that has no answer. Inside a transaction, a plugin that fails loses its writes."""
        for plugin, call in self._callers(hook, only):
            with self.isolated(plugin, hook, within):
                call(arguments)

    @contextlib.contextmanager
    def isolated(self, plugin: str, stage: str, within: Transaction | None = None) -> Iterator[None]:
        """Record whatever a plugin's code raises, and carry on."""
        try:
            with within.savepoint() if within else contextlib.nullcontext():
                yield
        except BaseException as error:
            # A fault of the store is not the plugin's. The whole transaction must fail and be retried.
            if isinstance(error, KeyboardInterrupt) or (within and isinstance(error, StoreError)):
                raise
            self.fail(plugin, stage, describe(error), _cause_of(error))

    def is_outage(self, failure: PluginFailure) -> bool:
        """True if the user must hear of it: a plugin ran out of time, or one of Recall's own is at fault."""
        is_own = failure.plugin in {plugin.name for plugin in self.installed} - self.outside
        return failure.cause == "deadline" or (is_own and failure.cause == "plugin")

    def fail(self, plugin: str, stage: str, message: str, cause: Cause = "plugin") -> None:
        """Record that a plugin has failed."""
        failure = PluginFailure(plugin=plugin, stage=stage, message=message, cause=cause)
        self.failures.append(failure)
        self._on_failure(failure)

    def _callers(
        self, hook: str, only: str | None = None
    ) -> Iterator[tuple[str, Callable[[dict[str, Any]], list[Any]]]]:
        """Yield the name of each plugin that has the hook, and a function that calls that plugin alone.

        Within a single pluggy call, one plugin's failure would lose all the answers.
        """
        self._load(hook, None if only is None else [only])
        implementations = self._implementations(hook)
        for name in dict.fromkeys(found.plugin_name for found in implementations):
            if only not in (None, name):
                continue
            others = [found.plugin for found in implementations if found.plugin_name != name]
            call = _returning_a_list(self._manager.subset_hook_caller(hook, others))
            yield name, self._watched(name, hook, call)

    def _implementations(self, hook: str) -> list[pluggy.HookImpl]:
        order = [plugin.name for plugin in self.installed]
        return sorted(
            getattr(self._manager.hook, hook).get_hookimpls(),
            key=lambda found: (not found.tryfirst, found.trylast, order.index(found.plugin_name)),
        )

    def _watched(self, plugin: str, stage: str, call: Callable[[Any], Answer]) -> Callable[[Any], Answer]:
        if not (watch := Plugins.watch):
            return call

        def watched(argument: Any) -> Answer:
            with watch(plugin, stage, plugin in self.outside):
                return call(argument)

        return watched

    def _load(self, hook: str | None, only: Collection[str] | None = None) -> None:
        """Load the plugins that implement `hook`, or all of them if it is None."""
        # A plugin whose hooks are unknown failed to load last time. That may be temporary, so try it again.
        wanted = [p for p in self._not_loaded if hook is None or p.hooks is None or hook in p.hooks]
        for plugin in (plugin for plugin in wanted if only is None or plugin.name in only):
            self._not_loaded.remove(plugin)
            # Stdout may be carrying JSON or the MCP protocol.
            with self.isolated(plugin.name, "load"), contextlib.redirect_stdout(sys.stderr):
                register = self._watched(plugin.name, "load", self._register)
                self._loaded[_as_declared(plugin)] = register(plugin)

    def _register(self, info: PluginInfo) -> PluginInfo:
        if self._manager.has_plugin(info.name):
            raise ValueError(f"another plugin has that name; rename the entry point of {info.distribution}")
        module_name, _, attributes = info.target.partition(":")
        plugin: Any = importlib.import_module(module_name.strip())
        for attribute in filter(None, attributes.strip().split(".")):
            plugin = getattr(plugin, attribute)
        self._manager.register(plugin, info.name)
        hooks = []
        for caller in self._manager.get_hookcallers(plugin) or ():
            own = [found for found in caller.get_hookimpls() if found.plugin is plugin]
            if caller.has_spec():
                hooks.append(caller.name)
            elif not all(found.optionalhook for found in own):
                self.fail(info.name, "load", f"there is no hook named {caller.name}")
        file = getattr(sys.modules[module_name.strip()], "__file__", None)
        return info.replace(hooks=tuple(hooks), file=file)


def _cause_of(error: BaseException) -> Cause:
    if isinstance(error, Overdue):
        return "deadline"
    return "store" if isinstance(error, StoreError) else "plugin"


def _as_declared(plugin: PluginInfo) -> PluginInfo:
    """Return the plugin as its entry point declares it, without what loading has added."""
    return plugin.replace(hooks=None, file=None, runtime=None, guard_kinds=None, team_file=None)


def _returning_a_list(caller: pluggy.HookCaller) -> Callable[[dict[str, Any]], list[Any]]:
    def call(arguments: dict[str, Any]) -> list[Any]:
        result = caller(**arguments)
        if caller.spec and caller.spec.opts.get("firstresult"):
            return [] if result is None else [result]
        return list(result)

    return call


def _tracers(trace: Callable[[str], None]) -> tuple[Callable[..., None], Callable[..., None]]:
    """Return pluggy's two monitors. They log a line for each call, and never quote the answer."""
    starts: list[float] = []

    def after(outcome: pluggy.Result[Any], hook: str, called: Sequence[pluggy.HookImpl], _: object) -> None:
        result = _describe_outcome(outcome)
        milliseconds = (time.perf_counter() - starts.pop()) * 1000
        if result == "raised" or not hook.startswith("register_"):  # Every command calls those.
            trace(f"{hook}: {called[0].plugin_name} {result} in {milliseconds:.1f} ms")

    return lambda *_: starts.append(time.perf_counter()), after


def _describe_outcome(outcome: pluggy.Result[Any]) -> str:
    if outcome.exception:
        return "raised"
    return "answered" if outcome.get_result() else "passed"


def _checked(answer: object, kind: type[Answer]) -> Answer:
    if not isinstance(answer, kind):
        raise TypeError(f"expected {kind.__name__}, got {type(answer).__name__}")
    return answer
