"""Reading a tool out of a rule: one that it names, or those that carry out an act such as "merge a PR"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product

from recall_core.base.guard import Guard
from recall_core.features.guards.kinds.tool_names import words_in
from recall_core.features.guards.plain.commands import command_guards
from recall_core.features.guards.plain.reading import Reading, match_start, strip_start, unquoted
from recall_core.features.guards.plain.surfaces import PULL_REQUEST
from recall_core.features.guards.plain.words import is_english
from recall_core.language.stems import stem

#: What an MCP server for git or a forge offers in place of `git push`.
PUSHING = Guard(kind="tool", tools=("push_files", "create_or_update_file", "git_push"))

# The hosts' own tools whose names are nothing else's.
_BUILT_IN = r"`?(?:web_?search|web_?fetch|notebook_?edit|todo_?write|ask_?user_?question|multi_?edit)`?"

# Each thing: a rule's words for it, its name in tools, and the commands that manage it.
_THINGS = {
    rf"{PULL_REQUEST}s?": ("pull_request merge_request pr", ("gh pr", "glab mr")),
    r"issues?|tickets?": ("issue ticket", ("gh issue", "glab issue", "jira issue")),
    r"releases?": ("release", ("gh release", "glab release")),
    r"repos?|repositor(?:y|ies)": ("repository repo", ("gh repo", "glab repo")),
    r"gists?": ("gist", ("gh gist",)),
    r"branch(?:es)?": ("branch", ()),
    r"e-?mails?": ("email mail", ()),
    # These are too vague without a service's name.
    r"(?P<vague>messages?)": ("message", ()),
    r"(?P<vague>pages?)": ("page pages", ()),
    r"(?P<vague>events?)": ("event", ()),
}
# Each verb as commands have it, with a rule's words for it and the words in tools' names.
_VERBS = {
    "create": ("create open file raise submit make cut", "create"),
    "merge": ("merge", "merge accept"),
    "close": ("close", "close"),
    "delete": ("delete", "delete"),
    "edit": ("edit update modify", "edit update"),
    "comment": ("comment", "comment"),
    "approve": ("approve", "approve"),
    "send": ("send post", "send post add"),
}
_VERB_BY_STEM = {stem(word): verb for verb, (words, _) in _VERBS.items() for word in words.split()}
# Each service, with its program and the names that its MCP servers go by.
_SERVICES = {
    "github": ("gh", "github"),
    "gitlab": ("glab", "gitlab"),
    "jira": ("jira", "jira atlassian"),
    "confluence": ("", "confluence atlassian"),
    **{name: ("", name) for name in ("linear", "slack", "discord", "notion", "gmail", "calendar")},
}
_BEFORE_COMMENT = tuple(map(stem, ("leave", "add", "write")))
_SERVICE = "|".join(_SERVICES)
_ARTICLE = r"an?|the|any|new|your(?: own)?|my|our|git"
_NEW_BRANCH = ("git checkout -b", "git switch -c")


def named_tool_at(text: str) -> Reading | None:
    """Read the tool or MCP server that the text starts with."""
    word, _, rest = text.partition(" ")
    name = unquoted(word)
    if server := re.fullmatch(r"mcp__([a-z\d-]+(?:_[a-z\d-]+)*)(?:__\*?)?", name, re.I):
        name = f"{server[1]}_*"
    elif found := match_start(r"mcp tool (?=`|\w+_)`?(\w+)`?", text):
        name, rest = found.match[1], found.rest
    elif (found := match_start("mcp(?: servers?)?", rest)) and re.fullmatch(r"[\w-]+", name):
        if is_english(name) and not word[0].isupper() and "_" not in name:
            return None
        name, rest = name if "_" in name else f"{name.lower()}_*", found.rest
    elif not (re.fullmatch(r"mcp__[\w*-]+", name) or re.fullmatch(_BUILT_IN, word, re.I)):
        is_identifier = re.fullmatch(r"[a-z]+(?:_[a-z]+)+|[A-Z][a-z]+(?:[A-Z][a-z]+)*", name)
        # "The Task tool" is a host's, but "the Docker tool" is a program.
        is_own = len(words_in(name)) > 1 or name in ("Task", "Agent", "Grep", "Glob", "Bash", "Write")
        if not (is_identifier and is_own and match_start(r"(?:or \S+ )*(?:mcp )?tools?", rest)):
            return None
    return Reading([Guard(kind="tool", tools=(name,))], strip_start("tools?", rest))


def service_act_in(act: str) -> Reading | None:
    """Read an act as verbs, an optional service and things, as in "open or close GitHub issues"."""
    if found := match_start(r"search(?:ing)? the (?:web|internet)|(?:use |do )?web search(?:es)?", act):
        return Reading([Guard(kind="tool", tools=("web_search",))], found.rest)
    if stem(act.partition(" ")[0]) not in (*_VERB_BY_STEM, *_BEFORE_COMMENT):
        return None
    act = re.sub(r"(?i)^(?:post|leave|add|write)(?:ing)? (?:an? |any )?comments? (?:on|to) ", "comment ", act)
    act = re.sub(rf"(?i)^(post|send)(?:ing)? (?:to|in|on) ({_SERVICE})\b", r"\1 \2 messages", act)
    if not (start := match_start(r"(\w+(?: or \w+)*)(?: on)?", act)):
        return None
    verbs = [_VERB_BY_STEM.get(stem(word), "") for word in start.match[1].split(" or ")]
    rest, service, things = start.rest, "", []
    while all(verbs):
        rest = strip_start(_ARTICLE, rest)
        if found := match_start(_SERVICE, rest):
            service, rest = found.match[0].strip().lower(), found.rest
        thing = next((each for each in _THINGS if match_start(each, rest)), None)
        if not (thing and (found := match_start(thing, rest))):
            return None
        things.append(thing)
        if not (more := match_start("or|and", found.rest)):
            rest = found.rest
            break
        rest = more.rest
    if found := match_start(rf"(?:in|on|to) ({_SERVICE})", rest):
        service, rest = found.match[1].lower(), found.rest
    things = [thing for thing in things if service or "vague" not in thing]
    guards = [guard for verb, thing in product(verbs, things) for guard in _guards(verb, thing, service)]
    return Reading(list(dict.fromkeys(guards)), rest) if guards else None


def _can_be_done(verb: str, name: str, service: str) -> bool:
    """True if a command or a tool does this to the thing: one merges a pull request, but not an issue."""
    if name in ("email", "message"):
        return verb == "send"
    if verb in ("merge", "approve"):
        return name == "pull_request"
    if verb in ("close", "comment"):
        return name in ("pull_request", "issue")
    if verb == "edit":  # to update a pull request is to push to it
        return bool(service) and name in ("issue", "page")
    return verb == "create" or (verb == "delete" and name != "branch")


def _guards(verb: str, thing: str, service: str) -> Iterator[Guard]:
    """Yield guards against the commands and the tools that do one thing."""
    names, commands = _THINGS[thing][0].split(), _THINGS[thing][1]
    program, servers = _SERVICES.get(service, ("", ""))
    if not _can_be_done(verb, names[0], service):
        return
    own_words = {("gh", "approve"): "review --approve", ("glab", "comment"): "note"}
    for command in (each.split() for each in commands):
        if not service or command[0] == program:
            yield from command_guards([*command, *own_words.get((command[0], verb), verb).split()])
    if names == ["branch"]:
        yield from (guard for line in _NEW_BRANCH for guard in command_guards(line.split()))

    def tool(*own_names: str, arguments: tuple[str, ...] = ()) -> Guard:
        starts = [f"*{server}_*" for server in servers.split()] or ["*"]
        tools = dict.fromkeys(start + name for start in starts for name in own_names)
        return Guard(kind="tool", tools=tuple(tools), arguments=arguments)

    if verb == "comment":  # on GitHub, a pull request's comments are an issue's
        places = ("issue", "ticket", *(("pull_request", "review") if "pr" in names else ()))
        yield tool(*(f"add_{each}_comment" for each in places), "add_comment*", "create_comment")
        return
    # A service's name may stand inside the tool's, as in `createJiraIssue`.
    inner = "jira" if "issue" in names and not service else service
    objects = [*names, f"{inner}_{names[0]}"] if inner in ("jira", "confluence") else names
    yield tool(*(f"{word}_{name}" for word in _VERBS[verb][1].split() for name in objects))
    if verb == "close":
        yield tool(f"update_{names[0]}", f"{names[0]}_write", arguments=("state=closed",))
    elif verb == "approve":
        yield tool("pull_request_review*", arguments=("event=approve",))
    elif verb == "create" and "issue" in names and service in ("", "github"):
        yield tool("issue_write", arguments=("method=create",))
