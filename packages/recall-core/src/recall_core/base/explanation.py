"""What a plugin says about its answer in a trial."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from recall_core.base.records import Record


class Explanation(Record):
    """A plugin's answer to `explain_trial`: why it replied as it did, and what it would learn."""

    #: A sentence on why the plugin answered as it did, or had nothing to say.
    reason: str = ""
    #: For the id of each memory that the answer rests on, a sentence on why.
    causes: Mapping[str, str] = {}
    #: What would be learned from a prompt, as `recall classify --json` prints it.
    learning: Mapping[str, Any] | None = None
