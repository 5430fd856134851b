"""Matching a call to definitions by its name."""

import posixpath

from recall_repo.graph.languages import family_of, is_test, module_name
from recall_repo.graph.linking.catalog import Catalog, Definition
from recall_repo.graph.linking.modules import Modules
from recall_repo.graph.outline import CALLED, DEFINED, INSTANCE, MODULE, UNKNOWN, Reference, last_part

MAX_GUESSES = 8
# On a receiver of unknown type, these are nearly always the language's own.
_BUILT_IN = {
    "python": " ".join([*dir(str), *dir(bytes), *dir(list), *dir(dict), *dir(set), "read", "write"]),
    "javascript": "add apply at bind call catch concat delete entries every filter finally find flatMap "
    "forEach get has includes indexOf join keys map match pop push reduce replace set shift slice some sort "
    "splice split startsWith test then toString trim values",
    "rust": "as_ref clone collect get insert into is_empty iter len map next push to_string unwrap",
    "java": "add append contains equals get hashCode isEmpty length put size toString",
    "go": "Error String",
}
_BUILT_IN_NAMES = {family: set(names.split()) for family, names in _BUILT_IN.items()}

Match = tuple[list[Definition], bool]


def guesses(catalog: Catalog, path: str, name: str) -> list[Definition]:
    """The methods that a call on an unknown receiver may mean. Too many say nothing, and give none."""
    family = family_of(path)
    if name in _BUILT_IN_NAMES[family]:
        return []
    methods = [each for each in catalog.definitions_called(name, family) if each.kind == "method"]
    reachable = [each for each in methods if is_test(path) or not is_test(each.path)]
    found = reachable if len(reachable) <= MAX_GUESSES else _nearest(reachable, path)
    return found if len(found) <= MAX_GUESSES else []


def match(catalog: Catalog, modules: Modules, path: str, caller: str, reference: Reference) -> Match:
    """For Go, Rust and Java: the definitions, and whether they are more than a guess."""
    kind, start, *steps = reference
    if kind == DEFINED and not steps:
        return [Definition(path, start, "")], True
    if not steps and kind in (MODULE, UNKNOWN):
        return [], False
    family = family_of(path)
    *holders, name = start if kind == MODULE else last_part(start), *steps
    named = catalog.definitions_called(name, family)
    if kind == UNKNOWN or CALLED in holders or INSTANCE in holders[:-1]:
        return guesses(catalog, path, name), False
    if kind == MODULE:
        files = modules.find(path, start)
        wanted = ".".join(step for step in steps if step != INSTANCE)
        return [each for each in named if each.path in files and each.name == wanted], True
    if holders := [each for each in holders if each not in ("crate", "super", "self")]:
        return _member(catalog, path, holders, name)
    if family == "java" and not name[:1].isupper():
        own = [each for each in named if each.path == path and caller.startswith(f"{_owner(each)}.")]
        return (own[-1:], True) if own else (guesses(catalog, path, name), False)
    free = [each for each in named if each.kind != "method"]
    if family == "go":
        free = [each for each in free if posixpath.dirname(each.path) == posixpath.dirname(path)]
    return _nearest(free, path)[:MAX_GUESSES], True


def _member(catalog: Catalog, path: str, holders: list[str], name: str) -> Match:
    family, is_instance = family_of(path), holders[-1] == INSTANCE
    *packages, holder = holders[:-1] if is_instance and len(holders) > 1 else holders
    if packages[:1] in (["std"], ["core"], ["java"], ["javax"]):
        return [], False
    found = [
        each
        for each in catalog.definitions_called(name, family)
        if holder == last_part(_owner(each))
        or (each.kind != "method" and holder in (module_name(each.path), *each.path.split("/")[-2:-1]))
    ]
    if found:
        placed = [each for each in found if packages and packages[-1] in each.path[:-3].split("/")]
        return _nearest(placed or found, path)[:MAX_GUESSES], True
    # An inherited method of one of our types, or a method of a variable whose type is not written.
    if catalog.definitions_called(holder, family) or (holder[:1].islower() and not (packages or is_instance)):
        return guesses(catalog, path, name), False
    return [], False


def _owner(definition: Definition) -> str:
    return definition.name.rpartition(".")[0]


def _nearest(found: list[Definition], path: str) -> list[Definition]:
    folder = posixpath.dirname(path)
    in_file = [each for each in found if each.path == path]
    return in_file or [each for each in found if posixpath.dirname(each.path) == folder] or found
