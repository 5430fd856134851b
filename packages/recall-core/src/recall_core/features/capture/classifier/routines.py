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

# Each says "each time" in its own way: by a quantifier, by "never", by a step with no subject, or by a
# condition. A command that is spelled out for a step is a routine too.
_ROUTINE = phrases(rf"""
    ^(?:{_DO}|(?:all |the )?\w+ {_PASS}) .*(?:{_BEFORE}|after) (?:{_EACH_STEP}|{_DOING})
    | ^(?:{_BEFORE}|after) (?:{_EACH_STEP}|a {_STEP}|{_DOING})\b.*[ ,:]{_DO}
    | ^(?:every|each|any|all|code) (?:\w+ )?{_STEP}s? .*(?:must|needs?|requires?|comes? with|has to)
    | ^(?:always|i have (?:told|asked) you) .*{_DO} .*{_BEFORE}
    | ^never .+ (?:without|unless|until|while|if|when|with failing|before)
    | ^(?:do not|no) (?:{_STEP}s?|{_CHANGE}|open a|run quoted) .*(?:without|while|unless|with (?:failing|red))
    | ^(?:do not (?:merge|open) an?|no {_DOING}) .*(?:until|before)
    | ^only {_STEP} .*(?:after|once|when|if) | ^{_STEP} only (?:after|once|when|if)
    | ^(?:if|when|whenever) (?:you {_CHANGE} |\S+ changes).*[ ,]{_DO}
    | ^{_DO} .+ (?:if|when|whenever) (?:you {_CHANGE}|\S+ changes)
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
    words = bare(statement.words)
    # In these forms "until" gives the order of two steps, and no end to the rule.
    context = statement.in_context.replace(" until ", " before ")
    if not _ROUTINE.match(words) or any(doubt.search(context) for doubt in _DOUBTS):
        return None
    check = _CHECK.search(words) or topics.TOOL.search(words)
    return "ties a check to a step that comes round again" if check else None
