"""Making up examples for a guard, from its fields and its rule's words. `proof` finds out which hold."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice

from recall_core.base.guard import Guard
from recall_core.features.guards.proving import samples
from recall_core.features.guards.proving.samples import FILLER, alternatives_in, path_for, word_for
from recall_core.features.guards.proving.scenario import Step, first_stop
from recall_core.features.guards.proving.steps import checked
from recall_core.plugin import guard_kinds
from recall_core.plugin.manager import Plugins
from recall_core.shell.launchers import is_assignment

#: Steps in order. One that a guard must stop is stopped at its last step.
Example = Sequence[Step]
#: Guesses at one example, of which the first that holds is taken.
Guesses = Iterator[Example]

MAX_QUOTES = 12
MAX_SPELLINGS = 4
#: A plugin may start a process to judge each.
MAX_OFFERED = 8

_FOLDERS = ("src", "examples")
# Comments, strings and documents differ between these.
_FILE_NAMES = tuple(f"{FILLER}.{ending}" for ending in ("py", "ts", "md", "sql"))
_IN_REGION = {"code": "{}", "strings": '"{}"', "comments": "# {0}\n// {0}", "documents": "{}"}
_PLAIN_TEXTS = ("tidy", "Tidy the page", "X", "1")
_IN_NO_SHAPE = "New_page-2"
_WRITING = {
    "commit": "git commit -m",
    "subject": "git commit -m",
    "pr_title": "gh pr create --title",
    "pr_body": "gh pr create --body",
    "branch": "git switch -c",
}
_QUOTE = re.compile(r"`([^`\n]+)`|[\"“]([^\"“”\n]+)[\"”]")
_END: Step = {"tool": "reply", "text": ""}


def to_stop(guard: Guard, rule: str = "", plugins: Plugins | None = None) -> Iterator[Guesses]:
    """Yield guesses for each thing that the guard names, and then for each that its rule quotes."""
    if not guard.is_built_in:
        yield islice(_offered(guard, plugins) if plugins else (), MAX_OFFERED)
        return
    if guard.needs:
        yield _unchecked(guard)
        if "pass" in guard.must:
            yield _checked(guard, exit_code=1)
    if guard.kind in _CALLS:
        yield from (([step] for step in steps) for steps in _CALLS[guard.kind](guard))
    for text in _forbidden_texts(guard):
        # A message loses the spaces at its ends.
        yield _with_any(guard, (text, f"{text}x", f"x{text}", f"x{text}x"))
    if guard.required:
        yield _with_any(guard, (*_PLAIN_TEXTS, _IN_NO_SHAPE))
    if not guard.needs:
        yield from (_with_text(guard, quote) for quote in _quotes_in(rule))


def to_pass(guard: Guard, rule: str = "") -> Iterator[Guesses]:
    """Yield guesses at what looks like the guard's subject, and keeps to the rule."""
    if not guard.is_built_in:
        for glob in alternatives_in(guard.paths)[:1] or _FOLDERS[:1]:
            yield iter([[{"tool": "write", "path": _files_in(glob)[0], "added": _PLAIN_TEXTS[0]}]])
    elif guard.needs:
        yield _checked(guard, exit_code=0)
    elif guard.kind == "command":
        yield from (_with_text(guard, quote) for quote in _quotes_in(rule) if " " in quote)
        yield from (iter([[_shell(line)]]) for line in _lines_like(guard))
    elif guard.kind == "tool":
        yield iter([[_tool_call(guard, guard.tools[0], guard.unless[:1])], [{"tool": FILLER}]])
    elif guard.kind == "path" and not (guard.regexes or guard.required):
        yield ([step] for glob in alternatives_in(guard.except_paths) for step in _uses(guard.access, glob))
        yield ([step] for step in _uses(("read", "edit", "create"), alternatives_in(guard.paths)[0]))
        yield ([step] for step in _uses(guard.access, "*.py"))
    else:
        required = [samples.texts_matching(each) for each in guard.required]
        fitting = ["\n".join(texts) for texts in zip(*required, strict=False)]
        texts = (*fitting, *_PLAIN_TEXTS, *map(samples.text_for, guard.unless), *_quotes_in(rule))
        yield _with_any(guard, texts)


def _offered(guard: Guard, plugins: Plugins) -> Guesses:
    """Yield the calls that a plugin offers for its kind, each file moved to where the guard holds."""
    calls = []
    for call in guard_kinds.examples(plugins, guard):
        with plugins.isolated(guard_kinds.owner_of(plugins, guard.kind) or "", f"{guard.kind}.examples"):
            calls += checked(call)
    yield from ([call] for call in calls if "path" not in call)
    files = [call for call in calls if "path" in call]
    globs = alternatives_in(guard.paths)
    moves = [(path, call) for glob in globs for call in files for path in _moved(call["path"], glob)]
    if not globs:
        moves = [(os.path.join(folder, call["path"]), call) for call in files for folder in ("", *_FOLDERS)]
    # What a file holds suits its type, so those that keep theirs come first.
    moves.sort(key=lambda move: os.path.splitext(move[0])[1] != os.path.splitext(move[1]["path"])[1])
    yield from ([{**call, "path": path}] for path, call in moves)


def _moved(path: str, glob: str) -> list[str]:
    """Return paths that the glob covers: the file in the folder that it names, and the file that it names."""
    named = path_for(glob)
    is_type = bool(re.search(r"\*[^/]*\.\w+$", glob))
    return [named] if is_type else [f"{named}/{path}", named]


def _quotes_in(rule: str) -> list[str]:
    return [found[1] or found[2] for found in islice(_QUOTE.finditer(rule), MAX_QUOTES)]


def _forbidden_texts(guard: Guard) -> Iterator[str]:
    yield from map(samples.text_for, guard.patterns)
    for regex in guard.regexes:
        yield from samples.texts_matching(regex)


def _with_any(guard: Guard, texts: Sequence[str]) -> Guesses:
    return (example for text in texts for example in _with_text(guard, text))


def _with_text(guard: Guard, text: str) -> Guesses:
    """Yield steps that put the text where a guard of this kind looks."""
    if guard.kind == "command":
        yield [_shell(text)]
    elif guard.kind == "message":
        yield from ([_shell(f"{_WRITING[part]} {shlex.quote(text)}")] for part in guard.parts)
    elif guard.kind == "finish":
        reply = {"tool": "reply", "text": text}
        yield from ([change, reply] for change in _changes(guard)) if guard.paths else [[reply]]
    elif guard.kind == "path":
        for glob in alternatives_in(guard.paths) if guard.regexes or guard.required else ():
            named = path_for(glob, text)
            for path in (named, f"{named}/{text}.py", f"{path_for(glob)}/{text}"):
                yield from ([_use(access, path)] for access in guard.access)
    elif guard.kind not in ("tool", "requires"):
        for region in guard.look_in:
            added = _IN_REGION[region].format(text)
            yield from ([{"tool": "write", "path": path, "added": added}] for path in _files(guard))


def _commands(guard: Guard) -> Iterator[Iterator[Step]]:
    for program in alternatives_in(guard.programs):
        if program.startswith("mcp__"):  # an agent calls this as a tool, and never in a shell
            yield iter([{"tool": program}])
        else:
            yield map(_shell, _lines(guard, word_for(program)))


def _lines(guard: Guard, program: str) -> Iterator[str]:
    """Yield command lines that the guard describes, the most natural first."""
    for choice in range(MAX_SPELLINGS):
        subcommand, flags, words, feeders, folders = (
            [word_for(each, choice) for each in field]
            for field in (guard.subcommand, guard.flags, guard.arguments, guard.fed_by, guard.paths)
        )
        start = "".join(f"cd {shlex.quote(each)} && " for each in folders[choice:][:1] or folders[:1])
        start += "".join(f"{each} {FILLER} | " for each in feeders[:1])
        variables = [each for each in words if is_assignment(each) and " " not in each]
        operands = [each for each in words if each not in variables]
        if (program, *subcommand) == ("git", "push") and operands[:1] not in ([], ["origin"]):
            operands.insert(0, "origin")
        rest = shlex.join([*subcommand, *flags, *operands])
        yield start + " ".join(filter(None, (shlex.join(variables), program, rest)))
        # A flag may swallow the word after it, and the shell may take the program for one of its own words.
        yield f"{start}./{program} {shlex.join([*subcommand, *words, FILLER, *flags])}"


def _lines_like(guard: Guard) -> Iterator[str]:
    program = word_for(guard.programs[0])
    line = next(_lines(guard, program))
    for excuse in map(word_for, guard.unless[:1]):
        yield f"{excuse} {line}" if is_assignment(excuse) else f"{line} {excuse}"
    for folder in guard.except_paths[:1]:
        yield f"cd {shlex.quote(word_for(folder))} && {line}"
    yield next(_lines(guard.replace(flags=(), arguments=(), fed_by=(), paths=()), program))
    yield f"echo {shlex.quote(line)}"


def _paths(guard: Guard) -> Iterator[Iterator[Step]]:
    return (_uses(guard.access, glob) for glob in alternatives_in(guard.paths))


def _tools(guard: Guard) -> Iterator[Iterator[Step]]:
    return (iter([_tool_call(guard, pattern)]) for pattern in guard.tools)


_CALLS: Mapping[str, Callable[[Guard], Iterator[Iterator[Step]]]] = {
    "command": _commands,
    "path": _paths,
    "tool": _tools,
}


def _tool_call(guard: Guard, pattern: str, more_arguments: Sequence[str] = ()) -> Step:
    pairs = (each.partition("=") for each in (*guard.arguments, *more_arguments))
    arguments = {word_for(name): word_for(value or "*") for name, _, value in pairs}
    return {"tool": "_".join(map(word_for, pattern.split())), "arguments": arguments}


def _unchecked(guard: Guard) -> Guesses:
    """Yield steps that reach what the guard holds back without having met its check."""
    if guard.must == ("not_fail",):
        return _checked(guard, exit_code=1)
    return ([*start, last] for last in _awaited(guard) for start in _starts(guard))


def _checked(guard: Guard, exit_code: int) -> Guesses:
    """Yield steps that make the guard's check, which ends with this code, and then what it holds back."""
    for need in _calls_of(guard.needs):
        check = {**need, "exit_code": exit_code} if exit_code else need
        if not (exit_code and "path" in need):
            yield from ([*start, check, last] for last in _awaited(guard) for start in _starts(guard))


def _awaited(guard: Guard) -> Iterator[Step]:
    return _calls_of(guard.before) if guard.before else iter([_END])


def _starts(guard: Guard) -> Iterator[Example]:
    """Yield the steps that make the guard's check due."""
    if guard.kind == "requires" and not guard.paths:
        return iter([[]])
    return ([change] for change in _changes(guard))


def _calls_of(calls: Sequence[Guard]) -> Iterator[Step]:
    """Yield a step that each of these descriptions of a call fits."""
    for call in calls:
        guesses = (example for group in to_stop(call) for example in group)
        yield from islice((example[0] for example in guesses if first_stop([call], example)), 1)


def _changes(guard: Guard) -> Iterator[Step]:
    accesses = [each for each in guard.access if each != "read"]
    return (step for glob in alternatives_in(guard.paths) or _FOLDERS for step in _uses(accesses, glob))


def _uses(accesses: Sequence[str], glob: str) -> Iterator[Step]:
    in_order = sorted(accesses, key=("read", "edit", "create", "delete").index)
    return (_use(access, path) for path in _files_in(glob) for access in in_order)


def _use(access: str, path: str) -> Step:
    if access == "delete":
        return _shell(f"rm -- {shlex.quote(path)}")
    return {"tool": "write" if access == "create" else access, "path": path}


def _files(guard: Guard) -> Iterator[str]:
    return (path for glob in alternatives_in(guard.paths) or _FOLDERS for path in _files_in(glob))


def _files_in(glob: str) -> list[str]:
    path = path_for(glob)
    inside = [f"{path}/{name}" for name in _FILE_NAMES]
    return [path, *inside] if "." in os.path.basename(path) else [*inside, path]


def _shell(command: str) -> Step:
    return {"tool": "shell", "command": command}
