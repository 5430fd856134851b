"""Which sessions may be seen. The user sees all. An agent sees its project's, unless the user allows more."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from recall_core import Project, Recall, RecallError
from recall_history import database, switch

TURN_ON = "recall history index"
_ALLOW = f"recall config set {switch.SHARED.name} true"


@dataclass(frozen=True)
class Asker:
    """The user or an agent, with the history open."""

    recall: Recall
    db: sqlite3.Connection
    is_agent: bool

    @property
    def may_see_all(self) -> bool:
        return not self.is_agent or bool(self.recall.settings.value_of(switch.SHARED))

    def projects(self, project: Project | None) -> list[str] | None:
        """Return the keys under which to look for a project's sessions. None, given or returned, is all.

        Raises `RecallError` if an agent may not look there.
        """
        with self.recall.read() as store:
            here = self.recall.project()
            if self.is_agent and store.is_paused(here):
                raise RecallError("The user has paused Recall in this project. Carry on without it.")
            key = project and store.project_id(project)
            if not (self.may_see_all or (project and key == store.project_id(here))):
                raise RecallError(
                    f"An agent sees only this project's sessions. The user can allow more with `{_ALLOW}`."
                )
            if project:
                return [key] if key else []
            if not self.is_agent:
                return None
            from recall_core import Curator  # it loads most of core, which `recall --help` must not

            return [key for key, each in Curator(self.recall).projects().items() if not store.is_paused(each)]

    def sessions_at_hand(self) -> set[str]:
        """Return the ids that hosts have given for the session that is asking."""
        variables = (runtime.session_variable or "" for runtime in self.recall.runtimes.values())
        return set(filter(None, map(self.recall.environ.get, variables)))

    def why_empty(self) -> str:
        """Say in a line why the history has no session at all, or return "" if it has one."""
        if self.db.execute("SELECT 1 FROM sessions").fetchone():
            return ""
        if switch.is_on(self.recall.home.path):
            return f"The history has no sessions yet. It follows each turn, and `{TURN_ON}` reads past ones."
        if self.is_agent:
            return f"The history is off. The user can turn it on with `{TURN_ON}`, in their own terminal."
        return f"The history is off. `{TURN_ON}` reads your agents' past sessions, and turns it on."


@contextmanager
def asking(recall: Recall, *, is_agent: bool = False) -> Iterator[Asker]:
    """Open the history for reading. Whoever asks from an agent's shell is an agent."""
    try:
        recall.require_user("read the history")
    except RecallError:
        is_agent = True
    with database.opened(recall.home.path / switch.FILE_NAME) as db:
        yield Asker(recall, db, is_agent)
