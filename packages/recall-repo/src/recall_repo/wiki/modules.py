"""The pages about code: one for each folder, since one for each file would be thousands."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

from recall_core import checksum, redact
from recall_repo.graph.index import File, Graph
from recall_repo.wiki.folder import MODULES
from recall_repo.wiki.markdown import capped, link, section, text

MAX_PAGES = 300
MAX_FILES = 200
MAX_SYMBOLS = 20
MAX_NEIGHBOURS = 30


class Modules:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        files = graph.files()
        self._module_of = _grouped(files)
        self._files: dict[str, list[File]] = defaultdict(list)
        self._uses: dict[str, Counter[str]] = defaultdict(Counter)
        self._used_by: dict[str, Counter[str]] = defaultdict(Counter)
        for file in files:
            module = self._module_of[file.path]
            self._files[module].append(file)
            for other in map(self._module_of.get, graph.imports_of(file.path)):
                if other and other != module:
                    self._uses[module][other] += 1
                    self._used_by[other][module] += 1

    def link_to(self, path: str, label: str) -> str:
        """From a page at the top, to the page that lists a file."""
        module = self._module_of.get(path)
        return link(label, f"{MODULES}/{_page_of(module)}") if module else text(label)

    def listing(self) -> list[str]:
        code: list[str] = []
        tests: list[str] = []
        for module, files in sorted(self._files.items()):
            entry = f"{link(_title(module), f'{MODULES}/{_page_of(module)}')} ({len(files):,})"
            (tests if all(file.is_test for file in files) else code).append(entry)
        return [*section("Code", code), *section("Tests", tests)]

    def pages(self) -> dict[str, str]:
        return {f"{MODULES}/{_page_of(module)}": self._page(module) for module in self._files}

    def _page(self, module: str) -> str:
        files = self._files[module]
        entries = [self._entry(module, file) for file in files[:MAX_FILES]]
        lines = [
            f"# {text(_title(module))}",
            "",
            "[Home](../index.md) · [Modules](../modules.md)",
            *section("Imports", _neighbours(self._uses[module])),
            *section("Imported by", _neighbours(self._used_by[module])),
            *section("Files", capped(entries + [""] * (len(files) - len(entries)), MAX_FILES)),
        ]
        return "\n".join([*lines, ""])

    def _entry(self, module: str, file: File) -> str:
        symbols = [each for each in self._graph.symbols_in(file.path) if each.kind != "module"]
        outermost = [each for each in symbols if "." not in each.name and not each.name.startswith("_")]
        outermost.sort(key=lambda each: each.kind == "variable")
        names = ", ".join(capped([f"{each.name} ({each.line})" for each in outermost], MAX_SYMBOLS))
        path = text(file.path.removeprefix(f"{module}/"))
        return f"{path}: {text(names)}" if names else path


def _grouped(files: list[File]) -> dict[str, str]:
    """Each file's module. While there are too many, the least important folder joins its parent."""
    members: dict[str, list[File]] = defaultdict(list)
    for file in files:
        members[_parent(file.path)].append(file)
    folders = set(members)
    for folder in list(folders):
        while (folder := _parent(folder)) not in folders:
            folders.add(folder)
    # Code counts for more than tests. A folder weighs all that is below it, so it never goes before a child.
    weights: Counter[str] = Counter()
    for file in files:
        folder = file.path
        while folder != ".":
            weights[folder := _parent(folder)] += 1 if file.is_test else 5
    for folder in sorted(folders - {"."}, key=lambda name: (weights[name], -name.count("/"), name)):
        if len(members) <= MAX_PAGES:
            break
        if folder in members:
            members[_parent(folder)] += members.pop(folder)
    return {file.path: module for module, inside in members.items() for file in inside}


def _parent(path: str) -> str:
    return posixpath.dirname(path) or "."


def _neighbours(counts: Counter[str]) -> Iterable[str]:
    ranked = sorted(counts, key=lambda module: (-counts[module], module))
    return capped([f"{_link(module)} ({counts[module]:,})" for module in ranked], MAX_NEIGHBOURS)


@cache
def _link(module: str) -> str:
    return link(_title(module), _page_of(module))


def _title(module: str) -> str:
    return "Top folder" if module == "." else module


@cache
def _page_of(module: str) -> str:
    """Safe in a link and on any file system, also one that ignores case."""
    slug = re.sub("[^a-z0-9]+", "-", redact(_title(module)).lower())[-60:].strip("-")
    return f"{slug or 'folder'}-{checksum(module)[:8]}.md"
