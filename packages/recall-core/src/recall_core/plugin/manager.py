"""The one front door to pluggy: it loads plugins when they are needed and keeps their failures apart."""

from __future__ import annotations

import contextlib
import importlib
import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import pluggy

from recall_core import hookspecs
from recall_core.base.errors import StoreError
from recall_core.base.records import Record
from recall_core.log import describe

if TYPE_CHECKING:
    from recall_core.store.writer import Transaction

Answer = TypeVar("Answer")


class PluginInfo(Record):
    name: str
    #: The entry point's value: `module` or `module:attribute`.
    target: str
    distribution: str
    version: str
    #: None if it has not been loaded.
    hooks: Sequence[str] | None = None
    file: str | None = None
    #: The name of the runtime that it registers, so that a hook call loads no other adapter.
    runtime: str | None = None


class PluginFailure(Record):
    plugin: str
    #: A hook's name, or `load`.
    stage: str
    message: str

    def __str__(self) -> str:
        return f"Plugin {self.plugin} failed in {self.stage}: {self.message}"


class Plugins:
    #: Put around each call, given the plugin, the stage and whether it is from outside. See `supervising`.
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
        self._waiting = [plugin for plugin in self.installed if plugin.name not in disabled]
        self._loaded: dict[PluginInfo, PluginInfo] = {}
        self._manager = pluggy.PluginManager(hookspecs.NAMESPACE)
        self._manager.add_hookspecs(hookspecs)
        if trace:
            self._manager.add_hookcall_monitoring(*_tracers(trace))

    def load_all(self) -> tuple[PluginInfo, ...]:
        """Every installed plugin, with the hooks that it turned out to have."""
        self._load(None)
        return tuple(self._loaded.get(_key(plugin), _key(plugin)) for plugin in self.installed)

    @property
    def outside(self) -> set[str]:
        """The names of those that are not Recall's own, whose packages all have core's version."""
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

    def implements(self, hook: str) -> bool:
        """Answered from the snapshot, without importing anything."""
        return any(hook in (plugin.hooks or ()) for plugin in self.installed)

    def ask(
        self, hook: str, kind: type[Answer], only: str | None = None, /, **arguments: Any
    ) -> Iterator[tuple[str, Answer]]:
        """Each plugin's name and answer, or `only` that plugin's, asking the next when it is wanted."""
        for plugin, call in self._callers(hook, only):
            answers = []
            with self.isolated(plugin, hook):
                answers = [_checked(answer, kind) for answer in call(arguments)]
            yield from ((plugin, answer) for answer in answers)

    def ask_for_many(
        self, hook: str, kind: type[Answer], /, **arguments: Any
    ) -> Iterator[tuple[str, list[Answer]]]:
        """As `ask`, for a hook that is answered with a collection."""
        for plugin, call in self._callers(hook):
            answers = []
            with self.isolated(plugin, hook):
                answers = [[_checked(item, kind) for item in answer] for answer in call(arguments)]
            yield from ((plugin, answer) for answer in answers)

    def tell(self, hook: str, within: Transaction | None = None, /, **arguments: Any) -> None:
        """Call a hook that has no answer. Inside a transaction, a plugin that fails loses its writes."""
        for plugin, call in self._callers(hook):
            with self.isolated(plugin, hook, within):
                call(arguments)

    @contextlib.contextmanager
    def isolated(self, plugin: str, stage: str, within: Transaction | None = None) -> Iterator[None]:
        """Record whatever a plugin's code raises, and carry on."""
        try:
            with within.savepoint() if within else contextlib.nullcontext():
                yield
        except BaseException as error:
            # A fault of the store is no plugin's: the whole transaction must fail, to be tried again.
            if isinstance(error, KeyboardInterrupt) or (within and isinstance(error, StoreError)):
                raise
            self.fail(plugin, stage, describe(error))

    def fail(self, plugin: str, stage: str, message: str) -> None:
        failure = PluginFailure(plugin=plugin, stage=stage, message=message)
        self.failures.append(failure)
        self._on_failure(failure)

    def _callers(
        self, hook: str, only: str | None = None
    ) -> Iterator[tuple[str, Callable[[dict[str, Any]], list[Any]]]]:
        """One caller for each plugin: within a single pluggy call, one failure loses all the answers."""
        self._load(hook, only)
        order = [plugin.name for plugin in self.installed]
        implementations = sorted(
            getattr(self._manager.hook, hook).get_hookimpls(),
            key=lambda found: (not found.tryfirst, found.trylast, order.index(found.plugin_name)),
        )
        for name in dict.fromkeys(
            found.plugin_name for found in implementations if only in (None, found.plugin_name)
        ):
            others = [found.plugin for found in implementations if found.plugin_name != name]
            call = _listing_answers(self._manager.subset_hook_caller(hook, others))
            yield name, self._watched(name, hook, call)

    def _watched(self, plugin: str, stage: str, call: Callable[[Any], Answer]) -> Callable[[Any], Answer]:
        if not (watch := Plugins.watch):
            return call

        def watched(argument: Any) -> Answer:
            with watch(plugin, stage, plugin in self.outside):
                return call(argument)

        return watched

    def _load(self, hook: str | None, only: str | None = None) -> None:
        # One whose hooks are unknown failed last time; that may have been passing, so it is tried again.
        wanted = [p for p in self._waiting if hook is None or p.hooks is None or hook in p.hooks]
        for plugin in (plugin for plugin in wanted if only in (None, plugin.name)):
            self._waiting.remove(plugin)
            # Stdout may be carrying JSON or the MCP protocol.
            with self.isolated(plugin.name, "load"), contextlib.redirect_stdout(sys.stderr):
                self._loaded[_key(plugin)] = self._watched(plugin.name, "load", self._register)(plugin)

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


def _key(plugin: PluginInfo) -> PluginInfo:
    """The plugin as its entry point declares it."""
    return plugin.replace(hooks=None, file=None, runtime=None)


def _listing_answers(caller: pluggy.HookCaller) -> Callable[[dict[str, Any]], list[Any]]:
    def call(arguments: dict[str, Any]) -> list[Any]:
        result = caller(**arguments)
        if caller.spec and caller.spec.opts.get("firstresult"):
            return [] if result is None else [result]
        return list(result)

    return call


def _tracers(trace: Callable[[str], None]) -> tuple[Callable[..., None], Callable[..., None]]:
    """One line for each call. It names what came back and never quotes it."""
    starts: list[float] = []

    def after(outcome: pluggy.Result[Any], hook: str, called: Sequence[pluggy.HookImpl], _: object) -> None:
        result = "raised" if outcome.exception else "answered" if outcome.get_result() else "passed"
        milliseconds = (time.perf_counter() - starts.pop()) * 1000
        if result == "raised" or not hook.startswith("register_"):  # every command calls those
            trace(f"{hook}: {called[0].plugin_name} {result} in {milliseconds:.1f} ms")

    return lambda *_: starts.append(time.perf_counter()), after


def _checked(answer: object, kind: type[Answer]) -> Answer:
    if not isinstance(answer, kind):
        raise TypeError(f"expected {kind.__name__}, got {type(answer).__name__}")
    return answer
