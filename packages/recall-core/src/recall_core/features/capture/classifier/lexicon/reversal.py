"""English words with which people take an instruction back."""

from recall_core.features.capture.classifier.lexicon.notation import either, phrases
from recall_core.features.capture.classifier.lexicon.topics import TOOL_NAME

_DISCARD = either("forget(?: about)? | ignore | disregard | scrap | scratch | strike | drop | cancel | lift")
_SUBJECT = r"(?!(?:it|this|that|i|the) )(?:\S+ ){1,6}?"
_ALLOWED = either("fine | ok(?:ay)? | allowed | acceptable | permitted | welcome | optional | alright")
_NOW = either("now | again | after all | these days")

#: Takes back whatever came last, without naming it.
BARE_RECANTING = phrases(rf"""
    {_DISCARD} (?:that|what i said)(?: rule| earlier| before)? | i take (?:that|it) back | on second thoughts?
    | (?:i |we )?(?:have )?changed (?:my|our) minds? | change of (?:plans?|heart|policy) | i was wrong
""")

_RULE = either("rule | instruction | preference | convention | policy | ban")

#: Names an earlier instruction as such, and withdraws it.
WITHDRAWAL = phrases(rf"""
    (?:{_DISCARD}|never ?mind|i take back) (?:what i (?:said|told you)
    | (?:the|my|that) (?:\S+ ){{0,4}}{_RULE}(?! (?:in|from) ))
    | {_RULE} (?:\S+ ){{0,5}}(?:no longer (?:applies|holds)
    | does not apply any ?more|is (?:gone|dead|lifted|obsolete|dropped))
    | never ?mind (?:about )?the \S+ thing | ya no (?:usamos|uses) | vuelve a usar | n[aã]o usamos mais
    | volt[ae] a usar | (?:nutze|verwende) wieder | on n'utilise plus | больше не используем
    | changed (?:my|our) minds? (?:about|on) | i know i (?:said|told you)
""")

#: A clause that says a way of working has changed.
CHANGE = phrases(rf"""
    (?:go|going|switch|switching|move|moving|change|revert|we are(?: \w+ing)?) back to \S+ | back to using
    | (?:we (?:are |have )?)?(?:(?:revert|return)(?:ing|ed)?|\w+ (?:us )?back(?: over)?|back) to {TOOL_NAME}
    | bring (?:back {TOOL_NAME}|{TOOL_NAME} back)
    | (?:we|i) (?:have |are )?(?:switch|mov|migrat|chang)(?:ed|ing) (?:\S+ ){{0,4}}(?:to|from|off|away)
    | we (?:have )?(?:dropped|ditched|stopped|abandoned|retired|went back to) | (?:we|i|you) no longer
    | (?:we|i|you) (?:do|are|am) not .{{1,80}} any ?more | (?:do not|no need to) .{{1,80}} any ?more
    | you (?:can|may|are (?:allowed|free) to) (?:stop \w+ing|now|.{{1,80}} {_NOW}) | (?:stop|quit) using
    | (?:feel free|it is {_ALLOWED}) to .{{1,80}} {_NOW} | it is {_ALLOWED} {_NOW} to
    | {_SUBJECT}(?:is|are) (?:{_ALLOWED}(?: \S+){{0,4}} {_NOW}|now {_ALLOWED}|no longer (?:{_ALLOWED}|required
    | needed|banned|used|necessary|mandatory)) | we (?:now use|(?:use|are on|are using) .{{1,60}} {_NOW})
    | {_SUBJECT}(?:is|are) (?:\S+ )?(?:{TOOL_NAME}|\d+) now$ | (?:use|start using) .{{1,60}} {_NOW}$
    | switch (?:from \S+ )?to \S+(?: for .{{1,40}}| instead.{{0,40}})?$
""")

SECOND_THOUGHT = phrases(r"(?:\w+,? )?(?:actually|on second thoughts?|after all)")
#: After "actually", one of these replaces an earlier choice.
NEW_CHOICE = phrases(rf"""
    use | prefer | stick | do not use | (?:i|we) (?:prefer|use) | {_SUBJECT}(?:is|are) {_ALLOWED}
""")

#: Going back to one of these undoes work, not a rule.
PIECE_OF_WORK = phrases(r"""
    (?:previous|earlier|last|old|older|original|first|second|other|prior) (?:\S+ )?(?:version|commit|one|state
    | approach|design|layout|implementation|code|step|page|screen|branch|task|plan|question|file)
    | to (?:the|that|this|my|what|how|where|it|work|step|sleep|\w+ing (?:the|on|it)) | (?:this|that|these) \w+
    | (?:to|on) (?:main|master|develop)$ | \S+ branch$ | line \d+
    | (?:see|get|getting|seeing) (?:the|an?|any) | moved the | (?:tests|builds?) (?:is|are) | use \d+$
    | you can (?:now )?(?:try|continue|go ahead|proceed|start(?! using)|test|check|see|retry|run (?:it|the))
""")
JOB = phrases(
    "(?:fix|add|create|make|implement|remove|delete|rename|undo|show|write|do|just) (?:the|an?|it|me)"
)
