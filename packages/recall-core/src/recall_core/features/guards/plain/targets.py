"""Reading a forbidden deed as verbs, a list of targets, and the words that are left."""

from __future__ import annotations

import re
from collections.abc import Iterator

from recall_core.base.guard import CHANGES, Guard
from recall_core.base.records import Record
from recall_core.features.guards.plain.clauses import quoted, starting, unquoted, without
from recall_core.features.guards.plain.commands import (
    command_at,
    command_guards,
    is_flag,
    is_program,
    spellings,
)
from recall_core.features.guards.plain.idioms import ANY_PROGRAM, idioms_at
from recall_core.features.guards.plain.names import call_guard, code_guard, library_guards, path_in, phrase_at
from recall_core.features.guards.plain.operations import operation_in
from recall_core.features.guards.plain.references import DETERMINERS, culprit_in, referent_in
from recall_core.features.guards.plain.scopes import narrowed, significant
from recall_core.features.guards.plain.verbs import in_base_form, split_verbs
from recall_core.features.guards.plain.words import (
    BUILT_INS,
    DOUBTFUL_PROGRAMS,
    ENGLISH,
    LIBRARIES,
    SUBCOMMANDS,
)

_AFTER = (
    r"files?|folders?|director(?:y|ies)|dir|calls?|statements?|commands?|cli|flag|option|tags?|blocks?"
    r"|keyword|comments?|filters?|tasks?|methods?|attributes?|annotations?|decorators?|macros?|functions?"
    r"|library|package|module|crate|gem|imports?|keys?|directives?|syntax|operators?|selectors?|hooks?|class"
    r"|scripts?|binary|tool|things|stuff|(?:live )?resources|subclass(?:es)?|types?|usage|hacks?|hints?"
)
_PRONOUN = (
    r"(?:that|this|the|those) (?:command|files?|folder|directory|flag)(?! (?:in|under))"
    r"|it|them|that|those|they|these|(?:anything |files )?(?:(?:in )?there|in it|in them)"
    r"|either$|one(?: in)?$"
)
_TASK_RUNNERS = "gradle|gradlew|make|rake|just|task|mix|sbt|fastlane"
# An object that is all that a command could be used on, and so limits nothing.
_ANY_OBJECT = r"deploy|publish|\w+ (?:anything|things|changes|services|manifests|processes|history|branches)"

_Reading = tuple[list[Guard], str]


class Context(Record):
    #: The clause that "it" may refer to.
    earlier: str = ""
    #: What the rule says to use instead.
    replacement: str = ""
    #: The commands named earlier in the rule, to which a lone flag belongs.
    commands: tuple[tuple[str, ...], ...] = ()
    #: A deed with no verb that is known may be English, as in "never download logs".
    may_be_english: bool = True
    #: Something shows that an unknown word is a library, as it is not in "don't add fluff".
    is_about_libraries: bool = False


def guards_against(deed: str, context: Context) -> list[Guard]:
    for guards, rest in _readings(deed, context):
        if limited := [each for guard in guards for each in narrowed(guard, rest)]:
            return limited
    return []


def _readings(deed: str, context: Context) -> Iterator[_Reading]:
    deed = in_base_form(deed)
    there = re.fullmatch(r"((?:\w+ )?(\S+)) (?:in )?there", deed)
    if there and code_guard(there[2]):
        deed = f"{there[1]} in {referent_in(context.earlier, is_file=True)}"
    if phrase := phrase_at(deed):
        yield phrase
    if task := starting(r"run the `?([\w:-]+)`? (?:gradle |make |rake |npm )?(?:task|target|lane)", deed):
        named = (f"{task[0][1]}|*:{task[0][1]}",)
        yield [Guard(kind="command", programs=(_TASK_RUNNERS,), arguments=named)], task[1]
    uses, objects = split_verbs(deed)
    if pronoun := starting(_PRONOUN, objects):
        is_file, is_added = not uses & {"command", "library"}, bool(uses & {"any library", "new library"})
        earlier = without("running", context.earlier) if " without " in deed else context.earlier
        referent = referent_in(earlier, is_file=is_file, is_library=is_added)
        if "story" in uses:
            referent = culprit_in(context.earlier)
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
    if operation := operation_in(deed):
        yield operation
    if means := _means(deed, context):
        yield means


def _means(deed: str, context: Context) -> _Reading | None:
    """In "install packages with npm" the target comes last, and what it is used for limits it."""
    found = re.fullmatch(r"(\w+(?: [\w-]+){0,2}) (?:with|using|via|by (?:runn|call|us)ing) (.+)", deed)
    if not found or command_at(split_verbs(found[1])[1], is_run=False):
        return None
    means = referent_in(context.earlier, is_file=False) if found[2] == "it" else found[2]
    guards, rest = _list(means, {"command", "code"}, context) or ([], "")
    if (verb := found[1].split()[0]) in SUBCOMMANDS:  # "install with --force" says nothing of `git push`
        named = (spellings("npm", verb),)
        guards = [each.replace(arguments=named) if each.programs == ("*",) else each for each in guards]
    # With no object, as in "save with update_column", the verb only says what the code does.
    marks = "^@" if " " in found[1] or found[1] == "test" else r"^@|^as |\w ?[_.:=].|^\.\w"
    unsure = [each for each in guards if not each.flags and "comments" not in each.look_in]
    if re.fullmatch(_ANY_OBJECT, found[1]):
        unsure = [each for each in unsure if not each.subcommand]
    unsure = [each for each in unsure if not re.fullmatch(r"\w+=(?:True|False)", "".join(each.patterns))]
    has_one_use = all(re.search(marks, "".join(each.patterns)) for each in unsure)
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
    is_proper = not starting(DETERMINERS, text)
    text = without(DETERMINERS, text)
    word, _, rest = text.partition(" ")
    name = unquoted(word)
    if guards := _file_guards(word, rest, uses):
        return guards, rest
    if "host" in uses and re.fullmatch(r"\w+(?:[.-]\w+)+", name):
        named = f"{name}|*@{name}|*@{name}:*|*@{name}/*|*//{name}*|{name}.*|{name}:*"
        return [ANY_PROGRAM.replace(arguments=(named,))], rest
    if "command" in uses and (reading := _command(text, uses, context)):
        return reading
    chosen = unquoted(context.replacement.partition(" ")[0]) if is_proper else ""
    may_be_library = is_proper and (context.is_about_libraries or not re.fullmatch("[a-z]+", word))
    guards = _named(word, rest, uses if may_be_library else uses - {"new library"}, chosen)
    return (guards, rest) if guards else None


def _named(word: str, rest: str, uses: set[str], chosen: str) -> list[Guard]:
    """An unknown word is what its verb implies, or the same kind of thing as the one `chosen` over it."""
    name, is_name = unquoted(word), not ENGLISH.fullmatch(word)
    code = [guard] if "code" in uses and not is_flag(word) and (guard := code_guard(word)) else []
    is_known = name.lower() in LIBRARIES or (name.startswith("@") and "/" in name)
    is_said = starting("library|package|crate|gem", rest) or (is_name and "any library" in uses)
    is_implied = is_name and ("new library" in uses or chosen.lower() in LIBRARIES)
    # "No requests in tests" is more likely English.
    is_english = "no verb" in uses and name in ("requests", "express", "moment", "underscore", "bootstrap")
    if "library" in uses and not is_english and (library := library_guards(word)):
        if is_known or is_said:
            return library
        if is_implied and (not code or (word != name and name.islower())):  # backticked, it may be either
            return library + code
    if not (is_name and re.fullmatch(r"[a-z][a-z\d-]+", name)):
        return code
    is_against_program = is_program(chosen) or (chosen in DOUBTFUL_PROGRAMS and "-" in name)
    if "command" in uses and "no verb" not in uses and is_against_program and name not in BUILT_INS:
        return command_guards([name]) + code
    is_placed = starting(r"(?:calls? )?(?:in|under) \S+/\S*", rest) or code_guard(chosen)
    return code or ([call_guard(name)] if "code" in uses and name.isalpha() and is_placed else [])


def _file_guards(word: str, rest: str, uses: set[str]) -> list[Guard]:
    is_file = starting("folder|directory|dir", rest) or (starting("files?$", rest) and word.startswith("`"))
    path = path_in(word, rest) or (unquoted(word) if is_file and re.fullmatch(r"`?[\w-]+`?", word) else None)
    if not path or ("code" in uses and code_guard(word) and not starting("files", rest)):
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
        owner = starting("(?:flag |option )?(?:with|to|on|for)(?: any)?", rest)
        if owner and (found := command_at(owner[1], is_run=True)):
            return command_guards([*found[0], name]), found[1]
        for words in context.commands[-1:]:
            return command_guards([*(each for each in words if not is_flag(each)), name]), rest
        if context.replacement.strip("`") == "--force-with-lease":
            return command_guards(["git", "push", name]), rest
        return ([ANY_PROGRAM.replace(flags=(name,))], rest) if name[1] == "-" else None
    task, *flags = name.split() or [""]
    shapes = r"[a-z]+(?::[a-z_-]+)+" + (r"|[a-z]+[A-Z]\w+|makemigrations" if "run" in uses else "")
    if re.fullmatch(shapes, task) and all(map(is_flag, flags)):
        return [ANY_PROGRAM.replace(arguments=(f"{task}|:*:{task}",), flags=tuple(flags))], rest
    if name in SUBCOMMANDS and word != name and context.commands:
        return command_guards([context.commands[-1][0], name]), rest
    if name in SUBCOMMANDS and (flag := starting(r"--[\w-]+", rest)):
        return [ANY_PROGRAM.replace(arguments=(name,), flags=(flag[0][0].strip(),))], flag[1]
    is_used = not ("no verb" in uses and context.may_be_english) and name.lower() not in DOUBTFUL_PROGRAMS
    found = command_at(text, is_run="run" in uses, is_likely=is_used or is_program(context.replacement))
    return (command_guards(found[0]), found[1]) if found else None
