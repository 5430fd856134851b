"""package.json, its lockfiles, and Deno."""

import contextlib
from collections.abc import Iterator
from functools import partial

from recall_repo.facts.findings import Authority, Finding, listed
from recall_repo.facts.parsing import from_json, from_yaml, string, strings, table
from recall_repo.facts.purposes import from_tasks
from recall_repo.facts.tree import Source, UnreadableError

LANGUAGE = "JavaScript"

# npm's comes last: it is the one that a stray `npm install` leaves beside another.
_LOCKFILES = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
}
_TEST_FRAMEWORKS = ("vitest", "jest", "mocha", "ava", "tap", "borp", "jasmine", "qunit", "@playwright/test")
_FRAMEWORKS = (
    "next", "nuxt", "astro", "@angular/core", "@nestjs/core", "react-native", "electron", "react", "vue",
    "svelte", "express", "fastify", "hono",
)  # fmt: skip

_found = partial(Finding, language=LANGUAGE)


def package(source: Source) -> Iterator[Finding]:
    data = from_json(source.text())
    declared = _declared_manager(source)
    locked = _locked_manager(source)
    manager = declared or locked or "npm"
    if declared or not locked:
        authority = Authority.DECLARED if declared else Authority.USUAL
        yield _found("package_manager", manager, authority)
    yield _found("install_command", f"{manager} install", Authority.IMPLIED)
    scripts = {
        name: body
        for name, body in table(data, "scripts").items()
        # The package manager runs `install` by itself, and `npm init` writes a test that only fails.
        if isinstance(body, str) and name != "install" and "no test specified" not in body
    }
    yield from from_tasks(scripts, partial(_script_command, manager), Authority.DECLARED, LANGUAGE)
    yield _found("description", string(data, "description").rstrip("."))
    if node := string(data, "engines", "node"):
        yield _found("runtime", f"Node.js {node}")
    if node := string(data, "volta", "node"):
        yield _found("pinned_runtime", f"Node.js {node}")
    needed = table(data, "dependencies")
    tools = {*needed, *table(data, "devDependencies")}
    yield _found("test_framework", listed([name for name in _TEST_FRAMEWORKS if name in tools]))
    yield _found("framework", listed([name for name in _FRAMEWORKS if name in needed]))
    yield _found("workspace", listed(strings(data, "workspaces") or strings(data, "workspaces", "packages")))
    yield _found(
        "module_system", {"module": "ES modules", "commonjs": "CommonJS"}.get(string(data, "type"), "")
    )


def lockfile(source: Source) -> Iterator[Finding]:
    """Only its presence counts, so it may be of any size."""
    if (manager := _LOCKFILES[source.name]) == (_declared_manager(source) or _locked_manager(source)):
        yield _found("package_manager", manager, Authority.TASK)


def pnpm_workspace(source: Source) -> Iterator[Finding]:
    folders = strings(from_yaml(source.text()), "packages")
    yield _found("workspace", listed([folder for folder in folders if not folder.startswith("!")]))


def deno(source: Source) -> Iterator[Finding]:
    tasks = table(from_json(source.text()), "tasks")
    bodies = {name: string(task) or string(task, "command") for name, task in tasks.items()}
    yield _found("runtime", "Deno", Authority.IMPLIED)
    yield from from_tasks(bodies, "deno task {}".format, Authority.DECLARED, LANGUAGE)
    for purpose, command in (("test", "test"), ("lint", "lint"), ("format", "fmt")):
        yield _found(f"{purpose}_command", f"deno {command}", Authority.USUAL)


def _script_command(manager: str, name: str) -> str:
    # `bun test` is Bun's own runner, and not the script.
    return f"{manager} test" if name == "test" and manager != "bun" else f"{manager} run {name}"


def _declared_manager(source: Source) -> str:
    with contextlib.suppress(UnreadableError):
        data = from_json(source.text("package.json"))
        given = string(data, "packageManager") or string(data, "devEngines", "packageManager", "name")
        if (name := given.partition("@")[0]) in _LOCKFILES.values():
            return name
    return ""


def _locked_manager(source: Source) -> str:
    signs = {"pnpm-workspace.yaml": "pnpm"} | _LOCKFILES
    own = (manager for name, manager in signs.items() if source.has(name))
    shared = (manager for name, manager in signs.items() if source.has(name, or_at_root=True))
    return next(own, "") or next(shared, "")
