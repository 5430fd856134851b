"""The context that a plugin is given in a hook, where it can read the store but not write it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from recall_core.base import turns
from recall_core.base.errors import StoreError
from recall_core.base.events import BeforeTool, Event, Outcome, Prompt
from recall_core.base.public import public
from recall_core.base.runtime import Runtime
from recall_core.base.sessions import SessionState
from recall_core.memories import places
from recall_core.memories.briefing import BYTES_PER_TOKEN, brief
from recall_core.memories.withholding import Withholding
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.app import Recall
    from recall_core.base.memory import Memory
    from recall_core.shell.action import Action
    from recall_core.store.activity import Delivery

# This can be short: readers are locked out only for the instant in which the last writer closes.
HOOK_WAIT_SECONDS = 0.1


@public(
    "runtime",
    "can_ask",
    "settings",
    "home",
    "session",
    "turn",
    "project",
    "store",
    "briefing",
    "wake_worker",
    "after_delivery",
)
class HookContext:
    """The host, project, settings, session and store of one event."""

    def __init__(self, recall: Recall, runtime: Runtime, event: Event, can_ask: bool) -> None:
        self.runtime = runtime
        #: Whether the host would put `Reply.ask` to the user.
        self.can_ask = can_ask
        #: Whether the user would see `Reply.notice`.
        self.shows_notice = False
        self.settings = recall.settings
        self.plugins = recall.plugins
        self.session = SessionState(recall.home, runtime.name, event.session)
        self.project = recall.project(event.launch_folder or self._first_folder(event))
        self.home = recall.home
        #: The size of the context that earlier plugins have put in the reply.
        self.bytes_used = 0
        #: Whether the reply has the briefing. One reply may answer several events.
        self.is_briefed = False
        # What plugins have asked for, which `Dispatch` acts on after the reply.
        self.is_urgent = False
        self.deliveries: list[tuple[str, Delivery]] = []
        self.details: dict[str, Any] = {}
        self.when_delivered: list[Callable[[], None]] = []

        self._event, self.environ = event, recall.environ
        self._store: Store | None = None

    @property
    def turn(self) -> int:
        """The number of the session's turn, from 1. A send-back or a prompt in mid-turn does not move it."""
        return turns.number(self.session)

    @property
    def store(self) -> Store:
        """The store, opened read-only on first use. Raises `StoreError` if it cannot be read."""
        if self._store is None:
            self._store = Store.open(self.home.database, self.plugins, wait_seconds=HOOK_WAIT_SECONDS)
            self._store.remember_answers()
            self._store.settings_and_cache = (self.settings, self.home.cache)
        return self._store

    @property
    def store_fault(self) -> StoreError | None:
        """Why the store cannot be opened, or why a query of this event has failed."""
        try:
            return self.store.fault
        except StoreError as error:
            return error

    def briefing(self) -> str:
        """Return the rules as at a session's start, as many as fit. Return "" if this reply has them."""
        if self.is_briefed:
            return ""
        self.is_briefed = True
        briefing = brief(self.store, self.project, self.plugins, self.bytes_left, place=self.own_folder)
        self.note_delivery(briefing.shown, "briefing")
        return briefing.text

    @property
    def bytes_left(self) -> int:
        """The bytes of context that the budget and the host's cap still allow in this reply."""
        budget = self.settings.load_budget_tokens * BYTES_PER_TOKEN
        return min(budget, self.runtime.capabilities.context_limit - self.bytes_used)

    def wake_worker(self) -> None:
        """Have `on_recorded` called for this tool call now, and not when its turn ends.

        The start of a session is usually not recorded at all without it.
        """
        self.is_urgent = True

    def note_delivery(self, memories: Iterable[Memory], how: Delivery) -> None:
        """Record that these memories are in the reply, and how they were delivered."""
        self.deliveries += [(memory.id, how) for memory in memories]

    @cached_property
    def action(self) -> Action:
        """The commands and file changes of the event's tool call."""
        from recall_core.shell.action import Action

        assert isinstance(self._event, BeforeTool | Outcome)
        return Action(self._event.call, self._event.cwd, self.project, self.environ)

    @cached_property
    def own_folder(self) -> places.Place:
        """The agent's folder, as the place that its briefing is for."""
        place = places.of_folder(self.project, self._event.cwd)
        place.wants_every_folder = not self.runtime.capabilities.advises_tool_calls
        return place

    @cached_property
    def place(self) -> places.Place:
        """Where the event happens: the paths of its tool call, or the agent's folder and a prompt's paths."""
        if isinstance(self._event, BeforeTool):
            return places.of_call(self.action)
        if isinstance(self._event, Prompt) and not self.own_folder.wants_every_folder:
            return places.of_prompt(self.project, self._event.cwd, self._event.text)
        return self.own_folder

    def holding_at(self, place: places.Place, memories: list[Memory]) -> list[Memory]:
        """Return those of the memories that may be sent to an agent at this place."""
        return Withholding(self.store, self.project, self.plugins).at(place).removed_from(memories)

    def after_delivery(self, action: Callable[[], None]) -> None:
        """Run `action` once the host has the reply, and not at all if the hook is cut off before."""
        self.when_delivered.append(action)

    def close(self) -> None:
        """Close the store, if it was opened."""
        if self._store:
            self._store.close()

    def _first_folder(self, event: Event) -> str:
        """Return the folder that the session began in. It keeps that project wherever the agent goes."""
        if isinstance(folder := self.session.get("folder"), str):
            return folder
        self.session.set("folder", event.cwd)
        return event.cwd
