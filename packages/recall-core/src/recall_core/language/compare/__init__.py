"""How a new rule relates to a stored one, decided without a model."""

from recall_core.language.compare.comparison import compare, contradicts
from recall_core.language.compare.difference import Relation
from recall_core.language.compare.related import mentions_of, related_words, subjects_of

__all__ = ["Relation", "compare", "contradicts", "mentions_of", "related_words", "subjects_of"]
