"""`recall-hook RUNTIME --lines`: one process for a whole session, for a host whose extension keeps it.

Each line on stdin is a JSON request with an `id`, and is answered by a line with that `id`:

    {"open": true}                                 {"enabled": bool}, for the current folder
    {"payload": {...}}                             {"stdout": "..."}, as from `recall-hook RUNTIME`
    {"tools": true}                                {"tools": [{"name", "description", "parameters"}]}
    {"tool": name, "arguments": {}, "session": id} {"text": "..."}

A request that fails is answered with {"error": "..."}. The process exits when stdin closes.
"""

import gc
import json
import os
import queue
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from typing import Any, BinaryIO

from recall_core.app import Recall
from recall_core.base import outages
from recall_core.base.errors import RecallError
from recall_core.base.interpreter import python_command
from recall_core.base.limits import MAX_PAYLOAD_BYTES
from recall_core.base.payload import Payload, parse
from recall_core.base.runtime import Response
from recall_core.hook.deadline import Deadline
from recall_core.hook.handler import Handler
from recall_core.hook.request import new_id
from recall_core.log import describe

Answer = dict[str, Any]

# Time to finish the open requests once stdin has closed. After it, even a stuck process exits.
GRACE_SECONDS = 3


class LineServer:
    """Answers a host's requests. Hooks are handled in order, and each tool request in its own thread."""

    def __init__(self, handler: Handler, requests: BinaryIO, answers: BinaryIO) -> None:
        self._handler, self._requests, self._answers = handler, requests, answers
        self._queue: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._is_closed = self._is_answering = False
        self._loaded_code = _installed_code()
        self._write_lock = threading.Lock()
        self._threads: list[threading.Thread] = []

    def serve(self) -> None:
        """Answer requests until stdin closes."""
        gc.enable()
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C in the terminal is meant for the host.
        threading.Thread(target=self._read_requests, daemon=True).start()
        while line := self._queue.get():
            try:
                self._answer(parse(line))
            except RecallError as error:
                self._handler.report(str(error))
        for thread in self._threads:
            thread.join()

    def _read_requests(self) -> None:
        while line := self._requests.readline(MAX_PAYLOAD_BYTES + 1):
            self._queue.put(line)
            while line and not line.endswith(b"\n"):  # Skip the rest of a line that is too long.
                line = self._requests.readline(1 << 20)
        self._is_closed = True
        self._queue.put(b"")
        time.sleep(GRACE_SECONDS)
        if self._is_answering:
            outages.record_missed_call(self._handler.runtime)
        os._exit(0)

    def _answer(self, request: Payload) -> None:
        if "payload" in request:
            if _installed_code() == self._loaded_code:
                self._answer_payload(request)
            else:
                self._answer_with(request, self._run_installed_hook)
        elif "open" in request:
            self._answer_with(request, self._is_enabled)
        else:  # Tools are slow to import and may wait for the store. Hooks must not wait behind them.
            work = self._list_tools if "tools" in request else self._call_tool
            thread = threading.Thread(target=self._answer_with, args=(request, work), daemon=True)
            self._threads = [each for each in self._threads if each.is_alive()] + [thread]
            thread.start()

    def _answer_payload(self, request: Payload) -> None:
        sent, deadline = [], Deadline()
        self._is_answering = True

        def send(response: Response) -> None:
            sent.append(response)
            self._is_answering = False
            if self._is_closed or deadline.is_missed:
                outages.record_missed_call(self._handler.runtime)
            self._send(request, {"stdout": response.stdout})
            if self._is_closed:  # A host that gives up waiting closes stdin.
                deadline.is_missed = True

        self._handler.handle(new_id(), lambda: request.table("payload"), send, deadline)
        self._is_answering = False
        if not sent:
            self._send(request, {"error": "The hook failed. See `recall doctor`."})

    def _run_installed_hook(self, request: Payload) -> Answer:
        """Answer a payload in a new process. After an upgrade, this one would mix old and new modules."""
        script = "from recall_core.hook import main; main()"
        done = subprocess.run(
            python_command("-c", script, self._handler.runtime),
            input=json.dumps(request.table("payload")).encode(),
            capture_output=True,
        )
        return {"stdout": done.stdout.decode(errors="replace")}

    def _is_enabled(self, request: Payload) -> Answer:
        recall = Recall()
        runtime = recall.runtime(self._handler.runtime)
        return {"enabled": runtime.is_enabled(recall.project(), recall.environ)}

    def _list_tools(self, request: Payload) -> Answer:
        from recall_core.contexts import tool_calls  # It imports pydantic, which no hook needs.

        recall = Recall()
        described = []
        for tool in recall.tools.values():
            with recall.plugins.isolated(tool.name, "register_tools"):
                schema = tool_calls.schema_of(tool)
                described.append({"name": tool.name, "description": tool.description, "parameters": schema})
        return {"tools": described}

    def _call_tool(self, request: Payload) -> Answer:
        from recall_core.contexts import tool_calls

        recall = Recall()
        if (name := request.text("tool")) not in recall.tools:
            raise RecallError(f"There is no tool named {name!r}.")
        environ = dict(recall.environ)
        if variable := recall.runtime(self._handler.runtime).session_variable:
            environ[variable] = request.text("session")
        return {"text": tool_calls.call(Recall(environ), recall.tools[name], request.table("arguments"))}

    def _answer_with(self, request: Payload, work: Callable[[Payload], Answer]) -> None:
        """Send the result of `work`, or the error that it raised."""
        try:
            answer = work(request)
        except Exception as error:  # noqa: BLE001 - every request gets an answer
            answer = {"error": describe(error)}
            if "tool" not in request:
                self._handler.report(answer["error"])
        self._send(request, answer)

    def _send(self, request: Payload, answer: Answer) -> None:
        with self._write_lock:
            self._answers.write(json.dumps({"id": request.get("id")} | answer).encode() + b"\n")
            self._answers.flush()


def _installed_code() -> tuple[int, int] | None:
    """Return a value that changes when core is installed again, which replaces this file."""
    try:
        found = os.stat(__file__)
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns
