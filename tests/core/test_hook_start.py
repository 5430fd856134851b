"""The short cuts by which a hook or a command starts quickly change nothing that it does."""

import sys

import pytest

from recall_core.cli import arguments as cli_arguments
from recall_core.cli.root import build
from support.sandbox import BIN


def test_releasing_the_host_imports_nothing(sandbox):
    """It runs in a signal handler, where an import would break the one that was interrupted."""
    script = """
import builtins, os
from recall_core.base.home import Home
from recall_core.hook.deadline import ProcessDeadline
deadline = ProcessDeadline(Home.locate(os.environ), [], print)
builtins.__import__ = lambda name, *_: os.write(1, name.encode())
deadline._release_host()
os.write(1, b"released")
"""

    assert sandbox.run([sys.executable, "-c", script]).stdout == b"released"


def test_an_argument_that_skips_typers_conversion_is_as_typer_would_make_it(sandbox):
    def parameters(command):
        yield from command.params
        for each in getattr(command, "commands", {}).values():
            yield from parameters(each)

    skipped = 0
    for param in parameters(build(sandbox.open())):
        for value in (None, param.default, "any", "7", "é \udcff", (), ("a", "b")):
            if cli_arguments._is_ready(value, param):
                quick = cli_arguments._LazyConverter(None).coerce(value, param, None)
                assert quick == param.get_runtime_param().coerce(value, param, None), (param.name, value)
                skipped += 1
    assert skipped > 100


@pytest.mark.parametrize("arguments", [["list"], ["search", "pnpm", "--json"], ["--help"]])
def test_everyday_commands_import_nothing_heavy(sandbox, arguments):
    sandbox.recall("list")
    argv = [sys.executable, "-X", "importtime", BIN / "recall", *arguments]

    imported = {line.split()[-1] for line in sandbox.run(argv).stderr.decode().splitlines()}

    heavy = {"pydantic", "mcp", "sqlite_utils", "starlette", "uvicorn", "jinja2", "tree_sitter", "yaml"}
    assert (imported & heavy, "typer" in imported) == (set(), True)


def test_a_command_imports_only_the_modules_that_provide_it(sandbox):
    script = """
import atexit, sys, recall_core.cli
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
recall_core.cli.main()
"""
    sandbox.recall("list")

    for command, own in (("list", set()), ("status", {"recall_core.cli.status"})):
        loaded = set(sandbox.run([sys.executable, "-c", script, command]).stderr.decode().split())
        assert "recall_core.cli.root" in loaded
        assert loaded & {f"recall_core.cli.{name}" for name in ("status", "setup", "doctor", "mcp")} == own


def test_a_snapshot_built_by_a_process_that_knows_fewer_hooks_is_not_shared(sandbox):
    """A server that was started before an upgrade is such a process."""
    script = "import recall_core.hookspecs; del recall_core.hookspecs.before_tool; recall_core.Recall()"
    check = "import recall_core; print(recall_core.Recall().plugins.implements('before_tool'))"

    assert sandbox.run([sys.executable, "-c", script]).returncode == 0

    assert sandbox.run([sys.executable, "-c", check]).stdout == b"True\n"
