"""Runs commands, hooks, workers and MCP servers in forks of a process that has their modules already.

Importing is most of their time, and the tests run thousands. Each still reads its environment, loads its
plugins and exits as a process of its own. The hooks that a real host runs start cold, and so does everything
in a `cold` test.
"""

import atexit
import contextlib
import gc
import importlib
import marshal
import os
import pkgutil
import re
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

from recall_core.base.interpreter import complete_module_path
from recall_core.testing.sandbox import BIN

MODULES = """
    typer._adapters pydantic.main pydantic_settings rich.console rich.table tomlkit importlib_metadata
    typer._click.decorators mcp.server mcp.server.stdio anyio._backends._asyncio tree_sitter_bash markdown_it
"""
PACKAGES = (
    "recall_core",
    "recall_claude_code",
    "recall_codex",
    "recall_copilot",
    "recall_gemini",
    "recall_history",
    "recall_kiro",
    "recall_opencode",
    "recall_pi",
    "recall_repo",
    "recall_sync",
    "recall_team",
)
# Run as programs, or with heavy imports that few tests need.
LEFT_OUT = re.compile(r"recall_core\.(worker\.__main__|hook\.resident|testing)|recall_repo\.graph\.")
WORKER = "recall_core.worker"
TIMEOUT_SECONDS = 120

# A .pth file runs this as core is imported. A worker or a server then only waits for the fork that stands in.
STAND_IN = """
import sys
argv = sys.orig_argv
is_server = argv[3:5] == [{recall!r}, "mcp"] and argv[5:6] in (["start"], ["server"])
if is_server or {worker!r} in argv:
    import marshal, os, socket
    line = socket.socket(socket.AF_UNIX)
    line.connect({address!r})
    socket.send_fds(line, [b"."], [0, 1, 2])
    argv, cwd = (argv[3:], os.getcwd()) if is_server else (argv[argv.index({worker!r}) :], "/")
    line.sendall(marshal.dumps((argv, cwd, dict(os.environ))))
    line.shutdown(socket.SHUT_WR)
    os._exit(line.recv(1)[0])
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
        return subprocess.CompletedProcess(argv, exit_code[0], out.read(), err.read())


def folder():
    """On RECALL_PLUGIN_PATH, it makes workers and servers start warm."""
    with _starting:
        return _start()


@cache
def _start():
    place = Path(tempfile.mkdtemp(prefix="recall-warm-"))
    (place / "warm.pth").write_text("import warm_stand_in\n")
    (place / "warm_stand_in.py").write_text(
        STAND_IN.format(worker=WORKER, recall=str(BIN / "recall"), address=str(place / "socket"))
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
    for name in MODULES.split():
        importlib.import_module(name)
    for package in map(importlib.import_module, PACKAGES):
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not LEFT_OUT.match(found.name):
                importlib.import_module(found.name)
    importlib.import_module("recall_core.plugin.discovery").discover(disabled=())
    # These build their tables and compile their patterns on first use.
    for rule in ("use pnpm here, not npm", "never edit dist/ by hand", "always run the tests first"):
        importlib.import_module("recall_core.features.capture.classifier").find_rules(rule)
        importlib.import_module("recall_core.language.compare").compare(rule, "never use npm")
        importlib.import_module("recall_core.features.guards.plain").compile_rule(rule)
    _build_commands_once()
    gc.freeze()
    running = {}
    while sys.stdin not in (ready := select.select([listener, sys.stdin, *running], [], [])[0]):
        for ended in running.keys() & ready:
            pid, line = running.pop(ended)
            os.close(ended)
            with line, contextlib.suppress(OSError):
                line.send(bytes([os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) % 256]))
        if listener in ready:
            line = listener.accept()[0]
            if not (pid := os.fork()):
                for each in (listener, *(other for _, other in running.values())):
                    each.close()
                _become_the_command(line)
            running[os.pidfd_open(pid)] = pid, line


def _build_commands_once():
    """The first command in each home builds every command, and most of that time is Typer's."""
    typer, root = map(importlib.import_module, ("typer.main", "recall_core.cli.root"))
    typer.get_command_from_info = cache(typer.get_command_from_info)
    with tempfile.TemporaryDirectory() as home:
        root.build(importlib.import_module("recall_core.app").Recall({"HOME": home}))


def _become_the_command(line):
    signal.alarm(TIMEOUT_SECONDS)
    exit_code = 1
    try:
        with line, line.makefile("rb") as request:
            for number, descriptor in enumerate(socket.recv_fds(line, 1, 3)[1]):
                os.dup2(descriptor, number)
                os.close(descriptor)
            sys.argv, cwd, environ = marshal.loads(request.read())
        for number, name in enumerate(("stdin", "stdout", "stderr")):  # they remember what they were
            errors = getattr(sys, name).errors
            setattr(sys, name, os.fdopen(number, "w" if number else "r", errors=errors, closefd=False))
        os.environ.clear()
        os.environ.update(environ)
        complete_module_path()
        os.chdir(cwd)
        (runpy.run_module if sys.argv[0] == WORKER else runpy.run_path)(sys.argv[0], run_name="__main__")
        exit_code = 0
    except SystemExit as exit:
        exit_code = exit.code or 0
    except BaseException:  # noqa: BLE001 - as the interpreter would
        traceback.print_exc()
    finally:
        try:
            sys.stdout.flush(), sys.stderr.flush()
        finally:
            os._exit(exit_code)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
