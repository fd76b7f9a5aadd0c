"""Sets the one standard for trusting a judge: how many of people's passes and misses it catches."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Literal, NamedTuple

from rubricate.core.readonly import readonly
from rubricate.grading.statistics import Interval, Pair, too_few, weighted_share, wilson

Trust = Literal["trustworthy", "needs review", "untrustworthy", "unknown"]

TRUSTED_SHARE = 0.9
POOR_SHARE = 0.75
_MOST_LABELS = 10**6


class Hits(NamedTuple):
    """Holds how a judge does on the labels of one verdict."""

    share: float = 0
    labels: float = 0
    """This is their effective number."""

    @property
    def interval(self) -> Interval | None:
        return wilson(self.share, self.labels) if self.labels else None

    def labels_needed(self, share: float) -> int:
        """Count the fewest more labels that could show this share, if it gets them all right."""

        def is_enough(more: int) -> bool:
            total = self.labels + more
            return total > 0 and wilson(1 - wrong / total, total).low >= share

        wrong = (1 - self.share) * self.labels
        return bisect_left(range(_MOST_LABELS), True, key=is_enough)


def _hits(pairs: Sequence[Pair]) -> Hits:
    return Hits(*weighted_share(pairs, right=True)) if pairs else Hits()


@readonly
class Catch:
    """Holds the shares of people's passes, and of their misses, that a judge agrees with."""

    passes: Hits
    misses: Hits
    reason: str | None
    """This is why these labels can show nothing."""

    def reaches(self, share: float) -> bool:
        ends = (self.passes.interval, self.misses.interval)
        return self.reason is None and all(end and end.low >= share for end in ends)

    def falls_under(self, share: float) -> bool:
        ends = (self.passes.interval, self.misses.interval)
        return self.reason is None and any(end and end.high < share for end in ends)

    @property
    def trust(self) -> Trust:
        """Only an interval that lies wholly on one side settles it."""
        if self.reason:
            return "unknown"
        if self.falls_under(POOR_SHARE):
            return "untrustworthy"
        return "trustworthy" if self.reaches(TRUSTED_SHARE) else "needs review"


def catch_of(pairs: Sequence[Pair]) -> Catch:
    passes = _hits([pair for pair in pairs if pair.truth != pair.unwanted])
    misses = _hits([pair for pair in pairs if pair.truth == pair.unwanted])
    reason = too_few(len(pairs))
    if not (reason or (passes.labels and misses.labels)):
        reason = f"no label is a {'miss' if passes.labels else 'pass'}"
    return Catch(passes, misses, reason)
