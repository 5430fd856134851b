"""Running git for a sync: with the user's credentials, without their other habits, and never for ever."""

from __future__ import annotations

import contextlib
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from recall_core import RecallError, redact

TIMEOUT_SECONDS = 120
BRIEF_TIMEOUT_SECONDS = 30

# These say how to reach a remote. Git's other variables may describe the repository of a calling git hook.
_KEPT_VARIABLES = re.compile(
    r"GIT_(SSH|SSL|HTTP|PROXY|CONFIG_(?!PARAMETERS)|ASKPASS|TERMINAL_PROMPT|EXEC_PATH|ALLOW_PROTOCOL)"
)
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=",
    "core.logAllRefUpdates=false",  # A reflog would keep purged text reachable.
    "fetch.writeCommitGraph=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "protocol.ext.allow=never",
    "push.negotiate=false",
    "push.pushOption=",
)
_WITHOUT_USER_CONFIG = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_COUNT": "0"}
_WITHOUT_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",  # Git then tries neither core.askPass nor SSH_ASKPASS.
    "SSH_ASKPASS": "false",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
# Ends a process group once its own stdin closes. Unless it is told that git has finished, it first gives
# git a second to remove its lock files.
_END_GROUP = 'read _ || { kill -s TERM -- "-$0" && command -p sleep 1; }; kill -s KILL -- "-$0"'
_BOILERPLATE = re.compile(
    r"hint:|Could not read from remote|Please make sure you|and the repository exists|error: failed to push"
)
_MOST_REASON_CHARACTERS = 400


class GitError(RecallError):
    """A git command exited with an error."""


class Result(NamedTuple):
    """What a git command printed."""

    is_ok: bool
    stdout: bytes
    stderr: bytes

    @property
    def reason(self) -> str:
        """Git's complaint, on one line. An `insteadOf` may have put a credential there, which is removed."""
        printed = self.stderr.decode(errors="replace")
        lines = (line.strip().removeprefix("fatal: ") for line in printed.splitlines())
        text = " ".join(line for line in lines if line and not _BOILERPLATE.match(line))
        text = re.sub(r"://[^/\s]*@", "://", "".join(filter(str.isprintable, text)))
        return redact(text)[:_MOST_REASON_CHARACTERS].rstrip(".") or "git gave no reason"


class Git:
    """Git in one environment. Only with `may_prompt` can it ask for a password or a passphrase."""

    def __init__(self, environ: Mapping[str, str], *, may_prompt: bool, seconds: float) -> None:
        self._environ = {
            name: value
            for name, value in environ.items()
            if not name.startswith("GIT_") or _KEPT_VARIABLES.match(name)
        } | {"LC_ALL": "C"}
        self._may_prompt, self._seconds = may_prompt, seconds

    def local(self, repository: Path, *arguments: str, stdin: bytes = b"") -> bytes:
        """Return the output of a command that needs no remote, and so none of the user's config."""
        result = self._run(repository, arguments, self._environ | _WITHOUT_USER_CONFIG, self._seconds, stdin)
        if not result.is_ok:
            raise GitError(f"git {arguments[0]} failed in {repository}: {result.reason}.")
        return result.stdout

    def remote(self, repository: Path | None, *arguments: str, is_brief: bool = False) -> Result:
        """Run a command that reaches a remote. It raises only if git cannot start or takes too long."""
        if self._may_prompt:
            return self._run(repository, arguments, self._environ, None)
        seconds = min(self._seconds, BRIEF_TIMEOUT_SECONDS) if is_brief else self._seconds
        return self._run(repository, arguments, self._unattended_environ, seconds)

    @cached_property
    def _unattended_environ(self) -> dict[str, str]:
        """The environment in which git and ssh ask nothing.

        An ssh command of the user's own is left as it is. With no terminal or askpass, it cannot ask.
        """
        environ = self._environ | _WITHOUT_PROMPTS
        if environ.get("GIT_SSH_COMMAND") or environ.get("GIT_SSH"):
            return environ
        if self._run(None, ("config", "--get", "core.sshCommand"), environ, self._seconds).is_ok:
            return environ
        return environ | {"GIT_SSH_COMMAND": "ssh -o BatchMode=yes -o ConnectTimeout=20"}

    def _run(
        self,
        repository: Path | None,
        arguments: Sequence[str],
        environ: dict[str, str],
        seconds: float | None,
        stdin: bytes = b"",
    ) -> Result:
        """Run git. Without a limit in `seconds` it keeps the terminal, where the user can answer it."""
        is_at_terminal = seconds is None
        # With GIT_DIR set, git reads nothing from a repository around the current folder.
        environ = environ | {"GIT_DIR": str(repository or os.devnull)}
        settings = _SETTINGS if is_at_terminal else (*_SETTINGS, "credential.interactive=false")
        # Files, not pipes: an ssh master that keeps a pipe open would hold up the call.
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            try:
                child = subprocess.Popen(
                    ["git", *(word for setting in settings for word in ("-c", setting)), *arguments],
                    env=environ,
                    cwd=os.path.abspath(os.sep),
                    stdin=subprocess.PIPE,
                    stdout=out,
                    stderr=err,
                    start_new_session=not is_at_terminal,
                    umask=-1 if arguments[0] == "push" else 0o077,  # A local remote keeps its own modes.
                )
            except OSError as error:
                raise RecallError(f"Sync needs git, which could not be started: {error.strerror}.") from None
            with _ended_afterwards(child, has_own_group=not is_at_terminal):
                try:
                    child.communicate(stdin, seconds)
                except subprocess.TimeoutExpired:
                    raise RecallError(f"git {arguments[0]} took more than {seconds:g} s.") from None
            out.seek(0)
            err.seek(0)
            return Result(child.returncode == 0, out.read(), err.read())


@contextlib.contextmanager
def _ended_afterwards(child: subprocess.Popen[bytes], *, has_own_group: bool) -> Iterator[None]:
    """End the child after the block. Its group ends too, even if this process is killed outright."""
    watcher = None
    try:
        if has_own_group and sys.platform != "win32":
            watcher = subprocess.Popen(
                ["/bin/sh", "-c", _END_GROUP, str(child.pid)],
                stdin=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        yield
    finally:
        if watcher:
            watcher.communicate(b"" if child.returncode is None else b"finished\n")
        child.terminate()
        child.wait()
