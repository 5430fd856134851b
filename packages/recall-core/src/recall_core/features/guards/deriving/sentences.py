"""What a rule's guards stop, in one sentence for a person. `kinds.descriptions` has every detail."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import islice, product

from recall_core.base.guard import CHANGES, Guard
from recall_core.base.regexes import ANY_TYPE, SHAPES
from recall_core.base.text import shorten
from recall_core.features.guards.kinds.branches import guarded_branches
from recall_core.features.guards.kinds.descriptions import PART_TITLES, plugin_act
from recall_core.features.guards.kinds.jobs import is_script, title_of
from recall_core.features.guards.proving.samples import alternatives_in, texts_matching
from recall_core.plugin.manager import Plugins

MAX_THINGS = 6
MAX_NAMED = 4
MAX_NAME_LENGTH = 60

_USES = {"read": "reading", "create": "creating", "edit": "editing", "delete": "deleting"}
_USED = {"read": "been read", "create": "been created", "edit": "changed", "delete": "been deleted"}
_LENGTH_LIMIT = r"(?:\^|\\A)?(?:\.|\[\^\\n\])\{(\d+),?\}\$?"


def sentence_for(guards: Sequence[Guard], plugins: Plugins | None = None) -> str:
    """Return a sentence such as "Stops `npm` and `yarn`.", or "" if there are no guards."""
    clauses = [
        f"{verb} {_listed(things)}"
        for verb, asks in (("stops", False), ("asks you before", True))
        if (things := things_stopped([guard for guard in guards if guard.asks == asks], plugins))
    ]
    sentence = "; ".join(clauses)
    return sentence and f"{sentence[0].upper()}{sentence[1:]}."


def list_for(guards: Sequence[Guard], plugins: Plugins | None = None) -> str:
    """Return what the guards stop or ask about, as in "`npm` and `yarn`"."""
    return _listed(things_stopped(guards, plugins))


def things_stopped(guards: Sequence[Guard], plugins: Plugins | None = None) -> list[str]:
    """Return what the guards stop, the simplest first, so that no limit seems to apply to them all."""
    found = [thing for guard in _merged(guards) for thing in _things(guard, plugins=plugins)]
    conditions: dict[tuple[str, str], list[str]] = {}
    for guard in (each for each in guards if each.needs):
        conditions.setdefault((_awaited(guard), _occasion(guard)), []).append(_condition(guard))
    found += [f"{what} {_joined(each, 'and')}{when}" for (what, when), each in conditions.items()]
    return sorted(dict.fromkeys(found), key=lambda each: not re.fullmatch("`[^`]*`", each))


def _merged(guards: Sequence[Guard]) -> list[Guard]:
    """Join the guards that differ only in their patterns."""
    patterns: dict[Guard, tuple[str, ...]] = {}
    for guard in guards:
        rest = guard.replace(patterns=(), unless=_excuses(guard))
        patterns[rest] = (*patterns.get(rest, ()), *guard.patterns)
    return [rest.replace(patterns=each) for rest, each in patterns.items()]


def _things(guard: Guard, conjunction: str = "and", plugins: Plugins | None = None) -> list[str]:
    if guard.kind in ("requires", "finish"):
        excuses = _exceptions(guard.replace(except_paths=()))
        return [f"a reply{faults}{excuses}{_occasion(guard)}"] if (faults := _faults(guard)) else []
    if branches := guarded_branches(guard):
        link, names = branches
        things = _commands(guard.replace(arguments=()))
        limits = f" {link} {_joined(map(_code, names), 'or')}" + _clause(" in", _places(guard.paths))
    elif guard.kind == "command":
        things, limits = _commands(guard), _clause(" on the output of", _any_of(guard.fed_by))
        limits += _clause(" in", _places(guard.paths))
    elif guard.kind == "path" and guard.except_paths == ("./*/*",):
        return [f"{_uses(guard)} in the project's root"]
    elif guard.kind == "path":
        things, limits = [_uses(guard)], ""
    elif guard.kind == "content":
        things, limits = _contents(guard), _clause(" in", _places(guard.paths))
    elif guard.kind == "message":
        things, limits = [_joined([PART_TITLES[each] for each in guard.parts], "or")], _faults(guard)
    elif guard.kind == "tool":
        things, limits = _tools(guard), _clause(" with", _joined(map(_argument, guard.arguments), "and"))
    else:
        things = [f"a call that would {plugin_act(guard, plugins)}"]
        limits = _clause(" in", _places(guard.paths))
    limits += _exceptions(guard)
    return [_joined(things, conjunction) + limits] if limits or things[MAX_NAMED:] else things


def _commands(guard: Guard) -> list[str]:
    """Return the command in its forms, of which the first few differ in their program."""
    fields = (*guard.subcommand, *guard.flags, *guard.arguments)
    forms = product(*(_choices([each]) for each in fields), _choices(guard.programs, are_programs=True))
    return [
        "any command" + _clause(" with", _code(" ".join(words)))
        if program == "*"
        else _code(" ".join([program, *words]))
        for *words, program in islice(forms, MAX_NAMED + 1)
    ]


def _uses(guard: Guard) -> str:
    verbs = [verb for access, verb in _USES.items() if access in guard.access]
    if set(CHANGES) <= set(guard.access):
        verbs[-len(CHANGES) :] = ["changing"]
    return f"{_joined(verbs, 'or')} {_places(guard.paths)}{_clause(' under a name', _faults(guard).strip())}"


def _contents(guard: Guard) -> list[str]:
    # A ban on a library has a pattern for each language's way of importing it.
    libraries = [found[1] for each in guard.patterns if (found := re.fullmatch("from '(.+)'", each))]
    others = tuple(each for each in guard.patterns if not any(name in each for name in libraries))
    imported = _clause("importing", _joined(map(_code, libraries), "or"))
    regions = "" if "code" in guard.look_in else _joined(guard.look_in, "or")
    added = _clause("adding", _forbidden(guard.replace(patterns=others)))
    lacking = _clause("a file without", _joined(map(_matching, guard.required), "and"))
    return list(filter(None, (imported, added and added + _clause(" to", regions), lacking)))


def _tools(guard: Guard) -> list[str]:
    names = [_any_of([pattern]) for pattern in guard.tools if " " not in pattern]
    terms = [[_any_of([term]) for term in pattern.split()] for pattern in guard.tools if " " in pattern]
    named = [f"the tool {_joined(names, 'or')}"] if names else []
    return [*named, *(f"tools named with {' and '.join(each)}" for each in terms)]


def _argument(pattern: str) -> str:
    """Return a tool's `name=a|b` as "`name=a` or `name=b`"."""
    name, equals, values = pattern.partition("=")
    return _joined((_code(name + equals + value) for value in values.split("|")), "or")


def _awaited(guard: Guard) -> str:
    """Return what waits for a check, without the variants of a command that is named already."""
    firsts: dict[object, Guard] = {}
    for call in guard.before:
        firsts.setdefault((call.programs, call.subcommand) if call.programs else call, call)
    things = [thing for call in firsts.values() for thing in _things(call.replace(unless=()))]
    return _joined(things, "and", most=2) or "the turn from ending"


def _occasion(guard: Guard) -> str:
    if guard.except_paths == ("*",):  # no change calls for the check again
        return ""
    exceptions = _exceptions(guard.replace(unless=()))
    if guard.paths == ("*",) and "*.md" in alternatives_in(guard.except_paths):
        return ", if more than documents changed"
    if guard.paths:
        return f", if {_places(guard.paths, one=True)} changed{exceptions}"
    return exceptions


def _condition(guard: Guard) -> str:
    # A project's own script for the job counts too, which goes without saying.
    named = [each for each in guard.needs if not is_script(each)] or guard.needs
    things = (
        thing for each in named if each.kind != "path" for thing in _things(each.replace(unless=()), "or")
    )
    calls = title_of(guard.needs) or _joined(things, "or", most=2)
    has, fails = ("have", "fail") if calls.endswith("tests") else ("has", "fails")
    if guard.must == ("not_fail",):
        return f"while {calls} {fails}"
    met = [f"{calls} {has} {'run' if guard.must == ('run',) else 'passed'}"] if calls else []
    for need in (each for each in guard.needs if each.kind == "path"):
        used = _USED["edit" if need.access[1:] else need.access[0]]
        met.append(f"{_places(need.paths, one=True)} has {used}")
    return f"until {' or '.join(met)}"


def _faults(guard: Guard) -> str:
    """Return what is wrong with a text that the guard stops, as in " that has `WIP`"."""
    names = [SHAPES[each].description for each in guard.required if each.lower().endswith("case>")]
    lacked = [_matching(each) for each in guard.required if not each.lower().endswith("case>")]
    faults = (
        _clause("has", _forbidden(guard)),
        _clause("lacks", _joined(lacked, "or")),
        _clause("is not in", _joined(names, "and")),
    )
    return _clause(" that", " or ".join(filter(None, faults)))


def _forbidden(guard: Guard) -> str:
    patterns = (_code(each.removeprefix("^")) for each in guard.patterns)
    return _joined([*patterns, *map(_matching, guard.regexes)], "or", most=MAX_THINGS)


def _matching(regex: str) -> str:
    if regex in SHAPES:
        return SHAPES[regex].description
    if regex == ANY_TYPE:
        return "a prefix such as `fix:` or `fix(scope):`"
    if limit := re.fullmatch(_LENGTH_LIMIT, regex):
        return f"a line of more than {int(limit[1]) - 1} characters"
    samples = ([text for text in texts_matching(each) if text.strip()] for each in _branches(regex))
    texts = [_code(each[0], is_pattern=False) for each in samples if each]
    if not texts:
        return f"text that matches `{regex}`"
    place = " at its end" if regex.endswith(r"\z") else ""
    return f"text like {_joined(texts, 'or', most=MAX_THINGS)}{place}"


def _branches(regex: str) -> list[str]:
    """Split an expression at each `|` that is outside all brackets."""
    branches, depth = [""], 0
    for token in re.findall(r"\\.|\[(?:\\.|[^\]\\])+\]|.", regex, re.S):
        depth += (token == "(") - (token == ")")
        if token == "|" and not depth:
            branches.append("")
        else:
            branches[-1] += token
    return branches


def _excuses(guard: Guard) -> tuple[str, ...]:
    """Return `unless`, without the texts that only resemble a pattern, as `def print(` does."""
    patterns = [each.strip("^.(") for each in guard.patterns]
    return tuple(each for each in guard.unless if not any(pattern in each for pattern in patterns))


def _exceptions(guard: Guard) -> str:
    excuses = ["in the background"] if "&" in guard.unless else []
    excuses += [_clause("with", _any_of([each for each in guard.unless if each != "&"]))]
    excuses += [_clause("in", _places(guard.except_paths))]
    listed = " or ".join(filter(None, excuses))
    return listed and f" (except {listed})"


def _places(globs: Sequence[str], *, one: bool = False) -> str:
    places: dict[str, str] = {}
    for place in (_place(each, one) for each in alternatives_in(globs)):
        places.setdefault(place.lower(), place)
    return _joined(sorted(places.values(), key=lambda each: "…" in each), "or", most=3)


def _place(glob: str, one: bool) -> str:
    folder, _, name = re.sub(r"\*\*/|/\*+$", "", glob).removeprefix("./").rstrip("/").rpartition("/")
    inside = f" in {_code(folder)}" if folder else ""
    if name == "*.*" or not name.strip("*"):
        return f"any file{inside}"
    if ending := re.fullmatch(r"\*(\.[^*]+)", name):
        return f"a `{ending[1]}` file{inside}" if one else f"`{ending[1]}` files{inside}"
    return _code(f"{folder}/{name}" if folder or glob.startswith("/") else name)


def _any_of(patterns: Sequence[str]) -> str:
    return _joined(map(_code, _choices(patterns)), "or")


def _choices(patterns: Sequence[str], *, are_programs: bool = False) -> list[str]:
    """Return the alternatives, without wildcards if there are words, or short flags if there are long."""
    found = alternatives_in(patterns) or list(patterns)
    found = [each for each in found if "*" not in each] or found
    scripts = {each.rpartition("/")[2] for each in found if "/" in each} if are_programs else set()
    found = [each for each in found if each not in scripts]
    if any(each.startswith("--") for each in found):
        found = [each for each in found if not re.match(r"-\w(?:=|$)", each)]
    return [each for each in found if not (each[0] == "+" and each[1:] in found)]


def _code(text: str, *, is_pattern: bool = True) -> str:
    if is_pattern:
        text = re.sub(r"(?<!\\)\*+(?:\.\*)?", "…", text).replace("\\*", "*")
    text = " ".join(text.split())
    return text and f"`{shorten(text, MAX_NAME_LENGTH)}`"


def _clause(opening: str, words: str) -> str:
    return words and f"{opening} {words}"


def _listed(things: Sequence[str]) -> str:
    """Join things that may have lists of their own."""
    has_lists = any(re.search(", | and | or ", each) for each in things)
    return _joined(things, "and", most=MAX_THINGS, last=", " if has_lists else " ")


def _joined(items: Iterable[str], conjunction: str, *, most: int = MAX_NAMED, last: str = " ") -> str:
    named = list(dict.fromkeys(items))
    if named[most:]:
        named[most - 1 :] = [] if named[most - 2].endswith("the like") else ["the like"]
    return f"{', '.join(named[:-1])}{last}{conjunction} {named[-1]}" if named[1:] else "".join(named)
