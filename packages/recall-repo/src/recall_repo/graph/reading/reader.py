"""The walk over a syntax tree that every language shares."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import ClassVar

from tree_sitter import Node

from recall_core import redact
from recall_repo.graph.outline import (
    ANYTHING,
    CALLED,
    DEFINED,
    INSTANCE,
    TOP_LEVEL,
    UNKNOWN,
    VALUE,
    VARIABLE,
    Outline,
    Reference,
)
from recall_repo.graph.reading.scopes import NAME, Scope, ScopeKind

_MAX_NAME = 200
_SHORTEST_CREDENTIAL = 16
_WORDS = re.compile(r"(?:[_.]*+[A-Z]?[a-z]{2,14}+(?![a-z]))++_*")
_MAX_STEPS = 12
_MAX_SCOPE_DEPTH = 100


class Reader:
    """A subclass has a method `on_TYPE(node, scope)` for each type of node that matters.

    It returns the scope in which to read the node's children, or None if it has seen to them.
    """

    #: Node types that are a plain name.
    identifiers: ClassVar[frozenset[str]] = frozenset({"identifier"})
    #: For each type of `a.b`, the fields that hold `a` and `b`.
    members: ClassVar[Mapping[str, tuple[str, str]]] = {}
    #: For each type of `a()`, the field that holds `a`, and the step.
    applications: ClassVar[Mapping[str, tuple[str, str]]] = {}
    #: Types that mean what their first child means.
    wrappers: ClassVar[frozenset[str]] = frozenset()

    def __init__(self) -> None:
        self.outline = Outline()
        self.module = Scope("module")
        self._waiting: list[tuple[Node, Scope]] = []
        self._calls: list[tuple[int, Reference, Scope]] = []
        self._provided: list[tuple[str, Reference, Scope]] = []
        self._classes: list[Scope] = []

    def read(self, root: Node) -> Outline:
        handlers: dict[str, Callable[[Node, Scope], Scope | None]] = {
            name.removeprefix("on_"): getattr(self, name) for name in dir(self) if name.startswith("on_")
        }
        self.outline.has_errors = root.has_error
        self.outline.definitions.append((TOP_LEVEL, "module", 1, _last_line(root)))
        self.visit([root], self.module)
        # A list and not recursion, so that no nesting is too deep.
        while self._waiting:
            node, scope = self._waiting.pop()
            handler = handlers.get(node.type)
            if not handler:  # as for most nodes, so this is spelt out for speed
                for child in reversed(node.named_children):
                    if child.named_child_count:
                        self._waiting.append((child, scope))
            elif inner := handler(node, scope):
                self.visit(node.named_children, inner)
        self._look_names_up()
        return self.outline

    def visit(self, nodes: Iterable[Node | None], scope: Scope) -> None:
        if scope.depth < _MAX_SCOPE_DEPTH:
            # A leaf matters only to its parent's handler.
            self._waiting += [(node, scope) for node in nodes if node and node.named_child_count][::-1]

    def define(self, name: str, kind: str, node: Node, scope: Scope, opens: ScopeKind = "function") -> Scope:
        """Record a definition, bind its name, and return the scope inside it."""
        if not name:
            return Scope("function", scope)
        inner = self.record(scope.qualified(name), kind, node, scope, opens)
        scope.bind(name, (DEFINED, inner.owner))
        return inner

    def record(self, name: str, kind: str, node: Node, scope: Scope, opens: ScopeKind = "function") -> Scope:
        self.outline.definitions.append((name, kind, node.start_point[0] + 1, _last_line(node)))
        inner = Scope(opens, scope, name)
        if opens == "class":
            self._classes.append(inner)
        return inner

    def define_variable(self, name: str, value: Reference | None, node: Node) -> Scope:
        """At the top level. It stands for its value, or for itself where that cannot be worked out."""
        if name not in self.module.bindings:
            self.record(name, "variable", node, self.module)
        self.module.bind(name, (VARIABLE, name))
        if value:
            self.provide(f"{name}.{VALUE}", value, self.module)
        return Scope("block", self.module, name)

    def provide(self, key: str, value: Reference, scope: Scope) -> None:
        self._provided.append((key, value, scope))

    def call(self, callee: Reference, node: Node, scope: Scope) -> None:
        if callee != ANYTHING and callee[-1] not in (CALLED, INSTANCE):
            self._calls.append((node.start_point[0] + 1, callee, scope))

    def reference(self, node: Node | None) -> Reference:
        steps: list[str] = []
        for _ in range(_MAX_STEPS):
            if node is None:
                break
            if start := self.start_of(node):
                return (*start, *reversed(steps))
            if (kind := node.type) in self.members:
                holder, member = self.members[kind]
                steps.append(field_name(node, member))
                node = node.child_by_field_name(holder)
            elif kind in self.applications:
                callee, step = self.applications[kind]
                steps.append(step)
                node = node.child_by_field_name(callee)
            else:
                node = first_child(node) if kind in self.wrappers else None
        return (UNKNOWN, "", *steps[:1])

    def start_of(self, node: Node) -> Reference | None:
        return (NAME, name_of(node)) if node.type in self.identifiers else None

    def instance_of(self, annotation: Node | None) -> Reference:
        named = self.reference(annotation)
        return ANYTHING if named[0] == UNKNOWN else (*named, INSTANCE)

    def _look_names_up(self) -> None:
        for holder in (self.module, *self._classes):
            for name, values in holder.bindings.items():
                self._provided += [(holder.qualified(name), *each) for each in values or [(ANYTHING, holder)]]
        names: dict[str, dict[Reference, None]] = {}
        for key, value, scope in self._provided:
            names.setdefault(key, {}).update(dict.fromkeys(scope.meanings(value)))
        self.outline.names = {key: list(values) for key, values in names.items()}
        first_lines: dict[tuple[str, tuple[Reference, ...]], int] = {}
        for line, callee, scope in self._calls:
            first_lines.setdefault((scope.owner, tuple(scope.meanings(callee))), line)
        self.outline.calls = [(owner, line, list(callee)) for (owner, callee), line in first_lines.items()]


def name_of(node: Node | None) -> str:
    """Every name comes through here. Empty if it cannot be kept."""
    if node is None or node.end_byte - node.start_byte > _MAX_NAME:
        return ""
    return keepable((node.text or b"").decode(errors="replace"))


def field_name(node: Node, field: str = "name") -> str:
    return name_of(node.child_by_field_name(field))


def first_child(node: Node) -> Node | None:
    return node.named_child(0) if node.named_child_count else None


def descendants(node: Node | None, wanted: Iterable[str], through: Iterable[str]) -> list[Node]:
    """The nodes of the wanted types, such as the names in a pattern."""
    found, waiting = [], [node] if node else []
    while waiting:
        if (each := waiting.pop()).type in wanted:
            found.append(each)
        elif each.type in through:
            waiting += reversed(each.named_children)
    return found


@lru_cache(maxsize=20_000)
def keepable(name: str) -> str:
    """After a syntax error, the inside of a string can pass for a name."""
    is_unsafe = len(name) > _MAX_NAME or "://" in name or not name.isprintable()
    is_plain = len(name) < _SHORTEST_CREDENTIAL or _WORDS.fullmatch(name)
    return "" if is_unsafe or not (is_plain or redact(name) == name) else name


def _last_line(node: Node) -> int:
    row, column = node.end_point
    return max(row + bool(column), 1)
