"""Reading the everyday shell scripts out of CI files, task runners' files and scripts. None is run."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import yaml

from recall_core.base.text import vocabulary

#: A task or a script is everyday work if its name has one of these words, and none of the next.
_EVERYDAY = vocabulary("""
    all bootstrap build check checks ci compile coverage dev fmt format install lint precommit setup start
    test tests typecheck types verify
""")
_DELIVERY = re.compile(r"(?i)releas|publish|deploy|(?<![a-z])(?:prod|production|nightly|cd)(?![a-z])")
_ON_EVERY_CHANGE = {"push", "pull_request", "pull_request_target", "merge_group"}
#: A condition of this sort keeps a job or a step for some branches, tags or events.
_ONLY_SOMETIMES = re.compile(
    r"github\.ref\w*\s*==|startsWith\(\s*github\.ref|event_name\s*(?:!=\s*.pull|==\s*.(?!pull))|failure\("
)
MAKE_RULE = re.compile(r"(?m)^(\w[\w ./-]{0,200})::?(?![:=])[^=\n]*(?:#.*)?$((?:\n++(?:\t|#).*)*+)")
JUST_RECIPE = re.compile(r"(?m)^@?([\w-]++)(?: [^:\n]*+)?:(?!=).*((?:\n++[ \t].*)*+)")
_SHEBANG = re.compile(r"#!.*\b(?:ba|da|z)?sh\b")


class Script(NamedTuple):
    text: str
    #: The line of its file on which it starts.
    line: int
    #: Where it runs, from the repository's root.
    folder: str
    #: What one types to run it, as in `test` for `make test`. Empty for a step of CI.
    name: str = ""


Reader = Callable[[str, str], Iterator[Script]]
#: What a reader may raise.
MALFORMED = (yaml.YAMLError, ValueError, RecursionError)


def reader_for(path: str) -> Reader | None:
    """Return the function that reads a file of this name, given its path and text."""
    folder, name = posixpath.split(path)
    stem, ending = posixpath.splitext(name)
    if folder == ".github/workflows" and ending in (".yml", ".yaml"):
        return None if _DELIVERY.search(name) else _workflow
    if path == ".gitlab-ci.yml":
        return _gitlab
    if name == "package.json":
        return _package
    if name in ("Makefile", "makefile", "GNUmakefile"):
        return _makefile
    if name.lower().lstrip(".") == "justfile":
        return _justfile
    is_script = ending in (".sh", ".bash") or (not ending and folder in ("script", "scripts", "bin"))
    return _shell_script if is_script and _is_everyday(stem) else None


def _workflow(path: str, text: str) -> Iterator[Script]:
    root = yaml.compose(text, yaml.BaseLoader)
    workflow = _fields(root)
    events = _fields(workflow.get("on")) or {each.value: each for each in _scalars(workflow.get("on"))}
    push = _fields(events.get("push"))
    if "tags" in push and "branches" not in push:
        del events["push"]
    if _ON_EVERY_CHANGE.isdisjoint(events) or _DELIVERY.search(_text(root, "name")):
        return
    for name, job in _fields(workflow.get("jobs")).items():
        if _DELIVERY.search(name) or "environment" in _fields(job) or _is_occasional(job):
            continue
        default = ("defaults", "run", "working-directory")
        for step in _items(_fields(job).get("steps")):
            folder = _text(step, "working-directory") or _text(job, *default) or _text(root, *default)
            is_shell = not _text(step, "shell").startswith(("python", "node"))
            for run in _scalars(_fields(step).get("run")) if is_shell and not _is_occasional(step) else ():
                yield _step(run, folder)


def _is_occasional(node: yaml.Node) -> bool:
    return bool(_DELIVERY.search(_text(node, "name")) or _ONLY_SOMETIMES.search(_text(node, "if")))


def _gitlab(path: str, text: str) -> Iterator[Script]:
    root = yaml.compose(text, yaml.BaseLoader)
    for name, node in {"": root, **_fields(root)}.items():
        job = _fields(node)
        conditions = " ".join(
            text[job[key].start_mark.index : job[key].end_mark.index]
            for key in ("only", "rules")
            if key in job
        )
        is_occasional = (conditions and "merge_request" not in conditions) or _text(node, "when") == "manual"
        if is_occasional or "environment" in job or _DELIVERY.search(f"{name} {_text(node, 'stage')}"):
            continue
        for key in ("before_script", "script", "after_script"):
            yield from (_step(each, "") for each in _scalars(job.get(key)))


def _step(node: yaml.Node, folder: str) -> Script:
    is_block = getattr(node, "style", None) in ("|", ">")
    return Script(
        re.sub(r"\$\{\{[^{}\n]*\}\}", "$VALUE", node.value), node.start_mark.line + 1 + is_block, folder
    )


def _package(path: str, text: str) -> Iterator[Script]:
    data = json.loads(text)
    scripts = data.get("scripts") if isinstance(data, dict) else None
    for name, script in scripts.items() if isinstance(scripts, dict) else ():
        if isinstance(script, str) and _is_everyday(name):
            position = text.find(json.dumps(name), max(text.find('"scripts"'), 0))
            yield Script(script, text.count("\n", 0, max(position, 0)) + 1, posixpath.dirname(path), name)


def _makefile(path: str, text: str) -> Iterator[Script]:
    for script in _recipes(MAKE_RULE, path, text):
        shell = re.sub(r"(?<!\$)\$\((\w+)\)", r"${\1}", script.text.replace("$(MAKE)", "make"))
        yield script._replace(text=shell.replace("$$", "$"))


def _justfile(path: str, text: str) -> Iterator[Script]:
    for script in _recipes(JUST_RECIPE, path, text):
        if "#!" not in script.text or _SHEBANG.search(script.text):
            yield script._replace(text=re.sub(r"\{\{[^{}\n]*\}\}", "$VALUE", script.text))


def _recipes(rule: re.Pattern[str], path: str, text: str) -> Iterator[Script]:
    for found in rule.finditer(text):
        if _is_everyday(found[1]):
            recipe = re.sub(r"(?m)^[ \t]++(?:[@+]|-(?=[\w@]{3}))*", " ", found[2])
            yield Script(recipe, text.count("\n", 0, found.start(2)) + 1, posixpath.dirname(path), found[1])


def _shell_script(path: str, text: str) -> Iterator[Script]:
    if path.endswith("sh") or _SHEBANG.match(text):
        yield Script(text, 1, "", posixpath.basename(path))


def _is_everyday(name: str) -> bool:
    return not (_EVERYDAY.isdisjoint(re.findall(r"[a-z]+", name.lower())) or _DELIVERY.search(name))


def _fields(node: yaml.Node | None) -> dict[str, yaml.Node]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return {key.value: value for key, value in pairs if isinstance(key, yaml.ScalarNode)}


def _items(node: yaml.Node | None) -> list[yaml.Node]:
    return list(node.value) if isinstance(node, yaml.SequenceNode) else [node] if node else []


def _scalars(node: yaml.Node | None) -> list[yaml.Node]:
    return [each for each in _items(node) if isinstance(each, yaml.ScalarNode)]


def _text(node: yaml.Node | None, *keys: str) -> str:
    for key in keys:
        node = _fields(node).get(key)
    return node.value if isinstance(node, yaml.ScalarNode) else ""
