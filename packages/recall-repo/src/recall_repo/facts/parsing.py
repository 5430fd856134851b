"""Parsers for the formats that sources come in. Each is imported only for a file that needs it."""

import json
from collections.abc import Mapping
from typing import Any

from recall_repo.facts.tree import MAX_FILE_BYTES, UnreadableError

MAX_YAML_DEPTH = 50


def from_json(text: str) -> Any:
    try:
        return json.loads(text or "{}")
    except (ValueError, RecursionError) as error:
        raise _malformed("JSON", getattr(error, "lineno", None)) from None


def from_toml(text: str) -> Any:
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        raise _malformed("TOML") from None


def from_ini(text: str) -> dict[str, dict[str, str]]:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        parser.read_string(text)
    except (configparser.Error, AttributeError) as error:  # the latter for an indented line under a bare key
        raise _malformed("INI", getattr(error, "lineno", None)) from None
    return {name: dict(parser[name]) for name in parser.sections()}


def from_xml(text: str) -> Any:
    from xml.etree import ElementTree

    if "<!ENTITY" in text:
        raise UnreadableError("malformed", "it defines XML entities")
    try:
        return ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise _malformed("XML", error.position[0]) from None


def from_yaml(text: str) -> Any:
    """Every scalar is a string, so version 3.10 does not become 3.1, and no tag builds an object."""
    import yaml

    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        _require_modest(yaml.parse(text, loader))
        documents = list(yaml.load_all(text, loader))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise _malformed("YAML", mark and mark.line + 1) from None
    return next(filter(None, reversed(documents)), {})


def table(data: Any, *keys: str) -> Mapping[str, Any]:
    """The mapping under those keys. Empty if it is missing, or something else."""
    found = _under(data, keys)
    return found if isinstance(found, dict) else {}


def string(data: Any, *keys: str) -> str:
    found = _under(data, keys)
    return found.strip() if isinstance(found, str) else ""


def items(data: Any, *keys: str) -> list[Any]:
    """A lone value counts as a list of one."""
    found = _under(data, keys)
    return found if isinstance(found, list) else [found] if found else []


def strings(data: Any, *keys: str) -> list[str]:
    return [each for each in items(data, *keys) if isinstance(each, str)]


def _under(data: Any, keys: tuple[str, ...]) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _require_modest(events: Any) -> None:
    """Measure the document with its aliases expanded, before anything is built from it."""
    import yaml

    size, sizes = 0, dict[str | None, int]()
    opened: list[tuple[str | None, int]] = []
    for event in events:
        if isinstance(event, yaml.AliasEvent):
            size += sizes.get(event.anchor, 0)
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = len(event.value) + 1
            size += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = size - start
        if size > 2 * MAX_FILE_BYTES or len(opened) > MAX_YAML_DEPTH:
            raise UnreadableError("oversized", "its YAML is nested too deeply, or expands too far")


def _malformed(language: str, line: int | None = None) -> UnreadableError:
    return UnreadableError("malformed", f"it is not valid {language}" + (f" (line {line})" if line else ""))
