"""English words that point at something said elsewhere, and their look-alikes."""

import re

from recall_core.features.capture.classifier.lexicon.grammar import MANNER_VERB, TASK_VERB
from recall_core.features.capture.classifier.lexicon.notation import either, phrases, whole_words
from recall_core.features.capture.classifier.lexicon.scope import PROJECT
from recall_core.language.words import STOP_WORDS

_PREPOSITION = either("""
    in | into | inside | within | under | on | onto | to | from | with | of | for | at | against | through
    | near | about | over | like | around | via
""")
#: "In this file" needs the conversation, while "in this API" is wherever the work is.
_PART = either("file | folder | directory | dir | function | class | module | script | table | one | way")
_FINISHED = either("done | finished | complete | ready | fixed | working | works | passes")
_STYLE = either("simple | short | brief | concise | clean | minimal | small | terse | professional | dry")

#: Here the word points at nothing, at the work in general, at the project, or at what follows.
IDIOM = phrases(rf"""
    (?:it|this) (?:is |as )?{_FINISHED} | (?:keep|make) it (?:{_STYLE}|a (?:habit|rule|point))
    | it is (?:\w+ ){{1,3}}(?:to|that|if|when) | it (?:comes to|makes sense) | (?:help|avoid) it(?=\W*$)
    | there (?:is|are|was|were|(?:\w+ ){{1,2}}be) | {PROJECT} | this is (?:an?|our) (?:\S+ ){{1,3}}\w+
    | this (?:machine|branch|point|time|week|month|sprint|computer|laptop) | these days
    | (?:this|these|that|those)(?: [\w-]+){{0,3}}(?=:| quoted) | those (?:that|which|who|in|under|\w+ed)
    | (?:in|on|across|throughout) this (?!{_PART}\b)\w+ | (?:these|those) \w+ \w+[^\Wsu]s
    | (?:is|are|already) there
    | call (?:it|them) (?!from|before|after|in|on|with|directly)\w+ | think of it | it is quoted
    | (?:it|this|that)(?: [\w-]+){{1,5}}(?=: ) | (?:(?<=[^\Wsuy]s )|(?<=thing )|(?<=reminder ))that
    | (?<=sure )that | that(?= (?:the|an?|all|every|each|any|no|you|we|i|it|they|there)\b)
""")

_THING = either(r"(?:this|that|these|those)(?: ones?)?")
SUBJECT = phrases(rf"it | its | they | their | {_THING}")
#: Matched against a clause from its verb on. After a noun, "that" opens a relative clause.
OBJECT = re.compile(
    rf"(?:^(?!(?:i|you|we) )\S+ (?:up |out |all |both )?|(?<![\w-]){_PREPOSITION} | (?=there))"
    + rf"(?P<pronoun>{whole_words(f'it | them | there | {_THING}')})"
    + r"(?![./]\w| (?:is|are|was|were|has|will|would|can|does)\b)"
)
#: "That file" names a file no better than "it" does.
DEMONSTRATIVE = phrases(r"(?:this|that|these|those) \w+")

CLAUSE_BREAK = re.compile(
    r"[,;:.!?] | [-–—] |—| ?\(| (?=(?:i|we) )|"
    + whole_words(r"""
        and | or | but | so | if | when | whenever | unless | until | before | after | without | because
        | since | while | once | instead of | rather than | then | by(?= \w+ing) | to(?= \w+ (?:it|them))
    """)
)
BEFORE_VERB = re.compile(
    "^(?:"
    + either("i | you | we | do | not | never | ever | always | only | must | should | can | stop | avoid")
    + " )+"
)
VERB = phrases(rf"(?:{TASK_VERB}|{MANNER_VERB}|\w{{2,}}ing)(?! (?:is|are)\b) | \w+(?= (?:it|them)\b)")
NO_NOUN = phrases(rf"""
    {"|".join(sorted(STOP_WORDS))} | {_PREPOSITION} | (?:any|every|some|no)(?:thing|where) | \w+ly | first
    | me | them | there | again | ever | never | always | please | thanks | ok | okay | hand | yourself
    | yes | no | nope | nah | good | great | wrong | nice | sorry | permission | approval
""")

#: A path, a file, code or a name in capitals. Matched against the text as typed.
NAME = re.compile(r"\ufffc|\w/|\w\.[a-z]\w|(?<!\S)\.[a-z]|\w_\w|[a-z][A-Z]|\b[A-Z]{3}|\b[A-Z]\w+file\b")
