"""What a model is asked about stored rules: when each one matters."""

from __future__ import annotations

from pydantic import BaseModel

from recall_core.llm.questions import Question


class NamedTriggers(BaseModel):
    number: int
    commands: list[str] = []
    paths: list[str] = []
    file_types: list[str] = []
    terms: list[str] = []


class TriggerLists(BaseModel):
    triggers: list[NamedTriggers]


NAME_TRIGGERS = Question(
    "triggers",
    """
A coding agent is shown a developer's stored rule at the moment when it matters. For each numbered rule in
`stored`, give its number and what would show that such a moment has come, also if the rule does not say:
- commands: programs with their subcommands, such as git push, that would keep to the rule or break it. Keep
  the flags that it is about, as in rm -rf: a program with only flags counts just when they are all given.
- paths: globs for the files or folders that it is about, as exact as the rule is, such as *_test.go.
- file_types: extensions, without the dot, only if it bears on nearly every change to such a file.
- terms: identifiers and uncommon words that would be in the code or the request concerned.
Give at most eight of each, and none that would also come up in unrelated work. A rule about how to talk to
the developer has none at all.
""",
    TriggerLists,
)
