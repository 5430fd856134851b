"""A rule's triggers, worked out when it is stored."""

from collections.abc import Sequence

from recall_core.relevance.bearing.words import pairs, telling, words_of

Triggers = dict[str, str]


def derive(text: str) -> Triggers:
    words = words_of(text[:2000])
    return dict.fromkeys(telling(words), "word") | dict.fromkeys(pairs(words[:5]), "phrase")


def with_named(
    triggers: Triggers,
    *,
    commands: Sequence[str],
    paths: Sequence[str],
    file_types: Sequence[str],
    terms: Sequence[str],
) -> Triggers:
    named = [key for name in (*commands, *paths, *file_types, *terms) for key in derive(name)]
    return triggers | dict.fromkeys(named, "named")


def index_keys(triggers: Triggers) -> list[str]:
    return list(triggers)[:60]
