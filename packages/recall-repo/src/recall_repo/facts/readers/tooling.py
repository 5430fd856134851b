"""Version files, git hooks, editor settings and continuous integration."""

import re
from collections.abc import Iterator
from typing import Any

from recall_repo.facts.findings import Authority, Finding, listed
from recall_repo.facts.parsing import from_ini, from_toml, from_yaml, items, string, strings, table
from recall_repo.facts.purposes import from_commands, from_tasks
from recall_repo.facts.tree import Source

_RUNTIMES = {
    **dict.fromkeys(("node", "nodejs", "nvmrc"), ("Node.js", "JavaScript")),
    **dict.fromkeys(("go", "golang"), ("Go", "Go")),
    **{name.lower(): (name, name) for name in ("Python", "Ruby", "Java", "Rust", "Elixir", "PHP")},
}
_CI_SERVICES = {
    ".github": "GitHub Actions",
    ".gitlab": "GitLab CI",
    ".circleci": "CircleCI",
    ".travis": "Travis CI",
    "azure": "Azure Pipelines",
    "bitbucket": "Bitbucket Pipelines",
}
_SCRIPT_KEYS = ("run", "script", "command", "bash", "install", "before_script")
_NOT_A_CHECK = re.compile(r"release|publish|deploy|stale|label|codeql|bench|nightly|fuzz|pages|dependabot")


def version_file(source: Source) -> Iterator[Finding]:
    words = re.sub(r"#.*", "", source.text()).split()
    yield from _pinned(source.name.strip(".").removesuffix("-version"), words[0] if words else "")


def rust_toolchain(source: Source) -> Iterator[Finding]:
    text = source.text()
    yield from _pinned(
        "rust", string(from_toml(text), "toolchain", "channel") if "[" in text else text.strip()
    )


def tool_versions(source: Source) -> Iterator[Finding]:
    for tool, version in re.findall(r"(?m)^[ \t]*(\w+)[ \t]+(\S+)", source.text()):
        yield from _pinned(tool, version)


def mise(source: Source) -> Iterator[Finding]:
    data = from_toml(source.text())
    for tool, version in table(data, "tools").items():
        yield from _pinned(tool, string(version) or string(version, "version"))
    tasks = {
        name: "\n".join(strings(task) or strings(task, "run")) for name, task in table(data, "tasks").items()
    }
    yield from from_tasks(tasks, "mise run {}".format, Authority.TASK)


def pre_commit(source: Source) -> Iterator[Finding]:
    repositories = items(from_yaml(source.text()), "repos")
    # The stock hooks, such as the one for trailing spaces, say little about a project.
    telling = [each for each in repositories if not string(each, "repo").endswith("/pre-commit-hooks")]
    hooks = [string(hook, "id") for each in telling or repositories for hook in items(each, "hooks")]
    yield Finding("git_hooks", listed(sorted(filter(None, hooks))))
    if hooks:
        yield Finding("lint_command", "pre-commit run --all-files", Authority.IMPLIED)


def editorconfig(source: Source) -> Iterator[Finding]:
    sections = from_ini("[preamble]\n" + re.sub(r"(?m)^[ \t]+", "", source.text()))
    if usual := _indentation(table(sections, "*")):
        others: dict[str, list[str]] = {}
        for files, section in sections.items():
            if files != "preamble" and (own := _indentation({**sections["*"], **section})) not in ("", usual):
                others.setdefault(own, []).append(files)
        exceptions = "".join(f"; {own} in {listed(files, 3)}" for own, files in others.items())
        yield Finding("indentation", usual + exceptions)
    if (length := string(sections, "*", "max_line_length")).isdigit():
        yield Finding("line_length", length, Authority.IMPLIED)


def ci(source: Source) -> Iterator[Finding]:
    data = from_yaml(source.text())
    path = source.path.removeprefix(f"{source.folder}/")
    if _NOT_A_CHECK.search(source.name):
        return
    yield Finding("ci", next(name for start, name in _CI_SERVICES.items() if path.startswith(start)))
    yield from from_commands(_script_lines(data), Authority.CI)


def _indentation(section: Any) -> str:
    size = string(section, "indent_size")
    return "tabs" if string(section, "indent_style") == "tab" else f"{size} spaces" if size.isdigit() else ""


def _script_lines(node: Any) -> Iterator[str]:
    """Of the steps that run in the repository's root."""
    if isinstance(node, list):
        for each in node:
            yield from _script_lines(each)
    elif isinstance(node, dict):
        folder = string(node, "working-directory") or string(node, "defaults", "run", "working-directory")
        for key, value in node.items() if folder in ("", ".", "./") else ():
            for script in strings(value) if key in _SCRIPT_KEYS else ():
                yield from re.split(r"(?m)^[ \t]*(?:cd|pushd) ", script)[0].replace("\\\n", " ").splitlines()
            yield from _script_lines(value)


def _pinned(tool: str, version: str) -> Iterator[Finding]:
    if tool in _RUNTIMES and re.fullmatch(r"[\w.*/+@-]{1,40}", version):
        name, language = _RUNTIMES[tool]
        yield Finding("pinned_runtime", f"{name} {re.sub(r'^v(?=[0-9])', '', version)}", language=language)
