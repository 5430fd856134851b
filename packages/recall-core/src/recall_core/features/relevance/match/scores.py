"""How relevant a rule is to a tool call or a prompt. Every hook runs this."""

from collections import Counter
from collections.abc import Container, Mapping
from typing import TypeVar

from recall_core.base.text import vocabulary
from recall_core.features.relevance.match.forms import ANCHOR, Subjects, fitting
from recall_core.features.relevance.match.weights import WEIGHTS

Name = TypeVar("Name")

#: The least that a rule scores when a call does just what it names, however many other rules name it too.
CERTAIN = 0.5
#: A prompt or a change with more cues than this shares some with a rule by chance.
USUAL_CUES = 40
PROMPT_THRESHOLD = 1.0
LOCAL_FACTOR = 1.5

_COMMAND_PLACES = frozenset(("program", "launcher", "subcommand", "flag", "argument", "package"))
_CONTENT_PLACES = frozenset(("called", "written", "fragment", "context", "code topic"))
# The roles that say what a rule is about. It counts against the rule if a call has none of their keys.
_SUBJECTS = frozenset(("command", "tool", "path", "file", "literal", "flag", "deed"))
_LIMITS = frozenset(("scope", "language", "topic"))
_PLAIN = frozenset(("word", "phrase"))
_DECISIVE = frozenset(
    (
        ("command", "subcommand"),
        ("tool", "program"),
        ("private", "read"),
        ("private", "path"),
        *(("named", place) for place in ("program", "launcher", "subcommand", "path")),
    )
)
# The rarer roles borrow the weights of their nearest kin.
_WEIGHED_AS = {"private": "path", "file": "path", "named": "literal"}
# One plain word is never enough for a prompt. Two are, and so is one name.
_IN_PROMPTS = {
    **dict.fromkeys(("named", "command", "path", "private", "file", "flag", "deed"), 1.4),
    **dict.fromkeys(("tool", "literal"), 1.2),
    "name": 1.05,
    "choice": 0.8,
    **dict.fromkeys(("word", "layer", "remark", "scope"), 0.65),
    **dict.fromkeys(("phrase", "part", "aside"), 0.4),
    "topic": 0.3,
    **dict.fromkeys(("common", "host"), 0.15),
}
# Stems that a rule may write as a name or as code, but that a prompt uses as plain words.
_EVERYDAY = vocabulary("""
    api app ci cli config css db env form github html http json option query request script sql styl ui url
""")


def relevant_alone(
    rules: Mapping[Name, Mapping[str, str]], cues: Mapping[str, str], subjects: Subjects | None = None
) -> dict[Name, Mapping[str, str]]:
    """Keep the rules that would be shown if each were the only one. `rules` maps each to its triggers.

    The result lacks the plain words that match no cue. They are most of the triggers, and change no score.
    """
    kept: dict[Name, Mapping[str, str]] = {}
    for name, triggers in rules.items():
        telling = {key: role for key, role in triggers.items() if role not in _PLAIN or key in cues}
        if relevance(telling, cues, {}, subjects) > 0:
            kept[name] = telling
    return kept


def scored_together(
    rules: Mapping[Name, Mapping[str, str]],
    cues: Mapping[str, str],
    subjects: Subjects | None = None,
    local: Container[Name] = (),
) -> dict[Name, float]:
    """Score the rules from `relevant_alone`, and leave out those that now fall short.

    A key counts for less if several of them share it. No other rule has a say, so adding one changes nothing.
    The `local` ones are about the part of the repository being worked in, and compete only with each other.
    """
    everywhere = Counter(key for triggers in rules.values() for key in triggers if key in cues)
    here = Counter(key for name in rules if name in local for key in rules[name] if key in cues)
    scores = {}
    for name, triggers in rules.items():
        if name in local:
            least = CERTAIN if _names_changed_file(triggers, cues) else 0
            scores[name] = LOCAL_FACTOR * max(relevance(triggers, cues, here, subjects), least)
        else:
            scores[name] = relevance(triggers, cues, everywhere, subjects)
    return {name: score for name, score in scores.items() if score > 0}


def _names_changed_file(triggers: Mapping[str, str], cues: Mapping[str, str]) -> bool:
    return any(role == "path" and "." in key and cues.get(key) == "path" for key, role in triggers.items())


def relevance(
    triggers: Mapping[str, str],
    cues: Mapping[str, str],
    sharing: Mapping[str, int],
    subjects: Subjects | None = None,
) -> float:
    """Score a rule against a call or a prompt. It should be shown if the score is above 0."""
    score = _by_keys({key: role for key, role in triggers.items() if role != ANCHOR}, cues, sharing)
    return max(score, 0) + CERTAIN if subjects and fitting(triggers, subjects) else score


def _by_keys(triggers: Mapping[str, str], cues: Mapping[str, str], sharing: Mapping[str, int]) -> float:
    matches = [(key, role, cues[key]) for key, role in triggers.items() if key in cues]
    if not matches:
        return -1.0
    if matches[0][2] == "prompt":
        total = sum(_in_prompt(key, role) * _rarity(key, sharing) ** 0.5 for key, role, _ in matches)
        return float(total * _dilution(cues) ** 0.5) - PROMPT_THRESHOLD
    if all(role in ("aside", "common") for _, role, _ in matches):  # it only mentions these in passing
        return -1.0
    score = sum(WEIGHTS.get(name, 0.0) * value for name, value in evidence(triggers, cues, sharing).items())
    return max(score, CERTAIN) if any((role, place) in _DECISIVE for _, role, place in matches) else score


def evidence(
    triggers: Mapping[str, str], cues: Mapping[str, str], sharing: Mapping[str, int]
) -> dict[str, float]:
    """What speaks for or against showing a rule with a call, under the names that the weights have."""
    kind = "command" if next(iter(cues.values()), "") in _COMMAND_PLACES else "change"
    found = {kind: 1.0}
    squares: dict[str, float] = {}
    matched = set()
    for key, role in triggers.items():
        place = cues.get(key)
        if role == "trait":
            found[f"{kind} with {key}"] = 1.0
        elif place and role != "remark" and (place != "read" or role == "private"):
            matched.add(role)
            role, place = _WEIGHED_AS.get(role, role), "path" if place == "read" else place
            is_chance = place in _CONTENT_PLACES and role != "literal"
            strength = _rarity(key, sharing) * (_dilution(cues) if is_chance else 1.0)
            # Squares, so that each further match of a kind adds less: they are often parts of one name.
            for name in (f"{role} in {place}", f"as {role}", f"in {place}"):
                squares[name] = squares.get(name, 0.0) + strength**2
    expected = _LIMITS | _SUBJECTS if matched.isdisjoint(_SUBJECTS) else _LIMITS
    found |= {f"{kind} without {role}": 1.0 for role in expected.intersection(triggers.values()) - matched}
    return found | {name: square**0.5 for name, square in squares.items()}


def _in_prompt(key: str, role: str) -> float:
    weight = _IN_PROMPTS.get(role, 0.0)
    return min(weight, _IN_PROMPTS["word"]) if key in _EVERYDAY else weight


def _rarity(key: str, sharing: Mapping[str, int]) -> float:
    return float(max(sharing.get(key, 1), 1) ** -0.35)


def _dilution(cues: Mapping[str, str]) -> float:
    return min(1.0, float((USUAL_CUES / len(cues)) ** 0.5))
