"""What a command line is for, as far as its words tell."""

from __future__ import annotations

from recall_core.base.text import vocabulary
from recall_core.shell.command import Command
from recall_core.shell.launchers import every_command
from recall_core.shell.quick_split import skim

MAX_GOAL_WORDS = 16

# Programs that can do each other's job. The first names the family.
_FAMILIES = """
    npm pnpm yarn bun node deno tsx ts-node, pip pipx uv poetry pipenv pdm conda mamba micromamba,
    python py pypy, make gmake just task ninja rake, gradle gradlew, mvn mvnw, cargo cross, terraform tofu,
    docker podman nerdctl docker-compose podman-compose, cc gcc g++ c++ clang clang++, sh bash zsh dash,
    apt apt-get apk dnf yum microdnf brew, curl wget, sed gsed, tar gtar bsdtar, dart flutter, bazel bazelisk,
    pdflatex xelatex lualatex latexmk tectonic, mysql mariadb, mongo mongosh, dotnet msbuild, cabal stack
"""
_FAMILY_OF = {name: row.split()[0] for row in _FAMILIES.split(",") for name in row.split()}
_HOUSEKEEPING = vocabulary(": export unset set source . exit wait tee for done fi }")
_TEST_RUNNERS = vocabulary("""
    pytest py.test unittest tox nox jest vitest mocha ava karma cypress rspec cucumber behave phpunit pest
    ctest bats nextest gotestsum ginkgo busted prove
""")
_CHECKERS = vocabulary("""
    lint check typecheck type-check clippy vet analyze analyse fmt format tsc mypy pyright ruff flake8 pylint
    black eslint prettier biome stylelint rubocop phpstan psalm phpcs golangci-lint staticcheck shellcheck
    hadolint swiftlint ktlint yamllint markdownlint tflint credo sqlfluff pre-commit
""")
_TEST_TASKS = vocabulary("test tests spec e2e nextest")
_NOT_TASK_RUNNERS = vocabulary("git gh mkdir rm cp mv touch chmod tar psql mysql createdb kubectl aws docker")


def family(program: str) -> str:
    name = program.rstrip("0123456789.").removesuffix("-") or program
    return _FAMILY_OF.get(name, name)


def only_looks(command: Command) -> bool:
    if command.program in ("sed", "yq") and any(word.startswith(("-i", "--in-")) for word in command.words):
        return False
    return not command.words or command.only_inspects or command.program in _HOUSEKEEPING


def working_commands(line: str) -> list[Command]:
    """Those that do more than look, each followed by those that it launches."""
    commands = every_command(line, ".", skim)
    working: list[Command] = []
    for command, following in zip(commands, (*commands[1:], None), strict=False):
        launches_a_look = following is not None and following.launched_by and only_looks(following)
        if not only_looks(command) and not (launches_a_look and command.program in ("sudo", "xargs")):
            working.append(command)
    return working


def is_check(command: Command) -> bool:
    return any(name.partition(":")[0] in _CHECKERS for name in (command.program, *command.operands[:2]))


def runs_tests(command: Command) -> bool:
    if command.program in _CHECKERS:
        return False
    if command.program in _NOT_TASK_RUNNERS or {"install", "add"} & set(command.operands[:2]):
        return False
    tasks = [word for word, may_be_value in command.positions() if not may_be_value][:2]
    names = (command.program.partition(".")[0], *tasks, *command.operands[-1:])
    parts = {part for name in names for part in name.replace("-", ":").replace("_", ":").split(":")}
    return command.program in _TEST_RUNNERS or "--test" in command.words or bool(parts & _TEST_TASKS)


def is_test_run(command: str) -> bool:
    return any(runs_tests(each) and not each.asks_for_help for each in working_commands(command))


def goal_words(command: str) -> frozenset[str]:
    """A failed command and its fix share at least one of these. A command that only looks has none."""
    words: list[str] = []
    for each in reversed(working_commands(command)):
        # An operand may be the real program, behind a launcher that is not known.
        operands = [word for word in each.operands if "=" not in word][:4]
        words += (family(word.rpartition("/")[2])[:40] for word in (each.program, *operands))
    return frozenset([word for word in dict.fromkeys(words) if word.strip(".")][:MAX_GOAL_WORDS])
