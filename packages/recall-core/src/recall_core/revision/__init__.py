"""How a new rule relates to a stored one, decided without a model."""

from typing import Literal

from recall_core.contradiction import contradicts
from recall_core.store.terms import index_terms

__all__ = ["Relation", "compare", "contradicts", "related_words"]

Relation = Literal["independent", "restates", "reverses", "unsure"]


def compare(old: str, new: str) -> Relation:
    if old.split() == new.split():
        return "restates"
    if not contradicts(old, new):
        return "independent"
    return "reverses" if set(index_terms(old)) == set(index_terms(new)) else "unsure"


def related_words(text: str) -> str:
    return " ".join(text.split()[:100])
