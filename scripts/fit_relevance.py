"""Refit the weights that choose the rules for a tool call, and print figures for projects left out.

    .venv/bin/uv run --no-sync --with scipy scripts/fit_relevance.py

It learns from the model-written, model-labelled calls in tests/data/actions*.json. Run it after changing
those files or anything in `recall_core.features.relevance.match`.
"""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from recall_core.features.relevance.match import weights
from recall_core.features.relevance.match.cues import Cues, cues_of_call
from recall_core.features.relevance.match.rule_triggers import Triggers, derive, index_keys
from recall_core.features.relevance.match.scores import evidence, relevant_alone, scored_together

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.actions import labelled_action, projects_in

#: The log-odds above which a rule is shown: a missed rule costs more than an idle one.
THRESHOLD = -1.3
PENALTY = 2.5
SMALLEST_WEIGHT = 0.05
HEADER = '"""Written by scripts/fit_relevance.py. `scores.evidence` gives the names their meaning."""\n'


class Call(NamedTuple):
    project: str
    cues: Cues
    #: The rules that the index would find, by their ids.
    candidates: Mapping[str, Triggers]
    sharing: Mapping[str, int]
    relevant: set[str]
    acceptable: set[str]


def read_calls() -> Iterator[Call]:
    for project in projects_in("actions.json") + projects_in("actions_more.json"):
        rules = {rule["id"]: derive(rule["text"]) for rule in project["rules"]}
        sharing = Counter(key for triggers in rules.values() for key in index_keys(triggers))
        for case in project["actions"]:
            cues = cues_of_call(labelled_action(case))
            found = {name: triggers for name, triggers in rules.items() if cues.keys() & index_keys(triggers)}
            yield Call(project["name"], cues, found, sharing, set(case["relevant"]), set(case["acceptable"]))


def bounds(name: str) -> tuple[float | None, float | None]:
    """A match never counts against a rule, nor a missing one for it, whatever a few examples suggest."""
    if " without " in name:
        return None, 0
    return (None, None) if " with " in name or " " not in name else (0, None)


def penalty(name: str) -> float:
    """A role in one place has few examples, so most of its weight should come from the role and the place."""
    return PENALTY * (1 if " in " in name or " without " in name else 0.3 if " " in name else 0.01)


def fit(calls: Iterable[Call]) -> dict[str, float]:
    """Logistic regression."""
    examples = [
        (evidence(triggers, call.cues, call.sharing), name in call.relevant)
        for call in calls
        for name, triggers in call.candidates.items()
        if name not in call.acceptable - call.relevant
    ]
    names = sorted({name for found, _ in examples for name in found})
    values = np.array([[found.get(name, 0.0) for name in names] for found, _ in examples])
    labels = np.array([label for _, label in examples])
    penalties = np.array([penalty(name) for name in names])

    def loss(guess: Any) -> tuple[float, Any]:
        odds = values @ guess
        total = (np.logaddexp(0, odds) - labels * odds).sum() + penalties @ guess**2 / 2
        return total, values.T @ (expit(odds) - labels) + penalties * guess

    best = minimize(loss, np.zeros(len(names)), jac=True, bounds=[bounds(name) for name in names]).x
    return {
        name: round(float(weight) - (0 if " " in name else THRESHOLD), 2)
        for name, weight in zip(names, best, strict=True)
        if abs(weight) >= SMALLEST_WEIGHT
    }


def shown(call: Call) -> set[str]:
    scores = scored_together(relevant_alone(call.candidates, call.cues), call.cues)
    return {name for name in sorted(scores, key=lambda name: -scores[name])[:3] if scores[name] > 0}


def figures(results: Sequence[tuple[Call, set[str]]]) -> str:
    hits = sum(len(names & call.relevant) for call, names in results)
    noise = [(call, len(names - call.relevant - call.acceptable)) for call, names in results]
    quiet = [not count for call, count in noise if not call.relevant]
    return (
        f"shown {hits / sum(len(call.relevant) for call, _ in results):.3f}  "
        f"precision {hits / (hits + sum(count for _, count in noise)):.3f}  "
        f"quiet {sum(quiet) / len(quiet):.3f}"
    )


def main() -> None:
    calls = list(read_calls())
    results: list[tuple[Call, set[str]]] = []
    for project in dict.fromkeys(call.project for call in calls):
        weights.WEIGHTS.clear()
        weights.WEIGHTS.update(fit(call for call in calls if call.project != project))
        left_out = [(call, shown(call)) for call in calls if call.project == project]
        print(f"{project:36}{figures(left_out)}")
        results += left_out
    print(f"{'all':36}{figures(results)}")
    rows = "".join(f'    "{name}": {weight},\n' for name, weight in fit(calls).items())
    Path(weights.__file__).write_text(f"{HEADER}\nWEIGHTS = {{\n{rows}}}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
