"""What text looks like when a machine, or somebody else, wrote it."""

import re

from recall_core.features.capture.classifier.lexicon.notation import QUOTED, either, fragments, phrases

MACHINE_OPENING = fragments(r"""
    /[a-z][\w:-]*(?:\s|$) | !\w | \[request interrupted | caveat: | base directory for
    | this (?:session|conversation) is being continued | (?:conversation |session )?summary:
    | [#\s]*(?:system(?: prompt)?|role|persona)\s*[:\n] | \w+ hook (?:feedback|error|success)
    | [#\s]*(?:agents|claude)\.md | (?:you are|you['’]re) (?:now )?(?:an?|the|claude|codex|chatgpt)\b
    | (?:act|acting) as\b | your (?:task|job|role) is\b | as an ai\b
    | (?:here is|below is|the following is) a summary | another language model
""")

#: Starts a line of program output. The lines under it are usually output too.
OUTPUT_LINE = fragments(r"""
    [$❯➜⎿⏺●✓✗✘×⚠│╭╰]\s | >>> | ps [a-z]: | \S+@\S+[: ]\S*[$%#]\s
    | \[?\d{4}[-/]\d\d[-/]\d\d | \[?\d\d:\d\d:\d\d | (?=[a-f]*\d)[0-9a-f]{7,40}\s
    | \[(?!redacted|image|pasted)[\w :./-]{1,30}\] | (?-i:ERROR|WARN|INFO|DEBUG|FATAL|FAIL|PASS|E {2})
    | (?:uncaught )?[\w.]*(?:error|exception|warning|fatal|panic|hint|usage)(?:\[\w+\]| \w*\d+)?:
    | remote: | (?:npm|yarn|pnpm) (?:err|warn|notice) | traceback \( | at \S+ ?\( | file ".*", line
    | \S+[:(]\d+[:,]\d+ | \S+\.\w+:\d+: | \d+:\d+\s+(?:error|warning)
    | diff --git | @@\s | \+\+\+\s | --- a/ | (?:assistant|user|human|system|ai):
""")

#: Starts a line of source code, a table, a block quote or Recall's own notes.
FOREIGN_LINE = fragments(r"""
    (?:[-*] )?\[(?:correction|preference|devops|project-knowledge|failure|solution)\b
    | [>|+{}] | // | /\* | \*/ | --\s | -\s{3} | \d+\s*[|→] | "[\w-]+":
    | (?:const|let|var) \w+ ?[=:] | (?:def|function|fn|func) \w+\( | [\w.]+ =\s
""")

_DOCUMENT = either("""
    readme | docs? | documentation | e-?mail | message | text | prompt | article | post | ticket | issue
    | comments? | review | feedback | logs? | output | error | spec | guide | reply | response | paragraph
    | sentence | notes | transcript | plan | summary | contents? | snippet | copy | description
""")

#: Before a colon, these hand over material to work on.
HANDOVER = phrases(rf"""
    summari[sz]e | translate | proofread | rephrase | reword | says | said | wrote | reads | told me
    | (?:review|explain|rewrite|shorten|improve|read|check|edit|got|getting|seeing|saw|found) th(?:is|ese)
    | (?:here is|here are|below is|this is|from|following|this|paste[d]?) (?:\S+ ){{0,3}}{_DOCUMENT}
    | (?:add|put|append|write|paste|insert) (?:this|these|the following) | sent (?:me|us|this)
    | here is what | suggested | what do you think | saying | to say | to read
    | from (?:the|their|his|her|a) (?:\S+ )?(?:code|wiki|blog|book|thread|slack|manual|tutorial|handbook)
""")

PRESENTATION = phrases(rf"^(?:here is|here are|below is) (?:\S+ ){{0,3}}{_DOCUMENT} | (?:says|said|wrote)$")

#: Asks for instructions meant for another reader, which the sentences after it then dictate.
DICTATION = fragments(r"""
    \b(?:write|draft|create|generate) (?:me )?an? (?:[\w-]+ ){0,2}(?:prompt|persona|policy|guide)(?![\w-])
""")

#: People write about Recall too, so each of these needs more than its name and a verb.
_NOTICE_OPENING = either(rf"""
    Recall (?:learned|proposes|replaced|noted|kept|keeps both|dropped|set aside)\b(?=[^\n"“:]{{0,40}}["“:])
    | Recall (?:stopped|let|could not check) (?:{QUOTED}|a call|one of your)
    | Recall is (?:off, (?:because|so no rule)|not checking what)
    | Recall is paused (?:here|in this project)(?=\.|, so|, and stops)
    | Recall: (?:you are not finished|you reworded|still owed|facts from|\S+ has a mistake)
    | Recall: {QUOTED}+ (?:(?:goes|may go) against|needs approval under)
    | Recall(?: ignores \S+ here| needs SQLite|'s own files, and|'s \S+ plugin )
    | Recall missed [^\n]{{1,80}}, through its deadline
    | Rule \w+ is weakened: | Mirrored from Recall | A copy of Recall's memory
""")
#: What follows a notice to the agent: the rules, already hidden, any steps, and a line of advice.
_ADVICE = r"\n\s*+\0[\0\s]*+(?:(?:First:|-) [^\n]*+\s++)*[^\n]*\b[Tt]he user\b[^\n]*"
#: A notice of Recall's own, to the end of its line or of its advice.
OWN_NOTICE = re.compile(rf"\b{_NOTICE_OPENING}[^\n]*+(?:{_ADVICE})?")

_ID = "[0-9a-f]{8}"
_LABEL = "(?:Rule|Guard|Text|Words|Effect|Owed|Tidied|Agents)"
#: A line that one of Recall's commands printed, as it stands in the prompt. Many of them quote a rule.
OWN_OUTPUT = re.compile(
    rf"""^(?:
      (?:Stored|Already\ known\ as|Proposed|Would\ delete|It\ (?:replaces|may\ conflict\ with))\ {_ID}[:,.]
    | {_ID}\ (?:now\ reads|is\ [a-z]+(?:\ again|,\ with\ its\ guard\ off)?):
    | Rule\ {_ID}\ (?:no\ longer\ enforces|speaks\ of|refers\ to)
    | (?:Deleted|It\ (?:replaces|had\ replaced)):\ [^\n]*\ recall\ restore\ {_ID}\)
    | It\ (?:holds\ for\ (?:its\ project|all\ projects)[,.]|would\ (?:learn|propose)\ the\ )
    | It\ may\ conflict\ with\ another\ rule[.:]
    # A row of a table, whose second cell is quoted or a short name. People put two spaces after sentences.
    | (?:ok|warning|fault|rule|doubtful|passing)\ \ ++(?:"|\S++(?:\ \S++){{0,5}}+(?<![.,!?])\ \ ++\S)
    # A labelled value. The padding is wider than a person's stray space.
    | {_LABEL}\ {{3,}}\S | \ \ {_LABEL}:\ \ +\S
    # That something is absent reads like a ban.
    | No\ [^\n.]{{0,100}}\b(?:is|was|ha(?:s|ve)\ been)\ [^\n.]*\.\ (?:Run\ |See\ )?`recall\ [a-z]
    )[^\n]*""",
    re.MULTILINE | re.VERBOSE,
)
