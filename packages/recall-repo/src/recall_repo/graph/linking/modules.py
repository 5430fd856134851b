"""Which files an import means."""

import posixpath
import sys
from collections.abc import Iterable, Iterator

from recall_repo.graph.languages import family_of
from recall_repo.graph.linking.catalog import Catalog

_SCRIPT_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".d.ts")
_COMPILED_FROM = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_PYTHON_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")
_SOURCE_FOLDERS = ("src", "lib", "python")
_MAX_CONFIGS = 12


class Modules:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def find(self, importer: str, module: str) -> list[str]:
        """None if it is outside the graph. Several for a Go package, or if there is no telling which."""
        return self._catalog.once(("module", importer, module), lambda: self._search(importer, module))

    def _search(self, importer: str, module: str) -> list[str]:
        return getattr(self, f"_{family_of(importer)}")(importer, module) if module else []

    def _first(self, paths: Iterable[str]) -> list[str]:
        return next(([path] for path in paths if self._catalog.exists(path)), [])

    def _python(self, importer: str, module: str) -> list[str]:
        tail = module.lstrip(".").replace(".", "/")
        if dots := len(module) - len(tail):
            base = _joined(importer, *[".."] * dots, tail)
            return self._first((base + ending).lstrip("/") for ending in _PYTHON_ENDINGS[:: 1 if tail else 2])
        by_root: dict[str, str] = {}
        named = self._catalog.modules_called(posixpath.basename(tail))
        for ending in _PYTHON_ENDINGS:
            for path in named:
                if f"/{path}".endswith(f"/{tail}{ending}") and (path != importer or "/" in tail):
                    by_root.setdefault(path.removesuffix(tail + ending).rstrip("/"), path)
        # The inside of a package is not on the import path.
        roots = [root for root in by_root if not (root and self._catalog.exists(f"{root}/__init__.py"))]
        top = tail.partition("/")[0]
        if top in sys.stdlib_module_names:
            return [by_root[root] for root in roots if root in ("", "src")][:1]
        for folder in _ancestors(importer):
            for root in (folder, *(_joined(folder, each) for each in _SOURCE_FOLDERS)):
                if root in roots:
                    return [by_root[root]]
        return [
            by_root[root]
            for root in roots
            if posixpath.basename(root) in _SOURCE_FOLDERS
            or self._catalog.exists(f"{root}/{top}/__init__.py")
        ]

    def _javascript(self, importer: str, module: str) -> list[str]:
        bases = (
            [_joined(importer, "..", module)] if module.startswith(".") else self._aliased(importer, module)
        )
        for base in bases:
            stem, ending = posixpath.splitext(base)
            sources = [stem + each for each in _COMPILED_FROM.get(ending, ())]
            exact = [base] if ending in _SCRIPT_ENDINGS else []
            as_written = (
                [*exact, *sources] if importer.endswith(tuple(_COMPILED_FROM)) else [*sources, *exact]
            )
            completed = [start + each for start in (base, _joined(base, "index")) for each in _SCRIPT_ENDINGS]
            if found := self._first([*as_written, *completed]) or self._package_entry(base):
                return found
        return []

    def _package_entry(self, folder: str) -> list[str]:
        if not self._catalog.exists(manifest := _joined(folder, "package.json")):
            return []
        listed = [path for entry in self._catalog.values(manifest, "main") for path in entry]
        stems = [_joined(folder, posixpath.splitext(path)[0]) for path in (*listed, "src/index")]
        return self._first(stem + ending for stem in stems for ending in _SCRIPT_ENDINGS)

    def _aliased(self, importer: str, module: str) -> Iterator[str]:
        """Through tsconfig's paths and baseUrl, package.json's imports, and the workspace's packages."""
        configs = self._configs(importer, ("package.json",) if module[0] == "#" else ())
        bases = [
            _joined(each, "..", base) for each in configs for (base,) in self._catalog.values(each, "base")
        ]
        for config in configs:
            aliases = self._catalog.values(config, "paths")
            for pattern, *places in sorted(aliases, key=lambda alias: -len(alias[0].partition("*")[0])):
                start, star, end = pattern.partition("*")
                if module == pattern or (star and module.startswith(start) and module.endswith(end)):
                    middle = module.removeprefix(start).removesuffix(end)
                    folder = bases[0] if bases and "package.json" not in config else _joined(config, "..")
                    yield from (_joined(folder, place.replace("*", middle)) for place in places)
        yield from (_joined(base, module) for base in bases[:1])
        for folder, rest in self._packages("package.json", module):
            yield from (_joined(folder, rest), _joined(folder, "src", rest))

    def _configs(self, importer: str, also: tuple[str, ...]) -> list[str]:
        configs = [
            path
            for names in (("tsconfig.json", "jsconfig.json"), also)
            for path in self._first(_joined(each, name) for each in _ancestors(importer) for name in names)
        ]
        for config in configs:  # it grows on the way
            for named in (each for entry in self._catalog.values(config, "extends") for each in entry):
                path = _joined(config, "..", named)
                found = self._first([path, f"{path}.json"])
                if found and found[0] not in configs and len(configs) < _MAX_CONFIGS:
                    configs += found
        return configs

    def _packages(self, manifest: str, module: str) -> Iterator[tuple[str, str]]:
        """The folder of each package whose name begins `module`, with the rest of `module`."""
        for path in self._catalog.manifests():
            for name, *_ in self._catalog.values(path, "name") if path.endswith(manifest) else ():
                if f"{module}/".startswith(f"{name}/"):
                    yield posixpath.dirname(path), module[len(name) + 1 :]

    def _go(self, importer: str, module: str) -> list[str]:
        folders = [_joined(*each) for each in self._packages("go.mod", module)]
        if not any(path.endswith("go.mod") for path in self._catalog.manifests()):
            folders = [module.split("/", cut)[-1] for cut in range(1, module.count("/") + 1)]
        files = next(filter(None, map(self._catalog.go_files_in, folders)), [])
        return [path for path in files if not path.endswith("_test.go")]

    def _java(self, importer: str, module: str) -> list[str]:
        parts = module.split(".")
        for length in range(len(parts), max(len(parts) - 3, 0), -1):  # the last may be members
            ending = f"/{'/'.join(parts[:length])}.java"
            named = self._catalog.modules_called(parts[length - 1])
            if found := [path for path in named if f"/{path}".endswith(ending)]:
                return found
        return []

    def _rust(self, importer: str, module: str) -> list[str]:
        parts = module.split("::")
        is_folders_own = posixpath.basename(importer) in ("mod.rs", "lib.rs", "main.rs")
        base = posixpath.dirname(importer) if is_folders_own else importer.removesuffix(".rs")
        if parts[0] == "crate":
            tops = (_joined(each, name) for each in _ancestors(importer) for name in ("lib.rs", "main.rs"))
            base = posixpath.dirname((self._first(tops) or [importer])[0])
        steps = [{"super": "..", "self": ".", "crate": "."}.get(part, part) for part in parts]
        places = [_joined(base, *steps[:length]) for length in range(len(steps), 0, -1)]
        endings = (".rs", "/mod.rs", "/lib.rs", "/main.rs")
        return self._first((place + ending).lstrip("/") for place in places for ending in endings)


def _joined(*parts: str) -> str:
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def _ancestors(path: str) -> Iterator[str]:
    while path:
        yield (path := path.rpartition("/")[0])
