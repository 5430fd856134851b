"""English words that say how long, and how widely, a statement holds."""

from recall_core.capture.classifier.lexicon.grammar import PARTICULAR
from recall_core.capture.classifier.lexicon.notation import either, phrases

_CODEBASE = either("""
    repo | repository | code ?base | project | monorepo | workspace | crate | library | service | package
    | app | team | company | org | stack | site | product
""")
PROJECT = rf"(?:this|our) (?:whole |entire )?{_CODEBASE}"
_RULE = either("rule | policy | convention | habit | preference | instruction | requirement | thing")
_CHORE = either(
    "commit | push | merge | pr | pull request | release | deploy | change | edit | task | session"
)

UNIVERSAL = phrases("""
    (?:in|for|across|on|to) (?:all|every|any|each)(?: one)?(?: of)?(?: my| our)? (?:projects?|repos?
    | repositor(?:y|ies)|code ?bases?)(?! in| under| of) | across (?:projects|repos)
    | (?:whatever|whichever|no matter (?:the|which|what)|regardless of(?: the)?) (?:project|repo)
""")

NOT_UNIVERSAL = phrases(rf"(?:not|rather than|instead of) (?:\w+ )?{UNIVERSAL.pattern}")

#: Says outright that the statement is meant to last.
STANDING = phrases(rf"""
    from (?:now|here|today|this point) on(?:wards?| out)? | from this point forward | henceforth
    | (?<!are )(?:going|moving) forwards?(?! with) | in future(?! \w+s\b(?<!always)) | for (?:all )?future \w+
    | (?:all|any|every) future | in future (?:sessions|chats|conversations|prs|commits|replies)
    | (?:standing|house|hard|general|ground|golden|permanent|team|firm|strict) {_RULE}s?
    | (?:^|(?<=\W ))(?:new |one )?(?:rule|policy|convention)(?: \S+){{0,4}}(?=:) | ^new rule | as a rule
    | rule of thumb | make (?:it|that|this) (?:a|your) (?:{_RULE}|default) | every time after
    | that is (?:the|a|our) (?:rule|policy|convention)
    | that is (?:just )?how (?:we|i) (?!\w+ed\b|got|found|lost)\w+
    | (?:remember|memori[sz]e) (?:this|that|for later|for next time)(?=:) | worth remembering
    | remember (?:that|this|it)(?=\W*$) | not ever(?=\W*$) | like permanently
    | (?:to|in) (?:your )?memory(?=:) | (?:every|all|any) (?:future )?(?:session|conversation)s?(?=\W*$|,)
""")

#: Asks for a memory when said alone; inside a task, it is usually a reminder for that task.
MEMO = phrases(r"^(?:\w+,? )?remember(?: that(?! \w+ (?:you|we|i) )|(?=:))")

#: As often about plans or about this task as about a lasting rule.
REMINDER = phrases(r"""
    in the future | next time | in general | generally | (?:keep|bear) in mind | remember(?=,| we| i )
    | no exceptions? | without exception | by design | by convention | for the record | just so you know
    | i (?:have )?(?:told|keep telling) you | how many times | (?:never|ever)(?: \S+){1,8} again
    | (?:not|never) ever | at all times | (?<=, )(?:ever|always)(?=\W*$|,) | (?<=\. )(?:ever|always)(?=\W*$)
""")
ASIDE = phrases("fyi | heads up | btw | by the way | note that | for context")

PROJECT_WIDE = phrases(rf"""
    (?:in|for|on|across|throughout|at) {PROJECT} | ^{PROJECT} | around here | (?:everywhere|anywhere)(?! else)
    | (?:across|throughout|for|in) the (?:whole|entire) (?:{_CODEBASE}|api) | (?:project|repo|team)[- ]wide
    | (?:in|across|throughout) the (?:code ?base|repo) | any part of | in new (?:code|modules|files)
    | (?:all|any)(?: of)? our | (?:^|(?<=for )|(?<=in ))(?:any|all|every) new
    | on this machine | in (?:production|application) code
""")
HERE = phrases("here | our")

#: An occasion that comes round again in the agent's own work.
RECURRING = phrases(rf"""
    (?:whenever|(?:any|every|each) ?time) (?:you|we|i (?:ask|say|tell))
    | (?:before|after|with|for) (?:every|each|any) (?:\w+ )?{_CHORE}
    | (?:in|of) (?:every|each) (?:reply|answer|response|message)
    | (?:any|every|all|whatever)\w*(?: \S+){{0,3}} (?:you|we) (?:write|create|add|make|give|touch|send|produce
    | generate|open|ship|use|suggest|run) | code you write | when i write to you
    | (?:every|each|all|any)(?: of)? your
    | when(?:ever)? (?:writing|adding|creating|naming|answering|reviewing) (?:new )?(?:\w+ )?(?:\w+s|code)
    | when(?:ever)? you (?:write|add|create|make|open|give|change|touch) (?:an? |new |\w+s\b|code)\w*
    | when i (?:ask|say)
""")
CHECKPOINT = phrases("""
    (?:before|after) (?:you )?(?:commit|push|merg|deploy|releas|open)(?:e|t?ing)?
    | without (?:asking|checking with|my \\w+) | unless i (?:\\w+ )?(?:ask|say|tell)
    | ask (?:me )?(?:before|first)
""")

#: Names a kind: by a quantifier, or by a plural with no article.
GENERIC_SUBJECT = phrases(rf"""
    (?:all(?! of th| the| th[eo]se)|every|any)(?!.* should (?!always|never)) | nothing | once an?
    | (?!(?:{PARTICULAR}|an?|my|our|its|some)\b)(?:[\w-]+ )?[\w-]+[^\Wsui]s (?:must|always|never|belong
    | should (?:always|never)|go|live|target|follow|are \w+ (?:with|by|via|through))
""")
QUANTIFIER = phrases("always | never(?! mind) | ever | every | everything | all(?! (?:of )?the)")
EXCLUSIVE = phrases(r"(?<=, )(?:not|never|no) | instead | rather than | over | only | (?:do|does) not use")

#: Ties a statement to the work in hand.
TEMPORARY = phrases(r"""
    for (?:now|today|tonight|the moment|the time being|the next|the rest of|the demo
    | a (?:sec|second|minute|bit))
    | (?:just )?this (?:once|time|one|week|morning|afternoon|sprint|round) | right now | at the moment
    | (?:this|the current|today's) (?:\w+ )?(?:pr|pull request|mr|task|ticket|session|chat|conversation|reply
    | answer|commit|branch|change|fix|refactor|refactoring|migration|run|step|phase|experiment|demo|spike
    | prototype|feature|script|issue|story|review|plan|release|exercise) | (?<!from )today | tonight
    | tomorrow | temporar(?:y|ily)(?! files?) | throwaway | one[- ]off | (?<!, )yet
    | until(?! i (?:say|tell|ask|approve|confirm)) | while (?:i am|we are|you are at it) | in this case
""")

#: Opens a sentence and limits those around it as well.
TEMPORARY_FRAME = phrases(rf"(?:just |only )?(?:(?:for|in|during) (?=th)|(?=for ))(?:{TEMPORARY.pattern})")

#: Points at something on the screen, so the statement is useless without the conversation.
DEICTIC = phrases(rf"""
    ^(?:it|its|this|that|these|those|they)(?! (?:whole |entire )?{_CODEBASE})
    | ^(?:(?:always|never|do not|ever) ){{0,2}}\w+ (?:it|them|that|this)(?! (?:a|your|{_CODEBASE})\b)
    | (?:this|these|those)(?! (?:whole |entire )?{_CODEBASE}| is| point| machine) \w+
    | (?:in|on|to|for|of|with|from) that | above | below | you just | the (?:existing|current|other|rest)
    | the \w+ one | the (?:script|file|function)(?! ?names?) | anything else
    | (?:other|existing) \w+
""")

PAST = phrases("was | were | did | had | used to | yesterday | earlier | last (?:time|week|night) | already")
UNCERTAIN = phrases("""
    maybe | perhaps | might | probably | i (?:think|guess|wonder|thought|believe) | not sure | what if
    | (?:we|i) (?:will|may|could|plan to|are going to|want to) | would be | eventually | some ?day
    | so (?:that )?(?:we|i|it) can | in case | lol | haha | kidding
""")
REPORTED = phrases(r"""
    (?<!i )(?<!you )(?<!we )(?:says|said|wrote|claims|thinks|suggests|suggested|recommends
    | told (?:me|us)|insists)
    | according to | (?:docs?|people|they|guidelines) (?:says?|states?|recommends?)
    | i (?:read|heard) (?:that|somewhere|online) | the saying
""")
