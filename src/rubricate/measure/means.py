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
        self._sizes = {model: Counter(m.batch for m in own) for model, own in groups.items()}
        self._judged = {model: _judges_mean(own) for model, own in groups.items()}

    def weights(self, labels: BlindLabels) -> dict[str, float]:
        return _weights(self._sizes[None], [self.members[claim] for claim in self.fair(labels)])

    def means(self, sample: BlindLabels) -> dict[str | None, Mean]:
        """Give each model's from labels that were chosen at random, and under None that of all."""
        return {model: self._mean(model, sample) for model in self._sizes}

    def _mean(self, model: str | None, sample: BlindLabels) -> Mean:
        sizes, judged = self._sizes[model], self._judged[model]
        drawn = [self.members[c] for c in sample if model in (None, self.members[c].model)]
        applying = [member for member in drawn if sample[member.claim_id] is not NA]
        rated = [member for member in applying if sample[member.claim_id] is not None]
        size, weights = sizes.total(), _weights(sizes, drawn)
        unsampled = size - sum(sizes[batch] for batch in {member.batch for member in rated})
        if (len(drawn) < size or not rated) and (reason := too_few(len(rated))):
            return Mean(judged, len(rated), reason=reason)
        if unsampled > MOST_UNSAMPLED * size:
            return Mean(judged, len(rated), reason="many later answers have no label yet")
        # The judges' mean is over every answer, so it can't guide a mean over those that apply.
        usual, guides = judged or 0, len(applying) == len(drawn)
        pairs = [
            RatedPair(
                float(m.machine) if guides and m.machine is not None else usual,
                float(sample[m.claim_id] or 0),
                weights[m.claim_id],
            )
            for m in rated
        ]
        size = round(size * len(applying) / len(drawn))
        mean = corrected_mean(pairs, usual, size, self.scale, len(applying) - len(rated))
        return Mean(judged, len(rated), mean)


def _judges_mean(members: Sequence[Member]) -> float | None:
    ratings = [float(member.machine) for member in members if member.machine is not None]
    return fmean(ratings) if ratings else None


def _weights(sizes: Counter[int], drawn: Sequence[Member]) -> dict[str, float]:
    """Answers that came after the audit began are drawn apart, and so at another rate."""
    counts = Counter(member.batch for member in drawn)
    rate = len(drawn) / (sum(sizes[batch] for batch in counts) or 1)
    return {m.claim_id: rate * sizes[m.batch] / counts[m.batch] for m in drawn}


def rated_populations(members: Iterable[tuple[Member, Scale]]) -> dict[str, RatedPopulation]:
    """Give one for each criterion, by its id."""
    groups = defaultdict(list)
    for member, scale in members:
        groups[member.criterion_id, scale].append(member)
    return {key: RatedPopulation(theirs, scale) for (key, scale), theirs in groups.items()}
