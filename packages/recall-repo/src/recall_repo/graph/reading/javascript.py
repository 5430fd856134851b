"""JavaScript, TypeScript and TSX, whose grammars share their node types."""

from tree_sitter import Node

from recall_repo.graph.outline import (
    ANYTHING,
    BASES,
    CALLED,
    DEFINED,
    EXPORT,
    INSTANCE,
    MODULE,
    RETURNS,
    STARS,
    SUPER,
    WHOLE_EXPORT,
    Reference,
    last_part,
)
from recall_repo.graph.reading.javascript_modules import ModuleReader, names_in
from recall_repo.graph.reading.reader import descendants, field_name, first_child, name_of
from recall_repo.graph.reading.scopes import NAME, Scope

_FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_DEFINING = (*_FUNCTIONS, "class")
_TYPE_KINDS = {"interface_declaration": "interface", "enum_declaration": "enum"}


class JavaScriptReader(ModuleReader):
    identifiers = frozenset(
        {"identifier", "type_identifier", "this", "super", "shorthand_property_identifier"}
    )
    members = {"member_expression": ("object", "property"), "nested_type_identifier": ("module", "name")}  # noqa: RUF012
    applications = {"call_expression": ("function", CALLED), "new_expression": ("constructor", INSTANCE)}  # noqa: RUF012
    wrappers = frozenset({
        "parenthesized_expression", "await_expression", "non_null_expression", "as_expression",
        "satisfies_expression", "type_annotation", "generic_type",
    })  # fmt: skip

    def on_call_expression(self, node: Node, scope: Scope) -> Scope:
        if module := self.start_of(node):
            self.outline.imports.append(module)
        else:
            self.call(self.reference(first_child(node)), node, scope)
        return scope

    on_new_expression = on_decorator = on_call_expression

    def on_jsx_opening_element(self, node: Node, scope: Scope) -> Scope:
        if last_part(field_name(node))[:1].isupper():
            self.call(self.reference(node.child_by_field_name("name")), node, scope)
        return scope

    on_jsx_self_closing_element = on_jsx_opening_element

    def on_export_statement(self, node: Node, scope: Scope) -> Scope | None:
        if scope is not self.module:
            return scope
        words = {each.type for each in node.children}
        self.export_names(node, scope, "default" in words)
        value = node.named_children[-1] if "=" in words else node.child_by_field_name("value")
        if value is None:
            return scope
        self._export(WHOLE_EXPORT if "=" in words else f"{EXPORT}default", "default", value, scope)
        return None

    def _export(self, key: str, name: str, value: Node, scope: Scope) -> None:
        if value.type in _DEFINING:
            name = field_name(value) or name
        self.provide(key, self._named_value(name, value, scope), scope)
        if value.type == "call_expression":  # `export default memo(Button)`
            arguments = value.child_by_field_name("arguments")
            if arguments and (wrapped := first_child(arguments)) and wrapped.type == "identifier":
                self.provide(key, self.reference(wrapped), scope)

    def _named_value(self, name: str, value: Node, scope: Scope, holder: str | None = None) -> Reference:
        """Read a value that is given a name: a function or class is then a definition."""
        if not last_part(name) or value.type not in (*_DEFINING, "object"):
            self.visit([value], scope)
            return self.reference(value)
        if value.type == "object":
            self._read_object(name, value, Scope("block", scope))
        elif value.type == "class":
            self._read_class(value, self.record(name, "class", value, scope, "class"), scope)
        else:
            inner = self.record(name, "method" if holder else "function", value, scope)
            self._read_function(value, inner, holder)
        return (DEFINED, name)

    def _read_object(self, name: str, node: Node, scope: Scope) -> None:
        for member in node.named_children:
            key = field_name(member, "key") or field_name(member) or name_of(member)
            value, qualified = member.child_by_field_name("value") or member, f"{name}.{key}"
            if member.type == "spread_element" and name == "exports":
                self.provide(STARS, self.reference(first_child(member)), scope)
            if not key.replace("$", "_").isidentifier() or name.count(".") > 2:
                self.visit([member], scope)
            elif member.type == "method_definition":
                self._read_function(member, self.record(qualified, "method", member, scope), name)
                self.provide(qualified, (DEFINED, qualified), scope)
            elif (held := self._named_value(qualified, value, scope, name)) != ANYTHING:
                self.provide(qualified, held, scope)

    def on_assignment_expression(self, node: Node, scope: Scope) -> Scope | None:
        kind, start, *steps = self.reference(node.child_by_field_name("left"))
        value = node.child_by_field_name("right")
        if kind != NAME or value is None or CALLED in steps:
            return scope
        if start == "module" and steps[:1] == ["exports"]:
            start, *steps = steps
        steps = [step for step in steps if step != "prototype"]
        if start == "exports" and len(steps) < 2:
            self._export(EXPORT + steps[0] if steps else WHOLE_EXPORT, (steps or [start])[0], value, scope)
            return None
        if not steps:
            if (holder := scope.holder_of(start)) and value.type not in ("null", "undefined"):
                holder.bind(start, self.reference(value), scope)
        elif start == "this":
            if len(steps) == 1 and (enclosing := scope.nearest("class")):
                enclosing.bind(steps[0], self.reference(value), scope)
        elif value.type in _DEFINING and scope is self.module:
            name = ".".join([start, *steps])
            self.provide(name, self._named_value(name, value, scope, name.rpartition(".")[0]), scope)
            return None
        return scope

    def on_variable_declaration(self, node: Node, scope: Scope) -> None:
        """`var` belongs to the whole function."""
        for declarator in node.named_children:
            self.on_variable_declarator(declarator, scope, scope.nearest("function", "module"))

    def on_variable_declarator(self, node: Node, scope: Scope, holder: Scope | None = None) -> None:
        pattern, value, holder = (
            node.child_by_field_name("name"),
            node.child_by_field_name("value"),
            holder or scope,
        )
        held = self.reference(value) if value and value.type != "null" else None
        if annotation := node.child_by_field_name("type"):
            held = self.instance_of(annotation)
        if not (pattern and pattern.type == "identifier" and (name := name_of(pattern))):
            self._destructure(pattern, held or ANYTHING, holder, scope)
            self.visit([pattern, value], scope)
        elif value and (value.type in _DEFINING or (value.type == "object" and scope is self.module)):
            if value.type == "object":
                scope = self.record(name, "variable", node, scope, "block")
            holder.bind(name, self._named_value(holder.qualified(name), value, scope))
        elif scope is self.module and not (held and held[0] == MODULE and held[-1] not in (CALLED, INSTANCE)):
            self.visit([value], self.define_variable(name, held, node))
        else:
            holder.bind(name, held, scope)
            self.visit([value], scope)

    def _destructure(self, pattern: Node | None, held: Reference, holder: Scope, scope: Scope) -> None:
        is_object = pattern is not None and pattern.type == "object_pattern"
        for part in pattern.named_children if pattern and is_object else [pattern]:
            for name in names_in(part):
                key = part and is_object and (field_name(part, "key") or name_of(part))
                is_plain = part and name in (name_of(part), field_name(part, "value"))
                holder.bind(name, (*held, key) if key and is_plain and held != ANYTHING else ANYTHING, scope)
                if key and is_plain and held[0] == MODULE:
                    self.outline.imports.append((*held, key))

    def on_function_declaration(self, node: Node, scope: Scope) -> None:
        self._read_function(node, self.define(field_name(node), "function", node, scope))

    on_generator_function_declaration = on_function_signature = on_function_declaration

    def on_arrow_function(self, node: Node, scope: Scope) -> None:
        if node.type in _FUNCTIONS and field_name(node):
            self.on_function_declaration(node, Scope("block", scope))
        else:
            self._read_function(node, Scope("function", scope))

    on_function_expression = on_generator_function = on_arrow_function

    def on_method_definition(self, node: Node, scope: Scope) -> None:
        if scope.kind == "class" and (name := field_name(node)).lstrip("#").replace("$", "_").isidentifier():
            self._read_function(node, self.define(name, "method", node, scope), scope.owner)
        else:
            self.on_arrow_function(node, scope)

    on_method_signature = on_abstract_method_signature = on_method_definition

    def _read_function(self, node: Node, inner: Scope, holder: str | None = None) -> None:
        if node.type != "arrow_function":
            inner.bind("this", (DEFINED, holder, INSTANCE) if holder else ANYTHING)
        if (returned := node.child_by_field_name("return_type")) and inner.parent:  # noqa: SIM102
            if inner.owner != inner.parent.owner:
                self.provide(f"{inner.owner}.{RETURNS}", self.instance_of(returned), inner.parent)
        listed = node.child_by_field_name("parameters")
        for parameter in listed.named_children if listed else [node.child_by_field_name("parameter")]:
            declared = self.instance_of(parameter and parameter.child_by_field_name("type"))
            for name in names_in(parameter):
                inner.bind(
                    name, declared if parameter and name == field_name(parameter, "pattern") else ANYTHING
                )
                is_field = parameter and parameter.children[:1] and _declares_field(parameter.children[0])
                if is_field and inner.parent:
                    inner.parent.bind(name, declared, inner)
        self.visit(node.named_children, inner)

    def on_class_declaration(self, node: Node, scope: Scope) -> None:
        self._read_class(node, self.define(field_name(node), "class", node, scope, "class"), scope)

    on_abstract_class_declaration = on_class_declaration

    def on_class(self, node: Node, scope: Scope) -> None:
        self.on_class_declaration(node, Scope("block", scope))

    def _read_class(self, node: Node, inner: Scope, outer: Scope) -> None:
        heritage = [
            each for each in node.named_children if each.type in ("class_heritage", "extends_type_clause")
        ]
        wanted = (*self.identifiers, *self.members, "generic_type", "call_expression")
        through = ("class_heritage", "extends_clause", "extends_type_clause")
        bases = [self.reference(base) for each in heritage for base in descendants(each, wanted, through)]
        if inner.kind == "class":
            for base in bases or [ANYTHING]:
                self.provide(f"{inner.owner}.{BASES}", base, outer)
            inner.parent = Scope("block", outer)
            inner.parent.bind("this", (DEFINED, inner.owner, INSTANCE))
            inner.parent.bind("super", (SUPER, inner.owner))
        self.visit(node.named_children, inner)

    def on_field_definition(self, node: Node, scope: Scope) -> None:
        name, value = field_name(node) or field_name(node, "property"), node.child_by_field_name("value")
        name = name if name.lstrip("#").replace("$", "_").isidentifier() else ""
        qualified = f"{scope.owner}.{name}"
        held = self._named_value(qualified, value, Scope("block", scope), scope.owner) if value else None
        if (annotation := node.child_by_field_name("type")) and held != (DEFINED, qualified):
            held = self.instance_of(annotation)
        scope.bind(name, held, scope.parent)

    on_public_field_definition = on_field_definition

    def on_interface_declaration(self, node: Node, scope: Scope) -> None:
        inner = self.define(field_name(node), _TYPE_KINDS.get(node.type, "type"), node, scope, "class")
        self._read_class(node, inner, scope)

    on_enum_declaration = on_type_alias_declaration = on_internal_module = on_interface_declaration

    def on_statement_block(self, node: Node, scope: Scope) -> Scope:
        if scope.kind == "class":  # a namespace: its members are also in scope for each other
            inner = Scope("block", scope)
            inner.bindings = scope.bindings
            return inner
        return Scope("block", scope)

    on_for_statement = on_statement_block

    def on_for_in_statement(self, node: Node, scope: Scope) -> Scope:
        inner = Scope("block", scope)
        for name in names_in(node.child_by_field_name("left") or node.child_by_field_name("parameter")):
            inner.bind(name)
        return inner

    on_catch_clause = on_for_in_statement


def _declares_field(word: Node) -> bool:
    """As in `constructor(private shop: Shop)`."""
    return word.type in ("accessibility_modifier", "readonly", "decorator")
