"""A question to a model, and the parts that several features build theirs from.

No instruction holds a valid answer: a program that echoes its prompt would seem to have given it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Generic

from pydantic import AfterValidator

from recall_core.base.memory import Memory
from recall_core.base.public import public
from recall_core.base.text import one_line
from recall_core.llm.answers import Answer

MAX_RULE_LENGTH = 600


@public("__init__", "purpose", "instructions")
class Question(Generic[Answer]):
    """A question for a model. `purpose` is its name in the ledger, and `answer` a pydantic model."""

    def __init__(self, purpose: str, instructions: str, answer: type[Answer]) -> None:
        self.purpose, self.instructions, self.answer = purpose, instructions.strip(), answer


# Limits are checked here and not stated in the schema, since not every API accepts them there.
def _sentence(text: str) -> str:
    if not 0 < len(line := one_line(text)) <= MAX_RULE_LENGTH:
        raise ValueError("not a sentence")
    return line


Sentence = Annotated[str, AfterValidator(_sentence)]


def numbered(memories: Sequence[Memory]) -> dict[str, object]:
    """Build the input of a question about stored rules, whose answer refers to each by its number."""
    texts = (" Fix: ".join(filter(None, (memory.text, memory.fix))) for memory in memories)
    return {"stored": [{"number": number, "rule": text} for number, text in enumerate(texts, 1)]}
