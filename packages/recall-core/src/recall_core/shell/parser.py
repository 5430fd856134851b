"""An exact split of a line into commands, by tree-sitter's grammar of bash."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from recall_core.shell.command import Command, Place, program_name
from recall_core.shell.quick_split import without_heredocs

MAX_BYTES = 256 * 1024
#: About what those bytes hold. The time goes by words, and thrice as many would outlast a hook.
MAX_WORDS = 40_000
#: Some broken lines take the parser quadratic time, during which no signal can interrupt it.
MAX_SECONDS = 0.3
#: Of a line that takes longer, only this much is read.
FALLBACK_BYTES = 4096
#: Recovering from an error after a long pipeline takes quadratic memory too, and cannot be stopped.
MAX_PIPES = 1000
_CHUNK_BYTES = 1024

_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")


class _Visit(NamedTuple):
    node: Node
    place: Place
    #: The commands before it in a pipeline.
    upstream: tuple[Node, ...] = ()
    redirects: tuple[Node, ...] = ()


def parse(line: str, folder: str) -> Iterator[Command]:
    """Only the commands before the first syntax error: after it, text could be taken for one."""
    start = line.encode(errors="replace")[:MAX_BYTES].replace(b"\0", b"")  # a shell drops NULs too
    source = b"|".join(start.split(b"|")[: MAX_PIPES + 1])
    source = source.removesuffix(b"".join(source.split(None, MAX_WORDS)[MAX_WORDS:]))
    if not (root := _tree(source) or _tree(source := source[:FALLBACK_BYTES])):
        return
    yield from _commands(root, source, folder)
    if root.has_error and b"<<" in source:  # the grammar refuses some valid lines that open a here-document
        source = without_heredocs(source.decode(errors="replace")).encode()
        if (root := _tree(source)) and not root.has_error:
            yield from _commands(root, source, folder)


def _tree(source: bytes) -> Node | None:
    deadline = time.process_time() + MAX_SECONDS
    try:
        return (
            Parser(_bash())
            .parse(
                lambda offset, _: source[offset : offset + _CHUNK_BYTES],
                progress_callback=lambda *_: time.process_time() > deadline,
            )
            .root_node
        )
    except ValueError:
        return None


def _commands(root: Node, source: bytes, folder: str) -> Iterator[Command]:
    reader, waiting = _Reader(source), [iter([_Visit(root, Place(folder))])]
    while waiting:  # lazily, since the caller may stop after the first of very many
        if not (visit := next(waiting[-1], None)):
            waiting.pop()
            continue
        if visit.node.is_error:
            return
        is_bare_redirection = visit.node.type == "redirected_statement" and not _body(visit.node)
        if visit.node.type == "command" or is_bare_redirection:
            command = reader.command(visit)
            visit.place.follow(command)
            yield command
        waiting.append(_inside(visit))


@cache
def _bash() -> Language:
    return Language(tree_sitter_bash.language())


def _body(statement: Node) -> Node | None:
    return statement.child_by_field_name("body")


def _inside(visit: _Visit) -> Iterator[_Visit]:
    node, children = visit.node, visit.node.named_children
    place = Place(visit.place.folder) if node.type in ("subshell", *_SUBSTITUTIONS) else visit.place
    if node.type == "redirected_statement" and (body := _body(node)):
        redirects = tuple(_redirects(node))
        yield visit._replace(node=body, redirects=visit.redirects + redirects)
        # The grammar puts the rest of the line that opens a here-document inside that document's node.
        yield from (_Visit(each, place, (node,)) for each in children if each.type == "heredoc_redirect")
        yield from (_Visit(each, place) for each in children[1:] if each.type != "heredoc_redirect")
    elif node.type == "pipeline":
        for at, child in enumerate(children):
            upstream = (*visit.upstream, *children[max(0, at - 3) : at])
            yield _Visit(child, Place(place.folder), upstream, visit.redirects * (at == len(children) - 1))
    elif node.type == "compound_statement":
        yield from (visit._replace(node=each) for each in children)
    elif node.type == "heredoc_redirect":
        yield from (_Visit(each, place, visit.upstream * (each.type == "pipeline")) for each in children)
    else:
        # The grammar hangs a redirection on the whole list, though it belongs to the last command.
        passes_on = node.type != "command" and node.type not in _SUBSTITUTIONS
        for at, child in enumerate(children):
            is_first, is_last = passes_on and at == 0, passes_on and at == len(children) - 1
            yield _Visit(child, place, visit.upstream * is_first, visit.redirects * is_last)


def _redirects(node: Node) -> Iterator[Node]:
    for child in node.named_children:
        if child.type in _REDIRECTS:
            yield child
            yield from (each for each in child.named_children if each.type == "file_redirect")


class _Reader:
    def __init__(self, source: bytes) -> None:
        self._source = source

    def command(self, visit: _Visit) -> Command:
        node = visit.node
        words = self._words(node)
        reads: list[str] = []
        writes: list[str] = []
        appends = False
        for redirect in (*visit.redirects, *_redirects(node)):
            if targets := [self._word(each) for each in redirect.children_by_field_name("destination")]:
                operator = next(each.type for each in redirect.children if not each.is_named)
                if not (operator.endswith("&") and targets[0].isdecimal()):
                    (writes if ">" in operator else reads).append(targets[0])
                appends |= operator.endswith(">>")
                words += targets[1:]  # the grammar takes the arguments after a redirection for its own
        feeders = [*map(_last_command, visit.upstream), *_substituted(node)]
        return Command(
            words=tuple(words),
            folder=visit.place.folder,
            variables=tuple(self._word(each) for each in node.children if each.type == "variable_assignment"),
            fed_by=tuple(program_name(word) for each in feeders for word in self._words(each)[:1]),
            reads=tuple(reads),
            writes=tuple(writes),
            appends=appends,
            input=self._input(visit),
        )

    def _input(self, visit: _Visit) -> str:
        sources = [visit.node, *visit.upstream[-1:]]
        for redirect in (*visit.redirects, *(each for source in sources for each in _redirects(source))):
            if redirect.type == "herestring_redirect":
                return self._word(redirect.named_children[-1])
            for body in (each for each in redirect.children if each.type == "heredoc_body"):
                return self._text(body)
        program, *words = self._words(sources[-1]) or [""]
        return " ".join(words).replace("\\n", "\n") if program in ("echo", "printf") else ""

    def _words(self, command: Node) -> list[str]:
        parts = (*command.children_by_field_name("name"), *command.children_by_field_name("argument"))
        return [self._word(part) for part in parts] if command.type == "command" else []

    def _word(self, node: Node) -> str:
        """Without quotes or escapes. Variables and substitutions stay as they were written."""
        text = self._text(node)
        if node.type in ("command_name", "concatenation", "variable_assignment"):
            return "".join(map(self._word, node.children))
        if node.type in ("raw_string", "ansi_c_string"):
            return text.removeprefix("$")[1:-1]
        if node.type == "string":
            return re.sub(r'\\([\\"$`])', r"\1", text[1:-1])
        return re.sub(r"\\(.)", r"\1", text) if node.type == "word" and "\\" in text else text

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")


def _last_command(node: Node) -> Node:
    while node.type != "command" and node.named_children:
        node = _body(node) or node.named_children[-1]
    return node


def _substituted(command: Node) -> Iterator[Node]:
    """As `curl` is in `bash <(curl …)` and in `sh -c "$(curl …)"`."""
    for argument in command.children_by_field_name("argument"):
        for node in (argument, *argument.named_children):
            if node.type in _SUBSTITUTIONS:
                yield _last_command(node)
