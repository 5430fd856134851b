"""Hints too weak to make a rule, but enough to ask a model."""

from recall_core.base.text import vocabulary
from recall_core.features.capture.classifier.lexicon.grammar import TASK_VERB
from recall_core.features.capture.classifier.lexicon.notation import either, phrases
from recall_core.language.words import FILLER

#: Sets the agent right, perhaps in words that only make sense after its last message.
CORRECTION = phrases(r"""
    not like (?:that|this) | not (?:that|this) way | (?:not|is) how (?:we|i) | wrong way
    | (?:do not|stop) do\w* | ^(?:no|nope|nah|wrong)[,.!]? (?!no\b|thanks)\w+ | (?<=, )not | instead
    | i (?:said|told you|asked you) | you (?:keep|should|need to|have to|forgot)
    | too (?:verbose|long|wordy|chatty|many|much) | again with | you did (?:it|that) again
    | (?:less|fewer|shorter) \w+ (?:please|pls) | (?:not|no) \w+(?: \w+){0,4} again
""")

#: "Do not" with one of these reports a state: "the tests do not pass".
_STATE = either(r"""
    know | understand | see | think | believe | remember | care | mind | seem | exist | appear
    | (?:work|pass|match|load|show|show up)(?=\W*$|,| (?:any ?more|now|at all|either))
""")

#: Forbids something, wherever in a sentence it stands.
PROHIBITION = phrases(rf"""
    (?<!i )do not(?! {_STATE}\b) | i do not (?:want|like|allow) | (?:can|could|would|will) you (?:please )?not
    | never(?! mind) | (?:must|should|shall|may|ought|better|let us) not | (?:mustn|shan)'?t | you can ?not
    | not (?:to|allowed|permitted|acceptable|supposed|ok|okay) | (?:rather|prefer) (?:\w+ ){{1,3}}not
    | avoid | refrain | (?:stop|quit|no) \w+ing | no (?:more|longer)
    | (?:stay|keep|steer) (?:away|out|clear|off)
    | (?:leave|keep) (?:\S+ ){{1,8}}(?:alone|untouched|unchanged|as is|out of) | hands off | off[- ]limits
    | forbid(?:den)? | prohibited | banned | disallowed | no[- ]go | (?:under|in|on|at) no \w+
    | (?:nobody|no one|nothing) (?:\S+ ){{0,5}}(?:may|should|must|is to|is allowed)
""")

REPROACH = phrases(r"""
    why (?:do|did|are|would) you(?! (?:think|say|choose|pick|change)) | how many times | did not i
    | did i not | (?:can|could|would) you (?:please )?(?:not|stop)
""")

#: Programmers use these in every language.
_LOANWORD = either("commit | push | merge | rebase | deploy | test | build | log | format | review | debug")

#: English words that other languages in the Latin script have too.
_SHARED = vocabulary("""
    a an i in on of to is was for at as by do no so me my we us am all also will ok he her had use via over
    even fine once under quoted
""")
ENGLISH_OR_NOT = phrases(rf"{'|'.join(sorted(_SHARED))} | \w{{3,}}ing")
PLAINLY_ENGLISH = phrases(rf"""
    {"|".join(sorted(FILLER - _SHARED))} | now | yeah | good | great | nice | right | three | looks | works
    | sounds | sorry | back | next | \w{{3,}}(?:ly|ght) | \w{{2,}}[^aeiou\W]ed | git
    | (?!{_LOANWORD}){TASK_VERB}
""")
LOANWORD = phrases(_LOANWORD)
