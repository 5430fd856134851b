"""Finds bans that outlast the task though they name a particular thing, as "don't read the .env file" does.

"The" and a bare "don't" usually mean the work in hand, so these score low. What shows that one lasts is a
"never", an object that is the same in every task, or a condition that comes round again.
"""

import re

from recall_core.features.capture.classifier.lexicon import grammar, scope, topics
from recall_core.features.capture.classifier.lexicon.notation import either, phrases, plain
from recall_core.features.capture.classifier.mood import asks_for_a_job, bare, clauses
from recall_core.features.capture.classifier.statements import Statement
from recall_core.features.capture.classifier.surroundings import SETS_TASK, SETS_TIME_LIMIT, Setting

#: A longer prompt is a brief, whose bans are for its own task.
_MAX_PROMPT_LENGTH = 240

_LOOK = either("read | open | cat | print | look (?:at|in|into|inside) | access | view | grep | search")
_CHANGE = either(r"""
    touch | (?:hand[- ]?)?edit | modify | change | alter | rewrite | overwrite | write | delete | remove
    | rename | move | (?:re)?format | regenerate | update | refactor | mess with | commit | stage | check in
""")
_WORK = either(f"""
    {_LOOK} | {_CHANGE} | push | force[- ]push | merge | rebase | amend | squash | revert | reset | deploy
    | publish | release | bump | tag | install | upgrade | import | run | use | add | put | create | drop
    | disable | skip | bypass | mock | weaken | silence | kill | restart | connect to | copy | share
""")
_NEVER = either("never(?: ever)? | do not ever")
# `bare` leaves only the "not" of "you must not".
_DO_NOT = either(f"{_NEVER} | do not | not(?: to)?")

#: Is there in every task, and is seldom the thing being worked on. A source file often is.
_FIXTURE = either(r"""
    \.[a-z][\w./*-]* | ~/\S+ | [\w./-]+/(?![\w.]) | \S+ (?:folder|directory|dir) | lock ?files?
    | \S+[.-]lock\S* | \S+\.(?:env|pem|key|tfstate|tfvars) | \S*(?:secrets?|credentials)\S*
    | (?:auto-?)?generated \w+ | vendored \w+ | (?:private|ssh|api) keys?
    | prod(?:uction)? (?:database|db|data|servers?|config\w*|cluster)
    | (?:docker|make|jenkins)file | license | changelog(?:\.md)? | (?:main|master) branch | git history
""")
_WITHIN = either(r"(?:anything|(?:any |the )?\w+s)(?: that \w+)? (?:in|under|inside)")
_OBJECT = rf"(?:(?:to|in|into|from) )?(?:{_WITHIN} )?(?:(?:the|my|our|any) )?"
#: Says which ones by a state that more of them will come to be in.
_SETTLED = either(r"""
    \w+s (?:that|which) (?:(?:\w+ ){0,3}already \w+ | (?:has|have) been \w+ | you did not \w+
    | (?:i|someone else|somebody else|others) (?:wrote|made|own|created))
""")
#: With no "the", it means every one that fits, and with these words it is no demand on the product.
_KIND_OF_CODE = either("""
    (?:touch|edit|modify|mock|rebase|amend) (?:files|modules|code|tests|migrations|branches|commits)
    | (?:skip|disable|delete|weaken) tests
""")
_MY_WORD = either(r"""
    (?:unless|until) i (?:explicitly |specifically )?(?:ask|say|tell|approve|request)
    | unless (?:explicitly |you (?:have )?)?(?:asked|told) | unless you ask
    | (?:without|before) (?:asking|(?:showing|telling|(?:checking|confirming) with) me)
    | without my (?:\w+ )?(?:permission|approval|ok|consent)
""")
_CHECK = either(
    rf"tests? | suite | ci | build | lint\w* | type[- ]?check\w* | checks | quoted | {topics.TOOL_NAME}"
)
_PASSES = either("pass(?:es|ed)? | succeeds? | (?:is|are) (?:green|clean|passing)")
_CHECK_PASSES = rf"(?:until|unless|before) (?:\S+ ){{0,3}}{_CHECK} (?:\w+ )?{_PASSES}"
_HAND_OVER = either("commit | push | merge | deploy | publish | release | tag | ship | open an? \\w+")
_NO_HAND_OVER = rf"(?:{_DO_NOT} {_HAND_OVER}|no {_HAND_OVER}e?s)"

_REASONS = {
    "bans a kind of work with 'never'": phrases(rf"{_NEVER} (?:\w+ or )?{_WORK}(?= (?!one )\S)"),
    "puts a lasting part of the project out of bounds": phrases(rf"""
        {_DO_NOT} (?:\w+ or )?(?:{_LOOK}|{_CHANGE})(?: or \w+)? {_OBJECT}(?:{_FIXTURE})
        | {_DO_NOT} {_WORK} (?:the )?(?:\w+ )?{_SETTLED} | {_DO_NOT} {_KIND_OF_CODE} (?:that|which)
        | {_DO_NOT} (?:(?:hand[- ]?|manually )edit|edit (?:\S+ ){{1,4}}(?:by hand|manually))
        | (?:leave(?=.* alone)|(?:stay|keep) (?:out of|away from)) {_OBJECT}{_FIXTURE}
        | (?:keep your )?hands off {_OBJECT}{_FIXTURE}
        | {_OBJECT}{_FIXTURE} (?:is|are) off[- ]limits
    """),
    "bans a step until a condition that comes round again": phrases(rf"""
        {_DO_NOT} {_WORK} (?:\S+ ){{0,5}}{_MY_WORD} | {_NO_HAND_OVER} (?:(?:to )?\w+ )?{_CHECK_PASSES}
    """),
}
_FOR_THE_MOMENT = phrases("""
    yet | now | here | just(?! \\w+ing) | only | (?:this|that) time | you (?:just|added|made|wrote|changed)
    | i will | i am (?:still )?\\w+ing | first(?=,) | anything else | for (?:this|that|it)
""")
_DOUBTS = (
    scope.TEMPORARY,
    scope.SUGGESTION,
    scope.UNCERTAIN,
    scope.ONE_PLACE,
    _FOR_THE_MOMENT,
    topics.FEATURE,
)
_PRONOUN = phrases(r"it | them | there | (?:that|those|this|these)(?: (?:one|file|folder|directory)s?)?")
_PLACE = phrases(_FIXTURE)
#: Says why a thing is not the agent's to change.
_OWNED = phrases(r"""
    (?:is|are) (?:mine|ours|frozen|read[- ]only|(?:auto-?)?generated|vendored) | by hand | myself
    | belongs? to | owned by | i (?:maintain|own|write)
""")
#: "Them" stands for every thing of the kind, unless a word such as "the" picks some out.
_BAN_AND_REMEDY = re.compile(
    rf"(?P<ban>{_DO_NOT}(?: (?!(?:the|these|those|them|my|your|our|both|\d+)\b)[^\s,;]+)+)"
    r"(?:[,;]| [-–—]) (?:just )?\w+ them(?: instead| properly)?"
)


def without_remedy(statement: Statement) -> Statement | None:
    """Return the ban of "don't skip flaky tests, fix them", whose second half is no job in hand."""
    found = _BAN_AND_REMEDY.fullmatch(bare(statement.words))
    return statement._replace(words=found["ban"]) if found else None


def lasting_ban_in(statement: Statement, setting: Setting) -> str | None:
    """Return the reason if the statement is a lasting ban, in a prompt that is about nothing else."""
    if setting.length > _MAX_PROMPT_LENGTH or not {SETS_TASK, SETS_TIME_LIMIT}.isdisjoint(setting.signs):
        return None
    leaned_on = plain(statement.leaned_on)
    # In these forms "until" gives the order of two steps, and no end to the rule.
    context = f"{leaned_on} {statement.lead_in} {bare(statement.words)}".replace(" until ", " before ")
    if any(doubt.search(context) for doubt in _DOUBTS):
        return None
    parts = clauses(statement.words)
    if any(map(asks_for_a_job, parts)) or not parts or grammar.LIMITER.match(parts[0]):
        return None
    if parts[-1] == "ever":
        parts = [part.replace("do not ", "never ", 1) for part in parts]
    for at, clause in enumerate(parts):
        resolved = _with_referent(clause, " ".join([leaned_on, *parts[:at]]))
        if reason := next((reason for reason, form in _REASONS.items() if form.match(resolved)), None):
            return reason
    return None


def _with_referent(clause: str, earlier: str) -> str:
    """Replace the pronoun with a folder's name, if the earlier words name a lasting place or its owner."""
    if not (_PLACE.search(earlier) or _OWNED.search(earlier)):
        return clause
    return _PRONOUN.sub("that/", clause.replace("anything there", "anything in there"), count=1)
