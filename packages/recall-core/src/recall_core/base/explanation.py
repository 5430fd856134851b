"""What a plugin says about its answer in a trial, and about its guards."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from recall_core.base.public import public
from recall_core.base.records import Record
from recall_core.base.text import shorten

MAX_ADVICE_LENGTH = 160


@public(internal_fields=["learning"])
class Explanation(Record):
    """A plugin's answer to `explain_trial`: why it replied as it did, and what it would learn."""

    #: A sentence on why the plugin answered as it did, or had nothing to say.
    reason: str = ""
    #: For the id of each memory that the answer rests on, a sentence on why.
    causes: Mapping[str, str] = {}
    #: What would be learned from a prompt, as `recall classify --json` prints it.
    learning: Mapping[str, Any] | None = None


class GuardSummary(Record):
    """What one rule's guards stop, and what they leave as advice."""

    #: A sentence, such as "Stops `npm` and `yarn`."
    stopped: str
    #: The parts of the rule that nothing stops.
    advice: Sequence[str] = ()

    def __str__(self) -> str:
        left = shorten(", ".join(f'"{part}"' for part in self.advice), MAX_ADVICE_LENGTH)
        return f"{self.stopped} Only partly enforced; left as advice: {left}." if left else self.stopped

    def as_data(self) -> dict[str, Any]:
        """Return the summary as commands print it in JSON."""
        return {"sentence": self.stopped, "partly": bool(self.advice), "advice": list(self.advice)}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> GuardSummary:
        return cls(stopped=data["sentence"], advice=data["advice"])
