"""What a model is asked about stored rules: how a tool call could be checked against each."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel

from recall_core.llm.questions import Question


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
