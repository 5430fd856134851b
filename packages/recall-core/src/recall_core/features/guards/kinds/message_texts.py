"""The commit messages, pull requests and branch names that a call would write."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from recall_core.features.guards.kinds.content import start_of_file
from recall_core.features.guards.kinds.tool_names import words_in
from recall_core.shell.action import Action
from recall_core.shell.command import Command

# Agents pass a long message as "$(cat <<'EOF' ... EOF\n)".
_CAT_OF_HEREDOC = r"""(?s)\$\(\s*cat\s*<<-?\s*['"\\]?(\w+)['"]?[ \t]*\n(.*?)\n?[ \t]*\1\s*\)\s*"""
_CAT_OF_FILE = r"""\$\(\s*(?:cat\s+|<\s*)['"]?([^\s'"()]+)['"]?\s*\)"""
_SUBSTITUTION = r"\$\((?!cat\s*<<)(?:[^()]|\([^()]*+\))*+\)"
_VARIABLE = r"\$(?:(\w+)|\{(\w+)\})"
_EXPANSION = r"\$[({A-Za-z_]|\A`.*`\Z"
# git writes these subjects itself, so no shape is asked of them.
WRITTEN_BY_GIT = ("fixup! ", "squash! ", "amend! ", "Merge ", 'Revert "')
# With no other option than these, `git branch` makes or renames a branch.
_NAMING_OPTIONS = {"-m", "-M", "--move", "-c", "-C", "--copy", "-f", "--force", "-t", "--track", "--no-track"}


class Text(NamedTuple):
    #: One of a guard's `parts`.
    part: str
    text: str
    #: False if the shell or the program will add to it.
    is_whole: bool = True


@lru_cache(maxsize=1)  # each message guard asks about the same call
def texts_in(action: Action) -> list[Text]:
    found = list(_of_tool(action)) if action.call.kind == "other" else []
    for command in action.commands:
        if not command.asks_for_help and "--dry-run" not in command.arguments:
            found += _of_command(command, action)
    return found


def _of_command(command: Command, action: Action) -> Iterator[Text]:
    repository = command.value_of("-R", "--repo")
    operands = (each for each in command.operands if each != repository)
    start = " ".join((command.program, *islice(operands, 2))) + " "
    if start.startswith(("git commit ", "git merge ", "jj describe ", "jj commit ", "hg commit ")):
        yield from _of_commit(command, action)
    elif start in ("gh pr create ", "gh pr edit ", "glab mr create ", "glab mr update "):
        body = ("-b", "--body") if command.program == "gh" else ("-d", "--description")
        yield from _given("pr_title", _values(command, "-t", "--title"), command, action)
        yield from _given("pr_body", _values(command, *body), command, action)
        yield from (
            _of_file("pr_body", each, command, action) for each in _values(command, "-F", "--body-file")
        )
    elif start == "gh pr merge ":
        yield from _given("subject", _values(command, "-t", "--subject"), command, action)
        given = _given("commit", _values(command, "-t", "--subject", "-b", "--body"), command, action)
        yield from (each._replace(is_whole=False) for each in given)
    elif command.program == "git":
        yield from _given("branch", _new_branches(command), command, action)


def _of_commit(command: Command, action: Action) -> Iterator[Text]:
    pieces = [
        *_given("commit", _values(command, "-m", "--message", switches="aeinopqsvz"), command, action),
        *(
            _of_file("commit", each, command, action)
            for each in _values(command, "-F", "--file", switches="aqs")
        ),
    ]
    trailers = [re.sub(r"^([\w-]+)=", r"\1: ", each) for each in _values(command, "--trailer")]
    is_merge = command.operands[0] == "merge"  # whose `-s` is a strategy
    signoff = "--signoff" if is_merge else r"--signoff|-[aeinqv]*s[a-z]*"
    if any(re.fullmatch(signoff, word) for word in command.arguments):
        trailers.append("Signed-off-by: the author")
    message = "\n\n".join(filter(None, (*(each.text for each in pieces), "\n".join(trailers)))).strip()
    is_fixup = any(word.startswith(("--fixup", "--squash")) for word in command.arguments)
    has_shape = not (is_merge or is_fixup or message.startswith(WRITTEN_BY_GIT))
    if message:
        yield Text("commit", message, has_shape and bool(pieces) and all(each.is_whole for each in pieces))
    if pieces and pieces[0].text.strip():
        yield Text("subject", message.partition("\n")[0], has_shape and pieces[0].is_whole)


def _new_branches(command: Command) -> list[str]:
    subcommand, *names = command.operands or ("",)
    if subcommand == "branch":
        options = {word for word in command.words[command.words.index("branch") :] if word.startswith("-")}
        is_renamed = not options.isdisjoint(("-m", "-M", "--move", "-c", "-C", "--copy"))
        made = [] if options - _NAMING_OPTIONS else names[-1:] if is_renamed else names[:1]
    elif subcommand in ("checkout", "switch", "worktree"):
        own = command.replace(words=command.words[command.words.index(subcommand) :])
        letters = ("-c", "-C") if subcommand == "switch" else ("-b", "-B")
        made = _values(own, *letters, "--create", "--force-create", "--orphan", switches="qf")
    else:
        made = []
    # A local copy of a remote's branch takes the name that it already has.
    copied = {each.partition("/")[2] for each in names if each[0].isalnum()}
    return [name for name in made if name not in copied]


def _of_tool(action: Action) -> Iterator[Text]:
    """Yield the texts of an MCP tool for git or a forge, which are known by the words of its name."""
    words = set(words_in(action.call.name))
    given = {name: value for name, value in (action.call.arguments or {}).items() if isinstance(value, str)}
    is_request = (
        "request" in words and words & {"pull", "merge"} and not words & {"review", "comment", "note"}
    )
    if is_request and words & {"create", "update"}:
        parts = {"title": "pr_title", "body": "pr_body", "description": "pr_body"}
    elif {"create", "branch"} <= words:
        parts = dict.fromkeys(("branch", "branch_name"), "branch")
    elif "commit" in words or ("branch" in given and words & {"file", "files"}):
        parts = dict.fromkeys(("message", "commit_message"), "commit")
    else:
        return
    for name in given.keys() & parts.keys():
        yield Text(parts[name], given[name])
        if parts[name] == "commit":
            yield Text("subject", given[name].partition("\n")[0])


def _values(command: Command, *names: str, switches: str = "") -> list[str]:
    """Return each value of these options. `switches` are the letters that may precede one, as in `-am`."""
    letters = "".join(name[1] for name in names if len(name) == 2)
    values, words = [], iter(command.words[1:])
    for word in words:
        name, has_value, value = word.partition("=")
        short = word[1:].lstrip(switches) if word.startswith("-") else ""
        if name in names and name.startswith("--"):
            values.append(value if has_value else next(words, ""))
        elif short and short[0] in letters:
            values.append(short[1:] or next(words, ""))
    return values


def _given(part: str, values: Sequence[str], command: Command, action: Action) -> Iterator[Text]:
    """Yield each value as the shell would expand it, as far as that can be known."""
    for typed in values:
        value = _with_constants(typed, action)
        if found := re.fullmatch(_CAT_OF_HEREDOC, value):
            yield Text(part, found[2], is_whole=not re.match(_EXPANSION, found[2]))
        elif found := re.fullmatch(_CAT_OF_FILE, value):
            yield _of_file(part, found[1], command, action)
        else:
            # The words of any other command are not the message: `sed` may be removing them.
            is_printed = value.startswith(("$(printf", "$(echo"))
            text = value.replace("\\n", "\n") if is_printed else re.sub(_SUBSTITUTION, " ", value)
            yield Text(part, text, is_whole=not re.search(_EXPANSION, value))


def _with_constants(value: str, action: Action) -> str:
    """Replace each variable whose value the same line gives."""
    if not re.search(_VARIABLE, value) or re.fullmatch(_CAT_OF_HEREDOC, value):
        return value
    from recall_core.shell.parser import constants_in  # a call of an MCP tool needs no parser

    constants = constants_in(action.call.command)
    return re.sub(_VARIABLE, lambda found: constants.get(found[1] or found[2], found[0]), value)


def _file_piped_into(command: Command, action: Action) -> str | None:
    """Return the file of a `cat FILE |` that comes just before the command."""
    if command.fed_by[-1:] != ("cat",):
        return None
    for before, after in pairwise(action.commands):
        if after is command and before.program == "cat" and len(before.operands + before.reads) == 1:
            return action.absolute((before.operands + before.reads)[0], before.folder)
    return None


def _of_file(part: str, typed: str, command: Command, action: Action) -> Text:
    """Return the text of a file, which the same line may be about to write, or of the standard input."""
    if typed in ("-", "/dev/stdin", ""):  # the grammar drops a `-` that stands before `<<`
        source = command.reads[0] if command.reads else _file_piped_into(command, action)
        if command.input or not source:
            return Text(
                part, command.input, is_whole=bool(command.input) and not re.match(_EXPANSION, command.input)
            )
        typed = source
    path = action.absolute(typed, command.folder)
    writes = [touch for touch in action.touches if touch.path == path and touch.access in ("create", "edit")]
    is_replaced = any(touch.is_whole or not touch.added for touch in writes)  # as by `>` or `sed -i`
    text = "" if is_replaced else start_of_file(path)
    text = "\n".join(filter(None, (text, *(touch.added for touch in writes))))
    return Text(part, text, is_whole=bool(text) and all(touch.added for touch in writes))
