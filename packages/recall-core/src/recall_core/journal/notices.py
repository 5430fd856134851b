"""Lines for the user and questions for the agent, left by the worker for a later hook to pass on."""

import contextlib
import time
from pathlib import Path

from recall_core.base.home import (
    Home,
    files_in,
    remove_files_mentioning,
    seconds_since_written,
    write_atomically,
)
from recall_core.base.memory import QUIET_AFTER_SECONDS
from recall_core.base.project import Project
from recall_core.base.sessions import session_key
from recall_core.base.text import checksum, one_line

SHOWN_AT_ONCE = 5
#: A notice that starts this way is not shown once its proposal has gone quiet.
PROPOSAL = "Recall proposes"
#: The session key that is set from a typed `recall keep` or `recall drop` until the worker has answered it.
DECISION_KEY = "decision"

_ANSWER_SUFFIX = "-answer.txt"


def post(
    home: Home, runtime: str, session: str, project: Project, text: str, *, is_answer: bool = False
) -> None:
    """Leave a line for the session's next hook to show to the user."""
    suffix = _ANSWER_SUFFIX if is_answer else ".txt"
    name = f"{time.time_ns()}-{session_key(runtime, session)}-{checksum(project.root)}{suffix}"
    with contextlib.suppress(OSError):
        write_atomically(home.notices / name, one_line(text).encode())


def take(home: Home, runtime: str, session: str, project: Project, *, from_any_session: bool) -> list[str]:
    """Return the session's next few notices and delete them, so that each is shown once.

    With `from_any_session`, take the project's instead, which include those that an ended session never
    showed.
    """
    wanted = checksum(project.root) if from_any_session else session_key(runtime, session)
    return _taken([file for file in files_in(home.notices, ".txt") if wanted in file.name][:SHOWN_AT_ONCE])


def take_answers(home: Home, key: str) -> str:
    """Like `take`, for only the answers to the decisions of the session with this key."""
    return " ".join(_taken([file for file in files_in(home.notices, _ANSWER_SUFFIX) if key in file.name]))


def _taken(files: list[Path]) -> list[str]:
    taken = []
    for file in files:
        with contextlib.suppress(OSError):  # Only the hook that removes the file shows it.
            text = file.read_bytes().decode(errors="replace")
            is_stale = text.startswith(PROPOSAL) and seconds_since_written(file) > QUIET_AFTER_SECONDS
            file.unlink()
            if not is_stale:
                taken.append(text)
    return taken


def post_question(home: Home, project: Project, memory_id: str) -> None:
    """Have the agent ask, once, what the user meant by a vague rule."""
    with contextlib.suppress(OSError):
        write_atomically(_question_file(home, project, memory_id), b"")


def questions(home: Home, project: Project) -> list[str]:
    """Return the ids of the memories that the agent has yet to ask about."""
    suffix = _question_file(home, project, "").name
    return [file.name.partition("-")[0] for file in files_in(home.notices, suffix)]


def drop_question(home: Home, project: Project, memory_id: str) -> None:
    """Remove the question about a memory."""
    with contextlib.suppress(OSError):
        _question_file(home, project, memory_id).unlink()


def remove_mentioning(home: Home, mention: str) -> None:
    """Delete the waiting notices that contain this text."""
    remove_files_mentioning(files_in(home.notices, ".txt"), mention)


def _question_file(home: Home, project: Project, memory_id: str) -> Path:
    return home.notices / f"{memory_id}-{checksum(project.root)}.ask"
