"""The difference between two models, from an audit that labelled both answers to each draw.

A hard test is hard for both models, so their errors partly cancel within a pair. Pairs are grouped
by their two verdicts. In each group a pair is lost, level or won, with a Dirichlet prior.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from math import hypot, sqrt

from rubricate.core.claims import NA
from rubricate.grading.statistics import FEWEST_LABELS, Interval, Z
from rubricate.measure.population import BlindLabels, Member

_PRIOR = {-1: 0.25, 0: 0.5, 1: 0.25}
"""As much as one pair. It leans to no difference, so it never makes a winner."""
_LEAST_PAIRED = 0.8
"""An audit that began unpaired has few labels in whole pairs, and those are no fair sample."""

Pair = tuple[Member, Member]


def paired_difference(
    tests: Sequence[tuple[Sequence[Member], Sequence[Member]]],
    labels: BlindLabels,
    by_chance: float,
) -> Interval | None:
    """Give the second model's pass rate less the first's, or None if the labels are not paired.

    Each test comes as the two models' criteria. N/A gives the models different totals, so an audit
    that has it is not taken in pairs.
    """
    if any([m.criterion_id for m in a] != [m.criterion_id for m in b] for a, b in tests):
        return None
    pairs = [pair for test in tests for pair in zip(*test, strict=True)]
    said = ((m.passes(m.machine), m.passes(labels.get(m.claim_id))) for p in pairs for m in p)
    if any(NA in verdicts for verdicts in said):
        return None
    whole = [p for p in pairs if all(m.stratum is None or m.claim_id in labels for m in p)]
    given, used = (sum(m.claim_id in labels for p in of for m in p) for of in (pairs, whole))
    if used < max(2 * FEWEST_LABELS, _LEAST_PAIRED * given):
        return None
    sizes = Counter(map(_group, pairs))

    def estimate(lean: int) -> tuple[float, float]:
        """Give the mean and its reach. A draw that has no label goes the way of `lean`."""
        seen: dict[Hashable, Counter[int]] = defaultdict(Counter)
        for first, second in whole:
            before, after = _passes(first, labels, lean < 0), _passes(second, labels, lean > 0)
            seen[_group((first, second))][after - before] += 1
        moments = [_moments(size, seen[group]) for group, size in sizes.items()]
        mean, variance = map(sum, zip(*moments, strict=True))
        return mean / len(pairs), hypot(Z * sqrt(variance) / len(pairs), by_chance)

    (least, below), (most, above) = estimate(-1), estimate(1)
    return Interval((least + most) / 2, max(-1, least - below), min(1, most + above))


def _group(pair: Pair) -> Hashable:
    """Pairs of one group have the same verdicts, and had the same chance of being drawn."""
    verdicts = (m.passes(m.machine) for m in pair)
    chances = ((m.stratum.batch, m.stratum.paired_pace) for m in pair if m.stratum)
    return *verdicts, min(chances, default=None)


def _passes(member: Member, labels: BlindLabels, if_unknown: bool) -> bool:
    met = labels[member.claim_id] if member.stratum else member.machine
    return if_unknown if met is None else member.passes(met) is True


def _moments(size: int, seen: Counter[int]) -> tuple[float, float]:
    """Give the mean and the variance of a group's wins less its losses."""
    rest, weight = size - seen.total(), seen.total() + sum(_PRIOR.values())
    lost, won = ((seen[change] + _PRIOR[change]) / weight for change in (-1, 1))
    spread = won + lost - (won - lost) ** 2
    return seen[1] - seen[-1] + rest * (won - lost), rest * spread * (weight + rest) / (weight + 1)
