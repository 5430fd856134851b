"""The command tree: core's own commands, then each plugin's."""

from collections.abc import MutableMapping, Sequence
from importlib import import_module
from itertools import chain
from typing import Annotated, Any, cast

import typer
from typer.core import TyperGroup
from typer.main import get_command, get_command_name, get_group, solve_typer_info_defaults

from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.cli import owners
from recall_core.cli.help import RootGroup, print_all_help
from recall_core.contexts.console import opened

# Core's own commands, in the order of help. Like a plugin, each module is imported only if it is needed.
_OWN_MODULES = [
    f"recall_core.cli.{name}"
    for name in (
        "setup", "clients", "doctor", "repair", "upgrade", "hooks", "imports", "plugins", "status", "demo",
        "config", "mcp", "overview",
    )
]  # fmt: skip
_HELP_OPTIONS = ["-h", "--help"]
# These commands find or repair a bad setting, or must run in spite of one.
_TOLERATE_BAD_SETTINGS = ("check", "config", "doctor", "flush", "hook", "log", "mcp", "plugins", "upgrade")
# These commands report on other commands, or run them.
_NEED_THE_WHOLE_TREE = ("doctor", "plugins", "setup")


def build(recall: Recall, wanted: str | None = None) -> TyperGroup:
    """Build the command tree, or just the `wanted` command if it is a known one.

    Building every command takes a quarter of a run.
    """
    involved = owners.load(recall).get(wanted or "")
    if involved is not None and wanted not in _NEED_THE_WHOLE_TREE:
        narrow, _ = _build(recall, wanted, involved)
        if narrow.commands:
            return narrow
    root, found = _build(recall, None, [*_OWN_MODULES, None])
    owners.save(recall, found)
    return root


def _build(
    recall: Recall, wanted: str | None, providers: Sequence[str | None]
) -> tuple[TyperGroup, dict[str, list[str]]]:
    """Return the tree, and the providers of each command.

    A provider is one of `_OWN_MODULES` or a plugin's name. None stands for every plugin.
    """
    app = typer.Typer(
        cls=RootGroup,
        callback=_root,
        context_settings={"help_option_names": _HELP_OPTIONS},
    )
    root = cast(TyperGroup, get_command(app))
    tree: dict[str, Any] = {}
    found: dict[str, list[str]] = {}
    for module in _OWN_MODULES:
        if module in providers:
            for name, command in get_group(_only(import_module(module).commands, wanted)).commands.items():
                found.setdefault(name, []).append(module)
                _join(tree, name, command)
    plugin_names = [name for name in providers if name not in _OWN_MODULES]
    adapters = {plugin.runtime: plugin.name for plugin in reversed(recall.plugins.installed)}
    answers = (recall.plugins.ask("register_commands", typer.Typer, name) for name in plugin_names)
    for plugin, commands in chain.from_iterable(answers):
        with recall.plugins.isolated(plugin, "register_commands"):
            for name, command in get_group(_only(commands, wanted)).commands.items():
                found.setdefault(name, []).append(plugin)
                refused = [name] if adapters.get(name, plugin) != plugin else _join(tree, name, command)
                for taken in refused:
                    recall.plugins.fail(plugin, "register_commands", f"the command name {taken} is taken")
    root.commands = dict(sorted(tree.items(), key=lambda item: _panel_order(item[1])))
    _hide_flag_types(root, _HELP_OPTIONS)
    return root, found


def _hide_flag_types(command: Any, help_options: list[str]) -> None:
    """Stop help from printing `<bool>` beside each flag, as if it took a value."""
    help_options = command.context_settings.get("help_option_names", help_options)  # Typer caches the option
    for param in command.get_params(typer.Context(command, help_option_names=help_options)):
        if getattr(param, "is_flag", False):
            param.metavar = ""
    for each in getattr(command, "commands", {}).values():
        _hide_flag_types(each, help_options)


def _only(app: typer.Typer, wanted: str | None) -> typer.Typer:
    """Return a copy of the app with only the `wanted` command or group."""
    if wanted is None:
        return app
    narrow = typer.Typer(rich_markup_mode=app.rich_markup_mode)
    narrow.registered_commands = [
        each
        for each in app.registered_commands
        if (each.name or get_command_name(getattr(each.callback, "__name__", ""))) == wanted
    ]
    for group in app.registered_groups:
        if (name := solve_typer_info_defaults(group).name) == wanted:
            narrow.registered_groups.append(group)
        elif not name and group.typer_instance:
            narrow.add_typer(_only(group.typer_instance, wanted))
    return narrow


def _join(tree: MutableMapping[str, Any], name: str, command: object) -> list[str]:
    """Add a command to the tree, merging groups. Return the names that were already taken."""
    there = tree.setdefault(name, command)
    if there is command:
        return []
    if not (isinstance(there, TyperGroup) and isinstance(command, TyperGroup)):
        return [name]
    return [f"{name} {taken}" for item in command.commands.items() for taken in _join(there.commands, *item)]


def _panel_order(command: object) -> str:
    """Return a sort key that orders help's panels by name, since help follows the commands' order."""
    panel = getattr(command, "rich_help_panel", None)
    return panel if isinstance(panel, str) else "~"


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib_metadata import version

        print(f"recall {version('recall-core')}")
        raise typer.Exit


def _root(
    ctx: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit."),
    ] = False,
    help_all: Annotated[
        bool, typer.Option("--help-all", callback=print_all_help, is_eager=True, help="Show every command.")
    ] = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="Print the log, and each call of a plugin, on stderr.")
    ] = False,
    config_file: Annotated[str | None, typer.Option("--config", hidden=True)] = None,
) -> None:
    """Local, persistent memory for coding agents.

    Without a command, it says what is enforced in this project, what waits and what was stopped.
    """
    if config_file is not None:
        raise RecallError(
            "Recall reads no settings from --config, since hooks could not see them. Use `recall config set`."
        )
    if verbose:
        ctx.obj = Recall({**opened(ctx).environ, "RECALL_TRACE": "1"})
        ctx.obj.log.is_echoed = True
        ctx.obj.log.info("store", str(ctx.obj.home.database))
    recall = opened(ctx)
    if recall.problems and ctx.invoked_subcommand not in (*_TOLERATE_BAD_SETTINGS, *recall.runtimes):
        raise RecallError(recall.problems[0])
