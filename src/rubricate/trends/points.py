"""A criterion's verdicts in one session or week, and the rate of misses that they show.

Verdicts on one test count for less as far as they go together.

Only a point's own labels correct it. In simulations, 200 earlier labels narrowed the interval from
17 points to 6, but it then held the truth only 71% of the time when the rate had risen.
"""

from collections.abc import Iterable, Sequence
from math import hypot
from typing import NamedTuple

from rubricate.core.readonly import readonly
from rubricate.grading.statistics import Interval, Z, wilson


class Counts(NamedTuple):
    """Counts of verdicts. They add up over sessions."""

    passed: int = 0
    missed: int = 0
    undecided: int = 0
    machine_passed: int = 0
    machine_missed: int = 0
    """As the checks and judges had it, before any person overruled them."""
    sure: int = 0
    """Verdicts that a person or an exact check gave."""
    sure_missed: int = 0
    missed_squared: int = 0
    missed_by_decided: int = 0
    decided_squared: int = 0
    """These three are summed over tests, and show how far a test's verdicts go together."""

    @staticmethod
    def total(counts: Iterable["Counts"]) -> "Counts":
        return Counts(*map(sum, zip(*counts, strict=True)))

    @property
    def decided(self) -> int:
        return self.passed + self.missed

    @property
    def clustering(self) -> float:
        """Say how many verdicts tell as much as one independent verdict: the design effect."""
        if not (self.passed and self.missed):
            return self.decided_squared / self.decided if self.decided else 1
        rate = self.missed / self.decided
        spread = (
            self.missed_squared - 2 * rate * self.missed_by_decided + rate**2 * self.decided_squared
        )
        return max(1, spread / (self.decided * rate * (1 - rate)))


@readonly(kw_only=True)
class Slice:
    """One criterion's verdicts in one session, or in the part of it that has one label."""

    session_id: str
    label: str
    criterion_id: str
    text: str
    version: str
    began_as: str
    """The version that it had before any rewording in this session."""
    judges: tuple[str, ...]
    """The identities of the judges that voted."""
    since: str
    """When its first conversation took place, by the log if that says."""
    counts: Counts
    corrected: Interval | None = None
    """The pass rate by its own audit labels."""


@readonly
class Point:
    label: str
    slices: Sequence[Slice]

    @property
    def counts(self) -> Counts:
        return Counts.total(each.counts for each in self.slices)

    @property
    def versions(self) -> set[str]:
        return {each.version for each in self.slices}

    @property
    def panels(self) -> set[tuple[str, ...]]:
        return {each.judges for each in self.slices}

    @property
    def corrected(self) -> Interval | None:
        """Give the pass rate by the audit, if every slice has labels enough of its own."""
        parts = [(s.counts.decided + s.counts.undecided, s.corrected) for s in self.slices]
        audited = [(size, rate) for size, rate in parts if rate]
        if len(audited) < len(parts) or not (total := sum(size for size, _ in audited)):
            return None
        value = sum(size * rate.value for size, rate in audited) / total
        below = hypot(*(size * (rate.value - rate.low) for size, rate in audited)) / total
        above = hypot(*(size * (rate.high - rate.value) for size, rate in audited)) / total
        return Interval(value, value - below, value + above)

    @property
    def is_sure(self) -> bool:
        """Say whether people or exact checks gave every verdict."""
        counts = self.counts
        return counts.sure == counts.decided + counts.undecided

    @property
    def miss_rate(self) -> Interval | None:
        """The interval allows for which conversations took place, and for unknown verdicts."""
        counts, corrected = self.counts, self.corrected
        if not (counts.decided or corrected):
            return None
        total = counts.decided + counts.undecided
        size = total / counts.clustering
        if corrected is None:
            least, most = counts.missed / total, 1 - counts.passed / total
            value = counts.missed / counts.decided
            return Interval(value, wilson(least, size).low, wilson(most, size).high)
        drawn = wilson(value := 1 - corrected.value, size)
        low = value - hypot(value - drawn.low, corrected.high - corrected.value)
        high = value + hypot(drawn.high - value, corrected.value - corrected.low)
        return Interval(value, max(0, low), min(1, high))


def size_behind(rate: Interval) -> float:
    """Give the number of independent verdicts whose Wilson interval would be this wide."""
    spread, half = rate.value * (1 - rate.value), rate.width / 2
    # Wilson's half-width, squared, is a quadratic in Z² / size.
    a, b = 1 / 4 - half**2, spread - 2 * half**2
    return float(Z**2 * (b + (b**2 + 4 * a * half**2) ** 0.5) / (2 * half**2))
