"""Finds orders that tie a check to a step which comes round again, such as "never push without the tests".

They read like jobs, so their score is low, yet their form says that they hold each time. "Make sure the tests
pass before you merge" does not: people say that of the work in hand.
"""

from recall_core.features.capture.classifier.lexicon import scope, topics
from recall_core.features.capture.classifier.lexicon.notation import either, phrases
from recall_core.features.capture.classifier.mood import bare
from recall_core.features.capture.classifier.statements import Statement
from recall_core.features.capture.classifier.surroundings import SETS_TASK, Setting

#: A longer prompt is a brief, whose checks are for its own task.
_MAX_PROMPT_LENGTH = 300

_CHECK = phrases(r"""
    quoted | tests? | test suite | specs | lint\w* | type[- ]?check\w* | formatter | build | plan | changelog
    | \S+\.md | run \w+
""")
_STEP = either(r"commit | push | merge | deploy | publish | pr | pull request | change | edit | task")
_EACH_STEP = rf"(?:every|each|any) (?:(?:\w+ )?{_STEP}|quoted)"
_DOING = either(r"""
    committing | pushing | merging | deploying | publishing | finishing | editing | changing | modifying
    | touching | (?:opening|creating|submitting|raising) (?:a|any|prs) | making (?:\w+ ){0,2}changes
    | (?:considering|marking|calling|declaring) (?:a|any)\w* | handing (?:\w+ )?back
""")
_DO = either(r"(?:re-?)?run | execute | read | update | add | format | lint | test | type[- ]?check | quoted")
_CHANGE = either("change | edit | modify | touch")
_BEFORE = either("before | prior to | ahead of")
_PASS = either("(?:must|has to|have to|needs? to) (?:pass|succeed|be (?:green|clean))")
_PASSING = either("pass(?:es|ed)? | succeeds? | (?:is|are) (?:green|clean|passing) | you (?:have )?run")
_FAILING = either("fails? | (?:is|are) (?:failing|red)")

# Other ways to name a step with no particular object. Each is read as a commit, so that one form serves all.
_SAY = either("say | tell | claim | report | call | declare | mark")
_WORK = either("it | you | anything | something | a task | work")
_CLAIM = phrases(
    rf"{_SAY}(?P<ing>ing)? (?:me )?(?:that )?(?:{_WORK} (?:is |are |as )?)?(?:done|finished|complete|ready)"
)
_HAND_OVER = either("commit | push | merge | deploy | publish | release | open an? (?:pr|pull request)")
_OWN_STEP = phrases(rf"(?<=before )you {_HAND_OVER}(?: anything)?(?=$|[,:.!]| {_DO})")

# Each says "each time" in its own way: by a quantifier, by "never", by a step with no subject, or by a
# condition. A command that is spelled out for a step is a routine too.
_ROUTINE = phrases(rf"""
    ^(?:{_DO}|(?:all |the )?(?:\w+ ){{1,2}}{_PASS}) .*(?:{_BEFORE}|after) (?:{_EACH_STEP}|{_DOING})
    | ^(?:{_BEFORE}|after) (?:{_EACH_STEP}|a {_STEP}|{_DOING})\b.*[ ,:]{_DO}
    | ^(?:every|each|any|all|code) (?:\w+ )?{_STEP}s? .*(?:must|needs?|requires?|comes? with|has to)
    | ^(?:always|i have (?:told|asked) you) .*{_DO} .*{_BEFORE}
    | ^never .+ (?:without|unless|until|while|if|when|with failing|before)
    | ^(?:do not|no) (?:{_STEP}s?|{_CHANGE}|open a|run quoted) .*(?:without|while|unless|with (?:failing|red))
    | ^(?:do not (?:merge|open) an?|no {_DOING}) .*(?:until|before)
    | ^do not (?:commit|push) (?:anything )?(?:until|before) (?:running|(?!we )(?:\S+ ){{0,4}}{_PASSING})
    | ^do not (?:commit|push) (?:if|when) .+ {_FAILING} | ^(?:if|when) .+ {_FAILING},? do not (?:commit|push)$
    | ^only {_STEP} .*(?:after|once|when|if) | ^{_STEP} only (?:after|once|when|if)
    | ^(?:if|when|whenever) (?:you {_CHANGE} |\S+ changes).*[ ,]{_DO}
    | ^{_DO} .+ after you {_CHANGE} (?:an?|any) | ^{_DO} .+ (?:if|when|whenever) (?:you {_CHANGE}|\S+ changes)
    | ^(?:run quoted|quoted {_PASS}) .*{_BEFORE} (?:you|a)
    | ^(?:{_BEFORE} you|(?:when|after) you (?:finish|complete) a) .*(?:[ ,]run|:) quoted
    | ^a task is not (?:done|complete|finished) | ^{_DOING} (?:requires|needs)
    | ^changes to \S+ (?:must|need|require)
""")
# "The fix" and "it" are the work in hand, and "I" is not the agent.
_PARTICULAR = phrases(rf"""
    (?:{_DOING}|{_STEP}) (?:it|this|that|these|them|the (?:pr|fix|branch|change)s?) | for (?:this|that|it)
    | again | now | (?:tell|show) me | the (?:\w+ )?fix | (?:before|after|unless|while|if|when|once) i
""")
_DOUBTS = (scope.TEMPORARY, scope.SUGGESTION, scope.UNCERTAIN, _PARTICULAR)


def routine_in(statement: Statement, setting: Setting) -> str | None:
    """Return the reason if the statement sets a routine, in a prompt that is about nothing else."""
    if setting.length > _MAX_PROMPT_LENGTH or SETS_TASK in setting.signs:
        return None
    words = _with_plain_steps(bare(statement.words))
    # In these forms "until" gives the order of two steps, and no end to the rule.
    context = _with_plain_steps(statement.in_context).replace(" until ", " before ")
    if not _ROUTINE.match(words) or any(doubt.search(context) for doubt in _DOUBTS):
        return None
    check = _CHECK.search(words) or topics.TOOL.search(words)
    return "ties a check to a step that comes round again" if check else None


def _with_plain_steps(words: str) -> str:
    """Reword "say it is done" as "commit", and "before you push" as "before committing"."""
    return _OWN_STEP.sub(
        "committing", _CLAIM.sub(lambda claim: "committing" if claim["ing"] else "commit", words)
    )
