"""The short cuts by which a hook or a command starts quickly change nothing that it does."""

import os
import subprocess
import sys
import textwrap

import pytest

from recall_core.cli import arguments as coercing
from recall_core.cli.root import build
from support.sandbox import BIN


def python(source, folder):
    argv = [sys.executable, "-c", textwrap.dedent(source)]
    done = subprocess.run(argv, cwd=folder, env={}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_the_bundle_serves_a_module_only_while_its_source_is_unchanged(tmp_path):
    package = tmp_path / "recall_sample"
    package.mkdir()
    (package / "__init__.py").touch()
    source = """
        import sys
        from recall_core.hook.bundle import Bundle
        sys.meta_path.insert(0, bundle := Bundle("."))
        from recall_sample import part
        print(part.VALUE, type(part.__loader__).__name__ == "_Loader", part.__file__.endswith("part.py"))
        bundle.save()
    """
    (package / "part.py").write_text("VALUE = 1")
    assert [python(source, tmp_path) for _ in range(2)] == [["1", "False", "True"], ["1", "True", "True"]]

    (package / "part.py").write_text("VALUE = 2")
    os.utime(package / "part.py", (5, 5))
    assert [python(source, tmp_path)[:2] for _ in range(2)] == [["2", "False"], ["2", "True"]]

    next(tmp_path.glob("bundle.*")).write_bytes(b"torn")
    assert python(source, tmp_path)[:2] == ["2", "False"]


def test_what_is_deferred_still_works(tmp_path):
    source = """
        import sys
        from recall_core.hook.deferring import importing_lightly
        with importing_lightly():
            import recall_core.hook.process
        import functools, pathlib, pluggy, recall_core.features.delivery
        from recall_core import hookimpl, hookspecs
        manager = pluggy.PluginManager("recall")
        manager.add_hookspecs(hookspecs)
        manager.register(recall_core.features.delivery)
        print(sys.modules.keys() & {"inspect", "ast", "datetime", "signal", "nt", "urllib.parse"})

        class Plugin:
            @hookimpl
            @functools.wraps(lambda self, event: None)
            def on_recorded(*arguments): return arguments[1]
            @property
            def untouched(self): raise SystemExit(1)

        manager.register(Plugin())
        import datetime, signal
        print(*manager.hook.on_recorded(event=7, context=None), pathlib.Path("/a b").as_uri())
        print(signal.SIGINT.name, datetime.datetime is recall_core.base.clock.datetime)
    """

    assert python(source, tmp_path) == ["set()", "7", "file:///a%20b", "SIGINT", "True"]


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
            if coercing._is_ready(value, param):
                quick = coercing._Unconverted(None).coerce(value, param, None)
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
