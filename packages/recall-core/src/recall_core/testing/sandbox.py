"""A throwaway home with a scrubbed environment, in which the installed commands run for real."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import textwrap
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import recall_core
from recall_core.app import Recall
from recall_core.base.events import Reply
from recall_core.base.interpreter import PLUGIN_PATH_VARIABLE
from recall_core.base.memory import Draft, Origin, Remembered
from recall_core.base.public import public
from recall_core.hosts.rehearsal import reply_from

Result = TypeVar("Result")
Variables = Mapping[str, str] | None

BIN = Path(sysconfig.get_path("scripts"))


@public("user", "home", "env", "project", "recall", "json", "everything", "send")
class Sandbox:
    """A throwaway user folder and git repository.

    Commands run in `project` unless they are given a `cwd`. Their environment is `env`, with any variables
    given.
    """

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        #: What HOME points to.
        self.user = self.root / "user"
        self.home = self.user / ".recall"
        self.user.mkdir(parents=True)
        #: On PATH. It holds only git and the shells, so that a test can never reach a real host by accident.
        self.tools = self.root / "tools"
        self.tools.mkdir()
        self.env = {"HOME": str(self.user), "PATH": f"{BIN}{os.pathsep}{self.tools}", "LANG": "C.UTF-8"}
        if sys.platform == "win32":
            self.env |= {"USERPROFILE": str(self.user), "SYSTEMROOT": os.environ["SYSTEMROOT"]}
        for program in map(Path, filter(None, map(shutil.which, ("git", "sh", "bash")))):
            if sys.platform == "win32":  # making a link takes a privilege there
                self.env["PATH"] += f"{os.pathsep}{program.parent}"
            else:
                (self.tools / program.name).symlink_to(program)
        self.project = self.repository("app")

    def run(
        self,
        argv: Sequence[str | Path],
        *,
        cwd: Path | None = None,
        env: Variables = None,
        stdin: bytes = b"",
    ) -> subprocess.CompletedProcess[bytes]:
        """Run any program in the sandbox, and capture its output."""
        # Stdin is a file, since `subprocess` feeds a pipe 4 KiB at a time, too slowly for a huge payload.
        with tempfile.TemporaryFile() as file:
            file.write(stdin)
            file.seek(0)
            environ = {**self.env, **(env or {})}
            return subprocess.run(
                argv, cwd=cwd or self.project, env=environ, stdin=file, capture_output=True, timeout=120
            )

    def git(self, *arguments: str | Path, cwd: Path | None = None) -> str:
        """Run git, which must succeed, and return its output."""
        done = self.run(
            ["git", "-c", "user.name=Test", "-c", "user.email=test@example.test", *arguments], cwd=cwd
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    def repository(self, name: str, remote: str | None = None) -> Path:
        """Create another git repository, with one commit, and return its path."""
        path = self.root / "work" / name
        path.mkdir(parents=True)
        self.git("init", "-q", cwd=path)
        self.git("commit", "-q", "--allow-empty", "-m", "start", cwd=path)
        if remote:
            self.git("remote", "add", "origin", remote, cwd=path)
        return path

    def recall(
        self, *arguments: str | Path, exits: int = 0, **options: Any
    ) -> subprocess.CompletedProcess[str]:
        """Run the `recall` command, which must exit with the code `exits`."""
        done = self.run([BIN / "recall", *arguments], **options)
        stdout, stderr = done.stdout.decode(), done.stderr.decode()
        assert done.returncode == exits, stdout + stderr
        return subprocess.CompletedProcess(done.args, done.returncode, stdout, stderr)

    def json(self, *arguments: str | Path, **options: Any) -> Any:
        """Run the `recall` command with `--json`, and parse its output."""
        return json.loads(self.recall(*arguments, "--json", **options).stdout)

    def everything(self) -> list[dict[str, Any]]:
        """Wait for background work, and return every memory, newest first."""
        self.recall("flush")
        return list(self.json("list", "--global", "--all", "--state", "any"))

    def open(self, **variables: str) -> Recall:
        """Return a `Recall` handle in this process, on the sandbox's home."""
        return Recall(self.env | variables)

    def remember(
        self,
        text: str,
        *,
        cwd: Path | None = None,
        origin: Origin = "user",
        env: Variables = None,
        **fields: Any,
    ) -> Remembered:
        """Store a memory directly, without a hook or a command."""
        recall = self.open(**(env or {}))
        return recall.remember(Draft(text=text, origin=origin, **fields), recall.project(cwd or self.project))

    def send(self, runtime: str, payload: Mapping[str, Any] | bytes, **options: Any) -> Reply:
        """Run the real hook as a host would. It must exit 0, unless it stops a tool call."""
        stdin = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        done = self.run([BIN / "recall-hook", runtime], stdin=stdin, **options)
        reply = reply_from(self.open().runtime(runtime), done)
        assert reply.stop or (done.returncode, done.stderr) == (0, b"")
        return reply

    def install_plugin(self, name: str, source: str) -> None:
        """Install `source` as a plugin for the sandbox's commands. The public names in it are imported."""
        site, module = self.root / "site", f"plugin_{name.replace('-', '_')}"
        metadata = site / f"{module}-1.2.dist-info"
        metadata.mkdir(parents=True, exist_ok=True)
        (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: recall-{name}\nVersion: 1.2\n")
        (metadata / "entry_points.txt").write_text(f"[recall]\n{name} = {module}\n")
        # Import only the names that are used, since the whole API would take most of a hook's time.
        words = {"hookimpl", *re.findall(r"\w+", source)}
        used = ", ".join(sorted(words.intersection(recall_core.__all__)))  # type: ignore[attr-defined]
        (site / f"{module}.py").write_text(f"from recall_core import {used}\n{textwrap.dedent(source)}")
        # A file of this name prevents cached bytecode, which could outlast a quick change to the source.
        (site / "__pycache__").touch()
        folders = [str(site), *self.env.get(PLUGIN_PATH_VARIABLE, "").split(os.pathsep)]
        self.env[PLUGIN_PATH_VARIABLE] = os.pathsep.join(dict.fromkeys(filter(None, folders)))

    def files(self) -> dict[Path, bytes | None]:
        """Return the content of each file outside Recall's home, by path. A folder's content is None."""
        paths = [path for top in (self.user, self.root / "work") for path in top.rglob("*")]
        return {
            path: path.read_bytes() if path.is_file() else None
            for path in paths
            if not path.is_relative_to(self.home)
        }

    def processes(self) -> list[int]:
        """Return the ids of the processes that run with this home. A system without /proc gives none."""
        found = []
        for environ in Path("/proc").glob("[0-9]*/environ"):
            with contextlib.suppress(OSError):
                if f"HOME={self.user}".encode() in environ.read_bytes().split(b"\0"):
                    found.append(int(environ.parent.name))
        return found


def eventually(condition: Callable[[], Result], seconds: float = 60, pause: float = 0.02) -> Result:
    """Wait until `condition` returns a true value, and return that. The limit only ends a failed test."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return result
