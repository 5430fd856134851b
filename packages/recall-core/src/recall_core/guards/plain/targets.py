"""Reading a forbidden deed as verbs, a list of targets, and the words that are left."""

from __future__ import annotations

import re
from collections.abc import Iterator

from recall_core.guard_language import CHANGES, Guard
from recall_core.guards.plain.clauses import quoted, starting, unquoted, without
from recall_core.guards.plain.commands import command_at, command_guards, deed_of_program, is_flag, is_program
from recall_core.guards.plain.idioms import idioms_at
from recall_core.guards.plain.names import code_guard, library_guards, path_in
from recall_core.guards.plain.references import DETERMINERS, referent_in
from recall_core.guards.plain.scopes import narrowed, significant
from recall_core.guards.plain.verbs import in_base_form, split_verbs
from recall_core.guards.plain.words import LIBRARIES, SUBCOMMANDS
from recall_core.records import Record

_AFTER = (
    r"files?|folders?|director(?:y|ies)|dir|calls?|statements?|commands?|cli|flag|option|tags?|blocks?"
    r"|keyword|comments?|filters?|tasks?|methods?|attributes?|annotations?|decorators?|macros?|functions?"
    r"|library|package|module|crate|gem|imports?"
)
_PRONOUN = (
    r"(?:that|this|the) (?:command|file|folder|directory|flag)|it|them|that|those|they|these"
    r"|(?:anything |files )?(?:(?:in )?there|in it)"
)

_Reading = tuple[list[Guard], str]


class Context(Record):
    #: The clause that "it" may refer to.
    earlier: str = ""
    #: What the rule says to use instead.
    replacement: str = ""
    #: The commands named earlier in the rule, to which a lone flag belongs.
    commands: tuple[tuple[str, ...], ...] = ()


def guards_against(deed: str, context: Context) -> list[Guard]:
    for guards, rest in _readings(deed, context):
        if limited := [each for guard in guards for each in narrowed(guard, rest)]:
            return limited
    return []


def _readings(deed: str, context: Context) -> Iterator[_Reading]:
    deed = in_base_form(deed)
    uses, objects = split_verbs(deed)
    if pronoun := starting(_PRONOUN, objects):
        referent = referent_in(context.earlier, is_file=not uses & {"command", "library"})
        objects = f"{referent} {pronoun[1]}".strip()
        deed = deed[: len(deed) - len(pronoun[0].string)] + objects
    for guards, rest in idioms_at(deed):
        if more := starting("or", rest):
            # Only the first, as trying every reading of every item would take exponential time.
            others, rest = next(_readings(more[1], context), ([], rest))
            guards = guards + others
        yield guards, rest
    if listed := _list(objects, uses, context):
        yield listed
    if done_with := deed_of_program(deed):
        yield done_with
    if means := _means(deed, context):
        yield means


def _means(deed: str, context: Context) -> _Reading | None:
    """In "install packages with npm" the target comes last, and what it is used for limits it."""
    found = re.fullmatch(r"(\w+(?: [\w-]+){0,2}) (?:with|using) (.+)", deed)
    if not found or command_at(split_verbs(found[1])[1], is_run=False):
        return None
    guards, rest = _list(found[2], {"command", "code"}, context) or ([], "")
    has_one_use = all(
        each.flags or "".join(each.patterns)[:1] == "@" or "comments" in each.look_in for each in guards
    )
    return guards, rest if has_one_use or found[1].endswith(" anything") else f"to {found[1]} {rest}".strip()


def _list(text: str, uses: set[str], context: Context) -> _Reading | None:
    if not (first := _target(text, uses, context)):
        unknown = starting(r"(?:the )?\w+ or", text) if "no verb" not in uses else None
        return _list(unknown[1], uses, context) if unknown else None
    guards, rest = first[0], without(_AFTER, first[1])
    if more := starting("or|and", rest):
        if others := _list(_with_program(guards, more[1]), uses, context):
            return guards + others[0], others[1]
        if more[0][0].lower() == "or " and not significant(more[1].partition(" ")[2]):
            return guards, ""
    return guards, rest


def _with_program(guards: list[Guard], text: str) -> str:
    """The second item of "terraform apply or destroy" is a command of the first's program."""
    word, _, rest = text.partition(" ")
    is_subcommand = unquoted(word) in SUBCOMMANDS or re.fullmatch(r"`?[a-z]+[:_][a-z:_]+`?", word)
    if not (guards and guards[0].subcommand and is_subcommand):
        return text
    start = [each.partition("|")[0] for each in (guards[0].programs[0], *guards[0].subcommand[:-1])]
    return f"{quoted([*start, unquoted(word)])} {rest}".strip()


def _target(text: str, uses: set[str], context: Context) -> _Reading | None:
    text = without(DETERMINERS, text)
    word, _, rest = text.partition(" ")
    name = unquoted(word)
    if guards := _file_guards(word, rest, uses):
        return guards, rest
    if "host" in uses and re.fullmatch(r"\w+(?:[.-]\w+)+", name):
        named = f"{name}|*@{name}|*@{name}:*|*@{name}/*|*//{name}*|{name}.*|{name}:*"
        return [Guard(kind="command", programs=("*",), arguments=(named,))], rest
    if "command" in uses and (reading := _command(text, uses, context)):
        return reading
    is_named = "any library" in uses and not re.fullmatch(r"\w*(?:thing|[^j]s)|it|from|stuff|code", name)
    is_library = is_named or name.lower() in LIBRARIES or starting("library|package|crate|gem", rest)
    # "No requests in tests" is more likely English.
    is_english = "no verb" in uses and name in ("requests", "express", "moment", "underscore", "bootstrap")
    if "library" in uses and is_library and not is_english and (guards := library_guards(word)):
        return guards, rest
    if "code" in uses and not is_flag(word) and (guard := code_guard(word)):
        return [guard], rest
    return None


def _file_guards(word: str, rest: str, uses: set[str]) -> list[Guard]:
    is_file = starting("folder|directory|dir", rest) or (starting("files?$", rest) and word.startswith("`"))
    path = path_in(word, rest) or (unquoted(word) if is_file and re.fullmatch(r"`?[\w-]+`?", word) else None)
    if not path or ("code" in uses and code_guard(word)):
        return []
    if "stage" in uses:
        names = path.rstrip("/")
        named = f"{names}|*/{names}|{names}/*"
        return [Guard(kind="command", programs=("git",), subcommand=("add",), arguments=(named,))]
    access = tuple(each for each in ("read", *CHANGES) if each in uses)
    if "edit" in access and "migrat" in path.lower():  # adding one is how a migration is corrected
        access = tuple(each for each in access if each != "create")
    return [Guard(kind="path", paths=(path,), access=access)] if access else []


def _command(text: str, uses: set[str], context: Context) -> _Reading | None:
    word, _, rest = text.partition(" ")
    name = unquoted(word)
    if is_flag(word):
        if (owner := starting("with|to|on|for", rest)) and (found := command_at(owner[1], is_run=True)):
            return command_guards([*found[0], name]), found[1]
        for words in context.commands[-1:]:
            return command_guards([*(each for each in words if not is_flag(each)), name]), rest
        if context.replacement.strip("`") == "--force-with-lease":
            return command_guards(["git", "push", name]), rest
        return ([Guard(kind="command", programs=("*",), flags=(name,))], rest) if name[1] == "-" else None
    if re.fullmatch(r"[a-z]+(?::[a-z_-]+)+" + (r"|[a-z]+[A-Z]\w+" if "run" in uses else ""), name):
        return [Guard(kind="command", programs=("*",), arguments=(f"{name}|:*:{name}",))], rest
    if name in SUBCOMMANDS and word != name and context.commands:
        return command_guards([context.commands[-1][0], name]), rest
    if name in SUBCOMMANDS and (flag := starting(r"--[\w-]+", rest)):
        guard = Guard(kind="command", programs=("*",), arguments=(name,), flags=(flag[0][0].strip(),))
        return [guard], flag[1]
    found = command_at(text, is_run="run" in uses, is_likely=is_program(context.replacement))
    return (command_guards(found[0]), found[1]) if found else None
