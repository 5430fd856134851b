"""All that a program may rely on, a line for each. To print it, run from tests/: python -m support.surface"""

import inspect
import json
import re
import tempfile
from functools import cached_property

import recall_core
from recall_core import Recall, hookspecs, testing, tool_calling
from recall_core.cli.root import build
from recall_core.configuration import Configuration


def signature_lines(path, function):
    yield f"{path}()"
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.name not in ("self", "cls"):
            place = "keyword" if each.kind is each.KEYWORD_ONLY else f"at {position}"
            yield f"{path}({each.name}) {place}{', required' * (each.default is each.empty)}"


def python_lines(path, value, documented):
    """Of a class's methods and attributes, only those that the docs name are public."""
    if inspect.isfunction(value):
        yield from signature_lines(path, value)
        return
    yield path
    if not inspect.isclass(value) or issubclass(value, Exception):
        return
    fields = getattr(value, "field_names", ())
    yield from (f"{path}.{name}{' required' * (name not in value._defaults)}" for name in fields)
    for name in sorted(documented & set(dir(value)) - set(fields) - set(dir(object))):
        member = inspect.getattr_static(value, name)
        if inspect.isfunction(member):
            yield from signature_lines(f"{path}.{name}", member)
        elif isinstance(member, property | cached_property) or not callable(member):
            yield f"{path}.{name}"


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
    schema = tool_calling.schema_of(tool)
    for name, shape in schema["properties"].items():
        plain = {key: value for key, value in shape.items() if key not in ("title", "description")}
        required = ", required" * (name in schema.get("required", ()))
        yield f"{path} {name} {json.dumps(plain, sort_keys=True)}{required}"


def lines(recall, manual):
    documented = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`\n]+`|(?s:```.+?```)", manual))))
    for module in (recall_core, testing):
        for name in module.__all__:
            yield from python_lines(f"{module.__name__}.{name}", getattr(module, name), documented)
    for name, spec in vars(hookspecs).items():
        if hasattr(spec, "recall_spec"):
            yield from (f"hook {name} {each}".strip() for each in ("", *inspect.signature(spec).parameters))
    yield from command_lines("recall", build(recall))
    yield from (f"setting {name}" for name in Configuration(recall.home, recall.plugins).declared)
    for server, tools in (("start", recall.tools), ("server", recall.context_tools)):
        for name, tool in tools.items():
            yield from tool_lines(f"mcp {server} tool {name}", tool)


def surface(docs):
    manual = "".join((docs / page).read_text() for page in ("plugins.md", "tutorial.md"))
    with tempfile.TemporaryDirectory() as home:
        return sorted(set(lines(Recall({"HOME": home}), manual)))


if __name__ == "__main__":
    from pathlib import Path

    print(*surface(Path(__file__).parents[2] / "docs"), sep="\n")
