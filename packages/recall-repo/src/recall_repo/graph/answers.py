"""What the graph answers with. `dataclasses.asdict` gives each one's JSON. Paths start at the worktree."""

from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Symbol:
    path: str
    line: int
    end_line: int
    #: With what encloses it, as in `Session.open`. A file's top-level code is `<module>`.
    name: str
    #: function, method, class, interface, enum, type, variable, macro or module.
    kind: str


@dataclass(frozen=True)
class File:
    path: str
    language: str
    #: SHA-256 of the content, in hex.
    hash: str
    is_test: bool


@dataclass(frozen=True)
class Call:
    caller: Symbol
    callee: Symbol
    #: Of the first such call, in the caller's file.
    line: int
    #: How many calls away from where the trace began.
    depth: int
    #: The callee is a guess from its name, or one of several.
    ambiguous: bool


@dataclass(frozen=True)
class Hotspot:
    symbol: Symbol
    callers: int


@dataclass(frozen=True)
class AmbiguousName:
    name: str
    definitions: int


@dataclass(frozen=True)
class Stats:
    files: int
    symbols: int
    imports: int
    calls: int
    ambiguous_calls: int
    files_with_syntax_errors: int
    #: Files by language.
    languages: dict[str, int]
    #: Files by the reason that they were left out.
    skipped: dict[str, int]
    hotspots: list[Hotspot]
    entry_points: list[str]
    ambiguous_names: list[AmbiguousName]


@dataclass(frozen=True)
class Impact:
    """Not cut to any length. Lists of what is affected have the nearest first."""

    #: The given paths that are in the graph, and the others: deleted, skipped, or not source code.
    covered: list[str]
    not_covered: list[str]
    changed_symbols: list[Symbol]
    #: Other symbols that call the changed ones, directly or through others.
    affected_symbols: list[Symbol]
    #: Other files that call or import the changed ones, tests aside.
    affected_files: list[str]
    #: Test files that are changed, reach the change, or are named after a changed file.
    tests: list[str]
