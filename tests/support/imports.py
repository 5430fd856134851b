"""Finds the imports inside functions that belong at the top of their module.

An import may be inside a function only if it spares some hook calls a module, or keeps a slow or optional
library from code that does not need it. To print the others, run from tests/: python -m support.imports
"""

import ast
import sys
from pathlib import Path
from typing import NamedTuple

from recall_core.hook.dispatch import HOOKS
from recall_core.plugin.discovery import discover

ROOT = Path(__file__).parents[2]
#: A hook does not write the store, run a command or validate data, so it loads nothing that imports these.
NEVER_IN_A_HOOK = {"recall_core.store.writer", "sqlite_utils", "typer", "pydantic"}


class Import(NamedTuple):
    module: str
    line: int
    targets: frozenset
    is_in_function: bool
    #: It is in a block that expects an `ImportError`.
    is_optional: bool


class Imports:
    """What the modules under some source folders import at run time."""

    def __init__(self, folders):
        self.files = {
            ".".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".__init__"): path
            for folder in folders
            for path in folder.rglob("*.py")
        }
        # A package that has a stub loads each of the stub's names on first use.
        self._lazy_names = {
            f"{name}.{alias.name}": node.module
            for name, path in self.files.items()
            if path.with_suffix(".pyi").exists()
            for node in ast.parse(path.with_suffix(".pyi").read_text()).body
            for alias in node.names
        }
        sources = {name: path.read_text() for name, path in self.files.items()}
        self._slow = {name for name, source in sources.items() if "\nSLOW_TO_IMPORT = True\n" in source}
        self._of = {name: list(self._find(name, ast.parse(source))) for name, source in sources.items()}

    def needless_in_functions(self, forwarder, handler, plugins):
        """A hook call loads `forwarder`. Unless it is forwarded, it then loads `handler` and some plugins."""
        in_some_hooks = self._loaded_by_some_hook([forwarder, handler, *plugins])
        for module, imports in self._of.items():
            is_in_hooks = module in in_some_hooks
            loaded = self.loaded_by([module])
            if is_in_hooks and module not in self.loaded_by([forwarder]):
                loaded |= self.loaded_by([handler])
            for each in imports:
                if each.is_in_function and not each.is_optional:
                    spared = self.loaded_by(each.targets) - loaded
                    if not any(is_in_hooks or self._is_slow(name) for name in spared):
                        yield each

    def loaded_by(self, modules):
        """All that importing these loads. It does not look inside other projects' modules."""
        loaded, waiting = set(), list(modules)
        while waiting:
            if (name := waiting.pop()) and name not in loaded:
                loaded.add(name)
                waiting.append(name.rpartition(".")[0])
                for each in self._of.get(name, ()):
                    if not each.is_in_function:
                        waiting += each.targets
        return loaded

    def _loaded_by_some_hook(self, roots):
        """Also follows the imports inside functions, but not those that no hook can reach."""
        loaded, waiting = set(), self.loaded_by(roots)
        while waiting:
            loaded.add(name := waiting.pop())
            for each in self._of.get(name, ()):
                if not (more := self.loaded_by(each.targets)) & NEVER_IN_A_HOOK:
                    waiting |= more - loaded
        return loaded

    def _is_slow(self, name):
        """True of a third-party library, and of a module of ours that declares `SLOW_TO_IMPORT`."""
        package = name.partition(".")[0]
        return name in self._slow or not (package in sys.stdlib_module_names or package in self.files)

    def _find(self, module, node, is_in_function=False, is_optional=False):
        if isinstance(node, ast.Import | ast.ImportFrom):
            targets = frozenset(self._target(node, alias.name) for alias in node.names)
            yield Import(module, node.lineno, targets, is_in_function, is_optional)
        is_in_function |= isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        guards = [*getattr(node, "items", ()), *(each.type for each in getattr(node, "handlers", ()))]
        is_optional |= any("ImportError" in ast.unparse(each) for each in guards if each)
        is_for_types = isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
        for child in node.orelse if is_for_types else ast.iter_child_nodes(node):
            yield from self._find(module, child, is_in_function, is_optional)

    def _target(self, node, name):
        if isinstance(node, ast.Import):
            return name
        path = f"{node.module}.{name}"
        return path if path in self.files else self._lazy_names.get(path, node.module)


def needless_in_core():
    """Each as `file:line`."""
    called_in_a_hook = {*HOOKS.values(), "withhold", "register_runtime"}
    plugins = [each.target for each in discover(()) if called_in_a_hook.intersection(each.hooks)]
    imports = Imports(ROOT.glob("packages/*/src"))
    return sorted(
        f"{imports.files[each.module].relative_to(ROOT)}:{each.line}"
        for each in imports.needless_in_functions("recall_core.hook", "recall_core.hook.process", plugins)
        if each.module.partition(".")[0] == "recall_core"
    )


if __name__ == "__main__":
    print(*needless_in_core(), sep="\n")
