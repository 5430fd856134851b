"""Whether Recall is working, and what it would do."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from recall_core.app import Recall
from recall_core.base import clock
from recall_core.base.checks import Check
from recall_core.base.errors import RecallError
from recall_core.base.project import Project
from recall_core.base.public import public
from recall_core.base.records import Record
from recall_core.cli.doctor import every_check
from recall_core.cli.status import host_status
from recall_core.frontend import trials
from recall_core.llm.ledger import DAY
from recall_core.memories.briefing import BYTES_PER_TOKEN
from recall_core.store import daily, statistics


class Day(Record):
    #: In ISO 8601, and in UTC.
    date: str
    learned: int
    repeated: int
    stopped: int
    overridden: int
    hook_tokens: int
    mcp_tokens: int
    #: Of all projects, since they share the cap.
    model_calls: int


class Host(Record):
    title: str
    #: In the current project. None where that cannot be told.
    wired: bool | None
    #: From any project.
    last_call: str | None


@public(
    "__init__", "days", "hosts", "checks", "try_command", "try_prompt", "has_sessions", "sessions", "session"
)
class Inspector:
    """Reports and trials for a front end. Nothing here changes a memory or is recorded."""

    def __init__(self, recall: Recall) -> None:
        self._recall = recall

    def days(self, project: Project | None, count: int) -> list[Day]:
        """Return the last `count` days of a project, or of all, ending with today."""
        dates = [daily.day_of(clock.ago(back * DAY)) for back in reversed(range(max(count, 1)))]
        with self._recall.read() as store:
            totals = daily.since(self._recall.home, store, dates[0], project)
            learned = statistics.rules_learned_by_day(store, dates[0], project)
            repeated = statistics.rules_repeated_by_day(store, dates[0], project)
        return [
            Day(
                date=date,
                learned=learned[date],
                repeated=repeated[date],
                stopped=totals[date, "stopped"],
                overridden=totals[date, "overridden"],
                hook_tokens=round(totals[date, "hook bytes"] / BYTES_PER_TOKEN),
                mcp_tokens=round(totals[date, "tool bytes"] / BYTES_PER_TOKEN),
                model_calls=totals[date, "model calls"],
            )
            for date in dates
        ]

    def hosts(self) -> list[Host]:
        return [Host.from_dict(host_status(self._recall, each)) for each in self._recall.runtimes.values()]

    def checks(self) -> list[Check]:
        """Run the checks of `recall doctor`. They read the whole store and try each hook, so are slow."""
        return every_check(self._recall)

    def try_command(self, command: str) -> trials.Trial:
        """Say what an agent in the current project would be told about a shell command, which is not run."""
        return trials.of_command(self._recall, command)

    def try_prompt(self, text: str) -> trials.Trial:
        """Say what would be sent with a prompt, and learned from it without a model."""
        return trials.of_prompt(self._recall, text)

    def has_sessions(self) -> bool:
        """True if a plugin that keeps past sessions is enabled."""
        return bool(self._recall.plugins.in_order("find_sessions"))

    def sessions(
        self, project: Project | None, query: str, filters: Mapping[str, str], *, limit: int
    ) -> Mapping[str, Any]:
        """Return the first answer to `find_sessions`. Raises `RecallError` if there is none."""
        asked = {"query": query, "filters": filters, "project": project, "limit": limit}
        return self._first_answer("find_sessions", "No plugin can list sessions. See `recall doctor`.", asked)

    def session(self, session: str, *, around: int | None = None) -> Mapping[str, Any]:
        """Return the first answer to `show_session`. Raises `RecallError` if there is none."""
        asked = {"session": session, "around": around}
        return self._first_answer("show_session", "There is no such session.", asked)

    def _first_answer(self, hook: str, otherwise: str, asked: Mapping[str, Any]) -> Mapping[str, Any]:
        for _, answer in self._recall.plugins.ask(hook, dict, recall=self._recall, **asked):
            return answer
        raise RecallError(otherwise)
