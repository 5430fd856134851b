"""Reading what has to wait for a check, and which changes call for one."""

from __future__ import annotations

import re
from collections.abc import Iterator

from recall_core.base.guard import CHANGES, Guard
from recall_core.features.guards.plain.commands import command_at, command_guards
from recall_core.features.guards.plain.idioms import idioms_at
from recall_core.features.guards.plain.order.findings import Findings
from recall_core.features.guards.plain.places import places_at
from recall_core.features.guards.plain.reading import GLUE, match_start
from recall_core.features.guards.plain.scopes import narrowed

MAX_EVENTS = 3
EVERY_FILE = ("*",)


def _command(program: str, *subcommand: str) -> Guard:
    return Guard(kind="command", programs=(program,), subcommand=subcommand)


def _idiom(words: str) -> list[Guard]:
    return next(idioms_at(words)).guards


# An amendment with a new message may change nothing else. One that keeps its message is there to add changes.
_COMMIT = (
    _command("git", "commit").replace(unless=("--amend",)),
    _command("git", "commit").replace(flags=("--amend", "--no-edit|-a|--all")),
)
_PUSH = (_command("git", "push").replace(unless=("--delete|-d",)),)
_OPEN_PR = (
    _command("gh", "pr", "create"),
    _command("glab", "mr", "create"),
    Guard(kind="tool", tools=("create_pull_request", "create_merge_request")),
)
# `git merge` is left out: it also brings main into a branch.
_MERGE = (
    _command("gh", "pr", "merge"),
    _command("glab", "mr", "merge"),
    Guard(kind="tool", tools=("merge_pull_request",)),
)
_DEPLOY = (
    *_idiom("deploy"),
    _command("npm|pnpm|yarn|bun", "run", "deploy|deploy:*"),
    _command("deploy|deploy.sh"),
    _command("vercel").replace(flags=("--prod",)),
)
#: For a command, the calls that have to wait when it does.
CALLS_LIKE = {"git commit": _COMMIT, "git push": _PUSH, "gh pr create": _OPEN_PR, "gh pr merge": _MERGE}
#: The calls by which work leaves the agent's hands.
DELIVERIES = (*_COMMIT, *_PUSH, *_OPEN_PR, *_MERGE, *_DEPLOY, *_idiom("publish"))

_ARTICLE = r"(?:an?|any|each|every|all|the|your|single|new)"
_ARTICLES = rf"{_ARTICLE}(?: {_ARTICLE})*"
_ANY = rf"(?:{_ARTICLE} )*"
_WORK = rf"(?: {_ANY}(?:code changes?|changes?|code|work|anything|it|them|files|branch|commits?))?"
_MAKE = r"(?:(?:mak|creat|open|rais|submitt?|send|fil|do)(?:e|ing)? |put(?:ting)? up )?"
_PR = r"(?:prs?|mrs?|(?:pull|merge)[- ]requests?)"
_GIT = rf"(?:run(?:ning)? )?`?(?:git[ {GLUE}])?"
_CALLS = {
    rf"{_MAKE}{_ANY}{_GIT}commit(?:s|ting|ing|ted)?`?{_WORK}(?: to git)?": _COMMIT,
    rf"{_ANY}{_GIT}push(?:es|ing|ed)?`?{_WORK}(?: (?:up|to (?:the )?(?:remote|origin|github)))?": _PUSH,
    rf"{_MAKE}{_ANY}{_PR}(?: submission)?|submit(?:ting)?{_WORK}": _OPEN_PR,
    rf"{_ANY}merg(?:e|es|ing|ed)(?: {_ANY}{_PR}|{_WORK})": _MERGE,
    rf"{_ANY}deploy(?:s|ing|ed|ments?)?{_WORK}": _DEPLOY,
    rf"{_ANY}publish(?:ing)?(?: {_ANY}(?:package|crate|gem))?(?: to (?:npm|pypi))?": tuple(_idiom("publish")),
}
_PASSIVE = rf"{_ANY}(?:anything|code|changes?|work|it|they) (?:is|are|gets?|can be)(?= \w+ed\b)"
_BRANCH = r"to `?(?:main|master|develop|trunk)`?(?: or \w+)?"

_TASK = rf"(?:{_ANY}(?:task|work|job|change|feature|fix|turn|response|implementation)s?|it|things|\w+thing)"
_DONE = r"(?:done|complete|completed|finished|fixed|ready|working)"
_IS_DONE = rf"(?:you|{_TASK})(?:'re|'s| are| is| have|'ve) {_DONE}|{_TASK} works?"
_FINISH = (
    rf"(?:finish|complet|conclud|finaliz)(?:e|ing)?(?: up)?(?: {_TASK})?|(?:end|ending) {_TASK}|stop(?:ping)?"
    rf"|wrap(?:ping)? up(?: {_TASK})?|hand(?:ing)?(?: {_TASK}| control)? (?:back|off|over)(?: {_TASK})?"
    rf"(?: to (?:me|the user))?|report(?:ing)? back|(?:respond|reply)(?:ing)?"
    rf"|{_ANY}(?:hand-?off|task completion)"
    r"|(?:say|tell|claim|declar|report|mark|call|consider)(?:e|ing)?(?: me| the user)?(?: that)?"
    rf" (?:{_IS_DONE}|(?:{_TASK} )?(?:as )?`?{_DONE}`?|success|victory|completion)|{_IS_DONE}"
)
_CHANGING = r"(?:chang|edit|modif|touch|updat|alter)(?:e|es|y|ying|ied|ing|ed)?"
_CHANGE = r"(?:change|edit|modification|update)s?"
_CHANGED = rf"changes?|(?:is|are|was|were|has|have|gets?)(?: been)? {_CHANGING}"
_CODE = rf"{_ANY}(?:source )?(?:code|codebase|files?|anything|something|source)(?! (?:in|under|inside)\b)"


def events_at(found: Findings, most: int = MAX_EVENTS) -> Iterator[Findings]:
    """Read one event or several, as in "you commit or push"."""
    for event in _event_at(found.past(rf"(?:you|we)(?: can| ever| even)?|ever|{_PASSIVE}")):
        if most > 1 and (more := event.after("(?:, )?(?:or|and|and/or)(?: before)?|,|/")):
            yield from events_at(more, most - 1)
        yield event


def end_at(found: Findings) -> Iterator[Findings]:
    """Read the end of the agent's work."""
    if end := found.after(rf"(?:you )?(?:{_FINISH}|{_DONE})(?: (?:making|with) {_ANY}(?:code )?changes)?"):
        yield end._replace(is_at_end=True)


def change_at(found: Findings) -> Iterator[Findings]:
    """Read a change to some files: "you edit X", "changes to X", "X changes" or "any Python change"."""
    found = found.past(r"(?:you|we)(?:'ve| have)?(?: finish(?:ed)?|(?:'re| are) done)?")
    if verb := found.after(rf"(?:add(?:ing)? or )?{_CHANGING}(?: or {_CHANGING}| or add(?:ing)?)?"):
        yield from _files_at(verb)
    if adding := found.after(r"add(?:ing)?|creat(?:e|ing)"):
        yield from (each for each in _files_at(adding._replace(access=("create",))) if each.changed)
    if writing := found.after(rf"writ(?:e|ing) {_CODE}|(?:all )?new code"):
        yield writing._replace(changed=())
    noun = found.past(r"mak(?:e|ing)|made").past(rf"{_ANY}(?:set|series|batch|round) of").past(_ARTICLES)
    if bare := noun.after(_CHANGE):
        if where := bare.after("to|in|under|inside|of"):
            yield from _files_at(where)
        yield bare._replace(changed=()).past("you make")
    for files in _files_at(noun.past(r"\w+ in(?= `)")):
        if changed := files.after(rf"{_CHANGE}|{_CHANGED}|(?:that )?you {_CHANGING}"):
            yield changed


def _files_at(found: Findings) -> Iterator[Findings]:
    if code := found.after(_CODE):
        yield code.past("or tests")._replace(changed=())
    # `places_at` reads "a or b", and not a list with commas.
    text = re.sub(r"(?<=[`/\w]) , (?:or |and )?(?=`[^`\ue000]*[./][^`\ue000]*`)", " or ", found.rest)
    # A path says which files are meant by "the schema (`db/schema.sql`)" or "the models in `app/models/`".
    text = re.sub(r"^(?:the )?(?:\w+ ){1,3}\( (`[^`]*[./][^`]*`) \)", r"\1", text)
    text = re.sub(r"^(?:the |an? |any )?(\w+?)s? (?:in|under) (?=`?\S*\b\1s?/)", "", text)
    if places := places_at(text):
        yield found._replace(rest=places.rest, changed=places.globs)


def _event_at(found: Findings) -> Iterator[Findings]:
    for pattern, calls in _CALLS.items():
        if named := found.after(pattern):
            if calls in (_COMMIT, _PUSH) and (branch := match_start(_BRANCH, named.rest)):
                to_branch = [each for call in calls for each in narrowed(call, branch.match[0].strip())]
                yield named._replace(rest=branch.rest, before=(*found.before, *to_branch))
            yield named._replace(before=(*found.before, *calls))
            return
    yield from end_at(found)
    for change in change_at(found._replace(access=CHANGES)):
        access = tuple(each for each in change.access if each != "delete")
        editing = Guard(kind="path", paths=change.changed or EVERY_FILE, access=access)
        yield found._replace(rest=change.rest, before=(*found.before, editing))
    verb = found.after(r"run(?:ning)?|us(?:e|ing)|do(?:ing)?|call(?:ing)?")
    text = (verb or found).past(_ARTICLES).rest
    if (command := command_at(text, is_run=bool(verb))) and (stopped := command_guards(command.words)):
        yield found._replace(rest=command.rest, before=(*found.before, *stopped))
