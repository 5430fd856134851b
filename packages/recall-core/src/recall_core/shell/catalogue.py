"""The developer tools that Recall knows by name: what each is for, its rivals, and which launch others.

Every feature takes its program names from here, so that they all agree. Hooks load this module for every tool
call, so it holds plain strings and compiles no patterns.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Literal

from recall_core.base.records import Record
from recall_core.base.text import vocabulary

Job = Literal[
    "packages", "test", "lint", "format", "typecheck", "build", "toolchain", "launch", "run", "framework",
    "version control", "container", "infrastructure", "cloud", "database", "data", "search", "system",
]  # fmt: skip

# Two marks say how to read a name in a sentence. On a command line, every name is a program.
#   name?   is also a word, a language or a product, so it is a program only if the sentence shows that it is.
#   name~   is never read as a program: it is a library, a product, or too common a word.

# Tools of which a project uses only one: their job, the words that people use for it, and the tools.
# A slash joins two names of one tool.
_RIVALS: tuple[tuple[Job, str, str], ...] = (
    ("packages", "package manager dependency install node javascript", "npm pnpm yarn bun"),
    (
        "packages",
        "package manager dependency install python virtualenv environment",
        "pip poetry uv pipenv conda pdm hatch? rye",
    ),
    ("test", "test runner javascript typescript", "jest vitest mocha jasmine~ ava~ node:test~"),
    ("test", "test runner python", "pytest unittest~ nose~"),
    ("test", "test e2e browser", "playwright? cypress? selenium~ puppeteer~ webdriverio~"),
    ("test", "test ruby", "rspec minitest~"),
    ("test", "test php", "phpunit pest~"),
    ("lint", "lint javascript typescript", "eslint biome oxlint tslint"),
    ("lint", "lint python", "ruff flake8 pylint"),
    ("format", "format javascript typescript", "prettier biome dprint oxfmt"),
    ("format", "format python", "ruff black? yapf autopep8"),
    ("typecheck", "typecheck python", "mypy pyright pyre~ basedpyright pyrefly"),
    ("build", "bundle bundler build", "webpack vite rollup~ esbuild parcel~ turbopack~ rspack tsup"),
    ("build", "build java", "maven~ gradle bazel sbt"),
    ("build", "build", "cmake meson autotools~"),
    ("build", "build compiler", "gcc clang msvc~"),
    ("build", "monorepo build", "turborepo~/turbo nx lerna"),
    ("toolchain", "node version manager", "nvm fnm volta~ asdf mise"),
    ("run", "server python", "gunicorn uwsgi"),
    ("infrastructure", "infrastructure infra", "terraform pulumi cloudformation~ cdk opentofu~ bicep~"),
    ("infrastructure", "kubernetes manifest deploy", "helm kustomize"),
    ("infrastructure", "provisioning config", "ansible puppet~ chef~"),
    ("database", "migration", "flyway liquibase alembic"),
    ("search", "search grep", "ripgrep~/rg grep"),
)

# The tools that have no rivals, by job.
_OTHERS: dict[Job, str] = {
    "packages": "pip3 cargo go? gem? bundle? composer dotnet flutter dart? expo?",
    "test": "py.test~ tox nox ctest karma~ cucumber~ behave~ bats~ nextest~ gotestsum ginkgo~ busted~ prove~",
    "lint": """clippy rubocop golangci-lint staticcheck shellcheck hadolint stylelint swiftlint ktlint detekt
        phpcs psalm~ credo sqlfluff yamllint markdownlint tflint pre-commit""",
    "format": "isort gofmt rustfmt clang-format swiftformat php-cs-fixer pint?",
    "typecheck": "tsc phpstan",
    "build": """make? just? rake? ninja? gradlew mvn mvnw msbuild rustc g++ nvcc zig xcodebuild xcodegen mix?
        stack? cabal lein rebar3 protoc buf? mockgen swag pybabel hugo? pio west? idf.py forge? fastlane eas
        goreleaser semantic-release twine""",
    "toolchain": """pyenv virtualenv mamba micromamba pipx easy_install rustup rbenv rvm corepack ncu fvm
        xcode-select pod? carthage nuget conan vcpkg opam nix? nix-env nix-shell apt apt-get yum dnf apk
        pacman brew""",
    "launch": "npx bunx uvx xcrun sail? env? sudo su srun torchrun",
    "run": """node? deno ts-node tsx nodemon pm2 python? python3 uvicorn celery ruby? php? java? perl? swift?
        rscript iex bash?""",
    "framework": "next? ng django-admin manage.py rails? artisan drush wp",
    "version control": "git gh glab svn hg",
    "container": "docker docker-compose podman",
    "infrastructure": """kubectl oc kubectx kubeadm minikube k3d kops eksctl helmfile skaffold argocd istioctl
        tofu terragrunt ansible-playbook ansible-vault vagrant packer? nomad vault? sops""",
    "cloud": """aws sam? serverless? gcloud gsutil az doctl fly? flyctl vercel netlify heroku wrangler
        firebase supabase stripe? sentry-cli ngrok""",
    "database": """psql pg_dump pg_restore dropdb mysql? mysqldump mongosh redis-cli sqlite3 bq prisma
        drizzle-kit knex sequelize typeorm sqlx diesel goose""",
    "data": "dbt dvc jupyter mlflow wandb airflow? spark-submit sbatch scancel",
    "search": "fd find?",
    "system": """rm rmdir mv cp touch? chmod chown cat? less? head? tail? echo? sed awk jq vim nano? kill?
        pkill killall top? sleep? printenv ssh scp rsync curl wget systemctl launchctl crontab iptables mkfs
        dd? reboot? shutdown? adb esptool esptool.py openocd cast?""",
}

# Programs that can run each other's work. The first names the family, and brings in its rivals if it is a
# package manager.
_FAMILIES = """
    npm node deno tsx ts-node, pip pipx mamba micromamba, python py pypy, make gmake just task ninja rake,
    gradle gradlew, mvn mvnw, cargo cross, terraform tofu, cc gcc g++ c++ clang clang++, sh bash zsh dash,
    docker podman nerdctl docker-compose podman-compose, apt apt-get apk dnf yum microdnf brew, curl wget,
    sed gsed, tar gtar bsdtar, dart flutter, bazel bazelisk, pdflatex xelatex lualatex latexmk tectonic,
    mysql mariadb, mongo mongosh, dotnet msbuild, cabal stack
"""

# One program under two names.
_ALIASES = (("pip", "pip3"), ("gradle", "gradlew"), ("mvn", "mvnw"), ("fly", "flyctl"))

# The words that launch another command; how many operands come before that command; the options with a value.
_LAUNCHERS = """
    sudo, doas: 0 -u -g -h -p -C -D --user
    env: 0 -u -C --unset --chdir
    time, nohup, exec, command, builtin, setsid, caffeinate, stdbuf, corepack, xcrun, fvm, sail: 0 --sdk
    nice, ionice, watch, srun: 0 -n -c -p
    timeout, gtimeout: 1 -s -k --signal
    wsl: 0 -d --distribution -u --user --cd --shell-type
    winpty, unbuffer, chronic: 0
    xvfb-run: 0 -n -s -e -f --server-args
    flock: 1 -w -E --timeout
    xargs: 0 -I -n -P -L -d -a -s -E
    npx, pnpx, bunx, npm exec, bun x: 0 -p --package -w --workspace --prefix
    pnpm exec, pnpm dlx, yarn exec, yarn dlx: 0 -F --filter -C --dir -p --package --cwd
    uv run: 0 -p --python --with --group --extra --package --project --directory --env-file
    uvx, uv tool run: 0 -p --python --with --from
    poetry run, pipenv run, pdm run, hatch run, pipx run, rye run, pixi run: 0 -C --directory -e
    conda run, mamba run, micromamba run: 0 -n --name -p --prefix
    bundle exec, composer exec, rbenv exec, asdf exec, ddev exec, dotenv, op run, doppler run: 0 -e -f
    mise exec, mise x, cross-env: 0
    nvm exec, direnv exec: 1
    heroku run: 0 -a --app -r --remote
    docker exec, docker compose exec, docker-compose exec: 1 -e -u -w -f --env --user --workdir
    docker compose run, docker-compose run: 1 -e -u -w -f -v -p --env --user --workdir
    kubectl exec: 1 -n --namespace -c --context
"""

SHELLS = vocabulary("sh bash zsh dash ksh fish")
#: These run the script or module that follows them.
INTERPRETERS = vocabulary("python php node ruby")

#: Programs that only look or print.
INSPECTORS = vocabulary("""
    ls ll tree pwd cd pushd popd cat bat head tail less more wc du df stat file echo printf true false test [
    grep egrep fgrep rg ag ack fd find which whereis type whoami date uname man jq yq sort uniq cut tr awk sed
    diff cmp column nl basename dirname realpath readlink printenv ps pgrep lsof sleep xxd hexdump strings
""")

#: Words that are a subcommand of some program.
SUBCOMMANDS = vocabulary("""
    add am amend apply audit auth baseline branch build cache check checkout cherry-pick ci clean clear clone
    commit compose config console container cp create database db delete deploy describe destroy dev diff down
    decrypt downgrade drain drop dump edit ef eject env exec fetch fix flush fmt format freeze gc generate get
    global i image import init install kill link lint list lock login logs makemigrations merge migrate
    migration migrations mod mv new package patch plan pop pr prebuild prune pub publish pull purge push
    rebase release remove repair reset restart restore revert rm rmi rollback rollout run s3 scale secret seed
    serve set show stamp start stash state status stop submodule switch sync system tag taint template test
    tidy undo uninstall up update upgrade upload validate vendor version volume watch workspace erase
    cordon uncordon unpublish yank terminate pack vet bench analyze
""")

#: The subcommands with which package managers install something.
INSTALL_SUBCOMMANDS = vocabulary("add install i get require")


class Rivals(Record):
    """Tools of which a project uses only one."""

    job: Job
    #: The words that people use for their job, with spaces between.
    purpose: str
    #: Each tool's names, the usual one first.
    tools: tuple[tuple[str, ...], ...]


class Launcher(Record):
    """One way in which a program starts another command, such as `docker compose exec SERVICE`."""

    subcommand: tuple[str, ...]
    #: How many operands come between the subcommand and the command that is launched.
    operands: int
    value_options: frozenset[str]


def tools_for(*jobs: Job) -> list[str]:
    """Return the name of every tool that does one of these jobs."""
    return list(dict.fromkeys(name.rstrip("?~") for name in _marked_names(jobs)))


@cache
def programs(*jobs: Job) -> frozenset[str]:
    """Return the names that mean a program wherever a sentence has them. With no job given, all of them."""
    return frozenset(name for name in _marked_names(jobs) if not name.endswith(("?", "~")))


@cache
def ambiguous_programs() -> frozenset[str]:
    """Return the names of programs that are also words, languages or products, such as `make` and `go`."""
    return frozenset(name.removesuffix("?") for name in _marked_names(()) if name.endswith("?"))


@cache
def rival_groups() -> list[Rivals]:
    groups = []
    for job, purpose, names in _RIVALS:
        tools = (tuple(name.rstrip("?~") for name in tool.split("/")) for tool in names.split())
        groups.append(Rivals(job=job, purpose=purpose, tools=tuple(tools)))
    return groups


def rivals_of(name: str, job: Job) -> list[str]:
    """Return the tools that a project gives up by choosing this one for the job."""
    for group in rival_groups():
        if group.job == job and any(name in tool for tool in group.tools):
            return [tool[0] for tool in group.tools if name not in tool]
    return []


def family(program: str) -> str:
    """Return the one name shared by all programs that can run this one's work, whatever their versions."""
    name = program.rstrip("0123456789.").removesuffix("-") or program
    return _families().get(name, name)


def aliases_of(program: str) -> list[str]:
    """Return the program's other names, such as `gradlew` for `gradle`."""
    return [name for names in _ALIASES if program in names for name in names if name != program]


def launchers_of(program: str) -> Iterator[Launcher]:
    """Yield each way in which the program can start another command."""
    for subcommand, syntax in _launcher_rows().get(program, ()):
        operands, *options = syntax.split()
        yield Launcher(subcommand=tuple(subcommand), operands=int(operands), value_options=frozenset(options))


def _marked_names(jobs: tuple[Job, ...]) -> list[str]:
    rows = [*((job, names) for job, _, names in _RIVALS), *_OTHERS.items()]
    return " ".join(names for job, names in rows if job in jobs or not jobs).replace("/", " ").split()


@cache
def _families() -> dict[str, str]:
    families: dict[str, str] = {}
    for first, *others in map(str.split, _FAMILIES.split(",")):
        families |= dict.fromkeys([*others, *rivals_of(first, "packages")], first)
    return families


@cache
def _launcher_rows() -> dict[str, list[tuple[list[str], str]]]:
    rows: dict[str, list[tuple[list[str], str]]] = {}
    for row in _LAUNCHERS.strip().splitlines():
        commands, _, syntax = row.partition(": ")
        for program, *subcommand in map(str.split, commands.split(",")):
            rows.setdefault(program, []).append((subcommand, syntax))
    return rows
