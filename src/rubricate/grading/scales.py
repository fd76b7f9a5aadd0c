"""Measures a judge's agreement with people's ratings, and the mean that people would give.

That mean is the labels' own, moved by regression for how far the judge's mean on the drawn answers
is from its mean on all. Its interval is Student's, widened for rare ratings that no draw met.
"""

from collections import Counter
from collections.abc import Sequence
from math import sqrt
from statistics import fmean
from typing import NamedTuple, TypeGuard

from rubricate.core.readonly import readonly
from rubricate.core.suite import Scale
from rubricate.grading.statistics import Interval, paired, student, too_few

_UNSEEN = 3.69
"""A kind of answer that n random labels all missed may still be this many in n, at 97.5%."""


def is_number(value: object) -> TypeGuard[float]:
    """Tell a rating from no verdict, N/A, and true or false."""
    return type(value) in (int, float)


def closeness(said: object, truth: object, scale: Scale | None) -> float:
    """Give 1 for the people's own value, down to 0 for the furthest from it."""
    if scale and is_number(said) and is_number(truth):
        return 1 - abs(said - truth) / (scale.high - scale.low)
    return said == truth


class RatedPair(NamedTuple):
    said: float
    truth: float
    weight: float = 1.0


@readonly
class ScaleAgreement:
    """A figure that is None has its `reason`."""

    grid: Counter[tuple[float, float]]
    """It counts the answers with each pair of ratings: the judge's, then the people's."""
    weighted_kappa: Interval | None = None
    """Its weights are quadratic."""
    error: float | None = None
    """This is the mean distance from the people's rating."""
    bias: Interval | None = None
    """It is above 0 where the judge rates higher."""
    reason: str | None = None

    @property
    def n(self) -> int:
        return self.grid.total()

    @property
    def changed(self) -> int:
        return sum(count for (said, truth), count in self.grid.items() if said != truth)


def scale_agreement(pairs: Sequence[RatedPair]) -> ScaleAgreement:
    grid = Counter((pair.said, pair.truth) for pair in pairs)
    if reason := too_few(len(pairs)):
        return ScaleAgreement(grid, reason=reason)
    weights, gaps = [p.weight for p in pairs], [p.said - p.truth for p in pairs]
    varied = len({pair.truth for pair in pairs}) > 1
    return ScaleAgreement(
        grid,
        weighted_kappa=_weighted_kappa(pairs) if varied else None,
        error=fmean(map(abs, gaps), weights),
        bias=paired(gaps, weights),
        reason=None if varied else "every rating is the same, so κ is undefined",
    )


def _weighted_kappa(pairs: Sequence[RatedPair]) -> Interval:
    """Its interval comes from how far each pair moves it, which is the delta method."""
    said, truth, weights = zip(*pairs, strict=True)
    judges, peoples = fmean(said, weights), fmean(truth, weights)
    seen = [(a - b) ** 2 for a, b, _ in pairs]
    spread = [(a - peoples) ** 2 + (b - judges) ** 2 for a, b, _ in pairs]
    by_chance = fmean(spread, weights) - (judges - peoples) ** 2
    ratio = fmean(seen, weights) / by_chance
    moves = paired(
        [(ratio * e - d) / by_chance for d, e in zip(seen, spread, strict=True)], weights
    )
    assert moves, "there are at least two pairs"
    kappa, half = 1 - ratio, moves.width / 2
    return Interval(kappa, max(-1, kappa - half), min(1, kappa + half))


def corrected_mean(
    labels: Sequence[RatedPair], judged: float, size: int, scale: Scale, undecided: int = 0
) -> Interval:
    """Estimate the people's mean over `size` answers, from their ratings of a random few.

    It is the labels' own mean, moved by regression for how far the judge's mean on those answers
    is from `judged`, its mean on them all. The judge's bias cancels, and a judge that tells
    nothing is ignored. `undecided` draws got no rating, so each may lie at either end.
    """
    said, truth, weights = zip(*labels, strict=True)
    judges, peoples = fmean(said, weights), fmean(truth, weights)
    unlabelled = 1 - len(labels) / (size - undecided)
    count = sum(weights) ** 2 / sum(weight**2 for weight in weights)
    spread = fmean([(a - judges) ** 2 for a in said], weights)
    residual = fmean([(b - peoples) ** 2 for b in truth], weights)
    mean, half = peoples, _half_width(residual, count - 1)
    if spread > 1e-9 and count > 3:
        slope = fmean([(a - judges) * (b - peoples) for a, b, _ in labels], weights) / spread
        left = max(0, residual - slope**2 * spread) * (1 + (judged - judges) ** 2 / spread)
        if (narrower := _half_width(left, count - 2)) < half:
            mean, half = peoples + slope * (judged - judges), narrower
    mean = max(scale.low, min(scale.high, mean))

    def towards(end: int) -> float:
        gap = abs(end - mean)
        reach = min(gap, max(half * sqrt(unlabelled), gap * unlabelled * _UNSEEN / count))
        reach += (gap - reach) * undecided / (len(labels) + undecided)
        return mean + (reach if end > mean else -reach)

    return Interval(mean, towards(scale.low), towards(scale.high))


def _half_width(variance: float, freedom: float) -> float:
    return student(max(1, int(freedom))) * sqrt(variance / max(1, freedom))
