"""English words that say how long, and how widely, a statement holds."""

from recall_core.features.capture.classifier.lexicon.grammar import PARTICULAR
from recall_core.features.capture.classifier.lexicon.notation import either, phrases

_CODEBASE = either("""
    repo | repository | code ?base | project | monorepo | workspace | crate | library | service | package
    | app | team | company | org | stack | site | product | system | solution | game | application | sdk
    | firmware | shop
""")
PROJECT = rf"(?:this|our) (?:whole |entire )?{_CODEBASE}"
_RULE = either("rule | policy | convention | habit | preference | instruction | requirement | thing")
_CHORE = either(
    "commit | push | merge | pr | pull request | release | deploy | change | edit | task | session"
)
_RULE_BOOK = either(r"""
    (?:your|our) (?:memory|rules|rule ?system|instructions|preferences)
    | (?:the |your |my )?(?:claude|agents)\.md
""")

UNIVERSAL = phrases("""
    (?:in|for|across|on|to) (?:all|every|any|each)(?: one)?(?: of)?(?: my| our)? (?:projects?|repos?
    | repositor(?:y|ies)|code ?bases?)(?! in| under| of(?! mine| ours)) | across (?:projects|repos)
    | (?:in|for) (?:all |any |every )?(?:my |our )?future projects?
    | (?:whatever|whichever|no matter (?:the|which|what)|regardless of(?: the)?) (?:project|repo)
""")

NOT_UNIVERSAL = phrases(rf"(?:not|rather than|instead of) (?:\w+ )?{UNIVERSAL.pattern}")

#: Asks in so many words for what follows to be kept.
MEMORISE = phrases(rf"""
    (?:remember|memori[sz]e) (?:this|that|for later|for next time)(?=:)
    | (?:to|in) (?:memory|{_RULE_BOOK})(?=:)
""")

#: Says outright that the statement is meant to last.
STANDING = phrases(rf"""
    from (?:now|here|today|this point) on(?:wards?| out)? | from this point forward | henceforth
    | (?<!are )(?:going|moving) forwards?(?! with) | in future(?! \w+s\b(?<!always)) | for (?:all )?future \w+
    | (?:all|any|every) future | in future (?:sessions|chats|conversations|prs|commits|replies)
    | (?:standing|house|hard|general|ground|golden|permanent|team|firm|strict) {_RULE}s?
    | (?:^|(?<=\W ))(?:new |one )?(?:rule|policy|convention)(?: \S+){{0,4}}(?=:) | ^new rule | as a rule
    | rule of thumb | make (?:it|that|this) (?:a|your) (?:{_RULE}|default) | every time after
    | (?<!if )that is (?:the|an?|our) (?:\S+ )?(?:rule|policy|convention|requirement|standard)
    | that is non[- ]negotiable | (?:goes for|applies to) (?:all|every|any)\w*(?! of th| th)
    | that is (?:just )?how (?:we|i) (?!\w+ed\b|got|found|lost)\w+
    | {MEMORISE.pattern} | worth remembering
    | remember (?:that|this|it)(?=\W*$) | not ever(?=\W*$) | like permanently
    | (?:add|put|save|record|write|note|store) (?:this|that|it) (?:\S+ ){{0,4}}(?:to|in|into|on) {_RULE_BOOK}
    | (?:every|all|any) (?:future )?(?:session|conversation)s?(?=\W*$|,)
""")

#: Asks for a memory when said alone; inside a task, it is usually a reminder for that task.
MEMO = phrases(r"""
    ^(?:\w+,? )?remember(?: that(?! \w+ (?:you|we|i|with|from|in) )|(?=:)
    | (?=,? (?:you |to )?(?:always|never)| not to))
""")

#: As often about plans or about this task as about a lasting rule.
REMINDER = phrases(r"""
    in the future | next time | in general | generally | (?:keep|bear) in mind | remember(?=,| (?:we|i)\b)
    | for the most part | by default | where(?:ver)? (?:possible|you can) | whenever (?:possible|they)
    | no exceptions? | without exception | by design | by convention | for the record | just so you know
    | i (?:have )?(?:told|keep telling) you | how many times | (?:never|ever)(?: \S+){1,8} again
    | (?:not|never) ever | at all times
    | ^when(?:ever)? (?:an?|there (?:is|are)) (?=.*(?:test|commit|branch|pr|me)\b)\w+
    | (?<=, )(?:ever|always)(?=\W*$|,) | (?<=\. )(?:ever|always)(?=\W*$)
""")
ASIDE = phrases("fyi | heads up | btw | by the way | note that | for context")

PROJECT_WIDE = phrases(rf"""
    (?:in|for|on|across|throughout|at) {PROJECT} | ^{PROJECT} | around here | (?:everywhere|anywhere)(?! else)
    | (?:across|throughout|for|in) the (?:whole|entire) (?:{_CODEBASE}|api) | (?:project|repo|team)[- ]wide
    | (?:in|across|throughout) the (?:code ?base|repo) | throughout the {_CODEBASE} | in my code
    | any part of | in anything new | in new (?:code|modules|files) | (?:all|any)(?: of)? our
    | (?:^|(?<=for )|(?<=in ))(?:any|all|every) new
    | in (?:any|every|all)(?: the)?(?: \w+)? (?:services?|modules?|packages?|code) | for all \w+ code
    | in our \w+ (?:apps|services|repos|projects) | across our \w+ | (?:any|all|every one) of my machines
    | on this machine | in (?:production|application) code
""")
HERE = phrases("here | our")

#: An occasion that comes round again in the agent's own work.
RECURRING = phrases(rf"""
    (?:whenever|(?:any|every|each) ?time) (?:(?:you|we)(?! (?:(?:get|have) (?:a|time)|can|want|like
    | are ready)\b)|i (?:ask|say|tell))
    | (?:before|after|with|for) (?:every|each|any) (?:\w+ )?{_CHORE}
    | (?:in|of|after) (?:every|each) (?:reply|answer|response|message) | your (?:replies|answers|responses
    | commit messages|explanations|summaries|communication) | (?:things|everything) to me
    | (?:any|every|all|whatever(?! we))\w*(?: (?!can )\S+){{0,3}} (?:you|we) (?:write|create|add|make|give
    | touch|send|produce|leave|generate|open|ship|use|suggest|run|do)
    | ^\w+s you (?:write|create|add|make|open|give) | you \w+ for me | code you write | when i write to you
    | (?:in|for|on|from|keep|make|end|start|sign) (?:every|each|all|any)(?: of)? your
    | when(?:ever)? (?:writing|adding|creating|naming|answering|reviewing) (?:new )?(?:\w+ )?(?:\w+s|code)
    | when(?:ever)? you (?:write|add|create|make|open|give|change|touch) (?:an? |new |\w+s\b|code)\w*
    | ^{UNIVERSAL.pattern}(?=(?: of mine)?,) | when i (?:ask|say) | unless i (?:tell you|say) otherwise
""")
CHECKPOINT = phrases("""
    (?:before|after) (?:you )?(?:commit|push|merg|deploy|releas|open)(?:e|t?ing)?
    | without (?:asking|checking with|my \\w+) | unless i (?:\\w+ )?(?:ask|say|tell)
    | (?:ask(?: me)?|check with me) (?:before|first) | in anything
""")

#: Names a kind: by a quantifier, or by a plural with no article.
_NO_ARTICLE = rf"(?!(?:{PARTICULAR}|an?|my|our|its|some|i|we|you|they|there)\b)"
GENERIC_SUBJECT = phrases(rf"""
    (?:all(?! of th| the| th[eo]se)|every|each(?= {_CHORE})|any)(?!.* should (?!always|never)) | nothing
    | once an?
    | {_NO_ARTICLE}(?:[\w-]+ ){{0,2}}[\w-]+[^\Wsui]s (?:you \w+ |in {PROJECT} )?(?:must|always|never|belong
    | should (?:always|never)|go|live|target|follow|come from|need
    | use|get|are \S+[-_]?case|are \w+ (?:with|by|via|through))
    | our (?:[\w-]+ ){{0,2}}[\w-]+[^\Wsui]s (?:all|always|never)
    | {_NO_ARTICLE}(?:[\w-]+ ){{1,3}}(?:in {PROJECT} )?(?:must (?:always|never)|lives|belongs|goes through
    | happens on|always goes|is \S+ only)
""")
INVARIABLY = phrases("always | never")
QUANTIFIER = phrases(
    "always | never(?! mind) | ever | every | everything | all(?! (?:of )?the| at once| over)"
)
EXCLUSIVE = phrases(r"""
    (?<=, )(?:not|never|no) | instead | rather than | (?<!all )over | only | (?:do|does) not use
""")

#: Says that the alternative is not accepted, which nobody says of a single task.
SANCTION = phrases(r"""
    (?:rejected|bounced|flagged|blocked|fails?|past|through|pass) (?:in |at |by )?(?:code )?review
    | (?:is|are) (?:not (?:allowed|accepted|permitted|welcome|supported here|a thing|an option)
    | useless | pointless | legacy | dead to | out(?= for|$) | banned | forbidden | no good)
    | we (?:do not|never) (?:use|do|keep|allow|write) | (?:another|a different) team owns
    | gets? overwritten | we (?:left|dropped|ditched|moved (?:off|away))
""")

#: Says outright that a statement is for the moment. "Not just for now" says the opposite.
MOMENTARY = phrases(r"""
    (?<!not )(?<!not just )(?<!not only )(?<!not just for )(?<!not only for )(?<!fine )(?:just once
    | (?:just )?this (?:once(?! and)|time)
    | for (?:now|today|tonight|the moment|the time being|the next|the demo|a (?:sec|second|minute|bit))
    | for the rest of (?:the|this) (?:day|session|chat|task) | temporarily | just today
    | (?:for|in|during) (?:this|the current) (?:one|pr|pull request|mr|task|ticket|session|chat|conversation
    | reply|answer|commit|run))
""")

#: Ties a statement to the work in hand, outright or by mentioning it.
TEMPORARY = phrases(rf"""
    {MOMENTARY.pattern} | for the rest of | right now | at the moment | (?<!from )today | tonight | tomorrow
    | (?<!not just )(?<!not just for )(?<!not only )(?:this (?:one|week|morning|afternoon|sprint|round)
    | (?:this|the current|today's) (?:\w+ )?(?:pr|pull request|mr|task|ticket|session|chat|conversation|reply
    | answer|commit|branch|change|fix|refactor|refactoring|migration|run|step|phase|experiment|demo|spike
    | prototype|feature|script|issue|story|review|plan|release|exercise))
    | temporary(?! files?) | throwaway | one[- ]off | (?<!, )yet
    | until(?! i (?:say|tell|ask|approve|confirm)) | while (?:i am|we are|you are at it) | in this case
""")

#: May lead to a rule's last day.
SPAN_OF_DAYS = phrases("until | till? | through | thru | for the next")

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

#: One part of the product, or one occasion.
ONE_PLACE = phrases(rf"""
    ^(?:in|on|for|during) the (?!whole|entire|future|record|most|{_CODEBASE})\w+ | (?:on|at) line \d+
    | for this$
    | (?:in|for|during) the (?:\w+ )?(?:demo|video|benchmark|screenshot|presentation|example|mockup|prototype)
""")
#: Opens a decision about the work in hand.
SUGGESTION = phrases(r"let us | (?:can|could|shall) we")

PAST = phrases("was | were | did | had | used to | yesterday | earlier | last (?:time|week|night) | already")
UNCERTAIN = phrases("""
    maybe | perhaps | might | probably | i (?:think|guess|wonder|thought|believe) | not sure | what if
    | (?:we|i) (?:will|may|could|plan to|are going to|want to) | would be | eventually | some ?day
    | just to (?:check|see|test|try) | so (?:that )?(?:we|i|it) can | in case | lol | haha | kidding
""")
#: Makes somebody else's words the person's own.
ADOPTION = phrases("(?:treat|follow|apply|do|make|stick to|keep to) (?:that|this|it)")
REPORTED = phrases(r"""
    (?<!i )(?<!you )(?<!we )(?:says|said|wrote|thinks|suggests|suggested|recommends
    | told (?:me|us)|insists)
    | according to | (?:complaining|complains|warns|warning) (?:about|that)
    | (?:docs?|people|they|guidelines) (?:says?|states?|recommends?)
    | i (?:read|heard) (?:that|somewhere|online) | the saying
""")
