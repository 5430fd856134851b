"""Finding what a clause forbids. Every form is reworded as what must not be done."""

from __future__ import annotations

import re

from recall_core.guards.plain.clauses import starting, without
from recall_core.guards.plain.commands import command_at
from recall_core.guards.plain.names import code_guard
from recall_core.records import Record

_NEVER = (
    r"(?:never|don't|(?:must|should|may|can) ?(?:not|never)|(?:must|should)n't|can't|no longer)(?: ever)?"
    r"|i (?:never|don't)(?: ever)? want(?: you to| to see)?|(?:are|you're) not (?:allowed )?to"
    r"|under no circumstances(?: should you)?|(?:nobody|no one)(?: should| may| must)?(?: be)?"
    r"|avoid|leave no|no more|no|(?:stop|quit)(?= \S+ing\b)|refrain from"
)
_CHECK_IN = r"(?:check|confirm)(?: in)? with me|talk to me"
_APPROVAL = r"(?:my |an? )?(?:explicit )?(?:ok|okay|approval|permission|sign-off|go-ahead|yes|confirmation)"
_MY_APPROVAL = rf"(?=my|.* from me){_APPROVAL}(?: from me)?"
_ASK = rf"(?:always |must )?(?:ask(?: me)?(?: for {_APPROVAL})?|get {_APPROVAL}|{_CHECK_IN})"
_IS = r"(?: is| are|'s|'re)(?: strictly| now| completely| both| all)?"
_MUST = r"(?:must|should|has to|have to|needs? to)(?: always)?"
_FLAG = r"(?:the |an? |an explicit )?(?P<flag>`?-\S+)(?: flag| option)?"
_PASS = r"(?:pass|add|give|use|include)"
_REST = r"(?P<z> .+)?"
_DONE = r"(?P<verb>\w+ed(?: or \w+ed)*)"
_LACKING = "run {x} without {flag}{z}"
_SIGNED = r"(?: with `?(?:-s|--signoff)`?)?"
_RUN = r"(?:run|use|call|invoke)"

# The first that fits a whole clause is taken.
_REWORDINGS = (
    (rf"{_ASK}(?: first)? before (?:you )?(?P<x>.+)", "{x} without asking"),
    (rf"(?P<x>.+) (?:needs?|requires?) {_MY_APPROVAL}(?: first)?", "{x} without asking"),
    (r"(?:not|never) (?:by hand|manually)", "edit it"),
    (rf"(?:{_NEVER}) (?!be )(?P<x>.+)", "{x}"),
    (r"nothing (?:that |may |should )?(?:pulls? in|uses?|imports?|depends? on) (?P<x>.+)", "use {x}"),
    (r"only (?:the )?(?:ci|i|(?:\w+ )?(?:workflow|pipeline|job)) (?:may |can )?runs? (?P<x>.+)", "run {x}"),
    (r"(?:use )?(?:named exports only|only (?:use )?named exports)(?P<z> .+)?", "default exports{z}"),
    (r"(?:(?:we've|have) )?(?:dropped|ditched|got rid of|moved (?:away from|off)) (?P<x>.+)", "use {x}"),
    (r"(?:leave|treat|keep) (?P<x>.+?) (?:alone|(?:as )?read-?only)(?P<z> .+)?", "touch {x}{z}"),
    (r"hands off(?: (?P<x>.+))?", "touch {x}"),
    (r"(?:stay|keep) (?:out of|away from) (?P<x>.+)", "read or shun {x}"),
    (r"(?:(?P<x>.+?) )?(?:must )?(?:stays?|remains?) (?:unmodified|untouched)", "touch {x}"),
    (r"keep (?P<x>.+) out of (?:git|version control|commits)", "commit {x}"),
    (r"keep (?P<x>.+) out of (?P<z>.+)", "{x} in {z}"),
    (r"nothing (?:gets|is) (?P<verb>\w+ed) (?P<x>.+)", "{verb} {x}"),
    (rf"nothing (?:in|under) (?P<x>\S+) (?:gets|is|\w+ be)(?: ever| to be)? {_DONE}{_REST}", "{verb} {x}{z}"),
    (rf"(?!run )(?P<x>.+?) (?:only(?: ever)?|always) with {_FLAG}(?P<z> .+)?", _LACKING),
    (rf"(?P<x>.+?){_IS} (?:read[- ]?only|immutable)(?P<z> .+)?", "touch {x}{z}"),
    (rf"(?P<x>.+?){_IS} off[- ]limits(?P<z> .+)?", "shun {x}{z}"),
    (
        rf"(?P<x>.+?)(?:{_IS} (?:banned|forbidden|prohibited|disallowed|off the table|deprecated|unacceptable"
        r"|(?:not|never) (?:allowed|permitted|ok|okay|acceptable|an option|the answer|welcome|wanted)"
        r"|a no(?:-go|-no)?|out$|pointless$)| (?:isn't|aren't) allowed| (?:don't|doesn't"
        r"|never) belongs?)(?P<z> .+)?",
        "{x}{z}",
    ),
    (
        r"(?:(?P<x>.+?) )?(?:(?:must|should|may)(?: not| never|n't) be|(?:is|are) (?:never|not to be))"
        r" (?P<verb>\S+(?: or \S+){0,3})(?P<z> .+)?",
        "{verb} {x}{z}",
    ),
    (r"(?P<x>.+) (?:may|can|must|should) only be (?:call|us)ed (?P<z>(?:in|from) .+)", "use {x} except {z}"),
    (rf"(?:always|only(?: ever)?|must(?: always)?) {_RUN} (?P<x>.+?) with {_FLAG}{_REST}", _LACKING),
    (rf"(?:always|must) {_PASS} {_FLAG} (?:to|with|on|for|when(?: running| you)?) (?P<x>.+)", _LACKING),
    (rf"(?P<x>.+?) {_MUST} (?:be )?(?:run|called|used) with {_FLAG}(?P<z> .+)?", _LACKING),
    (
        rf"(?=every|all|.* always| *.* must)(?:every |all )?(?P<x>.+?) (?:always )?"
        rf"(?:needs?|requires?|gets?|takes?|must (?:always )?(?:have|pass|include|use)) {_FLAG}(?P<z> .+)?",
        _LACKING,
    ),
    (rf"always (?:pass|add|include|\w+ (?:it|the \w+) with) {_FLAG}", "run it without {flag}"),
    (rf"(?:all |every )?commits? (?:needs? a|{_MUST} be) sign(?:ed)?[- ]off{_SIGNED}", "commit without -s"),
    (rf"always sign off(?: \w+)? commits{_SIGNED}", "commit without -s"),
    (rf"always (?:give|run|use|pass) (?P<x>[^`]+?) {_FLAG}", _LACKING),
    (r"always (?P<x>commit|push) with (?P<flag>`?-\S+)", "{x} without {flag}"),
)
_CHOICE = (
    r"(?:always |only |must |should )?(?:(?:run|build)(?: \w+)? (?:with|through|via)"
    r"|(?:new code )?uses?|run|call|(?:we're|are) (?:on|using)|it's|stick (?:to|with)"
    r"|switch(?:ed)? to|(?:format|lint|test|install|search|log|manage)(?: \w+)? (?:with|using)"
    r"|(?:\w+ ){1,2}(?:is|are|must be|goes|go|comes?|runs?) (?:\w+ )?(?:via|through|with))"
)
_CONTRAST = re.compile(r"(?:^| )(?:instead of|rather than|in place of|(?:and |but )?not) ", re.I)
_QUALIFIER = re.compile(
    r" (?=(?:in|on|for|when|whenever|if|to|under|inside|outside|during|while|until|unless|except|at|from|with"
    r"|where|wherever|before|after|only|today|now|this|sometimes|mostly|usually|against)(?: |$))",
    re.I,
)
_SOFT = re.compile(r"\b(?:prefer\w*|try|maybe|consider|ideally|like|rather|could|might|usually|often)\b")


class Ban(Record):
    #: What must not be done, such as "edit dist/ by hand".
    deed: str
    #: What is to be used in its place, and where that was said to hold.
    replacement: str = ""
    scope: str = ""
    #: The clause before it is part of it.
    spans_previous: bool = False


def ban_in(clause: str, previous: str) -> Ban | None:
    """`previous` is the clause before it in the same sentence."""
    rest = starting(r"never(?= \S+(?: or \S+)*$)(?! (?:push|commit|force|amend|rebase))", clause)
    if rest and starting(_CHOICE, previous):
        return _contrast(previous, rest[1])
    occasion = starting(r"when(?:ever)?(?: you)? (?:run|use|call)(?:n?ing)?", previous)
    if occasion and (needed := re.fullmatch(rf"(?:always )?{_PASS} {_FLAG}(?: `\S+`)?", clause, re.I)):
        return Ban(deed=f"run {occasion[1]} without {needed['flag']}", spans_previous=True)
    for pattern, wording in _REWORDINGS:
        if found := re.fullmatch(pattern, clause, re.I):
            parts = {name: text or ("it" if name == "x" else "") for name, text in found.groupdict().items()}
            return Ban(deed=wording.format(**{"z": ""} | parts))
    if contrast := _CONTRAST.search(clause):
        ban = _contrast(clause[: contrast.start()] or previous, clause[contrast.end() :])
        return ban and ban.replace(spans_previous=not contrast.start())
    return _only_way(clause)


def scope_of_choice(clause: str) -> str:
    """Where "use pnpm in CI" was said to hold."""
    choice = starting(_CHOICE, clause)
    return qualifier_of(choice[1]) if choice else ""


def qualifier_of(text: str) -> str:
    return "".join(_QUALIFIER.split(text, maxsplit=1)[1:])


def _contrast(chosen: str, refused: str) -> Ban | None:
    choice = starting(_CHOICE, chosen)
    if not choice and code_guard(refused.partition(" ")[0].strip("`")):  # code has one use, unlike a program
        choice = starting(r"(?!try|prefer)\w+[^s ] (?:with|\w+ through|\w+ via)", chosen)
    is_a_name = re.fullmatch(r"\S+(?: or \S+)*", chosen) or command_at(chosen, is_run=False)
    if not choice and (not is_a_name or _SOFT.search(chosen.lower())):
        return None
    replacement = _QUALIFIER.split(choice[1] if choice else chosen, maxsplit=1)[0]
    verb = "run" if starting("(?:always )?run", chosen) else "use"
    deed = f"{verb} {without('with|using|running', refused)}"
    return Ban(deed=deed, replacement=replacement, scope=qualifier_of(choice[1] if choice else chosen))


def _only_way(clause: str) -> Ban | None:
    """A rule that names one way of running a program forbids the plain way."""
    launched = (
        rf"(?:always {_RUN}|(?:always )?run (?:the )?\S+ (?:as|via|through)) "
        r"(?P<way>`?(?:\w+.(?:run|exec)|python3?.-m|sail|fvm|(?:\./)?bin).(?P<program>[\w.-]+)`?)(?P<z> .+)?"
    )
    through = (
        r"(?:always )?(?:run |prefix )?(?P<programs>\S+(?: (?:or|and) \S+)*)(?: commands)?"
        r"(?: all| always| must)?(?: go| goes| be run)? (?:via|through|with)"
        r" (?P<way>`?(?:\w+.(?:run|exec)|sail|fvm|srun)`?)(?P<z> .+)?"
    )
    if found := re.fullmatch(launched, clause, re.I):
        return Ban(deed=f"run `{found['program']}`{found['z'] or ''}", replacement=found["way"])
    if found := re.fullmatch(through, clause, re.I):
        return Ban(deed=f"run {found['programs']}{found['z'] or ''}", replacement=found["way"].lower())
    if found := re.fullmatch(r"always (?:use )?`?(\./(gradle|mvn)w)`?( .+)?", clause, re.I):
        return Ban(deed=f"run {found[2]}{found[3] or ''}", replacement=found[1])
    return None
