"""The short cuts by which a hook starts quickly change nothing that it does."""

import os
import subprocess
import sys
import textwrap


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
        from recall_core.hook.deferring import import_lightly
        import_lightly()
        print("tokenize" in sys.modules)
        import ast, inspect, pathlib
        print(pathlib.Path("/a b").as_uri(), inspect.getsource(import_lightly)[:3], ast.literal_eval("7"))
    """

    assert python(source, tmp_path) == ["False", "file:///a%20b", "def", "7"]


def test_releasing_the_host_imports_nothing(sandbox):
    """It runs in a signal handler, where an import would break the one that was interrupted."""
    script = """
import builtins, os
from recall_core.home import Home
from recall_core.hook.deadline import ProcessDeadline
deadline = ProcessDeadline(Home.locate(os.environ), [], print)
builtins.__import__ = lambda name, *_: os.write(1, name.encode())
deadline._release_host()
os.write(1, b"released")
"""

    assert sandbox.run([sys.executable, "-c", script]).stdout == b"released"
