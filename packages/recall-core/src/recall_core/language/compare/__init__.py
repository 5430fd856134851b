"""How a new rule relates to a stored one, decided without a model."""

from recall_core.language.compare.comparison import answers_all, compare, contradicts
from recall_core.language.compare.difference import Relation
from recall_core.language.compare.related import mentions_of, related_words, subjects_of

__all__ = ["Relation", "answers_all", "compare", "contradicts", "mentions_of", "related_words", "subjects_of"]
