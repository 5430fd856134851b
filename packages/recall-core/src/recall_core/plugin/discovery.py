"""Finding the installed plugins. Scanning entry points is slow, so the result goes into the snapshot."""

from collections.abc import Collection, Iterable
from pathlib import Path

import importlib_metadata

from recall_core.base.runtime import Runtime
from recall_core.hookspecs import NAMESPACE
from recall_core.plugin import guard_kinds
from recall_core.plugin.manager import PluginInfo, Plugins


def discover(disabled: Collection[str]) -> tuple[PluginInfo, ...]:
    """Return every installed plugin, with the hooks, runtime and kinds of guard of each enabled one."""
    found = [
        PluginInfo(
            name=point.name,
            target=point.value,
            distribution=point.dist.name if point.dist else "",
            version=point.dist.version if point.dist else "",
        )
        for point in importlib_metadata.entry_points(group=NAMESPACE)
    ]
    # Core's come first, so that another distribution cannot take the name of a feature, command or tool.
    found.sort(key=lambda plugin: (plugin.distribution != "recall-core", plugin.name, plugin.distribution))
    plugins = Plugins(found, disabled)
    loaded = plugins.load_all()
    answers = plugins.ask("register_runtime", Runtime)  # type: ignore[type-abstract]
    runtimes = {plugin: getattr(runtime, "name", None) for plugin, runtime in answers}
    kinds = guard_kinds.declared(plugins)
    files = {plugin: getattr(file, "name", None) for plugin, file in plugins.ask("register_team_file", type)}
    return tuple(
        each.replace(
            runtime=runtimes.get(each.name), guard_kinds=kinds.get(each.name), team_file=files.get(each.name)
        )
        for each in loaded
    )


def offered_in(folder: str) -> set[str]:
    """Return the names of the plugins that a folder's distributions declare. None is imported."""
    distributions = importlib_metadata.distributions(path=[folder])
    return {point.name for each in distributions for point in each.entry_points.select(group=NAMESPACE)}


def problems_with(plugins: Iterable[PluginInfo]) -> tuple[str, ...]:
    """Return a message if one of core's features has no entry point, as in an outdated editable install."""
    features = {file.parent.name for file in Path(__file__).parent.parent.glob("features/*/__init__.py")}
    if missing := ", ".join(sorted(features - {plugin.name for plugin in plugins})):
        return (f"The installation is older than its code, so these are off: {missing}. Install it again.",)
    return ()
