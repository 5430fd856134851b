"""An exact split of a line into commands, by tree-sitter's grammar of bash."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from recall_core.shell.command import Command, WorkingFolder, program_name
from recall_core.shell.quick_split import without_heredocs

MAX_BYTES = 256 * 1024
#: About as many words as fit in those bytes. Parsing time grows with the words, and three times as many
#: would pass a hook's deadline.
MAX_WORDS = 40_000
#: Some broken lines take the parser quadratic time, during which no signal can interrupt it.
MAX_SECONDS = 0.3
#: If a line takes longer than that, only this much of it is read.
FALLBACK_BYTES = 4096
#: Recovering from an error after a long pipeline takes quadratic memory too, and cannot be stopped.
MAX_PIPES = 1000
#: After a syntax error, the lexer may scan the rest of the line again from every token. A valid line is read
#: in about three overlapping sets of chunks.
MAX_REREADS = 16
_CHUNK_BYTES = 1024
# A command is taken to be fed by at most this many of the commands before it in a pipeline.
_MAX_UPSTREAM = 3

_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_DECLARATIONS = ("declaration_command", "unset_command")
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_STATEMENTS = ("command", "list", "pipeline", "redirected_statement", "variable_assignment", *_DECLARATIONS)
_JOINERS = (";", "&", "&&", "||", "|", "comment")
_ESCAPES = {"n": "\n", "t": "\t"}
_AMPERSAND = re.compile(rb"[ \t]*&(?![&>])")


class _Visit(NamedTuple):
    """A node of the syntax tree, with what it inherits from the nodes around it."""

    node: Node
    working_folder: WorkingFolder
    #: The commands before it in a pipeline.
    upstream: tuple[Node, ...] = ()
    #: Redirections that apply to it, but that the grammar attaches to a node above it.
    redirects: tuple[Node, ...] = ()


def parse(line: str, folder: str) -> Iterator[Command]:
    """Yield the line's commands as far as the first syntax error, after which text could pass for one."""
    return (command for _, _, command in parse_with_nodes(line, folder))


def parse_with_nodes(line: str, folder: str) -> Iterator[tuple[Node, Node, Command]]:
    """Like `parse`, but yield each command after the root of its tree and its own node."""
    source = _within_limits(line)
    root = _tree(source)
    if not root:
        source = source[:FALLBACK_BYTES]
        root = _tree(source)
    if not root:
        return
    yield from _commands(root, source, folder)
    if root.has_error and b"<<" in source:  # the grammar refuses some valid lines that open a here-document
        source = without_heredocs(source.decode(errors="replace")).encode()
        if (root := _tree(source)) and not root.has_error:
            yield from _commands(root, source, folder)


def constants_in(line: str) -> dict[str, str]:
    """Return the value of each variable that the line sets for certain, once, and before any use of it."""
    source = _within_limits(line)
    root, found = _tree(source), {}
    waiting = root.named_children if root else []
    while waiting:
        node = waiting.pop()
        if node.type in ("list", "declaration_command", "redirected_statement"):
            waiting += [] if any(each.type == "||" for each in node.children) else node.named_children
        elif node.type == "variable_assignment":
            name, _, value = _CommandReader(source).word(node).partition("=")
            # Its name alone may be another assignment, a loop or `read`.
            settings = re.findall(rf"(?<![\w${{/.-]){re.escape(name)}(?![\w/.-])", line)
            is_used_before = re.search(rf"\$\{{?{re.escape(name)}\b".encode(), source[: node.end_byte])
            if len(settings) == 1 and not is_used_before:
                found[name] = value
    return found


def _within_limits(line: str) -> bytes:
    """Return as much of the line's start as `MAX_BYTES`, `MAX_PIPES` and `MAX_WORDS` allow."""
    source = line.encode(errors="replace")[:MAX_BYTES].replace(b"\0", b"")  # a shell drops NULs too
    source = b"|".join(source.split(b"|")[: MAX_PIPES + 1])
    excess = b"".join(source.split(None, MAX_WORDS)[MAX_WORDS:])
    return source.removesuffix(excess)


def _tree(source: bytes) -> Node | None:
    """Return the root of the syntax tree, or None if parsing takes longer than `MAX_SECONDS`.

    After `MAX_REREADS`, the tree ends where the parser had got to.
    """
    deadline = time.process_time() + MAX_SECONDS
    max_chunks = MAX_REREADS * (len(source) // _CHUNK_BYTES + 4)
    # A valid here-document goes back to the start of the line for each `$`. So a jump does not count, and
    # reading on from the same place counts once.
    offsets: set[int] = set()
    chunk_end = 0

    def read(offset: int, _: object) -> bytes:
        nonlocal chunk_end
        if offset == chunk_end:
            offsets.add(offset)
        chunk_end = offset + _CHUNK_BYTES
        return source[offset : offset + _CHUNK_BYTES] if len(offsets) <= max_chunks else b""

    try:
        tree = Parser(_bash()).parse(read, progress_callback=lambda *_: time.process_time() > deadline)
    except ValueError:
        return None
    return tree.root_node


def _commands(root: Node, source: bytes, folder: str) -> Iterator[tuple[Node, Node, Command]]:
    """Walk the tree depth first and yield its commands. It is lazy, since the caller may want only a few."""
    reader, start = _CommandReader(source), WorkingFolder(folder)
    waiting: list[Iterator[_Visit]] = [(_Visit(node, start) for node in _statements(root))]
    background_end = 0
    while waiting:
        if not (visit := next(waiting[-1], None)):
            waiting.pop()
            continue
        if visit.node.is_error:
            return
        if _AMPERSAND.match(source, visit.node.end_byte):
            background_end = max(background_end, visit.node.end_byte)
        if visit.node.type in _DECLARATIONS:
            reader.follow_variables(visit)
        is_bare_redirection = visit.node.type == "redirected_statement" and not _body(visit.node)
        if visit.node.type in ("command", *_DECLARATIONS) or is_bare_redirection:
            command = reader.command(visit, in_background=visit.node.start_byte < background_end)
            visit.working_folder.follow(command)
            yield root, visit.node, command
        waiting.append(_children(visit))


def _statements(root: Node) -> Iterator[Node]:
    """Yield the line's statements, with the whole ones that the parser has put at the start of an error."""
    for node in [root] if root.is_error else root.named_children:
        if node.is_error:
            yield from takewhile(
                lambda child: child.type in _STATEMENTS or child.type in _JOINERS, node.children
            )
        yield node


@cache
def _bash() -> Language:
    return Language(tree_sitter_bash.language())


def _body(statement: Node) -> Node | None:
    return statement.child_by_field_name("body")


def _children(visit: _Visit) -> Iterator[_Visit]:
    """Yield the node's children, each with the folder, pipeline and redirections that reach it."""
    node, children = visit.node, visit.node.named_children
    is_subshell = node.type in ("subshell", *_SUBSTITUTIONS)
    folder = visit.working_folder.subshell() if is_subshell else visit.working_folder
    last = len(children) - 1
    if node.type == "redirected_statement" and (body := _body(node)):
        yield visit._replace(node=body, redirects=(*visit.redirects, *_redirects(node)))
        # The grammar puts the rest of the line that opens a here-document inside that document's node.
        yield from (_Visit(each, folder, (node,)) for each in children if each.type == "heredoc_redirect")
        yield from (_Visit(each, folder) for each in children[1:] if each.type != "heredoc_redirect")
    elif node.type == "pipeline":
        for at, child in enumerate(children):
            upstream = (*visit.upstream, *children[max(0, at - _MAX_UPSTREAM) : at])
            # Each part of a pipeline runs in a subshell.
            yield _Visit(child, folder.subshell(), upstream, visit.redirects if at == last else ())
    elif node.type == "compound_statement":
        yield from (visit._replace(node=each) for each in children)
    elif node.type == "heredoc_redirect":
        for child in children:
            yield _Visit(child, folder, visit.upstream if child.type == "pipeline" else ())
    elif node.type in ("command", *_SUBSTITUTIONS):
        yield from (_Visit(child, folder) for child in children)
    else:
        # In a list such as `a && b`, a pipe feeds the first command and a redirection belongs to the last.
        for at, child in enumerate(children):
            yield _Visit(
                child, folder, visit.upstream if at == 0 else (), visit.redirects if at == last else ()
            )


def _redirects(node: Node) -> Iterator[Node]:
    for child in node.named_children:
        if child.type in _REDIRECTS:
            yield child
            yield from (each for each in child.named_children if each.type == "file_redirect")


class _CommandReader:
    """Builds a `Command` from a node of one line's syntax tree."""

    def __init__(self, source: bytes) -> None:
        self._source = source

    def follow_variables(self, visit: _Visit) -> None:
        """Note what `export` or `unset` does to the variables of later commands."""
        keyword, *words = map(self.word, visit.node.children)
        if keyword == "export":
            visit.working_folder.export([word for word in words if "=" in word])
        elif keyword == "unset":
            visit.working_folder.export((), unset=words)

    def command(self, visit: _Visit, *, in_background: bool) -> Command:
        node = visit.node
        words = self._words(node)
        reads: list[str] = []
        writes: list[str] = []
        appends = False
        for redirect in (*visit.redirects, *_redirects(node)):
            if targets := [self.word(each) for each in redirect.children_by_field_name("destination")]:
                operator = next(each.type for each in redirect.children if not each.is_named)
                copies_descriptor = operator.endswith("&") and targets[0].isdecimal()  # as in `2>&1`
                if not copies_descriptor:
                    files = writes if ">" in operator else reads
                    files.append(targets[0])
                appends |= operator.endswith(">>")
                words += targets[1:]  # the grammar takes the arguments after a redirection for its own
        sources = [*map(_last_command, visit.upstream), *_substitutions(node)]
        return Command(
            words=tuple(words),
            folder=visit.working_folder.folder,
            variables=tuple(self.word(each) for each in node.children if each.type == "variable_assignment"),
            exported=visit.working_folder.exported,
            fed_by=tuple(program_name(word) for each in sources for word in self._words(each)[:1]),
            reads=tuple(reads),
            writes=tuple(writes),
            appends=appends,
            input=self._input(visit),
            in_background=in_background,
        )

    def _input(self, visit: _Visit) -> str:
        """Return the text that a here-document, a here-string or `echo` gives the command."""
        sources = [visit.node, *visit.upstream[-1:]]
        for redirect in (*visit.redirects, *(each for source in sources for each in _redirects(source))):
            if redirect.type == "herestring_redirect":
                return self.word(redirect.named_children[-1])
            for body in (each for each in redirect.children if each.type == "heredoc_body"):
                return self._text(body)
        program, *words = self._words(sources[-1]) or [""]
        return _printed(program, words).replace("\\n", "\n") if program in ("echo", "printf") else ""

    def _words(self, command: Node) -> list[str]:
        if command.type in _DECLARATIONS:
            return [self.word(each) for each in command.children if each.type not in _REDIRECTS]
        parts = (*command.children_by_field_name("name"), *command.children_by_field_name("argument"))
        return [self.word(part) for part in parts] if command.type == "command" else []

    def word(self, node: Node) -> str:
        """Return a word without its quotes and escapes. Variables and substitutions stay as written."""
        text = self._text(node)
        if node.type in ("command_name", "concatenation", "variable_assignment"):
            return "".join(map(self.word, node.children))
        if node.type == "raw_string":
            return text[1:-1]
        if node.type == "ansi_c_string":
            return re.sub(r"\\([nt\\'])", lambda found: _ESCAPES.get(found[1], found[1]), text[2:-1])
        if node.type == "string":
            return re.sub(r'\\([\\"$`])', r"\1", text[1:-1])
        return re.sub(r"\\(.)", r"\1", text) if node.type == "word" and "\\" in text else text

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")


def _printed(program: str, words: list[str]) -> str:
    """Return what `echo` or `printf` prints, leaving out the usual options and formats."""
    if program == "echo" and words[:1] in (["-e"], ["-n"], ["-ne"], ["-en"]):
        return " ".join(words[1:])
    if program == "printf" and words[1:] and words[0] in ("%s", "%s\\n", "%s\\n\\n"):
        return "".join(each + words[0][2:] for each in words[1:])
    return " ".join(words)


def _last_command(node: Node) -> Node:
    while node.type != "command" and node.named_children:
        node = _body(node) or node.named_children[-1]
    return node


def _substitutions(command: Node) -> Iterator[Node]:
    """Yield the commands whose output is an argument: `curl` in `bash <(curl …)` or `sh -c "$(curl …)"`."""
    for argument in command.children_by_field_name("argument"):
        for node in (argument, *argument.named_children):
            if node.type in _SUBSTITUTIONS:
                yield _last_command(node)
