"""What a model is asked when a session is left or compacted: where its work stands."""

from __future__ import annotations

from typing import Self

from pydantic import BaseModel, model_validator

from recall_core.llm.questions import Question


class WorkSummary(BaseModel):
    finished: bool
    completed: str = ""
    remaining: str = ""
    blockers: str = ""

    @model_validator(mode="after")
    def _says_what_remains(self) -> Self:
        if not (self.finished or self.remaining.strip()):
            raise ValueError("unfinished, but nothing remains")
        return self


SUMMARISE_WORK = Question(
    "checkpoint",
    """
A coding agent's session is ending or losing its context. Write the note from which another agent could take
up the work. The input has `conversation`, the end of what the developer and the agent said, with each tool
call on one line and without its output, and `todo`, the agent's own list, which may be empty or out of date.

- finished: true if what the developer last asked for has been done or called off, and nothing else that they
  asked for is left. An offer or a suggestion that the developer did not take up is not work that is left.
  The other fields are then empty.
- completed: what has been done.
- remaining: what is left, starting with the next step.
- blockers: what is in the way, or empty.
Keep each to a few sentences in the developer's language, and name the files and commands concerned. Report
only what the input shows, and write no rules or advice.
""",
    WorkSummary,
)
