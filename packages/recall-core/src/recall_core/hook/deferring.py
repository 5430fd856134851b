"""Importing `inspect` and `pathlib` without the parsers that they load for features no hook uses.

Those are a tenth of a hook's time. Each is still loaded, by its stand-in, if anything does use it.
"""

import importlib
import sys
from types import ModuleType

_UNUSED = ("ast", "linecache", "tokenize", "urllib.parse")


class _StandIn(ModuleType):
    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        if sys.modules.get(self.__name__) is self:
            if name == "quote_from_bytes":  # pathlib takes it by name, and calls it only in `as_uri`
                return lambda *arguments: getattr(self, name)(*arguments)
            del sys.modules[self.__name__]
        return getattr(importlib.import_module(self.__name__), name)


def import_lightly() -> None:
    stand_ins = {name: _StandIn(name) for name in _UNUSED if name not in sys.modules}
    sys.modules.update(stand_ins)
    try:
        importlib.import_module("inspect")
        importlib.import_module("pathlib")
    finally:
        for name, stand_in in stand_ins.items():
            if sys.modules.get(name) is stand_in:
                del sys.modules[name]
