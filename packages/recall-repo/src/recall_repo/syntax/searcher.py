"""The script that `searching` runs: each line of stdin is a JSON request, and gets a line on stdout.

A hook may be waiting for it to start, so it imports nothing of Recall's.
"""

from __future__ import annotations

import json
import re
import signal
import sys
from functools import lru_cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_METAVARIABLE = re.compile(r"\$\$\$(?:[A-Z_][A-Z0-9_]*)?|\$+[A-Z_][A-Z0-9_]*\b")
# Outside a function, these languages read `f(x)` as a declaration or a conversion, which matches no call.
_AROUND_A_CALL = {"go": "func f() {{ _ = {} }}", "c": "void f() {{ x = {}; }}"}
# The places in which a pattern is tried, to see if it parses.
_STATEMENT = ("{}\n", "{};\n")
_SETTINGS = {
    "php": ("<?php {};",),
    "c": (*_STATEMENT, "void f() {{ {}; }}"),
    "go": (*_STATEMENT, "func f() {{ {} }}\n"),
    "css": (*_STATEMENT, "x {{ {}; }}"),
    "solidity": (*_STATEMENT, "function f() {{ {}; }}"),
    "dart": (*_STATEMENT, "void f() {{ {}; }}"),
}


def main() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # an abort must leave no file behind
    for request in map(json.loads, sys.stdin.buffer):
        sys.path[:] = request["path"]
        _end_after(request["seconds"] + 1)  # even if the hook has gone
        print("answer", json.dumps(_answer(request)), flush=True)
        _end_after(request["idle_seconds"])


def _end_after(seconds: int) -> None:
    if sys.platform != "win32":
        signal.alarm(seconds)


def _answer(request: dict[str, Any]) -> list[Any]:
    """Answer a request. Each task has a function in `searching` that says what it returns."""
    task, patterns = request["task"], request["patterns"]
    if task == "faults":
        return [_fault_in_all(each, request["languages"]) for each in patterns]
    if task == "samples":
        samples = ([name, _tried(each, name)[0]] for each in patterns for name in request["languages"])
        return [each for each in samples if each[1]]
    if task == "matches":
        return _matches(patterns, request["text"], request["language"])
    by_file = [_gains(patterns, file) for file in request["files"]]
    return [[gains[index] for gains in by_file] for index in range(len(patterns))]


def _gains(patterns: list[str], file: dict[str, Any]) -> list[int]:
    """Return how many more matches of each pattern a file has after its change."""
    language = file["language"]
    before, after = (_parsed(file[side] or "", language) for side in ("before", "after"))
    # Out of its class, a method reads as a call and a block. So a part counts only if it stands by itself.
    if not file["is_whole"] and (_has_error(before) or _has_error(after)):
        return [0] * len(patterns)
    rules = [_rule(each, language) for each in patterns]
    return [len(_found(after, rule)) - len(_found(before, rule)) for rule in rules]


def _matches(patterns: list[str], text: str, language: str) -> list[tuple[int, str]]:
    """Return the first line and the text of each match."""
    root = _parsed(text, language)
    nodes = (node for each in patterns for node in _found(root, _rule(each, language)))
    return sorted((node.range().start.line + 1, node.text()) for node in nodes)


def _found(root: SgNode, rule: Any) -> list[SgNode]:
    try:
        return root.find_all(pattern=rule)
    except RuntimeError:  # the pattern is another language's
        return []


def _rule(pattern: str, language: str) -> Any:
    """Return the pattern as ast-grep needs it in this language."""
    if around := _AROUND_A_CALL.get(language):
        sample = _METAVARIABLE.sub("x", pattern)
        call = _parsed(around.format(sample), language).find(kind="call_expression")
        if call and call.text() == sample:
            return {"context": around.format(pattern), "selector": "call_expression"}
    return pattern


def _fault_in_all(pattern: str, languages: list[str]) -> str | None:
    """Return the commonest of the pattern's faults, or None if it has none in some language."""
    faults = []
    for language in languages:
        if not (fault := _tried(pattern, language)[1]):
            return None
        faults.append(fault)
    return max(faults, key=faults.count)


def _tried(pattern: str, language: str) -> tuple[str, str]:
    """Return a text that the pattern matches, or else why it is no pattern in the language."""
    if _METAVARIABLE.fullmatch(pattern):
        return "", "it would match all code"
    try:
        _parsed("", language).find(pattern=(rule := _rule(pattern, language)))
    except RuntimeError as error:  # its last cause is the one that says something
        causes = re.findall(r"(?m)^ +\d: ([^.\n]+)", str(error).partition("Stack backtrace")[0])
        return "", (causes[-1] if causes else str(error)).lower()
    # ast-grep accepts a pattern with a syntax error, and then matches nothing.
    samples = [_METAVARIABLE.sub(name, pattern) for name in ("x", "X")]
    samples.append(_METAVARIABLE.sub(lambda found: "" if found[0].startswith("$$$") else "x", pattern))
    texts = (form.format(each) for form in _SETTINGS.get(language, _STATEMENT) for each in samples)
    fault = "it does not parse"
    for text in texts:
        if not _has_error(root := _parsed(text, language)):
            if _found(root, rule):
                return text, ""
            fault = "it does not match even its own text"
    return "", fault


def _has_error(root: SgNode) -> bool:
    """True if the parser met something that it could not read, or had to make up a token, such as `;`."""
    waiting = root.children()
    while waiting:
        node = waiting.pop()
        if node.kind() == "ERROR" or (node.is_leaf() and not node.is_named() and not node.text()):
            return True
        waiting += node.children()
    return False


@lru_cache(maxsize=4)  # the next guard most likely asks about the same edit
def _parsed(text: str, language: str) -> SgNode:
    from ast_grep_py import SgRoot  # it is found once `main` has set the path

    return SgRoot(text, language).root()


if __name__ == "__main__":
    main()
