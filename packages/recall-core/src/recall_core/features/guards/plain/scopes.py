"""Narrowing a guard by the words that follow its target. A guard that cannot express them is dropped."""

from __future__ import annotations

import re
from collections.abc import Callable

from recall_core.base.guard import Guard
from recall_core.features.guards.kinds.branches import branch_pattern
from recall_core.features.guards.plain.branches import BRANCHES, branch_names
from recall_core.features.guards.plain.clauses import AIM
from recall_core.features.guards.plain.commands import exempting_spellings, is_flag, spellings
from recall_core.features.guards.plain.places import (
    IN,
    TEST_PATHS,
    excepting,
    inside,
    names_a_file,
    places_at,
)
from recall_core.features.guards.plain.reading import Reading, match_start, strip_start, unquoted
from recall_core.features.guards.plain.tools import PUSHING
from recall_core.features.guards.plain.words import INSTALLERS, LIBRARIES, is_english
from recall_core.shell.catalogue import SUBCOMMANDS

# Words that do not limit a rule.
HARMLESS = (
    r"here|anything|ever|again|any ?more|at all|anywhere|everywhere|please|pls|directly|straight|behind"
    r"|(?:by )?yourself|manually|either|by hand|in place|instead|always|thanks|period|at any time|on your own"
    r"|automatically|locally|for (?:real|any reason|anything|everything)|under any circumstances"
    r"|from now on|going forward|no matter what|around|to me"
    r"|(?:in|for|on|to|across) (?:this|the|our|all|any|every)(?: of)?(?: my| our)?"
    r" (?:repo|repository|project|codebase|monorepo|code|app)s?|in (?:new |committed )?code"
    r"|(?:from|on) (?:an?|your|my|this) (?:dev |local )?(?:laptop|machine|mac|computer)|from (?:here"
    r"|the cli|the command line)|added|every time|all the time|to (?:the )?remote|to git"
    r"|when (?:writing|editing) code|as it .+|from (?:the|your|a) (?:shell|terminal)|on my behalf|for me"
    r"|on a whim|whatsoever|in any (?:other )?(?:way|form|file)|entirely|altogether|by policy|on anything"
    r"|lying|left|(?:in|on) (?:my|our|any) files?|for (?:\S+ ){1,3}(?:reasons|sake)"
    r"|in (?:a |any )?commits?|in (?:merged|checked-in|our|any) code|until further notice|any longer"
    r"|in this (?:workspace|checkout)|on this box|initiative|for you|a version$"
    r"|even (?:if|when|in|for|to|once|as|on) .+|even once|whatever .+|no matter .+|regardless(?: .+)?"
    r"|(?:in|for) (?:all |any )?new code|in your (?:responses|replies)|at all costs|in this (?:package|crate)"
)
_CLEARLY = r"(?:(?:explicit|specifical|direct|express|clear)ly )?"
_USER = r"(?:the |a )?(?:user|human|maintainer|owner)"
APPROVAL = (
    rf"(?:my |an? |{_USER}(?:'s)? |explicit |prior )*"
    r"(?:ok|okay|approval|permission|confirmation|consent|go-ahead|sign-off|say-so|yes|request|instruction)"
)
ASKING = (
    rf"without (?:first )?{_CLEARLY}(?:asking|checking with|being {_CLEARLY}(?:asked|told)|{APPROVAL})"
    rf"(?: to)?(?: from| by)?(?: me| {_USER})?(?: first)?"
    rf"|(?:unless|until) (?:(?:i|{_USER}) (?:ha(?:s|ve) )?{_CLEARLY}"
    r"(?:ask|say|tell|approve|request|instruct)(?:e?d|s)?"
    rf"|(?:(?:that|it|this|you)(?: is| was| are| were|'s|'re) )?{_CLEARLY}"
    r"(?:asked|told|requested|instructed|approved|directed))"
    rf"(?: you)?(?: to(?: do so)?| so| otherwise| it| for(?: it| one)?)?(?: by {_USER})?(?: explicitly)?"
)
_LACKING = r"without|(?:unless|except)(?: it's| you pass)?(?: with)?"
_ARGUMENT = r"""`?(?P<name>\w+)\W?[=:]\W?["']?(?P<value>\w[\w./-]*)["']?`?"""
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
_PASSING = r"to (?:get|make|keep) (?:\w+ ){1,3}(?:pass|passing|green|happy|compile|go away|stop \w+ing)"
_TROUBLE = r"(?:conflict|fail|reject|error|refus)\w*|stuck|broken|goes wrong"
_LINK = r"(?:in|on|at|for|from|when|while|if|unless|until|during|before|after|except|without|with|under|that)"
_PRODUCTION = (
    "prod|production|*-prod|*_prod|prod-*|prod.*|*-prod-*|*-prod.*|*.prod.*|*@prod*|*-production|*/prod"
)
_NOT_SHIPPED = (*TEST_PATHS, "scripts", "tools", "bin", "cmd", "examples", "notebooks", "main.*", "cli.*")


def without_harmless(words: str) -> str:
    """Return the text from the first word that may limit a rule."""
    return strip_start(HARMLESS, words)


def narrowed(guard: Guard, words: str) -> list[Guard]:
    """Return the guard as the words limit it, or no guard if any of the words is not understood."""
    if not (words := without_harmless(words)):
        return [guard]
    has_no_place = guard.kind in ("tool", "message", "finish")
    for pattern, limit in _LIMITS:
        if has_no_place and limit not in (_unless_asked, _by_branch, _by_argument):
            continue
        if (found := match_start(pattern, words)) and (reading := limit(guard, found.match, found.rest)):
            return [each for limited in reading.guards for each in narrowed(limited, reading.rest)]
    return []


# Each function below applies one kind of phrase to a guard, given the phrase's match and the words after it.
# It returns None if the phrase does not fit that guard.


def _unless_asked(guard: Guard, _: re.Match[str], rest: str) -> Reading:
    return Reading([guard.replace(asks=True)], rest)


def _by_flag(guard: Guard, found: re.Match[str], rest: str) -> Reading | None:
    """Apply "with --force" or "without --dry-run"."""
    name, _, value = unquoted(found["flag"]).partition(" ")
    if guard.kind != "command" or not is_flag(name):
        return None
    if re.fullmatch(r"[a-z][\w-]{3,}", rest) and without_harmless(rest) and not is_english(rest):
        value, rest = rest, ""
    if found["how"].lower() == "with":
        forms = spellings(guard.programs[0], name).split("|")
        flag = "|".join(f"{form}={value}" if value else form for form in forms)
        return Reading([guard.replace(flags=(*guard.flags, flag))], rest)
    guard = guard.replace(flags=tuple(each for each in guard.flags if name not in each.split("|")))
    flag = exempting_spellings(guard, name)
    # Many programs also take an option from a variable, as `--profile` from `AWS_PROFILE`.
    variable = f"*_{name[2:].upper().replace('-', '_')}=*" if re.fullmatch(r"--[\w-]+", name) else flag
    return Reading([guard.replace(unless=tuple(dict.fromkeys((*guard.unless, flag, variable))))], rest)


def _by_argument(guard: Guard, found: re.Match[str], rest: str) -> Reading | None:
    """Apply "without draft=true" to a tool."""
    if guard.kind != "tool":
        return None
    argument = f"{found['name']}={found['value']}"
    if found["how"].lower() == "with":
        return Reading([guard.replace(arguments=(*guard.arguments, argument))], rest)
    return Reading([guard.replace(unless=(*guard.unless, argument))], rest)


def _by_branch(guard: Guard, found: re.Match[str], rest: str) -> Reading | None:
    """Apply "to main" to a push or a commit."""
    names = branch_names(found["branches"])
    if guard.tools == PUSHING.tools:
        return Reading([guard.replace(arguments=(f"branch={'|'.join(names)}",))], rest)
    if guard.programs != ("git",) or guard.subcommand not in (("push",), ("commit",)):
        return None
    if "+*" in guard.arguments:  # the guard against `--force` beside this one also stops `+main`
        return Reading([], rest)
    return Reading([guard.replace(arguments=(branch_pattern(names),))], rest)


def _in_production(guard: Guard, found: re.Match[str], rest: str) -> Reading | None:
    """Apply "against prod" to a command that names production, or runs in a folder of that name."""
    # The last two tests keep a repeated phrase from doubling the guards each time.
    if guard.kind != "command" or guard.paths or _PRODUCTION in guard.arguments:
        return None
    if name := found["name"]:
        argument = f"{name}|*@{name}*|{name}.*|*/{name}"
        return Reading([guard.replace(arguments=(*guard.arguments, argument))], rest)
    named = guard.replace(arguments=(*guard.arguments, _PRODUCTION))
    return Reading([named, guard.replace(paths=("prod", "production"))], rest)


def _outside_places(guard: Guard, _: re.Match[str], rest: str) -> Reading | None:
    """Apply "except in tools/"."""
    # "Except the fixtures in data/" exempts all of data/, which errs on the safe side.
    places = places_at(re.sub(r"^(?:on |in )?(?:the )?\w+ (?=(?:in|under) \S*/)", "", rest))
    return Reading(excepting(guard, places.globs), places.rest) if places else None


def _in_shipped_code(guard: Guard, _: re.Match[str], rest: str) -> Reading | None:
    return Reading(excepting(guard, _NOT_SHIPPED), rest) if guard.kind == "content" else None


def _inside_places(guard: Guard, _: re.Match[str], rest: str) -> Reading | None:
    """Apply "in src/" or "in tests"."""
    if not (places := places_at(rest, may_guess=True)) or guard.programs == (INSTALLERS,):
        return None
    # A command runs in a folder, so it cannot be limited to a kind of file.
    if guard.kind == "command" and not all("/" in glob and not names_a_file(glob) for glob in places.globs):
        return None
    return Reading(guards, places.rest) if (guards := inside(guard, places.globs)) else None


def _in_trouble(guard: Guard, _: re.Match[str], rest: str) -> Reading | None:
    """Accept "if the push is rejected" after a way of forcing things, as that is when one is tempted."""
    forces = re.search(r"--force|--hard|--no-verify|\+\*|^-n$", " ".join((*guard.flags, *guard.arguments)))
    return Reading([guard], rest) if guard.programs == ("git",) and forces else None


def _unless_variable(guard: Guard, found: re.Match[str], rest: str) -> Reading | None:
    """Apply "unless APP_ENV=test"."""
    is_command = guard.kind == "command"
    return Reading([guard.replace(unless=(*guard.unless, found[1]))], rest) if is_command else None


def _unless_operand(guard: Guard, found: re.Match[str], rest: str) -> Reading | None:
    """Apply "except the tmp-* pods" to a command."""
    unless = (*guard.unless, f"*{found['glob']}")
    return Reading([guard.replace(unless=unless)], rest) if guard.subcommand else None


def _when_committing(guard: Guard, _: re.Match[str], rest: str) -> Reading | None:
    """Accept "when you commit" after code or a flag of git's, where it limits nothing."""
    limits_nothing = guard.kind == "content" or (guard.programs == ("git",) and guard.flags)
    return Reading([guard], rest) if limits_nothing else None


def _by_aim(guard: Guard, _: re.Match[str], rest: str) -> Reading | None:
    """Accept "to avoid losing work" after a subcommand. After code, it may say what the code is used for."""
    return Reading([guard], rest) if guard.subcommand and guard.programs != (INSTALLERS,) else None


def _by_motive(guard: Guard, found: re.Match[str], rest: str) -> Reading | None:
    """Accept a motive, such as "to silence the linter", if the target has no other use.

    `sed` has other uses, so "never use sed to edit a file" gets no guard.
    """
    verb, *middle, thing = found[0].lower().removeprefix("just ").split()[1:]
    is_evasion = match_start(_EVADING, " ".join((verb, *middle))) or re.search(_PASSING, found[0])
    # "To fix the billing service" is about one place, and "to fix an install" is about any occasion.
    is_general = "the" not in middle or thing in ("build", "tests", "install", "error", *guard.subcommand)
    is_remedy = is_evasion or (is_general and verb in ("fix", "resolve", "solve"))
    if guard.kind == "content":
        is_directive = "comments" in guard.look_in or any(each[0] in "#@" for each in guard.patterns)
        has_one_use = is_remedy and (is_directive or thing in ("compiler", "checker", "linter"))
    elif guard.kind == "path":
        has_one_use = is_remedy and guard.access == ("delete",)
    elif guard.programs == ("*",) and not is_evasion:
        # "--force to get an install" names the subcommand that the flag goes with.
        with_subcommand = guard.replace(arguments=(*guard.arguments, thing))
        return Reading([with_subcommand], rest) if thing in SUBCOMMANDS else None
    else:
        is_own_subcommand = thing in guard.subcommand[-1:] and guard.programs != ("git",)
        is_override = guard.programs == ("sudo",) or guard.flags not in ((), ("--amend",))
        has_one_use = is_own_subcommand or (is_remedy and is_override)
    return Reading([guard], rest) if has_one_use else None


def _on_wrapper(guard: Guard, _: re.Match[str], rest: str) -> Reading | None:
    """Accept "on a Task" after a member such as `.Result`, unless its name is a common one such as `get`."""
    is_member = guard.patterns and guard.patterns[0].strip(".(") not in (*SUBCOMMANDS, "map")
    return Reading([guard], rest) if is_member else None


def _with_library(guard: Guard, found: re.Match[str], rest: str) -> Reading | None:
    """Accept "with requests" after a keyword argument such as `verify=False`, which is that library's own."""
    is_argument = re.fullmatch(r"\w+=\w+", "".join(guard.patterns))
    is_library = found[1].lower() in {*LIBRARIES, "subprocess"}
    return Reading([guard], rest) if is_argument and is_library else None


def _for_installing(guard: Guard, _: re.Match[str], rest: str) -> Reading | None:
    """Limit a program to the subcommands that change dependencies."""
    changes = guard.subcommand or ("install|i|add|ci|update|upgrade|remove|uninstall",)
    return Reading([guard.replace(subcommand=changes)], rest) if guard.kind == "command" else None


def _by_purpose(guard: Guard, found: re.Match[str], rest: str) -> Reading | None:
    """Accept a purpose, such as "for formatting", unless the target is a program with other purposes."""
    purpose = found["purpose"].lower()
    if guard.kind == "path":
        return None
    if guard.kind == "content" and "".join(guard.patterns).isalpha() and purpose != "test":
        return None  # a bare name, such as `String`, serves for much else
    if guard.kind == "content":
        return Reading([guard.replace(paths=TEST_PATHS) if purpose == "test" else guard], rest)
    versatile = f"{INSTALLERS}|docker|git|make|python|node|curl".split("|")
    has_others = not guard.subcommand and guard.programs[0].partition("|")[0] in versatile
    return None if has_others or purpose == "debug" else Reading([guard], rest)


# The first phrase that fits both the words and the guard is taken.
_LIMITS: tuple[tuple[str, Callable[[Guard, re.Match[str], str], Reading | None]], ...] = (
    (ASKING, _unless_asked),
    (rf"(?P<how>with|{_LACKING})(?: an?| the)?(?: explicit)? (?P<flag>\S+)(?: flag)?", _by_flag),
    (rf"(?P<how>with|{_LACKING})(?: setting| passing)? {_ARGUMENT}", _by_argument),
    (rf"(?:to|on|into|onto) (?P<branches>{BRANCHES})", _by_branch),
    (
        r"(?:on|against|in|into|to) (?:the )?`?(?:prod|production|(?P<name>[\w-]*(?:-prod|prod-)[\w-]*))`?"
        r"(?: (?:cluster|database|db|environment|server|namespace|account|host|stack|workspace)s?)?",
        _in_production,
    ),
    (rf"{_EXCEPT}(?: the)? `?(?P<glob>[\w-]+-\*)`?(?: [a-z]+s)?", _unless_operand),
    (_EXCEPT, _outside_places),
    (
        r"[io]n (?:the )?(?:app|application|production|prod|library|non-test|runtime|shipped)"
        r" (?:code(?: paths?)?|paths)",
        _in_shipped_code,
    ),
    (IN, _inside_places),
    (rf"(?:{_LACKING}) `?((?-i:[A-Z_]{{3,}})=\w+)`?(?: is set)?", _unless_variable),
    (rf"(?:if|when|after|on) (?:\S+ ){{0,4}}(?:{_TROUBLE})(?: \w+)?", _in_trouble),
    (r"(?:when|before) (?:you )?(?:commit|push)(?:t?ing)?|to shut the \w+ up", _when_committing),
    (r"(?:with|to|in) (\w+)(?: code| calls)?", _with_library),
    (r"on (?:an? |any )?(?:task|promise|future|optional)s?", _on_wrapper),
    (rf"(?:just )?{_PASSING}", _by_motive),
    # A determiner shows that the word before it is a verb. No place, time or condition may follow.
    (
        rf"(?:just )?to (?:{_EVADING}|fix|resolve|\w+(?= (?:an?|the) ))(?: (?!{_LINK} )[\w-]+){{1,4}}",
        _by_motive,
    ),
    (rf"(?=to (?:avoid|prevent) )(?:{AIM})", _by_aim),
    (_INSTALLING, _for_installing),
    (_PURPOSE, _by_purpose),
)
