"""95% intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

Z = 1.959964
FEWEST_LABELS = 10
"""Under this many, no figure is given."""

_SMALL_T = {1: 12.706, 2: 4.303, 3: 3.182}


@dataclass(frozen=True, slots=True)
class Interval:
    value: float
    low: float
    high: float

    @property
    def width(self) -> float:
        return self.high - self.low


def too_few(labels: int) -> str | None:
    if labels >= FEWEST_LABELS:
        return None
    return f"too few labels ({labels} of the {FEWEST_LABELS} needed)" if labels else "no labels yet"


def wilson(share: float, count: float) -> Interval:
    centre = (share + Z**2 / (2 * count)) / (1 + Z**2 / count)
    half = Z * sqrt(share * (1 - share) / count + Z**2 / (4 * count**2)) / (1 + Z**2 / count)
    return Interval(share, max(0.0, centre - half), min(1.0, centre + half))


def paired(differences: Sequence[float], weights: Sequence[float] = ()) -> Interval | None:
    """The mean of paired differences, by Student's t. None with fewer than two.

    One unit of squared spread is added, so that a few equal differences claim no certainty.
    """
    count = len(differences)
    if count < 2:
        return None
    pairs = list(zip(differences, weights or [1.0] * count, strict=True))
    total = sum(weight for _, weight in pairs)
    mean = sum(difference * weight for difference, weight in pairs) / total
    spread = sum(w**2 * ((difference - mean) ** 2 + 1 / count) for difference, w in pairs)
    half = _student(count - 1) * sqrt(spread * count / (count - 1)) / total
    return Interval(mean, mean - half, mean + half)


def _student(freedom: int) -> float:
    """The 97.5th percentile of t, by its series in 1/freedom."""
    terms = (Z, 2.37227, 2.82250, 2.55585, 1.58953)
    return _SMALL_T.get(freedom) or sum(term / freedom**power for power, term in enumerate(terms))
