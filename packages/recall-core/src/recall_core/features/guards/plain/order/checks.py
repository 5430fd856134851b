"""Reading what has to be done: commands, jobs such as "the tests", and files to read or to update."""

from __future__ import annotations

import re
from collections.abc import Iterator

from recall_core.base.guard import Guard
from recall_core.features.guards.kinds import jobs
from recall_core.features.guards.plain.commands import SCRIPT, command_at
from recall_core.features.guards.plain.names import path_in
from recall_core.features.guards.plain.order.findings import Check, Findings
from recall_core.features.guards.plain.order.needs import checks_in
from recall_core.features.guards.plain.places import TEST_PATHS
from recall_core.features.guards.plain.reading import unquoted
from recall_core.shell.catalogue import Job, ambiguous_programs

MAX_CHECKS = 8

_WRITING = ("create", "edit")
TEST_CHANGE = Check((Guard(kind="path", paths=TEST_PATHS, access=_WRITING),))
_CHANGELOG = ("CHANGELOG*", "Changelog*", "changelog*", "CHANGES*", ".changeset")

# Who does it, and that they have to.
_URGING = (
    r"you(?:'ve| have(?! to))?|we|always|first|also|please|just(?= run)|then|must|should"
    r"|(?:need|have|remember) to"
    r"|(?:(?:make|making|be) sure|ensur(?:e|ing)|confirm)(?: to| that)?|(?:check|verify) that"
    r"|verify(?! (?:\w+ ){0,3}(?:with|using|via|by) )"
    r"|(?:don't|never) forget to|having|actually|at least"
)
_SUBJECT = rf"(?:{_URGING})(?: (?:{_URGING}))*"
_RUN = (
    r"(?:re-?)?(?:run|running|ran)|execut(?:e|ing)|(?:never|don't) skip(?: running)?|do(?:ing)?"
    r"|follow (?:up )?with"
)
_FOLLOWING = r"(?:the |these |all )?(?:following )?(?:\w+ )??(?:commands?|checks?|these|this|following) [,:]"
_GREEN = r"green|clean|passing|successful"
PASSES = (
    r"(?:(?:all|both|still|must|should|needs? to|has to|have to|to|has|have|always) )*"
    rf"(?:pass(?:es)?|succeeds?|ha(?:s|ve) (?:passed|succeeded)"
    rf"|(?:is|are|be|comes? back|stays?|go(?:es)?|exits?) (?:all )?"
    rf"(?:{_GREEN}|happy|0|zero)|{_GREEN}|(?:reports?|shows?|has|have) (?:no|zero) (?:errors|failures))"
    r"(?: cleanly| successfully| with(?:out| no| zero) (?:errors|warnings))?"
)
_IS_RUN = r"(?:(?:must|should|needs? to) be|ha(?:s|ve) been) (?:run|executed)|ha(?:s|ve) run|needs? running"
_IS_REQUIRED = r"(?:is|are) (?:required|mandatory)"
_FAILS = (
    r"(?:(?:is|are|still|has|have) )*(?:fail(?:s|ing|ed)?|red|broken|errors|(?:reports? )?(?:any )?errors)"
    r"|(?:doesn't|don't|does not|isn't|aren't|is not|are not) (?:pass(?:ing)?|green)"
)
_DETERMINERS = r"(?:(?:the|an?|all|any|our|your|both|of|full|whole|entire|relevant|project's|existing) )*"
_JOBS: dict[Job, str] = {
    "test": r"(?:unit )?(?:test suites?|tests?|specs|testing)|suite",
    "lint": r"lint(?:ers?|ing|s)?(?: checks?)?",
    "typecheck": r"type[- ]?check(?:s|er|ing)?",
    "format": r"format(?:ter|ting)?(?: checks?)?",
    "build": r"build(?:ing)?",
}
_OWN_WORK = r"(?:the |your |all )?(?:code|changes|work|project|files|everything)"
# What a command is run for, before its name: "regenerate the client with".
_BY_MEANS_OF = (
    r"(?:verify|validat|check|(?:re)?generat|(?:re)?build|compil|sync|refresh|tak|run|follow)(?:e|n?ing)?"
    r"(?: (?!(?:before|after|if|when|only|not)\b)[a-z][\w-]*){0,4} (?:with|using|via|by running)(?= `)"
)
_UPDATE = r"(?:updat(?:e|ing)|add(?:ing)? (?:an? )?(?:\w+ )?(?:entry|line|note) (?:to|in))"
_ADD_TESTS = r"(?:(?:add|writ|updat|includ)(?:e|ing)?(?: or |/| and )?){1,2}"
_TESTS = r"(?:(?:an?|the|its|their|new|updated|unit|matching|corresponding|accompanying|or) )*tests?"
# The host gives these to the agent, with no call that reads them.
_LOADED = ("AGENTS.md", "CLAUDE.md")


def checks_at(found: Findings) -> Iterator[Findings]:
    """Read a list of things to do, with what is said of their passing."""
    yield from _list_at(found.past(_SUBJECT), is_run=False)


def failure_at(found: Findings) -> Iterator[Findings]:
    """Read "pytest is failing" or "failing tests"."""
    found = found._replace(is_about_failure=True)
    adjective = found.after(rf"(?:there are )?{_DETERMINERS}(?:failing|red|broken)")
    for item in _runnable_at(adjective or found.past("there are"), is_run=False):
        if more := item.after("or|and"):
            yield from failure_at(more._replace(rest=f"failing {more.rest}") if adjective else more)
        if ended := item if adjective else item.after(rf"{_FAILS}|failures"):
            yield ended


def companions_at(found: Findings) -> Iterator[Findings]:
    """Read the files that have to change too, as after "comes with"."""
    if tests := found.after(rf"{_TESTS}(?: (?:added|updated|or|coverage))*"):
        yield _adding(tests, TEST_CHANGE)
    for file in _file_at(found.past(r"an? (?:entry|update|line) (?:in|to)|an? updated|an?"), _WRITING):
        # "Needs config.json" asks for no change to it.
        if named := file.after("entry|update"):
            yield named
        elif found.after(r"an? (?:entry|update|updated|line)"):
            yield file


def updated_at(found: Findings) -> Iterator[Findings]:
    """Read a file that has to be updated."""
    yield from _file_at(found, _WRITING)


def _list_at(found: Findings, *, is_run: bool) -> Iterator[Findings]:
    if len(found.checks) >= MAX_CHECKS:
        return
    if verb := found.after(rf"(?:{_RUN})(?: and pass)?(?: :)?"):
        passes = found.must_pass or " and pass " in found.rest[: len(found.rest) - len(verb.rest)]
        found, is_run = verb._replace(must_pass=passes).past(_FOLLOWING), True
    if green := found.after(rf"(?:get(?:ting)? )?(?:an? )?(?:{_GREEN}|pass)"):
        found = green._replace(must_pass=True)
    for item in (*_files_at(found), *_runnable_at(found, is_run=is_run)):
        for listed in _with_alternatives(item, is_run=is_run):
            if passes_too := listed.after(PASSES):
                listed = passes_too._replace(must_pass=True)
            listed = listed.past(f"{_IS_RUN}|{_IS_REQUIRED}")
            if more := listed.after(r"(?:, )?(?:and then|and|then|plus|&|\+|followed by)|,"):
                yield from _list_at(more.past(_SUBJECT), is_run=is_run)
            yield listed


def _with_alternatives(found: Findings, *, is_run: bool) -> Iterator[Findings]:
    """Read "or `npm test`" after a check, and make one check of the two."""
    if other := found.after(r"(?:[,(] )?or"):
        for item in _runnable_at(other._replace(checks=()), is_run=is_run):
            if len(item.checks) == 1:
                *earlier, last = found.checks
                either = last._replace(needs=last.needs + item.checks[0].needs)
                yield item._replace(checks=(*earlier, either)).past(r"\)")
    yield found


def _runnable_at(found: Findings, *, is_run: bool) -> Iterator[Findings]:
    yield from _command_at(found.past("the|an?"), is_run=is_run)
    if means := found.after(_BY_MEANS_OF):
        yield from _command_at(means, is_run=True)
    for job, name in _JOBS.items():
        if named := found.after(rf"{_DETERMINERS}(?:{name}|`(?:{name})`)"):
            named = named.past(_OWN_WORK).past(r"\( (?:mandatory|required) \)")
            # In "the tests (`make test`)", the command says which.
            if how := named.after(r"with|using|via|by running|[(:]"):
                yield from (each.past(r"\)") for each in _command_at(how, is_run=True))
            yield _adding(named, Check(jobs.calls_for(job)))
    if builds := found.after(rf"(?:it|{_OWN_WORK}) (?:still )?(?:builds|compiles)"):
        yield _adding(builds._replace(must_pass=True), Check(jobs.calls_for("build")))


def _command_at(found: Findings, *, is_run: bool) -> Iterator[Findings]:
    first, _, rest = found.rest.partition(" ")
    is_quoted, (program, *arguments) = first.startswith("`"), unquoted(first).split() or [""]
    is_script = SCRIPT.fullmatch(program)
    if is_quoted and (arguments or is_script):
        is_command = is_script or "=" in program or program in ("cd", "export") or "/" in program
        if not (is_command or command_at(first, is_run=True)):
            return
        line = unquoted(first)
    elif command := command_at(found.rest, is_run=False) or _unquoted_command(found.rest, is_run=is_run):
        line, rest = _with_script_name(command[0], command[1])
    else:
        return
    if checks := checks_in(line):
        yield found._replace(rest=rest, checks=(*found.checks, *checks)).past("command|script|checks?")


def _unquoted_command(text: str, *, is_run: bool) -> tuple[list[str], str] | None:
    """Read a command whose program is also a word, as in "run black". An unknown name may be a script's."""
    command = command_at(text, is_run=True) if is_run else None
    return command if command and command.words[0] in ambiguous_programs() else None


def _with_script_name(words: list[str], rest: str) -> tuple[str, str]:
    """Take the word after `npm run` or `make`, which can be any name, into the command."""
    name, _, later = rest.partition(" ")
    is_job = re.fullmatch("|".join(_JOBS.values()), name)
    is_name = (words[0] in jobs.SCRIPT_RUNNERS and words[1:] == ["run"]) or (len(words) == 1 and is_job)
    return (" ".join([*words, name]), later) if is_name else (" ".join(words), rest)


def _files_at(found: Findings) -> Iterator[Findings]:
    if reading := found.after(r"(?:re-?)?read(?:ing)?(?: through)?|consult(?:ing)?"):
        yield from _file_at(reading.past(r"the \w+(?: \w+)? (?:at|in)"), ("read",))
    elif tests := found.after(rf"{_ADD_TESTS} {_TESTS}"):
        yield _adding(tests, TEST_CHANGE)
    elif updating := found.after(_UPDATE):
        yield from updated_at(updating)
    elif keeping := found.after("keep"):
        yield from filter(
            None, (each.after("in sync|up[- ]to[- ]date") for each in _file_at(keeping, _WRITING))
        )
    elif entry := found.after(r"add(?:ing)?"):
        yield from companions_at(entry)
    else:
        for file in _file_at(found, _WRITING):
            if updated := file.after(r"(?:must be|should be|is|has been) updated"):
                yield updated


def _file_at(found: Findings, access: tuple[str, ...]) -> Iterator[Findings]:
    word, _, rest = found.past("the").rest.partition(" ")
    if word.lower() == "changelog":
        paths: tuple[str, ...] = _CHANGELOG
    elif word.lower() == "readme":
        paths = ("README*",)
    elif (path := path_in(word)) and not (access == ("read",) and path in _LOADED):
        paths = (path,)
    else:
        return
    need = Guard(kind="path", paths=paths, access=access)
    yield _adding(found._replace(rest=rest).past("file"), Check((need,)))


def _adding(found: Findings, check: Check) -> Findings:
    return found._replace(checks=(*found.checks, check))
