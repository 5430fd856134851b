"""Python's manifests, lockfiles and tool settings."""

import contextlib
import re
from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

from recall_repo.facts.findings import Authority, Finding, listed
from recall_repo.facts.parsing import from_ini, from_toml, string, strings, table
from recall_repo.facts.purposes import from_tasks
from recall_repo.facts.tree import Source, UnreadableError

LANGUAGE = "Python"

_LOCKFILES = {
    "uv.lock": "uv",
    "poetry.lock": "poetry",
    "pdm.lock": "pdm",
    "Pipfile.lock": "pipenv",
    "Pipfile": "pipenv",
}
_TOOL_COMMANDS = (
    ("pytest", "test", "pytest"),
    ("ruff", "lint", "ruff check"),
    ("flake8", "lint", "flake8"),
    ("black", "format", "black ."),
    ("ruff.format", "format", "ruff format"),
    ("mypy", "typecheck", "mypy"),
    ("pyright", "typecheck", "pyright"),
)
_FRAMEWORKS = ("django", "fastapi", "flask", "starlette", "sqlalchemy", "torch", "tensorflow", "streamlit")

_found = partial(Finding, language=LANGUAGE)


def pyproject(source: Source) -> Iterator[Finding]:
    data = from_toml(source.text())
    project, tool = table(data, "project"), table(data, "tool")
    poetry, manager = table(tool, "poetry"), _manager(source)
    extras, groups = table(project, "optional-dependencies"), table(data, "dependency-groups")
    if project or poetry:
        yield _found("package_manager", manager or "pip", Authority.IMPLIED if manager else Authority.USUAL)
        yield _install(manager, extras)
    yield _found("description", (string(project, "description") or string(poetry, "description")).rstrip("."))
    if version := string(project, "requires-python") or string(poetry, "dependencies", "python"):
        yield _found("runtime", f"Python {version}")
    if backend := string(data, "build-system", "build-backend"):
        yield _found("build_backend", backend.partition(".")[0])
        command = f"{manager} build" if manager in ("uv", "poetry", "pdm") else "python -m build"
        yield _found("build_command", command, Authority.USUAL)
    needed = _names(strings(project, "dependencies")) | set(table(poetry, "dependencies"))
    yield _found("framework", listed([name for name in _FRAMEWORKS if name in needed]))
    yield _found("workspace", listed(strings(tool, "uv", "workspace", "members")))
    for name in ("ruff", "black"):
        if isinstance(length := table(tool, name).get("line-length"), int):
            yield _found("line_length", str(length))
    yield from _tasks(tool, manager)
    wanted = [each for group in (*extras.values(), *groups.values()) for each in strings(group)]
    tools = {*tool, *_names(wanted), *table(poetry, "group", "dev", "dependencies")}
    tools |= {"ruff.format"} if "format" in table(tool, "ruff") else set()
    knows_what_to_check = table(tool, "mypy").keys() & {"files", "packages", "modules"}
    yield from _implied_by(tools, manager, mypy="mypy" if knows_what_to_check else "mypy .")


def setup_cfg(source: Source) -> Iterator[Finding]:
    data = from_ini(source.text())
    yield _found("description", string(data, "metadata", "description").rstrip("."))
    if version := string(data, "options", "python_requires"):
        yield _found("runtime", f"Python {version}")
    yield _found("line_length", string(data, "flake8", "max-line-length"), Authority.IMPLIED)
    yield from _implied_by({name.removeprefix("tool:") for name in data}, _manager(source))


def setup_py(source: Source) -> Iterator[Finding]:
    """Only what it gives as a literal: it is never run."""
    given = dict(
        re.findall(r"""\b(python_requires|description) ?= ?["']([^"'\n{]+)["'] ?[,)]""", source.text())
    )
    if not _manager(source):
        yield _found("package_manager", "pip", Authority.USUAL)
        yield _install("", ())
    yield _found("build_command", "python -m build", Authority.USUAL)
    yield _found("description", given.get("description", "").rstrip("."))
    if "python_requires" in given:
        yield _found("runtime", f"Python {given['python_requires']}")


def lockfile(source: Source) -> Iterator[Finding]:
    if (manager := _LOCKFILES[source.name]) == _manager(source):
        yield _found("package_manager", manager, Authority.TASK)
        yield _install(manager, ())


def requirements(source: Source) -> Iterator[Finding]:
    names, manager = _names(source.text().splitlines()), _manager(source)
    if not manager:
        path = source.path.removeprefix(f"{source.folder}/")
        yield _found("package_manager", "pip", Authority.USUAL)
        yield _found("install_command", f"pip install -r {path}", Authority.IMPLIED)
    yield _found("framework", listed([name for name in _FRAMEWORKS if name in names]), Authority.IMPLIED)
    yield from _implied_by(names, manager)


def tool_file(source: Source) -> Iterator[Finding]:
    manager = _manager(source)
    if source.name == "manage.py":
        for purpose, command in (("test", "test"), ("dev", "runserver"), ("migrate", "migrate")):
            yield _found(f"{purpose}_command", _run(manager, f"python manage.py {command}"), Authority.USUAL)
    yield from _implied_by({source.name.lstrip(".").partition(".")[0]}, manager)


def _manager(source: Source) -> str:
    """Empty for plain pip."""
    if locked := next((name for file, name in _LOCKFILES.items() if source.has(file, or_at_root=True)), ""):
        return locked
    with contextlib.suppress(UnreadableError):
        tool = table(from_toml(source.text("pyproject.toml")), "tool")
        # `tool.pdm` may hold no more than the settings of its build backend.
        uses_pdm = table(tool, "pdm").keys() - {"build", "version"}
        return "uv" if "uv" in tool else "poetry" if "poetry" in tool else "pdm" if uses_pdm else ""
    return ""


def _run(manager: str, command: str) -> str:
    return f"{manager} run {command}" if manager else command


def _install(manager: str, extras: Collection[str]) -> Finding:
    if manager:
        return _found(
            "install_command", "uv sync" if manager == "uv" else f"{manager} install", Authority.IMPLIED
        )
    extra = next((name for name in ("dev", "test", "tests", "testing") if name in extras), None)
    if extra:
        return _found("install_command", f'pip install -e ".[{extra}]"', Authority.IMPLIED)
    return _found("install_command", "pip install -e .", Authority.USUAL)


def _implied_by(tools: Collection[str], manager: str, mypy: str = "mypy .") -> Iterator[Finding]:
    if "pytest" in tools:
        yield _found("test_framework", "pytest")
    for tool, purpose, command in _TOOL_COMMANDS:
        if tool in tools:
            yield _found(
                f"{purpose}_command", _run(manager, mypy if tool == "mypy" else command), Authority.IMPLIED
            )


def _tasks(tool: Any, manager: str) -> Iterator[Finding]:
    runners = {
        _run(manager, "poe {}"): table(tool, "poe", "tasks"),
        _run(manager, "task {}"): table(tool, "taskipy", "tasks"),
        "pdm run {}": table(tool, "pdm", "scripts"),
        "hatch run {}": table(tool, "hatch", "envs", "default", "scripts"),
        "pixi run {}": table(tool, "pixi", "tasks"),
        "tox -e {}": table(tool, "tox", "env"),
    }
    for command, tasks in runners.items():
        bodies = {name: "\n".join(strings(task) or strings(task, "cmd")) for name, task in tasks.items()}
        yield from from_tasks(bodies, command.format, Authority.TASK, LANGUAGE)


def _names(requirements: list[str]) -> set[str]:
    return {found[0].lower() for each in requirements if (found := re.match(r"[\w.-]+", each.strip()))}
