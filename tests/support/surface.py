"""All that a program may rely on, a line for each. To print it, run from tests/: python -m support.surface"""

import inspect
import json
import re
import tempfile
from typing import get_args, get_type_hints

import recall_core
from recall_cockpit.application import ROUTES
from recall_core import Curator, Inspector, Recall, hookspecs, testing
from recall_core.base.records import Record
from recall_core.cli.root import build
from recall_core.contexts import tool_calls
from recall_core.plugin.configuration import Configuration

# It holds what `Settings.value_of` reads.
INTERNAL_FIELDS = {"of_plugins"}
OF_VALUE_OBJECTS = ("replace", "as_dict", "from_dict")


def signature_lines(path, function):
    yield f"{path}()"
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{path}({each.kind.description})"
        elif each.name not in ("self", "cls"):
            place = "keyword" if each.kind is each.KEYWORD_ONLY else f"at {position}"
            yield f"{path}({each.name}) {place}{', required' * (each.default is each.empty)}"


def table_rows(page):
    """The code in each row, with the names that the row is about: those in its first cell or heading."""
    for table in re.findall(r"(?m)(?:^\|.*\n)+", page):
        heading, _, *rows = table.splitlines()
        for row in rows:
            subjects = code_in(heading.split("|")[1] + row.split("|")[1])
            yield set(re.findall(r"\w+", subjects)), code_in(row)


def code_in(text):
    return " ".join(re.findall(r"`([^`]+)`", text))


def members_of(base):
    assigned = re.findall(r"\bself\.(\w+)(?=.* = )", inspect.getsource(base))
    return {*vars(base), *inspect.get_annotations(base), *assigned}


def python_lines(path, value, rows):
    """Of a class's methods and attributes, only those named in its row, or its base's, are public."""
    if inspect.isfunction(value):
        yield from signature_lines(path, value)
        return
    yield path
    if not inspect.isclass(value):
        return
    bases = [base for base in value.__mro__ if base.__module__.startswith("recall_core")]
    code = " ".join(code for subjects, code in rows if any(base.__name__ in subjects for base in bases))
    fields = getattr(value, "field_names", ())
    if issubclass(value, Record):
        yield f"{path} is a value object"
    elif re.search(rf"\b{value.__name__}\(", code):
        yield from signature_lines(path, value.__init__)
    for name in fields:
        if not name.startswith("_") and name not in INTERNAL_FIELDS:
            yield f"{path}.{name}{' required' * (name not in value._defaults)}"
    members = {name for base in bases if base is not Record for name in members_of(base)}
    for name in members & set(re.findall(r"\w+", code)) - set(fields):
        member = inspect.getattr_static(value, name, None)
        member = getattr(member, "__func__", member)
        yield from (
            signature_lines(f"{path}.{name}", member) if inspect.isfunction(member) else [f"{path}.{name}"]
        )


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


def lines(recall, manual):
    rows = list(table_rows(manual))
    for module in (recall_core, testing):
        for name in module.__all__:
            yield from python_lines(f"{module.__name__}.{name}", getattr(module, name), rows)
    for name, method in (each for owner in (Curator, Inspector) for each in vars(owner).items()):
        if not name.startswith("_"):
            yield from result_lines(f"recall_core.{method.__qualname__}()", get_type_hints(method)["return"])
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


def surface(docs):
    manual = (docs / "plugins.md").read_text()
    with tempfile.TemporaryDirectory() as home:
        return sorted(set(lines(Recall({"HOME": home}), manual)))


if __name__ == "__main__":
    from pathlib import Path

    print(*surface(Path(__file__).parents[2] / "docs"), sep="\n")
