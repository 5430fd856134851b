"""Go, Rust and Java. Their calls are matched by name, helped by the types that are written down."""

from itertools import pairwise

from tree_sitter import Node

from recall_repo.graph.outline import ANYTHING, CALLED, FREE, INSTANCE, MODULE, UNKNOWN, Reference
from recall_repo.graph.reading.reader import Reader, descendants, field_name, first_child, name_of
from recall_repo.graph.reading.scopes import NAME, Scope


class GoReader(Reader):
    identifiers = frozenset({"identifier", "type_identifier", "package_identifier"})
    members = {"selector_expression": ("operand", "field"), "qualified_type": ("package", "name")}  # noqa: RUF012
    applications = {"call_expression": ("function", CALLED), "composite_literal": ("type", INSTANCE)}  # noqa: RUF012
    wrappers = frozenset({"pointer_type", "generic_type", "unary_expression", "parenthesized_expression"})

    def on_import_spec(self, node: Node, scope: Scope) -> None:
        path = field_name(node, "path")[1:-1]
        self.outline.imports.append((MODULE, path))
        scope.bind(field_name(node) or path.rpartition("/")[2], (MODULE, path))

    def on_function_declaration(self, node: Node, scope: Scope) -> Scope:
        self.outline.is_entry_point |= field_name(node) == "main"
        return self.define(field_name(node), "function", node, scope)

    def on_method_declaration(self, node: Node, scope: Scope) -> Scope:
        receivers = descendants(
            node.child_by_field_name("receiver"), ("parameter_declaration",), ("parameter_list",)
        )
        owner = self.reference(receivers[0].child_by_field_name("type"))[-1] if receivers else ""
        return self.define(field_name(node), "method", node, Scope("class", scope, owner))

    def on_method_elem(self, node: Node, scope: Scope) -> Scope:
        return self.define(field_name(node), "method", node, scope)

    def on_type_spec(self, node: Node, scope: Scope) -> Scope:
        shape = node.child_by_field_name("type")
        kind = {"struct_type": "class", "interface_type": "interface"}.get(
            shape.type if shape else "", "type"
        )
        return self.define(field_name(node), kind, node, scope)

    on_type_alias = on_type_spec

    def on_parameter_declaration(self, node: Node, scope: Scope) -> Scope:
        for name in map(name_of, node.children_by_field_name("name")):
            if scope is self.module and node.type != "parameter_declaration" and name.isidentifier():
                self.record(name, "variable", node, scope)
            scope.bind(name, self.instance_of(node.child_by_field_name("type")), self.module)
        return scope

    on_var_spec = on_const_spec = on_parameter_declaration

    def on_short_var_declaration(self, node: Node, scope: Scope) -> Scope:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        for place, name in enumerate(left.named_children if left else ()):
            scope.bind(name_of(name), self.reference(first_child(right)) if right and not place else ANYTHING)
        return scope

    on_range_clause = on_short_var_declaration

    def on_func_literal(self, node: Node, scope: Scope) -> Scope:
        return Scope("function", scope)

    def on_call_expression(self, node: Node, scope: Scope) -> Scope:
        self.call(self.reference(node.child_by_field_name("function")), node, scope)
        return scope


_RUST_KINDS = {
    "struct_item": "class",
    "enum_item": "enum",
    "trait_item": "interface",
    "macro_definition": "macro",
}


class RustReader(Reader):
    identifiers = frozenset({"identifier", "type_identifier", "self", "crate", "super"})
    members = {  # noqa: RUF012
        "field_expression": ("value", "field"),
        "scoped_identifier": ("path", "name"),
        "scoped_type_identifier": ("path", "name"),
    }
    applications = {"call_expression": ("function", CALLED), "struct_expression": ("name", INSTANCE)}  # noqa: RUF012
    wrappers = frozenset({"generic_type", "generic_function", "try_expression", "await_expression"})

    def on_use_declaration(self, node: Node, scope: Scope) -> None:
        waiting: list[tuple[Reference, Node | None]] = [((), node.child_by_field_name("argument"))]
        while waiting:
            prefix, each = waiting.pop()
            if each is None:
                continue
            if each.type == "use_list":
                waiting += [(prefix, child) for child in each.named_children]
                continue
            is_compound = each.type in ("scoped_use_list", "use_as_clause", "use_wildcard")
            path = (*prefix, *self.reference(first_child(each) if is_compound else each)[1:])[-12:]
            if each.type == "scoped_use_list":
                waiting.append((path, each.child_by_field_name("list")))
                continue
            path = path[:-1] if path[-1] == "self" and len(path) > 1 else path
            self.outline.imports.append((MODULE, "::".join(path)))
            if each.type != "use_wildcard":
                scope.bind(field_name(each, "alias") or path[-1], (FREE, *path))

    def on_mod_item(self, node: Node, scope: Scope) -> Scope:
        if not node.child_by_field_name("body"):
            self.outline.imports.append((MODULE, f"self::{field_name(node)}"))
        return Scope("block", scope)

    def on_function_item(self, node: Node, scope: Scope) -> Scope:
        self.outline.is_entry_point |= scope is self.module and field_name(node) == "main"
        return self.define(field_name(node), "method" if scope.kind == "class" else "function", node, scope)

    on_function_signature_item = on_function_item

    def on_struct_item(self, node: Node, scope: Scope) -> Scope:
        inner = self.define(field_name(node), _RUST_KINDS.get(node.type, "type"), node, scope)
        return self._inside_type(field_name(node), scope) if node.type == "trait_item" else inner

    on_enum_item = on_trait_item = on_union_item = on_type_item = on_macro_definition = on_struct_item

    def on_const_item(self, node: Node, scope: Scope) -> Scope:
        return self.define(field_name(node), "variable", node, scope)

    on_static_item = on_const_item

    def on_impl_item(self, node: Node, scope: Scope) -> Scope:
        return self._inside_type(self.reference(node.child_by_field_name("type"))[-1], scope)

    def _inside_type(self, name: str, scope: Scope) -> Scope:
        around = Scope("block", scope)
        around.bind("Self", (FREE, name))
        around.bind("self", (FREE, name, INSTANCE))
        return Scope("class", around, name)

    def on_let_declaration(self, node: Node, scope: Scope) -> Scope:
        declared, value = node.child_by_field_name("type"), self.reference(node.child_by_field_name("value"))
        if declared:
            value = self.instance_of(declared.child_by_field_name("type") or declared)
        elif value[-2:] in (("new", CALLED), ("default", CALLED)) and len(value) > 3:
            value = (*value[:-2], INSTANCE)
        if (name := field_name(node, "pattern")).isidentifier():
            scope.bind(name, value)
        return scope

    on_parameter = on_let_declaration

    def on_call_expression(self, node: Node, scope: Scope) -> Scope:
        self.call(self.reference(first_child(node)), node, scope)
        return scope

    on_macro_invocation = on_call_expression

    def on_token_tree(self, node: Node, scope: Scope) -> Scope:
        """A macro's arguments are not parsed, and tests make most of their calls there."""
        tokens = node.children
        for place, (name, following) in enumerate(pairwise(tokens)):
            if name.type == "identifier" and (opening := following.children[:1]) and opening[0].type == "(":
                before = tokens[place - 1].type
                if before in (".", "::"):
                    holder = tokens[place - 2]
                    start = (NAME, name_of(holder)) if holder.type in self.identifiers else ANYTHING
                    self.call((*start, name_of(name)), name, scope)
                else:
                    self.call((NAME, name_of(name)), name, scope)
        return scope


_JAVA_KINDS = {
    "interface_declaration": "interface",
    "annotation_type_declaration": "interface",
    "enum_declaration": "enum",
}


class JavaReader(Reader):
    identifiers = frozenset({"identifier", "type_identifier", "this"})
    members = {"field_access": ("object", "field")}  # noqa: RUF012
    applications = {"object_creation_expression": ("type", INSTANCE)}  # noqa: RUF012
    wrappers = frozenset({"generic_type", "parenthesized_expression"})

    def on_import_declaration(self, node: Node, scope: Scope) -> None:
        path = name_of(first_child(node))
        self.outline.imports.append((MODULE, path))
        if node.named_child_count == 1:
            scope.bind(path.rpartition(".")[2], (FREE, *path.split(".")))

    def on_class_declaration(self, node: Node, scope: Scope) -> Scope:
        inner = self.define(field_name(node), _JAVA_KINDS.get(node.type, "class"), node, scope, "block")
        inner.bind("this", (FREE, field_name(node), INSTANCE))
        return inner

    on_interface_declaration = on_enum_declaration = on_class_declaration
    on_record_declaration = on_annotation_type_declaration = on_class_declaration

    def on_method_declaration(self, node: Node, scope: Scope) -> Scope:
        self.outline.is_entry_point |= field_name(node) == "main"
        # Not bound: a method and a field may share a name, and so do a constructor and its class.
        name = field_name(node)
        return self.record(scope.qualified(name), "method", node, scope) if name else scope

    on_constructor_declaration = on_compact_constructor_declaration = on_method_declaration

    def on_local_variable_declaration(self, node: Node, scope: Scope) -> Scope:
        for each in node.children_by_field_name("declarator") or [node]:
            if field_name(node, "type") == "var":
                scope.bind(field_name(each), self.reference(each.child_by_field_name("value")))
            else:
                scope.bind(field_name(each), self.instance_of(node.child_by_field_name("type")))
        return scope

    on_field_declaration = on_formal_parameter = on_enhanced_for_statement = on_local_variable_declaration

    def on_method_invocation(self, node: Node, scope: Scope) -> Scope:
        name, receiver = field_name(node), node.child_by_field_name("object")
        holder = self.reference(receiver) if receiver else (FREE,)
        if holder[:2] == (NAME, "this") and len(holder) > 2:
            holder = (NAME, *holder[2:])
        self.call((*(ANYTHING if holder[0] == UNKNOWN else holder), name), node, scope)
        return scope

    def on_object_creation_expression(self, node: Node, scope: Scope) -> Scope:
        self.call(self.reference(node.child_by_field_name("type")), node, scope)
        return scope
