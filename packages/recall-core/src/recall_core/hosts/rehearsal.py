"""Sending events to a real hook command as a host would, in a throwaway home."""

from __future__ import annotations

import contextlib
import json
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.base.events import BeforeTool, Outcome, Prompt, Reply, SessionEnd, SessionStart, ToolCall
from recall_core.base.interpreter import PLUGIN_PATH_VARIABLE
from recall_core.base.runtime import Response, Runtime

TIMEOUT_SECONDS = 15
# Enough to start Python and find the plugins, and nothing of the user's settings or of a host's session.
_INHERITED = (
    "PATH",
    "HOME",
    "USERPROFILE",
    "SYSTEMROOT",
    "LANG",
    "LC_",
    "PYTHON",
    "LD_",
    "DYLD_",
    PLUGIN_PATH_VARIABLE,
)


class Rehearsal:
    def __init__(self, outer: Recall, runtime: Runtime, command: str | Sequence[str], folder: Path) -> None:
        self.folder = folder / "project"
        self.folder.mkdir()
        environ = {name: value for name, value in outer.environ.items() if name.startswith(_INHERITED)}
        environ |= {"RECALL_HOME": str(folder / "home"), "RECALL_LLM": "off"}
        if outer.settings.disable_plugins:
            environ["RECALL_DISABLE_PLUGINS"] = outer.settings.disable_plugins
        self.recall = Recall(environ)
        if sys.platform == "win32" and isinstance(command, str):  # plain words, which need no shell
            command = shlex.split(command)
        self._runtime, self._command = runtime, command

    def send(self, event: SessionStart | Prompt | BeforeTool | Outcome | SessionEnd) -> Reply:
        if isinstance(event, Outcome | SessionEnd):
            payload = self._runtime.rehearse_ending(event)
        else:
            payload = self._runtime.rehearse(event)
        try:
            done = subprocess.run(
                self._command,
                shell=isinstance(self._command, str),
                input=json.dumps(payload).encode(),
                capture_output=True,
                cwd=self.folder,
                env=self.recall.environ,
                timeout=TIMEOUT_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise RecallError(f"The hook did not run ({error}). Install Recall again.") from None
        return reply_from(self._runtime, done)

    def run(self, session: str, command: str) -> Reply:
        """Tell the hook that the agent is about to run a command. Nothing runs it."""
        call = ToolCall(kind="shell", name="shell", command=command)
        return self.send(BeforeTool(session=session, cwd=str(self.folder), call=call))

    def run_to_success(self, session: str, command: str) -> Reply:
        """Like `run`, and unless the hook stops the command, go on to tell it that the command succeeded."""
        reply = self.run(session, command)
        if not reply.stop:
            call = ToolCall(kind="shell", name="shell", command=command)
            self.send(Outcome(session=session, cwd=str(self.folder), call=call, status="ok"))
        return reply

    def end_turn(self, session: str) -> Reply:
        """Tell the hook that the agent has finished its turn."""
        return self.send(
            SessionEnd(session=session, cwd=str(self.folder), reason="turn", last_message="Done.")
        )


def reply_from(runtime: Runtime, done: subprocess.CompletedProcess[bytes]) -> Reply:
    stdout, stderr = (output.decode(errors="replace") for output in (done.stdout, done.stderr))
    response = Response(stdout=stdout, stderr=stderr, exit_code=done.returncode)
    return Reply() if response == Response() else runtime.read_response(response)


def can_rehearse(runtime: Runtime) -> bool:
    return runtime.rehearse(SessionStart(session="", cwd="")) is not None


def can_rehearse_send_back(runtime: Runtime) -> bool:
    end = SessionEnd(session="", cwd="", reason="turn")
    return runtime.capabilities.continues_turns and runtime.rehearse_ending(end) is not None


@contextlib.contextmanager
def rehearsal(recall: Recall, runtime: Runtime, command: str | Sequence[str]) -> Iterator[Rehearsal]:
    with tempfile.TemporaryDirectory(prefix="recall-", ignore_cleanup_errors=True) as folder:
        yield Rehearsal(recall, runtime, command, Path(folder).resolve())
