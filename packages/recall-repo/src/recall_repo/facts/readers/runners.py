"""Task runners. Their files are programs, and are only ever read."""

import re
from collections.abc import Iterator

from recall_repo.facts.findings import Authority, Finding
from recall_repo.facts.parsing import from_ini, from_yaml, items, string, strings, table
from recall_repo.facts.purposes import from_tasks
from recall_repo.facts.tree import Source, UnreadableError

_MAKE_RULE = re.compile(r"(?m)^(\w[\w ./-]{0,200})::?(?![:=])([^=\n]*(?:#.*)?)$((?:\n+(?:\t|#| {2}).*)*)")
_JUST_RECIPE = re.compile(r"(?m)^@?([\w-]+)((?: [^:\n]*)?):(?!=)(.*)((?:\n+[ \t].*)*)")
_NOX_SESSION = re.compile(r"(?m)^@(?:nox\.)?session\b([\s\S]{0,400}?)^def (\w+)")


def make(source: Source) -> Iterator[Finding]:
    tasks = {
        name: _recipe(recipe)
        for names, _, recipe in _MAKE_RULE.findall(_without_conflicts(source.text()))
        for name in names.split()
    }
    yield from from_tasks(tasks, "make {}".format, Authority.TASK)


def just(source: Source) -> Iterator[Finding]:
    tasks = {
        name: _recipe(recipe)
        for name, parameters, _, recipe in _JUST_RECIPE.findall(_without_conflicts(source.text()))
        if all(
            "=" in each or each.startswith("*") for each in re.sub(r"""(["']).*?\1""", "", parameters).split()
        )
    }
    yield from from_tasks(tasks, "just {}".format, Authority.TASK)


def taskfile(source: Source) -> Iterator[Finding]:
    tasks = {}
    for name, task in table(from_yaml(source.text()), "tasks").items():
        steps = items(task, "cmds") or items(task, "cmd") or strings(task)
        tasks[name] = "\n".join(string(step) or string(step, "cmd") for step in steps)
    yield from from_tasks(tasks, "task {}".format, Authority.TASK)


def tox(source: Source) -> Iterator[Finding]:
    data = from_ini(source.text())
    tasks = {
        name.removeprefix("testenv:"): _tox_commands(section)
        for name, section in data.items()
        if name.startswith("testenv:")
    }
    yield from from_tasks(tasks, "tox -e {}".format, Authority.ENVIRONMENT, "Python")
    if body := _tox_commands(table(data, "testenv")):
        yield Finding("test_command", "tox", Authority.ENVIRONMENT, "Python", body)
    if "pytest" in body or "pytest" in data:
        yield Finding("test_framework", "pytest", language="Python")
    if "flake8" in data:
        yield Finding("lint_command", "flake8", Authority.IMPLIED, "Python")


def nox(source: Source) -> Iterator[Finding]:
    names = [
        given[1] if (given := re.search(r"""\bname ?= ?["']([\w-]+)""", options)) else function
        for options, function in _NOX_SESSION.findall(source.text())
    ]
    yield from from_tasks(dict.fromkeys(names, ""), "nox -s {}".format, Authority.ENVIRONMENT, "Python")


def script(source: Source) -> Iterator[Finding]:
    """Such as `scripts/test`. It may be a helper of some other command, so it ranks low."""
    path = source.path.removeprefix(f"{source.folder}/")
    yield from from_tasks({source.name.removesuffix(".sh"): ""}, lambda _: f"./{path}", Authority.GUIDE)


def _recipe(text: str) -> str:
    lines = (line.strip().lstrip("@-+") for line in text.splitlines())
    return "\n".join(line for line in lines if line and not re.match(r"#|echo [^|;&>]*$", line))


def _tox_commands(section: object) -> str:
    commands = re.sub(r"\{posargs:?([^{}]*)\}", r"\1", string(section, "commands"))
    # A line for only some environments keeps tox's own notation, and so is not quoted as a command.
    return re.sub(r"(?m)^([\w,!-]+): ", r"{\1}: ", commands)


def _without_conflicts(text: str) -> str:
    if re.search(r"(?m)^<{7} ", text):
        raise UnreadableError("malformed", "it has a merge conflict")
    return text
