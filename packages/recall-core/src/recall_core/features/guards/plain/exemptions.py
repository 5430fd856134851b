"""Keeping a guard from stopping what its own rule recommends or allows."""

from __future__ import annotations

import re

from recall_core.base import wildcards
from recall_core.base.guard import Guard
from recall_core.features.guards.kinds import content
from recall_core.features.guards.kinds.command import is_described
from recall_core.features.guards.kinds.tool import is_named
from recall_core.features.guards.plain.commands import command_at, exempting_spellings, is_flag, is_program
from recall_core.features.guards.plain.names import code_guard, path_in
from recall_core.features.guards.plain.places import excepting, places_at
from recall_core.features.guards.plain.reading import match_start, strip_start, unquoted
from recall_core.features.guards.plain.scopes import HARMLESS
from recall_core.features.guards.plain.words import BUILT_INS
from recall_core.shell.catalogue import SUBCOMMANDS
from recall_core.shell.command import Command
from recall_core.shell.launchers import every_command
from recall_core.shell.quick_split import skim

_ALLOWED = (
    r"(?: is| are|'s)(?: still| totally| perfectly| always| both)?"
    r" (?:fine|ok|okay|allowed|exempt|fair game|harmless"
    r"|the(?: one| only)? exception)| (?:can|may) .+| i don't (?:mind|care)| go ahead"
)
# A permission still holds after words such as "now" or "again", which only say that it is new.
_IS_ALLOWED = (
    rf"(?P<subject>.+?)(?:{_ALLOWED})(?: for \w+ing .+| (?:in|under) (?P<place>.+?))?"
    rf"(?: (?:though|too|now|{HARMLESS}))*"
)
_MAIN = "prod|main|master"
_LOOKING = r"(?:list|read|look|view|inspect|check|pack|build|plann|diff|lint|validat|preview|render)ing"
# Subcommands that do only one thing. Others, such as `git stash`, may be the means of what a rule allows.
_SINGLE_PURPOSE = re.compile(
    r"push|publish|apply|deploy|delete|destroy|up\w*|down|release|\w*install|fix|format|fmt|reset|drop|prune"
    r"|commit|merge|clean|rm|remove|sync"
)


def sparing(guard: Guard, recommended: str) -> list[Guard]:
    """Narrow the guard so that it lets through all that a recommendation names, or else drop it."""
    words = recommended.split()
    if guard.kind in ("message", "finish"):
        return [guard]
    if guard.kind == "tool":
        is_recommended = any(is_named(each, unquoted(word)) for each in guard.tools for word in words)
        return [] if is_recommended else [guard]
    if guard.kind == "path" and guard.access == ("create",):
        named = [path for path in map(path_in, words) if path and not guard.required]
        return excepting(guard, tuple(named))
    if guard.kind == "path":
        paths = filter(None, map(path_in, words))
        is_covered = any(wildcards.covers(glob, path) for path in paths for glob in guard.paths)
        return [] if is_covered else [guard]
    if guard.kind == "content":
        samples = [unquoted(word) for word in words if code_guard(word) or word in BUILT_INS]
        return _sparing_code(guard, [f"{each}()" if each in BUILT_INS else each for each in samples])
    return _sparing_commands(guard, words)


def permitting(guard: Guard, permission: str) -> list[Guard]:
    """Narrow the guard by a clause such as "tools/ is exempt". Drop it unless what is allowed is clear."""
    if _allows_something_else(guard, permission):
        return [guard]
    permission = strip_start("but|though", permission)
    # "In tests it is fine" becomes "in tests is fine".
    permission = re.sub(r"^((?:in|with) .+) it(?= is |'s )", r"\1", permission, flags=re.I)
    permission = re.sub(
        r"^(?:it's |it is )?(fine|ok|okay|allowed) (in .+)", r"\2 is \1", permission, flags=re.I
    )
    offer = match_start(r"(?:can|may|feel free to)(?: still)? (?:use|run)", permission)
    if offer and guard.subcommand:
        command = command_at(offer.rest, is_run=False)
        if command and len(command.words) > 1:
            return [] if " or " in command.rest else sparing(guard, offer.rest)
    if not (found := re.fullmatch(_IS_ALLOWED, permission, re.I)):
        return []
    subject, place = found["subject"], found["place"]
    if (places := places_at(place or subject)) and not places.rest:
        is_vague = "scripts" in places.globs and not guard.paths  # a script may be anywhere
        return [] if is_vague else excepting(guard, places.globs)
    if place:
        return []
    guards = [guard]
    for thing in re.split(" and | or ", subject):
        guards = [each for kept in guards for each in _allowing(kept, thing)]
    return guards


def _allows_something_else(guard: Guard, permission: str) -> bool:
    """True if the clause allows another use of the file, or another branch or environment."""
    if guard.kind == "path":
        verb = match_start(r"(?:can |may |feel free to )?(read|edit)(?:ing)?(?!.* (?:or|and) )", permission)
        return bool(verb and verb.match[1].lower() not in guard.access)
    if guard.kind == "content":
        return bool(guard.paths and re.search(r"(?i)\b(?:elsewhere|(?:any|every)where else)\b", permission))
    if match_start(r"go ahead with (?:that|it)$", permission):  # it repeats the clause before
        return True
    guards_main = re.search(_MAIN, " ".join((*guard.arguments, *guard.paths)))
    allows_other = re.search(r"staging|-dev\b|feature branch|your (?:own )?branch", permission, re.I)
    return bool(guards_main and allows_other and not re.search(_MAIN, permission.lower()))


def _allowing(guard: Guard, thing: str) -> list[Guard]:
    """Narrow the guard so that it lets one allowed thing through. Drop it if the two cannot be told apart."""
    is_subcommand = unquoted(thing).lower() in SUBCOMMANDS - {"dev", "test", "ci"}
    thing = strip_start(r"(?:\w+ing )?with|using|running|an?|the|plain", thing)
    if guard.kind == "tool" and re.fullmatch(rf"{_LOOKING}(?: them| it)?", thing, re.I):
        return [guard] if all(map(_writes, guard.tools)) else []
    if guard.kind != "command":
        return sparing(guard, thing) if guard.kind == "content" and code_guard(thing) else []
    if re.fullmatch(r"dry[- ]runs?", thing, re.I):
        short = "" if guard.programs[0] in ("kubectl", "helm", "oc") else "|-n"  # there, -n is a namespace
        return [_unless(guard, f"--dry*|--check|--noop|--what-if|--pretend|--preview{short}")]
    if variable := re.fullmatch(r"[A-Z_]{3,}(?:=\w+| set)", unquoted(thing)):
        return [_unless(guard, variable[0].replace(" set", "=*"))]
    guarded = "|".join((*guard.programs, *guard.subcommand, *guard.arguments))
    is_an_act = (
        is_subcommand
        or re.fullmatch(rf"{_LOOKING}(?: (?!in|on|with)\w+){{0,3}}", thing, re.I)
        or re.fullmatch(r"\w+ (?:lane|task|target)", thing)
    )
    is_single_purpose = guard.subcommand and _SINGLE_PURPOSE.match(guard.subcommand[-1])
    if is_an_act and is_single_purpose and unquoted(thing)[:4].lower() not in guarded:
        return [guard]
    if re.fullmatch(r"\w+(?:[.-]\w+)+", thing) and "*@" in guarded:  # both are hosts
        return [] if thing in guarded else [guard]
    if guard.subcommand and re.fullmatch(r"[a-z]+(?::[\w-]+)+", unquoted(thing)):  # a task, as `db:migrate`
        return sparing(guard, f"`{guard.programs[0].partition('|')[0]}` {unquoted(thing)}")
    command = command_at(thing, is_run=False, is_likely=True)
    return sparing(guard, thing) if is_flag(thing) or (command and not command.rest) else []


def _writes(tool: str) -> bool:
    """True if the pattern is that of one tool that changes something, and not of a whole server."""
    return bool(re.search(r"(?:^|[*_])(?:create|update|edit|delete|send|post|add|merge|close)_", tool))


def _sparing_code(guard: Guard, samples: list[str]) -> list[Guard]:
    """Narrow a content guard so that it matches none of the recommended samples, or else drop it.

    `now()` usually means any call of `now`. If `now(UTC)` is recommended, it means an empty call.
    """
    without_arguments = tuple(f"{each})" if each.endswith("(") else each for each in guard.patterns)
    for candidate in (guard, guard.replace(patterns=without_arguments)):
        if not any(content.occurrences(candidate, sample, "sample.py") for sample in samples):
            return [candidate]
    return []


def _sparing_commands(guard: Guard, words: list[str]) -> list[Guard]:
    """Narrow a command guard so that it lets through each command and lone flag among the words."""
    while words:
        if is_flag(words[0]):
            guard = _unless(guard, exempting_spellings(guard, unquoted(words[0])))
        if not (found := command_at(" ".join(words), is_run=True)):
            words = words[1:]
            continue
        line, words = " ".join(found.words), found.rest.split()
        if re.search(r"(?: run| exec| -m|^sail|^npx|^fvm|^srun)$", line):  # a launcher, with no program yet
            banned = guard.programs[0].partition("|")[0]
            line += f" {words.pop(0) if words and is_program(words[0]) else banned}"
        for command in every_command(line, ".", skim):
            if is_described(guard, command):
                guard = _exempting(guard, command)
                if is_described(guard, command):
                    return []
    return [guard]


def _exempting(guard: Guard, command: Command) -> Guard:
    """Exempt whatever sets a recommended command apart: its launcher, its name, its path or a flag."""
    if command.launched_by:
        return _unless(guard, f"{command.launched_by[0]}|*/{command.launched_by[0]}")
    first, *aliases = guard.programs[0].split("|")
    if command.program in aliases:
        return guard.replace(programs=(first,))
    if "/" in command.words[0]:
        return _unless(guard, "*" + command.words[0].removeprefix("./"))
    banned = "|".join(guard.flags).split("|")
    extra = [word for word in command.arguments if is_flag(word) and word not in banned]
    return _unless(guard, exempting_spellings(guard, extra[0])) if extra else guard


def _unless(guard: Guard, pattern: str) -> Guard:
    return guard.replace(unless=tuple(dict.fromkeys((*guard.unless, pattern))))
