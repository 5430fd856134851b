"""The fitted weights, as `scripts/fit_classifier.py` writes them."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

WEIGHTS_FILE = Path(__file__).with_name("weights.tsv")

#: The weight that every statement starts with.
BIAS = "bias"
#: Opens the name of each word that was seen often enough to stand for itself in a phrase.
COMMON = "common "


class Weights(NamedTuple):
    #: What each feature adds to the log-odds that a statement is a rule.
    by_feature: Mapping[str, float]
    common: frozenset[str]


@cache
def fitted() -> Weights:
    rows = [line.split("\t") for line in WEIGHTS_FILE.read_text(encoding="utf-8").splitlines()]
    by_feature = {name: float(weight) for name, weight in rows}
    return Weights(
        by_feature, frozenset(name.removeprefix(COMMON) for name in by_feature if name.startswith(COMMON))
    )
