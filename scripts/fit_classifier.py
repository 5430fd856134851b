# /// script
# requires-python = ">=3.11"
# dependencies = ["recall-core", "scikit-learn"]
#
# [tool.uv.sources]
# recall-core = { path = "../packages/recall-core", editable = true }
# ///
"""Refit the classifier's weights and print cross-validated figures.

    .venv/bin/uv run scripts/fit_classifier.py

Each file in tests/data/capture_training holds model-written, model-labelled prompts, with the words in each
that state a durable rule (in `seen`, only its key words). Run this after changing those files, the features
or the lexicon. "Over gate" counts the score alone; the gate also passes some prompts on cues.
"""

import json
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from recall_core.features.capture.classifier.features import features
from recall_core.features.capture.classifier.gate import GATE_SCORE
from recall_core.features.capture.classifier.lexicon.notation import plain
from recall_core.features.capture.classifier.objections import objection
from recall_core.features.capture.classifier.pipeline import judged, situated
from recall_core.features.capture.classifier.statements import Span
from recall_core.features.capture.classifier.weights import BIAS, COMMON, WEIGHTS_FILE, Weights
from recall_core.features.capture.classifier.word_features import words_and_marks

TRAINING = Path(__file__).parents[1] / "tests" / "data" / "capture_training"

#: Each is scored by weights fitted without it. The lexicon was tuned on `seen`, and `plain` and `typical`
#: hold the forms that must not be missed, so those three are only trained on.
WRITERS = ("backend", "systems", "web")
#: These stand for real prompts. Each is the only one of its kind, so it is held out a third at a time.
LIFELIKE = ("lifelike", "midtask", "rambling")
#: Neighbouring prompts in a file are alike, so they are held out together.
RUN_LENGTH = 20

IMPORTANCE = {"plain": 4, "typical": 2}
#: Real prompts seldom hold a rule, so junk among their look-alikes costs more.
LIFELIKE_JUNK_IMPORTANCE = 2

INVERSE_PENALTY = 0.4
#: By kind of feature: the more freedom, the less its weights are pulled towards zero.
FREEDOM = {"common": 1.5, "word": 1.5, "near": 1.25, "pair": 1.05, "stem": 1.05, "suffix": 1.05}
USUAL_FREEDOM = 0.75
MIN_COMMON_COUNT = 25
MIN_FEATURE_COUNT = 3
MAX_WEIGHTS = 6000


class Case(NamedTuple):
    source: str
    #: The round of cross-validation in which it is held out, if any.
    fold: int | None
    prompt: str
    rules: list[Span]


class Example(NamedTuple):
    shares: dict[str, float]
    is_rule: bool
    importance: float


def read_cases() -> Iterator[Case]:
    for path in sorted(TRAINING.glob("*.jsonl")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines()):
            row = json.loads(line)
            prompt = row["prompt"]
            rules = [Span(start := prompt.index(rule), start + len(rule)) for rule in row["rules"]]
            yield Case(path.stem, fold_of(path.stem, number), prompt, rules)


def fold_of(source: str, number: int) -> int | None:
    if source in LIFELIKE:
        return number // RUN_LENGTH % len(WRITERS)
    return WRITERS.index(source) if source in WRITERS else None


def length(span: Span) -> int:
    return span.end - span.start


def overlap(one: Span, other: Span) -> int:
    return max(0, min(one.end, other.end) - max(one.start, other.start))


def examples_in(case: Case, common: Container[str]) -> Iterator[Example]:
    for statement, setting in situated(case.prompt):
        if not objection(statement):
            span = statement.span
            is_rule = any(2 * overlap(span, rule) >= min(length(span), length(rule)) for rule in case.rules)
            shares = {name: feature.share for name, feature in features(statement, setting, common).items()}
            yield Example(shares, is_rule, importance(case))


def importance(case: Case) -> float:
    if case.source in LIFELIKE and not case.rules:
        return LIFELIKE_JUNK_IMPORTANCE
    return IMPORTANCE.get(case.source, 1)


def fit(cases: Sequence[Case]) -> Weights:
    """Fits twice: first to find the features that earn a line in the file, then on those alone."""
    word_counts = Counter(token for case in cases for token in set(words_and_marks(plain(case.prompt))))
    common = frozenset(token for token, count in word_counts.items() if count >= MIN_COMMON_COUNT)
    examples = [example for case in cases for example in examples_in(case, common)]
    counts = Counter(name for example in examples for name in example.shares)
    rough = regress(examples, {name for name, count in counts.items() if count >= MIN_FEATURE_COUNT})
    ranked = sorted(rough, key=lambda name: (-abs(rough[name]), name))
    # The file is also the list of common words, so each of them stays, whatever it weighs.
    listed = {COMMON + token: 0.0 for token in common}
    return Weights(listed | regress(examples, {*ranked[:MAX_WEIGHTS], *listed}), common)


def regress(examples: Sequence[Example], names: Container[str]) -> dict[str, float]:
    columns = DictVectorizer()
    matrix = columns.fit_transform(
        {name: share * freedom(name) for name, share in example.shares.items() if name in names}
        for example in examples
    )
    model = LogisticRegression(C=INVERSE_PENALTY, tol=1e-7, max_iter=2000)
    model.fit(
        matrix, [each.is_rule for each in examples], sample_weight=[each.importance for each in examples]
    )
    weights = {
        name: weight * freedom(name)
        for name, weight in zip(columns.feature_names_, model.coef_[0], strict=True)
    }
    return {name: round(float(weight), 2) for name, weight in (weights | {BIAS: model.intercept_[0]}).items()}


def freedom(name: str) -> float:
    return FREEDOM.get(name.partition(" ")[0], USUAL_FREEDOM)


def outcome(case: Case, weights: Weights) -> list[bool]:
    """With rules: caught, caught or proposed, over the gate. With none: junk, proposed, over the gate."""
    scored = judged(case.prompt, weights)
    passes = any(judgement.score >= GATE_SCORE for _, judgement in scored)

    def kept(*verdicts: str) -> list[Span]:
        return [statement.whole for statement, judgement in scored if judgement.verdict in verdicts]

    def covered(spans: list[Span]) -> bool:
        return all(2 * sum(overlap(span, rule) for span in spans) >= length(rule) for rule in case.rules)

    if case.rules:
        return [covered(kept("rule")), covered(kept("rule", "doubtful")), passes]
    return [bool(kept("rule")), bool(kept("doubtful")), passes]


def cross_validated(cases: Sequence[Case]) -> Iterator[tuple[Case, list[bool]]]:
    for fold in range(len(WRITERS)):
        weights = fit([case for case in cases if case.fold != fold])
        yield from ((case, outcome(case, weights)) for case in cases if case.fold == fold)


def shares(outcomes: Iterable[list[bool]]) -> list[str]:
    return [f"{sum(column) / len(column):.3f}" for column in zip(*outcomes, strict=True)]


def report(results: Sequence[tuple[Case, list[bool]]]) -> None:
    rows = [["", "caught", "or proposed", "over gate", "junk", "proposed", "over gate"]]
    groups = {source: (source,) for source in WRITERS + LIFELIKE} | {"all": WRITERS + LIFELIKE}
    for name, sources in groups.items():
        chosen = [(bool(case.rules), flags) for case, flags in results if case.source in sources]
        with_rules = shares(flags for has_rules, flags in chosen if has_rules)
        rows.append([name, *with_rules, *shares(flags for has_rules, flags in chosen if not has_rules)])
    print("\n".join("".join(cell.rjust(12) for cell in row) for row in rows))


def main() -> None:
    cases = list(read_cases())
    report(list(cross_validated(cases)))
    lines = [f"{name}\t{weight:.2f}\n" for name, weight in sorted(fit(cases).by_feature.items())]
    WEIGHTS_FILE.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
