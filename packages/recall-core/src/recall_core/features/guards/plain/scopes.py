"""Accounting for the words around a target. A guard that cannot express them is dropped."""

from __future__ import annotations

import re
from collections.abc import Callable

from recall_core.base.guard import Guard
from recall_core.features.guards.plain.clauses import starting, unquoted, without
from recall_core.features.guards.plain.commands import is_flag, required_spellings, spellings
from recall_core.features.guards.plain.places import IN, TEST_PATHS, excepting, places_at
from recall_core.features.guards.plain.words import ENGLISH, INSTALLERS, LIBRARIES, SUBCOMMANDS

_HARMLESS = (
    r"here|anything|ever|again|any ?more|at all|anywhere|everywhere|please|pls|directly|straight|behind"
    r"|(?:by )?yourself|manually|either|by hand|in place|instead|always|thanks|period|at any time|on your own"
    r"|automatically|locally|for (?:real|any reason|anything|everything)|under any circumstances"
    r"|from now on|going forward|no matter what|around"
    r"|(?:in|for|on|to|across) (?:this|the|our|all|any|every)(?: of)?(?: my| our)?"
    r" (?:repo|repository|project|codebase|monorepo|code|app)s?|in (?:new |committed )?code"
    r"|(?:from|on) (?:an?|your|my|this) (?:dev |local )?(?:laptop|machine|mac|computer)|from (?:here"
    r"|the cli|the command line)|added|every time|to (?:the )?remote|to git"
    r"|when (?:writing|editing) code|as it .+|from (?:the|your|a) (?:shell|terminal)|on my behalf|for me"
    r"|on a whim|whatsoever|in any (?:way|form|file)|entirely|altogether|by policy|on anything|lying|left"
    r"|in (?:a |any )?commits?|in (?:merged|checked-in|our|any) code|until further notice|any longer"
    r"|in this (?:workspace|checkout)|on this box|initiative|for you|a version$"
    r"|even (?:if|when|in|for|to|once|as|on) .+|even once|whatever .+|no matter .+|regardless(?: .+)?"
)
_ASKING = (
    r"without (?:first )?(?:asking|checking with me|being (?:asked|told)|(?:my )?(?:explicit )?"
    r"(?:ok|approval|permission|confirmation|go-ahead|say-so))(?: me)?(?: first)?"
    r"|(?:unless|until) (?:i (?:explicitly )?(?:ask|say|tell you|approve)|(?:explicitly )?(?:asked|told))"
    r"(?: you)?(?: to| so| for (?:it|one))?"
)
_LACKING = r"without|(?:unless|except)(?: it's| you pass)?(?: with)?"
_EXCEPT = r"(?:except|apart from|other than|outside(?: of)?)(?: for)?"
_PACKAGES = r"(?:(?:python|js|node|new) )?(?:packages?|dependenc(?:y|ies)|deps)"
_INSTALLING = (
    rf"(?:when|for|to) (?:(?:install|add|manag)(?:ing|e|s)?(?: or \w+)?(?: {_PACKAGES})?"
    rf"|{_PACKAGES}(?: management| installs)?)"
)
_PURPOSE = (
    r"(?:for|when|to) (?:(?:run|running|writing) )?(?:the )?(?P<purpose>test|format|lint|search|log|debug"
    r"|date|http|validation|mock|styling|type-?check|path)(?:t?ing|ging|s|es)?"
    r"(?: (?:code|files|requests|calls|handling|output))?"
)
_EVADING = r"silence|suppress|skip|bypass|hide|quiet|dodge|shut up|(?:get|work) (?:past|around|round)"
_PASSING = r"to (?:get|make) (?:the |a )?\w+ (?:to )?(?:pass|passing|green|happy|compile|go away)"
_LINK = r"(?:in|on|at|for|from|when|while|if|unless|until|during|before|after|except|without|with|under|that)"
_BRANCH = r"`?(?:origin[/ ])?(?:main|master|develop|trunk|production|staging|release)`?"
_PRODUCTION = (
    "prod|production|*-prod|*_prod|prod-*|prod.*|*-prod-*|*-prod.*|*.prod.*|*@prod*|*-production|*/prod"
)
_NOT_SHIPPED = (*TEST_PATHS, "scripts", "tools", "bin", "cmd", "examples", "notebooks", "main.*", "cli.*")


def significant(words: str) -> str:
    """From the first word that may limit a rule."""
    return without(_HARMLESS, words)


def narrowed(guard: Guard, words: str) -> list[Guard]:
    """The guard as the words limit it: none if one of them is not understood."""
    if not (words := significant(words)):
        return [guard]
    for pattern, apply in _LIMITS:
        if (found := starting(pattern, words)) and (result := apply(guard, *found)):
            guards, rest = result
            return [each for limited in guards for each in narrowed(limited, rest)]
    return []


_Limited = tuple[list[Guard], str] | None


def _asking(guard: Guard, _: re.Match[str], rest: str) -> _Limited:
    return [guard.replace(asks=True)], rest


def _flagged(guard: Guard, found: re.Match[str], rest: str) -> _Limited:
    name, _, value = unquoted(found["flag"]).partition(" ")
    if guard.kind != "command" or not is_flag(name):
        return None
    if re.fullmatch(r"[a-z][\w-]{3,}", rest) and significant(rest) and not ENGLISH.fullmatch(rest):
        value, rest = rest, ""
    if found["how"].lower() == "with":
        forms = spellings(guard.programs[0], name).split("|")
        flag = "|".join(f"{form}={value}" if value else form for form in forms)
        return [guard.replace(flags=(*guard.flags, flag))], rest
    flag = required_spellings(guard, name)
    # Many programs take the same from a variable, as `--profile` from `AWS_PROFILE`.
    variable = f"*_{name[2:].upper().replace('-', '_')}=*" if re.fullmatch(r"--[\w-]+", name) else flag
    return [guard.replace(unless=tuple(dict.fromkeys((*guard.unless, flag, variable))))], rest


def _branch(guard: Guard, found: re.Match[str], rest: str) -> _Limited:
    if guard.programs != ("git",) or guard.subcommand not in (("push",), ("commit",)):
        return None
    names = re.findall(r"main|master|develop|trunk|production|staging|release", found[0].lower())
    forms = ("+{}", "+*:{}") if "+*" in guard.arguments else ("{}", "*:{}", "+{}", "*refs/heads/{}")
    return [guard.replace(arguments=("|".join(form.format(name) for name in names for form in forms),))], rest


def _environment(guard: Guard, found: re.Match[str], rest: str) -> _Limited:
    # Said twice, it would double the guards each time.
    if guard.kind != "command" or guard.paths or _PRODUCTION in guard.arguments:
        return None
    if name := found["name"]:
        return [guard.replace(arguments=(*guard.arguments, f"{name}|*@{name}*|{name}.*|*/{name}"))], rest
    named = guard.replace(arguments=(*guard.arguments, _PRODUCTION))
    return [named, guard.replace(paths=("prod", "production"))], rest


def _outside(guard: Guard, _: re.Match[str], rest: str) -> _Limited:
    # To spare all of a folder is safe when only some of what is in it was meant.
    places = places_at(re.sub(r"^(?:on |in )?(?:the )?\w+ (?=(?:in|under) \S*/)", "", rest))
    return (excepting(guard, places[0]), places[1]) if places else None


def _shipped(guard: Guard, _: re.Match[str], rest: str) -> _Limited:
    return (excepting(guard, _NOT_SHIPPED), rest) if guard.kind == "content" else None


def _inside(guard: Guard, _: re.Match[str], rest: str) -> _Limited:
    if not (places := places_at(rest, may_guess=True)) or guard.programs == (INSTALLERS,):
        return None
    globs, rest = places
    if guard.kind == "command" and not all("/" in glob for glob in globs):
        return None
    if guard.paths:
        folders = [glob.rstrip("/") for glob in globs if "." not in glob[1:]]
        both = tuple(f"{folder}/**/{glob}" for folder in folders for glob in guard.paths)
        globs = both or tuple(glob for glob in globs if glob in guard.paths)
    return ([guard.replace(paths=globs)], rest) if globs else None


def _committing(guard: Guard, _: re.Match[str], rest: str) -> _Limited:
    is_meant = guard.kind == "content" or (guard.programs == ("git",) and guard.flags)
    return ([guard], rest) if is_meant else None


def _motive(guard: Guard, found: re.Match[str], rest: str) -> _Limited:
    """A motive limits nothing if the target has one use. "sed to edit a file" has others."""
    verb, *middle, thing = found[0].lower().removeprefix("just ").split()[1:]
    is_evasion = starting(_EVADING, " ".join((verb, *middle))) or re.search(_PASSING, found[0])
    # "The billing service" is a place, and "an install" any occasion.
    is_general = "the" not in middle or thing in ("build", "tests", "install", "error", *guard.subcommand)
    is_remedy = is_evasion or (is_general and verb in ("fix", "resolve", "solve"))
    if guard.kind == "content":
        is_directive = "comments" in guard.look_in or guard.patterns[0].startswith(("#", "@"))
        has_one_use = is_remedy and (is_directive or thing in ("compiler", "checker", "linter"))
    elif guard.kind == "path":
        has_one_use = is_remedy and guard.access == ("delete",)
    elif guard.programs == ("*",) and not is_evasion:
        return ([guard.replace(arguments=(*guard.arguments, thing))], rest) if thing in SUBCOMMANDS else None
    else:
        is_own_word = thing in guard.subcommand[-1:] and guard.programs != ("git",)
        has_one_use = is_own_word or (is_remedy and bool(guard.flags or guard.programs == ("sudo",)))
    return ([guard], rest) if has_one_use else None


def _receiver(guard: Guard, _: re.Match[str], rest: str) -> _Limited:
    """Such a wrapper's members are its own, unless they have an everyday name such as `get`."""
    is_member = guard.kind == "content" and guard.patterns[0].strip(".(") not in (*SUBCOMMANDS, "map")
    return ([guard], rest) if is_member else None


def _callee(guard: Guard, found: re.Match[str], rest: str) -> _Limited:
    """A keyword argument such as `verify=False` belongs to the library that it is given to."""
    is_argument = re.fullmatch(r"\w+=\w+", "".join(guard.patterns))
    return ([guard], rest) if is_argument and found[1].lower() in {*LIBRARIES, "subprocess"} else None


def _installing(guard: Guard, _: re.Match[str], rest: str) -> _Limited:
    changes = guard.subcommand or ("install|i|add|ci|update|upgrade|remove|uninstall",)
    return ([guard.replace(subcommand=changes)], rest) if guard.kind == "command" else None


def _purpose(guard: Guard, found: re.Match[str], rest: str) -> _Limited:
    """A tool that has one purpose is only ever used for it."""
    is_test = found["purpose"].lower() == "test"
    if guard.kind == "content":
        return [guard.replace(paths=TEST_PATHS) if is_test else guard], rest
    versatile = f"{INSTALLERS}|docker|git|make|python|node|curl".split("|")
    has_others = not guard.subcommand and guard.programs[0].partition("|")[0] in versatile
    return None if has_others or found["purpose"].lower() == "debug" else ([guard], rest)


_LIMITS: tuple[tuple[str, Callable[[Guard, re.Match[str], str], _Limited]], ...] = (
    (_ASKING, _asking),
    (rf"(?P<how>with|{_LACKING})(?: an?| the)?(?: explicit)? (?P<flag>\S+)(?: flag)?", _flagged),
    (rf"(?:to|on|into|onto) (?:the )?{_BRANCH}(?:(?: or | and |/){_BRANCH})*(?: branch(?:es)?)?", _branch),
    (
        r"(?:on|against|in|into|to) (?:the )?`?(?:prod|production|(?P<name>[\w-]*(?:-prod|prod-)[\w-]*))`?"
        r"(?: (?:cluster|database|db|environment|server|namespace|account|host|stack|workspace)s?)?",
        _environment,
    ),
    (_EXCEPT, _outside),
    (r"in (?:the )?(?:app|application|production|prod|library|non-test|runtime|shipped) code", _shipped),
    (IN, _inside),
    (r"(?:when|before) (?:you )?(?:commit|push)(?:t?ing)?|to shut the \w+ up", _committing),
    (r"(?:with|to|in) (\w+)(?: code| calls)?", _callee),
    (r"on (?:an? |any )?(?:task|promise|future|optional)s?", _receiver),
    (rf"(?:just )?{_PASSING}", _motive),
    # A determiner shows that the word before it is a verb. No place, time or condition may follow.
    (rf"(?:just )?to (?:{_EVADING}|fix|resolve|\w+(?= (?:an?|the) ))(?: (?!{_LINK} )[\w-]+){{1,4}}", _motive),
    (_INSTALLING, _installing),
    (_PURPOSE, lambda guard, found, rest: None if guard.kind == "path" else _purpose(guard, found, rest)),
)
