"""Finding what a clause forbids. Every form of ban is reworded as the forbidden act, such as "run X"."""

from __future__ import annotations

import re

from recall_core.base.guard import Guard
from recall_core.base.records import Record
from recall_core.features.guards.plain.commands import command_at, is_program
from recall_core.features.guards.plain.names import code_guard, path_in
from recall_core.features.guards.plain.reading import match_start, strip_start, unquoted
from recall_core.features.guards.plain.references import DETERMINERS
from recall_core.features.guards.plain.scopes import APPROVAL
from recall_core.features.guards.plain.words import LIBRARIES
from recall_core.shell.catalogue import rivals_of

# Words that forbid the act after them.
_NEVER = (
    r"(?:never|don't|(?:must|should|may|can) ?(?:not|never)|(?:must|should)n't|can't|no longer)(?: ever)?"
    r"|i (?:never|don't)(?: ever)? want(?: you to| to see)?|(?:are|you're) not (?:allowed )?to"
    r"|under no circumstances(?: should you)?|(?:nobody|no one)(?: should| may| must)?(?: be)?"
    r"|avoid|(?:leave|there (?:must|should) be) no|no more|no|(?:stop|quit)(?= \S+ing\b)|refrain from"
    r"|i (?:never|don't) want you|shall not|banned|forbidden|(?:is|are) not (?:allowed|permitted) to"
    r"|it(?: is|'s) (?:forbidden|(?:not|never) (?:ok|okay|allowed|acceptable)) to|steer clear of|say no to"
    r"|there(?: is|'s) (?:no|never an?y?)(?: good)? (?:reason|excuse) (?:to|for)|have no business"
)
_ME = r"(?:me|the user)"
_CHECK_IN = rf"(?:check|confirm)(?: in)? with {_ME}|talk to {_ME}"
_MY_APPROVAL = rf"(?=my|.* from me|.*user){APPROVAL}(?: from me)?"
_ASK = rf"(?:always |must )?(?:ask(?: {_ME})?(?: for {APPROVAL})?|(?:get|wait for) {APPROVAL}|{_CHECK_IN})"
_ON_REQUEST = r"(?P<z>(?:i |the user )?(?:\w+ly )?(?:ask|say|tell|told|approve|request|instruct).*)"
_IS = r"(?: is| are|'s|'re)(?: strictly| now| completely| totally| absolutely| entirely| both| all| also)?"
_MUST = r"(?:must|should|has to|have to|needs? to)(?: always)?"
_FLAG = r"(?:the |an? |an explicit )?(?P<flag>`?-\S+)(?: flag| option)?"
_PASS = r"(?:pass|add|give|use|include|specify|supply|set)"
_REST = r"(?P<z> .+)?"
_DONE = r"(?P<verb>\w+ed(?: or \w+ed)*)"
# "Don't use X for everything" allows some use of it.
_PARTLY = r"(?<! for everything)(?<! everywhere)"
_LACKING = "run {x} without {flag}{z}"
_SIGNED = r"(?: with `?(?:-s|--signoff)`?)?"
_RUN = r"(?:run|use|call|invoke)"
_TO_COMMAND = r"(?:to|with|on|for|in|when(?:ever)?(?: running| calling| using| you)?) (?:every |all |any )?"
# Whoever does a thing when the agent must not.
_OTHERS = (
    r"(?:the |our |a )?(?:ci|i|me|humans?|jenkins|atlantis|renovate|dependabot|maintainers?|codegen|generator"
    r"|(?:[\w-]+ )?(?:workflow|pipeline|job|bot|engineer|team))"
)
_WHEN = r"(?: (?:last \w+|in (?:20\d\d|(?-i:[JFMASOND][a-z]{2,8}))|on purpose|for good|\w+ \w+ ago))?"
_AS_IT_IS = r"(?:alone|be|un(?:touch|chang|modifi)ed|(?:exactly )?as[- ](?:it is|is|they are)|read-?only)"
_EDITS = r"(?:any |all )?(?:manual |hand[- ]|direct |local )?(?:edits?|changes?|modifications?)"
_UNWANTED = (
    r"banned|forbidden|prohibited|disallowed|off the table|deprecated|unacceptable|obsolete|no longer used"
    r"|being phased out|a (?:hard )?no(?:-go|-no)?|out$|pointless$"
)
# What code does to the code that it names.
_USES = r"(?P<verb>use|call|import|contain)s?"
_NEVER_BE = (
    r"(?:(?:must|should|may)(?: not| never|n't)|(?:is|are)(?: not| never|n't) to)(?: ever)? be"
    r"|(?:is|are) never|never gets?"
)
_IF_NEEDED = r"(?:if|when(?:ever)?) you (?:ever )?(?:need|want|have) to"
_WANTED = r"(?:allowed|permitted|ok|okay|acceptable|an option|the answer|welcome|wanted|tolerated)"

# Each form of ban, and the act that it forbids. The first form that fits a whole clause is taken.
# The group x is the target, which is "it" if the clause has none, and z is any words that limit the ban.
_REWORDINGS = (
    (rf"{_ASK}(?: first)? (?:before(?: you)?|{_IF_NEEDED}) (?P<x>.+)", "{x} without asking"),
    (rf"(?P<x>.+) (?:needs?|requires?) {_MY_APPROVAL}(?: first)?", "{x} without asking"),
    (rf"only (?P<x>.+) (?:when|if|after) {_ON_REQUEST}", "{x} unless {z}"),
    (rf"(?P<x>.+) only (?:when|if|after) {_ON_REQUEST}", "{x} unless {z}"),
    (r"(?:never|don't) proactively (?P<x>.+)", "{x} without asking"),
    (r"(?:instead of|rather than) (?P<x>(?:hand-)?editing .+)", "{x}"),
    (r"(?:not|never) (?:by hand|manually)", "edit it"),
    (rf"(?:never|don't) (?:omit|forget|leave off)(?: to {_PASS})? {_FLAG} {_TO_COMMAND}(?P<x>.+)", _LACKING),
    (rf"(?:no|(?:never|don't) make) {_EDITS}(?: (?:to|in|under) (?P<x>.+)| allowed| there)?", "edit {x}"),
    (r"no (?:direct )?(?P<verb>push|commit)e?s (?P<x>(?:to|on) .+)", "{verb} {x}"),
    (r"(?:never|don't) (?:bring|pull|add) (?P<x>\S+) (?:back(?: in)?|in|as a dependency)", "bring in {x}"),
    (
        r"(?:never|don't) (?:(?:hand-)?edit|modify|touch)(?: or \w+)?(?: by hand| manually| directly)?",
        "edit it",
    ),
    (r"(?:never|don't) (?:manually|directly) (?:edit|modify)", "edit it"),
    (rf"{_EDITS} (?:\w+ ){{1,2}}(?:overwritten|lost|discarded|thrown away)(?: .+)?", "edit it"),
    (r"(?:avoid|steer clear of) (?P<x>`?[\w./-]+/`?)", "create {x}"),
    (r"never again|stop(?: it| that| doing that)|(?:never|don't)(?: ever)?", "repeat it"),
    (rf"(?:{_NEVER}) (?:be (?=\w+ing )|want (?!to |you )|(?!be ))(?P<x>.+){_PARTLY}", "{x}"),
    (rf"leave (?P<x>\S+|(?:the )?\S+ \S+) (?:to|for) {_OTHERS}", "shun {x}"),
    (rf"(?P<x>.+?){_IS} (?:reserved for|only(?: ever)? (?:run by|for)) {_OTHERS}", "shun {x}"),
    (rf"(?P<x>.+?){_IS} (?:{_OTHERS}'s|my|not your) (?:job|business|responsibility|call)", "shun {x}"),
    (r"(?P<x>.+?) (?:(?:runs|is run) (?:in|from) ci only|only runs (?:in|from) ci)", "run {x}"),
    (rf"only {_OTHERS} (?:may |can )?(?:writes? to|edits?|changes?|touch(?:es)?) (?P<x>.+)", "edit {x}"),
    (r"(?P<x>.+?) (?:is|are) not (?:yours|for you) to (?P<verb>\w+(?: or \w+)*)", "{verb} {x}"),
    (r"nothing (?:that |may |should )?(?:pulls? in|uses?|imports?|depends? on) (?P<x>.+)", "use {x}"),
    (
        rf"only {_OTHERS} (?:may |can |should |(?:is|are) allowed to )?"
        r"(?P<verb>run|push|publish|deploy|merge)e?s?(?P<z> .+)?",
        "{verb}{z}",
    ),
    (r"(?:use )?(?:named exports only|only (?:use )?named exports)(?P<z> .+)?", "default exports{z}"),
    (
        r"(?:have |we're |are )?(?:dropped|ditched|retired|abandoned|got rid of|stopped using"
        rf"|(?:mov|migrat|switch)(?:ed|ing) (?:away from|off)) (?P<x>.+?){_WHEN}",
        "use {x}",
    ),
    (rf"(?:leave|keep) (?P<x>.+?) {_AS_IT_IS}(?: and \w+ (?:in|on) \S+$)?{_REST}", "touch {x}{z}"),
    (r"(?:treat|consider) (?P<x>.+?) (?:as )?(?:read-?only|frozen|immutable)(?P<z> .+)?", "touch {x}{z}"),
    (r"(?:keep your )?hands off(?: (?P<x>.+))?", "touch {x}"),
    (r"(?:stay|keep) (?:out of|away from) (?P<x>.+)", "read or shun {x}"),
    (rf"(?:(?P<x>.+?) )??(?:must |should )?(?:stays?|remains?|be left) {_AS_IT_IS}", "touch {x}"),
    (r"keep (?P<x>.+) out of (?:git|version control|commits)", "commit {x}"),
    (r"keep (?P<x>.+) out of (?P<z>.+)", "{x} in {z}"),
    (r"nothing (?:gets|is) (?P<verb>\w+ed) (?P<x>.+)", "{verb} {x}"),
    (rf"nothing (?:in|under) (?P<x>\S+) (?:gets|is|\w+ be)(?: ever| to be)? {_DONE}{_REST}", "{verb} {x}{z}"),
    (rf"(?!run )(?P<x>.+?) (?:(?:is )?only(?: ever| allowed)?|always) with {_FLAG}{_REST}", _LACKING),
    (rf"(?P<x>.+?){_IS} (?:read[- ]?only|immutable|frozen|untouchable)(?P<z> .+)?", "touch {x}{z}"),
    (rf"(?P<x>`?\w+\.[a-z]\w*_\w+`?|\S+\(\)`?){_IS} off[- ]limits{_REST}", "use {x}{z}"),
    (rf"(?P<x>.+?){_IS} off[- ]limits(?P<z> .+)?", "shun {x}{z}"),
    (
        rf"(?P<x>.+?)(?:{_IS} (?:{_UNWANTED}|(?:not|never) {_WANTED})| (?:isn't|aren't) {_WANTED}"
        r"| (?:don't|doesn't|never) belongs?| ha(?:s|ve) no (?:place|business)"
        r"| (?:must|should) n(?:ot|ever) appear)(?P<z> .+)?",
        "{x}{z}",
    ),
    (
        rf"(?:(?P<x>.+?) )?(?:{_NEVER_BE})(?: manually| directly)?"
        r" (?P<verb>\S+(?: or \S+){0,3})(?P<z> .+)?",
        "{verb} {x}{z}",
    ),
    # Only a place can be such a subject, and an act with any other is dropped later.
    (
        r"(?P<z>(?!(?:the )?(?:scripts?|main|dockerfiles?) ).+?) (?:must|should|may)(?: not| never|n't)"
        rf" {_USES} (?P<x>.+)",
        "{verb} {x} in {z}",
    ),
    # "The test never calls X" may report a fault. Only what is said of a whole kind is a rule.
    (rf"(?P<z>\w+s|code (?:in|under) \S+) never {_USES} (?P<x>.+)", "{verb} {x} in {z}"),
    (
        rf"(?:nothing|no (?:code|files?)) (?P<z>(?:in|under|outside) .+?) (?:may |should )?{_USES} (?P<x>.+)",
        "{verb} {x} {z}",
    ),
    (
        r"(?P<z>\w+(?<!the) code|.+(?= must| should))(?: must| should)? contains? no (?P<x>.+)",
        "{x} in {z}",
    ),
    (
        r"(?P<x>.+) (?:(?:may|can|must|should) only be (?:call|us)ed|(?:is|are) only (?:allowed|ok|permitted)"
        r"|(?:is|are) (?:allowed|permitted) only) (?P<z>(?:in|from|under) .+)",
        "use {x} except {z}",
    ),
    (rf"(?:always|only(?: ever)?|must(?: always)?) {_RUN} (?P<x>.+?) with {_FLAG}{_REST}", _LACKING),
    (rf"(?:always |must |(?=.* (?:to|on) every )){{1,2}}{_PASS} {_FLAG} {_TO_COMMAND}(?P<x>.+)", _LACKING),
    (rf"{_RUN} (?P<x>.+?) with {_FLAG} (?:always|every time)", _LACKING),
    (rf"{_FLAG}{_IS} (?:mandatory|required) {_TO_COMMAND}(?P<x>.+)", _LACKING),
    (rf"(?P<x>.+?) {_MUST} (?:be )?(?:run|called|used) with {_FLAG}(?P<z> .+)?", _LACKING),
    (
        rf"(?=every|all|.* always| *.* must)(?:every |all )?(?P<x>.+?) (?:always )?"
        rf"(?:needs?|requires?|gets?|takes?|(?:must|should) (?:always )?(?:have|get|{_PASS})) {_FLAG}{_REST}",
        _LACKING,
    ),
    (rf"always (?:pass|add|include|\w+ (?:it|the \w+) with) {_FLAG}", "run it without {flag}"),
    (rf"(?:all |every )?commits? (?:needs? a|{_MUST} be) sign(?:ed)?[- ]off{_SIGNED}", "commit without -s"),
    (rf"always sign off(?: \w+)? commits{_SIGNED}", "commit without -s"),
    (rf"always (?:give|run|use|pass) (?P<x>[^`]+?|`\S+`) {_FLAG}", _LACKING),
    (r"always (?P<x>commit|push) with (?P<flag>`?-\S+)", "{x} without {flag}"),
)
# Words that choose the thing after them, as in "we use X" and "format with X".
_CHOICE = (
    r"(?:always |only |must |should )?(?:(?:run|build)(?: the| all)?(?: \w+)? (?:with|through|via)"
    r"|(?:new code )?uses?|run|call|(?:we're|are) (?:on|using)|it's|stick (?:to|with)"
    r"|switch(?:ed)? to|go through|do|(?:the|our) \w+ (?:manager|runner) is|(?:can|may|feel free to) run"
    r"|this is an?(?= \S+ (?:project|repo|shop)$)"
    r"|(?:format|lint|test|install|search|log|manage|mock|add|wrap|type-?check)(?: \w+)? (?:with|using)"
    r"|(?:\w+ ){1,2}(?:is|are|must be|goes|go|comes?|runs?) (?:\w+ )?(?:via|through|with))"
)
_CONTRAST = re.compile(r"(?:^| )(?:instead of|rather than|in place of|(?:and |but )?not) ", re.I)
# The space before words that say where or when a choice holds.
_QUALIFIER = re.compile(
    r" (?=(?:in|on|for|when|whenever|if|to|under|inside|outside|during|while|until|unless|except|at|from|with"
    r"|where|wherever|before|after|only|today|now|this|sometimes|mostly|usually|against)(?: |$))",
    re.I,
)
_SUCCESSION = (
    rf"(?:have )?(?:(?:switched|moved|migrated) from|replaced|dropped) (?P<old>.+?)"
    rf" (?:to|with|for|in favou?r of) (?P<new>\S+){_WHEN}",
    rf"(?P<old>.+?) (?:was|has been) replaced (?:by|with) (?P<new>\S+){_WHEN}",
)
# These make a choice a mere preference.
_SOFT = re.compile(r"\b(?:prefer\w*|try|maybe|consider|ideally|like|rather|could|might|usually|often)\b")


class Ban(Record):
    #: What must not be done, such as "edit dist/ by hand".
    act: str
    #: What is to be used in its place.
    replacement: str = ""
    #: Where or when the replacement is to be used, which limits the ban too.
    scope: str = ""
    #: True if the clause before this one is part of the ban.
    spans_previous: bool = False
    #: It is a contrast with no verb, as in "pnpm, not npm".
    is_terse: bool = False
    #: The guards, if the clause was read whole and there is no act left to read.
    guards: tuple[Guard, ...] = ()


def ban_in(clause: str, previous: str) -> Ban | None:
    """Return what the clause forbids, if anything. `previous` is the clause before it in its sentence."""
    never = match_start(r"never(?= \S+(?: or \S+)*$)(?! (?:push|commit|force|amend|rebase|again))", clause)
    if never and match_start(_CHOICE, previous):  # "use X, never Y"
        return _ban_by_contrast(previous, never.rest)
    if ban := _ban_on_copy(clause, previous) or _ban_on_bypass(clause, previous):
        return ban
    if (needed := match_start(_IF_NEEDED, previous)) and re.fullmatch(rf"{_ASK}(?: first)?", clause, re.I):
        return Ban(act=f"{needed.rest} without asking", spans_previous=True)
    instead = match_start("instead of|rather than", previous)
    if instead and match_start("(?:always )?(?:use|run)", clause):  # "instead of Y, use X"
        return _ban_by_contrast(clause, instead.rest, spans_previous=True)
    if ban := _ban_on_former_tool(clause) or _ban_on_missing_flag(clause, previous) or _reworded(clause):
        return ban
    if contrast := _CONTRAST.search(clause):  # "use X, not Y"
        chosen, refused = clause[: contrast.start()], clause[contrast.end() :]
        return _ban_by_contrast(chosen or previous, refused, spans_previous=not chosen)
    return _ban_on_other_ways(clause)


def scope_of_choice(clause: str) -> str:
    """Return where a choice holds: "in CI" for "use pnpm in CI"."""
    choice = match_start(_CHOICE, clause)
    return qualifier_of(choice.rest) if choice else ""


def qualifier_of(text: str) -> str:
    """Return the text from the first word that says where or when, or an empty string."""
    return "".join(_QUALIFIER.split(text, maxsplit=1)[1:])


def _reworded(clause: str) -> Ban | None:
    """Return the ban for the first of the `_REWORDINGS` that fits the whole clause."""
    for pattern, wording in _REWORDINGS:
        if found := re.fullmatch(pattern, clause, re.I):
            parts = {"z": "", **found.groupdict("")}
            parts["x"] = parts.get("x") or "it"
            return Ban(act=wording.format(**parts))
    return None


def _ban_on_copy(clause: str, previous: str) -> Ban | None:
    """Read "edit the template, not dist/index.html"."""
    negation = match_start("not|never", clause)
    if not (negation and match_start(r"edit|change|make changes in", previous)):
        return None
    refused = strip_start("in", negation.rest)
    names_source = re.search(r"[/.`]|(?:template|source|spec)s?$", previous)
    if names_source and path_in(strip_start(DETERMINERS, refused)):
        return Ban(act=f"edit {refused}", scope=qualifier_of(strip_start("make changes in", previous)))
    return None


def _ban_on_bypass(clause: str, previous: str) -> Ban | None:
    """Read "X goes through the wrapper, not straight to Y". Y is what the wrapper wraps, whatever X is."""
    refused = match_start(r"(?:not|never) (?:straight|directly) (?:to|from|through|via|with)", clause)
    wrapped = re.fullmatch(r"(.+) (?:through|via) (.+)", previous)
    if not (refused and wrapped) or _SOFT.search(previous.lower()) or len(wrapped[1].split()) > 4:
        return None
    scope = f"{qualifier_of(wrapped[1])} {qualifier_of(wrapped[2])}".strip()
    return Ban(act=f"use {refused.rest}", replacement=wrapped[2], scope=scope, spans_previous=True)


def _ban_on_former_tool(clause: str) -> Ban | None:
    """Read "we moved from X to Y". Only tools count: that a function was renamed is mere history."""
    found = next(filter(None, (re.fullmatch(pattern, clause, re.I) for pattern in _SUCCESSION)), None)
    if found and all(is_program(name) or unquoted(name).lower() in LIBRARIES for name in found.groups()):
        return Ban(act=f"use {found['old']}", replacement=found["new"])
    return None


def _ban_on_missing_flag(clause: str, previous: str) -> Ban | None:
    """Read "when you run X, pass --flag"."""
    occasion = match_start(r"when(?:ever)?(?: you)? (?:run|use|call)(?:n?ing)?", previous)
    if occasion and (needed := re.fullmatch(rf"(?:always )?{_PASS} {_FLAG}(?: `\S+`)?", clause, re.I)):
        return Ban(act=f"run {occasion.rest} without {needed['flag']}", spans_previous=True)
    return None


def _ban_by_contrast(chosen: str, refused: str, *, spans_previous: bool = False) -> Ban | None:
    """Forbid `refused` if `chosen` is a firm choice, and not a statement of fact or a preference."""
    if re.search(r" (?:is|are|was|were|does|do|did|will)$", chosen):
        return None
    choice = match_start(_CHOICE, chosen)
    # Code has one use, unlike a program, so with code any verb makes a choice: "sort with X, not Y".
    if not choice and code_guard(refused.partition(" ")[0].strip("`")):
        choice = match_start(r"(?!try|prefer)\w+[^s ] (?:with|\w+ through|\w+ via)", chosen)
    is_a_name = re.fullmatch(r"\S+(?: or \S+)*", chosen) or command_at(chosen, is_run=False)
    if not choice and (not is_a_name or _SOFT.search(chosen.lower())):
        return None
    thing = choice.rest if choice else chosen
    verb = "run" if match_start("(?:always )?run", chosen) else "use"
    return Ban(
        act=f"{verb} {strip_start('with|by|via|using|running|calling', refused)}",
        replacement=_QUALIFIER.split(thing, maxsplit=1)[0],
        scope=qualifier_of(thing),
        spans_previous=spans_previous,
        is_terse=not choice,
    )


def _ban_on_other_ways(clause: str) -> Ban | None:
    """Read a clause that names the only launcher, wrapper or package manager, and so forbids the others."""
    launched = (
        rf"(?:always {_RUN}|(?:always )?run (?:the )?\S+ (?:as|via|through)) "
        r"(?P<way>`?(?:\w+.(?:run|exec)|python3?.-m|sail|fvm|(?:\./)?bin).(?P<program>[\w.-]+)`?)(?P<z> .+)?"
    )
    through = (
        r"(?:always )?(?:run |prefix )?(?:all |every )?(?P<programs>\S+(?: (?:or|and) \S+)*)(?: commands?)?"
        r"(?: all| always| must)?(?: go| goes| be run)? (?:via|through|with)"
        r" (?P<way>`?(?:\w+.(?:run|exec)|sail|fvm|srun)`?)(?P<z> .+)?"
    )
    if found := re.fullmatch(launched, clause, re.I):
        return Ban(act=f"run `{found['program']}`{found['z'] or ''}", replacement=found["way"])
    if found := re.fullmatch(through, clause, re.I):
        return Ban(act=f"run {found['programs']}{found['z'] or ''}", replacement=found["way"].lower())
    if found := re.fullmatch(r"always (?:use )?`?(\./(gradle|mvn)w)`?( .+)?", clause, re.I):
        return Ban(act=f"run {found[2]}{found[3] or ''}", replacement=found[1])
    only = (
        r"(?:(?:only|always) use |(?:use |(?:this \w+|it) is )?(?=\S+[ -](?:only|exclusively)))"
        r"`?(\w+)`?(?:[ -]only| exclusively)?( .+)?"
    )
    if found := re.fullmatch(only, clause, re.I):
        name = found[1].lower()
        if others := rivals_of(name, "packages"):
            act = f"use {' or '.join(others)} to install packages{found[2] or ''}"
            return Ban(act=act, replacement=name)
    return None
