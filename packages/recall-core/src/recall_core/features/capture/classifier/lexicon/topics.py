"""English words that say what a statement is about."""

from recall_core.features.capture.classifier.lexicon.notation import either, phrases
from recall_core.shell import catalogue

# Only the jobs for which people state a preference. Each name costs the prompt hook time in several patterns.
_PROGRAMS = catalogue.programs(
    "packages", "test", "lint", "format", "typecheck", "launch", "container", "search"
)
TOOL_NAME = either(rf"""
    {" | ".join(sorted(_PROGRAMS))} | deno | pipx | venv | gradle | maven | brew | unittest | playwright
    | cypress | ripgrep | gh | powershell | bash | zsh | httpx | axios | lodash | pathlib | date-fns | dayjs
    | polars | alembic
""")
_PROCESS = either(r"""
    git | commit(?:s|ted|ting)? | (?:force[- ])?push(?:es|ed|ing)? | merg(?:e|es|ed|ing) | rebas(?:e|ing)
    | squash | branch(?:es)? | prs? | pull requests? | deploy(?:s|ed|ing|ments?)? | releases? | ci | builds?
    | lint(?:er|ing)? | tests? | migrations? | prod(?:uction)? | staging | changelog | lockfile | infra
    | terraform | k8s | kubectl | workflows? | ruff | pytest | mypy | eslint | prettier | formatter
    | type-?check(?:er|s)?
""")
_STYLE = either(r"""
    comments? | docstrings? | type (?:hints?|annotations?) | imports? | exports? | tabs | spaces | indent\w*
    | semicolons? | (?:single|double) quotes | naming | \w+[-_]case | (?:camel|pascal)case | emojis?
    | em[- ]dash\w* | dependenc(?:y|ies) | secrets | credentials | hard[- ]?cod\w+ | mock(?:s|ing)? | logging
    | console\.log | (?:file|variable|function|table|column) ?names | timestamps | utc | schema | sql | orm
    | queries | enums | exceptions | early returns | inline styles | (?:functional|class) components
    | composition | style | (?:markdown|md|notes|summary|documentation) files | readme | ternar\w+ | async
    | magic numbers | generated | types | ts-ignore | noqa | line length | alt text | backwards? compat\w*
    | singletons | deps | print statements? | logger | fixtures | compiler | todos? | logs | pii
    | business logic | controllers | trailing commas | linter | translations? (?:files?|keys) | i18n
    | design tokens | identifiers | variables? | interfaces | unwrap
    | (?:bare )?except(?= anywhere| blocks?| clauses?) | package manager | libraries | frameworks? | globals
    | styling | css | typescript | javascript | python | [\w-]+ (?:pattern|injection|layer) | seeds?
    | source files? | shell | scripts | env(?:ironment)? var\w* | api keys | abbreviations | assert\w*
    | code (?:style|review|comments) | (?:new|any|all) code | state management | error handling
""")
_CONVERSATION = either("""
    (?:ask|tell|show|give|answer|warn|call|to|with) me | answers | replies | responses | explanations
    | summaries | apologi[sz]\\w+ | english | spelling | concise | bullet points | preamble | permission
    | jargon | paragraphs | (?:telling|asking) me | chatty | verbose
""")

#: How software gets written, as against what this software does.
CRAFT = phrases(f"{TOOL_NAME} | {_PROCESS} | {_STYLE} | {_CONVERSATION}")
PROCESS = phrases(_PROCESS)
TOOL = phrases(TOOL_NAME)

_WIDGET = either("""
    button | modal | dialog | popup | page | screen | form | field | input | dropdown | menu | sidebar
    | navbar | header | footer | banner | tooltip | toast | spinner | icon | card | tab | panel | list | chart
    | map | window | cursor | row | badge | logo | image | cart | player | game | bot | dashboard | slider
    | view | label | title | timer | counter | toggle | link | bar | notification | total | price | score
    | post | grid | flow | wizard | invoice | checkout | email | order | coupon | feed
""")

#: What the program under construction should do.
FEATURE = phrases(rf"""
    (?:the|this(?! game)|that|each) (?:\S+ ){{0,2}}{_WIDGET}s?(?! (?:layer|names?))
    | (?:users?|customers?|admins?|visitors?|players?|guests?|someone|(?<!other )people) (?:\w+ )?(?:should
    | must|can|clicks?
    | sees?|gets?|taps?|opens?|logs?|selects?|enters?|has|have|needs?|will|is|are)
    | (?:should|must|always|never|needs? to) (?:always |never |not |only )?(?:be )?(?:show(?! me) | shown
    | display(?:ed)?
    | appear|visible|hidden|redirect|scroll|expire|render|able|enabled|disabled|selected|sorted|on top)
    | (?:the|this) (?:\S+ )?(?:function|method|endpoint|script|app|job|worker|handler|tool|command
    | system|parser
    | output|result|response|api|agent|model|server) (?:should|must|needs|has to|will) | clicks? | clicked
    | clicking | hover | \d+ ?px | (?:every|each) {_WIDGET} (?:needs|should|gets) | make it so
    | so that (?:it|before|after|when) | that runs | on (?:startup|load|launch)
    | the (?:job|worker|cron|app|endpoint) (?:runs|sends|starts|returns)
    | (?:to|for) (?:\S+ ){{0,2}}(?:users|customers|visitors|players|guests)
""")

#: What is wrong, or what counts as done.
FAULT = phrases(r"""
    crash(?:es|ed|ing)? | fail(?:s|ed) | (?:is|are|keeps?) failing | hangs | freezes | broken? | breaks | bug
    | (?<!picks )(?<!uses )the wrong
    | that is (?:the|why|what) (?!rule|convention|standard|policy|term)\w+ | (?:not|never) work(?:s|ing)?
    | times out
    | (?:gets?|getting|throws|gives|returns) (?:an? |the )?(?:\S+ )?(?:error|[45]\d\d|null|undefined)
    | (?:is|are)(?: \w+)? (?:wrong|slow|missing|flaky|down|empty|red|a mess|messy|outdated|ugly|stale|huge)
    | still | seems? | for some reason | somehow | twice | keeps \w+ing
    | (?:must|should|to) (?:all )?(?:pass|work|compile)(?! \w+-| offline| with\w* )
""")

#: With its subject dropped, a complaint looks like an order: "always get a 500".
SYMPTOM = phrases(r"""
    ^(?:we )?(?:always|never) (?:get|see|receive|hit an?|end up|have (?:to|this|trouble)|crash|reach|find
    | run into|run out)
""")

#: Things a running program does. As an order, one of these is more likely a specification than a habit.
RUNTIME_ACTION = phrases(r"""
    ^(?:always|never) (?:sort|return|send|retry|wait|fetch|load|open|close|export|block|allow|round|reset|pick
    | select|set|play|start with|refresh|fall back|cache|save|accept|reject|hide|randomi[sz]e|process)
    | ^(?:if|when|whenever|once) (?!you|i |we |in doubt|unsure|possible|\w+ing\b)\w+
""")

RUNTIME_CONDITION = phrases(r"(?:if|when|whenever) (?:there|the|an?|no|it is(?! possible))")

#: Values to pick between for one spot.
VALUE = phrases(r"""
    \d[\w.%]* | red | green | blue | black | white | gr[ae]y | yellow | orange | purple | bold | left | right
    | true | false | get | post | put | min | max | mean | median
""")

#: A file that the host attaches to the prompt.
ATTACHMENT = phrases(r"@[\w./-]*\.\w+")

COPULA = phrases("is | are | lives? | listens | runs | uses | starts")
