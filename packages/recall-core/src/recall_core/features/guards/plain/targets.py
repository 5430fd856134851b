"""Making guards from a forbidden act, by reading it as verbs, a list of targets and the remaining words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain

from recall_core.base.guard import CHANGES, Guard
from recall_core.base.records import Record
from recall_core.features.guards.plain.branches import branches_meant
from recall_core.features.guards.plain.commands import (
    command_at,
    command_guards,
    is_flag,
    is_known,
    is_program,
    spellings,
)
from recall_core.features.guards.plain.idioms import ANY_PROGRAM, idioms_at
from recall_core.features.guards.plain.lists import (
    after_unread_item,
    before_unread_item,
    item_at,
    without_noun,
)
from recall_core.features.guards.plain.names import (
    FOLDER,
    LOWER_PAIR,
    as_written,
    call_guard,
    code_guard,
    code_phrase_at,
    library_guards,
    path_in,
    sparing_definitions,
)
from recall_core.features.guards.plain.new_files import file_act_in
from recall_core.features.guards.plain.operations import operation_in
from recall_core.features.guards.plain.reading import Reading, match_start, quoted, strip_start, unquoted
from recall_core.features.guards.plain.references import (
    DETERMINERS,
    UNKNOWN,
    cause_of_harm,
    habit_in,
    referent_in,
)
from recall_core.features.guards.plain.scopes import narrowed, without_harmless
from recall_core.features.guards.plain.tools import named_tool_at, service_act_in
from recall_core.features.guards.plain.verbs import in_base_form, split_verbs
from recall_core.features.guards.plain.words import BUILT_INS, LIBRARIES, is_english
from recall_core.shell.catalogue import SUBCOMMANDS, ambiguous_programs

# Nouns that may follow a target and only say what it is, as in "the --force flag".
_KIND_OF_TARGET = (
    r"files?|folders?|director(?:y|ies)|dir|calls?|statements?|commands?|cli|flag|option|tags?|blocks?"
    r"|keyword|comments?|filters?|tasks?|methods?|attributes?|annotations?|decorators?|macros?|functions?"
    r"|library|package|module|crate|gem|imports?|usings?|keys?|directives?|syntax|operators?|selectors?|hooks?|class"
    r"|scripts?|binary|tool|things|stuff|(?:live )?resources|subclass(?:es)?|types?|usage|hacks?|hints?"
)
_PRONOUN = (
    r"(?:that|this|the|those) (?:command|files?|folder|directory|flag|one)(?! (?:that \w+ )?(?:in|under))"
    r"|it|them|that|those|they|these|(?:anything |files )?(?:(?:in )?there|in it|in them)"
    r"|either$|one(?: in)?$"
)
_TO_IT = r" (?:(?:to|on|into|onto) (?:it|them|either|th(?:at|is|ose|ese) branch(?:es)?)|there)(?= |$)"
_TASK_RUNNERS = "gradle|gradlew|make|rake|just|task|mix|sbt|fastlane"
# Purposes that cover all that a command could be used for, and so limit nothing.
_ANY_PURPOSE = r"deploy|publish|\w+ (?:anything|things|changes|services|manifests|processes|history|branches)"
_ADDING = "add|put|insert|introduce"
_LITERALS = ("code", "strings")
_ENGLISH_LIBRARIES = ("requests", "express", "moment", "underscore", "bootstrap")


class Context(Record):
    """What the rest of the rule says that helps to read one act."""

    #: The clause that "it" may refer to.
    earlier: str = ""
    #: The path that the rule opens with, which "it" means if nothing nearer fits.
    subject: str = ""
    #: What the rule says to use instead.
    replacement: str = ""
    #: The commands named earlier in the rule, to which a lone flag belongs.
    commands: tuple[tuple[str, ...], ...] = ()
    #: An act with no verb that is known may be English, as in "never download logs".
    may_be_english: bool = True
    #: An unknown word after "add" is then a library, which it is not in "don't add fluff".
    is_about_libraries: bool = False


def guards_against(act: str, context: Context) -> list[Guard]:
    """Return the guards from the first reading of the act whose remaining words are all understood."""
    for reading in chain(
        _readings(act, context), _several_acts(act, context), _partial_readings(act, context)
    ):
        if guards := _limited(reading):
            return guards
    return []


def _several_acts(act: str, context: Context) -> Iterator[Reading]:
    """Read "push to main or skip the hooks", where each act has its own verb and object."""
    for joint in re.finditer(" or ", act):
        first, later = act[: joint.start()], in_base_form(act[joint.end() :])
        if " " in first and (any(idioms_at(later)) or "no verb" not in split_verbs(later)[0]):
            # What ends the last act limits the first too, unless it belongs to that act's verb.
            limit = re.sub(r"^(?:to|into|from|with) \S+ ?", "", item_at(later.rpartition(" or ")[2])[1])
            own = next(filter(None, (_limited(each, limit) for each in _readings(first, context))), [])
            if own and (others := guards_against(later, context)):
                yield Reading(own + others, "")
            return


def _limited(reading: Reading, more: str = "") -> list[Guard]:
    """Return the reading's guards, narrowed by its remaining words and by any `more`."""
    return [each for guard in reading.guards for each in narrowed(guard, f"{reading.rest} {more}".strip())]


def _partial_readings(act: str, context: Context) -> Iterator[Reading]:
    """Yield the readings of a list that leave out its last or its first item."""
    for reading in _readings(act, context):
        if shorter := before_unread_item(act, reading):
            yield shorter
    if others := after_unread_item(act):
        yield from _readings(others, context)


def _readings(act: str, context: Context) -> Iterator[Reading]:
    """Yield each way of reading the act, the most specific first."""
    is_by_hand = match_start("manually", act)
    act = in_base_form(habit_in(context.earlier, act))
    if reading := file_act_in(f"{act} by hand" if is_by_hand else act) or service_act_in(act):
        yield reading
    act = _with_place_named(act, context.earlier)
    if phrase := code_phrase_at(act):
        yield phrase
    if task := match_start(r"run the `?([\w:-]+)`? (?:gradle |make |rake |npm )?(?:task|target|lane)", act):
        named = f"{task.match[1]}|*:{task.match[1]}"
        yield Reading([Guard(kind="command", programs=(_TASK_RUNNERS,), arguments=(named,))], task.rest)
    senses, objects = split_verbs(act)
    if pronoun := match_start(_PRONOUN, objects):
        verbs = act.removesuffix(objects)
        objects = f"{_pronoun_meaning(act, senses, context)} {pronoun.rest}".strip()
        act = verbs + objects
    for idiom in idioms_at(act):
        # Take only the first reading of what follows "or": trying them all would take exponential time.
        if (more := match_start("or", idiom.rest)) and (others := next(_readings(more.rest, context), None)):
            yield Reading(idiom.guards + others.guards, others.rest)
        else:
            yield idiom
    if targets := _targets(objects, senses, context):
        yield targets
        place = match_start("to|into", targets.rest) if match_start(_ADDING, act) else None
        if place and all(guard.kind == "content" for guard in targets.guards):
            yield Reading(targets.guards, f"in {place.rest}")
    if operation := operation_in(act):
        yield operation
    if means := _target_as_means(act, context):
        yield means


def _with_place_named(act: str, earlier: str) -> str:
    """Replace the pronoun in "push to it" or "use `print` there" with the branch or the folder it means."""
    there = re.fullmatch(r"((?:\w+ )?(\S+)) (?:(?:in )?there|in it|in them)", act)
    if there and code_guard(there[2]):
        return f"{there[1]} in {referent_in(earlier, is_file=True)}"
    if re.search(r"(?i)\b(?:push|commit)", act) and (branches := branches_meant(earlier)):
        return re.sub(_TO_IT, f" to {branches}", act, count=1)
    return act


def _pronoun_meaning(act: str, senses: set[str], context: Context) -> str:
    """Return the words that stand in for the act's object, which is a pronoun such as "it"."""
    if "repeat" in senses:
        return cause_of_harm(context.earlier)
    _, without, flag = act.partition(" without ")
    if without and context.commands and f" without {flag}" in context.earlier:
        return quoted(list(context.commands[-1]))
    earlier = strip_start("running", context.earlier) if without else context.earlier
    is_file = senses.isdisjoint({"command", "library"})
    meant = referent_in(earlier, is_file=is_file, is_library=bool(senses & {"any library", "new library"}))
    return context.subject if meant == UNKNOWN and context.subject and "edit" in senses else meant


def _target_as_means(act: str, context: Context) -> Reading | None:
    """Read an act such as "install packages with npm", where a purpose comes first and limits the target."""
    found = re.fullmatch(r"([\w-]+(?: [\w-]+){0,2}) (?:with|using|via|by (?:runn|call|us)ing) (.+)", act)
    if not found:
        return None
    purpose, means = found.groups()
    if command_at(split_verbs(purpose)[1], is_run=False):  # as in "run jest with --watch"
        return None
    if means == "it":
        means = referent_in(context.earlier, is_file=False)
    guards, rest = _targets(means, {"command", "code"}, context) or Reading([], "")
    if (verb := purpose.split()[0]) in SUBCOMMANDS:  # "install with --force" says nothing of `git push`
        named = (spellings("npm", verb),)
        guards = [each.replace(arguments=named) if each.programs == ("*",) else each for each in guards]
    if purpose.endswith(" anything") or all(_serves_only(guard, purpose) for guard in guards):
        return Reading(guards, rest)
    return Reading(guards, f"to {purpose} {rest}".strip())


def _serves_only(guard: Guard, purpose: str) -> bool:
    """True if what the guard stops has no use but this purpose, so that the purpose does not limit it."""
    code = "".join(guard.patterns)
    if guard.flags or "comments" in guard.look_in or re.fullmatch(r"\w+=(?:True|False)|@.*", code):
        return True
    if guard.subcommand and re.fullmatch(_ANY_PURPOSE, purpose):
        return True
    # With no object, as in "save with update_column", the verb only says what the code does.
    is_bare_verb = " " not in purpose and purpose != "test"
    return is_bare_verb and bool(re.search(r"^as |\w ?[_.:=].|^\.\w", code))


def _targets(text: str, senses: set[str], context: Context) -> Reading | None:
    """Read a list of targets that are joined by "or" or "and", passing over unknown words in the list."""
    if not (first := _target(text, senses, context)):
        unknown = match_start(r"(?:the )?\w+ or", text) if "no verb" not in senses else None
        return _targets(unknown.rest, senses, context) if unknown else None
    rest = strip_start(_KIND_OF_TARGET, first.rest)
    # In "the `render_icon` helper", any noun only says what the code is.
    is_named = re.match(r"the `\w+(?:[._]\w|[a-z][A-Z]|\()", text)
    is_code = bool(first.guards) and first.guards[0].kind == "content"
    if is_named and is_code and "command" in senses and rest == first.rest:
        rest = without_noun(rest)
    if more := match_start("or|and", rest):
        if others := _targets(_with_program(first.guards, more.rest), senses, context):
            return Reading(first.guards + others.guards, others.rest)
        is_last_item = not without_harmless(more.rest.partition(" ")[2])
        if more.match[0].lower() == "or " and is_last_item:
            return Reading(first.guards, "")
    return Reading(first.guards, rest)


def _with_program(guards: list[Guard], text: str) -> str:
    """Give a lone subcommand the program before it: in "terraform apply or destroy", `terraform destroy`."""
    word, _, rest = text.partition(" ")
    is_subcommand = unquoted(word) in SUBCOMMANDS or re.fullmatch(r"`?[a-z]+[:_][a-z:_]+`?", word)
    if not (guards and guards[0].subcommand):
        return text
    start = [each.partition("|")[0] for each in (guards[0].programs[0], *guards[0].subcommand) if each != "*"]
    if re.fullmatch(r"-\w+", unquoted(word)) and not match_start("with|to|on|for", rest):  # "git add . or -A"
        return f"{quoted([*start, unquoted(word)])} {rest}".strip()
    if not is_subcommand:
        return text
    is_english_act = re.fullmatch(r"[a-z]+(?: [a-z]+)+", item_at(text)[0])  # "or delete untracked files"
    if guards[0].flags and is_english_act:
        return text
    return f"{quoted([*start[:-1], unquoted(word)])} {rest}".strip()


def _target(text: str, senses: set[str], context: Context) -> Reading | None:
    """Read the file, host, command, library or code that the text starts with."""
    has_determiner = match_start(DETERMINERS, text)
    text = strip_start(DETERMINERS, text)
    word, _, rest = text.partition(" ")
    name = unquoted(word)
    if ("command" in senses or senses >= set(CHANGES)) and (tool := named_tool_at(text)):
        return tool
    if "string" in senses:
        literal = Guard(kind="content", patterns=(name,), look_in=_LITERALS)
        return Reading([literal], rest) if word != name and len(name) > 3 else None
    if guards := _file_guards(word, rest, senses):
        return Reading(guards, rest)
    if "host" in senses and re.fullmatch(r"\w+(?:[.-]\w+)+", name):
        named = f"{name}|*@{name}|*@{name}:*|*@{name}/*|*//{name}*|{name}.*|{name}:*"
        return Reading([ANY_PROGRAM.replace(arguments=(named,))], rest)
    if "command" in senses and (reading := _command_target(text, senses, context)):
        return reading
    # After a determiner, an unknown word is a common noun and not a name.
    if has_determiner or (re.fullmatch("[a-z/]+", word) and not context.is_about_libraries):
        senses = senses - {"new library"}
    chosen = "" if has_determiner else unquoted(context.replacement.partition(" ")[0])
    guards = _name_guards(word, rest, senses, chosen)
    return Reading(guards, rest) if guards else None


def _name_guards(word: str, rest: str, senses: set[str], chosen: str) -> list[Guard]:
    """Return guards against the library, code or unknown program that one word names.

    An unknown word is what its verb implies, or the same kind of thing as the one `chosen` over it.
    """
    name, is_name = unquoted(word), not is_english(word)
    is_code = "code" in senses and not is_flag(word)
    code = [guard] if is_code and (guard := code_guard(as_written(word, rest))) else []
    if "command" in senses:  # the verb is one such as "call" or "use", and not "define"
        code = list(map(sparing_definitions, code))
    may_be_prose = "no verb" in senses and name in _ENGLISH_LIBRARIES  # as in "no requests in tests"
    if "library" in senses and not may_be_prose and (library := library_guards(word)):
        is_listed = name.lower() in LIBRARIES or (name.startswith("@") and "/" in name)
        is_stated = match_start("library|package|crate|gem", rest) or (is_name and "any library" in senses)
        is_replaced = chosen.lower() in LIBRARIES and "no verb" not in senses
        is_implied = is_name and ("new library" in senses or is_replaced)
        if is_listed or is_stated:
            return library
        if is_implied and (not code or (word != name and name.islower())):  # in backticks, it may be either
            return library + code
    if not (is_name and re.fullmatch(r"[a-z][a-z\d-]+", name)) or match_start("scripts|commands", rest):
        return code
    loses_to_program = is_program(chosen) or (chosen in ambiguous_programs() and "-" in name)
    if "command" in senses and "no verb" not in senses and loses_to_program and name not in BUILT_INS:
        return command_guards([name]) + code
    is_function = match_start(r"(?:calls? )?(?:in|under) \S+/\S*", rest) or code_guard(chosen)
    # After a mere "no", a bare word may as well be a library, a feature or a practice.
    is_called = "no verb" not in senses or name in BUILT_INS or match_start("calls?", rest)
    if not code and "code" in senses and name.isalpha() and is_function and is_called:
        return [call_guard(name)]
    return code


def _file_guards(word: str, rest: str, senses: set[str]) -> list[Guard]:
    """Return a guard against using the file or folder that the word names, if it names one."""
    path = path_in(word, rest)
    if not path and re.fullmatch(r"`?[\w-]+`?", word):
        is_quoted_file = word.startswith("`") and match_start("files?$", rest)
        path = unquoted(word) if is_quoted_file or match_start(FOLDER, rest) else None
    if not path or ("code" in senses and code_guard(word) and not match_start("files", rest)):
        return []
    # What one may "add" or "write" is more often code than a file, as in "add logging/metrics".
    may_be_code = senses >= {"code", "create"} and LOWER_PAIR.fullmatch(word)
    if may_be_code and not match_start(f"files?|{FOLDER}", rest):
        return []
    if "stage" in senses:
        name = path.rstrip("/")
        named = f"{name}|*/{name}|{name}/*"
        return [Guard(kind="command", programs=("git",), subcommand=("add",), arguments=(named,))]
    access = tuple(each for each in ("read", *CHANGES) if each in senses)
    if "edit" in access and "migrat" in path.lower():  # a migration is corrected by adding another
        access = tuple(each for each in access if each != "create")
    return [Guard(kind="path", paths=(path,), access=access)] if access else []


def _command_target(text: str, senses: set[str], context: Context) -> Reading | None:
    """Read the command that the text starts with, or a flag, task or subcommand that stands for one."""
    word, _, rest = text.partition(" ")
    name = unquoted(word)
    if is_flag(word):
        return _flag_target(name, rest, context)
    task, *flags = name.split() or [""]
    # A task such as `db:reset` is the same whichever program runs it.
    shapes = r"[a-z]+(?::[a-z_-]+)+" + (r"|[a-z]+[A-Z]\w+|makemigrations" if "run" in senses else "")
    if re.fullmatch(shapes, task) and all(map(is_flag, flags)):
        return Reading([ANY_PROGRAM.replace(arguments=(f"{task}|:*:{task}",), flags=tuple(flags))], rest)
    if name in SUBCOMMANDS and word != name and context.commands:
        return Reading(command_guards([context.commands[-1][0], name]), rest)
    if name in SUBCOMMANDS and (flag := match_start(r"--[\w-]+", rest)):
        return Reading([ANY_PROGRAM.replace(arguments=(name,), flags=(flag.match[0].strip(),))], flag.rest)
    if name in SUBCOMMANDS and word != name and not is_known(name):  # a script's name, such as `build`
        return None
    may_be_english = ("no verb" in senses and context.may_be_english) or name.lower() in ambiguous_programs()
    is_likely = not may_be_english or is_program(context.replacement)
    command = command_at(text, is_run="run" in senses, is_likely=is_likely)
    # With no verb before it, an unknown word is itself the verb, as in "never skip --check".
    is_english_act = may_be_english and word == name and re.fullmatch(r"[a-z-]+", name) and not is_known(name)
    is_call = re.search(r"\w\(", name) and not is_known(task)  # as in `throw new Error()`
    if not command or is_english_act or is_call:
        return None
    first, *arguments = command.words
    is_pair = LOWER_PAIR.fullmatch(first) and all(map(is_program, first.split("/")))  # as in "npm/yarn"
    programs = first.split("/") if is_pair else [first]
    return Reading([guard for each in programs for guard in command_guards([each, *arguments])], command.rest)


def _flag_target(flag: str, rest: str, context: Context) -> Reading | None:
    """Read a flag as belonging to the command after it, or else to the last one that the rule named."""
    link = match_start("(?:with|to|on|for)(?: any)?", without_noun(rest))
    if link and (command := command_at(link.rest, is_run=True)):
        return Reading(command_guards([*command.words, flag]), command.rest)
    if context.commands and flag != "--no-verify":
        words = [word for word in context.commands[-1] if not is_flag(word)]
        return Reading(command_guards([*words, flag]), rest)
    if context.replacement.strip("`") == "--force-with-lease":
        return Reading(command_guards(["git", "push", flag]), rest)
    # A short flag means something else to every program.
    return Reading([ANY_PROGRAM.replace(flags=(flag,))], rest) if flag.startswith("--") else None
