"""Which files are sources, and who reads each. A reader yields what its file says, likeliest first."""

import importlib
from collections.abc import Iterator
from fnmatch import fnmatchcase

from recall_repo.facts.findings import Finding
from recall_repo.facts.tree import Source, Tree

# Between equal authorities the earlier wins. Readers are named, so that a hook imports only the one it needs.
_READERS = {
    "javascript.package": "package.json",
    "javascript.lockfile": "pnpm-lock.yaml yarn.lock bun.lock bun.lockb package-lock.json "
    "npm-shrinkwrap.json",
    "javascript.pnpm_workspace": "pnpm-workspace.yaml",
    "javascript.deno": "deno.json",
    "python.pyproject": "pyproject.toml",
    "python.setup_cfg": "setup.cfg",
    "python.setup_py": "setup.py",
    "python.lockfile": "uv.lock poetry.lock pdm.lock Pipfile.lock Pipfile",
    "python.requirements": "requirements-dev.txt dev-requirements.txt requirements/dev.txt requirements.txt",
    "python.tool_file": "pytest.ini ruff.toml .ruff.toml .flake8 mypy.ini manage.py",
    "manifests.cargo": "Cargo.toml",
    "manifests.go": "go.mod",
    "manifests.maven": "pom.xml",
    "manifests.gradle": "build.gradle.kts build.gradle",
    "manifests.gemfile": "Gemfile",
    "manifests.composer": "composer.json",
    "manifests.dotnet": "*.sln *.csproj",
    "manifests.other": "mix.exs Package.swift pubspec.yaml CMakeLists.txt",
    "runners.just": "justfile Justfile .justfile",
    "runners.make": "GNUmakefile Makefile makefile",
    "runners.taskfile": "Taskfile.yml Taskfile.yaml",
    "runners.tox": "tox.ini",
    "runners.nox": "noxfile.py",
    "runners.script": "script/* scripts/*",
    "tooling.version_file": ".nvmrc .node-version .python-version .ruby-version .java-version .go-version",
    "tooling.rust_toolchain": "rust-toolchain.toml rust-toolchain",
    "tooling.tool_versions": ".tool-versions",
    "tooling.mise": "mise.toml .mise.toml",
    "tooling.pre_commit": ".pre-commit-config.yaml",
    "tooling.editorconfig": ".editorconfig",
    "tooling.ci": ".github/workflows/*.yml .github/workflows/*.yaml .gitlab-ci.yml .circleci/config.yml "
    ".travis.yml azure-pipelines.yml bitbucket-pipelines.yml",
    "documents.instructions": "AGENTS.md CLAUDE.md .claude/CLAUDE.md GEMINI.md .cursorrules .windsurfrules "
    ".clinerules .github/copilot-instructions.md .cursor/rules/*.mdc .claude/rules/*.md .kiro/steering/*.md",
    "documents.guide": "CONTRIBUTING.md .github/CONTRIBUTING.md docs/contributing.md DEVELOPMENT.md "
    "docs/CONTRIBUTING.md DEVELOPING.md HACKING.md BUILD.md BUILDING.md CONTRIBUTING.rst README.md",
    "documents.decision": "docs/adr/*.md docs/adrs/*.md doc/adr/*.md adr/*.md docs/decisions/*.md "
    "decisions/*.md docs/architecture/decisions/*.md doc/architecture/decisions/*.md",
}


def paths_in(tree: Tree, folder: str) -> Iterator[str]:
    """Names are matched against a listing, so a file system that ignores case finds each file once."""
    prefix = f"{folder}/" if folder else ""
    listings: dict[str, list[str]] = {}
    for pattern in " ".join(_READERS.values()).split():
        parent, slash, wanted = pattern.rpartition("/")
        if parent not in listings:
            listings[parent] = tree.names(prefix + parent)
        yield from (prefix + parent + slash + name for name in listings[parent] if fnmatchcase(name, wanted))


def read(source: Source) -> list[Finding]:
    """Raises `UnreadableError`."""
    path = source.path.removeprefix(f"{source.folder}/")
    for reader, patterns in _READERS.items():
        if any(fnmatchcase(path, pattern) for pattern in patterns.split()):
            module, _, function = reader.partition(".")
            found = getattr(importlib.import_module(f"{__name__}.{module}"), function)(source)
            return [each._replace(value=value) for each in found if (value := _on_one_line(each.value))]
    return []


def _on_one_line(value: str) -> str:
    """Without what joins and styles emoji, which would be taken for hidden characters."""
    return " ".join(value.replace("\u200d", "").replace("\ufe0f", "").split())
