"""Decides whether a rate has changed, a failure is back, and a judge's record still holds.

Where both points are corrected, the labels are tested as well as the judge's verdicts, and the two
tests share the allowance for false alarms.
"""

from collections.abc import Sequence
from math import exp, lgamma
from typing import Literal, NamedTuple

from rubricate.grading.trust import Hits
from rubricate.trends.points import Counts, Point, size_behind

Change = Literal["better", "worse"]
Life = Literal["open", "fixed", "back"]

FALSE_ALARMS = 0.05
"""The most often that chance alone may make any of the watched criteria worse, or any better."""
SPOT_CHECK_LABELS = 20
_FEWEST_VERDICTS = 4
"""With fewer on a side, hardly any result is beyond chance."""
_LEFT_BY_A_FIX = 0.25
"""A proof allows this share of a failure to remain."""


class Sample(NamedTuple):
    """Independent verdicts. The counts need not be whole."""

    missed: float
    size: float


def chance_of_rise(before: Sample, after: Sample) -> float:
    """Give the chance of so many misses afterwards if nothing changed, by Fisher's exact test."""
    earlier, later, seen = round(before.size), round(after.size), round(after.missed)
    missed = round(before.missed) + seen

    def ways(count: int, chosen: int) -> float:
        return lgamma(count + 1) - lgamma(chosen + 1) - lgamma(count - chosen + 1)

    total = ways(earlier + later, missed)
    tail = range(seen, min(missed, later) + 1)
    return sum(exp(ways(later, some) + ways(earlier, missed - some) - total) for some in tail)


def mark(before: Point, after: Point) -> str | None:
    """Name what was measured differently at a point than at the one before it."""
    if len(before.versions | after.versions) > 1:
        return "new wording"
    if len(before.panels | after.panels) > 1 and before.counts.decided and after.counts.decided:
        return None if before.is_sure and after.is_sure else "new judge"
    return None


class Contrast(NamedTuple):
    """A criterion's last two points."""

    before: Point
    after: Point
    has_drifted: bool = False
    """A spot check found that the judge errs more than it did."""

    @property
    def obstacle(self) -> str | None:
        """Say why the two can't be compared, if they can't."""
        points = self.before, self.after
        if min(point.counts.decided for point in points) < _FEWEST_VERDICTS:
            return "too few verdicts"
        if (marked := mark(*points)) == "new wording":
            return marked
        if self._by_people:
            return None
        return marked or ("judge slipped" if self.has_drifted else None)

    @property
    def _by_people(self) -> bool:
        return all(point.is_sure or point.corrected for point in (self.before, self.after))

    def change(self, watched: int) -> Change | None:
        """Test the judge's verdicts and people's, wherever each can be compared."""
        if self.obstacle:
            return None
        is_sure = self.before.is_sure and self.after.is_sure
        by_judge = not (is_sure or self.has_drifted or mark(self.before, self.after))
        level = FALSE_ALARMS / watched / (by_judge + self._by_people)
        for change in ("worse", "better"):
            chances = [self._judged(change)] if by_judge else []
            chances += [self._labelled(change)] if self._by_people else []
            if min(chances) < level:
                return change
        return None

    def _judged(self, change: Change) -> float:
        """Compare the judge with itself, since people may have corrected only one of the points.

        The change must also stand with the newer point's corrections, however open verdicts go.
        """
        was, now, is_worse = self.before.counts, self.after.counts, change == "worse"
        before = _sample(was, was.machine_missed, was.machine_passed, open_miss=is_worse)
        afters = (
            _sample(now, now.machine_missed, now.machine_passed, open_miss=not is_worse),
            _sample(now, now.missed, now.passed, open_miss=not is_worse),
        )
        return max(_chance(change, before, after) for after in afters)

    def _labelled(self, change: Change) -> float:
        return _chance(change, _as_labelled(self.before), _as_labelled(self.after))


def _chance(change: Change, before: Sample, after: Sample) -> float:
    return chance_of_rise(before, after) if change == "worse" else chance_of_rise(after, before)


def _sample(counts: Counts, missed: int, passed: int, *, open_miss: bool) -> Sample:
    size = missed + passed + counts.undecided
    missed += counts.undecided if open_miss else 0
    return Sample(missed / counts.clustering, size / counts.clustering)


def _as_labelled(point: Point) -> Sample:
    rate = point.miss_rate
    assert rate is not None
    return Sample(rate.value * (size := size_behind(rate)), size)


def changes(contrasts: Sequence[Contrast]) -> list[Change | None]:
    """Judge each contrast, allowing for how many could have shown a change."""
    watched = sum(not each.obstacle for each in contrasts)
    return [each.change(watched) for each in contrasts]


def life(points: Sequence[Point], fixed_at: str | None) -> Life:
    """A fixed failure is back once a later miss is certain, or there are too many to be errors."""
    if fixed_at is None:
        return "open"
    slices = [each for point in points for each in point.slices]
    before = Point("", [each for each in slices if each.since <= fixed_at][-1:]).miss_rate
    later = [Point("", [each]) for each in slices if each.since > fixed_at and each.counts.missed]
    allowed = _LEFT_BY_A_FIX * before.value if before else 0
    is_back = any(
        point.counts.sure_missed or ((rate := point.miss_rate) and rate.low > allowed)
        for point in later
    )
    return "back" if is_back else "fixed"


class JudgeRecord(NamedTuple):
    """How a panel did on people's passes, and on their misses."""

    passes: Hits = Hits()
    misses: Hits = Hits()
    labels: int = 0

    @staticmethod
    def total(records: Sequence["JudgeRecord"]) -> "JudgeRecord":
        def pooled(hits: list[Hits]) -> Hits:
            labels = sum(each.labels for each in hits)
            caught = sum(each.share * each.labels for each in hits)
            return Hits(caught / labels, labels) if labels else Hits()

        passes, misses = [r.passes for r in records], [r.misses for r in records]
        return JudgeRecord(pooled(passes), pooled(misses), sum(r.labels for r in records))


def has_slipped(earlier: JudgeRecord, now: JudgeRecord) -> bool:
    """Say whether the judge errs more than it did, beyond chance, on passes or on misses."""

    def errors(hits: Hits) -> Sample:
        return Sample((1 - hits.share) * hits.labels, hits.labels)

    pairs = (earlier.passes, now.passes), (earlier.misses, now.misses)
    return any(chance_of_rise(errors(a), errors(b)) < FALSE_ALARMS / 2 for a, b in pairs)
