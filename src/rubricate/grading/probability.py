"""Reads a quick judge's probability of MET, fits its threshold, and tests its use."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from rubricate.core.ids import digest
from rubricate.core.suite import Test
from rubricate.grading.statistics import Z

USUAL_THRESHOLD = 0.5
FEWEST_OF_EACH = 5
"""A threshold, or a test of the probability's use, needs this many MET and NOT MET labels."""

_LEAST_MASS = 0.1
"""With less on Yes and No together, the model was about to say something else."""
_UNSURE_WITHIN = 0.15


class Scored(NamedTuple):
    """Holds a judge's probability of MET, beside what people said."""

    probability: float
    met: bool


def probability_of_yes(logprobs: Mapping[str, float]) -> float | None:
    """Read the likeliest first tokens, in any case and spacing. Give None for other words."""
    mass = {"yes": 0.0, "no": 0.0}
    for token, logprob in logprobs.items():
        if (word := token.strip(" \n▁Ġ*").lower()) in mass:
            mass[word] += math.exp(min(logprob, 0))
    total = sum(mass.values())
    return mass["yes"] / total if total >= _LEAST_MASS else None


def is_held_out(test: Test) -> bool:
    """Say whether labels on this test measure a tuned judge, and so are never used to tune one.

    The side follows from what the test asks, so it is the same in every session and for every
    model, and nothing that a person does can move it.
    """
    return int(digest(*test.turns[0].prompt.casefold().split()), 16) % 2 == 1


def fit_threshold(labels: Sequence[Scored]) -> float | None:
    """Find the cut that best catches both kinds of label, or None with too few of either."""
    met, not_met = _by_label(labels)
    if min(len(met), len(not_met)) < FEWEST_OF_EACH:
        return None

    def merit(cut: float) -> tuple[int, float]:
        kept, caught = len(met) - bisect_left(met, cut), bisect_left(not_met, cut)
        return kept * len(not_met) + caught * len(met), -abs(cut - USUAL_THRESHOLD)

    values = sorted({*met, *not_met})
    return max([USUAL_THRESHOLD, *((a + b) / 2 for a, b in pairwise(values))], key=merit)


def predicts(labels: Sequence[Scored]) -> bool | None:
    """Say whether it ranks MET labels above the rest beyond chance, or give None with too few.

    This is the Mann-Whitney test, one-sided at 2.5%.
    """
    met, not_met = _by_label(labels)
    if min(len(met), len(not_met)) < FEWEST_OF_EACH:
        return None
    pairs = len(met) * len(not_met)
    above = sum(bisect_left(not_met, p) + bisect_right(not_met, p) for p in met) / 2
    return above - pairs / 2 > Z * math.sqrt(pairs * (len(labels) + 1) / 12)


def is_unsure(probability: float, threshold: float) -> bool:
    return abs(probability - threshold) < _UNSURE_WITHIN


def _by_label(labels: Sequence[Scored]) -> tuple[list[float], list[float]]:
    ordered = sorted(labels)
    return [p for p, met in ordered if met], [p for p, met in ordered if not met]
