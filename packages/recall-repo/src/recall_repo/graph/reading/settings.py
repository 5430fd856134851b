"""The few entries of tsconfig.json, package.json and go.mod that say where imports lead."""

import json
import re
from typing import Any

from recall_repo.graph.outline import Outline, Reference
from recall_repo.graph.reading.reader import keepable

# A string is matched first, so that what looks like a comment inside one is kept.
_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_LAST_COMMA = re.compile(r",(?=\s*+[}\]])")


def read_settings(path: str, text: str) -> Outline:
    entries: dict[str, list[Reference]]
    if path.endswith("go.mod"):
        entries = {"name": [_strings(re.findall(r'(?m)^module[ \t]+"?([^\s"]+)', text))]}
    elif path.endswith("package.json"):
        package = _parsed(text)
        entries = {
            "name": [_strings(package.get("name"))],
            "main": [_strings([package.get(key) for key in ("source", "module", "main")])],
            "paths": _aliases(package.get("imports")),
        }
    else:
        config = _parsed(text)
        options, listed = _table(config.get("compilerOptions")), config.get("references")
        referenced = [_table(each).get("path") for each in listed] if isinstance(listed, list) else []
        entries = {
            "extends": [_strings(config.get("extends")) + _strings(referenced)],
            "base": [_strings(options.get("baseUrl"))],
            "paths": _aliases(options.get("paths")),
        }
    return Outline(names={key: values for key, values in entries.items() if any(values)})


def _parsed(text: str) -> dict[str, Any]:
    try:
        return _table(json.loads(_LAST_COMMA.sub("", _COMMENT.sub(lambda match: match[1] or "", text))))
    except (ValueError, RecursionError):
        return {}


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _strings(value: object) -> Reference:
    values = value if isinstance(value, list) else [value]
    return tuple(each for each in values if isinstance(each, str) and keepable(each))


def _aliases(table: object) -> list[Reference]:
    return [(pattern, *_strings(places)) for pattern, places in _table(table).items() if keepable(pattern)]
