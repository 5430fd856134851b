"""Telling a heading that only files a rule under a topic from one that limits it, such as "Frontend"."""

from __future__ import annotations

from recall_core.base.text import vocabulary
from recall_core.language.stems import stem
from recall_core.language.words import STOP_WORDS, words_of

_TOPICS = frozenset(
    map(
        stem,
        vocabulary("""
            rule convention guideline guide standard policy practice instruction requirement constraint note
            restriction boundary guardrail principle preference tip pitfall gotcha etiquette hygiene quality
            general critical important key core hard strict best common mandatory essential project repo
            repository agent ai assistant claude development dev workflow flow process style code coding
            naming name format formatting structure layout organization safety security communication tone
            writing git github version control commit message branch branching pr pull request tool tooling
            mcp command file dependency package management manager never always dont do not forbidden
        """),
    )
)


def is_topic(heading: str) -> bool:
    words = [word for word in words_of(heading) if word not in STOP_WORDS]
    return "`" not in heading and "/" not in heading and _TOPICS.issuperset(map(stem, words))
