"""Lines for the user and questions for the agent, left by the worker for a later hook to pass on."""

import contextlib
import time
from pathlib import Path

from recall_core.base.home import Home, files_in, remove_files_mentioning, write_atomically
from recall_core.base.project import Project
from recall_core.base.sessions import session_key
from recall_core.base.text import checksum, one_line

SHOWN_AT_ONCE = 5


def post(home: Home, runtime: str, session: str, project: Project, text: str) -> None:
    name = f"{time.time_ns()}-{session_key(runtime, session)}-{checksum(project.root)}.txt"
    with contextlib.suppress(OSError):
        write_atomically(home.notices / name, one_line(text).encode())


def take(home: Home, runtime: str, session: str, project: Project, *, from_any_session: bool) -> list[str]:
    """Each notice is taken once. `from_any_session` picks up what an ended session never showed."""
    wanted = checksum(project.root) if from_any_session else session_key(runtime, session)
    taken = []
    for file in [file for file in files_in(home.notices, ".txt") if wanted in file.name][:SHOWN_AT_ONCE]:
        with contextlib.suppress(OSError):  # whoever removes the file shows it
            text = file.read_bytes().decode(errors="replace")
            file.unlink()
            taken.append(text)
    return taken


def post_question(home: Home, project: Project, memory_id: str) -> None:
    """Have the agent ask, once, what the user meant by a vague rule."""
    with contextlib.suppress(OSError):
        write_atomically(_question(home, project, memory_id), b"")


def questions(home: Home, project: Project) -> list[str]:
    """The ids of the memories still to be asked about."""
    return [file.name.partition("-")[0] for file in files_in(home.notices, _question(home, project, "").name)]


def drop_question(home: Home, project: Project, memory_id: str) -> None:
    with contextlib.suppress(OSError):
        _question(home, project, memory_id).unlink()


def remove_mentioning(home: Home, mention: str) -> None:
    remove_files_mentioning(files_in(home.notices, ".txt"), mention)


def _question(home: Home, project: Project, memory_id: str) -> Path:
    return home.notices / f"{memory_id}-{checksum(project.root)}.ask"
