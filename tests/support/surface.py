"""All that a program may rely on, a line for each. To print it, run from tests/: python -m support.surface"""

import inspect
import json
import re
import tempfile
from typing import get_args, get_type_hints

import recall_core
from recall_cockpit.application import ROUTES
from recall_core import Curator, Inspector, Recall, RuleGuards, hookspecs, testing
from recall_core.base.records import Record
from recall_core.cli.root import build
from recall_core.contexts import tool_calls
from recall_core.plugin.configuration import Configuration

OF_VALUE_OBJECTS = ("replace", "as_dict", "from_dict")


def signature_lines(path, function):
    yield f"{path}()"
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{path}({each.kind.description})"
        elif each.name not in ("self", "cls"):
            place = "keyword" if each.kind is each.KEYWORD_ONLY else f"at {position}"
            yield f"{path}({each.name}) {place}{', required' * (each.default is each.empty)}"


def public_names():
    """Each public name's full path, with its value."""
    return {
        f"{module.__name__}.{name}": getattr(module, name)
        for module in (recall_core, testing)
        for name in module.__all__
    }


def public_members(cls):
    """The members that `@public` names, on the class or on its bases."""
    return {name for base in cls.__mro__ for name in vars(base).get("__public__", ())}


def has_member(cls, name):
    """Also true of an attribute that is only annotated, or only assigned on instances."""
    sources = (inspect.getsource(base) for base in cls.__mro__ if base.__module__.startswith("recall_core"))
    pattern = rf"(?m)^    {name}: |\bself\.{name}\b.* = "
    return hasattr(cls, name) or any(re.search(pattern, source) for source in sources)


def python_lines(path, value):
    if inspect.isfunction(value):
        yield from signature_lines(path, value)
        return
    yield path
    if not inspect.isclass(value):
        return
    if issubclass(value, Record):
        yield f"{path} is a value object"
        for name in set(value.field_names) - set(getattr(value, "__internal_fields__", ())):
            if not name.startswith("_"):
                yield f"{path}.{name}{' required' * (name not in value._defaults)}"
    for name in public_members(value):
        assert has_member(value, name), f"{path} has no {name}"
        member = inspect.getattr_static(value, name, None)
        member = getattr(member, "__func__", member)
        if inspect.isfunction(member):
            yield from signature_lines(path if name == "__init__" else f"{path}.{name}", member)
        else:
            yield f"{path}.{name}"


def result_lines(path, kind):
    """The fields of a value object that is only ever returned, so that its own name is not public."""
    for inner in get_args(kind):
        yield from result_lines(path, inner)
    if inspect.isclass(kind) and issubclass(kind, Record) and kind.__name__ not in recall_core.__all__:
        for name in kind.field_names:
            yield f"{path}.{name}"
            yield from result_lines(f"{path}.{name}", get_type_hints(kind)[name])


def command_lines(path, command):
    yield path
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    yield from (f"{path} argument {n}{', required' * each.required}" for n, each in enumerate(arguments, 1))
    for option in (each for each in command.params if each not in arguments):
        kind = "flag" if option.is_flag else f"value{', required' * option.required}"
        yield from (f"{path} {name} {kind}" for name in (*option.opts, *option.secondary_opts))
    for name, each in getattr(command, "commands", {}).items():
        yield from command_lines(f"{path} {name}", each)


def tool_lines(path, tool):
    yield path
    schema = tool_calls.schema_of(tool)
    for name, shape in schema["properties"].items():
        plain = {key: value for key, value in shape.items() if key not in ("title", "description")}
        required = ", required" * (name in schema.get("required", ()))
        yield f"{path} {name} {json.dumps(plain, sort_keys=True)}{required}"


def lines(recall):
    for path, value in public_names().items():
        yield from python_lines(path, value)
    for owner in (Curator, Inspector, RuleGuards):
        for name in public_members(owner) - {"__init__"}:
            result = get_type_hints(getattr(owner, name))["return"]
            yield from result_lines(f"recall_core.{owner.__name__}.{name}()", result)
    for name in OF_VALUE_OBJECTS:
        yield from signature_lines(f"value object.{name}", getattr(Record, name))
    for name, spec in vars(hookspecs).items():
        if hasattr(spec, "recall_spec"):
            yield from (f"hook {name} {each}".strip() for each in ("", *inspect.signature(spec).parameters))
    yield from command_lines("recall", build(recall))
    yield from (f"cockpit {method} {path}" for method, path, _ in ROUTES)
    yield from (f"setting {name}" for name in Configuration(recall.home, recall.plugins).declared)
    for server, tools in (("start", recall.tools), ("server", recall.context_tools)):
        for name, tool in tools.items():
            yield from tool_lines(f"mcp {server} tool {name}", tool)


def surface():
    with tempfile.TemporaryDirectory() as home:
        return sorted(set(lines(Recall({"HOME": home}))))


if __name__ == "__main__":
    print(*surface(), sep="\n")
