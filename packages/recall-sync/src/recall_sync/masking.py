"""Taking a purge's traces out of steps, which are otherwise never changed."""

from __future__ import annotations

import fnmatch
import glob
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from recall_core import Traces
from recall_sync import steps
from recall_sync.layout import as_text
from recall_sync.records import MASK, Record
from recall_sync.steps import Step, Values

#: The fields that hold words. Ids, times and states must stay valid.
_WORDS = (
    "text", "fix", "key", "subject", "predicate", "object", "guards", "held_guards", "quote", "doubt",
    "source", "metadata", "folder", "branch",
)  # fmt: skip


def count_masks(data: Any) -> int:
    """Count the places in JSON data where a purge has taken something out."""
    return as_text(data).count(MASK)


def masked(value: Any, traces: Traces) -> Any:
    """Return JSON data with the traces masked."""
    return json.loads(traces.masked(json.dumps([value])))[0]


def without_traces(record: Record, traces: Traces) -> Record:
    """Return a record with the traces masked in its steps, and without the answers that have any."""
    if not traces.found_in(as_text(record.as_json())):
        return record
    cleaned = {
        name: _with_words(step, {each: masked(step.sets[each], traces) for each in step.sets.keys() & _WORDS})
        for name, step in record.steps.items()
    }
    answers = {name: each for name, each in record.answers.items() if not traces.found_in(as_text(each))}
    return replace(record, steps=cleaned, answers=answers)


def with_masks_of(known: Mapping[str, Step], values: Values, history: Sequence[Values]) -> dict[str, Step]:
    """Return the steps with the masks that a purge has put in a stored memory."""
    result = dict(known)
    if count_masks([values, history]):
        for name, ours in zip(steps.ids_of(history), steps.changes_in(values, history), strict=True):
            if step := known.get(name):
                shared = step.sets.keys() & ours.keys() & set(_WORDS)
                hidden = {each: ours[each] for each in shared if _hides(ours[each], step.sets[each])}
                result[name] = _with_words(step, hidden)
    return result


def _hides(ours: Any, theirs: Any) -> bool:
    """True if our value is theirs with more of it masked."""
    parts, whole = as_text(ours).split(MASK), as_text(theirs)
    is_shorter = len("".join(parts)) < len(whole.replace(MASK, ""))
    return is_shorter and fnmatch.fnmatchcase(whole, "*".join(map(glob.escape, parts)))


def _with_words(step: Step, words: Values) -> Step:
    return replace(step, sets=step.sets | words)
