"""Importing the hook's modules without the parts of the standard library that no hook uses.

Those are a fifth of a hook's time. Whatever is imported afterwards, such as a plugin, gets the real modules.
"""

import contextlib
import importlib
import sys
from collections.abc import Iterator
from types import FunctionType, MethodType, ModuleType


class _StandIn(ModuleType):
    """Loads the real module for whatever it lacks."""

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(importlib.import_module(self.__name__), name)

    def _ask(self, name: str, *arguments: object) -> object:
        return self.__getattr__(name)(*arguments)  # type: ignore[operator]


class _UrlParsing(_StandIn):
    def quote_from_bytes(self, *arguments: object) -> object:
        """pathlib takes it by name, and calls it only in `as_uri`."""
        return self._ask("quote_from_bytes", *arguments)


class _Inspection(_StandIn):
    """All that pluggy asks about a module of plain functions."""

    def isclass(self, value: object) -> bool:
        return isinstance(value, type)

    def ismodule(self, value: object) -> bool:
        return isinstance(value, ModuleType)

    def ismethod(self, value: object) -> bool:
        return isinstance(value, MethodType)

    def isfunction(self, value: object) -> bool:
        return isinstance(value, FunctionType)

    def isroutine(self, value: object) -> object:
        return self.isfunction(value) or self._ask("isroutine", value)

    def unwrap(self, function: object) -> object:
        return self._ask("unwrap", function) if hasattr(function, "__wrapped__") else function

    def getattr_static(self, owner: object, name: str, *default: object) -> object:
        if type(owner) is ModuleType and name in vars(owner):
            return vars(owner)[name]
        return self._ask("getattr_static", owner, name, *default)


@contextlib.contextmanager
def importing_lightly() -> Iterator[None]:
    light: dict[str, ModuleType | None] = {
        "inspect": _Inspection("inspect"),
        "urllib.parse": _UrlParsing("urllib.parse"),
        # These two are thin layers over their C halves, and slow to define.
        "datetime": importlib.import_module("_datetime"),
        "signal": importlib.import_module("_signal"),
    }
    if sys.platform != "win32":  # pathlib would search the whole path for each, several times
        light |= {"nt": None, "_winapi": None}
    light = {name: module for name, module in light.items() if name not in sys.modules}
    sys.modules.update(light)  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name, module in light.items():
            if sys.modules.get(name, sys) is module:
                del sys.modules[name]
