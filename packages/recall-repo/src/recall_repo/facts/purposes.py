"""What a task is for, by its name, and what a command line is for, by its program."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from recall_repo.facts.examples import is_example
from recall_repo.facts.findings import Authority, Finding

MAX_COMMAND_LENGTH = 120

#: The likeliest name comes first.
_TASK_NAMES = {
    "test": "test tests test-unit unit unittest unit-test unit-tests pytest spec test-all",
    "install": "install-dev dev-install bootstrap setup deps install-deps sync install",
    "lint": "lint linter linting lint-check check-lint eslint ruff flake8 clippy style pre-commit lint-all",
    "build": "build compile build-all bundle dist",
    "typecheck": "typecheck type-check check-types typing types mypy pyright tsc test-types test-typescript",
    "format": "format fmt prettier reformat black",
    "dev": "dev start-dev develop serve start run server",
    "check": "check verify validate ci",
    "docs": "docs doc docs-build build-docs",
    "migrate": "migrate db-migrate",
    "generate": "generate codegen gen",
    "e2e": "test-e2e e2e",
}
_PURPOSES = {name: purpose for purpose, names in _TASK_NAMES.items() for name in names.split()}

_TOOLS = {
    "install": r"(?:npm|pnpm|yarn|bun) (?:ci|install|i)(?: --?(?!g)[\w-]+)*$|uv sync\b|bundle install"
    r"|(?:poetry|pdm|pipenv|composer) install|(?:uv )?pip3? install (?:\S+ )*(?:-e|--editable|-r) "
    r"|go mod download",
    "test": r"pytest|unittest|tox$|nox$|jest|vitest|mocha|(?:cargo|go|dotnet|swift|mix|deno|hatch) test"
    r"|cargo nextest run|rspec|phpunit|ctest|manage\.py test|rails test|(?:mvnw?|gradlew?) (?:-\S+ )*test",
    "format": r"ruff format|black|prettier|cargo fmt|gofmt|go fmt|biome format",
    "lint": r"ruff check|flake8|pylint|eslint|biome (?:check|lint)|cargo clippy|golangci-lint run|go vet"
    r"|rubocop|pre-commit run",
    "typecheck": r"mypy|pyright|ty check|tsc --noEmit|phpstan",
    "build": r"(?:cargo|go|dotnet|swift|uv|poetry|hatch|pdm|maturin) build|build$|cmake --build"
    r"|mvnw? (?:-\S+ )*(?:package|verify)|gradlew? (?:build|assemble)",
    "docs": r"mkdocs build|sphinx-build",
    "dev": r"manage\.py runserver|uvicorn|flask run|rails s(?:erver)?",
}
_LAUNCHERS = re.compile(
    r"(?:\w+=\S* |(?:uv|poetry|pdm|pipenv|hatch) run (?:--\S+ )*|uvx |npx |bunx |(?:pnpm|bundle) exec "
    r"|(?:python[\d.]*|coverage run) (?:-\w*m )?|(?:\./|\.?venv/|vendor/)?(?:bin/)|\./)*"
)
_TASK_CALL = re.compile(
    r"(?:(?:npm|pnpm|yarn|bun|composer|mise)(?: run)?|make|just|task|rake|deno task|tox(?: run)? -e|nox -s"
    r"|scripts?/) ?([\w:-]+)(?:\.sh)?$"
)
# A placeholder, a variable, one test of many, a piece of a longer script, or a build for another platform.
_NOT_GENERAL = re.compile(
    r"[$<>{}|;`\\]|\.\.\.|::|&&|path/to|test_\w+\.py|\.(?:test|spec)\.|--(?:version|help)| -k "
    r"|\bGO(?:OS|ARCH)=|--target[ =]\w+-\w+-"
)
_LANGUAGES = {
    "JavaScript": "npm pnpm yarn bun npx bunx jest vitest mocha eslint prettier tsc biome deno",
    "Python": "uv uvx pip pip3 python python3 poetry pdm pipenv hatch pytest tox nox ruff mypy pyright black",
    "Rust": "cargo",
    "Go": "go gofmt golangci-lint",
    "Ruby": "bundle rake rspec rubocop rails",
    "PHP": "composer phpunit phpstan",
    "Java": "mvn mvnw gradle gradlew",
    ".NET": "dotnet",
    "Elixir": "mix",
    "Swift": "swift",
}


def from_tasks(
    tasks: Mapping[str, str], command_for: Callable[[str], str], authority: Authority, language: str = ""
) -> Iterator[Finding]:
    """Tasks are given by name, with what each runs."""
    known = [name for name in tasks if _plain(name) in _PURPOSES]
    for name in sorted(known, key=lambda name: list(_PURPOSES).index(_plain(name))):
        purpose, body = _PURPOSES[_plain(name)], tasks[name]
        if purpose == "typecheck" and _only_runs_tests(body):  # of how the product fares under a checker
            continue
        # `make install` more often installs the product than what it needs.
        if name != "install" or re.search(r"\b(?:pip3?|uv|poetry|pdm|npm|pnpm|yarn|bundle|composer) ", body):
            yield Finding(f"{purpose}_command", command_for(name), authority, language, body)


def from_commands(
    lines: Iterable[str], authority: Authority, exists: Callable[[str], bool] | None = None
) -> Iterator[Finding]:
    """Yield a finding for each line that is a general command with a known purpose.

    `exists` tells whether a path is there. It is given for a document, whose lines may be examples.
    """
    for line in lines:
        command = " ".join(line.partition(" #")[0].split()).removeprefix("$ ")
        is_general = len(command) <= MAX_COMMAND_LENGTH and not _NOT_GENERAL.search(command)
        if is_general and (purpose := _purpose_of(command)):
            if exists and is_example(purpose, _arguments_of(command, purpose), exists):
                continue
            program = next((word for word in command.split() if "=" not in word), "").rpartition("/")[2]
            language = next((name for name, tools in _LANGUAGES.items() if program in tools.split()), "")
            yield Finding(f"{purpose}_command", command, authority, language)


def _arguments_of(command: str, purpose: str) -> list[str]:
    """Return the words after those that name the tool or the task."""
    bare = _LAUNCHERS.sub("", command, count=1)
    tool = re.match(_TOOLS.get(purpose, "$"), bare)
    return re.findall(r"\"[^\"]*\"|'[^']*'|\S+", bare[tool.end() :]) if tool else []


def _only_runs_tests(body: str) -> bool:
    return {_purpose_of(line.strip()) for line in body.strip().splitlines()} == {
        "test"
    } and "type" not in body


def _purpose_of(command: str) -> str | None:
    bare = _LAUNCHERS.sub("", command, count=1)
    for purpose, pattern in _TOOLS.items():
        if re.match(rf"(?:{pattern})(?:(?<= )|(?![\w.:/-]))", bare) and command != "build":
            is_check = purpose == "format" and re.search(r"--(?:check|diff)| -l\b", bare)
            return None if is_check else purpose
    task = _TASK_CALL.match(bare)
    return _PURPOSES.get(_plain(task[1])) if task and command != "make install" else None


def _plain(name: str) -> str:
    return name.lower().replace(":", "-").replace("_", "-")
