"""The rules for imports in core, and that their checks can fail."""

import json
import shutil
import subprocess
import textwrap

import pytest

from benchmarks.speed import serving
from support.guards import guarded_rule
from support.imports import ROOT, Imports, needless_in_core
from support.sandbox import BIN, eventually


def test_core_imports_inside_a_function_only_to_spare_a_hook_or_a_slow_library():
    assert needless_in_core() == []


def imported_by_hook(sandbox, event, command="pnpm install vitest"):
    """Run the hook as its launcher does, and return the names of the modules that it imports."""
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "1", "tool_response": {}}
    payload = json.dumps({"hook_event_name": event, "session_id": "s", **call}).encode()
    # A hook discards its stderr, so the listing is made as it exits.
    script = f"""if True:
        import posix, sys
        listing, leave = posix.dup(2), posix._exit
        posix._exit = lambda code: (posix.write(listing, " ".join(sys.modules).encode()), leave(code))
        sys.argv[1:] = ["claude-code"]
        exec(open({str(BIN / "recall-hook")!r}).read())
    """
    done = sandbox.run([BIN / "python", "-E", "-P", "-S", "-c", script], stdin=payload)
    return set(done.stderr.decode().split())


@pytest.mark.cold
def test_a_call_that_a_resident_answers_imports_next_to_nothing(sandbox):
    def forwarded():  # On a busy machine, a caller may give up on the resident.
        loaded = imported_by_hook(sandbox, "PreToolUse")
        return "recall_core.hook.process" not in loaded and loaded

    with serving(sandbox):
        loaded = eventually(forwarded)

    own = {name.rpartition(".")[2] for name in loaded if name.startswith("recall_core.")}
    assert own == {"base", "home_path", "interpreter", "limits", "system", "hook", "request"}
    assert loaded.isdisjoint({"os", "site", "collections"})


@pytest.mark.cold
def test_a_hook_alone_imports_only_what_its_call_needs(sandbox):
    sandbox.env["RECALL_LLM"] = "off"
    guarded_rule(sandbox, "pin it", {"kind": "command", "programs": "pnpm", "flags": "--latest"})
    sandbox.recall("flush")
    slow = {"tree_sitter", "re2", "subprocess", "threading", "tempfile", "dataclasses"}

    before, after, end = (imported_by_hook(sandbox, event) for event in ("PreToolUse", "PostToolUse", "Stop"))

    assert "recall_core.features.guards.kinds.command" in before
    assert (before | after | end) & slow == set()
    packages = {name.partition(".")[0] for name in before | after | end if name.startswith("recall_")}
    assert packages.isdisjoint(f"recall_{name}" for name in sandbox.open().runtimes if name != "claude-code")
    assert "recall_claude_code" in packages
    assert "recall_core.features.guards" in after & end
    assert "recall_core.shell.action" not in after | end
    assert "tree_sitter" in imported_by_hook(sandbox, "PreToolUse", "pnpm add 'a'")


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
