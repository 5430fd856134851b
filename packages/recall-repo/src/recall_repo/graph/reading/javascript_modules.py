"""The imports and exports of JavaScript and TypeScript."""

from tree_sitter import Node

from recall_repo.graph.outline import EXPORT, MODULE, STARS, Reference
from recall_repo.graph.reading.reader import Reader, descendants, field_name, first_child, name_of
from recall_repo.graph.reading.scopes import NAME, Scope

_CLAUSES = ("import_statement", "import_clause", "named_imports", "export_statement", "export_clause")
_DECLARATIONS = ("lexical_declaration", "variable_declaration", "ambient_declaration")
_PATTERNS = ("object_pattern", "array_pattern", "rest_pattern", "formal_parameters")
_INNER_PATTERN = {
    "pair_pattern": "value",
    "assignment_pattern": "left",
    "object_assignment_pattern": "left",
    "required_parameter": "pattern",
    "optional_parameter": "pattern",
}


class ModuleReader(Reader):
    def start_of(self, node: Node) -> Reference | None:
        if node.type == "call_expression" and field_name(node, "function") in ("require", "import"):
            arguments = node.child_by_field_name("arguments")
            if arguments and (module := _module(first_child(arguments))):
                return module
        return super().start_of(node)

    def on_import_statement(self, node: Node, scope: Scope) -> None:
        clause = first_child(node)
        if clause and clause.type == "import_require_clause":
            node = clause
        if not (module := _module(node.child_by_field_name("source"))):
            return
        self.outline.imports.append(module)
        if node is clause:
            scope.bind(name_of(first_child(node)), module)
        for each in descendants(node, ("identifier", "namespace_import", "import_specifier"), _CLAUSES):
            if each.type == "namespace_import":
                scope.bind(name_of(first_child(each)), module)
                continue
            name = field_name(each) or "default"
            scope.bind(field_name(each, "alias") or field_name(each) or name_of(each), (*module, name))
            self.outline.imports.append((*module, name))

    def export_names(self, node: Node, scope: Scope, is_default: bool) -> None:
        if module := _module(node.child_by_field_name("source")):
            self.outline.imports.append(module)
            if any(each.type == "*" for each in node.children):
                self.provide(STARS, module, scope)
        for each in descendants(node, ("export_specifier", "namespace_export"), _CLAUSES):
            if each.type == "export_specifier":
                name = field_name(each)
                self.provide(
                    EXPORT + (field_name(each, "alias") or name), (*(module or (NAME,)), name), scope
                )
            elif module:
                self.provide(EXPORT + name_of(first_child(each)), module, scope)
        if declaration := node.child_by_field_name("declaration"):
            for each in declaration.named_children if declaration.type in _DECLARATIONS else [declaration]:
                for name in names_in(each.child_by_field_name("name")):
                    self.provide(EXPORT + ("default" if is_default else name), (NAME, name), scope)


def names_in(pattern: Node | None) -> list[str]:
    names, waiting = [], [pattern]
    while waiting:
        if (node := waiting.pop()) is None:
            continue
        if node.type in ("identifier", "type_identifier", "shorthand_property_identifier_pattern"):
            names.append(name_of(node))
        elif node.type in _INNER_PATTERN:
            waiting.append(node.child_by_field_name(_INNER_PATTERN[node.type]))
        elif node.type in _PATTERNS:
            waiting += node.named_children
    return names


def _module(literal: Node | None) -> Reference | None:
    written = name_of(literal)[1:-1].partition("?")[0] if literal and literal.type == "string" else ""
    return (MODULE, written) if written else None
