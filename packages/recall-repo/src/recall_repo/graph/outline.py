"""What is kept of one file: names and places, never its text."""

from dataclasses import dataclass, field

#: What an expression refers to: a kind, a start, then steps. `("module", "os", "path")` is `os.path`.
Reference = tuple[str, ...]

# Kinds. The start is a definition's name in this file, a module as it was written, or a bare name.
DEFINED, VARIABLE, SUPER, MODULE, FREE, UNKNOWN = "defined", "variable", "super", "module", "free", "unknown"
ANYTHING: Reference = (UNKNOWN, "")

# Steps other than a member's name: the result of calling it, and an instance of it.
CALLED, INSTANCE = "()", "(new)"

# Keys of `Outline.names` that no identifier can be. The first three follow a definition's name and a dot.
BASES, VALUE, RETURNS = "(bases)", "(value)", "(returns)"
STARS, EXPORT, WHOLE_EXPORT = "*", "export ", "export ="

TOP_LEVEL = "<module>"


@dataclass
class Outline:
    #: Name, kind, first line and last line.
    definitions: list[tuple[str, str, int, int]] = field(default_factory=list)
    #: All that another file can learn from this one: `top_level_name`, `Class.member` and the keys above.
    names: dict[str, list[Reference]] = field(default_factory=dict)
    imports: list[Reference] = field(default_factory=list)
    #: The caller's name, the line, and each thing that the callee may be.
    calls: list[tuple[str, int, list[Reference]]] = field(default_factory=list)
    has_errors: bool = False
    is_entry_point: bool = False


def last_part(name: str) -> str:
    return name.rpartition(".")[2]
