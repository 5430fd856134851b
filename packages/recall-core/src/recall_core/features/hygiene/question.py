"""What the janitor asks a model. The answer is only advice: `hygiene.tidying` holds it to the limits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from recall_core.base.memory import Memory
from recall_core.llm.questions import Question

MAX_ACTIONS = 10
SHORTEST_WORDING = 10
LONGEST_WORDING = 300


def for_review(memories: Sequence[Memory]) -> dict[str, object]:
    """The question's input."""
    return {
        "memories": [
            {
                "number": number,
                "text": " Fix: ".join(filter(None, (memory.text, memory.fix))),
                "type": memory.type,
                "scope": "this project" if memory.project_id else "all projects",
                "from_developer": memory.trusted,
            }
            for number, memory in enumerate(memories, 1)
        ]
    }


class Suggestion(BaseModel):
    action: Literal["demote", "merge", "reword"]
    number: int
    into: int = 0
    text: str = ""


class Suggestions(BaseModel):
    actions: list[Suggestion]


TIDY_MEMORIES = Question(
    "janitor",
    f"""
You keep a coding agent's long-term memory tidy. The numbered `memories` are sent to the agent in every
session. Most are fine, and then the list of actions is empty. Losing a real rule costs far more than keeping
a useless one, so act only when you are certain. Give at most {MAX_ACTIONS} actions, the most useful first,
and at most one for each memory:
- demote: it is noise, such as a one-off task, a status update, a question, or a fragment that means nothing
  out of its conversation. A rule that is unusual, or that you disagree with, is not noise.
- merge: it says nothing that the memory numbered `into` does not. That one stays, in its own words. Memories
  that differ in negation, object, place, condition or scope are not duplicates, however alike they look.
- reword: it is meant to last, but an agent could not tell when it applies or what to do. Give as `text` one
  sentence of {SHORTEST_WORDING} to {LONGEST_WORDING} characters in the same language, with the trigger and
  then the concrete pattern. Keep every negation, condition, exception, name and number, and invent none. Do
  not reword for style.
Where an action does not use them, `into` is 0 and `text` is empty.
""",
    Suggestions,
)
