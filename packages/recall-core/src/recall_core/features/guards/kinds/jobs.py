"""The calls that do a job which a rule names in words, such as "the tests".

They are wide on purpose: to overlook a check that was made would stop an agent that has kept the rule.
"""

from __future__ import annotations

from recall_core.base.guard import Guard
from recall_core.shell.catalogue import Job, tools_for

#: Programs that run a project's scripts by name.
SCRIPT_RUNNERS = ("npm", "pnpm", "yarn", "bun")
_TASK_RUNNERS = (
    "|".join(SCRIPT_RUNNERS),
    "make|just|task|rake|mise|poe|invoke|hatch|pdm|pixi|tox|nox|turbo|nx|lerna|composer|deno",
    "gradle|gradlew|mvn|mvnw|sbt|bazel",
)
# Programs with subcommands of their own for these jobs.
_TOOLCHAINS = (
    "cargo|go|dotnet|swift|xcodebuild|flutter|dart|mix|zig|stack|cabal|lein|rebar3|forge|meson|ninja|cmake",
    "rails|manage.py|django-admin|artisan|ng|next|vite|astro|hugo|docker|terraform|tofu|helm|buf|dbt|pio",
)
_INSTALLING = ("add|i|remove|uninstall|get|view|info|why",)
# Tasks that usually include the other checks.
_OVERALL = "check|checks|check:*|check-all|verify|validate|all|qa|precommit|pre-commit|preflight"

_NAMES: dict[Job, str] = {
    "test": "test*|*:test*|*-test|*-tests|*Test|nextest|spec|e2e|coverage|cov",
    "lint": "*lint*|*Lint*|clippy|vet|analyze|credo|detekt|*Check",
    "typecheck": "type*|*types|*typecheck*|*type-check*|tsc|mypy|pyright|analyze|dialyzer",
    "format": "*format*|*fmt*|*Format|prettier*|spotless*|fix",
    "build": "build*|*:build*|--build|compile*|assemble*|package|dist",
}
_TITLES: dict[Job, str] = {
    "test": "the tests",
    "lint": "the linter",
    "typecheck": "the type checker",
    "format": "the formatter",
    "build": "the build",
}


def _programs(*names: str, unless: tuple[str, ...] = ()) -> Guard:
    return Guard(kind="command", programs=names, unless=unless)


def _tasks(programs: tuple[str, ...], *names: str) -> Guard:
    # `npm install eslint` lints nothing, but `mvn install` is a task.
    unless = _INSTALLING if "install" in names[0].split("|") else (*_INSTALLING, "install")
    return Guard(kind="command", programs=programs, arguments=("|".join(names),), unless=unless)


def script_for(job: Job) -> Guard:
    """Return the calls of a project's own script for the job, such as `npm run lint`."""
    return _tasks(_TASK_RUNNERS, _NAMES[job])


# What else does each job. `test` alone is the shell's own, unlike `script/test`.
_OTHER_WAYS: dict[Job, tuple[Guard, ...]] = {
    "test": (
        _programs(*tools_for("test"), "*test*", unless=("test",)),
        _tasks(("mvn|mvnw|gradle|gradlew",), "package|install|build"),
        _tasks(("npm|node",), "t|--test"),
    ),
    "lint": (_programs(*tools_for("lint"), "*lint*", "prek"),),
    "typecheck": (
        _programs(*tools_for("typecheck"), "*tsc|tsgo|ty|*-check|typecheck*|pre-commit"),
        _tasks((*_TASK_RUNNERS, *_TOOLCHAINS), "build|check|clippy|vet"),
    ),
    "format": (_programs(*tools_for("format"), "*format*|*fmt*|rubocop|pre-commit|prek"),),
    "build": (
        _programs("make|ninja|msbuild|xcodebuild|mvn|mvnw|tsc|webpack|esbuild|tsup|rollup|hugo|*build*"),
        _tasks(("uv|poetry",), "build"),
    ),
}


def calls_for(job: Job) -> tuple[Guard, ...]:
    """Return the calls of which any one does the job."""
    return (
        *_OTHER_WAYS[job],
        _tasks((*_TASK_RUNNERS, *_TOOLCHAINS), _NAMES[job]),
        _tasks(_TASK_RUNNERS, _OVERALL),
        _programs("check|check.sh|ci|ci.sh|verify.sh"),
    )


def job_of(program: str) -> Job | None:
    """Return the job of a program that does only one kind of check."""
    jobs = [job for job in _NAMES if job != "build" and program in tools_for(job)]
    return jobs[0] if jobs else None


def title_of(calls: tuple[Guard, ...]) -> str | None:
    """Return "the tests" or the like, if these start with the calls for a job."""
    return next((title for job, title in _TITLES.items() if calls[:1] == _OTHER_WAYS[job][:1]), None)


def is_script(call: Guard) -> bool:
    """True if the call is one that `script_for` gives."""
    return call.programs == _TASK_RUNNERS
