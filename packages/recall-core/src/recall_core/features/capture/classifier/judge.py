"""Weighs whether a statement is meant to outlast the task, by adding up the weights of its features."""

from collections import defaultdict
from collections.abc import Mapping
from math import inf
from typing import Literal, NamedTuple

from recall_core.base import clock
from recall_core.features.capture.classifier.bans import lasting_ban_in, without_remedy
from recall_core.features.capture.classifier.conventions import convention_in
from recall_core.features.capture.classifier.features import WORDING, features
from recall_core.features.capture.classifier.lexicon import scope
from recall_core.features.capture.classifier.lexicon.notation import plain
from recall_core.features.capture.classifier.mood import Mood, bare, main_clause
from recall_core.features.capture.classifier.objections import objection
from recall_core.features.capture.classifier.pronouns import loose_pronoun
from recall_core.features.capture.classifier.routines import routine_in
from recall_core.features.capture.classifier.signs import LASTING, Sign
from recall_core.features.capture.classifier.statements import Statement
from recall_core.features.capture.classifier.surroundings import POSITIONS, Setting
from recall_core.features.capture.classifier.weights import BIAS, Weights
from recall_core.language.scope import read_scope

#: Log-odds. The first is above what cross-validation suggests, since real prompts are messier.
RULE_SCORE = 1.8
DOUBTFUL_SCORE = -0.4
#: Most real prompts are jobs and remarks, so one of those needs more before it asks for attention.
_DOUBTFUL_SCORE_OF_MOOD = {Mood.TASK: 0.3, Mood.OTHER: -0.1}
_BRIEF_LENGTH = 200
_REACHING = (scope.STANDING, scope.PROJECT_WIDE, scope.RECURRING, scope.REMINDER, scope.INVARIABLY)

#: The training prompts are short, so the suspicion of longer briefs is set by hand: a point at each length.
_DOCUMENT_LENGTHS = (600, 1200, 2500)
#: Added to the fitted weight of "from now on", because ignoring those words is the worst kind of miss.
_SAID_TO_LAST = 3.1

_STANDING_MOODS = (
    Mood.ABSOLUTE, Mood.POLICY, Mood.CHOICE, Mood.CEASE, Mood.OBLIGATION, Mood.PROHIBITION, Mood.MANNER,
)  # fmt: skip

_MAX_SIGNS_CITED = 3
_MAX_WORDS_CITED = 2
_WORTH_CITING = 0.3


class Judgement(NamedTuple):
    #: "passing" means for the moment only, so nothing is stored. A "doubtful" one becomes a proposal.
    verdict: Literal["rule", "doubtful", "passing"]
    why: str
    score: float


def judge(statement: Statement, setting: Setting, weights: Weights) -> Judgement:
    """Judge the statement. One with an unexplained pronoun is no rule, but keeps its score for the gate."""
    judgement = _weighed(statement, setting, weights)
    if judgement.score > -inf and (ban := without_remedy(statement)):
        judgement = max(judgement, _weighed(ban, setting, weights), key=lambda each: each.score)
    if (
        judgement.verdict != "passing"
        and not statement.leaned_on
        and (word := loose_pronoun(statement.words))
    ):
        return Judgement("passing", f"the prompt does not say what '{word}' refers to", judgement.score)
    return judgement


def _weighed(statement: Statement, setting: Setting, weights: Weights) -> Judgement:
    if last_day := _last_day_of_rule(statement):
        return Judgement("rule", f"an order that says how long it lasts: until {last_day}", RULE_SCORE)
    if reason := objection(statement):
        return Judgement("passing", reason, -inf)
    worth = _worth(statement, setting, weights)
    score = weights.by_feature[BIAS] + sum(worth.values())
    if score >= RULE_SCORE:
        return Judgement("rule", "; ".join(_reasons(worth)), score)
    for form in (_request_to_remember, routine_in, convention_in, lasting_ban_in):
        if reason := form(statement, setting):
            return Judgement("rule", reason, RULE_SCORE)
    if score >= _score_to_propose(statement, setting):
        return Judgement(
            "doubtful", "; ".join([*_reasons(worth), "it may be meant for this task only"]), score
        )
    against = _reasons({sign: -weight for sign, weight in worth.items()})
    return Judgement("passing", "; ".join([*against, "too little shows that it is meant to last"]), score)


def _score_to_propose(statement: Statement, setting: Setting) -> float:
    """In a brief, a job or a remark is part of the task unless its words reach further."""
    mood, _ = main_clause(statement.words)
    if mood not in _DOUBTFUL_SCORE_OF_MOOD:
        return DOUBTFUL_SCORE
    if setting.length > _BRIEF_LENGTH and not any(each.search(statement.in_context) for each in _REACHING):
        return RULE_SCORE
    return _DOUBTFUL_SCORE_OF_MOOD[mood]


def _last_day_of_rule(statement: Statement) -> str | None:
    """Return the last day of a ban, a choice or a policy, if that is not today. It outlasts the task."""
    if not scope.SPAN_OF_DAYS.search(statement.words):
        return None
    reading = read_scope(statement.typed, today := clock.today())
    rest = statement._replace(words=plain(reading.rest), typed=reading.rest)
    if (
        reading.until in (None, today.isoformat())
        or objection(rest)
        or scope.DEICTIC.search(bare(rest.words))
    ):
        return None
    mood, clause = main_clause(rest.words)
    return reading.until if mood in _STANDING_MOODS or clause.startswith("use ") else None


def _worth(statement: Statement, setting: Setting, weights: Weights) -> dict[Sign, float]:
    worth: dict[Sign, float] = defaultdict(float)
    for name, (sign, share) in features(statement, setting, weights.common).items():
        worth[sign] += weights.by_feature.get(name, 0) * share
    for sign in worth:
        if sign.meaning == LASTING:
            worth[sign] += _SAID_TO_LAST
    worth[Sign("is part of a long brief")] -= sum(setting.length > limit for limit in _DOCUMENT_LENGTHS)
    return worth


def _request_to_remember(statement: Statement, setting: Setting) -> str | None:
    """Return the reason if the person asks outright to have this remembered.

    Such a request skips scoring, unless the prompt is long enough to be a document.
    """
    if setting.is_memo:
        return "marked as a memo with '#'"
    words = statement.in_context
    request = scope.MEMORISE.search(words) or (not setting.nearby and scope.MEMO.match(words))
    if request and setting.length <= min(_DOCUMENT_LENGTHS):
        return f"asks to be remembered: '{request[0]}'"
    return None


def _reasons(worth: Mapping[Sign, float]) -> list[str]:
    """The signs, and then the words, that weighed most."""
    weighty = sorted((sign for sign in worth if worth[sign] >= _WORTH_CITING), key=lambda sign: -worth[sign])
    signs = [sign for sign in weighty if sign.meaning not in (WORDING, *POSITIONS)][:_MAX_SIGNS_CITED]
    reasons = [f"{meaning}: '{shown_by}'" if shown_by else meaning for meaning, shown_by in signs]
    quotes = [shown_by for meaning, shown_by in weighty if meaning == WORDING and shown_by[:1].isalnum()]
    wider = [*quotes, *(sign.shown_by for sign in signs)]
    words = [f"'{quote}'" for quote in quotes if sum(quote in other for other in wider) == 1]
    return [*reasons, f"{WORDING}: {', '.join(words[:_MAX_WORDS_CITED])}"] if words else reasons
