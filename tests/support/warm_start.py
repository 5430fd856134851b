"""Runs the installed `recall` script in a fork of a process that has its modules imported already.

Importing is most of a command's time, and the tests run thousands. Each command still reads its
environment, loads its plugins and exits as a process of its own.
"""

import atexit
import gc
import importlib
import os
import pickle
import runpy
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
from functools import cache

LIBRARIES = (
    *("typer", "typer._adapters", "pydantic.main", "pydantic_settings", "rich.console", "rich.table"),
    *("sqlite_utils", "filelock", "tomlkit", "importlib_metadata", "pluggy"),
    *("recall_core.cli", "recall_core.lane", "recall_core.configuration", "recall_core.discovery"),
    *("recall_core.capture.learning", "recall_core.guards.plain.compiling", "recall_core.guards.deriving"),
    *("recall_core.relevance.triggers", "recall_core.library.review", "recall_core.transfer.importing"),
)
TIMEOUT_SECONDS = 120
_sending = threading.Lock()


def run(argv, cwd, environ, stdin):
    """As `subprocess.run` with its output captured."""
    argv = list(map(os.fspath, argv))
    ours, theirs = socket.socketpair()
    with (
        ours,
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as out,
        tempfile.TemporaryFile() as err,
    ):
        given.write(stdin)
        given.seek(0)
        with theirs, _sending:
            socket.send_fds(_parent(), [b"."], [each.fileno() for each in (given, out, err, theirs)])
        ours.sendall(pickle.dumps((argv, os.fspath(cwd), environ)))
        ours.shutdown(socket.SHUT_WR)
        exit_code = ours.recv(1)
        out.seek(0), err.seek(0)
        return subprocess.CompletedProcess(argv, exit_code[0] if exit_code else -1, out.read(), err.read())


@cache
def _parent():
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen([sys.executable, "-I", __file__], stdin=theirs, env={"LANG": "C.UTF-8"})
    atexit.register(lambda: (ours.close(), process.wait()))
    return ours


def _serve():
    for name in LIBRARIES:
        importlib.import_module(name)
    # These build their tables and compile their patterns on first use.
    importlib.import_module("recall_core.revision").compare("use pnpm", "never use npm")
    importlib.import_module("recall_core.guards.plain").compile_rule("use pnpm here, not npm")
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    requests = socket.socket(fileno=os.dup(0))
    while descriptors := socket.recv_fds(requests, 1, 4)[1]:
        if not os.fork():
            requests.close()
            _become_the_command(*descriptors)
        for descriptor in descriptors:
            os.close(descriptor)


def _become_the_command(stdin, stdout, stderr, line):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.alarm(TIMEOUT_SECONDS)
    os.set_inheritable(line, False)
    for number, descriptor in enumerate((stdin, stdout, stderr)):
        os.dup2(descriptor, number)
        os.close(descriptor)
    with open(line, "rb", closefd=False) as request:
        sys.argv, cwd, environ = pickle.load(request)
    os.environ.clear()
    os.environ.update(environ)
    sys.path[:0] = filter(None, [environ.get("PYTHONPATH")])
    sys.dont_write_bytecode = "PYTHONDONTWRITEBYTECODE" in environ
    exit_code = 1
    try:
        os.chdir(cwd)
        runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as exit:
        exit_code = exit.code or 0
    except BaseException:  # noqa: BLE001 - as the interpreter would
        traceback.print_exc()
    finally:
        sys.stdout.flush(), sys.stderr.flush()
        os.write(line, bytes([exit_code]))
        os._exit(0)


if __name__ == "__main__":
    _serve()
