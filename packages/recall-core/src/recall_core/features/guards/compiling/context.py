"""What a model is told beside a rule: where the rule stands, and the names in its repository.

docs/privacy.md describes it. Nothing here depends on the time or on where the repository is kept, so the
same rule in the same repository gives the same question.
"""

from __future__ import annotations

import contextlib
import json
import os
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import yaml

from recall_core.base.git import listed_files
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.base.text import shorten
from recall_core.features.guards.backtesting.script_files import JUST_RECIPE, MAKE_RULE, MALFORMED
from recall_core.features.guards.kinds.content import start_of_file
from recall_core.shell import catalogue

MAX_FOLDERS = 80
MAX_DEPTH = 3
MAX_SCRIPTS = 80
MAX_TOOLS = 40
MAX_HEADINGS = 6
MAX_HEADING_LENGTH = 120
GIT_SECONDS = 20

_NAME = re.compile(r"[\w.@:/+-]{1,60}")
_SCRIPT_FOLDERS = ("bin", "script", "scripts")
_TOOL_JOBS: tuple[catalogue.Job, ...] = (
    *("packages", "test", "lint", "format", "typecheck", "build"),
    *("container", "infrastructure", "database"),
)
# Files that show a tool without naming it.
_SIGNS = {"package-lock.json": "npm", "Gemfile": "bundle", "pom.xml": "mvn", "Dockerfile": "docker"}


def _json_keys(table: str) -> Callable[[str], Iterable[str]]:
    return lambda text: _keys_at(json.loads(text), table)


def _python_tasks(text: str) -> list[str]:
    data = tomllib.loads(text)
    tables = ("project.scripts", "tool.poe.tasks", "tool.pdm.scripts", "tool.hatch.envs.default.scripts")
    return [name for table in tables for name in _keys_at(data, table)]


def _rule_names(rule: re.Pattern[str]) -> Callable[[str], Iterable[str]]:
    return lambda text: [name for found in rule.finditer(text) for name in found[1].split()]


def _taskfile_tasks(text: str) -> list[str]:
    return _keys_at(yaml.load(text, yaml.BaseLoader), "tasks")


#: By a file's name in lower case, what finds the names of its scripts.
_READERS: Mapping[str, Callable[[str], Iterable[str]]] = {
    "package.json": _json_keys("scripts"),
    "composer.json": _json_keys("scripts"),
    "deno.json": _json_keys("tasks"),
    "pyproject.toml": _python_tasks,
    "mise.toml": lambda text: _keys_at(tomllib.loads(text), "tasks"),
    "makefile": _rule_names(MAKE_RULE),
    "justfile": _rule_names(JUST_RECIPE),
    "taskfile.yml": _taskfile_tasks,
    "taskfile.yaml": _taskfile_tasks,
}


def about_rule(rule: Memory) -> dict[str, Any]:
    """Return the rule's text, with its file, headings and scope if it has any."""
    headings = (rule.metadata or {}).get("headings")
    headings = headings[-MAX_HEADINGS:] if isinstance(headings, list | tuple) else []
    until = rule.until and "until a set day"
    told = {
        "rule": rule.text,
        "file": rule.source if rule.is_adopted and not os.path.isabs(rule.source or "") else None,
        "headings": [shorten(str(each), MAX_HEADING_LENGTH) for each in headings],
        "scope": ", ".join(filter(None, (rule.replace(until=None).scope, until))),
    }
    return {name: value for name, value in told.items() if value}


def about_repository(project: Project, rules: Sequence[Memory]) -> dict[str, Any]:
    """Return the names of the folders, scripts and tools, from the files that git tracks.

    Scripts and tools are those of the root and of the rules' own folders. Outside git there are none.
    """
    files = _tracked_files(project)
    own = {each.removeprefix("./").strip("/") for rule in rules for each in (rule.folder or "").split("|")}
    near = [path for path in files if posixpath.dirname(path) in {"", *own}]
    manifests = {path: _text_of(project, path) for path in near if _reader_of(path)}
    scripts = {path: _scripts_in(path, text) for path, text in manifests.items()}
    for folder in _SCRIPT_FOLDERS:
        scripts[f"{folder}/"] = [
            posixpath.basename(path) for path in files if posixpath.dirname(path) == folder
        ]
    told = {
        "folders": _folders(files),
        "scripts": _bounded(scripts),
        "tools": _tools(near, manifests.values()),
    }
    return {name: value for name, value in told.items() if value}


def _tracked_files(project: Project) -> list[str]:
    return sorted(set(listed_files(project.worktree, seconds=GIT_SECONDS))) if project.git_dir else []


def _text_of(project: Project, path: str) -> str:
    """Return a file's text, or "" if a link leads out of the checkout."""
    real = os.path.realpath(os.path.join(project.worktree, path))
    return start_of_file(real) if real.startswith(os.path.join(project.worktree, "")) else ""


def _reader_of(path: str) -> Callable[[str], Iterable[str]] | None:
    return _READERS.get(posixpath.basename(path).lower().removeprefix("."))


def _scripts_in(path: str, text: str) -> list[str]:
    with contextlib.suppress(*MALFORMED):
        if reader := _reader_of(path):
            return list(reader(text))
    return []


def _keys_at(data: Any, table: str) -> list[str]:
    for key in table.split("."):
        data = data.get(key) if isinstance(data, dict) else None
    return list(data) if isinstance(data, dict) else []


def _folders(files: Sequence[str]) -> list[str]:
    """Return the folders nearest the root."""
    parents = {tuple(path.split("/")[:-1][:MAX_DEPTH]) for path in files}
    return _first(("/".join(each[:depth]) for each in parents for depth in range(MAX_DEPTH + 1)), MAX_FOLDERS)


def _bounded(scripts: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """Share the limit among the files, so that one long file leaves room for the others."""
    places = _first((place for place, names in scripts.items() if names), MAX_SCRIPTS)
    kept: dict[str, list[str]] = {}
    for done, place in enumerate(sorted(places, key=lambda each: len(scripts[each]))):
        room = MAX_SCRIPTS - sum(map(len, kept.values()))
        kept[place] = _first(scripts[place], room // (len(places) - done))
    return {place: kept[place] for place in places if kept[place]}


def _first(names: Iterable[str], most: int) -> list[str]:
    """Return at most so many names, sorted. Those with fewer parts go first: `test` before `test:e2e:ci`."""
    usable = set(filter(_NAME.fullmatch, names))
    return sorted(sorted(usable, key=lambda name: (len(re.findall("[/:]", name)), name))[:most])


def _tools(files: Sequence[str], manifests: Iterable[str]) -> list[str]:
    """Return the catalogue's tools that these files are named after, or that the manifests mention."""
    names = [posixpath.basename(path) for path in files]
    found = {_SIGNS[name] for name in names if name in _SIGNS}
    for name in (each.lower().removeprefix(".") for each in names):
        found.add(re.sub(r"(?:rc|file|-lock|-workspace|-config)?(?:\..*)?$", "", name))
    # In a text, a name that is also a word shows nothing.
    found |= {word for text in manifests for word in re.findall(r"[\w-]+", text)} & catalogue.programs()
    return _first(found.intersection(catalogue.tools_for(*_TOOL_JOBS)), MAX_TOOLS)
