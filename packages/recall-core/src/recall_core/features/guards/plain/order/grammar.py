"""The forms in which one sentence asks for a check. Every word of it has to be accounted for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from recall_core.features.guards.plain.clauses import AIM
from recall_core.features.guards.plain.order.checks import (
    PASSES,
    checks_at,
    companions_at,
    failure_at,
    updated_at,
)
from recall_core.features.guards.plain.order.events import change_at, end_at, events_at
from recall_core.features.guards.plain.order.findings import Findings, Reader

DOCUMENTS = ("*.md|*.mdx|*.rst|*.adoc|docs",)

_BEFORE = r"(?:right |just )?(?:before|prior to|ahead of)"
_WHEN = r"when(?:ever)?|if|once|(?:each|every|any) ?time"
_AFTER = rf"{_WHEN}|(?:right )?after|following|on|for|with"
_NEVER = (
    r"(?:(?:you|we) )?(?:never|don't|no|stop|avoid|(?:must|should|may) n(?:ot|ever)|mustn't|can't|cannot)"
)
_WITHOUT = r"without|unless|until|till|before"
_WHILE = r"while|when|if|with|on|as long as"
_ONCE = r"after|once|when|if|with|on"
_NEEDS = r"requires?|needs?|(?:must|should) (?:have|be followed by)"
_COMES_WITH = (
    rf"{_NEEDS}|(?:(?:must|should|needs? to|has to|have to|always) )*"
    r"(?:(?:comes?|ships?) with|includes?|be (?:accompanied|covered) by)"
)
_SHOWS_IN = r"(?:must|should) (?:also )?be (?:reflected|documented|recorded) in"
_NOT_DONE = (
    r"(?:(?:an?|the|your) )?(?:task|work|change|job|you)s?(?:'re not| (?:is|are)(?: not|n't))"
    r" (?:considered )?(?:done|complete|finished)|nothing is (?:done|finished)"
)

# These stand for a list that follows the event.
_LISTED = r"(?:all (?:of )?)?(?:these|this|the following)(?: (?:commands?|checks?|steps))?"
_THESE = rf"(?:you )?(?:must |should )?(?:always )?(?:run|do|complete|get) {_LISTED}(?: done)?"
_THESE_PASS = rf"(?:(?:make sure|ensure) )?{_LISTED} (?:must )?pass"
_OWN_CODE = r"(?:all |any |your |the |new )*(?:code|changes|type (?:hints|annotations))"

# Words that may stand between the parts of a form, and change nothing.
_FILLER = (
    r"[,:]|always|ever|first|please|pls|thanks|thx|locally|yourself|again|too|also|as well"
    rf"|every (?:single )?time|each time|afterwards?|(?:{AIM})(?= ,)"
    r"|no exceptions|without exception|at least once|from now on|going forward|accordingly|to match"
    r"|in (?:this|the) (?:repo|repository|project)|(?:from|in|at) the (?:repo |repository |project )?root"
    r"|in the same (?:commit|pr|change)|here|and(?= before)|before (?:they are|it is|being) (?:opened|made)"
)
_THEY = r"(?:it|they|both|all|everything|these|that|which)(?: (?:of them|tests|checks|commands))?"
_HAS_TO_PASS = (
    r"(?:\( )?(?:and |then )?(?:"
    rf"(?:(?:make sure|ensure|verify|confirm|check|until|only (?:\w+ )?(?:if|when))(?: that)? )?{_THEY}"
    rf"(?: {PASSES}|'(?:s|re) (?:green|clean))|must pass|(?:get|keep|make) (?:it|them) {PASSES}"
    r")(?: \))?"
)
# A run that fails is refused in any case.
_FIXING = (
    r"(?:and |then )?(?:fix|resolve|address)(?: (?:any|all|the|every|reported|remaining|lint|type))*"
    r" (?:(?:error|failure|issue|warning|problem)s?(?: (?:and|or) \w+s)?"
    r"(?: it (?:reports|finds)| found| if any)?"
    r"|(?:what(?:ever)?|anything|everything)(?: that)? (?:it (?:reports|finds|flags)|fails|breaks))"
)
_DOCS = r"(?:docs?|documentation|markdown)"
_BUT_FOR_DOCS = (
    rf"(?:\( )?(?:unless|except(?: for| when| if)?) (?:(?:it's|it is|the change is|you|an?) )*"
    rf"(?:only (?:(?:changed|touched) )?{_DOCS}(?: changed)?|{_DOCS}[- ]only(?: changes?| commits?)?)(?: \))?"
)
# A determiner shows that the word before it is a verb, which it is not in "push to release branches".
_PURPOSE = (
    r"to (?:verify|execute|run|check|catch|ensure|make sure|confirm|keep|avoid|prevent|validate|regenerate"
    r"|update|sync|format|fix|refresh|\w+(?= (?:an?|the|its|their|your|any) ))"
    rf"(?: (?!(?:{_BEFORE}|{_WHEN}|after|unless|except|only|for|on|in(?! `))\b)[^\s,:;(]+)*"
)


def _passing(found: Findings) -> Iterator[Findings]:
    yield from checks_at(found._replace(must_pass=True))


def _failing(found: Findings) -> Iterator[Findings]:
    yield from checks_at(found._replace(is_about_failure=True))


def _at_end(found: Findings) -> Iterator[Findings]:
    yield found._replace(is_at_end=True)


def _nothing_waits(found: Findings) -> Iterator[Findings]:
    """Make a check due by the end of the turn, if the rule names a change and no call that has to wait."""
    if found.changed is not None:
        yield found._replace(is_at_end=True)


def _has_to_pass(found: Findings) -> Iterator[Findings]:
    """Read "all tests must pass", and not "the tests pass", which may only report it."""
    is_order = re.search(r"(?i)\b(?:must|ha(?:s|ve) to) (?:always )?(?:pass|be green)", found.rest)
    yield from (each for each in checks_at(found) if is_order and each.must_pass)


def _after_any_change(found: Findings) -> Iterator[Findings]:
    """Make a check with no occasion due at the end of any turn that changed more than documents."""
    yield found._replace(is_at_end=True, exempt=DOCUMENTS)


def _said_first(found: Findings) -> Iterator[Findings]:
    """Read a check with "first" beside it. Without that, "when you push, run X" gives no order."""
    if re.search(r"\bfirst\b", found.rest, re.I):
        yield from checks_at(found)


# Each is a sequence of patterns and readers.
_FORMS: Sequence[Sequence[str | Reader]] = (
    (checks_at, _BEFORE, events_at),
    (_BEFORE, events_at, checks_at),
    (_THESE, _BEFORE, events_at, ":", checks_at),
    (_THESE_PASS, _BEFORE, events_at, ":", _passing),
    (_said_first, "(?:and )?(?:only )?then", events_at),
    (_WHEN, events_at, _said_first),
    (_NEVER, events_at, _WITHOUT, checks_at),
    ("unless|until", checks_at, _NEVER, events_at),
    (_NEVER, events_at, _WHILE, failure_at),
    (_NEVER, events_at, "(?:that|which) (?:doesn't pass|does not pass|don't pass|fails?|breaks?)", _failing),
    (_NEVER, events_at, r"un\w+ed (?:code|changes|work) [,:;]", _said_first),
    (checks_at, "otherwise|or else", _NEVER, events_at),
    (_WHILE, failure_at, _NEVER, events_at),
    ("(?:you (?:may |can )?)?only", events_at, _ONCE, checks_at),
    (events_at, "(?:(?:is|are) )?only(?: allowed)?", _ONCE, checks_at),
    (_NOT_DONE, "until|unless", checks_at, _at_end),
    (checks_at, "when|once|after", end_at),
    ("when|once|after", end_at, checks_at),
    (checks_at, "at the end of (?:each|every|a|the|your) (?:task|turn)", _at_end),
    (change_at, _COMES_WITH, companions_at, _nothing_waits),
    (change_at, _NEEDS, checks_at, _nothing_waits),
    (change_at, _SHOWS_IN, updated_at, _nothing_waits),
    (change_at, "(?:must|should|has to|have to) pass", _passing, _nothing_waits),
    (events_at, _COMES_WITH, companions_at),
    (events_at, _NEEDS, checks_at),
    (events_at, "(?:must|should|has to|have to) pass", _passing),
    (checks_at, _nothing_waits),
    (_OWN_CODE, "(?:must|has to|have to|needs? to) (?:pass|get through)", _passing, _after_any_change),
    (_has_to_pass, _after_any_change),
)


def readings_of(sentence: str) -> Iterator[Findings]:
    """Yield each way in which the start of the sentence fits a form."""
    for start in _with_remarks(Findings(sentence)):
        for form in _FORMS:
            yield from _read(form, start)


def says_it_has_to_pass(sentence: str) -> bool:
    """True for a sentence such as "It has to be green"."""
    found = Findings(sentence).after(_HAS_TO_PASS)
    return bool(found and not found.rest)


def _read(form: Sequence[str | Reader], found: Findings) -> Iterator[Findings]:
    """Yield each way in which the next words fit the parts of a form, in order."""
    if not form:
        yield found
        return
    part, *later = form
    for read in filter(None, [found.after(part)] if isinstance(part, str) else part(found)):
        for further in _with_remarks(read):
            yield from _read(later, further)


def _with_remarks(found: Findings) -> Iterator[Findings]:
    """Yield the findings past each number of the remarks that come next, the most first."""
    if remarked := next(_remark_at(found), None):
        yield from _with_remarks(remarked)
    yield found


def _remark_at(found: Findings) -> Iterator[Findings]:
    """Read words that may stand anywhere between the parts of a form."""
    if filler := found.after(_FILLER):
        yield filler
    if found.checks and (passes := found.after(_HAS_TO_PASS)):
        yield passes._replace(must_pass=True)
    if found.checks and (remark := found.after(f"{_FIXING}|{_PURPOSE}")):
        yield remark
    if docs := found.after(_BUT_FOR_DOCS):
        yield docs._replace(exempt=DOCUMENTS)
    if found.changed is None and (condition := found.after(_AFTER)):
        yield from change_at(condition)
