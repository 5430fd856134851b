"""Finds short orders that can only be meant for every time, such as "no new markdown files".

They have no "always" to raise their score, yet they speak of a kind of thing and of no particular one.
"""

from recall_core.features.capture.classifier.lexicon import scope
from recall_core.features.capture.classifier.lexicon.notation import either, phrases
from recall_core.features.capture.classifier.mood import bare
from recall_core.features.capture.classifier.statements import Statement
from recall_core.features.capture.classifier.surroundings import SETS_TASK, Setting

#: A longer prompt is a brief, whose orders are for its own task.
_MAX_PROMPT_LENGTH = 160

_BAN = either("never | do not | no | avoid | stop")
_TEXTS = either(r"""
    commit (?:messages|subjects|titles|format) | (?:pr|pull request) (?:titles|descriptions|bodies)
    | (?:branch|file|directory) ?nam(?:es|ing) | (?:every|each|any|a) (?:commit|pr|branch)(?! \w+ing)
    | conventional commits | commits | prs | branches
""")
_TRAIT = either(r"""
    quoted | emojis? | conventional | characters | chars | period | full stop | ticket | issue number
    | co-authored-by | attribution | footer | capital | \w+[-_]?case
""")
_ORDER = either(rf"(?:git: )?(?:{_BAN}|always|keep|leave|use|write|prefix|name|reference)")
_OBLIGATION = either("must | should | can not | start | max")
_TOOL = either(r"mcp\w* | websearch | webfetch | \w+ tool")
_KINDS = either("files | prs | pull requests | issues | tickets | branches | emails | migrations | releases")
_ASKING = either("without (?:asking|my) | unless i")
_ONE_TEXT = either("commit (?:message|subject|title) | (?:pr|pull request) (?:title|description|body)")
_CODE = either(r"quoted | git \w+ | \w*\.\w+(?:\(\))? | \w+(?:!|\(\))")

_CONVENTION = phrases(rf"""
    ^(?=.*\b{_TEXTS})(?=.*\b{_TRAIT})(?:{_ORDER}|.*{_TEXTS}(?::| {_OBLIGATION}))
    | ^(?=.*\b{_ONE_TEXT})(?=.*\b{_TRAIT})(?:always|never)
    | ^never \w+ .*(?:on my behalf|in my name)
    | ^always .*(?:ticket|issue) .*(?:commit|pr|branch)
    | ^(?:{_BAN}|use .*, not) (?:use |using |call |touch )?(?:the )?(?:\w+ )?{_TOOL}
    | ^{_BAN} (?:use |using )?(?:emojis|em[- ]dashes|the (?:words?|phrases?) quoted)
    | ^(?:{_BAN}|quit) (?:say|saying|tell me) quoted | ^(?:the )?quoted (?:tool )?must never
    | ^no (?:new|more) (?:\S+ )?files | ^{_BAN} (?:create|put) (?:\S+ ){{0,2}}files (?:in|outside|under)
    | ^{_BAN} \w+ (?:\w+ ){{0,2}}(?:{_KINDS}|messages) {_ASKING} | ^never (?:\w+ ){{1,2}}{_KINDS}(?=,|\W*$)
    | ^(?:always )?(?:ask me|get my approval) before \w+ing (?:an?|any|the quoted tool)
    | ^(?:avoid|no) {_CODE}(?:,| or| and) (?:quoted|git \w+|\.?\w+(?:!|\(\)))
    | ^(?:forbidden|banned)(?: commands)?: quoted | ^never:? (?:run|use|call|hardcode) quoted
""")
_PARTICULAR = phrases(r"it | this | that | these | those | them | here | yet | now | again | for the | until")
_DOUBTS = (scope.TEMPORARY, scope.SUGGESTION, scope.UNCERTAIN)


def convention_in(statement: Statement, setting: Setting) -> str | None:
    """Return the reason if the statement sets a convention, in a prompt that is about nothing else."""
    if setting.length > _MAX_PROMPT_LENGTH or SETS_TASK in setting.signs:
        return None
    words = bare(statement.words)
    if not _CONVENTION.match(words) or any(doubt.search(statement.in_context) for doubt in _DOUBTS):
        return None
    # What follows a comma may be a reason, in which "it" is harmless.
    order = words.partition(";")[0].partition(", it ")[0]
    return None if _PARTICULAR.search(order) else "speaks of every commit, tool call or file of a kind"
