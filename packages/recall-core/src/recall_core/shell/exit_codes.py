"""How exit codes pass along a line: which commands wait for others to succeed, and which decide its own code.

In `make test && git commit` the commit follows a test that passed. In `make test; git commit` and in
`make test | tail && git commit` it may follow one that failed.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from tree_sitter import Node

from recall_core.shell.command import Command
from recall_core.shell.launchers import MAX_COMMANDS, shell_script, with_launched
from recall_core.shell.parser import parse_with_nodes

MAX_SCRIPT_DEPTH = 3
MAX_GROUP_DEPTH = 20

# The grammar nests these wrongly around redirections, so only the order of their parts is used.
_SEQUENCES = ("program", "list", "pipeline", "redirected_statement", "heredoc_redirect")
_IGNORED = ("comment", "file_redirect", "herestring_redirect", "heredoc_start", "heredoc_body", "heredoc_end")
_OPERATORS = ("&&", "||", "|", "|&", "&")

Positions = frozenset[int]


class Step(NamedTuple):
    command: Command
    #: The positions of the steps that have succeeded if this one runs.
    follows: Positions
    #: It has succeeded if the line has.
    decides: bool = False
    #: If the line has failed, no later command can be the cause.
    is_last_to_decide: bool = False


def steps_in(
    line: str, folder: str, depth: int = MAX_SCRIPT_DEPTH, shell: Command | None = None
) -> list[Step]:
    """Return each command in the line, followed by those that it launches. `shell` is what runs it."""
    parsed = list(islice(parse_with_nodes(line, folder), MAX_COMMANDS))
    if not parsed:
        return []
    root = parsed[-1][0]
    flow = _Flow([(node, command) for own_root, node, command in parsed if own_root == root], depth)
    if shell:
        flow.follow_options(shell.arguments)
    succeeded = flow.of_sequence([root], frozenset())
    return [
        step._replace(
            decides=at in succeeded,
            is_last_to_decide=all(
                later <= at or at not in flow.steps[later].follows or flow.steps[later].command.only_inspects
                for later in succeeded
            ),
        )
        for at, step in enumerate(flow.steps)
    ]


class _Flow:
    """Walks a line. Each `of_` method takes the steps known to have succeeded, and adds those of its part."""

    def __init__(self, commands: Sequence[tuple[Node, Command]], depth: int) -> None:
        self.steps: list[Step] = []
        self._waiting, self._depth = list(commands), depth
        self._open_groups = 0
        self._stops_at_errors = self._has_pipefail = False

    def of_sequence(self, nodes: Sequence[Node], known: Positions) -> Positions:
        succeeded = known
        for statement, is_background in _statements(nodes):
            succeeded, is_fatal = self._of_statement(statement, known)
            if is_background:
                succeeded = known
            elif is_fatal:
                known = succeeded
        return succeeded

    def _of_statement(
        self, parts: Sequence[tuple[str, list[Node]]], known: Positions
    ) -> tuple[Positions, bool]:
        """Also return whether a failure of this chain of pipelines ends the shell."""
        # Under `set -e`, only a chain's last part ends the shell. A `cd` before it is taken to succeed.
        succeeded, is_fatal = known, self._stops_at_errors
        first = len(self.steps)
        for operator, pipeline in parts:
            if operator == "||":
                start = len(self.steps)
                self._of_pipeline(pipeline, known)
                is_own_shell = len(pipeline) == 1 and pipeline[0].type != "subshell"
                is_fatal = is_own_shell and any(
                    _exits_with_error(each.command) for each in self.steps[start:]
                )
                succeeded = succeeded if is_fatal else known
            else:
                is_fatal = is_fatal and all(each.command.program == "cd" for each in self.steps[first:])
                succeeded = self._of_pipeline(pipeline, succeeded)
        # What an `if` vouches for holds whenever the shell gets past it.
        is_if = [node.type for _, pipeline in parts for node in pipeline] == ["if_statement"]
        return succeeded, is_fatal or is_if

    def _of_pipeline(self, nodes: Sequence[Node], known: Positions) -> Positions:
        each = [self._of_node(node, known) for node in nodes]
        return frozenset().union(*each) if self._has_pipefail else each[-1]

    def _of_node(self, node: Node, known: Positions) -> Positions:
        if (
            node.type in ("subshell", "compound_statement", "if_statement")
            and self._open_groups < MAX_GROUP_DEPTH
        ):
            self._open_groups += 1
            options = self._stops_at_errors, self._has_pipefail
            succeeded = (
                self._of_if(node, known)
                if node.type == "if_statement"
                else self.of_sequence(node.children, known)
            )
            self._open_groups -= 1
            if node.type == "subshell":
                self._stops_at_errors, self._has_pipefail = options
            return succeeded
        # Commands inside a loop, a negation or a substitution decide nothing.
        succeeded = known
        while self._waiting and self._waiting[0][0].start_byte < node.end_byte:
            own_node, command = self._waiting.pop(0)
            added = self._add(command, known)
            if own_node == node:
                succeeded = added
        return succeeded

    def _of_if(self, node: Node, known: Positions) -> Positions:
        kinds = [child.type for child in node.children]
        then = kinds.index("then") if "then" in kinds else len(kinds)
        end = next((at for at, kind in enumerate(kinds) if kind.endswith("_clause")), len(kinds))
        condition, body, rest = node.children[:then], node.children[then:end], node.children[end:]
        if rest and rest[0].type == "else_clause":
            rest = rest[0].children
        if negated := _negated_pipeline(condition):
            passed = self._of_pipeline(negated, known)
            failure_exits = self._branch_exits(body, known)
            self.of_sequence(rest, passed)
        else:
            passed = self.of_sequence(condition, known)
            self.of_sequence(body, passed)
            failure_exits = self._branch_exits(rest, known)
        return passed if failure_exits else known

    def _branch_exits(self, nodes: Sequence[Node], known: Positions) -> bool:
        """Walk a branch of an `if`. True if its last statement ends the shell with an error."""
        start = len(self.steps)
        self.of_sequence(nodes, known)
        if not self.steps[start:]:
            return False
        *_, (parts, is_background) = _statements(nodes)
        is_alone = [node.type for _, pipeline in parts for node in pipeline] == ["command"]
        last = self.steps[-1].command  # a bare `exit` would give the code of whatever came before it
        return is_alone and not is_background and bool(last.arguments) and _exits_with_error(last)

    def _add(self, command: Command, known: Positions) -> Positions:
        """Add a command and those that it launches, and return the steps that have succeeded if it has."""
        if command.program == "set":
            self.follow_options(command.arguments)
        succeeded = set(known)
        for each in with_launched(command, lambda script, folder: ()):
            succeeded.add(len(self.steps))
            self.steps.append(Step(each, known))
            script = shell_script(each) if self._depth and len(self.steps) < MAX_COMMANDS else ""
            start = len(self.steps)
            for at, step in enumerate(
                steps_in(script, each.folder, self._depth - 1, each) if script else (), start
            ):
                self.steps.append(Step(step.command, known | {start + other for other in step.follows}))
                if step.decides:
                    succeeded.add(at)
        return frozenset(succeeded)

    def follow_options(self, arguments: Sequence[str]) -> None:
        """Note what the options of `set` or of a shell turn on, as `-euo pipefail` does, or off."""
        for option, value in pairwise((*arguments, "")):
            if option.startswith(("-", "+")) and option[1:].isalpha():
                named = value if option.endswith("o") else ""
                if "e" in option or named == "errexit":
                    self._stops_at_errors = option[0] == "-"
                if named == "pipefail":
                    self._has_pipefail = option[0] == "-"


def _statements(nodes: Sequence[Node]) -> Iterator[tuple[list[tuple[str, list[Node]]], bool]]:
    """Yield each statement as its pipelines, each after its operator, and whether `&` ends it."""
    parts: list[tuple[str, list[Node]]] = []
    operator = ""
    for node in _flattened(nodes):
        if node.type == "&":
            yield parts, True
            parts = []
        elif node.type in _OPERATORS:
            operator = node.type
        elif operator.startswith("|") and operator != "||" and parts:
            parts[-1][1].append(node)
        else:
            if parts and not operator:
                yield parts, False
                parts = []
            parts.append((operator, [node]))
        operator = operator if node.type in _OPERATORS[:-1] else ""
    if parts:
        yield parts, False


def _negated_pipeline(nodes: Sequence[Node]) -> list[Node]:
    """Return the pipeline after `!`, if that is all that these nodes hold."""
    pipelines = [pipeline for parts, _ in _statements(nodes) for _, pipeline in parts]
    if len(pipelines) != 1 or pipelines[0][0].type != "negated_command":
        return []
    negation, *rest = pipelines[0]
    return [*negation.named_children, *rest]


def _flattened(nodes: Sequence[Node]) -> Iterator[Node]:
    """Yield commands, groups and operators in the order in which they are written."""
    waiting = list(reversed(nodes))
    while waiting:
        node = waiting.pop()
        if node.type in _SEQUENCES:
            waiting += reversed(node.children)
        elif node.type in _OPERATORS or (node.is_named and node.type not in _IGNORED):
            yield node


def _exits_with_error(command: Command) -> bool:
    return command.program == "exit" and command.arguments != ("0",)
