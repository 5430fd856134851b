"""Python."""

from tree_sitter import Node

from recall_repo.graph.outline import (
    ANYTHING,
    BASES,
    CALLED,
    DEFINED,
    INSTANCE,
    MODULE,
    RETURNS,
    STARS,
    SUPER,
    Reference,
)
from recall_repo.graph.reading.reader import Reader, descendants, field_name, first_child, name_of
from recall_repo.graph.reading.scopes import NAME, Scope

_PATTERNS = frozenset({
    "pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "dictionary_splat_pattern",
    "as_pattern_target", "tuple", "list", "parenthesized_expression",
})  # fmt: skip


class PythonReader(Reader):
    members = {"attribute": ("object", "attribute")}  # noqa: RUF012
    applications = {"call": ("function", CALLED)}  # noqa: RUF012
    wrappers = frozenset({"parenthesized_expression", "await", "type"})

    def instance_of(self, annotation: Node | None) -> Reference:
        """Also for `"Shop"`, `Shop | None` and `Optional[Shop]`."""
        if annotation is None:
            return ANYTHING
        written = name_of(annotation).strip("\"'").replace(" ", "").removesuffix("|None")
        parts = written.removeprefix("Optional[").strip("\"'").partition("[")[0].rstrip("]\"'").split(".")
        is_named = all(part.isidentifier() for part in parts) and parts[-1] not in ("Any", "Self", "object")
        return (NAME, *parts, INSTANCE) if is_named else ANYTHING

    def on_class_definition(self, node: Node, scope: Scope) -> None:
        inner = self.define(field_name(node), "class", node, scope, "class")
        listed = node.child_by_field_name("superclasses")
        bases = [
            self.reference(base.child_by_field_name("value") if base.type == "subscript" else base)
            for base in (listed.named_children if listed else ())
            if base.type not in ("keyword_argument", "comment")
        ]
        for base in bases or [ANYTHING]:
            self.provide(f"{inner.owner}.{BASES}", base, scope)
        self.visit([node.child_by_field_name("body")], inner)
        self.visit([listed], scope)

    def on_decorated_definition(self, node: Node, scope: Scope) -> None:
        definition = node.child_by_field_name("definition")
        decorators = [first_child(each) for each in node.named_children if each.type == "decorator"]
        name = field_name(definition) if definition else ""
        decorated = Scope("block", scope, scope.qualified(name)) if name else scope
        for decorator in filter(None, decorators):
            self.call(self.reference(decorator), decorator, decorated)
        self.visit(decorators, decorated)
        if definition and definition.type == "function_definition":
            self.on_function_definition(definition, scope, [name_of(each) for each in decorators])
        else:
            self.visit([definition], scope)

    def on_function_definition(self, node: Node, scope: Scope, decorators: list[str] | None = None) -> None:
        decorators, is_method = decorators or [], scope.kind == "class"
        inner = self.define(field_name(node), "method" if is_method else "function", node, scope)
        receiver: Reference | None = None
        if is_method and "staticmethod" not in decorators:
            receiver = (DEFINED, scope.owner, *(() if "classmethod" in decorators else (INSTANCE,)))
        if returned := node.child_by_field_name("return_type"):
            self.provide(f"{inner.owner}.{RETURNS}", self.instance_of(returned), scope)
        self.visit([node.child_by_field_name("body")], inner)
        self._bind_parameters(node, inner, scope, receiver)
        self.visit([each for each in node.named_children if each.type == "ERROR"], inner)

    def on_lambda(self, node: Node, scope: Scope) -> None:
        inner = Scope("function", scope)
        self.visit([node.child_by_field_name("body")], inner)
        self._bind_parameters(node, inner, scope, None)

    def _bind_parameters(self, node: Node, inner: Scope, outer: Scope, receiver: Reference | None) -> None:
        listed = node.child_by_field_name("parameters")
        for parameter in listed.named_children if listed else ():
            if parameter.type == "comment":
                continue
            named = first_child(parameter) or parameter
            value = receiver or self.instance_of(parameter.child_by_field_name("type"))
            inner.bind(name_of(named), value, outer) if named.type == "identifier" else _hide(named, inner)
            self.visit([parameter.child_by_field_name("value")], outer)
            receiver = None

    def on_string(self, node: Node, scope: Scope) -> Scope | None:
        start = first_child(node)  # with no prefix, it is no f-string
        return scope if start and start.end_byte - start.start_byte > 1 else None

    def on_call(self, node: Node, scope: Scope) -> Scope | None:
        callee = self.reference(node.child_by_field_name("function"))
        if callee[:3] == (NAME, "super", CALLED) and (enclosing := scope.nearest("class")):
            callee = (SUPER, enclosing.owner, *callee[3:])
        self.call(callee, node, scope)
        if callee[0] != NAME or CALLED in callee:
            return scope
        # A dotted name holds nothing more to read.
        if (arguments := node.child_by_field_name("arguments")) and arguments.named_child_count:
            self.visit([arguments], scope)
        return None

    def on_assignment(self, node: Node, scope: Scope) -> Scope:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        value = None if right is None or right.type == "none" else self.reference(right)
        if (declared := self.instance_of(node.child_by_field_name("type"))) != ANYTHING:
            value = declared
        target = self.reference(left)
        if target[:2] == (NAME, "self") and len(target) == 3 and (enclosing := scope.nearest("class")):
            enclosing.bind(target[2], value, scope)
        elif target[0] != NAME or len(target) > 2 or not target[1]:
            _hide(left, scope)
        elif scope is self.module:
            self.define_variable(target[1], value, node)
        else:
            scope.bind(target[1], value)
        return scope

    def on_for_statement(self, node: Node, scope: Scope) -> Scope:
        _hide(node.child_by_field_name("left"), scope)
        return scope

    on_for_in_clause = on_for_statement

    def on_named_expression(self, node: Node, scope: Scope) -> Scope:
        scope.bind(field_name(node), self.reference(node.child_by_field_name("value")))
        return scope

    def on_as_pattern_target(self, node: Node, scope: Scope) -> None:
        _hide(node, scope)

    def on_case_pattern(self, node: Node, scope: Scope) -> Scope:
        if (captured := name_of(node)).isidentifier():
            scope.bind(captured)
        return scope

    def on_list_comprehension(self, node: Node, scope: Scope) -> Scope:
        return Scope("block", scope)

    on_set_comprehension = on_dictionary_comprehension = on_generator_expression = on_list_comprehension

    def on_global_statement(self, node: Node, scope: Scope) -> None:
        if scope is not self.module:
            scope.outer_names.update(map(name_of, node.named_children))

    on_nonlocal_statement = on_global_statement

    def on_if_statement(self, node: Node, scope: Scope) -> Scope:
        if scope is self.module and "__main__" in field_name(node, "condition"):
            self.outline.is_entry_point = True
        return scope

    def on_import_statement(self, node: Node, scope: Scope) -> None:
        for name, alias in _imported(node):
            self.outline.imports.append((MODULE, name))
            top = name.partition(".")[0]
            scope.bind(alias or top, (MODULE, name if alias else top))

    def on_import_from_statement(self, node: Node, scope: Scope) -> None:
        module = field_name(node, "module_name").replace(" ", "")
        for name, alias in _imported(node):
            self.outline.imports.append((MODULE, module, name))
            scope.bind(alias or name, (MODULE, module, name))
        if any(each.type == "wildcard_import" for each in node.named_children):
            self.outline.imports.append((MODULE, module))
            self.provide(STARS, (MODULE, module), scope)


def _imported(statement: Node) -> list[tuple[str, str]]:
    return [
        (field_name(each), field_name(each, "alias"))
        if each.type == "aliased_import"
        else (name_of(each), "")
        for each in statement.children_by_field_name("name")
    ]


def _hide(pattern: Node | None, scope: Scope) -> None:
    for each in descendants(pattern, ("identifier",), _PATTERNS):
        scope.bind(name_of(each))
