"""The English clause patterns that `mood` tells apart. Each is matched from the start of a clause."""

from recall_core.capture.classifier.lexicon.grammar import MANNER_VERB, NOT_A_BASE_VERB, PARTICULAR, TASK_VERB
from recall_core.capture.classifier.lexicon.notation import either, phrases
from recall_core.capture.classifier.lexicon.scope import PROJECT

_SUBJECT = r"(?:\S+ ){1,12}?"
_ADVERB = r"(?:(?:always|never|only|all|just|really|much|strongly|generally|usually|also|do not) ){0,2}"
_VERB = rf"(?!{NOT_A_BASE_VERB}(?![\w-]))[a-z][\w-]*"
_NAME = rf"(?!(?:{PARTICULAR}|an?|some|\w{{3,}}ing (?:it|the))\b)[a-z@][^\s,]*(?: [^\s,]+){{0,2}}?"
_WITHOUT_EXCEPTION = either("""
    always | never(?: ever)? | do not(?: you)? ever | under no circumstances?(?: should you)?
""")
_OBJECT = either(f"{PARTICULAR} | an? | my | some")
_INSTEAD = either("not | never | instead of | rather than | over | and not")
_WORK_VERB = either("""
    use | support | track | deploy | ship | release | follow | write | keep | store | name | call | target
    | commit | merge | squash | rebase | branch | pin | prefer | allow | host | indent | log | push | version
    | manage | run (?:on|everything) | do | mock | test | build | put | avoid | require | tag | format
""")

ABSOLUTE = phrases(rf"""
    {_WITHOUT_EXCEPTION} {_VERB} (?!is |are )\S+
    | never {_VERB}$ | (?:i|we) (?:always|never|do not ever) want | you (?:always|never) (?:need|have) to
    | you are (?:never|not) (?:allowed|permitted) to | {TASK_VERB} .{{1,80}} always(?=\W*$)
""")

POLICY = phrases(rf"""
    {_SUBJECT}(?:is|are) (?:strictly |completely )?(?:banned|off[- ]limits|a no[- ]go|prohibited|mandatory
    | non[- ]negotiable|against (?:our|the) \S+)
    | {_SUBJECT}(?:is|are) (?:our|the) (?:\S+ )?(?:standard|convention|policy|approved|house style|norm)
    | {_SUBJECT}is (?:not )?how we | (?:our|team|company|house) (?:\S+ )?(?:convention|policy|rule) is
    | the (?:convention|policy|rule) (?:here is|is to|is that)
    | (?:legal|security|compliance|policy|our \S+) (?:does not allow|forbids|requires|bans|mandates)
""")

PRACTICE = phrases(rf"""
    we {_ADVERB}{_WORK_VERB}(?= \S)(?! (?:not|{PARTICULAR})\b) | we (?:always|never) {_VERB}
    | we are (?:an? \S+ (?:shop|team|house)|(?:stuck|standardi[sz]ed|locked) (?:on|to))
    | we (?:have to support|(?:have|need) to stay) | we are on \S+(?: \d\S*)?(?=$| not)
    | i (?:use|am on) (?:windows|linux|macos|wsl|nixos) | my (?:shell|editor|os|timezone) is
""")

TASTE = phrases(rf"""
    i {_ADVERB}(?:prefer|like|hate|dislike|despise|can not stand|favou?r)(?! {PARTICULAR}\b| to (?:see|know))
    | i (?:always|never|only) (?:use|work|write) | my preference is | i am not a fan of(?! {PARTICULAR}\b)
""")

CHOICE = phrases(rf"""
    (?:use|prefer|stick (?:to|with)) {_NAME}(?: (?:for|in|when) [^,]{{1,40}})?,? {_INSTEAD} {_NAME}
    | (?:do not|never) use {_NAME},? (?:just |only )?use {_NAME} | use {_NAME},? do not use {_NAME}
""")

CEASE = phrases(rf"(?:stop|quit) \w+ing(?! (?:{PARTICULAR}|and|now)\b)(?= \S)")

OBLIGATION = phrases(rf"""
    {_SUBJECT}{_ADVERB}(?:must|should|shall|(?:has|have|needs?) to|(?:is|are) (?:never |not )?to be|may not)
    | {_SUBJECT}(?:is|are) (?:not|never|only) (?:allowed|accepted|permitted|welcome|acceptable)
    | {_SUBJECT}(?:is|are) (?:forbidden|required) | (?:nothing|nobody|no one) (?:\S+ ){{0,5}}(?:can|may)
    | (?:i|we) (?:do not )?want (?:all|every|any|no|you)
""")

PROHIBITION = phrases(
    rf"do not {_VERB} | i do not (?:want|need) | avoid | no (?:more )?(?!need|idea|{PARTICULAR}\b)\S+"
)

MANNER = phrases(MANNER_VERB)
# Most of these verbs are nouns too, as in "commit messages are short".
TASK = phrases(rf"{TASK_VERB}(?! (?:\S+ )?(?:in {PROJECT} )?(?:is|are|must|should|always|never|go|follow)\b)")
WISH = phrases("(?:i|we) (?:want|need|would like) (?:to|an?|the|some)")

_ARRANGED = either(r"""
    (?:is|are) (?:always |never |only |all )?(?:written|done|stored|kept|named|called|managed|handled
    | generated|returned|cut|pinned|tracked|deployed|defined|made|built|prefixed|formatted|squash\S*
    | reviewed|signed|run|hosted|owned|measured|expressed|\w+[-_ ]?case|\w+[- ]only | in(?! the| an? )
    | on (?:port|\d+) | for \S+ \S+ only)
    | (?:is|are|gets?) (?:always |only )?\w+ed (?:with|by|via|through|using|as) | (?:is|are) our
    | (?:goes|go) (?:through|in|into|to|under|via|on|out|against) | (?:lives?|belongs?|stays?|sits?) \w+
    | uses? | follows? | (?:starts?|ends?) (?:with|on) | (?:comes?) from | ships?
    | (?:listens?|runs?) (?:on|in) | (?:gets?|needs?|requires?|carry|carries) (?:an?|two|its|their) | targets?
    | happens? (?:on|from|through) | (?:do|does) not (?:talk|call|import|touch|use|go)
""")
CONVENTION = phrases(rf"""
    we are using | (?!(?:i|we|you|it|he|she|they|there|that) ){_SUBJECT}{_ADVERB}{_ARRANGED}
    | (?:all |in )?our {_SUBJECT}(?:is|are)(?! \w+ing\b)
    | (?:{_SUBJECT})?{PROJECT} (?:is|are)(?! \w+ing\b| an? )
""")

#: A job on a particular thing. "Run the linter" is left out: it is as often half of a rule.
ERRAND = phrases(rf"""
    (?!run|put|write the|store|log|return|wrap|go|tell){TASK_VERB}(?: up| me| out)? {_OBJECT}
    | look (?:at|into) | go through | implement | refactor | investigate
""")

#: A job that cannot be the second half of a rule.
REPAIR = phrases(
    r"(?:fix|finish|implement|investigate|debug|continue with) (?:the \w+ \w+|this \w+)(?!.* instead)"
)

#: An order whose content is in an earlier turn.
EMPTY_ORDER = phrases(
    r"(?:(?:always|never|do not|ever|stop) )*(?:do|doing|say) (?:that|this|it)(?: \w+){0,2}$"
)

#: Has the shape of a prohibition, but forbids nothing.
EMPTY_REFUSAL = phrases(
    "no (?:no(?: no)*|thanks?|problem|worries|luck|change|errors?) | do not (?:know|worry|understand)"
)
