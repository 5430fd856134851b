"""Counting the rules that an agent says it has applied."""

from __future__ import annotations

import contextlib
import re

from recall_core.base.errors import UnknownMemoryError
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.contexts.worker import WorkerContext
from recall_core.language.stems import subject_roots
from recall_core.store import activity
from recall_core.store.reader import Selection, Store

MAX_CITATIONS = 20
CANDIDATES = 5
#: Of the citation's words, since an agent shortens the rule and puts it in its own.
MIN_SHARE_FOUND = 0.6

_CITATION = re.compile(r"(?i)\(applied from memory:((?:[^()]|\([^()]{0,200}\)){1,600})\)")
_ID = re.compile(r"\b[0-9a-f]{8,32}\b")


def count(message: str, context: WorkerContext) -> None:
    citations = _CITATION.findall(message)[:MAX_CITATIONS]
    cited = (_cited(context.transaction, context.project, words) for words in citations)
    for memory_id in {memory.id for memory in cited if memory}:
        activity.add_to_tally(context.transaction, memory_id, "cited", context.at)


def _cited(store: Store, project: Project, words: str) -> Memory | None:
    for memory_id in _ID.findall(words):
        with contextlib.suppress(UnknownMemoryError):
            return store.get(memory_id, project)
    cited = subject_roots(words)
    for memory in store.search(words, Selection(project=project), CANDIDATES):
        shared = cited & subject_roots(f"{memory.text} {memory.fix or ''}")
        if shared and len(shared) >= MIN_SHARE_FOUND * len(cited):
            return memory
    return None
