"""Gives 95% intervals, and how often a judge's yes or no matches the truth. MET is positive."""

from collections.abc import Sequence
from dataclasses import replace
from math import copysign, sqrt
from statistics import fmean
from typing import NamedTuple

from rubricate.core.claims import Preference
from rubricate.core.readonly import readonly

Z = 1.959964
FEWEST_LABELS = 10
"""Under this many, no figure is given."""

_SMALL_T = {1: 12.706, 2: 4.303, 3: 3.182}


@readonly
class Interval:
    value: float
    low: float
    high: float

    @property
    def width(self) -> float:
        return self.high - self.low

    def __str__(self) -> str:
        """Write it as a percentage, with its ends in brackets."""
        ends = f" ({self.low * 100:.0f}–{self.high * 100:.0f})" if self.width else ""
        return f"{self.value:.0%}{ends}"


def too_few(labels: int) -> str | None:
    if labels >= FEWEST_LABELS:
        return None
    return f"too few labels ({labels} of the {FEWEST_LABELS} needed)" if labels else "no labels yet"


def wilson(share: float, count: float) -> Interval:
    centre = (share + Z**2 / (2 * count)) / (1 + Z**2 / count)
    half = Z * sqrt(share * (1 - share) / count + Z**2 / (4 * count**2)) / (1 + Z**2 / count)
    return Interval(share, max(0.0, centre - half), min(1.0, centre + half))


def paired(differences: Sequence[float], weights: Sequence[float] = ()) -> Interval | None:
    """Give the mean of paired differences, by Student's t, or None with fewer than two.

    One unit of squared spread is added, so that a few equal differences claim no certainty.
    """
    count = len(differences)
    if count < 2:
        return None
    pairs = list(zip(differences, weights or [1.0] * count, strict=True))
    total = sum(weight for _, weight in pairs)
    mean = sum(difference * weight for difference, weight in pairs) / total
    spread = sum(w**2 * ((difference - mean) ** 2 + 1 / count) for difference, w in pairs)
    half = student(count - 1) * sqrt(spread * count / (count - 1)) / total
    return Interval(mean, mean - half, mean + half)


def bounded_mean(differences: Sequence[float], bound: float) -> Interval | None:
    """Give the mean of paired differences that lie within ±`bound`, or None with fewer than two.

    This is a score interval, which is Wilson's where there are two values. Each end is where the
    mean would lie if unseen tests went the other way as far as any seen test went, so a few
    tests that happen to agree claim little. Student's t holds under 90% there.
    """
    count = len(differences)
    if count < 2:
        return None
    mean = fmean(differences)
    variance = sum((each - mean) ** 2 for each in differences) / (count - 1)
    # A test that did not change says nothing of how large a change can be.
    reach = max(*map(abs, differences), bound * differences.count(0) / count)
    k = Z**2 / count

    def towards(extreme: float) -> float:
        """Solve shift² = k · (the variance once that much weight has moved to the extreme)."""
        if (gap := abs(extreme - mean)) < 1e-9:
            return mean
        b = k * (variance - gap**2) / gap
        shift = (sqrt(b**2 + 4 * (1 + k) * k * variance) - b) / (2 * (1 + k))
        half_step = reach / (2 * count)  # the continuity correction
        return mean + copysign(min(gap, shift + half_step), extreme - mean)

    return Interval(
        mean, towards(-bound if mean < 0 else -reach), towards(bound if mean > 0 else reach)
    )


def student(freedom: int) -> float:
    """Give the 97.5th percentile of t, by its series in 1/freedom."""
    terms = (Z, 2.37227, 2.82250, 2.55585, 1.58953)
    return _SMALL_T.get(freedom) or sum(term / freedom**power for power, term in enumerate(terms))


class Pair(NamedTuple):
    said: bool
    truth: bool
    weight: float = 1.0
    unwanted: bool = False
    """The criterion describes a fault, so MET is a miss."""


@readonly
class Agreement:
    """Weighted cells are scaled to add up to n. A figure that is None has its `reason`."""

    n: int
    tp: float
    fp: float
    fn: float
    tn: float
    accuracy: Interval | None = None
    baseline: float | None = None
    """This is the accuracy of always giving the commonest label."""
    kappa: Interval | None = None
    passes_a_miss: Interval | None = None
    fails_a_hit: Interval | None = None
    reason: str | None = None


def agreement(pairs: Sequence[Pair]) -> Agreement:
    """Votes have no passes or misses, so they get only an accuracy."""
    if pairs and isinstance(pairs[0].truth, Preference):
        reason = too_few(len(pairs))
        accuracy = None if reason else wilson(*weighted_share(pairs, right=True))
        return Agreement(len(pairs), 0, 0, 0, 0, accuracy, reason=reason)
    total = sum(pair.weight for pair in pairs)
    tp, fp, fn, tn = shares = [
        sum(pair.weight for pair in pairs if pair[:2] == cell) / (total or 1)
        for cell in ((True, True), (True, False), (False, True), (False, False))
    ]
    n = len(pairs)
    counts = Agreement(n, _tidy(tp * n), _tidy(fp * n), _tidy(fn * n), _tidy(tn * n))
    if reason := too_few(len(pairs)):
        return replace(counts, reason=reason)
    right, effective = weighted_share(pairs, right=True)
    both = bool(tp + fn and fp + tn)
    return replace(
        counts,
        accuracy=wilson(right, effective),
        baseline=max(tp + fn, fp + tn),
        kappa=_kappa_interval(shares, effective) if both else None,
        passes_a_miss=_share_wrong([pair for pair in pairs if pair.truth == pair.unwanted]),
        fails_a_hit=_share_wrong([pair for pair in pairs if pair.truth != pair.unwanted]),
        reason=None if both else "every label is the same, so κ is undefined",
    )


def weighted_share(pairs: Sequence[Pair], *, right: bool) -> tuple[float, float]:
    """Give the share that is right, or wrong, and Kish's effective sample size.

    That size is under the count where weights are uneven, since they tell less than even ones.
    """
    total = sum(pair.weight for pair in pairs)
    chosen = sum(pair.weight for pair in pairs if (pair.said == pair.truth) is right)
    return min(1.0, chosen / total), total**2 / sum(pair.weight**2 for pair in pairs)


def _share_wrong(pairs: Sequence[Pair]) -> Interval | None:
    return wilson(*weighted_share(pairs, right=False)) if pairs else None


def _tidy(count: float) -> float:
    rounded = round(count, 6)
    return int(rounded) if rounded.is_integer() else rounded


def _kappa(tp: float, fp: float, fn: float, tn: float) -> tuple[float, float]:
    """Give cohen's κ, and the agreement that chance alone gives."""
    chance = (tp + fp) * (tp + fn) + (fn + tn) * (fp + tn)
    return (tp + tn - chance) / (1 - chance), chance


def _kappa_interval(shares: Sequence[float], count: float) -> Interval:
    """Use the variance of Fleiss, Cohen and Everitt, with half a label added to each cell.

    Without that, a short run of perfect agreement would claim an interval of no width.
    """
    tp, fp, fn, tn = ((share * count + 0.5) / (count + 2) for share in shares)
    kappa, chance = _kappa(tp, fp, fn, tn)
    said, true = tp + fp, tp + fn
    variance = (
        tp * (1 - (said + true) * (1 - kappa)) ** 2
        + tn * (1 - (2 - said - true) * (1 - kappa)) ** 2
        + (1 - kappa) ** 2 * (fp * (1 - said + true) ** 2 + fn * (1 + said - true) ** 2)
        - (kappa - chance * (1 - kappa)) ** 2
    ) / (count * (1 - chance) ** 2)
    half, value = Z * sqrt(max(0, variance)), _kappa(*shares)[0]
    return Interval(value, max(-1, min(value, kappa - half)), min(1, max(value, kappa + half)))


def percent_range(interval: Interval | None) -> str:
    return str(interval or "–")


def kappa_range(kappa: Interval | None) -> str:
    return f"{kappa.value:.2f} ({kappa.low:.2f} to {kappa.high:.2f})" if kappa else "–"


@readonly
class EngineRecord:
    """Counts the findings of every review by this engine with these settings."""

    name: str
    real: int
    false: int

    @property
    def reason(self) -> str | None:
        return too_few(self.real + self.false)

    @property
    def precision(self) -> Interval | None:
        count = self.real + self.false
        return None if self.reason else wilson(self.real / count, count)


def points_range(change: Interval, name: str = "") -> str:
    """Word a change in a rate. One that rounds to nothing is +0, whichever side it is on."""
    value, low, high = (round(100 * end) for end in (change.value, change.low, change.high))
    return f"{value:+} points ({name}{low:+} to {high:+})"
