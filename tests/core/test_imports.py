"""The rules for imports in core, and that their checks can fail."""

import shutil
import subprocess
import textwrap

import pytest

from support.imports import ROOT, Imports, needless_in_core
from support.sandbox import BIN


def test_core_imports_inside_a_function_only_to_spare_a_hook_or_a_slow_library():
    assert needless_in_core() == []


def test_the_check_tells_a_useful_import_from_a_needless_one(tmp_path):
    sources = {
        "__init__": "",
        "forwarder": "def f(): import app.handler",
        "handler": "import json",
        "plugin": """
            def f():
                import app.rare
                import json  # needless
                from app import command
        """,
        "rare": "def f(): import csv",
        "command": """
            import typer
            def f():
                import csv  # needless
                import typer  # needless
                from app.rare import f  # needless
                import rich
                from app import model, tables
                try: import readline
                except ImportError: pass
        """,
        "model": "import pydantic",
        "tables": "\nSLOW_TO_IMPORT = True\n",
    }
    (tmp_path / "app").mkdir()
    for name, source in sources.items():
        (tmp_path / f"app/{name}.py").write_text(textwrap.dedent(source))

    found = Imports([tmp_path]).needless_in_functions("app.forwarder", "app.handler", ["app.plugin"])

    assert {(each.module, each.line) for each in found} == {
        (f"app.{name}", number)
        for name, source in sources.items()
        for number, line in enumerate(source.splitlines(), 1)
        if line.endswith("# needless")
    }


@pytest.mark.parametrize(
    ("additions", "broken"),
    [
        (
            {
                "store/__init__.py": "def f(): import recall_core.store.a",
                "store/a.py": "import recall_core.store",
            },
            "No module of core",
        ),
        (
            {
                "store/a/__init__.py": "import recall_core.store.b",
                "store/b.py": "import recall_core.store.a.c",
                "store/a/c.py": "",
            },
            "No folder of core",
        ),
        ({"hook/dispatch.py": "import recall_core.hook.request, recall_core.hook.deadline"}, "Inside hook"),
    ],
    ids=["through a package's __init__", "between a folder and its neighbour", "sideways in a folder"],
)
def test_import_linter_refuses(tmp_path, additions, broken):
    core = shutil.copytree(ROOT / "packages/recall-core/src/recall_core", tmp_path / "recall_core")
    for name, source in additions.items():
        (core / name).parent.mkdir(exist_ok=True)
        with (core / name).open("a") as file:
            file.write(f"{source}\n")

    argv = [BIN / "lint-imports", "--no-cache", "--config", ROOT / "pyproject.toml"]
    done = subprocess.run(argv, cwd=tmp_path, env={"PYTHONPATH": str(ROOT)}, capture_output=True, text=True)

    [verdict] = [line for line in done.stdout.splitlines() if line.endswith(" BROKEN")]
    assert verdict.startswith(broken)
