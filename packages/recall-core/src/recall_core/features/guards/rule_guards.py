"""One rule's guards for a front end: who wrote them, and what narrowing them would do. Nothing is stored."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, Literal

from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.base.guard import Guard, guard_from
from recall_core.base.memory import Memory
from recall_core.base.public import public
from recall_core.base.records import Record
from recall_core.features.guards import stops
from recall_core.features.guards.deriving import in_force
from recall_core.features.guards.deriving.derivation import GuardDerivation
from recall_core.features.guards.deriving.sentences import sentence_for
from recall_core.features.guards.held import armed_among, state_of
from recall_core.features.guards.kinds.covering import covers
from recall_core.features.guards.narrowing import changes
from recall_core.features.guards.narrowing.changes import Way
from recall_core.features.guards.narrowing.replay import Replay
from recall_core.features.guards.proving import proof, steps
from recall_core.features.guards.proving.given import given_with
from recall_core.features.guards.proving.scenario import first_stop
from recall_core.memories.screen import screened_guards
from recall_core.store.reader import Store

Row = Mapping[str, Any]
Author = Literal["plain", "model", "user", "team"]

MAX_REPLAYED = 200
MAX_SUGGESTED = 6


class Described(Record):
    #: Such as "Stops `npm`."
    sentence: str
    author: Author
    #: It only warns, until the user decides in review.
    is_held: bool


class Options(Record):
    #: Empty if the rule stops nothing now.
    ways: Sequence[Way]
    #: Ways with a value, each of which would let the call pass.
    suggestions: Sequence[tuple[Way, str]] = ()


class Case(Record):
    """A past stop or an example, under the changed guards."""

    text: str
    #: None if the record has too little to tell.
    is_stopped: bool | None
    #: How often it was stopped. 0 for an example.
    times: int = 0


class Effect(Record):
    #: To give to `Curator.edit`. None for the way `off`, which is a `guard_mode`.
    guards: Sequence[Mapping[str, Any]] | None
    #: What the rule would then stop. Empty if that is nothing.
    sentence: str
    #: The chosen stop, then the rule's other stops, the latest first, then its examples.
    cases: Sequence[Case]
    #: How many older calls were not played.
    left_out: int
    #: The other rules that stop the chosen call.
    others: Sequence[Memory]


@public("__init__", "described", "options", "effect")
class RuleGuards:
    """The guards of a stored rule. A `stop` is the `number` of one of its stops."""

    def __init__(self, recall: Recall, rule: Memory) -> None:
        self._recall, self._rule, self._plugins = recall, rule, recall.plugins

    def described(self) -> list[Described]:
        """Say what each guard stops and who wrote it, whatever the rule's mode."""
        rule = self._rule
        with self._recall.read() as store:
            data = in_force.stored_guards(store, rule).data
            by_model = GuardDerivation().written_by_model(store, rule)
        claimed = proof.claimed(rule, data, self._plugins)
        return [
            Described(
                sentence=sentence_for([guard], self._plugins),
                author=_author(rule, guard, by_model),
                is_held=is_held,
            )
            for guard in map(Guard.from_data, data)
            if (is_held := state_of(rule, guard) == "waiting") or guard in claimed
        ]

    def options(self, stop: int) -> Options:
        """Return the ways in which the guard behind a stop can be changed."""
        with self._recall.read() as store:
            replay, own = self._replay(store, stop), self._own(store)
            ways = self._ways(own, targets := self._targets(own, replay))
            return Options(
                ways=ways,
                suggestions=list(islice(self._suggested(own, targets, ways, replay), MAX_SUGGESTED)),
            )

    def effect(self, stop: int, way: Way, value: str = "") -> Effect:
        """Work out a change, and play the past against it. Raises `RecallError` if it cannot be made."""
        with self._recall.read() as store:
            replay, own = self._replay(store, stop), self._own(store)
            if way not in self._ways(own, targets := self._targets(own, replay)):
                raise RecallError("This guard cannot be changed in that way.")
            changed = None if way == "off" else self._changed(own, targets, way, value.strip())
            guards = armed_among(self._rule, map(guard_from, changed or ()))
            calls = self._calls(store, stop)
            cases = [self._case(store, rows, guards) for rows in calls[:MAX_REPLAYED]]
            return Effect(
                guards=changed,
                sentence=sentence_for(guards, self._plugins),
                cases=[*cases, *self._examples(store, guards, {each.text for each in cases})],
                left_out=len(calls) - len(cases),
                others=replay.other_rules(),
            )

    def _replay(self, store: Store, stop: int) -> Replay:
        for row in stops.rows(store, None, self._rule.id, None):
            if row["seq"] == stop:
                return Replay(self._recall, store, self._rule, row)
        raise RecallError("That stop is no longer on record.")

    def _calls(self, store: Store, stop: int) -> list[list[Row]]:
        """Group the rule's stops by their call. The chosen stop comes first, and then the latest."""
        calls: dict[tuple[str, ...], list[Row]] = {}
        for row in sorted(stops.rows(store, None, self._rule.id, None), key=lambda row: row["seq"] != stop):
            calls.setdefault((row["worktree"], row["folder"], row["call"] or row["owed"]), []).append(row)
        return list(calls.values())

    def _case(self, store: Store, rows: Sequence[Row], guards: Sequence[Guard]) -> Case:
        replay = Replay(self._recall, store, self._rule, rows[0])
        return Case(text=replay.shown, is_stopped=replay.verdict(guards), times=len(rows))

    def _own(self, store: Store) -> dict[Guard, Mapping[str, Any]]:
        """Return the rule's guards, each with its data as the user would have written it."""
        return {guard_from(each): each for each in in_force.editable_guards(store, self._rule)}

    def _targets(self, own: Mapping[Guard, object], replay: Replay) -> list[Guard]:
        """Return every guard that stops the call, or else those that came of the one that stopped it."""
        armed = armed_among(self._rule, own)
        found = [each for each in armed if replay.is_faithful and replay.is_stopped_by([each])]
        was = replay.guard.replace(before=())  # a check's exceptions are in `before`
        return found or [each for each in armed if covers(was, each.replace(before=()))]

    def _ways(self, own: Mapping[Guard, object], targets: Sequence[Guard]) -> list[Way]:
        rule, armed = self._rule, armed_among(self._rule, own)
        if rule.state != "active" or rule.guard_mode == "off" or not armed:
            return []
        if rule.is_team_rule or not targets:
            return ["off"]
        ways = list(dict.fromkeys(way for each in targets for way in changes.ways_for(each)))
        return [*ways, "drop", "off"] if len(armed) > len(targets) else [*ways, "off"]

    def _changed(
        self, own: Mapping[Guard, Mapping[str, Any]], targets: Sequence[Guard], way: Way, value: str
    ) -> list[dict[str, Any]]:
        # An armed guard has to come last, since storing guards ends the hold on the last one.
        in_order = sorted(own, key=lambda guard: state_of(self._rule, guard) == "armed")
        kept = [own[each] for each in in_order if each not in targets]
        if way == "drop":
            return screened_guards(kept)
        if not value:
            raise RecallError("Give the word or the path that the change is about.")
        narrowed = [self._proved(changes.limited(each, way, value), own[each]) for each in targets]
        return screened_guards([*kept, *narrowed])

    def _proved(self, guard: Guard, earlier: Mapping[str, Any]) -> dict[str, Any]:
        """Return a changed guard's data, with those of its earlier examples that still hold."""
        if guard_from(screened_guards([guard.as_data()])[0]) != guard:
            raise RecallError("That looks like a credential, which a guard cannot hold.")
        text = self._rule.text
        examples = proof.examples_of(guard, text, given_with(earlier), plugins=self._plugins)
        if fault := proof.fault_of_written(guard, text, examples, self._plugins):
            raise RecallError(f"The guard would be too narrow: it {fault}. Turn it off instead.")
        return in_force.storable(guard, examples)

    def _suggested(
        self, own: Mapping[Guard, Mapping[str, Any]], targets: list[Guard], ways: list[Way], replay: Replay
    ) -> Iterator[tuple[Way, str]]:
        if not (replay.action and replay.is_stopped_by(targets)):
            return
        for way, value in changes.candidates(targets, replay.action):
            with contextlib.suppress(RecallError):
                narrowed = [changes.limited(each, way, value) for each in targets]
                if way in ways and replay.verdict(narrowed) is False:
                    self._changed(own, targets, way, value)  # it raises if a guard would stop nothing
                    yield way, value

    def _examples(self, store: Store, guards: Sequence[Guard], listed: set[str]) -> list[Case]:
        """Return what the rule's guards are shown to stop today, judged by these in their place."""
        rule = in_force.stored_guards(store, self._rule)
        examples = {
            steps.as_typed(example): example
            for data, given in zip(rule.data, in_force.examples_for(store, rule), strict=True)
            if state_of(self._rule, Guard.from_data(data)) == "armed"
            for example in given.must_stop
        }
        return [
            Case(text=text, is_stopped=first_stop(guards, example, self._plugins) is not None)
            for text, example in examples.items()
            if text not in listed
        ]


def _author(rule: Memory, guard: Guard, by_model: Sequence[Guard]) -> Author:
    if rule.guards is not None:
        return "team" if rule.is_team_rule else "user"
    return "model" if guard in by_model else "plain"
