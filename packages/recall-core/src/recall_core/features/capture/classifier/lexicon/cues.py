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
