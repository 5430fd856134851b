"""A cache of the settings and the list of plugins, so that a hook need not work them out."""

from __future__ import annotations

import contextlib
import json
import os
import sys
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from recall_core import hookspecs
from recall_core.base.home import (
    Home,
    create_once,
    files_in,
    keep_newest,
    seconds_since_written,
    write_atomically,
)
from recall_core.base.interpreter import PLUGIN_PATH_VARIABLE
from recall_core.base.records import Record
from recall_core.base.settings import LEGACY_PREFIX, MODEL_CALL_VARIABLE, PREFIX, RECURSION_GUARDS, Settings
from recall_core.base.text import checksum
from recall_core.plugin.manager import PluginInfo, Plugins

KEPT_SNAPSHOTS = 32
#: The longest that an outdated snapshot is used. A build takes a few seconds on an overloaded machine.
RENEWAL_SECONDS = 30
# Part of each snapshot's key. A server that was started before an upgrade knows fewer hooks and settings, and
# newer processes must not use the snapshots that it builds.
_KNOWN_NAMES = (
    *(name for name in (*vars(hookspecs), *vars(hookspecs.InternalHooks)) if not name.startswith("_")),
    *Settings.field_names,
)
_NOT_SETTINGS = ("RECALL_HOME", PLUGIN_PATH_VARIABLE, MODEL_CALL_VARIABLE, *RECURSION_GUARDS)


class Snapshot(Record):
    """The settings, a message for each invalid one or missing feature, and the installed plugins."""

    settings: Settings
    problems: tuple[str, ...]
    plugins: tuple[PluginInfo, ...]
    #: `config.toml` or the installed packages have changed since it was made.
    is_outdated: bool = False
    #: It is outdated, and this caller is the one that must have a new one made.
    needs_renewal: bool = False


def load(home: Home, environ: Mapping[str, str], *, may_lag: bool = False) -> Snapshot:
    """Return the snapshot for these packages, variables and `config.toml`, building it if none is cached.

    Building takes several times as long as a hook. With `may_lag`, return the last one that was made for
    these variables, even if it is outdated, for as long as a new one may be on its way.
    """
    variables = {
        name: value
        for name, value in sorted(environ.items())
        if name.startswith((PREFIX, LEGACY_PREFIX)) and name not in _NOT_SETTINGS
    }
    config, packages = _config_content(home), _installed_packages()
    key = checksum(repr(([folder for folder, _ in packages], _KNOWN_NAMES, variables)))
    path, inputs = home.snapshots / f"{key}.json", checksum(repr((packages, config)))
    cached, cached_inputs = _read(path)
    if cached and cached_inputs == inputs:
        return cached
    renewal = path.with_suffix(".renewal")
    if cached and may_lag and (outdated := _while_renewing(cached, renewal)):
        return outdated
    snapshot = _build(home, variables, is_configured=bool(variables or config))
    with contextlib.suppress(OSError):  # In a read-only home, each call is merely slower.
        _write(path, snapshot, inputs)
        renewal.unlink(missing_ok=True)
    return snapshot


def _while_renewing(snapshot: Snapshot, mark: Path) -> Snapshot | None:
    """Return an outdated snapshot for use, or None if its renewal cannot start or has not succeeded."""
    needs_renewal = create_once(mark)
    if seconds_since_written(mark) > RENEWAL_SECONDS:
        return None
    settings = snapshot.settings.replace(llm="off")  # The change may have been to forbid a model.
    return snapshot.replace(settings=settings, is_outdated=True, needs_renewal=needs_renewal)


def installation(plugins: tuple[PluginInfo, ...]) -> object:
    """Return a value that changes when a package is installed or removed, or one of the plugins is edited."""
    try:
        return _installed_packages(), source_times_of(plugins)
    except OSError:
        return None


def _config_content(home: Home) -> bytes:
    try:
        return home.config.read_bytes()
    except FileNotFoundError:
        return b""
    except OSError as error:
        return repr(error).encode()


def _installed_packages() -> list[tuple[str, int]]:
    """Return each folder of distributions with its time, which installing or removing one changes."""
    found = []
    for folder in sys.path:
        with contextlib.suppress(OSError):
            changed = os.stat(folder or ".").st_mtime_ns
            if _holds_distributions(folder or os.getcwd(), changed):
                found.append((folder, changed))
    return found


@lru_cache(maxsize=256)  # For a process that answers many hooks. The time is only part of the key.
def _holds_distributions(folder: str, _changed: int) -> bool:
    with os.scandir(folder) as entries:
        return any(entry.name.endswith((".dist-info", ".egg-info")) for entry in entries)


def source_times_of(plugins: tuple[PluginInfo, ...]) -> list[int]:
    """Return when each plugin's file changed. An editable plugin can gain a hook without a new install."""
    return [os.stat(plugin.file).st_mtime_ns for plugin in plugins if plugin.file]


def _build(home: Home, variables: Mapping[str, str], *, is_configured: bool) -> Snapshot:
    from recall_core.plugin.discovery import discover, problems_with

    if not is_configured:
        plugins = discover(disabled=())
        return Snapshot(settings=Settings(), problems=problems_with(plugins), plugins=plugins)
    from recall_core.plugin.configuration import Configuration

    # Core's settings say which plugins to load, and those have settings of their own.
    disabled = Configuration(home, Plugins(())).resolve(variables).settings.disabled_plugins
    plugins = discover(disabled)
    resolution = Configuration(home, Plugins(plugins, disabled)).resolve(variables)
    problems = (*problems_with(plugins), *resolution.problems)
    return Snapshot(settings=resolution.settings, problems=problems, plugins=plugins)


def _read(path: Path) -> tuple[Snapshot | None, str]:
    """Return a snapshot and the checksum of its inputs. There is none if a plugin's code has changed."""
    with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
        snapshot, source_times, inputs = _parse(path.read_bytes())
        if source_times_of(snapshot.plugins) == source_times:
            return snapshot, inputs
    return None, ""


@lru_cache(maxsize=KEPT_SNAPSHOTS)
def _parse(content: bytes) -> tuple[Snapshot, list[int], str]:
    data = json.loads(content)
    plugins = tuple(PluginInfo(**plugin) for plugin in data["plugins"])
    settings, problems = Settings(**data["settings"]), tuple(data["problems"])
    snapshot = Snapshot(settings=settings, problems=problems, plugins=plugins)
    return snapshot, data["source_times"], data["inputs"]


def _write(path: Path, snapshot: Snapshot, inputs: str) -> None:
    data = {
        "inputs": inputs,
        "settings": snapshot.settings.as_dict(),
        "problems": snapshot.problems,
        "plugins": [plugin.as_dict() for plugin in snapshot.plugins],
        "source_times": source_times_of(snapshot.plugins),
    }
    write_atomically(path, json.dumps(data).encode())
    keep_newest(files_in(path.parent, ".json"), KEPT_SNAPSHOTS)
