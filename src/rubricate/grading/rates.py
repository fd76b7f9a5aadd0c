"""Counts how often each criterion is passed, by each candidate."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field
from typing import Any, NamedTuple

from rubricate.core.readonly import readonly
from rubricate.core.suite import Criterion, Per
from rubricate.core.text import percent_range
from rubricate.grading.statistics import Interval


class Outcomes(NamedTuple):
    """Counts answers. One that does not meet an optional criterion is in none of the counts."""

    passed: int = 0
    missed: int = 0
    undecided: int = 0
    not_applicable: int = 0
    rated: int = 0
    rating_sum: float = 0

    @staticmethod
    def total(counts: Iterable["Outcomes"]) -> "Outcomes":
        return Outcomes(*map(sum, zip(*counts, strict=True)))

    @property
    def decided(self) -> int:
        return self.passed + self.missed

    @property
    def bounds(self) -> tuple[float, float] | None:
        """Give the pass rate if every undecided answer misses, and if every one passes."""
        total = self.decided + self.undecided
        return (self.passed / total, 1 - self.missed / total) if total else None

    @property
    def mean(self) -> float | None:
        """Give the mean of the ratings, for a criterion with a scale."""
        return self.rating_sum / self.rated if self.rated else None

    @property
    def rate(self) -> float | None:
        """Give the share that passed, of those with a verdict."""
        return self.passed / self.decided if self.decided else None


@readonly
class CriterionRates:
    """Holds the rates of one wording, over every test that has it."""

    id: str
    text: str
    by_model: dict[str, Outcomes]
    """It holds only the candidates that have an answer which the criterion applies to."""
    corrected: Mapping[str | None, Interval] = field(default_factory=dict)
    """These are audited rates, by candidate and under None for all, if labels are enough."""
    aside: str = ""
    """It tells it from another criterion of its session that has the same wording."""

    @property
    def label(self) -> str:
        return f"{self.text} ({self.aside})" if self.aside else self.text

    @property
    def counts(self) -> Outcomes:
        return Outcomes.total(self.by_model.values())


def rate_text(counts: Outcomes) -> str:
    """Write the pass rate, or its range if verdicts are missing, as those are no random sample."""
    if counts.mean is not None:
        return f"mean {counts.mean:.1f}"
    if counts.bounds is None or not counts.decided:
        return "–"
    return percent_range(*counts.bounds)


def worst_first(criteria: Iterable[CriterionRates]) -> list[CriterionRates]:
    """Sort by the number of misses, so that 40 of 50 comes before 1 of 1. Ties go by the rate."""

    def order(criterion: CriterionRates) -> tuple[int, int, int]:
        counts = criterion.counts
        return -counts.missed, counts.passed, -counts.undecided

    return sorted(criteria, key=order)


def as_rows(
    criteria: Sequence[CriterionRates], models: Sequence[str], scoped: Mapping[str, Criterion]
) -> list[dict[str, Any]]:
    """Give a row for each criterion and candidate. One that is not in `scoped` is per turn."""
    return [
        {
            "id": each.id,
            "text": each.text,
            "per": scoped[each.id].per if each.id in scoped else Per.TURN,
            "when": scoped[each.id].when if each.id in scoped else None,
            "model": model,
            **{name: count for name, count in counts._asdict().items() if name != "rating_sum"},
            "rate": counts.rate,
            "mean": counts.mean,
            "corrected": each.corrected.get(model),
        }
        for each in criteria
        for model in models
        for counts in [each.by_model.get(model, Outcomes())]
    ]
