"""Built wheels, in environments that hold nothing else of ours."""

import json
import re
import subprocess
import tomllib
from pathlib import Path

import pytest

from support.sandbox import BIN

ROOT = Path(__file__).parents[2]
RULE = "use pnpm here, not npm"

pytestmark = pytest.mark.cold


def uv(*arguments):
    """It gets the real environment, which says how to reach the index."""
    done = subprocess.run([BIN / "uv", *arguments], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def build(package, folder):
    argv = [BIN / "hatchling", "build", "--target", "wheel", "--directory", folder / "dist" / package.name]
    subprocess.run(argv, cwd=package, check=True, capture_output=True)
    [wheel] = (folder / "dist" / package.name).glob("*.whl")
    return wheel


class Environment:
    """Core's wheel, with its dependencies at the locked versions."""

    def __init__(self, sandbox, *requirements):
        self._sandbox, self.bin = sandbox, sandbox.root / "venv/bin"
        locked = sandbox.root / "locked.txt"
        locked.write_text(uv("export", "--frozen", "--all-packages", "--no-emit-workspace", "--no-hashes"))
        uv("venv", "--python", BIN / "python", self.bin.parent)
        self.install(
            "--constraints", locked, build(ROOT / "packages/recall-core", sandbox.root), *requirements
        )

    def install(self, *requirements):
        uv("pip", "install", "--compile-bytecode", "--python", self.bin / "python", *requirements)

    def run(self, program, *arguments, **options):
        done = self._sandbox.run(
            [self.bin / program, *arguments], env={"PATH": str(self._sandbox.tools)}, **options
        )
        assert done.returncode == 0, (done.stdout + done.stderr).decode()
        return done.stdout.decode()

    def checks(self):
        return {
            check["subject"]: check["status"] for check in json.loads(self.run("recall", "doctor", "--json"))
        }


def test_core_and_kiro_work_by_themselves_and_pis_wheel_has_its_extension(sandbox):
    only = Environment(sandbox, build(ROOT / "packages/recall-kiro", sandbox.root))

    assert f"- [correction] {RULE}" in only.run("recall", "demo")
    assert "claude-code" not in only.run("recall", "--help-all")
    only.run("recall", "kiro", "setup")
    assert only.checks()["kiro probe"] == "ok"

    only.install(build(ROOT / "packages/recall-pi", sandbox.root))
    only.run("recall", "pi", "setup")
    assert only.checks()["pi extension"] == "ok"


def test_the_tutorial_passes_its_tests_as_it_is_written(sandbox):
    """The template's own tests, before the tutorial replaces them, run warm in `test_scaffold.py`."""
    clean = Environment(sandbox, "pytest")
    said = clean.run("recall", "plugins", "new", "acme", cwd=sandbox.root)
    package = sandbox.root / "recall-acme"
    assert f"{clean.bin / 'python'} -m pip install --editable ./recall-acme pytest" in said
    assert str(clean.bin.parent) in clean.run("python", "-m", "pip", "--version")
    # A pin would block Recall's next upgrade, and a bare name would fetch a stranger's package.
    assert tomllib.loads((package / "pyproject.toml").read_text())["project"]["dependencies"] == []
    adapter, tests = re.findall(r"```python\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    (package / "src/recall_acme/__init__.py").write_text(adapter)
    (package / "tests/test_adapter.py").write_text(tests)
    assert sum(len(file.read_text().splitlines()) for file in package.glob("src/*/*.py")) < 100

    clean.install(build(package, sandbox.root))

    assert " passed" in clean.run("pytest", "-q", "--basetemp", sandbox.root / "temp", cwd=package)
    clean.run("recall", "acme", "setup")
    assert {"plugin acme": "ok", "acme hooks": "ok", "acme probe": "ok"}.items() <= clean.checks().items()


@pytest.mark.parametrize(
    ("name", "cause"), [("../x", "lower-case"), ("list", "already a command"), ("mine", "exists")]
)
def test_a_bad_name_for_an_adapter_writes_nothing(sandbox, name, cause):
    (sandbox.project / "recall-mine").mkdir()
    before = sandbox.files()

    assert cause in sandbox.error("plugins", "new", name)
    assert sandbox.files() == before
