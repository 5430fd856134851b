"""A memory's line on the remote."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from recall_sync import steps
from recall_sync.layout import File, require, shard_of
from recall_sync.steps import Replayed, Step

#: What a purge leaves in place of a word.
MASK = "[erased]"
ID = re.compile(r"[0-9a-f]{32}")
TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z")
_NOT_PROPOSED = ("superseded_by", "valid_until", "deletion_requested_at", "held_guards", "overrides")


@dataclass(frozen=True)
class Record:
    """All that any machine has published about one memory."""

    id: str
    steps: Mapping[str, Step] = field(default_factory=dict)
    #: What models have said of its wordings, by the names that `Replicas.rows` gives.
    answers: Mapping[str, Any] = field(default_factory=dict)
    #: By a project's alias, the others that some machine knows that project by.
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    #: How often it was erased or imported again. While that is odd, the record has nothing else.
    life: int = 0

    @cached_property
    def replayed(self) -> Replayed:
        """What its steps come to."""
        return steps.replay(self.steps)

    @property
    def project(self) -> tuple[str, ...]:
        """Its project's aliases, the one that it was published under first. A universal memory has none."""
        alias = self.replayed.values["project"]
        return () if alias is None else (alias, *self.aliases.get(alias, ()))

    def as_json(self) -> dict[str, Any]:
        """Return it as it is written, without what is empty."""
        ordered = sorted(self.steps.values(), key=lambda step: (step.at, step.id))
        written = [{name: value for name, value in vars(step).items() if value} for step in ordered]
        parts = {"steps": written, "answers": self.answers, "aliases": self.aliases, "life": self.life}
        return {"id": self.id} | {name: value for name, value in parts.items() if value}

    def proposals(self) -> Iterator[Record]:
        """Yield a proposal for each edit that was set aside. Every machine would make the same one."""
        for edit in self.replayed.set_aside:
            if MASK in steps.what_it_says(edit):  # its proposal was purged
                continue
            digest = hashlib.sha256(f"{self.id} {steps.what_it_says(edit)}".encode()).hexdigest()
            values = self.replayed.values | steps.part_of(edit, steps.WORDING)
            values |= {name: steps.DEFAULTS[name] for name in _NOT_PROPOSED}
            values |= {
                "state": "proposed",
                "doubt": f"it is an edit of {self.id[:8]}, which another machine edited too",
                "conflicts_with": self.id,
                "metadata": {**(values["metadata"] or {}), "rewords": self.id},
            }
            made = {"at": edit.at, "action": "split off", "actor": "user"}
            [name] = steps.ids_of([made])
            first = Step(name, edit.at, "split off", "user", steps.without_defaults(values))
            # Its id starts as the memory's does, so that both are in one file.
            yield Record(self.id[:2] + digest[:30], {name: first}, self.answers, self.aliases)


def read_shard(path: str, data: bytes) -> File[Record]:
    """Read a file of memories. Their values are checked later, by the store that takes them in."""

    def read(given: Any) -> Record:
        listed = [Step(**{"sets": {}, **each}) for each in given.get("steps", ())]
        record = Record(**{**given, "steps": {step.id: step for step in listed}})
        require(ID.fullmatch(record.id) and shard_of(record.id) == path)
        require(type(record.life) is int and 0 <= record.life < 1 << 31 and bool(listed) != record.life % 2)
        require(all(isinstance(each, dict) for each in record.answers.values()))
        require(all(isinstance(each, list) for each in record.aliases.values()))
        require(all(isinstance(alias, str) for each in record.aliases.values() for alias in each))
        require(all(TIME.fullmatch(step.at) and step.sets.keys() <= steps.DEFAULTS.keys() for step in listed))
        require(sorted(steps.ids_of(map(vars, listed))) == sorted(record.steps))
        require(all(each in record.steps and each != step.id for step in listed for each in step.follows))
        require(all(isinstance(step.sets.get("project") or "", str) for step in listed))
        require(not listed or record.replayed)
        return record

    return File(path, data, read)
