"""Recall: local, persistent memory for coding agents.

`__init__.pyi` lists the public API, which is all that a plugin should import. Each name is loaded on first
use, so that a hook pays only for what it touches.
"""

import sys

from recall_core.base.interpreter import complete_module_path

if not sys.flags.no_site:  # `recall-hook` starts with -S, and does this only if no resident answers.
    complete_module_path()

_modules = {}


def _public_modules():
    """Return the module of each public name, from the stub's `from MODULE import NAME as NAME` lines."""
    if not _modules:
        with open(f"{__path__[0]}/__init__.pyi", encoding="utf-8") as stub:
            imports = [line.split() for line in stub if line.startswith("from ")]
        _modules.update({name: module for _, module, _, name, *_ in imports})
    return _modules


def __getattr__(name):
    if name == "__all__":
        return sorted(_public_modules())
    if module := _public_modules().get(name):
        __import__(module)
        return getattr(sys.modules[module], name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
