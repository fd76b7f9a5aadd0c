"""A criterion with a scale as its audit sees it, and the mean that people's ratings give for it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from rubricate.core.claims import NA
from rubricate.core.readonly import readonly
from rubricate.core.suite import Scale
from rubricate.grading.scales import RatedPair, corrected_mean
from rubricate.grading.statistics import Interval, too_few
from rubricate.measure.estimates import MOST_UNSAMPLED
from rubricate.measure.population import BlindLabels, Member, Population


@readonly
class Mean:
    judged: float | None
    """The mean of the judges' own ratings."""
    labels: int
    corrected: Interval | None = None
    reason: str | None = None


class RatedPopulation(Population):
    """The answers that are rated on one criterion."""

    def __init__(self, members: Sequence[Member], scale: Scale) -> None:
        super().__init__(members)
        self.scale = scale
        groups: dict[str | None, list[Member]] = defaultdict(list, {None: [*members]})
        for member in members:
            groups[member.model].append(member)
        self._groups = {model: _Group.of(theirs) for model, theirs in groups.items()}

    def weights(self, labels: BlindLabels) -> dict[str, float]:
        fair = self.fair(labels)
        return self._groups[None].weights([self.members[claim] for claim in fair])

    def means(self, sample: BlindLabels) -> dict[str | None, Mean]:
        """Give each model's from labels that were chosen at random, and under None that of all."""
        drawn = [self.members[claim] for claim in sample]
        return {
            model: self._mean(group, [m for m in drawn if model in (None, m.model)], sample)
            for model, group in self._groups.items()
        }

    def _mean(self, group: "_Group", drawn: list[Member], sample: BlindLabels) -> Mean:
        applying = [member for member in drawn if sample[member.claim_id] is not NA]
        rated = [member for member in applying if sample[member.claim_id] is not None]
        size, weights = group.sizes.total(), group.weights(drawn)
        unsampled = size - sum(group.sizes[batch] for batch in set(map(_batch, rated)))
        if (len(drawn) < size or not rated) and (reason := too_few(len(rated))):
            return Mean(group.judged, len(rated), reason=reason)
        if unsampled > MOST_UNSAMPLED * size:
            return Mean(group.judged, len(rated), reason="many later answers have no label yet")
        # The judges' mean is over every answer, so it can't guide a mean over those that apply.
        judged, guides = group.judged or 0, len(applying) == len(drawn)
        pairs = [
            RatedPair(
                float(m.machine) if guides and m.machine is not None else judged,
                float(sample[m.claim_id] or 0),
                weights[m.claim_id],
            )
            for m in rated
        ]
        size = round(size * len(applying) / len(drawn))
        mean = corrected_mean(pairs, judged, size, self.scale, len(applying) - len(rated))
        return Mean(group.judged, len(rated), mean)


@readonly
class _Group:
    sizes: Counter[int]
    """By batch."""
    judged: float | None

    @staticmethod
    def of(members: Sequence[Member]) -> "_Group":
        ratings = [float(member.machine) for member in members if member.machine is not None]
        return _Group(Counter(map(_batch, members)), fmean(ratings) if ratings else None)

    def weights(self, drawn: Sequence[Member]) -> dict[str, float]:
        """Answers that came after the audit began are drawn apart, and so at another rate."""
        counts = Counter(map(_batch, drawn))
        rate = len(drawn) / (sum(self.sizes[batch] for batch in counts) or 1)
        return {m.claim_id: rate * self.sizes[_batch(m)] / counts[_batch(m)] for m in drawn}


def rated_populations(members: Iterable[tuple[Member, Scale]]) -> dict[str, RatedPopulation]:
    """Give one for each criterion, by its id."""
    groups = defaultdict(list)
    for member, scale in members:
        groups[member.criterion_id, scale].append(member)
    return {key: RatedPopulation(theirs, scale) for (key, scale), theirs in groups.items()}


def _batch(member: Member) -> int:
    return member.stratum.batch if member.stratum else 0
