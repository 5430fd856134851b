"""The English clause patterns that `mood` tells apart. Each is matched from the start of a clause."""

import re

from recall_core.features.capture.classifier.lexicon.grammar import (
    MANNER_VERB,
    NOT_A_BASE_VERB,
    PARTICULAR,
    TASK_VERB,
)
from recall_core.features.capture.classifier.lexicon.notation import QUOTED, either, phrases
from recall_core.features.capture.classifier.lexicon.scope import PROJECT
from recall_core.features.capture.classifier.lexicon.topics import TOOL_NAME

_SUBJECT = r"(?:\S+ ){1,12}?"
_ADVERB = r"(?:(?:always|never|only|all|just|really|much|strongly|generally|usually|also|do not) ){0,2}"
_VERB = rf"(?!{NOT_A_BASE_VERB}(?![\w-]))[a-z][\w-]*"
_NAME = rf"(?!(?:{PARTICULAR}|an?|some|\w{{3,}}ing (?:it|the))\b)[a-z@][^\s,]*(?: [^\s,]+){{0,2}}?"
_WITHOUT_EXCEPTION = either("""
    always | never(?: ever)? | do not(?: you)? ever | under no circumstances?(?: should you)?
""")
_OBJECT = either(f"{PARTICULAR} | an? | my | some")
_INSTEAD = either("not | never | instead of | rather than | over | and not")
_PRACTICE_VERB = either("""
    use | support | track | deploy | ship | release | follow | write | keep | store | name | call | target
    | commit | merge | squash | rebase | branch | pin | prefer | allow | host | indent | log | push | version
    | fetch with | size | style | validate | install | lint | document | spell | measure | import | throw
    | inject | sign | publish | bundle | manage | run (?:on|everything) | do | mock | test | build | put
    | avoid | require | tag | format
""")

ABSOLUTE = phrases(rf"""
    {_WITHOUT_EXCEPTION} {_VERB} (?!is |are )\S+
    | never {_VERB}$ | (?:i|we) (?:always|never|do not ever) want | you (?:always|never) (?:need|have) to
    | you are (?:never|not) (?:allowed|permitted) to | {TASK_VERB} .{{1,80}} always(?=\W*$)
""")

POLICY = phrases(rf"""
    {_SUBJECT}(?:is|are) (?:strictly |completely )?(?:banned|off[- ]limits|a no[- ]go|prohibited|mandatory
    | non[- ]negotiable|forbidden(?= in| here)|against (?:our|the) \S+)
    | {_SUBJECT}(?:is|are) (?:our|the) (?:\S+ )?(?:standard|convention|policy|approved|house style|norm)
    | {_SUBJECT}is (?:not )?how we | (?:our|team|company|house) (?:\S+ )?(?:convention|policy|rule) is
    | {_SUBJECT}(?:is|are) read[- ]only (?:for|to|as far as) you
    | the (?:convention|policy|rule) (?:here is|is to|is that)
    | (?:legal|security|compliance|policy|our \S+) (?:does not allow|forbids|requires|bans|mandates)
""")

PRACTICE = phrases(rf"""
    we {_ADVERB}{_PRACTICE_VERB}(?= \S)(?! (?:not|{PARTICULAR})\b) | we (?:always|never) {_VERB}
    | we are (?:an? \S+ (?:shop|team|house)|(?:stuck|standardi[sz]ed|locked) (?:on|to))
    | we (?:have to support|(?:have|need) to stay) | we are on \S+(?: \d\S*)?(?=$| not)
    | i (?:use|run|am on) (?:windows|linux|macos|wsl|nixos|{TOOL_NAME}) | my (?:shell|editor|os|timezone) is
    | this is an? {TOOL_NAME} (?:project|repo|shop|workspace)
    | prod(?:uction)? (?:is on|runs(?: on)?|is(?= \S+ \d)) (?!out|slow|fine|an? |the )\S+
""")

TASTE = phrases(rf"""
    i {_ADVERB}(?:prefer|like|hate|dislike|despise|can not stand|favou?r)(?! {PARTICULAR}\b| to (?:see|know))
    | i would (?:much )?rather (?:have|you|see|get|read)(?! {PARTICULAR}\b)
    | (?!{PARTICULAR}\b){_SUBJECT}(?:works? (?:\w+ )?(?:better|best) for|suits?) me
    | i (?:always|never|only) (?:use|work|write) | my (?:\w+ )?preferences? (?:is|are)
    | i am not a fan of(?! {PARTICULAR}\b)
""")

CHOICE = phrases(rf"""
    (?:use|prefer|stick (?:to|with)) {_NAME}(?: (?:for|in|when) [^,]{{1,40}})?,? {_INSTEAD} {_NAME}
    | (?:do not|never) use {_NAME},? (?:just |only )?use {_NAME} | use {_NAME},? do not use {_NAME}
""")

CEASE = phrases(rf"(?:stop|quit) \w+ing(?! (?:{PARTICULAR}|and|now)\b)(?= \S)")

OBLIGATION = phrases(rf"""
    {_SUBJECT}{_ADVERB}(?:must|should|shall|(?:has|have|needs?) to|(?:is|are) (?:never |not )?to be|may not)
    | {_SUBJECT}(?:is|are) (?:not|never|only) (?:ok(?:ay)?(?= in| here)|allowed|accepted|permitted
    | welcome|acceptable)
    | {_SUBJECT}(?:is|are) (?:forbidden|required) | (?:nothing|nobody|no one) (?:\S+ ){{0,5}}(?:can|may)
    | (?:i|we) (?:do not )?want (?:all|every|any|no|you)
""")

PROHIBITION = phrases(rf"""
    (?:(?:you )?do not|not to) {_VERB} | i do not (?:want|need) | avoid | no need to (?:ask|say|tell|explain)
    | no (?:more )?(?!need|idea|{PARTICULAR}\b)\S+
""")

#: An order about a whole kind of thing, and how to do it: "write commit subjects in the imperative".
KIND_AND_MANNER = phrases(rf"""
    (?:write|open|name|format|put|store|word
    | phrase|create) (?!{_OBJECT} )(?:\S+ )?(?!tests)\S+s (?:in|as|with)
""")

MANNER = phrases(f"{MANNER_VERB} | {KIND_AND_MANNER.pattern}")
# Most of these verbs are nouns too, as in "commit messages are short".
TASK = phrases(rf"{TASK_VERB}(?! (?:\S+ )?(?:in {PROJECT} )?(?:is|are|must|should|always|never|go|follow)\b)")
WISH = phrases("(?:i|we) (?:want|need|would like) (?:to|an?|the|some)")

_ARRANGED = either(r"""
    (?:is|are) (?:always |never |only |all )?(?:written|done|stored|kept|named|called|managed|handled
    | generated|returned|cut|pinned|tracked|deployed|defined|made|built|prefixed|formatted|squash\S*
    | reviewed|signed|run|hosted|owned|measured|expressed|\w+[-_ ]?case|\w+[- ]only | in(?! the| an? )
    | on (?:port|\d+) | for \S+ \S+ only)
    | (?:is|are|gets?) (?:always |only )?\w+ed (?:with|by|via|through|using|as) | (?:is|are) our
    | (?:is|are) \S+(?: \S+)? only$ | gets? \d+ spaces
    | (?:goes|go) (?:through|in|into|to|under|via|on|out|against) | (?:lives?|belongs?|stays?|sits?) \w+
    | uses? | follows? | (?:starts?|ends?) (?:with|on) | (?:comes?) from | ships?
    | (?:listens?|runs?) (?:on|in) | (?:gets?|needs?|requires?|carry|carries) (?:an?|two|its|their)
    | needs(?= (?!to )\S+ \w) | targets? | needs? (?:the )?\S+ \S+ in | happens? (?:on|from|through)
    | (?:do|does) not (?:talk|call|import|touch|use|go)
""")
_NO_HABIT = either("""
    need | want | have | get | see | know | think | can | could | should | would | will | may | might | must
    | are | do | just | also | still | only | now | then | already | probably | hit | lost | found | left
""")
_THING = rf"(?!(?:i|we|you|it|he|she|they|there|that) ){_SUBJECT}"
CONVENTION = phrases(rf"""
    we are using | {_THING}{_ADVERB}{_ARRANGED} | we {_ADVERB}(?!{_NO_HABIT}\b){_VERB}(?! {PARTICULAR}\b)
""")

#: "X in this project is Y", which is as often a verdict as an arrangement.
DESCRIPTION = phrases(rf"""
    (?:all |in |\S+ in )?our {_SUBJECT}(?:is|are)(?! \w+ing\b)
    | (?:(?:{_SUBJECT})?{PROJECT}|(?:\S+ ){{1,3}}here) (?:is|are)(?! \w+ing\b| an? )
    | {_THING}(?:is|are) \S+(?: \S+)? (?:(?:around )?here|in {PROJECT})$
""")
#: Matched against the text as typed: a name after "is" makes a description an arrangement.
IS_NAMED = re.compile(rf"\b(?:is|are) (?:[A-Z]\w|{QUOTED}|{TOOL_NAME}\b|(?:[a-z]+ )?\d+)")

#: Any verb, known by the article after it: "regenerate the spec".
ANY_ORDER = phrases(rf"""
    (?!(?:all|both|but|just|only|like|about|over|what|how|have|are|half) ){_VERB} (?:the|an?|your)
""")

#: A job on a particular thing. "Run the linter" is left out: it is as often half of a rule.
JOB_ON_ONE_THING = phrases(rf"""
    (?!run|put|write the|store|log|return|wrap|go|tell){TASK_VERB}(?: up| me| out)? (?:{_OBJECT}|why|whether)
    | run the .{{1,40}} and fix | report (?:back|what) | look (?:at|into) | go through | implement
    | refactor | investigate
""")

#: A job in the passive: "all imports need to be updated".
JOB_TO_BE_DONE = phrases("""
    (?:should|must|needs? to|has to|have to) (?:all |also )?be (?:removed|deleted|renamed|moved|fixed|replaced
    | converted|migrated|changed|rewritten|reverted|updated|redone|cleaned)
""")

#: Tells what one of the two did or sees: "you only changed the comments", "I don't see it".
REPORT = phrases(r"""
    (?:you|i|we) (?:only |just |already |never )?(?:(?!need)\w{2,}ed(?! you)|did|made|put|wrote|left|ran
    | were|meant)
    | i (?:do|can) not (?:see|think|know|get|have|find)
""")

_WORD = r"[^\s,;:]+"
_STATE = either(rf"""
    (?!(?:us|go|support|\w*th)ing)\w{{2,}}ing(?: {_WORD}){{0,4}}
    | (?:installed|found|loaded|started|connected|applied|enabled|defined|reachable)(?: yet| now| any ?more)?
""")
#: Tells how things stand just now: "the server is not running". "We are not using X" tells of a choice.
STATUS = phrases(rf"""
    (?:(?!(?:i|we|you) )(?:{_WORD} ){{1,4}}(?:is|are) (?:still )?not
    | no (?:{_WORD} ){{1,2}}(?:is|are)) {_STATE}$
""")

#: A job that cannot be the second half of a rule.
REPAIR = phrases(
    r"(?:fix|finish|implement|investigate|debug|continue with) (?:the \w+ \w+|this \w+)(?!.* instead)"
)

#: An order whose content is in an earlier turn.
EMPTY_ORDER = phrases(
    r"(?:(?:always|never|do not|ever|stop) )*(?:do|doing|say) (?:that|this|it)(?: \w+){0,2}$"
)

#: A condition on the agent's work in general, then an order: "before you start any change, show me a plan".
AGENT_CONDITION = phrases(r"""
    ^(?:before|after|when|if) you (?!see|find|have|need|notice|spot|get
    | run into|hit)(?:\w+ ){1,3}any(?:thing)?
    | (?:if|when) (?:in doubt|unsure)
    | (?:if|when) you are (?:not sure|unsure|in doubt) | (?:if|when) something is unclear
""")

#: A job, then a colon or "so": what follows is the job's content or purpose.
COMMISSION = phrases(rf"{TASK_VERB} (?:an?|the|this|these) [^:,.]{{1,60}}(?=:\s|\sso\s)")
