"""Accounting for the words around a target. A guard that cannot express them is dropped."""

from __future__ import annotations

import re
from collections.abc import Callable

from recall_core.guard_language import Guard
from recall_core.guards.plain.clauses import starting, unquoted, without
from recall_core.guards.plain.commands import is_flag, spellings
from recall_core.guards.plain.names import path_in
from recall_core.guards.plain.words import INSTALLERS, PLACES, TEST_PATHS

_HARMLESS = (
    r"here|anything|ever|again|any ?more|at all|anywhere|everywhere|please|pls|directly|straight"
    r"|yourself|manually|either"
    r"|by hand|in place|instead|always|thanks|period|at any time|on your own|automatically|locally"
    r"|behind|around"
    r"|for (?:any reason|anything|everything)|under any circumstances|from now on|going forward"
    r"|no matter what"
    r"|(?:in|for|on|to|across) (?:this|the|our|all|any|every)(?: of)?(?: my| our)?"
    r" (?:repo|repository|project|codebase|monorepo|code|app)s?|in (?:new |committed )?code"
    r"|(?:from|on) (?:an?|your|my|this) (?:dev |local )?(?:laptop|machine|mac|computer)|from (?:here"
    r"|the cli|the command line)|added|every time|to (?:the )?remote|to git"
    r"|when (?:writing|editing) code|as it .+"
)
_ASKING = (
    r"without (?:first )?(?:asking|checking with me|being (?:asked|told)|(?:my )?(?:explicit )?"
    r"(?:ok|approval|permission|confirmation|go-ahead|say-so))(?: me)?(?: first)?"
    r"|(?:unless|until) (?:i (?:explicitly )?(?:ask|say|tell you|approve)|(?:explicitly )?(?:asked|told))"
    r"(?: you)?(?: to| so| for (?:it|one))?"
)
_EXCEPT = r"(?:except|apart from|other than|outside(?: of)?)(?: for)?"
_IN = r"(?:in|inside|under|within|from)"
_PACKAGES = r"(?:(?:python|js|node|new) )?(?:packages?|dependenc(?:y|ies)|deps)"
_INSTALLING = (
    rf"(?:when|for|to) (?:(?:install|add|manag)(?:ing|e|s)?(?: or \w+)?(?: {_PACKAGES})?"
    rf"|{_PACKAGES}(?: management| installs)?)"
)
_PURPOSE = (
    r"(?:for|when|to) (?:(?:run|running|writing) )?(?:the )?(?P<purpose>test|format|lint|search|log"
    r"|debug|date|http)"
    r"(?:t?ing|ging|s|es)?(?: (?:code|files|requests|calls|handling|output))?"
)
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


def places_at(text: str) -> tuple[tuple[str, ...], str] | None:
    """The globs for the list of places that the text starts with, and the rest."""
    text = without(rf"the|an?|any|our|unit|(?:\w+ )?(?:files?|code|scripts|anything) {_IN}|{_IN}", text)
    word, _, rest = text.partition(" ")
    is_folder = starting("folder|directory|dir", rest)
    path = path_in(word, rest) or (unquoted(word) if is_folder or word.startswith("`") else None)
    if not (globs := (path,) if path else PLACES.get(word.lower()) or PLACES.get(word.lower()[:-1])):
        return None
    rest = without("folder|directory|dir|files?|code", rest)
    if (more := starting("or|and", rest)) and (others := places_at(more[1])):
        return (*globs, *others[0]), others[1]
    return globs, rest


def excepting(guard: Guard, globs: tuple[str, ...]) -> list[Guard]:
    # Rust keeps its tests inside the files that they test, and a library is installed for a whole project.
    is_rust = not guard.paths and any(
        re.search(r"unwrap|expect\(|\w!|unsafe", pattern) for pattern in guard.patterns
    )
    is_about_tests = "tests" in globs and "spec" in globs
    if guard.programs == (INSTALLERS,) or (is_about_tests and (is_rust or guard.kind == "command")):
        return []
    return [guard.replace(except_paths=(*guard.except_paths, *globs))]


_Limited = tuple[list[Guard], str] | None


def _asking(guard: Guard, _: re.Match[str], rest: str) -> _Limited:
    return [guard.replace(asks=True)], rest


def _flagged(guard: Guard, found: re.Match[str], rest: str) -> _Limited:
    if guard.kind != "command" or not is_flag(name := unquoted(found["flag"]).partition(" ")[0]):
        return None
    flag = spellings(guard.programs[0], name)
    if found["how"].lower() == "with":
        return [guard.replace(flags=(*guard.flags, flag))], rest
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
    return (excepting(guard, places[0]), places[1]) if (places := places_at(rest)) else None


def _shipped(guard: Guard, _: re.Match[str], rest: str) -> _Limited:
    return (excepting(guard, _NOT_SHIPPED), rest) if guard.kind == "content" else None


def _inside(guard: Guard, _: re.Match[str], rest: str) -> _Limited:
    if not (places := places_at(rest)) or guard.programs == (INSTALLERS,):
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
    return (
        ([guard], rest) if guard.kind == "content" or (guard.programs == ("git",) and guard.flags) else None
    )


def _evading(guard: Guard, _: re.Match[str], rest: str) -> _Limited:
    """That is all that such a flag or directive is for."""
    is_directive = "comments" in guard.look_in or "".join(guard.patterns).startswith(("#[", "@"))
    return ([guard], rest) if guard.flags or is_directive else None


def _installing(guard: Guard, _: re.Match[str], rest: str) -> _Limited:
    changes = ("install|i|add|ci|update|upgrade|remove|uninstall",)
    return (
        ([guard.replace(subcommand=guard.subcommand or changes)], rest) if guard.kind == "command" else None
    )


def _purpose(guard: Guard, found: re.Match[str], rest: str) -> _Limited:
    """A tool that has one purpose is only ever used for it."""
    is_test = found["purpose"].lower() == "test"
    if guard.kind == "content":
        return [guard.replace(paths=TEST_PATHS) if is_test else guard], rest
    has_others = not guard.subcommand and set(guard.programs[0].split("|")) & {
        *INSTALLERS.split("|"),
        "docker",
        "git",
        "make",
        "python",
        "node",
        "curl",
    }
    return None if has_others else ([guard], rest)


_LIMITS: tuple[tuple[str, Callable[[Guard, re.Match[str], str], _Limited]], ...] = (
    (_ASKING, _asking),
    (
        r"(?P<how>with|without|(?:unless|except)(?: it's| you pass)?(?: with)?)(?: an?"
        r"| the)?(?: explicit)? (?P<flag>\S+)(?: flag)?",
        _flagged,
    ),
    (rf"(?:to|on|into|onto) (?:the )?{_BRANCH}(?:(?: or | and |/){_BRANCH})*(?: branch(?:es)?)?", _branch),
    (
        r"(?:on|against|in|into|to) (?:the )?`?(?:prod|production|(?P<name>[\w-]*(?:-prod|prod-)[\w-]*))`?"
        r"(?: (?:cluster|database|db|environment|server|namespace|account|host)s?)?",
        _environment,
    ),
    (_EXCEPT, _outside),
    (r"in (?:the )?(?:app|application|production|prod|library|non-test|shipped) code", _shipped),
    (_IN, _inside),
    (r"(?:when|before) (?:you )?(?:commit|push)(?:t?ing)?", _committing),
    (r"to (?:silence|suppress|skip|bypass|get (?:past|around))(?: \S+){1,3}", _evading),
    (_INSTALLING, _installing),
    (_PURPOSE, lambda guard, found, rest: None if guard.kind == "path" else _purpose(guard, found, rest)),
)
