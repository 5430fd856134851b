"""How a new rule relates to a stored one, decided without a model."""

from recall_core.revision.comparison import compare, contradicts
from recall_core.revision.difference import Relation
from recall_core.revision.related import related_words

__all__ = ["Relation", "compare", "contradicts", "related_words"]
