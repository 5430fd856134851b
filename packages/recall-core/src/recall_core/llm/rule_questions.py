"""What a model is asked about stored rules: when each matters, and how it could be checked."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from recall_core.base.memory import Memory
from recall_core.llm.questions import Question


def numbered(memories: Sequence[Memory]) -> dict[str, object]:
    """The input of either question."""
    texts = (" Fix: ".join(filter(None, (memory.text, memory.fix))) for memory in memories)
    return {"stored": [{"number": number, "rule": text} for number, text in enumerate(texts, 1)]}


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
- commands: programs with their subcommands, such as git push, that would keep to the rule or break it.
- paths: globs for the files or folders that it is about.
- file_types: extensions, without the dot, only if it bears on nearly every change to such a file.
- terms: identifiers and uncommon words that would be in the code or the request concerned.
Give at most eight of each, and none that would also come up in unrelated work. A rule about how to talk to
the developer has none at all.
""",
    TriggerLists,
)


class WrittenGuard(BaseModel):
    kind: Literal["command", "path", "content"]
    programs: list[str] = []
    subcommand: list[str] = []
    flags: list[str] = []
    arguments: list[str] = []
    fed_by: list[str] = []
    unless: list[str] = []
    paths: list[str] = []
    except_paths: list[str] = []
    access: list[str] = []
    patterns: list[str] = []
    look_in: list[str] = []
    asks: bool = False


class ExampleCall(BaseModel):
    tool: Literal["shell", "read", "write", "edit"]
    command: str = ""
    path: str = ""
    added: str = ""
    removed: str = ""


class GuardedRule(BaseModel):
    number: int
    guards: list[WrittenGuard] = []
    must_stop: list[ExampleCall] = []
    must_pass: list[ExampleCall] = []


class GuardedRules(BaseModel):
    guarded: list[GuardedRule]


WRITE_GUARDS = Question(
    "guards",
    """
A guard stops a coding agent's tool call that breaks a developer's rule. For each numbered rule in `stored`,
give its number and its guards. Give none if one call alone cannot prove that the rule is broken, if it is a
soft preference or a tip, or if it has a condition or exception that the fields below cannot express. A wrong
stop costs far more than a miss, and most rules get no guard.

Leave the fields of other kinds empty. There are no regular expressions: * is any text, and in a command's
words | separates alternatives.
- command. It is checked against each command that a line really runs, also under sudo, npx, uv run or
  bash -c. programs: any one of them; * alone is any program that does more than look. subcommand: its first
  operands, in order. flags: each must be given, as in --force|-f or --env=prod. arguments: each must be among
  its arguments or variables; one with a space is looked for inside quoted text. fed_by: it takes the output
  of one of these programs. unless: any such flag, argument, NAME=value or launching program lets it through,
  which is how to require a flag. paths and except_paths: where it runs or points.
- path. paths and except_paths: globs, each matching at any depth and covering what is inside. access: which
  of read, create, edit and delete are stopped; empty means all but read.
- content. patterns: texts that must not be added to a file, as whole words, with any spacing and either
  quote; a leading ^ is the start of a line. look_in: which of code, strings and comments a pattern may start
  in; empty means code. unless: texts that excuse the line. paths and except_paths: which files.
Set asks if the developer wants to be asked first and has not forbidden it.

With guards, give must_stop: two to five calls that break the rule, at least one for each guard; and
must_pass: three to six that look alike but do not, among them each exception and what the rule recommends.
A shell call has a command. The others have a path from the project's root, and the text added and removed.
""",
    GuardedRules,
)
