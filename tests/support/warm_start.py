"""Runs the `recall` script and workers in forks of a process that has their modules imported already.

Importing is most of their time, and the tests run thousands. Each still reads its environment, loads its
plugins and exits as a process of its own. Hooks always start cold, and so does everything in a `cold` test.
"""

import atexit
import fcntl
import gc
import importlib
import marshal
import os
import resource
import runpy
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
from functools import cache
from pathlib import Path

MODULES = """
    typer._adapters pydantic.main pydantic_settings rich.console rich.table tomlkit importlib_metadata
"""
OWN_MODULES = """
    cli lane configuration discovery capture.learning capture.refining guards.plain.compiling guards.deriving
    relevance.triggers library.review transfer.importing outcomes.recording outcomes.reading.pairing
    checkpoints.automatic hygiene.janitor hygiene.compacting models.model models.rule_questions
"""
WORKER = "recall_core.worker"
TIMEOUT_SECONDS = 120

# Python runs this as it starts. The worker that a hook started then only waits for the fork that stands in.
SITECUSTOMIZE = """
import sys
if {worker!r} in sys.orig_argv:
    import marshal, os, socket
    line = socket.socket(socket.AF_UNIX)
    line.connect({address!r})
    socket.send_fds(line, [b"."], [0, 1, 2])
    line.sendall(marshal.dumps((sys.orig_argv[sys.orig_argv.index({worker!r}) :], "/", dict(os.environ))))
    line.shutdown(socket.SHUT_WR)
    line.recv(1)
    os._exit(0)
"""
_starting = threading.Lock()


def run(argv, cwd, environ, stdin):
    """As `subprocess.run` with its output captured."""
    argv = list(map(os.fspath, argv))
    with (
        socket.socket(socket.AF_UNIX) as line,
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as out,
        tempfile.TemporaryFile() as err,
    ):
        given.write(stdin)
        given.seek(0)
        line.connect(str(folder() / "socket"))
        socket.send_fds(line, [b"."], [each.fileno() for each in (given, out, err)])
        line.sendall(marshal.dumps((argv, os.fspath(cwd), environ)))
        line.shutdown(socket.SHUT_WR)
        exit_code = line.recv(1)
        out.seek(0), err.seek(0)
        return subprocess.CompletedProcess(argv, exit_code[0] if exit_code else -1, out.read(), err.read())


def folder():
    """On PYTHONPATH, it makes workers start warm."""
    with _starting:
        return _start()


@cache
def _start():
    place = Path(tempfile.mkdtemp(prefix="recall-warm-"))
    (place / "sitecustomize.py").write_text(
        SITECUSTOMIZE.format(worker=WORKER, address=str(place / "socket"))
    )
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(place / "socket"))
        listener.listen(64)
        argv = [sys.executable, "-I", __file__, str(listener.fileno())]
        server = subprocess.Popen(
            argv, stdin=subprocess.PIPE, pass_fds=[listener.fileno()], env={"LANG": "C.UTF-8"}
        )
    atexit.register(lambda: (server.communicate(), shutil.rmtree(place)))
    return place


def _serve(listener):
    for name in (*MODULES.split(), *(f"recall_core.{name}" for name in OWN_MODULES.split())):
        importlib.import_module(name)
    # These build their tables and compile their patterns on first use.
    for rule in ("use pnpm here, not npm", "never edit dist/ by hand", "always run the tests first"):
        importlib.import_module("recall_core.capture.classifier").find_rules(rule)
        importlib.import_module("recall_core.revision").compare(rule, "never use npm")
        importlib.import_module("recall_core.guards.plain").compile_rule(rule)
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while select.select([listener, sys.stdin], [], [])[0] == [listener]:
        with listener.accept()[0] as line:
            if not os.fork():
                listener.close()
                _become_the_command(line)


def _become_the_command(line):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.alarm(TIMEOUT_SECONDS)
    exit_code = 1
    try:
        for number, descriptor in enumerate(socket.recv_fds(line, 1, 3)[1]):
            os.dup2(descriptor, number)
            os.close(descriptor)
        sys.argv, cwd, environ = marshal.loads(line.makefile("rb").read())
        kept = fcntl.fcntl(line, fcntl.F_DUPFD_CLOEXEC, 1024)  # a worker closes those below
        os.environ.clear()
        os.environ.update(environ)
        sys.path[:0] = filter(None, environ.get("PYTHONPATH", "").split(os.pathsep))
        sys.dont_write_bytecode = "PYTHONDONTWRITEBYTECODE" in environ
        os.chdir(cwd)
        (runpy.run_module if sys.argv[0] == WORKER else runpy.run_path)(sys.argv[0], run_name="__main__")
    except SystemExit as exit:
        exit_code = exit.code or 0
    except BaseException:  # noqa: BLE001 - as the interpreter would
        traceback.print_exc()
    finally:
        try:
            sys.stdout.flush(), sys.stderr.flush()
            os.close(0)  # it may be a lock, which must be free by the time that the caller goes on
            os.write(kept, bytes([exit_code]))
        finally:
            os._exit(0)


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_NOFILE, (2048, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    _serve(socket.socket(fileno=int(sys.argv[1])))
