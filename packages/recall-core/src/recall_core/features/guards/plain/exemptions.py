"""Keeping a guard from stopping what its own rule recommends or allows."""

from __future__ import annotations

import re

from recall_core.base.guard import Guard
from recall_core.features.guards import content, wildcards
from recall_core.features.guards.invocations import is_described
from recall_core.features.guards.plain.clauses import starting, unquoted, without
from recall_core.features.guards.plain.commands import command_at, is_flag, is_program, required_spellings
from recall_core.features.guards.plain.names import code_guard, path_in
from recall_core.features.guards.plain.places import excepting, places_at
from recall_core.features.guards.plain.words import SUBCOMMANDS
from recall_core.shell.command import Command
from recall_core.shell.launchers import every_command
from recall_core.shell.quick_split import skim

_ALLOWED = (
    r"(?: is| are|'s)(?: still| totally| perfectly| always| both)?"
    r" (?:fine|ok|okay|allowed|exempt|fair game|harmless"
    r"|the(?: one| only)? exception)| (?:can|may) .+| i don't (?:mind|care)| go ahead"
)
_LOOKING = r"(?:list|read|look|view|inspect|check|pack|build|plann|diff|lint|validat|preview|render)ing"
# These do one thing, where `git stash` or `kubectl exec` may be the very means of what is allowed.
_ONE_DEED = re.compile(
    r"push|publish|apply|deploy|delete|destroy|up\w*|down|release|\w*install|fix|format|fmt|reset|drop|prune"
    r"|commit|merge|clean|rm|remove|sync"
)


def sparing(guard: Guard, recommended: str) -> list[Guard]:
    """The guard, narrowed to let through all that these words name. Empty if it cannot be."""
    words = recommended.split()
    if guard.kind == "path":
        paths = filter(None, map(path_in, words))
        is_covered = any(wildcards.covers(glob, path) for path in paths for glob in guard.paths)
        return [] if is_covered else [guard]
    if guard.kind == "content":
        return _sparing_code(guard, [unquoted(word) for word in words if code_guard(word)])
    read_to = 0
    for at, word in enumerate(words):
        if at >= read_to and is_flag(word):
            guard = _unless(guard, required_spellings(guard, unquoted(word)))
        if at < read_to or not (found := command_at(" ".join(words[at:]), is_run=True)):
            continue
        line, rest = " ".join(found[0]), found[1].split()
        if re.search(r"(?: run| exec| -m|^sail|^npx|^fvm|^srun)$", line):  # a launcher, with no program yet
            banned = guard.programs[0].partition("|")[0]
            line += f" {rest.pop(0) if rest and is_program(rest[0]) else banned}"
        read_to = len(words) - len(rest)
        for command in every_command(line, ".", skim):
            if is_described(guard, command) and is_described(guard := _past(guard, command), command):
                return []
    return [guard]


def permitting(guard: Guard, permission: str) -> list[Guard]:
    """The guard, given a clause such as "tools/ is exempt". Empty unless it is clear what is allowed."""
    if _is_elsewhere(guard, permission):
        return [guard]
    permission = re.sub(
        r"^((?:in|with) .+) it(?= is |'s )", r"\1", without("but|though", permission), flags=re.I
    )
    offer = starting(r"(?:can|may|feel free to)(?: still)? (?:use|run)", permission)
    if offer and guard.subcommand and (command := command_at(offer[1], is_run=False)) and command[0][1:]:
        return [] if " or " in command[1] else sparing(guard, offer[1])
    found = re.fullmatch(
        rf"(.+?)(?:{_ALLOWED})(?: though| too| for \w+ing .+| (?:in|under) (.+))?", permission, re.I
    )
    if not found:
        return []
    subject, place = found[1], found[2]
    if (places := places_at(place or subject)) and not places[1]:
        is_vague = "scripts" in places[0] and not guard.paths  # a script may be anywhere
        return [] if is_vague else excepting(guard, places[0])
    guards = [] if place else [guard]
    for thing in re.split(" and | or ", subject):
        guards = [each for kept in guards for each in _allowing(kept, thing)]
    return guards


def _allowing(guard: Guard, thing: str) -> list[Guard]:
    """Empty unless the thing is plainly another than the one banned, or a form that can be told apart."""
    is_sibling = unquoted(thing).lower() in SUBCOMMANDS - {"dev", "test", "ci"}
    thing = without(r"(?:\w+ing )?with|using|running|an?|the|plain", thing)
    if guard.kind != "command":
        return sparing(guard, thing) if guard.kind == "content" and code_guard(thing) else []
    if re.fullmatch(r"dry[- ]runs?", thing, re.I):
        short = "" if guard.programs[0] in ("kubectl", "helm", "oc") else "|-n"
        return [_unless(guard, f"--dry*|--check|--noop|--what-if|--pretend|--preview{short}")]
    if variable := re.fullmatch(r"[A-Z_]{3,}(?:=\w+| set)", unquoted(thing)):
        return [_unless(guard, variable[0].replace(" set", "=*"))]
    own = "|".join((*guard.programs, *guard.subcommand, *guard.arguments))
    is_other_deed = is_sibling or re.fullmatch(rf"{_LOOKING}(?: (?!in|on|with)\w+){{0,3}}", thing, re.I)
    does_one = guard.subcommand and _ONE_DEED.match(guard.subcommand[-1])
    is_other_deed = is_other_deed or re.fullmatch(r"\w+ (?:lane|task|target)", thing)
    if is_other_deed and does_one and unquoted(thing)[:4].lower() not in own:
        return [guard]
    if re.fullmatch(r"\w+(?:[.-]\w+)+", thing) and "*@" in own:  # another host
        return [] if thing in own else [guard]
    command = command_at(thing, is_run=False, is_likely=True)
    return sparing(guard, thing) if is_flag(thing) or (command and not command[1]) else []


def _is_elsewhere(guard: Guard, permission: str) -> bool:
    """Whether it allows another use of a file, or another branch or environment, than the one guarded."""
    if guard.kind == "path":
        verb = starting(r"(?:can |may |feel free to )?(read|edit)(?:ing)?(?!.* (?:or|and) )", permission)
        return bool(verb and verb[0][1].lower() not in guard.access)
    if guard.kind == "content":
        return False
    guarded = " ".join((*guard.arguments, *guard.paths))
    other = re.search(r"staging|-dev\b|feature branch|your (?:own )?branch", permission, re.I)
    named = [re.search(r"prod|main|master", text) for text in (guarded, permission.lower())]
    return bool(other and named[0] and not named[1])


def _sparing_code(guard: Guard, samples: list[str]) -> list[Guard]:
    """`now()` is read as any call of it, unless the rule recommends a call with arguments."""
    without_arguments = tuple(f"{each})" if each.endswith("(") else each for each in guard.patterns)
    for candidate in (guard, guard.replace(patterns=without_arguments)):
        if not any(content.occurrences(candidate, sample, "sample.py") for sample in samples):
            return [candidate]
    return []


def _past(guard: Guard, command: Command) -> Guard:
    """Narrowed by whatever sets the recommended command apart."""
    if command.launched_by:
        return _unless(guard, f"{command.launched_by[0]}|*/{command.launched_by[0]}")
    first, *aliases = guard.programs[0].split("|")
    if command.program in aliases:
        return guard.replace(programs=(first,))
    if "/" in command.words[0]:
        return _unless(guard, "*" + command.words[0].removeprefix("./"))
    banned = "|".join(guard.flags).split("|")
    extra = [word for word in command.arguments if is_flag(word) and word not in banned]
    return _unless(guard, required_spellings(guard, extra[0])) if extra else guard


def _unless(guard: Guard, pattern: str) -> Guard:
    return guard.replace(unless=tuple(dict.fromkeys((*guard.unless, pattern))))
