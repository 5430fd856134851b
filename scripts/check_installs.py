"""Install the last commit in every documented way, outside the checkout, and use each installation.

    .venv/bin/python scripts/check_installs.py [PYTHON ...]

It needs the package index. The bare name `recall-core` is only ever given to a dry run.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from recall_core.testing.sandbox import BIN, Sandbox, eventually

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = ("recall-core", "recall-kiro")
RULE = "use pnpm here, not npm"
TEAM_RULES = """
[rules.shape]
text = "Use conventional commits."

[rules.encoding]
text = "Give open() a mode."
guards = [{ kind = "syntax", patterns = ["open($A)"], language = "python" }]
"""
# How this machine reaches its index. Nothing else of the caller's environment is passed on.
INDEX_VARIABLES = ("PIP_", "UV_", "SSL_", "REQUESTS_", "HTTP_", "HTTPS_", "NO_PROXY")
# For git's and uv's own scripts. The rest of PATH stays out of reach, since it may hold a real host.
UTILITIES = ("basename", "dirname", "realpath", "sed", "uname")

Word = str | Path


class Machine:
    """A throwaway user, who shares only the installers' caches with the others."""

    def __init__(self, top: Path) -> None:
        self.sandbox = Sandbox(Path(tempfile.mkdtemp(dir=top)))
        self.folder = self.sandbox.root / "José's tools"
        self.bin = self.folder / "bin"
        (self.sandbox.tools / "uv").symlink_to(BIN / "uv")
        for name in UTILITIES:
            (self.sandbox.tools / name).symlink_to(shutil.which(name) or name)
        self.sandbox.env |= {
            **{name: value for name, value in os.environ.items() if name.upper().startswith(INDEX_VARIABLES)},
            "PATH": f"{self.bin}{os.pathsep}{self.sandbox.tools}",
            "PIP_CACHE_DIR": str(top / "pip-cache"),
            "PIP_NO_COMPILE": "0",  # pip reads this one upside down
            "UV_CACHE_DIR": str(top / "uv-cache"),
            "UV_PYTHON_DOWNLOADS": "never",
            "UV_TOOL_DIR": str(self.folder / "tools"),
            "UV_TOOL_BIN_DIR": str(self.bin),
        }

    def attempt(self, *argv: Word) -> subprocess.CompletedProcess[str]:
        box = self.sandbox
        return subprocess.run(argv, cwd=box.project, env=box.env, capture_output=True, encoding="utf-8")

    def run(self, *argv: Word) -> str:
        done = self.attempt(*argv)
        assert done.returncode == 0, f"{argv}\n{done.stdout}{done.stderr}"
        return done.stdout

    def pip(self, python: str) -> list[Word]:
        self.run(python, "-m", "venv", self.folder)
        return [self.bin / "python", "-m", "pip", "install", "--quiet"]


def with_pip(machine: Machine, python: str, sources: Sequence[Word]) -> None:
    machine.run(*machine.pip(python), *sources)


def with_uv_tool(machine: Machine, python: str, sources: Sequence[Word]) -> None:
    core, *others = sources
    beside = [word for source in others for word in ("--with", source)]
    machine.run("uv", "tool", "install", "--python", python, core, *beside)


def use(machine: Machine, *, upgrades: bool) -> None:
    recall, before = machine.bin / "recall", machine.sandbox.files()
    project_python = {"PYTHONHOME": "/nowhere", "PYTHONPATH": "."}
    assert RULE in machine.sandbox.run([recall, "demo"], env=project_python).stdout.decode()
    machine.run(recall, "kiro", "setup")
    machine.run(recall, "store", RULE)
    if upgrades:
        machine.run(recall, "upgrade")
    checks = {each["subject"]: each["status"] for each in json.loads(machine.run(recall, "doctor", "--json"))}
    assert checks["kiro probe"] == "ok", checks
    assert RULE in machine.run(recall, "list")
    machine.run(recall, "kiro", "uninstall")
    left = machine.sandbox.files().keys() - before.keys()
    assert not [path for path in left if ".kiro" in path.parts], left
    eventually(lambda: not machine.sandbox.processes())


def remove(machine: Machine) -> None:
    if (machine.folder / "tools").is_dir():
        machine.run("uv", "tool", "uninstall", "recall-core")
    else:
        machine.run(machine.bin / "python", "-m", "pip", "uninstall", "--yes", *PACKAGES)
    assert not (machine.bin / "recall").exists()


def check_names(machine: Machine, python: str, dist: Path) -> None:
    """Dry runs, of wheels only: asking a source package for its metadata would run its code."""
    dry_run = [*machine.pip(python), "--dry-run", "--only-binary", ":all:", "--report", "-"]
    report = json.loads(machine.run(*dry_run, "--find-links", dist, *PACKAGES))
    urls = {each["metadata"]["name"]: each["download_info"]["url"] for each in report["install"]}
    assert all(urls[name].startswith(dist.as_uri()) for name in PACKAGES), urls

    adapters = [wheel for wheel in sorted(dist.glob("*.whl")) if not wheel.name.startswith("recall_core")]
    with_uv = ["uv", "pip", "install", "--dry-run", "--no-build", "--python", machine.bin / "python"]
    for installer in (dry_run, with_uv):
        for adapter in adapters:
            done = machine.attempt(*installer, adapter)
            assert done.returncode != 0, done.stdout
            assert "recall-core==0.3.0+recall" in done.stderr, done.stderr
            if installer is dry_run:  # or the refusal would prove nothing
                assert "from versions: none" not in done.stderr, "The index was not reached."


def check_pre_commit(machine: Machine, clone: Path) -> None:
    """A teammate who has only pre-commit gets working hooks, with syntax guards, from the clone alone."""
    machine.sandbox.env["PATH"] = str(machine.sandbox.tools)
    revision = machine.run("git", "-C", clone, "rev-parse", "HEAD").strip()
    hooks = [{"id": "recall-check"}, {"id": "recall-check-message"}]
    source = {"repo": str(clone), "rev": revision, "hooks": hooks}
    files = {
        ".pre-commit-config.yaml": json.dumps({"repos": [source]}),
        "recall.toml": TEAM_RULES,
        "app.py": "open(path)\n",
    }
    for name, text in files.items():
        (machine.sandbox.project / name).write_text(text)
    machine.run(BIN / "pre-commit", "install", "--install-hooks", "-t", "pre-commit", "-t", "commit-msg")
    machine.run("git", "add", ".")
    commit = ("git", "-c", "user.name=A", "-c", "user.email=a@example.test", "commit", "-am")
    assert "app.py:1: [encoding]" in (done := machine.attempt(*commit, "feat: a")).stderr, done.stderr
    (machine.sandbox.project / "app.py").write_text("open(path, 'rb')\n")
    assert "COMMIT_EDITMSG:1: [shape]" in (done := machine.attempt(*commit, "Add a")).stderr, done.stderr
    machine.run(*commit, "feat: a")


def check_everything(machine: Machine, python: str, install: Callable[..., None], url: str) -> None:
    """The one command of the README brings every package, and `recall upgrade` keeps them."""
    install(machine, python, [url])
    use(machine, upgrades=True)
    plugins = json.loads(machine.run(machine.bin / "recall", "plugins", "--json"))
    assert {each["distribution"] for each in plugins} == {each.name for each in (ROOT / "packages").iterdir()}


def main(pythons: Sequence[str]) -> None:
    with tempfile.TemporaryDirectory(prefix="recall-installs-") as folder:
        top = Path(folder).resolve()
        clone, dist, builder = top / "clone", top / "dist", Machine(top)
        builder.run("git", "-c", "safe.directory=*", "clone", "--quiet", ROOT, clone)
        builder.run("uv", "build", "--directory", clone, "--python", sys.executable, "--all-packages",
                    "--wheel", "--out-dir", dist)  # fmt: skip
        origins: dict[str, Callable[[str], Word]] = {
            "wheels": lambda name: next(dist.glob(f"{name.replace('-', '_')}-*.whl")),
            "a git URL": lambda name: f"git+{clone.as_uri()}#subdirectory=packages/{name}",
            "a clone": lambda name: clone / "packages" / name,
        }
        check_pre_commit(Machine(top), clone)
        print("pre-commit installs the hooks from a clone", flush=True)
        for python in pythons:
            version = builder.run(python, "--version").strip()
            check_names(Machine(top), python, dist)
            print(f"{version}: names resolve to our wheels, and an adapter alone is refused", flush=True)
            for install in (with_uv_tool, with_pip):
                way = install.__name__.replace("_", " ")
                check_everything(Machine(top), python, install, f"git+file://localhost{clone}")
                print(f"{version}: {way}, everything from the git URL", flush=True)
                for origin, source_of in origins.items():
                    machine, started = Machine(top), time.monotonic()
                    install(machine, python, [source_of(name) for name in PACKAGES])
                    use(machine, upgrades=origin == "a git URL")
                    remove(machine)
                    shutil.rmtree(machine.sandbox.root)
                    print(f"{version}: {way}, from {origin} ({time.monotonic() - started:.0f} s)", flush=True)


if __name__ == "__main__":
    main([os.path.abspath(shutil.which(each) or each) for each in sys.argv[1:]] or [sys.executable])
