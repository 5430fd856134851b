"""The bytecode of a hook's modules in one file, since finding and reading each is a tenth of a hook's time.

It lives beside the interpreter's own caches and follows their rules: it is checked against each source
file, written only where that is allowed, and never needed.
"""

import contextlib
import marshal
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType

_FOLDER = os.path.join(os.path.dirname(__file__), "__pycache__")
_PREFIXES = ("recall_", "pluggy.")
_STANDARD_LIBRARY = os.path.dirname(os.__file__)


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, code: bytes) -> None:
        super().__init__(name, path)
        self._code = code

    def get_code(self, fullname: str) -> CodeType:
        code: CodeType = marshal.loads(self._code)
        return code


class Bundle:
    """Finds the standard library's modules, and submodules of our packages, which say where those are."""

    def __init__(self, folder: str = _FOLDER) -> None:
        self._file = os.path.join(folder, f"bundle.{sys.implementation.cache_tag}.{sys.flags.optimize}.bin")
        self._missed: list[str] = []
        #: Turn it off after what every hook imports, or rare paths would swell the file.
        self.covers_standard_library = True
        #: For each module: the folder it was found in, its source file, that file's stamp, and its code.
        self._modules: dict[str, tuple[str, str, tuple[int, int], bytes]] = {}
        with contextlib.suppress(OSError, EOFError, ValueError, TypeError), open(self._file, "rb") as file:
            self._modules = dict(marshal.loads(file.read()))

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if self.covers_standard_library and name.partition(".")[0] in sys.stdlib_module_names:
            path = path or [_STANDARD_LIBRARY]
        elif not path or not name.startswith(_PREFIXES):
            return None
        folder, source, stamp, code = self._modules.get(name, ("", "", (0, 0), b""))
        if folder not in path or stamp != _stamp(source):
            self._missed.append(name)
            return None
        spec = ModuleSpec(name, _Loader(name, source, code), origin=source)
        spec.has_location, spec.cached = True, ""
        spec.submodule_search_locations = [os.path.dirname(source)] if _is_package(source) else None
        return spec

    def save(self) -> None:
        """Add the modules that had to be found in the usual way."""
        loaders = [getattr(sys.modules.get(name), "__loader__", None) for name in self._missed]
        fresh = [loader for loader in loaders if isinstance(loader, SourceFileLoader) and _is_kept(loader)]
        if not fresh or sys.dont_write_bytecode or not os.access(os.path.dirname(self._file), os.W_OK):
            return
        for loader in fresh:
            source = os.fspath(loader.path)
            folder = os.path.dirname(os.path.dirname(source) if _is_package(source) else source)
            if stamp := _stamp(source):
                self._modules[loader.name] = (
                    folder,
                    source,
                    stamp,
                    marshal.dumps(loader.get_code(loader.name)),
                )
        loader.set_data(self._file, marshal.dumps(self._modules))  # atomic, and silent if it fails


def _is_kept(loader: SourceFileLoader) -> bool:
    """Not a file on the path that merely has a standard module's name."""
    return loader.name.startswith(_PREFIXES) or os.fspath(loader.path).startswith(_STANDARD_LIBRARY + os.sep)


def _is_package(source: str) -> bool:
    return os.path.basename(source) == "__init__.py"


def _stamp(source: str) -> tuple[int, int] | None:
    try:
        found = os.stat(source)
    except OSError:
        return None
    return found.st_mtime_ns, found.st_size
