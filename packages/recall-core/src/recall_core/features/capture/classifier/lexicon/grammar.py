"""English words that show how a sentence is built."""

from recall_core.features.capture.classifier.lexicon.notation import either, fragments, phrases

#: Opens a sentence without adding to it. A "no" counts only where it cannot negate the words after it,
#: as it does in "no !important" and "no use of eval".
FILLER = either(r"""
    (?:nope|nah|yes|yeah|yep|right|good|great|nice|cool|thanks|wait|well|look|again|wrong|note|important
    | remember|sorry|perfect|stop)(?=\s*[,:!]|\s[-–—]) | no(?= ?,|!+\s|\s[-–—]\s) | note(?= we )
    | (?:no|nope|nah)(?= (?:we|always|never|don['’]?t) ) | (?:nope|nah)(?= use )
    | no(?= use (?!of |for |in )\S+,? (?:not|instead) )
    | ok(?:ay)? | oh | ah | ugh
    | hey | hmm+ | btw | by the way | fyi | also | and | so | but | actually | anyway | seriously | please
    | pls | plz | heads up | p\.?s\.?(?=[:\s]) | one (?:more|last|other) thing
    | (?:remember|note) (?:this|that)(?=\s*:) | (?:keep|bear) in mind(?: that)? | worth remembering
    | (?:remember|note) that(?= \S+ \S) | for (?:future reference|the record) | just so you know
    | (?:new|house|standing|general|ground) rule(?=\s*[,:])
""")

#: Softens an order without changing it.
COURTESY = either("""
    just | now | then | kindly | (?:can|could|would|will) you
    | i (?:also )?(?:want|need|would like|expect) (?:you to|to you)
    | (?:make|be) sure(?: to| that you| you)? | remember(?: to|(?= not to|(?: \\S+){0,4} (?:always|never) ))
    | do not forget to | try to | let us | you (?:must|should|need to|have to|are to) | ensure(?: that)? you
    | i (?:have )?told you to
""")

#: Verbs for a way of working, which has no end.
MANNER_VERB = either("""
    use | prefer | favou?r | stick | follow | keep | ask | answer | reply | respond | treat | assume
    | default to | speak | talk | be (?:concise|brief|terse|direct|blunt|honest)
    | explain (?:things|everything|stuff) | leave (?:\\S+ ){1,4}out of | check with me | prefix | indent
    | pin | sign | squash | only (?!(?:the|an?|this|that|in|on|for|when|if|one|some)\\b)\\w+
""")

_CODING_VERB = either("""
    add | fix | create | make | build | write | update | change | remove | delete | rename | refactor | bump
    | search | look | check | explain | give | tell | run | test | deploy | commit | push | merge | rebase
    | read | put | install | start | rewrite | go | modify | include | disable | store | wrap | format | log
    | document
""")

#: Verbs for a job that is over once it is done.
TASK_VERB = either(f"""
    {_CODING_VERB} | implement | move | convert | replace | migrate | port | upgrade | set | hook | wire
    | generate | find | investigate | debug | review | show | list | rerun | revert | open | take | switch
    | clean | finish | continue | help | figure | extract | split | plot | train | get | try | analy[sz]e
    | design | improve | scan | audit | apply | drop | enable | print | send | save | return
""")

#: What a programmer does, and a running program seldom does.
_WORK_VERB = either(f"""
    {_CODING_VERB} | use | prefer | ask | answer | reply | respond | squash | edit | hand[- ]?edit | touch
    | verify | follow | keep | name | comment | import | pin | lint | mock | assume | guess | work | leave
    | annotate | prefix | suggest | mention | say | define | declare | call | pass | do | be | rely | silence
    | suppress | swallow | catch | throw | raise | introduce | invent | handle | type | cite | think | plan
    | consult | confirm | end | want | need | have | allowed | permitted | reformat | overwrite | skip
    | bypass | hard[- ]?code | stage | amend | publish | activate | specify | quote | escape | share | paste
    | kill | restart | talk | speak
""")
WORK_ORDER = phrases(f"(?:always|never|ever|not|circumstances?|you) {_WORK_VERB} | always$")

#: After "always" or "never", these show that no order follows.
NOT_A_BASE_VERB = either(r"""
    \w*[^\Wsu]s | \w{2,}[^\Web]ed | \w{3,}ing | used | \d\w* | the | an? | this | that | it | i | we | you
    | my | in | on | at | to | for | with | of | from | by | as | and | or | when | if | is | has | was | had
    | been | mind | again | ever | once | before | even | really | quite | so | too | more | there | here | up
    | not | seen | saw | knew | heard | thought | got | gotten | did | done | made | said | went | came | felt
    | took | gonna | forget | true | false | null | empty | zero | same | good | nice | fun | happy | slow
    | actually | finally | fully | properly | ran | off | happen | seem | know | understood | enough | quoted
""")

#: Opens a clause that limits the main one.
LIMITER = phrases("""
    if | when | whenever | unless | except | once | while | before | after | until | where | wherever | since
    | because | as long as | provided | in | for | on | under | inside | outside | within | during | with
    | without | only | (?:any|every|each) ?time | apart from | other than
""")

#: Opens a sentence that only qualifies the one before it.
QUALIFIER = phrases(r"""
    except | unless | (?:the )?(?:only |one |sole )?exceptions? | but(?! first| now| also) | not
    | only (?:if|when|in|for|on) | instead | otherwise | rather than | apart from | other than | as long as
    | (?:just|only|at least) (?:for|this|today) | for (?:now|today)(?=\W*$) | no exceptions? | however
    | (?:ever|always|never|(?:applies )?everywhere|anywhere|(?:like )?permanently|every \w+|no\w+ else
    | (?:standing|house|team) \w+)(?=\W*$) | \w+(?: \w+){0,6} instead(?=\W*$)
    | (?:it|they|both|all of them) (?:all )?(?:must|has to|have to|needs? to) (?:pass|be green)(?=\W*$)
    | excepto | salvo | exceto | a menos que | außer | sauf | кроме
""")

#: Opens a sentence that comments on the one before it.
BACK_REFERENCE = phrases(r"""
    (?:that|this|it) (?:is|goes|applies|holds)
    | (?:treat|consider|make|do|keep|save|take|follow|apply|stick to|record) (?:that|this|it)
    | (?:remember|note) (?:that|this|it)(?=\W*$| for| from| going) | same (?:goes|for) | goes for
    | applies to | (?:do not|never|stop) do(?:ing)? (?:that|this)
    | (?:from now on|going forward)(?=\W*$)
    | (?:add|put|write|note) (?:that|this|it) (?:to|in|on|down)
""")

#: Opens a clause that leaves the subject of the one before it.
NEW_TOPIC = phrases("""
    btw | by the way | anyway | and also | oh and | now (?!on|that|or |and ) ?\\w+ | (?:can|could) you
    | meanwhile | separately | also(?= the ) | por cierto | übrigens | au fait | кстати
""")

QUESTION_OPENING = phrases(r"""
    why | what(?! i ) | how(?! many times) | which | who | should | shall | is | are | does | did | was | were
    | am | any idea | (?:do|can|could|would|will|have|must)(?: not)? (?:i|we|they|it)
    | do(?: not)? you(?! ever) | must the | (?:when|where) (?:do|does|did|is|are|should|can|will)
    | i (?:wonder|am wondering|am not sure)
""")
POLITE_REQUEST = phrases("(?:can|could|would|will) you")
ENQUIRY = phrases("why | how | what | (?:tell me|explain|check|see) (?:why|if|whether|what|how)")

#: A noun phrase with one of these in front names a particular thing, not a kind.
PARTICULAR = either("""
    the | this | that | these | those | it | them | your | yours | mine | one | option | version | both
    | first | second | how | what | where
""")

EXCEPTION = phrases("except | unless | but | only | not | if | when | instead")

#: Ends a line that was wrapped in mid-sentence.
UNFINISHED = fragments(r"""
    (?:,|\b(?:not|n?ever|always|\w+n['’]t|dont|no|avoid|and|n?or|the|an?|to|for|in|of|with|use|if))$
""")

#: Opens a line that only finishes the one above it.
CONTINUATION = phrases("without | until | before | after | against | into | onto | because")

#: Opens a reaction to the last turn.
REMARK = phrases(r"""
    (?:that|this|it) (?:works|worked|looks|is (?:fine|good|wrong|better)) | looks (?:good|fine) | lgtm
    | thank you | thanks | you (?:just )?(?:\w+ed|broke|forgot|did|made|wrote|left|ran|put)
""")

#: After one of these, later verbs may belong to the thing being built: "a hook that runs and never fails".
EMBEDDING = phrases(r"""
    (?:an?|the) (?:\S+ ){1,4}(?:that|which|where) | so (?:that|it|they) | to (?:say|mention|state|note)
    | make (?:it|sure|the) .{0,60}(?:always|never) | (?:it|they) (?:should|must)
""")
